package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/deskhost/deskhost/sdk/wire"
)

// Image is an encoded picture. Many clients refuse one over 1 MB or 2000 pixels a side.
type Image struct {
	MIME string // such as "image/png"
	Data []byte
}

// Result is the general form of a tool's outcome.
type Result struct {
	Text   string
	Images []Image
	// Structured is marshalled to JSON, and stands in for an empty Text. A value that is no
	// object is wrapped as {"result": value}. Beside images it is sent as text alone,
	// since clients drop the images of a structured result.
	Structured any
	IsError    bool
	// Meta is the result's _meta. A member given to [SetMeta] takes precedence.
	Meta map[string]json.RawMessage
}

// Decode unmarshals the structured content, or the text of a result that has none.
func (r Result) Decode(into any) (err error) {
	raw := []byte(r.Text)
	if r.Structured != nil {
		if raw, err = marshal(r.Structured); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(raw, into); err != nil {
		return fmt.Errorf("the result %.100q is not the JSON that was expected: %w", raw, err)
	}
	return nil
}

func decodeResult(encoded *wire.Result) Result {
	r := Result{IsError: encoded.GetIsError()}
	var lines []string
	for _, block := range encoded.GetContent() {
		if image := block.GetImage(); image != nil {
			r.Images = append(r.Images, Image{MIME: image.GetMime(), Data: image.GetData()})
		} else {
			lines = append(lines, block.GetText())
		}
	}
	r.Text = strings.Join(lines, "\n")
	if raw := encoded.GetStructured(); len(raw) > 0 {
		r.Structured = json.RawMessage(raw)
	}
	_ = json.Unmarshal(encoded.GetMeta(), &r.Meta) // it is an object, or empty
	return r
}

func resultOf(out any) Result {
	switch out := out.(type) {
	case string:
		return Result{Text: out}
	case Result:
		return out
	case Image:
		return Result{Images: []Image{out}}
	case *Result:
		if out != nil {
			return *out
		}
	case *Image:
		if out != nil {
			return resultOf(*out)
		}
	case []Image:
		return Result{Images: out}
	default:
		return Result{Structured: out}
	}
	return Result{}
}

func (r Result) encode() (*wire.Result, error) {
	encoded := &wire.Result{IsError: r.IsError}
	if r.Text != "" || r.Structured == nil && len(r.Images) == 0 {
		encoded.Content = append(encoded.Content, textBlock(r.Text))
	}
	if r.Structured != nil {
		raw, err := marshal(r.Structured)
		if err != nil {
			return nil, fmt.Errorf("the tool ran, but its result cannot be written as JSON: %w", err)
		}
		if r.Text == "" || len(r.Images) > 0 {
			encoded.Content = append(encoded.Content, textBlock(string(raw)))
		}
		if raw[0] != '{' {
			raw = fmt.Appendf(nil, `{"result":%s}`, raw)
		}
		if len(r.Images) == 0 {
			encoded.Structured = raw
		}
	}
	for _, image := range r.Images {
		if !strings.HasPrefix(image.MIME, "image/") || len(image.Data) == 0 {
			return nil, errors.New("the tool ran, but returned an image that lacks data or a MIME type such as image/png")
		}
		encoded.Content = append(encoded.Content, &wire.Content{
			Kind: &wire.Content_Image{Image: &wire.Image{Mime: validText(image.MIME), Data: image.Data}},
		})
	}
	return encoded, nil
}

func failure(err error) *wire.Result { return wire.Failure(validText(err.Error())) }

func textBlock(text string) *wire.Content {
	return &wire.Content{Kind: &wire.Content_Text{Text: validText(text)}}
}

// validText keeps protobuf from refusing a whole message over one stray byte.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// marshal writes JSON for a model to read: markup is not escaped, and a nil slice is an empty list.
func marshal(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	raw := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	if string(raw) == "null" && reflect.TypeOf(value).Kind() == reflect.Slice {
		return []byte("[]"), nil
	}
	return raw, nil
}
