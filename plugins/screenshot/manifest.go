package screenshot

import "github.com/deskhost/deskhost/plugins/manifest"

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:     "screenshot",
	New:      New,
	Remote:   true,
	Observes: true,
	Tools: map[string]manifest.Tool{
		"screenshot": {Access: manifest.Screen, Camera: true, IfChanged: "if_changed"},
	},
}
