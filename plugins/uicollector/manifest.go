package uicollector

import (
	"github.com/deskhost/deskhost/plugins/internal/ocr"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:     "uicollector",
	New:      New,
	Remote:   true,
	Observes: true,
	Needs: []manifest.Need{{
		Check:    ocr.Program + " --list-langs 2>&1 | grep -qx eng",
		Advice:   "tesseract is missing, so windows without an accessibility tree cannot be read by OCR; install the package tesseract-ocr in the desktop",
		Optional: true,
		Name:     "OCR with tesseract",
	}},
	Tools: map[string]manifest.Tool{
		"wait_for":      {Waits: true},
		"read_text":     {Paged: true},
		"get_clipboard": {Paged: true},
	},
}
