package ocr

import (
	"image"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	// Below these confidences a phrase is taken for a picture: any, and one of a character or two.
	leastConfidence, leastShortConfidence = 30, 75
)

// A phrase is words on one line with no more than a space between them.
type phrase struct {
	text string
	box  image.Rectangle
}

// fitToInk corrects the sides of the words of a one-line block, which tesseract gives only roughly.
// The widest gaps in the ink are the spaces.
func fitToInk(words []word, ink *image.Gray, block image.Rectangle) {
	if len(words) == 0 || words[0].line != words[len(words)-1].line {
		return
	}
	for gap := 2; ; gap++ {
		runs := inked(ink, block, false, gap)
		if len(runs) > len(words) {
			continue
		}
		if len(runs) == len(words) {
			for i, run := range runs {
				words[i].box = image.Rect(run.from, block.Min.Y, run.to, block.Max.Y).Sub(block.Min)
			}
		}
		return
	}
}

// phrasesOf joins the words of a block that only a space keeps apart.
func phrasesOf(words []word, block image.Rectangle, panels []image.Rectangle) (phrases []phrase) {
	words = slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.box.Empty() })
	for i := range words {
		words[i].box = words[i].box.Add(block.Min)
	}
	for _, line := range splitBetween(words, func(a, b word) bool { return a.line != b.line }) {
		widest := widestSpace(line)
		for _, part := range splitBetween(line, func(a, b word) bool {
			divides := func(panel image.Rectangle) bool { return desk.Centre(a.box).In(panel) != desk.Centre(b.box).In(panel) }
			return b.box.Min.X-a.box.Max.X > widest || slices.ContainsFunc(panels, divides)
		}) {
			if p, ok := join(part); ok {
				phrases = append(phrases, p)
			}
		}
	}
	return phrases
}

func splitBetween(words []word, apart func(a, b word) bool) (parts [][]word) {
	start := 0
	for end := 1; end <= len(words); end++ {
		if end == len(words) || apart(words[end-1], words[end]) {
			parts, start = append(parts, words[start:end]), end
		}
	}
	return parts
}

// widestSpace tells a line's spaces from the gaps between the items of a menu bar. Those are no
// wider than a terminal's spaces, but there every word is as wide as its count of characters.
func widestSpace(line []word) int {
	var inkWidth, characters int
	for _, w := range line {
		inkWidth, characters = inkWidth+w.box.Dx(), characters+utf8.RuneCountInString(w.text)
	}
	left, right := line[0].box.Min.X, line[len(line)-1].box.Max.X
	cell := float64(right-left+1) / float64(characters+len(line)-1)
	column := 0
	for _, w := range line {
		start := column
		column += utf8.RuneCountInString(w.text) + 1
		offLeft := math.Abs(float64(w.box.Min.X-left) - cell*float64(start))
		offRight := math.Abs(float64(w.box.Max.X-left+1) - cell*float64(column-1))
		if max(offLeft, offRight) > cell/2 {
			return 5 * inkWidth / (4 * characters)
		}
	}
	return int(2 * cell)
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
