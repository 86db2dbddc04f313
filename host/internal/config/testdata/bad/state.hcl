desktop "attach" {
  persist  = true
  snapshot = "a"
  setup    = ["xterm"]
}
desktop "attach" {
  name = "second"
}
desktop "xvfb" {
  name     = "a/b"
  setup    = [[]]
  snapshot = "../a"
  persist  = true
  reuse    = true
}
desktop "xvfb" {
  name    = "mounted"
  persist = true
  mount {
    source = "."
    target = "/home/agent"
  }
}
