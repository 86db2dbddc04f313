package screenshot

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/shot"
)

// The values of region.
const (
	fullScreen   = "full_screen"
	activeWindow = "active_window"
)

// aim works out the area that the arguments ask for. For a window it also
// returns a sentence on what the picture shows.
func aim(b *desk.Backend, in args) (r shot.Request, subject string, err error) {
	view, err := b.Screen.View()
	if err != nil {
		return r, "", err
	}
	r = shot.Request{View: view, Area: image.Rectangle{Max: view.Size}, Format: in.Format, Quality: in.Quality}
	ofWindow := in.Window != "" || in.Region == activeWindow
	switch {
	case in.Rect != nil && ofWindow:
		err = errors.New("give either rect or a window, not both; rect is measured from the screen's corner")
	case in.Rect != nil:
		r.Zoom = true
		r.Area, err = zoomArea(*in.Rect, view.Size)
	case ofWindow:
		r.Area, subject, err = windowArea(b, view, in.Window)
	}
	return r, subject, err
}

func zoomArea(rect [4]int, view image.Point) (image.Rectangle, error) {
	x, y, w, h := rect[0], rect[1], rect[2], rect[3]
	if w <= 0 || h <= 0 {
		return image.Rectangle{}, fmt.Errorf("rect is [x,y,w,h], and needs a positive width and height, not %dx%d", w, h)
	}
	if x < 0 || y < 0 || w > view.X-x || h > view.Y-y {
		return image.Rectangle{}, fmt.Errorf("rect [%d,%d,%d,%d] reaches off the %dx%d screen: x and y start at 0, x+w may be %d at most and y+h %d",
			x, y, w, h, view.X, view.Y, view.X, view.Y)
	}
	return image.Rect(x, y, x+w, y+h), nil
}

// windowArea does not raise the window, because this plugin only observes. It
// says what lies over it instead.
func windowArea(b *desk.Backend, view desk.View, query string) (image.Rectangle, string, error) {
	windows, err := b.Windows.List()
	if err != nil {
		return image.Rectangle{}, "", err
	}
	w, err := desk.Pick(windows, query)
	if err != nil {
		return image.Rectangle{}, "", err
	}
	if w.Minimized || !w.Visible {
		return image.Rectangle{}, "", fmt.Errorf("window %s is minimized or on another workspace; show it with manage_window, op focus", w)
	}
	shown := w.Bounds.Intersect(image.Rectangle{Max: view.Screen})
	if shown.Empty() {
		return image.Rectangle{}, "", fmt.Errorf("window %s is off the screen; bring it back with manage_window, op move", w)
	}
	subject := fmt.Sprintf("This is window %s.", w)
	if shown != w.Bounds {
		subject += " Part of it is off the screen."
	}
	above := windows[slices.IndexFunc(windows, func(other desk.Window) bool { return other.ID == w.ID })+1:]
	for _, other := range slices.Backward(above) {
		if other.Visible && other.Bounds.Overlaps(shown) {
			subject += fmt.Sprintf(" Window %s covers it, wholly or in part; raise it with manage_window, op focus.", other)
			break
		}
	}
	return view.RectFromScreen(shown), subject, nil
}
