server {
  token "ci" {
    value        = "ci-token"
    max_desktops = 2
    max_sessions = 20
    desktops     = ["shop"]
  }
}
desktop "xvfb" {
  name      = "shop"
  memory    = "2GiB"
  processes = 512
  cpus      = 1.5
}
secret "shop_password" {
  value   = env("SECRET")
  tokens  = ["ci", "local"]
  origins = ["https://Shop.example.com:443/", "http://bücher.example:8080"]
}
secret "licence" {
  value    = "1234-5678"
  apps     = ["mousepad"]
  unmasked = true
}
approval {
  tools   = ["action::execute_command", "write_*"]
  timeout = "1m"
}
approval { tools = ["save_desktop"] }
