package ocr

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// maxCached bounds the blocks whose words are kept: some twenty busy windows.
	maxCached = 4096
	// Below these confidences a phrase is taken for a picture: any, and one of a character or two.
	leastConfidence, leastShortConfidence = 30, 75
)

// A phrase is words on one line with no more than a space between them.
type phrase struct {
	text string
	box  image.Rectangle
}

// A reader finds the text in pictures. It keeps the words of each block of ink, so a
// window that has changed in one line, or has scrolled, costs only what is new.
type reader struct {
	mu    sync.Mutex
	known map[[sha256.Size]byte][]word
}

// read returns the phrases of ink in reading order.
func (r *reader) read(ctx context.Context, ink *image.Gray) ([]phrase, error) {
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
		words[key] = fresh[i]
		r.remember(key, fresh[i])
	}
	var phrases []phrase
	for i, block := range all {
		phrases = append(phrases, phrasesOf(words[keys[i]], block)...)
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

// phrasesOf joins the words of a block that only a space keeps apart.
func phrasesOf(words []word, block image.Rectangle) (phrases []phrase) {
	words = slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.box.Empty() })
	var width, characters int
	for _, w := range words {
		width, characters = width+w.box.Dx(), characters+utf8.RuneCountInString(w.text)
	}
	// The items of a menu bar stand closer than blocks do, but further apart than this.
	widestSpace := 7 * width / (4 * max(characters, 1))
	continues := func(i int) bool {
		return words[i].line == words[i-1].line && words[i].box.Min.X-words[i-1].box.Max.X < widestSpace
	}
	for len(words) > 0 {
		end := 1
		for end < len(words) && continues(end) {
			end++
		}
		if p, ok := join(words[:end]); ok {
			phrases = append(phrases, phrase{p.text, p.box.Add(block.Min)})
		}
		words = words[end:]
	}
	return phrases
}

// join reports false for words that are no text.
func join(words []word) (p phrase, ok bool) {
	var confidence float64
	for _, w := range words {
		p.text, p.box, confidence = p.text+" "+w.text, p.box.Union(w.box), max(confidence, w.confidence)
	}
	stray := " |" // a caret, or what is left of a frame
	if strings.Contains(p.text, "[") != strings.Contains(p.text, "]") {
		stray += "[]"
	}
	p.text = strings.Trim(p.text, stray)
	return p, p.text != "" && isText(p.text, confidence)
}

// isText tells text from what tesseract makes of an icon.
func isText(text string, confidence float64) bool {
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			letters++
		}
	}
	switch {
	case letters > 7:
		return true // a path or a code has no confidence, as it is in no dictionary
	case letters > 2:
		return confidence >= leastConfidence
	}
	return confidence >= leastShortConfidence
}
