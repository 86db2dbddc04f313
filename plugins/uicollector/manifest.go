package uicollector

import "github.com/deskhost/deskhost/plugins/manifest"

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:     "uicollector",
	New:      New,
	Observes: true,
	Tools: map[string]manifest.Tool{
		"wait_for": {Waits: true},
	},
}
