package model

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"strings"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// One image that an API refuses would end the task, so the stricter of their limits hold for both.
const (
	maxImageSize  = 5 << 20  // as base64
	maxImagesSize = 24 << 20 // of a request, which may have 32 MB in all
	maxSide       = 8000
	manyImages    = 20 // in a request with more, the next limit holds
	maxSideOfMany = 2000

	maxText = 64 << 10 // of one result
)

// result is an outcome as the model sees it.
type result struct {
	words   string
	images  []picture
	failed  bool
	dropped bool // it had more images
}

type picture struct {
	mime, base64 string
	large        bool // it has a side over maxSideOfMany
}

func (p picture) url() string { return "data:" + p.mime + ";base64," + p.base64 }

func newResult(outcome *tool.Result, keepImages int) result {
	r := result{failed: outcome.IsError}
	text, others := outcome.Split()
	if strings.TrimSpace(text) == "" {
		text = string(outcome.Structured)
	}
	lines := []string{text}
	for _, block := range others {
		if block.Image == nil {
			lines = append(lines, describe(block.Raw))
		} else if p, err := check(block.Image.Data, keepImages); err != nil {
			lines = append(lines, fmt.Sprintf("[An image is left out: %v.]", err))
		} else {
			p.base64 = base64.StdEncoding.EncodeToString(block.Image.Data)
			r.images = append(r.images, p)
		}
	}
	r.words = strings.TrimSpace(strings.Join(lines, "\n"))
	if more := len(r.words) - maxText; more > 0 {
		r.words = fmt.Sprintf("%s\n[%d more bytes are left out; ask for less at a time.]", strings.ToValidUTF8(r.words[:maxText], ""), more)
	}
	return r
}

// text is never blank, which the APIs refuse.
func (r result) text() string {
	switch {
	case r.dropped:
		return strings.TrimSpace(r.words + "\n[An older image is no longer shown.]")
	case len(r.images) > 0:
		return cmp.Or(r.words, "[An image.]")
	}
	return cmp.Or(r.words, "[No output.]")
}

// describe puts an MCP block that is neither text nor image into words.
func describe(raw json.RawMessage) string {
	var block struct {
		Type, URI string
		Resource  struct{ URI, Text string }
	}
	_ = json.Unmarshal(raw, &block)
	switch {
	case block.Resource.Text != "":
		return block.Resource.URI + ":\n" + block.Resource.Text
	case block.URI != "":
		return "[A link to " + block.URI + "]"
	}
	return fmt.Sprintf("[A block of type %.40q is left out.]", block.Type)
}

// check returns an image's real type, since the APIs refuse one whose label is wrong.
func check(data []byte, keepImages int) (p picture, err error) {
	if base64.StdEncoding.EncodedLen(len(data)) > maxImageSize {
		return p, fmt.Errorf("its %d bytes are too many; ask for a smaller one", len(data))
	}
	var measure func(io.Reader) (image.Config, error)
	switch p.mime = http.DetectContentType(data); p.mime {
	case "image/png":
		measure = png.DecodeConfig
	case "image/jpeg":
		measure = jpeg.DecodeConfig
	case "image/gif", "image/webp":
		return p, nil
	default:
		return p, errors.New("it is no PNG, JPEG, GIF or WebP")
	}
	size, err := measure(bytes.NewReader(data))
	if err != nil {
		return p, errors.New("it is damaged")
	}
	limit := maxSide
	if keepImages > manyImages {
		limit = maxSideOfMany
	}
	if max(size.Width, size.Height) > limit {
		return p, fmt.Errorf("it has %dx%d pixels, and a side may have %d", size.Width, size.Height, limit)
	}
	p.large = max(size.Width, size.Height) > maxSideOfMany
	return p, nil
}
