package ufo

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxKeys = 5000 // as many as press_keys takes

var (
	// keyToken is a name in braces, perhaps with a count, "down" or "up"; or else one character.
	keyToken = regexp.MustCompile(`(?s)\{(.[^ }]*)(?: +(\w+))? *\}|\r\n|.`)

	modifierKeys = map[string]string{
		"CONTROL": "ctrl", "LCONTROL": "ctrl", "RCONTROL": "ctrl", "CTRL": "ctrl",
		"SHIFT": "shift", "LSHIFT": "shift", "RSHIFT": "shift",
		"MENU": "alt", "LMENU": "alt", "RMENU": "alt", "ALT": "alt", "LWIN": "super", "RWIN": "super",
	}
	// renamedKeys are those that press_keys knows by another name.
	renamedKeys = map[string]string{
		"BACK": "Backspace", "BKSP": "Backspace", "BS": "Backspace", "CAPITAL": "CapsLock", "CAP": "CapsLock", "SCROLL": "ScrollLock",
		"APPS": "ContextMenu", "PRTSC": "Print", "SNAPSHOT": "Print", "ADD": "KP_Add", "SUBTRACT": "KP_Subtract",
		"MULTIPLY": "KP_Multiply", "DIVIDE": "KP_Divide", "DECIMAL": "KP_Decimal",
		" ": "Space", "+": "plus", "\t": "Tab", "\n": "Enter", "\r": "Enter", "\r\n": "Enter",
	}
)

// translateKeys turns the notation of pywinauto, as UFO lets it through, into that of press_keys.
// A modifier applies to the next key, or from {NAME down} to {NAME up}. ^, + and % are characters.
func translateKeys(keys string) (string, error) {
	var chords, held, next []string
	for _, token := range keyToken.FindAllStringSubmatch(keys, -1) {
		name, option := cmp.Or(token[1], token[0]), strings.ToLower(token[2])
		if token[0] == "{" {
			return "", errors.New(`keys has a "{" that is never closed; write the character itself as {{}`)
		}
		if len(token[1]) > 1 && name[0] < utf8.RuneSelf {
			name = strings.TrimPrefix(strings.ToUpper(name), "VK_")
		}
		count, err := strconv.Atoi(cmp.Or(option, "1"))
		switch modifier := modifierKeys[name]; {
		case modifier != "" && option == "down":
			held = append(held, modifier)
		case modifier != "" && option == "up":
			held = slices.DeleteFunc(held, func(m string) bool { return m == modifier })
		case modifier != "" && option == "":
			next = append(next, modifier)
		case modifier != "" || err != nil:
			return "", fmt.Errorf("%.40q cannot be pressed: a key takes a count, as in {TAB 2}, and a modifier takes down or up", token[0])
		case count > maxKeys-len(chords):
			return "", fmt.Errorf("that is over %d keys; for text use set_edit_text", maxKeys)
		default:
			chord := strings.Join(slices.Concat(held, next, []string{cmp.Or(renamedKeys[name], name)}), "+")
			chords, next = append(chords, slices.Repeat([]string{chord}, count)...), nil
		}
	}
	if len(next) > 0 { // pressed alone, as Alt is to reach the menus
		chords = append(chords, strings.Join(next, "+"))
	}
	return strings.Join(chords, " "), nil
}
