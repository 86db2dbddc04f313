# The desktop of the Windows user who starts the host, with tools to see it and to act on it.
# Every block is optional; docs/configuration.md describes them all.

server {
  listen = "127.0.0.1:8931" # needs a token, which `host client-config` prints
}

# There is no sandbox: an agent can do all that this user can. One session has the desktop at a time.
desktop "attach" {}

# Every session is written down, for the console and for `host replay`. Without this block nothing is.
record {
  screenshots = true   # the screen after each step
  keep        = "168h"
  max_size    = "5GiB" # of all recordings together
}

# Each plugin is a process of its own.
plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }

# Any other MCP server:
# plugin "data_collection" "docs" { command = ["docs-mcp", "--stdio"] }
