desktop "vnc" {
  name      = "mac"
  addresses = ["Mac1.example.com:5900", "[::1]:5901"]
  username  = "agent"
  password  = env("SECRET")
  plaintext = true
  view      = "1600x1000"
}

desktop "vnc" {
  name           = "sway"
  addresses      = ["sway.example.com:5900"]
  ca_file        = "./ca.pem"
  typing         = "keys"
  rejoin_timeout = "5m"
  warm           = 1
}
