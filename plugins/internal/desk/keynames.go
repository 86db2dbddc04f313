package desk

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deskhost/deskhost/internal/suggest"
)

// A Chord is keys that go down in order and come up in reverse.
type Chord []Key

// ParseKeys reads chords such as "ctrl+s", with spaces between them. Names are
// matched without regard to case, and may be those of X11, of the DOM or of
// common speech.
func ParseKeys(keys string) ([]Chord, error) {
	if keys == " " {
		return []Chord{{' '}}, nil
	}
	var chords []Chord
	for _, word := range chordWords(keys) {
		parts := splitChord(word)
		chord := make(Chord, 0, len(parts))
		for _, part := range parts {
			if part == "" {
				return nil, fmt.Errorf(`%.40q lacks a key beside a "+"; write it like "ctrl+s", and the plus key as "plus"`, word)
			}
			// "ctrl+A" is how shortcuts are printed; it does not ask for Shift.
			if len(parts) > 1 && utf8.RuneCountInString(part) == 1 {
				part = strings.ToLower(part)
			}
			sym, err := LookupKey(part)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(chord, sym) {
				chord = append(chord, sym)
			}
		}
		chords = append(chords, chord)
	}
	if len(chords) == 0 {
		return nil, errors.New(`no key is named; give one such as "Enter" or "ctrl+s"`)
	}
	return chords, nil
}

// chordWords splits at spaces, but keeps "ctrl + s" together.
func chordWords(keys string) []string {
	var out []string
	fields := strings.Fields(keys)
	for i := 0; i < len(fields); i++ {
		if last := len(out) - 1; fields[i] == "+" && last >= 0 && i+1 < len(fields) && endsInModifier(out[last]) {
			out[last] += "+" + fields[i+1]
			i++
			continue
		}
		out = append(out, fields[i])
	}
	return out
}

func endsInModifier(word string) bool {
	sym, ok := namedKey(foldKeyName(word[strings.LastIndexByte(word, '+')+1:]))
	return ok && sym.IsModifier()
}

func splitChord(word string) []string {
	if word == "+" {
		return []string{"+"}
	}
	if head, ok := strings.CutSuffix(word, "++"); ok {
		return append(strings.Split(head, "+"), "+")
	}
	if head, tail, ok := strings.Cut(word, "-"); ok && tail != "" && !strings.Contains(head, "+") && endsInModifier(head) {
		return append([]string{head}, splitChord(tail)...) // "ctrl-s"
	}
	return strings.Split(word, "+")
}

// ParseModifiers reads names such as "ctrl" and "shift".
func ParseModifiers(names []string) (Chord, error) {
	var chord Chord
	for _, name := range names {
		for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '+' || r == ',' || r == ' ' }) {
			sym, ok := namedKey(foldKeyName(part))
			if !ok || !sym.IsModifier() {
				return nil, fmt.Errorf("%.40q is not a modifier; use ctrl, shift, alt or super", part)
			}
			chord = append(chord, sym)
		}
	}
	return chord, nil
}

// LookupKey returns the key with a name, which may be a single character.
// The names include the values of the DOM's KeyboardEvent.key.
func LookupKey(name string) (Key, error) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && !unicode.IsControl(r) {
		return KeyForRune(r), nil
	}
	if sym, ok := namedKey(foldKeyName(name)); ok {
		return sym, nil
	}
	if near, ok := suggest.Closest(name, slices.Sorted(maps.Keys(keyNames()))); ok {
		return 0, fmt.Errorf("no key is named %.40q; did you mean %q?", name, near)
	}
	return 0, fmt.Errorf("no key is named %.40q; use a single character or a name such as Enter, Tab, Escape, Backspace, Delete, Up, PageDown or F5", name)
}

func foldKeyName(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func namedKey(folded string) (Key, bool) {
	for _, run := range []struct {
		prefix      string
		first, last int
		sym         Key
	}{{"f", 1, 35, 0xffbe}, {"kp", 0, 9, 0xffb0}, {"numpad", 0, 9, 0xffb0}, {"digit", 0, 9, '0'}} {
		if digits, ok := strings.CutPrefix(folded, run.prefix); ok {
			if n, err := strconv.Atoi(digits); err == nil && n >= run.first && n <= run.last {
				return run.sym + Key(n-run.first), true
			}
		}
	}
	for name, sym := range keyNames() {
		if foldKeyName(name) == folded {
			return sym, true
		}
	}
	return 0, false
}

func keyNames() map[string]Key {
	return map[string]Key{
		"ctrl": Ctrl, "control": Ctrl, "Control_L": Ctrl, "Control_R": 0xffe4, "ctrlleft": Ctrl, "ctrlright": 0xffe4,
		"shift": Shift, "Shift_L": Shift, "Shift_R": 0xffe2, "shiftleft": Shift, "shiftright": 0xffe2,
		"alt": Alt, "option": Alt, "Alt_L": Alt, "Alt_R": 0xffea, "altleft": Alt, "altright": 0xffea,
		"super": Super, "meta": Super, "win": Super, "windows": Super, "cmd": Super, "command": Super, "Super_L": Super, "Super_R": 0xffec,
		"AltGr": AltGr, "AltGraph": AltGr, "ISO_Level3_Shift": AltGr,
		"CapsLock": 0xffe5, "NumLock": NumLock, "ScrollLock": 0xff14,

		"Enter": Return, "Return": Return, "Tab": Tab, "ISO_Left_Tab": 0xfe20, "Space": ' ', "Spacebar": ' ',
		"Escape": 0xff1b, "Esc": 0xff1b, "Backspace": 0xff08, "Delete": 0xffff, "Del": 0xffff, "Insert": 0xff63, "Ins": 0xff63,
		"Home": 0xff50, "End": 0xff57, "PageUp": 0xff55, "PgUp": 0xff55, "Prior": 0xff55, "PageDown": 0xff56, "PgDn": 0xff56, "Next": 0xff56,
		"Left": 0xff51, "Up": 0xff52, "Right": 0xff53, "Down": 0xff54,
		"ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54,
		"Menu": 0xff67, "ContextMenu": 0xff67, "Print": 0xff61, "PrintScreen": 0xff61, "Pause": 0xff13, "Break": 0xff6b, "Help": 0xff6a,

		"KP_Enter": 0xff8d, "KP_Add": 0xffab, "KP_Subtract": 0xffad, "KP_Multiply": 0xffaa, "KP_Divide": 0xffaf, "KP_Decimal": 0xffae, "KP_Equal": 0xffbd,
		"NumpadEnter": 0xff8d, "NumpadAdd": 0xffab, "NumpadSubtract": 0xffad, "NumpadMultiply": 0xffaa, "NumpadDivide": 0xffaf, "NumpadDecimal": 0xffae,

		"plus": '+', "minus": '-', "hyphen": '-', "dash": '-', "equal": '=', "equals": '=', "comma": ',', "period": '.', "dot": '.',
		"slash": '/', "backslash": '\\', "semicolon": ';', "colon": ':', "apostrophe": '\'', "quote": '\'', "quotedbl": '"',
		"grave": '`', "backquote": '`', "backtick": '`', "asciitilde": '~', "tilde": '~', "asciicircum": '^', "underscore": '_',
		"bracketleft": '[', "bracketright": ']', "braceleft": '{', "braceright": '}', "parenleft": '(', "parenright": ')',
		"less": '<', "greater": '>', "question": '?', "exclam": '!', "at": '@', "numbersign": '#', "dollar": '$',
		"percent": '%', "ampersand": '&', "asterisk": '*', "bar": '|',

		"XF86Back": 0x1008ff26, "BrowserBack": 0x1008ff26, "XF86Forward": 0x1008ff27, "BrowserForward": 0x1008ff27,
		"XF86Reload": 0x1008ff73, "XF86Copy": 0x1008ff57, "XF86Cut": 0x1008ff58, "XF86Paste": 0x1008ff6d,
		"XF86AudioMute": 0x1008ff12, "VolumeMute": 0x1008ff12, "XF86AudioLowerVolume": 0x1008ff11, "VolumeDown": 0x1008ff11,
		"XF86AudioRaiseVolume": 0x1008ff13, "VolumeUp": 0x1008ff13, "XF86AudioPlay": 0x1008ff14,
	}
}
