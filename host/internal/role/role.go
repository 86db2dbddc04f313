// Package role tells which part the one binary is to play, before the packages of the other
// parts have been initialized. A desktop runs the binary four times or more, and each copy would
// otherwise spend most of its start, and of its heap, on tables that only the host reads.
//
// Go has no supported way to leave a package out at run time. It initializes the packages that
// are ready in the order of their paths, so this one, which imports only os, comes early, and marks
// the initializers that the role does not import as done. e2e/roles generates that list and checks it.
package role

import "os"

// Role is a part that the binary plays.
type Role int

// In any role but Command, main must use nothing but that role's own package.
const (
	Command Role = iota // the host, and every other command
	Plugin              // `plugin serve NAME`, in package plugins
	Desktop             // `desktop serve`, in package serve
)

// Current returns the role of this process. A command line with a flag is a Command.
func Current() Role {
	switch args := os.Args; {
	case len(args) == 4 && args[1] == "plugin" && args[2] == "serve" && args[3] != "" && args[3][0] != '-':
		return Plugin
	case len(args) == 3 && args[1] == "desktop" && args[2] == "serve":
		return Desktop
	}
	return Command
}
