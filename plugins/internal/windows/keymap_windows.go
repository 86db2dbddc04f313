package windows

import (
	"fmt"
	"slices"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

type virtualKey uint16

// A stroke is one key, or else one UTF-16 unit of a character that is sent without a key.
type stroke struct {
	key      virtualKey
	extended bool // of two keys with one scan code, the later: the arrows, and the modifiers on the right
	unit     uint16
}

func (s stroke) down() event { return s.event(0) }
func (s stroke) up() event   { return s.event(win32.KEYEVENTF_KEYUP) }

func (s stroke) event(flags uint32) event {
	if s.key == 0 {
		return keyEvent(flags|win32.KEYEVENTF_UNICODE, 0, s.unit)
	}
	if s.extended || slices.Contains(alwaysExtended, s.key) {
		flags |= win32.KEYEVENTF_EXTENDEDKEY
	}
	return keyEvent(flags, s.key, uint16(win32.MapVirtualKeyExW.Call(s.key, win32.MAPVK_VK_TO_VSC, layout())))
}

var alwaysExtended = []virtualKey{
	win32.VK_RCONTROL, win32.VK_RMENU, win32.VK_LWIN, win32.VK_RWIN, win32.VK_APPS, win32.VK_NUMLOCK, win32.VK_DIVIDE, win32.VK_SNAPSHOT,
	win32.VK_INSERT, win32.VK_DELETE, win32.VK_HOME, win32.VK_END, win32.VK_PRIOR, win32.VK_NEXT,
	win32.VK_LEFT, win32.VK_UP, win32.VK_RIGHT, win32.VK_DOWN, win32.VK_CANCEL,
}

// layout is that of the window in front.
func layout() uintptr {
	thread, _ := win32.Foreground().Thread()
	return win32.GetKeyboardLayout.Call(thread)
}

// virtualKeys has the keys that are no characters, but for those in runs.
var virtualKeys = sync.OnceValue(func() map[desk.Key]virtualKey {
	keys := map[desk.Key]virtualKey{}
	for name, key := range map[string]virtualKey{
		"Control_L": win32.VK_LCONTROL, "Control_R": win32.VK_RCONTROL, "Shift_L": win32.VK_LSHIFT, "Shift_R": win32.VK_RSHIFT,
		"Alt_L": win32.VK_LMENU, "Alt_R": win32.VK_RMENU, "AltGr": win32.VK_RMENU, "Super_L": win32.VK_LWIN, "Super_R": win32.VK_RWIN,
		"CapsLock": win32.VK_CAPITAL, "NumLock": win32.VK_NUMLOCK, "ScrollLock": win32.VK_SCROLL,
		"Enter": win32.VK_RETURN, "Tab": win32.VK_TAB, "Space": win32.VK_SPACE, "Escape": win32.VK_ESCAPE, "Backspace": win32.VK_BACK,
		"Delete": win32.VK_DELETE, "Insert": win32.VK_INSERT, "Home": win32.VK_HOME, "End": win32.VK_END,
		"PageUp": win32.VK_PRIOR, "PageDown": win32.VK_NEXT, "Left": win32.VK_LEFT, "Up": win32.VK_UP, "Right": win32.VK_RIGHT, "Down": win32.VK_DOWN,
		"Menu": win32.VK_APPS, "Print": win32.VK_SNAPSHOT, "Pause": win32.VK_PAUSE, "Break": win32.VK_CANCEL, "Help": win32.VK_HELP,
		"KP_Add": win32.VK_ADD, "KP_Subtract": win32.VK_SUBTRACT, "KP_Multiply": win32.VK_MULTIPLY, "KP_Divide": win32.VK_DIVIDE, "KP_Decimal": win32.VK_DECIMAL,
		"BrowserBack": win32.VK_BROWSER_BACK, "BrowserForward": win32.VK_BROWSER_FORWARD, "XF86Reload": win32.VK_BROWSER_REFRESH,
		"VolumeMute": win32.VK_VOLUME_MUTE, "VolumeDown": win32.VK_VOLUME_DOWN, "VolumeUp": win32.VK_VOLUME_UP, "XF86AudioPlay": win32.VK_MEDIA_PLAY_PAUSE,
	} {
		symbol, err := desk.LookupKey(name)
		if err != nil {
			panic(err)
		}
		keys[symbol] = key
	}
	return keys
})

// Keysyms that begin a run, or take more than a plain key.
const (
	keyF1          desk.Key = 0xffbe
	keyPad0        desk.Key = 0xffb0
	keyPadEnter    desk.Key = 0xff8d
	keyBackwardTab desk.Key = 0xfe20
)

// strokesOf lists what goes down for a chord, in order.
func strokesOf(chord desk.Chord) (strokes []stroke, err error) {
	for _, k := range chord {
		more, err := strokesOfKey(k, len(chord) > 1)
		if err != nil {
			return nil, err
		}
		for _, s := range more {
			if !slices.Contains(strokes, s) {
				strokes = append(strokes, s)
			}
		}
	}
	return strokes, nil
}

func strokesOfKey(k desk.Key, inChord bool) ([]stroke, error) {
	if key, ok := virtualKeys()[k]; ok {
		return []stroke{{key: key}}, nil
	}
	switch {
	case k >= keyF1 && k < keyF1+24:
		return []stroke{{key: win32.VK_F1 + virtualKey(k-keyF1)}}, nil
	case k >= keyPad0 && k < keyPad0+10:
		return []stroke{{key: win32.VK_NUMPAD0 + virtualKey(k-keyPad0)}}, nil
	case k == keyPadEnter:
		return []stroke{{key: win32.VK_RETURN, extended: true}}, nil
	case k == keyBackwardTab:
		return []stroke{{key: win32.VK_LSHIFT}, {key: win32.VK_TAB}}, nil
	case !k.IsCharacter():
		return nil, fmt.Errorf("that key (keysym %#x) is %w on Windows", uint32(k), desk.ErrUnsupported)
	}
	r := rune(k &^ desk.UnicodeKeys)
	switch strokes := onLayout(r); {
	case strokes != nil:
		return strokes, nil
	case !inChord:
		return unitsOf(r), nil
	case r >= 'a' && r <= 'z': // shortcuts keep their Latin letters under any layout
		return []stroke{{key: virtualKey(unicode.ToUpper(r))}}, nil
	}
	return nil, fmt.Errorf("%q is on no key of the keyboard's layout, so it cannot be part of a shortcut", r)
}

// onLayout is the key that has a character, after the modifiers that it needs; or nil.
func onLayout(r rune) (strokes []stroke) {
	found := int16(win32.VkKeyScanExW.Call(r, layout()))
	if r > 0xffff || found == -1 || found>>8 > 7 {
		return nil
	}
	for bit, modifier := range []virtualKey{win32.VK_LSHIFT, win32.VK_LCONTROL, win32.VK_LMENU} {
		if found>>8&(1<<bit) != 0 {
			strokes = append(strokes, stroke{key: modifier})
		}
	}
	return append(strokes, stroke{key: virtualKey(found & 0xff)})
}

func unitsOf(r rune) (strokes []stroke) {
	for _, unit := range utf16.AppendRune(nil, r) {
		strokes = append(strokes, stroke{unit: unit})
	}
	return strokes
}

func downs(strokes []stroke) (events []event) {
	for _, s := range strokes {
		events = append(events, s.down())
	}
	return events
}

func ups(strokes []stroke) (events []event) {
	for _, s := range slices.Backward(strokes) {
		events = append(events, s.up())
	}
	return events
}
