server {
  token "ci" {
    value        = "ci-token"
    max_desktops = 0
    desktops     = ["shpo"]
  }
}
desktop "xvfb" {
  name = "shop"
  cpus = 0
}
desktop "command" {
  command = ["ssh", "box", "host", "desktop", "serve"]
  memory  = "1GiB"
}
secret "a b" {
  value   = env("SECRET_LINE")
  tokens  = ["cj"]
  origins = ["shop.example.com", "https://shop.example.com/login", "https://*.example.com"]
}
secret "short" {
  value = "abc"
  apps  = []
}
approval { tools = ["action::[", ""] }
approval {}
