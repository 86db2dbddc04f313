package shot

import (
	"context"
	"fmt"
	"image"
	"strconv"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// Request says what to take a picture of, and how.
type Request struct {
	View desk.View
	Area image.Rectangle // in the view, and inside it
	// Zoom gives the screen's own pixels, up to desk.MaxSide a side, and not the view's.
	Zoom    bool
	Format  Format
	Quality int // of a JPEG, from 1 to 100; 0 picks the best that fits
}

// Shot is an encoded picture of an area of the view.
type Shot struct {
	MIME string
	Data []byte
	Size image.Point // of the picture
	Area image.Rectangle
	View desk.View
}

// Screenshot takes the whole view, in the format that fits best.
func (c *Camera) Screenshot(ctx context.Context) (Shot, error) {
	view, err := c.screen.View()
	if err != nil {
		return Shot{}, err
	}
	return c.Shoot(ctx, Request{View: view, Area: image.Rectangle{Max: view.Size}})
}

// Shoot takes the picture that r describes.
func (c *Camera) Shoot(ctx context.Context, r Request) (Shot, error) {
	source := r.View.RectToScreen(r.Area)
	shot := Shot{Size: r.Area.Size(), Area: r.Area, View: r.View}
	if r.Zoom {
		shot.Size = source.Size()
		// A zoom never shows less than the view does, however large the operator made that.
		if long, most := max(shot.Size.X, shot.Size.Y), max(desk.MaxSide, r.Area.Dx(), r.Area.Dy()); long > most {
			shot.Size = shrink(shot.Size, most, long)
		}
	}
	if err := c.lock(ctx); err != nil {
		return Shot{}, err
	}
	defer c.unlock()
	defer c.idle.Reset(idleDelay)
	err := c.screen.Grab(ctx, source, func(f pixels.Frame) error {
		return c.fit(ctx, &shot, f, r.Format, r.Quality)
	})
	return shot, err
}

func shrink(size image.Point, num, den int) image.Point {
	return image.Pt(max(1, size.X*num/den), max(1, size.Y*num/den))
}

// Caption tells a model the picture's true size, and how to get from its
// pixels to the coordinates that tools take.
func (s Shot) Caption() string {
	text := fmt.Sprintf("%dx%d %s of ", s.Size.X, s.Size.Y, map[string]string{mimePNG: "PNG", mimeJPEG: "JPEG"}[s.MIME])
	whole := s.Area.Size() == s.View.Size
	if whole {
		text += "the whole screen"
	} else {
		text += fmt.Sprintf("the area [%d,%d,%d,%d]", s.Area.Min.X, s.Area.Min.Y, s.Area.Dx(), s.Area.Dy())
	}
	if whole && s.Size == s.View.Size {
		if s.Size.X < s.View.Screen.X {
			text += fmt.Sprintf(" (scaled from %dx%d; zoom with rect)", s.View.Screen.X, s.View.Screen.Y)
		}
		text += ". Its pixels are the coordinates that tools take."
	} else {
		text += fmt.Sprintf(". For its pixel px,py tools take x = %s, y = %s.",
			formula("px", s.Area.Min.X, s.Area.Dx(), s.Size.X), formula("py", s.Area.Min.Y, s.Area.Dy(), s.Size.Y))
	}
	if len(s.Data) > budget {
		text += " It is over 1 MB, which some clients refuse; format auto stays under that."
	}
	return text
}

func formula(pixel string, origin, extent, pixels int) string {
	if extent != pixels {
		pixel += "*" + strconv.FormatFloat(float64(extent)/float64(pixels), 'g', 5, 64)
	}
	if origin != 0 {
		pixel = strconv.Itoa(origin) + " + " + pixel
	}
	return pixel
}
