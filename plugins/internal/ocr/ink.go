package ocr

import (
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// Tesseract is made for black print on white paper. It loses most of a window to frames, rules
// and mixed backgrounds, so those are taken out first.

const (
	// sameColour is the most that neighbours of one region differ in a channel, as along a gradient.
	sameColour = 4
	// largestGlyph is the size from which a region is no character.
	largestGlyph = 64
	// leastUpright is the height from which a thin stroke is no letter of usual size.
	leastUpright = 17
	// faint is the least contrast that counts as ink.
	faint = 40
)

// A region is connected pixels of one colour.
type region struct {
	box    image.Rectangle
	pixels int
}

// fills reports whether r covers at least percent of its box.
func (r region) fills(percent int) bool { return 100*r.pixels >= percent*r.box.Dx()*r.box.Dy() }

// isSurface reports whether r is something that text is drawn on.
func (r region) isSurface() bool {
	w, h := r.box.Dx(), r.box.Dy()
	if min(w, h) < 8 {
		return false
	}
	if max(w, h) >= largestGlyph {
		return r.pixels >= 6*max(w, h) // thicker than a frame
	}
	return w >= 18 && h >= 12 && r.fills(65)
}

// isLine reports whether r, which is no surface, is a rule or a frame.
func (r region) isLine() bool {
	w, h := r.box.Dx(), r.box.Dy()
	isRule := h <= 2 && w >= 24 || w == 1 && h >= leastUpright
	isFrame := w >= 20 && h >= 16 && r.pixels <= 2*(w+h)
	return isRule || isFrame || max(w, h) >= largestGlyph
}

// separate returns how far each pixel of f stands out from the surface that it is drawn on,
// and the surfaces that are rectangles, as those of fields and buttons are.
func separate(f pixels.Frame) (ink *image.Gray, panels []image.Rectangle) {
	labels, regions := findRegions(f)
	surface, line := make([]bool, len(regions)), make([]bool, len(regions))
	for i, r := range regions {
		surface[i], line[i] = r.isSurface(), r.isLine()
		if surface[i] && r.fills(65) {
			panels = append(panels, r.box)
		}
	}
	ink = image.NewGray(image.Rectangle{Max: f.Size})
	for y := range f.Size.Y {
		row, rowLabels := f.Row(y), labels[y*f.Size.X:][:f.Size.X]
		first := slices.IndexFunc(rowLabels, func(label int32) bool { return surface[label] })
		behind := brightness(row[4*max(first, 0):])
		for x, label := range rowLabels {
			switch shade := brightness(row[4*x:]); {
			case surface[label]:
				behind = shade
			case !line[label]:
				ink.Pix[y*ink.Stride+x] = byte(distance(shade, behind))
			}
		}
	}
	eraseDots(ink)
	eraseRings(ink, regions, panels)
	return ink, panels
}

// eraseRings takes out the thick frame that shows the focus around a field. Its round corners cut it
// into pieces that are no lines, and one of those would join the label beside it.
func eraseRings(ink *image.Gray, regions []region, panels []image.Rectangle) {
	for _, r := range regions {
		thickness := r.box.Dx()
		if thickness < 2 || thickness > 4 || r.box.Dy() < leastUpright {
			continue
		}
		for _, panel := range panels {
			ring := panel.Inset(-thickness)
			if r.box.Max.X != panel.Min.X || !r.box.In(ring) || 3*r.box.Dy() < 2*panel.Dy() {
				continue // it is not the left side of this one
			}
			top, bottom, left, right := ring, ring, ring, ring
			top.Max.Y, bottom.Min.Y, left.Max.X, right.Min.X = panel.Min.Y, panel.Max.Y, panel.Min.X, panel.Max.X
			for _, side := range []image.Rectangle{top, bottom, left, right} {
				draw.Draw(ink, side, image.Black, image.Point{}, draw.Src)
			}
		}
	}
}

// eraseDots takes out the dotted frame that shows the focus, with which its text cannot be read.
func eraseDots(ink *image.Gray) {
	const leastDots = 6
	var dots []image.Point
	isInk := func(p image.Point) bool { return ink.GrayAt(p.X, p.Y).Y >= faint }
	for i, shade := range ink.Pix {
		start := image.Pt(i%ink.Stride, i/ink.Stride)
		for _, step := range []image.Point{{1, 0}, {0, 1}} {
			if shade < faint || isInk(start.Sub(step.Mul(2))) && !isInk(start.Sub(step)) {
				continue // no line starts here
			}
			line := []image.Point{start}
			for p := start; !isInk(p.Add(step)) && isInk(p.Add(step.Mul(2))); p = p.Add(step.Mul(2)) {
				line = append(line, p.Add(step.Mul(2)))
			}
			if len(line) >= leastDots {
				dots = append(append(dots, line...), start.Sub(step), line[len(line)-1].Add(step)) // a corner has two in a row
			}
		}
	}
	for _, p := range dots {
		ink.SetGray(p.X, p.Y, color.Gray{})
	}
}

// findRegions gives each pixel the index of its region.
func findRegions(f pixels.Frame) (labels []int32, regions []region) {
	width := f.Size.X
	labels = make([]int32, width*f.Size.Y)
	for i := range labels {
		labels[i] = -1
	}
	var pending []int
	for seed := range labels {
		if labels[seed] >= 0 {
			continue
		}
		label := int32(len(regions))
		r := region{box: image.Rectangle{Min: f.Size}}
		spread := func(from, to int) {
			if labels[to] < 0 && alike(f.Pix[4*from:], f.Pix[4*to:]) {
				labels[to], pending = label, append(pending, to)
			}
		}
		for spread(seed, seed); len(pending) > 0; r.pixels++ {
			at := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			x, y := at%width, at/width
			r.box.Min, r.box.Max = image.Pt(min(r.box.Min.X, x), min(r.box.Min.Y, y)), image.Pt(max(r.box.Max.X, x+1), max(r.box.Max.Y, y+1))
			if y > 0 {
				spread(at, at-width)
			}
			if y+1 < f.Size.Y {
				spread(at, at+width)
			}
			if x > 0 {
				spread(at, at-1)
			}
			if x+1 < width {
				spread(at, at+1)
			}
		}
		regions = append(regions, r)
	}
	return labels, regions
}

func alike(a, b []byte) bool {
	return max(distance(int(a[0]), int(b[0])), distance(int(a[1]), int(b[1])), distance(int(a[2]), int(b[2]))) <= sameColour
}

func brightness(bgr []byte) int { return (int(bgr[0]) + 5*int(bgr[1]) + 2*int(bgr[2])) / 8 }

func distance(a, b int) int { return max(a-b, b-a) }
