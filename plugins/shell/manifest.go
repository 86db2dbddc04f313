package shell

import "github.com/deskhost/deskhost/plugins/manifest"

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:     "shell",
	New:      New,
	Headless: true,
}
