package importer

import (
	"slices"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/plugins"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// bundledFor returns the bundled plugin that stands for one of UFO's local servers, and all those that it works through.
func bundledFor(namespace string) (needed []manifest.Plugin) {
	for _, p := range plugins.All() {
		if p.UFOServer == namespace {
			needed = append(needed, p)
		}
	}
	for i := 0; i < len(needed); i++ {
		for _, name := range needed[i].Calls {
			if !slices.ContainsFunc(needed, func(p manifest.Plugin) bool { return p.Name == name }) {
				needed = append(needed, plugins.Find(name))
			}
		}
	}
	if namespace == "CommandLineExecutor" { // its tool starts applications, and is of no use for a command's output
		needed = append(needed, plugins.Find("shell"))
	}
	return needed
}

// local returns the plugins for a local server. It is never reset: the ids that one agent was given serve the next.
func (r ufoReader) local(namespace string) (names []string) {
	for _, p := range bundledFor(namespace) {
		typ, settings := config.BuiltinType(p.Name), []string{"builtin = " + quote(p.Name)}
		if p.UFOServer != "" {
			names = append(names, r.declare(typ, p.UFOServer, false, settings))
			continue
		}
		// Ours come last in the file, so that a name which both have, such as select_text, is UFO's.
		if r.declared[p.Name] == "" {
			r.declared[p.Name] = r.uniqueName(p.Name)
			writePlugin(r.ours, typ, r.declared[p.Name], settings)
		}
		names = append(names, r.declared[p.Name])
	}
	if names == nil {
		r.warn("the local server %q runs inside UFO and has no bundled counterpart, so it was left out", namespace)
	}
	return names
}
