package secret

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// shortestLine keeps a line such as "}" in a secret of several lines from blanking out ordinary text.
	shortestLine = 6
	// shortestStart is how many characters of a secret's start are replaced without the rest.
	shortestStart = 16
	// maxBackslashes is what a quote has after four rounds of escaping.
	maxBackslashes = 15
	// maxEnds bounds the work on a long run of backslashes, which could end almost anywhere and is then taken for the secret.
	maxEnds = 64
)

// A pattern finds a value in which each character is written in any of its ways. Programs mix them:
// an address bar decodes some of a URL's escapes, and a tree then quotes it.
type pattern struct {
	value, label string
	starts       bool
	spellings    map[rune][]string // of its characters other than ASCII letters and digits
}

// patternsOf returns none for a blank value.
func patternsOf(s Secret) (patterns []pattern) {
	trimmed := strings.TrimSpace(s.Value)
	if trimmed == "" {
		return nil
	}
	values := []string{trimmed}
	// A program's output is logged a line at a time.
	for line := range strings.Lines(trimmed) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine && line != trimmed {
			values = append(values, line)
		}
	}
	spellings := map[rune][]string{}
	for _, r := range trimmed {
		if !isPlain(r) && spellings[r] == nil {
			spellings[r] = spell(r)
		}
	}
	for _, value := range values {
		patterns = append(patterns, pattern{value, s.Label, s.Starts, spellings})
	}
	return patterns
}

func isPlain(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// spell returns the ways to write a character: as it is, and escaped for a URL, JSON, Go or HTML.
func spell(r rune) []string {
	var inURL, inJSON string
	for _, b := range []byte(string(r)) {
		inURL += fmt.Sprintf("%%%02X", b)
	}
	for _, unit := range utf16.Encode([]rune{r}) {
		inJSON += fmt.Sprintf(`\u%04X`, unit)
	}
	quoted := strconv.Quote(string(r))
	all := []string{string(r), inURL, strings.ToLower(inURL), inJSON, strings.ToLower(inJSON), quoted[1 : len(quoted)-1], html.EscapeString(string(r))}
	all = append(all, map[rune][]string{' ': {"+"}, '"': {"&quot;"}, '\'': {"&#x27;", `\'`}, '/': {`\/`}}[r]...)
	slices.Sort(all)
	return slices.Compact(all)
}

// firstBytes returns those with which a match can begin.
func (p pattern) firstBytes() []byte {
	r, _ := utf8.DecodeRuneInString(p.value)
	first := []byte{p.value[0]}
	for _, spelling := range p.spellings[r] {
		if !slices.Contains(first, spelling[0]) {
			first = append(first, spelling[0])
		}
	}
	return first
}

// match returns the length of the longest match at the start of text, or 0.
func (p pattern) match(text string) int {
	var first, second [8]int
	ends, next := append(first[:0], 0), second[:0] // where the characters so far may end
	count := 0
	for rest := p.value; rest != "" && len(ends) <= maxEnds; count++ {
		r, size := utf8.DecodeRuneInString(rest)
		for _, at := range ends {
			next = p.advance(next, text, at, rest[:size], r)
		}
		if len(next) == 0 && (!p.starts || count < shortestStart) {
			return 0
		} else if len(next) == 0 {
			break
		}
		ends, next, rest = next, ends[:0], rest[size:]
	}
	return slices.Max(ends)
}

// advance adds to ends each place where one character ends, if it stands at text[at:].
func (p pattern) advance(ends []int, text string, at int, raw string, r rune) []int {
	add := func(from int, spelling string) {
		if end := from + len(spelling); strings.HasPrefix(text[from:], spelling) && !slices.Contains(ends, end) {
			ends = append(ends, end)
		}
	}
	add(at, raw)
	for _, spelling := range p.spellings[r] {
		add(at, spelling)
		// Each further round of escaping adds backslashes.
		for from := at; spelling[0] == '\\' && from < min(len(text), at+maxBackslashes) && text[from] == '\\'; from++ {
			add(from+1, spelling)
		}
	}
	return ends
}

// escapeJSON returns a JSON string without its quotes.
func escapeJSON(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return b.String()[1 : b.Len()-len("\"\n")]
}
