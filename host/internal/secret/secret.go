// Package secret takes known secret values out of text before it is shown, logged or stored.
package secret

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// Secret is a value, and the label that stands in its place.
type Secret struct {
	Value, Label string
	// Starts also replaces a long start of the value, which is what a text that was cut short holds of it.
	Starts bool
}

// Scrubber replaces secrets with their labels, also where they are escaped for JSON, Go, HTML or a URL.
// It does not change, so goroutines may share it. A nil Scrubber replaces nothing.
type Scrubber struct {
	secrets  []Secret
	patterns [256][]pattern // by the byte with which they may begin
}

// New returns a scrubber for the secrets, however short they are. It ignores blank values.
// Of two labels for one value, the later counts.
func New(secrets ...Secret) (s *Scrubber) {
	for _, each := range secrets {
		for _, p := range patternsOf(each) {
			if s == nil {
				s = &Scrubber{secrets: slices.Clone(secrets)}
			}
			for _, b := range p.firstBytes() {
				s.patterns[b] = append(s.patterns[b], p)
			}
		}
	}
	return s
}

// With returns a scrubber for the secrets of s and further ones.
func (s *Scrubber) With(more ...Secret) *Scrubber {
	if s == nil {
		return New(more...)
	}
	return New(slices.Concat(s.secrets, more)...)
}

// Replace scrubs a text. Shorten a text only afterwards: a part of a secret is not recognized.
func (s *Scrubber) Replace(text string) string { return s.ReplaceWithin(text, 0, len(text)) }

// ReplaceWithin returns text[from:to], scrubbed also of the secrets that reach beyond it.
func (s *Scrubber) ReplaceWithin(text string, from, to int) string {
	if s == nil {
		return text[from:to]
	}
	var out strings.Builder
	copied := from
	for at := 0; at < to; at++ {
		// The longest counts, or a secret that begins with another would keep its end.
		longest, label := 0, ""
		for _, p := range s.patterns[text[at]] {
			if length := p.match(text[at:]); length > 0 && length >= longest {
				longest, label = length, p.label
			}
		}
		if longest > 0 && at+longest > from {
			out.WriteString(text[copied:max(at, copied)])
			out.WriteString(label)
			copied = min(at+longest, to)
		}
		at += max(0, longest-1)
	}
	return out.String() + text[copied:to]
}

// Bytes scrubs a text, and leaves data as it is. Use JSON for what must stay valid JSON.
func (s *Scrubber) Bytes(data []byte) []byte {
	if s == nil {
		return data
	}
	return []byte(s.Replace(string(data)))
}

// JSON scrubs the names, strings and numbers of a JSON text, however they are escaped, and keeps all else byte for byte.
// A number that holds a secret becomes a string. What is not JSON is scrubbed as text.
func (s *Scrubber) JSON(data []byte) []byte {
	if s == nil || !json.Valid(data) {
		return s.Bytes(data)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	out := make([]byte, 0, len(data))
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return append(out, data[start:]...)
		}
		written := data[start:decoder.InputOffset()] // the token, after any separators
		text, _ := token.(string)
		if number, ok := token.(json.Number); ok {
			text = string(number)
		}
		if scrubbed := s.Replace(text); scrubbed != text {
			separators := len(written) - len(bytes.TrimLeft(written, " \t\r\n,:"))
			written = slices.Concat(written[:separators], []byte(`"`+escapeJSON(scrubbed)+`"`))
		}
		out = append(out, written...)
	}
}

// Error returns err with a scrubbed message. errors.Is and errors.As still find its causes, whose messages are not scrubbed.
func (s *Scrubber) Error(err error) error {
	if err == nil {
		return nil
	}
	if text := s.Replace(err.Error()); text != err.Error() {
		return &scrubbedError{text, err}
	}
	return err
}

type scrubbedError struct {
	text  string
	cause error
}

func (e *scrubbedError) Error() string { return e.text }
func (e *scrubbedError) Unwrap() error { return e.cause }

// Writer scrubs each write by itself. That suits the output of a logger, which writes whole entries, and not a stream.
func (s *Scrubber) Writer(w io.Writer) io.Writer { return writer{s, w} }

type writer struct {
	scrubber *Scrubber
	to       io.Writer
}

func (w writer) Write(entry []byte) (int, error) {
	if _, err := w.to.Write(w.scrubber.Bytes(entry)); err != nil {
		return 0, err
	}
	return len(entry), nil
}
