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
		image.Rect(9, 5, 18, 14): true,  // a ticked box in Tk, too small to be hollow here
	} {
		ink := image.NewGray(image.Rect(0, 0, 80, 20))
		for _, shape := range []image.Rectangle{first, text} {
			draw.Draw(ink, shape, image.White, image.Point{}, draw.Src)
		}
		if first.Dx() > 9 {
			draw.Draw(ink, first.Inset(2), image.Black, image.Point{}, draw.Src)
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

func TestADottedFrameIsErasedAndAColonIsNot(t *testing.T) {
	ink := image.NewGray(image.Rect(0, 0, 40, 20))
	for x := 2; x < 38; x += 2 {
		ink.Pix[ink.PixOffset(x, 2)] = 255
	}
	ink.Pix[ink.PixOffset(20, 10)], ink.Pix[ink.PixOffset(20, 12)] = 255, 255
	if eraseDots(ink); len(slices.DeleteFunc(ink.Pix, func(shade byte) bool { return shade == 0 })) != 2 {
		t.Error("more or less than the colon is left")
	}
}

func TestALitCheckBoxIsNoFieldOfTheLabelAboveIt(t *testing.T) {
	phrases := []phrase{{text: "Gift", box: image.Rect(24, 4, 50, 16)}, {text: "Express", box: image.Rect(24, 36, 72, 48)}}
	for width, isField := range map[int]bool{66: false, 200: true} {
		nodes := widgets(phrases, []image.Rectangle{image.Rect(8, 32, 8+width, 52)}, image.Pt(400, 300))
		if got := nodes[len(nodes)-1]; got.HoldsText != isField || (got.Name == "Gift") != isField {
			t.Errorf("a box %d wide is %s %q", width, got.Role, got.Name)
		}
	}
}
