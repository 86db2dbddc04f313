// Package plugins is the registry of the plugins that are bundled with the host.
package plugins

import (
	"github.com/deskhost/deskhost/plugins/computer"
	"github.com/deskhost/deskhost/plugins/guiexec"
	"github.com/deskhost/deskhost/plugins/manifest"
	"github.com/deskhost/deskhost/plugins/officecollector"
	"github.com/deskhost/deskhost/plugins/officeexec"
	"github.com/deskhost/deskhost/plugins/screenshot"
	"github.com/deskhost/deskhost/plugins/shell"
	"github.com/deskhost/deskhost/plugins/ufo"
	"github.com/deskhost/deskhost/plugins/uicollector"
	"github.com/deskhost/deskhost/plugins/viewer"
)

var all = append([]manifest.Plugin{
	screenshot.Manifest,
	uicollector.Manifest,
	guiexec.Manifest,
	computer.Manifest,
	shell.Manifest,
	officecollector.Manifest,
	officeexec.Manifest,
	viewer.Manifest,
}, ufo.Manifests...)

// All returns the bundled plugins. The caller must not change them.
func All() []manifest.Plugin { return all }

// Find returns the bundled plugin with that name, or the zero Plugin.
func Find(name string) manifest.Plugin {
	for _, p := range all {
		if p.Name == name {
			return p
		}
	}
	return manifest.Plugin{}
}
