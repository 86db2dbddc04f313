package officecollector

import (
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/office"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:     "officecollector",
	New:      New,
	Observes: true,
	Needs: slices.Concat(office.Needs, []manifest.Need{
		{Check: "command -v pdftotext", Advice: "pdftotext, which reads PDF files, is missing; install the package poppler-utils"},
	}),
}
