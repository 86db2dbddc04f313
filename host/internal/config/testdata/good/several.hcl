desktop "xvfb" {}
desktop "xvfb" {
  name     = "shop"
  setup    = [["chromium", "https://shop.example.com"], ["xterm"]]
  snapshot = "ci/logged in"
  persist  = true
}
store {
  dir      = "./store"
  max_size = "2GiB"
  keep     = "24h"
}
