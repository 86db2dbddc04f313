package viewer

import "github.com/deskhost/deskhost/plugins/manifest"

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:    "viewer",
	New:     New,
	Remote:  true,
	Console: true,
	Tools: map[string]manifest.Tool{
		"frame": {Access: manifest.Screen},
		"input": {Access: manifest.Input},
	},
}
