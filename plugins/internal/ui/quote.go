package ui

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Quote prints at most limit characters of s on one line. Unlike %q it leaves the joiners in emoji
// and scripts alone, so that a name can be copied into a target.
func Quote(s string, limit int) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, count := 0, 0; i < len(s); count++ {
		r, size := utf8.DecodeRuneInString(s[i:])
		if count == limit {
			b.WriteRune('…')
			break
		}
		switch i += size; {
		case r == '"', r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// Excerpt quotes the part of a text near an offset.
func Excerpt(s string, at int) string {
	text := []rune(s)
	start := max(0, min(at-20, len(text)-80))
	end := min(len(text), start+80)
	quoted := strconv.Quote(string(text[start:end]))
	if start > 0 {
		quoted = "..." + quoted
	}
	if end < len(text) {
		quoted += "..."
	}
	return quoted
}

// Count puts a number before a noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Characters counts a text in words for a reply.
func Characters(text string) string { return Count(utf8.RuneCountInString(text), "character") }

// Bounds prints a rectangle of the screen as tools report it: [x,y,w,h] in the view.
func Bounds(view desk.View, r image.Rectangle) string {
	b := view.Bounds(r)
	return fmt.Sprintf("[%d,%d,%d,%d]", b[0], b[1], b[2], b[3])
}
