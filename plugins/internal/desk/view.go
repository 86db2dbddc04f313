package desk

import (
	"fmt"
	"image"
	"math"
	"os"
	"strconv"
	"strings"
)

// Models shrink images over about this area, and clients refuse longer sides.
const (
	maxViewArea = 1_150_000
	// MaxSide is the longest side of an image that every MCP client takes.
	MaxSide = 2000
)

// View is the coordinate space that tools speak: the screen, scaled to Size.
type View struct {
	Screen, Size image.Point
}

// ViewOf returns the view of a screen of that size: DESKHOST_VIEW if that is set, and else DefaultView.
func ViewOf(screen image.Point) (View, error) {
	configured := os.Getenv("DESKHOST_VIEW")
	if configured == "" {
		return DefaultView(screen), nil
	}
	width, height, _ := strings.Cut(configured, "x")
	w, errW := strconv.ParseUint(width, 10, 15)
	h, errH := strconv.ParseUint(height, 10, 15)
	if errW != nil || errH != nil || w == 0 || h == 0 {
		return View{}, fmt.Errorf("DESKHOST_VIEW is %q; set the desktop's view to a size such as \"1280x800\"", configured)
	}
	return View{Screen: screen, Size: image.Pt(int(w), int(h))}, nil
}

// DefaultView shrinks the screen to 1.15 megapixels and MaxSide at most.
func DefaultView(screen image.Point) View {
	w, h := float64(screen.X), float64(screen.Y)
	scale := min(1, math.Sqrt(maxViewArea/(w*h)), MaxSide/max(w, h))
	return View{Screen: screen, Size: image.Pt(max(1, int(w*scale)), max(1, int(h*scale)))}
}

// ToScreen converts a point of the view. One outside it is an error that gives the range.
func (v View) ToScreen(p image.Point) (image.Point, error) {
	if !p.In(image.Rectangle{Max: v.Size}) {
		return image.Point{}, fmt.Errorf("the point %d,%d is off the screen: x runs from 0 to %d and y from 0 to %d", p.X, p.Y, v.Size.X-1, v.Size.Y-1)
	}
	// Rounding up here and down in FromScreen makes the two inverses.
	p = scaleUp(p, v.Screen, v.Size)
	return image.Pt(min(p.X, v.Screen.X-1), min(p.Y, v.Screen.Y-1)), nil
}

// FromScreen converts a screen pixel, which may lie off the screen, to the view.
func (v View) FromScreen(p image.Point) image.Point { return scaleDown(p, v.Size, v.Screen) }

// RectToScreen returns the screen pixels that r covers. It checks no range.
func (v View) RectToScreen(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: scaleDown(r.Min, v.Screen, v.Size), Max: scaleUp(r.Max, v.Screen, v.Size)}
}

// RectFromScreen returns the pixels of the view that r covers.
func (v View) RectFromScreen(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: scaleDown(r.Min, v.Size, v.Screen), Max: scaleUp(r.Max, v.Size, v.Screen)}
}

// Bounds gives a rectangle of the screen as tools report it: [x, y, w, h] in the view.
func (v View) Bounds(r image.Rectangle) [4]int {
	r = v.RectFromScreen(r)
	return [4]int{r.Min.X, r.Min.Y, r.Dx(), r.Dy()}
}

// scaleDown is p*num/den, rounded towards minus infinity.
func scaleDown(p, num, den image.Point) image.Point {
	floor := func(a, b int) int {
		if a < 0 {
			a -= b - 1
		}
		return a / b
	}
	return image.Pt(floor(p.X*num.X, den.X), floor(p.Y*num.Y, den.Y))
}

// scaleUp is p*num/den, rounded towards plus infinity.
func scaleUp(p, num, den image.Point) image.Point {
	return scaleDown(p.Mul(-1), num, den).Mul(-1)
}
