package ocr

import (
	"image"
	"image/draw"
	"slices"
	"testing"
)

func TestPhrasesEndAtGapsThatAreNoSpaces(t *testing.T) {
	w := func(text string, left, right int) word {
		return word{text: text, box: image.Rect(left, 0, right, 12), confidence: 90}
	}
	for name, c := range map[string]struct {
		words  []word
		panels []image.Rectangle
		want   []string
	}{
		"a sentence":       {words: []word{w("Lock", 0, 27), w("brush", 32, 66), w("to", 71, 83)}, want: []string{"Lock brush to"}},
		"a menu bar":       {words: []word{w("Edit", 0, 22), w("Select", 32, 68), w("View", 78, 107), w("Image", 117, 156)}, want: []string{"Edit", "Select", "View", "Image"}},
		"a terminal":       {words: []word{w("file", 0, 23), w("is", 32, 41), w("lost", 50, 71)}, want: []string{"file is lost"}},
		"a field by label": {words: []word{w("Height:", 0, 44), w("1080", 50, 80)}, panels: []image.Rectangle{image.Rect(48, -4, 150, 16)}, want: []string{"Height:", "1080"}},
		"a caret":          {words: []word{w("Bergen]", 0, 48)}, want: []string{"Bergen"}},
		"an icon":          {words: []word{{text: "@&", box: image.Rect(0, 0, 16, 16), confidence: 40}}},
	} {
		var got []string
		for _, p := range phrasesOf(c.words, image.Rect(0, 0, 200, 12), c.panels) {
			got = append(got, p.text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestAnIconIsCutOffAndALetterIsNot(t *testing.T) {
	text := image.Rect(22, 5, 60, 15)
	for first, isIcon := range map[image.Rectangle]bool{
		image.Rect(2, 1, 20, 19): true,  // close to the text, and much higher
		image.Rect(4, 3, 17, 16): true,  // a check box
		image.Rect(9, 4, 21, 15): false, // a capital
	} {
		ink := image.NewGray(image.Rect(0, 0, 80, 20))
		for _, shape := range []image.Rectangle{first, text} {
			draw.Draw(ink, shape, image.White, image.Point{}, draw.Src)
		}
		want := text
		if !isIcon {
			want = text.Union(first)
		}
		if got := blocks(ink, ink.Rect); !slices.Equal(got, []image.Rectangle{want}) {
			t.Errorf("after %v: %v, want %v", first, got, want)
		}
	}
}
