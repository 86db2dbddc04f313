# Writer, Calc and Impress through their API, beside the tools that see and click. See docs/office.md.
# Needs: libreoffice-writer libreoffice-calc libreoffice-impress libreoffice-gtk3 python3-uno poppler-utils

desktop "xvfb" {
  # The desktop's own files end with it. Documents to keep go in a folder of yours.
  mount {
    source   = env("DOCUMENTS")
    target   = "/mnt/documents"
    writable = true
  }
}

plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }

plugin "data_collection" "officecollector" { builtin = "officecollector" }
plugin "action" "officeexec" { builtin = "officeexec" }
