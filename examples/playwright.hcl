# Playwright MCP inside each session's desktop, beside the tools that see and click. Its browser is a window on that
# desktop, so the console shows it, a person can take it over, and our tools reach its dialogs and other applications.
#
# Needs Debian's chromium, Node.js 20 or newer under /usr, and a folder with the server:
#
#     npm install --prefix ~/playwright @playwright/mcp
#     PLAYWRIGHT_DIR=~/playwright host run examples/playwright.hcl

desktop "xvfb" {
  mount {
    source = env("PLAYWRIGHT_DIR")
    target = "/opt/playwright"
  }
}

plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }

plugin "action" "browser" {
  scope = "desktop"
  command = [
    "node", "/opt/playwright/node_modules/@playwright/mcp/cli.js",
    "--browser", "chromium", "--executable-path", "/usr/bin/chromium",
  ]
}
