package uicollector

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/manifest"
	"github.com/deskhost/deskhost/sdk"
)

const (
	defaultCharacters = 20000
	maxCharacters     = 80000
	edge              = 16 << 10 // bytes
)

// page is a stretch of text, counted in characters. If more follows, a last line says how to get it.
func page(ctx context.Context, text string, offset, limit int) (string, error) {
	total := utf8.RuneCountInString(text)
	if offset > total {
		return "", fmt.Errorf("offset %d is past the end: the text has %d characters", offset, total)
	}
	start, end, count := len(text), len(text), 0
	for i := range text {
		if count == offset {
			start = i
		}
		if count == offset+limit || count > offset && i-start >= maxTreeBytes {
			end = i
			break
		}
		count++
	}
	if sdk.Meta(ctx, manifest.EdgesKey) != nil {
		sdk.SetMeta(ctx, manifest.EdgesKey, manifest.Edges{Before: text[max(0, start-edge):start], After: text[end:min(len(text), end+edge)], Length: end - start})
	}
	if end == len(text) {
		return text[start:], nil
	}
	return fmt.Sprintf("%s\n[cut: %d of %d characters; for the rest pass offset %d]", text[start:end], count-offset, total, count), nil
}
