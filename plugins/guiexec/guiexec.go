// Package guiexec is the bundled plugin that acts on a desktop: pointer,
// keyboard, menus, windows, applications and the clipboard.
package guiexec

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/allow"
	"github.com/deskhost/deskhost/plugins/internal/apps"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/sdk"
)

type config struct {
	// Allow names the programs that launch_app and open may start. Without it, any may be.
	Allow allow.List `json:"allow"`
}

// An executor holds what the tools share.
type executor struct {
	allow allow.List
	actor *act.Actor
}

// An observation is the argument that every tool has.
type observation struct {
	Observe string `json:"observe,omitempty" jsonschema:"default changes"`
}

func (o observation) mode() act.Observe { return act.Observe(o.Observe) }

// New returns the plugin. It connects to the display on its first call.
func New() *sdk.Plugin {
	p := sdk.New("guiexec", version.Number)
	e := &executor{actor: act.New(backend.New(), apps.Drivers()...)}
	sdk.Configure(p, func(c config) error {
		e.allow = c.Allow
		return c.Allow.Validate()
	})
	observe := sdk.Enum("observe", string(act.ObserveChanges), string(act.ObserveScreenshot), string(act.ObserveNone))
	// Only click spells a target out: every definition costs a model tokens on every turn.
	brief := sdk.Schema(func(s *jsonschema.Schema) {
		for _, field := range []string{"ref", "name", "role", "window", "nth", "x", "y"} {
			s.Properties[field].Description = ""
		}
	})
	button := sdk.Enum("button", "left", "right", "middle", "back", "forward")

	sdk.Tool(p, "click",
		"Click a target: ref (from ui_detection), or name with optional role and window, or x and y (screenshot pixels); with none, where the pointer is. "+
			"Elements are scrolled into view. Like every action here, it waits for the UI to settle and reports what changed.",
		e.click, observe, button, sdk.Range("count", 1, 3))
	sdk.Tool(p, "type_text",
		"Type any Unicode text exactly (50,000 characters at most) into a target as for click, or else at the focus. "+
			"Says whether it was verified by reading back. For shortcuts use press_keys.",
		e.typeText, observe, sdk.Enum("method", string(act.MethodAuto), string(act.MethodKeys), string(act.MethodInsert)), brief)
	sdk.Tool(p, "press_keys",
		"Press keys or shortcuts, after focusing a window or a target as for click, if one is given.",
		e.pressKeys, observe, sdk.Range("repeat", 1, maxRepeat), sdk.Range("hold_ms", 0, float64(maxHold.Milliseconds())), brief)
	sdk.Tool(p, "set_value",
		"Set a field, checkbox, radio button, drop-down, slider, date, cell or file upload (a target as for click), and verify it.",
		e.setValue, observe, brief)
	sdk.Tool(p, "select_text",
		"Select some text in a target as for click, or else at the focus, so that typing replaces it or a shortcut acts on it.",
		e.selectText, observe, sdk.Range("occurrence", 1, maxOccurrence), brief)
	sdk.Tool(p, "select_menu",
		"Choose an item from a window's menus.",
		e.selectMenu, observe)
	sdk.Tool(p, "scroll",
		"Turn the mouse wheel over a target as for click, or else over the active window. A target without direction is scrolled into view.",
		e.scroll, observe, sdk.Enum("direction", "up", "down", "left", "right"), sdk.Range("amount", 1, maxNotches), brief)
	sdk.Tool(p, "drag",
		"Drag from a target as for click, and drop on to_ref or at to_x and to_y.",
		e.drag, observe, brief)
	sdk.Tool(p, "pointer",
		"Hover, or press or release a mouse button, at a target as for click, or else where the pointer is.",
		e.point, observe, button, sdk.Enum("op", "move", "down", "up"), brief)
	sdk.Tool(p, "launch_app",
		"Start a program, wait for its window and return it.",
		e.launchApp, observe, sdk.Range("timeout_ms", 1, float64(maxLaunchWait.Milliseconds())))
	sdk.Tool(p, "open",
		"Open a URL, file or folder in the right application, and wait until it has loaded.",
		e.open, observe, sdk.Range("timeout_ms", 1, float64(maxLaunchWait.Milliseconds())))
	sdk.Tool(p, "manage_window",
		"Focus, move and resize, maximize, minimize or close a window.",
		e.manageWindow, observe, sdk.Enum("op", "focus", "move", "maximize", "minimize", "close"))
	sdk.Tool(p, "set_clipboard",
		"Put text on the clipboard.",
		e.setClipboard, observe)
	return p
}
