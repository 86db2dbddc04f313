desktop "vnc" {
  name = "none"
}

desktop "vnc" {
  name      = "addresses"
  addresses = ["mac1", "vnc://agent:s3cr3t@mac1:5900", "mac2:5900", "MAC2:05900"]
  username  = "agent"
}

desktop "vnc" {
  name      = "impossible"
  addresses = ["mac2:5900"]
  reuse     = false
  sandbox   = true
  screen    = "800x600"
  setup     = [["true"]]
  snapshot  = "saved"
  persist   = true
  ca_file   = "./ca.pem"
  plaintext = true
}

desktop "vnc" {
  name      = "many"
  addresses = ["mac3:5900"]
  max       = 2
}

desktop "xvfb" {
  password = env("SECRET")
}
