package guiexec

import "github.com/deskhost/deskhost/plugins/manifest"

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:   "guiexec",
	New:    New,
	Remote: true,
	// Its calls take turns and wait on the desktop, so further threads only add wake-ups.
	Threads: 1,
	// Every action can return a screenshot.
	Tools: map[string]manifest.Tool{
		"click":         {Access: manifest.Screen | manifest.Input, Targeted: true},
		"type_text":     {Access: manifest.Screen | manifest.Input, Targeted: true, Typed: "text", Secret: "secret"},
		"press_keys":    {Access: manifest.Screen | manifest.Input, Typed: "keys", TypedAs: manifest.Keys, InWindow: true},
		"set_value":     {Access: manifest.Screen, Targeted: true, Typed: "value"},
		"select_menu":   {Access: manifest.Screen, InWindow: true},
		"select_text":   {Access: manifest.Screen, Targeted: true},
		"scroll":        {Access: manifest.Screen, Targeted: true},
		"drag":          {Access: manifest.Screen | manifest.Input, Targeted: true},
		"pointer":       {Access: manifest.Screen | manifest.Input, Targeted: true},
		"launch_app":    {Access: manifest.Screen},
		"open":          {Access: manifest.Screen},
		"manage_window": {Access: manifest.Screen, InWindow: true},
		"set_clipboard": {Access: manifest.Screen, Typed: "text", TypedAs: manifest.Clipboard},
	},
}
