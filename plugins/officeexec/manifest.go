package officeexec

import (
	"github.com/deskhost/deskhost/plugins/internal/office"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{Name: "officeexec", New: New, Needs: office.Needs}
