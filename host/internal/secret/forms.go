package secret

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// shortestLine keeps a line such as "}" in a secret of several lines from blanking out ordinary text.
const shortestLine = 6

// forms returns the ways in which a program may print a value.
func forms(value string) []string {
	trimmed := strings.TrimSpace(value)
	if trimmed == "" {
		return nil
	}
	all := append(escapes(trimmed), trimmed)
	if trimmed != value {
		all = append(all, escapes(value)...)
	}
	// A program's output is logged a line at a time.
	for line := range strings.Lines(trimmed) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine {
			all = append(all, line)
		}
	}
	return all
}

func escapes(value string) []string {
	quoted, inJSON, inQuery := strconv.Quote(value), escapeJSON(value, false), url.QueryEscape(value)
	likeJavaScript := strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	return []string{
		quoted[1 : len(quoted)-1],
		inJSON,
		escapeJSON(value, true), // Go's default
		escapeNonASCII(inJSON),  // Python's default
		inQuery,
		strings.ReplaceAll(inQuery, "+", "%20"),
		likeJavaScript.Replace(inQuery), // encodeURIComponent
		url.PathEscape(value),
		url.User(value).String(),
	}
}

// escapeJSON returns a JSON string without its quotes.
func escapeJSON(text string, escapeHTML bool) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // a string always encodes
	return b.String()[1 : b.Len()-len("\"\n")]
}

func escapeNonASCII(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit > unicode.MaxASCII {
			fmt.Fprintf(&b, `\u%04x`, unit)
		} else {
			b.WriteByte(byte(unit))
		}
	}
	return b.String()
}
