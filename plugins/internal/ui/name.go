package ui

import (
	"html"
	"strings"
	"unicode"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// realName drops what a toolkit adds, such as the name of its class, which GTK 4 gives to a widget
// that has no other.
func (t *tree) realName(n *node, name string) string {
	if t.toolkit == Qt && name != "" && (n.holdsNumber() || n.holdsText()) && n.parent.is(atspi.RolePanel) && name == n.parent.name {
		return "" // Qt names it after the group that it is in
	}
	if t.toolkit == Chromium && n.is(atspi.RolePageTab) && !n.web {
		name, _, _ = strings.Cut(name, " - Memory usage - ") // which changes by itself
	}
	if t.toolkit != GTK4 || n.is(atspi.RoleLabel) || n.parent == nil {
		return name
	}
	capitals, smalls := 0, 0
	for i, r := range name {
		switch {
		case r > unicode.MaxASCII || !unicode.IsLetter(r) || i == 0 && unicode.IsLower(r):
			return name
		case unicode.IsUpper(r):
			capitals++
		default:
			smalls++
		}
	}
	if capitals > 1 && smalls > 2 {
		return ""
	}
	return name
}

// withoutMarkup takes the tags out of a Qt tooltip, which may be HTML.
func (t *tree) withoutMarkup(s string) string {
	if t.toolkit != Qt || !strings.HasPrefix(s, "<") {
		return s
	}
	var words []string
	for part := range strings.SplitSeq(s, "<") {
		_, text, _ := strings.Cut(part, ">")
		words = append(words, strings.Fields(html.UnescapeString(text))...)
	}
	return strings.Join(words, " ")
}
