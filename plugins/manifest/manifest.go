// Package manifest is how a bundled plugin tells the host what it is and what its tools offer.
// The host reads these facts, and never asks for a plugin by name.
package manifest

import "github.com/deskhost/deskhost/sdk"

// Plugin describes a bundled plugin.
type Plugin struct {
	Name string // what a block's builtin attribute says
	New  func() *sdk.Plugin

	Observes bool // its type is data_collection, not action
	Headless bool // it works without a screen, so in any scope
	// Remote says that it touches no file or program of the machine that it runs on, so that it can drive a VNC desktop from the host.
	Remote bool
	// Console makes it the plugin behind the console. A configuration cannot name it.
	Console bool
	// Threads bounds the threads that run its Go code at once. 0 is no bound.
	Threads int
	// Needs is what `host doctor` checks where the plugin will run.
	Needs []Need
	// Calls names the bundled plugins whose tools it calls, which a root must have beside it.
	Calls []string
	// UFOServer is the namespace of the local server of UFO's that it stands for.
	UFOServer string

	// Tools describes its tools by name. One that is missing has the zero Tool.
	Tools map[string]Tool
}

// Need is something that a plugin needs, beyond what every desktop has.
type Need struct {
	Check  string // a line of shell that fails if it is missing
	Advice string // what is missing, and how to install it
	// Optional means that the plugin does less without it, which is a warning and no failure.
	Optional bool
	Name     string // if set, the report says that it was found
}

// Access is a set of the ways in which a tool reaches a desktop. A token may use
// the host's own ways, such as the console, only as far as its agents' tools reach.
type Access uint8

// The ways to reach a desktop.
const (
	Screen  Access = 1 << iota // pictures of the screen
	Input                      // free use of the mouse or the keyboard
	Desktop                    // a desktop and its snapshots; the host gives it to every tool that runs in one
)

// Has reports whether a includes all of wanted.
func (a Access) Has(wanted Access) bool { return a&wanted == wanted }

// GlanceKey is set in the _meta of a camera's call when the picture is for the host, and the caller will not see it.
const GlanceKey = "deskhost/glance"

// SecretKey holds a Secret in the _meta of a call that names one.
const SecretKey = "deskhost/secret"

// Secret is a value to be typed, and where its block allows that: in a page of one of Origins,
// or a window of one of Apps. With neither, anywhere.
type Secret struct {
	Name, Value   string
	Origins, Apps []string
	Unmasked      bool // it may go into a field that shows it
}

// EdgesKey is set in the _meta of a Paged tool's call if the host hides secrets. The result's _meta then holds Edges under it.
const EdgesKey = "deskhost/edges"

// Edges is the text around a page, by which the host knows a secret that the page cuts. The page is the first Length bytes of the result.
type Edges struct {
	Before, After string
	Length        int
}

// Entry is the way in which a tool enters text.
type Entry uint8

// The ways to enter text.
const (
	Text      Entry = iota // into its target
	Keys                   // as the names of keys, with spaces between them
	Clipboard              // onto the clipboard
)

// Tool describes one tool.
type Tool struct {
	Access Access
	// Camera says that without arguments it returns a picture of the whole screen.
	Camera bool
	// Computer says that it takes the actions of the model makers' own computer tools, which a task offers in its place.
	Computer bool
	// IfChanged names the flag that makes it leave out a picture which its caller has seen.
	IfChanged string
	// Typed names the argument whose text it enters. A recording leaves that text out
	// if it may be a password, and a replay can change it.
	Typed   string
	TypedAs Entry
	// Paged says that it returns a stretch of a text, from where its caller chooses.
	Paged bool
	// Secret names the argument that may name a secret.
	Secret string
	// Targeted says that it takes a target: ref, or name with role and window, or x and y.
	Targeted bool
	// InWindow says that it takes no target, but acts in a window that must be there already.
	InWindow bool
	// Waits says that it only waits for the desktop, so a replay repeats it as it does an action.
	Waits bool
	// Delegates says that its arguments hold only in one session, so a replay repeats the calls that it made instead.
	Delegates bool
}
