package ocr

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"slices"
	"sort"
	"strings"
)

// Program is what recognizes the text. It is optional.
const Program = "tesseract"

const (
	// zoom brings a screen's text to the size that tesseract was trained on.
	zoom = 3
	// margin is the white around each block, before the zoom.
	margin = 6
	// tallestPage is well within the 32,767 pixels that tesseract takes, before the zoom.
	tallestPage = 6000
)

// A word is placed from the corner of its block.
type word struct {
	text       string
	box        image.Rectangle
	line       int     // the same for the words of one line
	confidence float64 // from 0 to 100
}

// recognize reads each block of ink. It sets them one below the other on a page, so that
// tesseract has no layout to make out, and starts only once.
func recognize(ctx context.Context, ink *image.Gray, blocks []image.Rectangle) ([][]word, error) {
	var tops []int
	var size image.Point
	for _, block := range blocks {
		if size.Y > tallestPage {
			break
		}
		tops = append(tops, size.Y+margin)
		size = image.Pt(max(size.X, block.Dx()+2*margin), size.Y+block.Dy()+2*margin)
	}
	if len(tops) == 0 {
		return nil, nil
	}
	page := image.NewGray(image.Rectangle{Max: size})
	for i, top := range tops {
		copyAtFullContrast(page, image.Pt(margin, top), ink, blocks[i])
	}
	table, err := runTesseract(ctx, page)
	if err != nil {
		return nil, err
	}
	words := make([][]word, len(tops))
	for _, w := range parseWords(table) {
		i := max(0, sort.SearchInts(tops, (w.box.Min.Y+w.box.Max.Y)/2+margin)-1)
		w.box = w.box.Sub(image.Pt(margin, tops[i])).Intersect(image.Rectangle{Max: blocks[i].Size()})
		words[i] = append(words[i], w)
	}
	rest, err := recognize(ctx, ink, blocks[len(tops):])
	return append(words, rest...), err
}

// copyAtFullContrast makes grey text, as of a disabled button, as dark as any.
func copyAtFullContrast(page *image.Gray, at image.Point, ink *image.Gray, block image.Rectangle) {
	row := func(y int) []byte { return ink.Pix[ink.PixOffset(block.Min.X, block.Min.Y+y):][:block.Dx()] }
	darkest := byte(1)
	for y := range block.Dy() {
		darkest = max(darkest, slices.Max(row(y)))
	}
	for y := range block.Dy() {
		for x, shade := range row(y) {
			page.Pix[page.PixOffset(at.X+x, at.Y+y)] = byte(255 * int(shade) / int(darkest))
		}
	}
}

// enlarged is a PGM file of the ink as black on white, zoomed with linear interpolation.
func enlarged(ink *image.Gray) []byte {
	size := ink.Rect.Size()
	file := fmt.Appendf(make([]byte, 0, 32+zoom*zoom*len(ink.Pix)), "P5 %d %d 255\n", zoom*size.X, zoom*size.Y)
	mixed := make([]int, size.X+1)
	for y := range zoom * size.Y {
		upper, lower := ink.Pix[y/zoom*ink.Stride:], ink.Pix[min(y/zoom+1, size.Y-1)*ink.Stride:]
		for x := range size.X {
			mixed[x] = int(upper[x])*(zoom-y%zoom) + int(lower[x])*(y%zoom)
		}
		for x := range zoom * size.X {
			file = append(file, byte(255-(mixed[x/zoom]*(zoom-x%zoom)+mixed[x/zoom+1]*(x%zoom))/(zoom*zoom)))
		}
	}
	return file
}

// runTesseract returns the table of the words on a page.
func runTesseract(ctx context.Context, page *image.Gray) (string, error) {
	cmd := exec.CommandContext(ctx, Program, "stdin", "stdout", "--psm", "6", "--dpi", "300",
		"-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1")
	cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1") // its threads spin, and slow it down on a busy machine
	cmd.Stdin = bytes.NewReader(enlarged(page))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	table, err := cmd.Output()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", fmt.Errorf("%s failed: %w: %.300q", Program, err, strings.TrimSpace(stderr.String()))
	}
	return string(table), nil
}

// parseWords reads tesseract's TSV, whose rows of level 4 begin a line and those of level 5 are words.
func parseWords(table string) (words []word) {
	line := 0
	for row := range strings.Lines(table) {
		var level, unused, x, y, width, height int
		var w word
		_, err := fmt.Sscan(row, &level, &unused, &unused, &unused, &unused, &unused, &x, &y, &width, &height, &w.confidence, &w.text)
		if level == 4 {
			line++
		} else if level == 5 && err == nil {
			w.line, w.box = line, image.Rect(x/zoom, y/zoom, (x+width)/zoom+1, (y+height)/zoom+1)
			words = append(words, w)
		}
	}
	return words
}
