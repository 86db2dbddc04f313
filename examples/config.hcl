# A desktop for each session, with tools to see it and to act on it.
# Every block is optional; docs/configuration.md describes them all.

server {
  listen = "127.0.0.1:8931" # needs a token, which `host client-config` prints
}

desktop "xvfb" {
  max    = 5 # desktops at once
  warm   = 1 # kept ready for the next session
  screen = "1280x800"
}

# Every session is written down, for the console and for `host replay`. Without this block nothing is.
record {
  screenshots = true   # the screen after each step
  keep        = "168h"
  max_size    = "5GiB" # of all recordings together
}

# Each plugin is a process of its own, started inside the session's desktop.
plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }

# Commands and files inside the desktop:
# plugin "action" "shell" { builtin = "shell" }

# Any other MCP server:
# plugin "data_collection" "docs" { command = ["docs-mcp", "--stdio"] }
