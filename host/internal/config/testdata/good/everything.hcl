server {
  listen          = "0.0.0.0:8443"
  auth            = true
  allowed_hosts   = ["Desk.example.com", "desk.example.com:8443"]
  allowed_origins = ["https://app.example.com/"]
  token "ci" {
    value  = env("SECRET")
    agents = ["app_agent"]
  }
  token "me" { value = env("NOT_SET_ANYWHERE", "fallback") }
  tls {
    cert = "./cert.pem"
    key  = "~/clés privées/key.pem"
  }
}
sessions {
  max            = env("SEVEN")
  idle_timeout   = "1h 30m"
  sweep_interval = "5s"
  shutdown_grace = "0s"
}
execution {
  workers       = 4
  timeout       = "90s"
  command_delay = "100ms"
}
desktop "xvfb" {
  max             = 8
  warm            = 2
  acquire_timeout = "1m"
  reuse           = true
  screen          = "2560x1440"
  view            = "1280 × 720"
  sandbox         = true
  network         = "none"
  temp_size       = "1.5GiB"
  mount {
    source   = "./work"
    target   = "/mnt/work/"
    writable = true
  }
  mount {
    source = "/srv/data"
    target = "/mnt/data"
  }
}

plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }
plugin "action" "shell" {
  builtin = "shell"
  scope   = "session"
  config  = { allow = ["echo"] }
}
plugin "action" "sheets" {
  path    = "./bin/sheets"
  args    = ["--port", 8080]
  sha256  = "E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855"
  scope   = "desktop"
  reset   = true
  timeout = "2m"
  config  = { locale = "en_GB", id = 9007199254740993, none = null, mixed = [1.5, "é", { on = true }] }
}
plugin "data_collection" "docs" {
  command = ["docs-mcp", "./stays/as/it/is", "$${literal}"]
  env = {
    PORT  = 8080
    DEBUG = true
    NOTE  = <<-EOT
      two
      lines
    EOT
  }
  prefix = "docs_"
  allow  = ["search", "read"]
  deny   = ["read"]
}
plugin "data_collection" "nearby" {
  command = ["bin/server"]
  cwd     = "data"
  allow   = []
  timeout = null
}
plugin "action" "hardware" {
  url     = "http://127.0.0.1:8006/mcp"
  headers = { Authorization = "Bearer ${env("SECRET")}" }
}

agent "app_agent" {
  root "default" { plugins = ["screenshot", "uicollector", "guiexec"] }
  root "WINWORD.EXE" { plugins = [] }
}

model "anthropic" {
  name        = "a-model"
  api_key     = env("SECRET")
  max_steps   = 20
  keep_images = 2
  max_tokens  = 1000
}
ufo {
  url       = "wss://ufo.example.com/ws"
  token     = env("SECRET")
  client_id = "linux-1"
  platform  = "windows"
}
record {
  dir         = "./recordings"
  screenshots = false
  keep        = "24h"
  max_size    = "1GiB"
}
