package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// ErrAbandoned reports that a server was told to stop a call and did not confirm it.
var ErrAbandoned = errors.New("the plugin did not stop when told to")

// ErrNotRun matches the error of a call that is known not to have reached its tool.
var ErrNotRun = errors.New("the call was not run")

// Result is the outcome of a call.
type Result struct {
	Content    []Content
	Structured json.RawMessage
	IsError    bool
	Extra      map[string]json.RawMessage // further members of a mounted server's result, such as _meta
	Fault      *Fault                     // set if the server refused the request
}

// Content is one block of a result: Raw if that is set, else Image if that is, else Text.
type Content struct {
	Text  string
	Image *Image
	// Raw is a mounted server's block as it sent it, known to be valid JSON and free of line breaks.
	Raw json.RawMessage
}

// Image is an encoded picture.
type Image struct {
	MIME string
	Data []byte
}

// Text returns a successful result with one text block.
func Text(text string) *Result { return &Result{Content: []Content{{Text: text}}} }

// JSON returns a successful result whose first block is v as JSON text.
func JSON(v any) *Result { return Text(string(mcpwire.Encode(v))) }

// Failure returns an error result whose text is err's.
func Failure(err error) *Result {
	return &Result{Content: []Content{{Text: err.Error()}}, IsError: true}
}

// Failuref returns an error result with a formatted text.
func Failuref(format string, args ...any) *Result { return Failure(fmt.Errorf(format, args...)) }

// Plain returns c with a raw text or image block decoded. Other kinds of block stay raw.
func (c Content) Plain() Content {
	if c.Raw == nil {
		return c
	}
	var block struct {
		Type string `json:"type"`
		Text string `json:"text"`
		MIME string `json:"mimeType"`
		Data []byte `json:"data"`
	}
	if json.Unmarshal(c.Raw, &block) != nil {
		return c
	}
	switch block.Type {
	case "text":
		return Content{Text: block.Text}
	case "image":
		return Content{Image: &Image{MIME: block.MIME, Data: block.Data}}
	}
	return c
}

// MarshalJSON writes the block in MCP's form.
func (c Content) MarshalJSON() ([]byte, error) {
	switch {
	case c.Raw != nil:
		return c.Raw, nil
	case c.Image != nil:
		return json.Marshal(map[string]any{"type": "image", "mimeType": c.Image.MIME, "data": c.Image.Data})
	}
	return json.Marshal(map[string]string{"type": "text", "text": c.Text})
}

// Split returns the result's text blocks, one a line, and all its other blocks.
func (r *Result) Split() (text string, others []Content) {
	var lines []string
	for _, c := range r.Content {
		if c = c.Plain(); c.Raw == nil && c.Image == nil {
			lines = append(lines, c.Text)
		} else {
			others = append(others, c)
		}
	}
	return strings.Join(lines, "\n"), others
}
