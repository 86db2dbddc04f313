package ocr

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"sync"
)

const (
	// maxCached bounds the blocks whose words are kept: some twenty busy windows.
	maxCached = 4096
)

// A reader finds the text in pictures. It keeps the words of each block of ink, so a
// window that has changed in one line, or has scrolled, costs only what is new.
type reader struct {
	mu    sync.Mutex
	known map[[sha256.Size]byte][]word
}

// read returns the phrases of ink in reading order. None reaches across the edge of a panel.
func (r *reader) read(ctx context.Context, ink *image.Gray, panels []image.Rectangle) ([]phrase, error) {
	all := blocks(ink, ink.Rect)
	keys, words := make([][sha256.Size]byte, len(all)), map[[sha256.Size]byte][]word{}
	var unknown []image.Rectangle
	for i, block := range all {
		keys[i] = hashOf(ink, block)
		if _, repeated := words[keys[i]]; repeated {
			continue
		}
		var ok bool
		if words[keys[i]], ok = r.recall(keys[i]); !ok {
			unknown = append(unknown, block)
		}
	}
	fresh, err := recognize(ctx, ink, unknown)
	if err != nil {
		return nil, err
	}
	for i, block := range unknown {
		key := hashOf(ink, block)
		fitToInk(fresh[i], ink, block)
		words[key] = fresh[i]
		r.remember(key, fresh[i])
	}
	var phrases []phrase
	for i, block := range all {
		phrases = append(phrases, phrasesOf(words[keys[i]], block, panels)...)
	}
	return phrases, nil
}

func (r *reader) recall(key [sha256.Size]byte) ([]word, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	words, ok := r.known[key]
	return words, ok
}

func (r *reader) remember(key [sha256.Size]byte, words []word) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known == nil || len(r.known) >= maxCached {
		r.known = map[[sha256.Size]byte][]word{}
	}
	r.known[key] = words
}

func hashOf(ink *image.Gray, block image.Rectangle) [sha256.Size]byte {
	data := fmt.Append(nil, block.Size())
	for y := block.Min.Y; y < block.Max.Y; y++ {
		data = append(data, ink.Pix[ink.PixOffset(block.Min.X, y):][:block.Dx()]...)
	}
	return sha256.Sum256(data)
}
