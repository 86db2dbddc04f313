package ufo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/png" // for the size of a screenshot
	"slices"
	"strconv"
	"sync"

	"github.com/deskhost/deskhost/sdk"
)

// selection is what UFO's servers share: the ids that were last given out, and the window that is selected.
// The collector keeps it, so it lasts as long as the session. The executors reach it through two of its tools.
type selection struct {
	mu       sync.Mutex
	windows  []window // the first has the id "1"
	selected string   // its id in our tools
	controls map[string]control
}

type idArgs struct {
	ID string `json:"id"`
}

// resolved is the result of resolve_control.
type resolved struct {
	Window  window  `json:"window"`
	Control control `json:"control"`
}

func (s *selection) declare(p *sdk.Plugin) {
	sdk.Tool(p, "remember_window", "For the executors: make the window with this id the selected one.", s.remember)
	sdk.Tool(p, "resolve_control", "For the executors: return the selected window, and the control with this id unless it is empty.", s.resolve, sdk.ReadOnly())
}

func (s *selection) remember(ctx context.Context, in idArgs) (window, error) {
	s.mu.Lock()
	known := s.windows
	s.mu.Unlock()
	number, _ := strconv.Atoi(in.ID)
	if number < 1 || number > len(known) {
		return window{}, fmt.Errorf("no window has the id %.20q; get_desktop_app_info gives the ids, and last listed %d", in.ID, len(known))
	}
	w, err := findWindow(ctx, known[number-1].ID)
	if err != nil {
		return w, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.selected != w.ID {
		s.selected, s.controls = w.ID, nil
	}
	return w, nil
}

func (s *selection) resolve(ctx context.Context, in idArgs) (r resolved, err error) {
	if r.Window, err = s.window(ctx); err != nil || in.ID == "" {
		return r, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var known bool
	if r.Control, known = s.controls[in.ID]; !known {
		return r, fmt.Errorf("no control has the id %.20q; get_app_window_controls_info gives the ids, and last listed %d", in.ID, len(s.controls))
	}
	return r, nil
}

// window returns the selected window as it is now, or in its place the modal dialog of its program that has the focus.
// A picture of the window itself would cut off a dialog that is larger or lies elsewhere.
func (s *selection) window(ctx context.Context) (window, error) {
	s.mu.Lock()
	id := s.selected
	s.mu.Unlock()
	if id == "" {
		return window{}, errors.New("no window is selected; call select_application_window first")
	}
	windows, err := listWindows(ctx)
	if err != nil {
		return window{}, err
	}
	selected, err := windowByID(windows, id)
	for _, w := range windows {
		if w.Active && w.Modal && w.program() == selected.program() {
			return w, err
		}
	}
	return selected, err
}

func findWindow(ctx context.Context, id string) (window, error) {
	windows, err := listWindows(ctx)
	if err != nil {
		return window{}, err
	}
	return windowByID(windows, id)
}

func windowByID(windows []window, id string) (window, error) {
	at := slices.IndexFunc(windows, func(w window) bool { return w.ID == id })
	if at < 0 {
		return window{}, errors.New("that window has been closed; list the windows, and select another")
	}
	return windows[at], nil
}

func screenshot(ctx context.Context, arguments args) (sdk.Image, error) {
	arguments["format"] = "png"
	result, err := call(ctx, "data_collection::screenshot", arguments)
	if err != nil {
		return sdk.Image{}, err
	}
	if len(result.Images) == 0 {
		return sdk.Image{}, fmt.Errorf("screenshot returned no picture: %.200s", result.Text)
	}
	return result.Images[0], nil
}

// pictured returns the part of a window that its screenshot shows, which is less if it reaches off the screen.
// UFO draws its labels on that picture, and its model measures fractions on it.
func pictured(ctx context.Context, w window) ([4]int, error) {
	if w.Minimized {
		return w.Bounds, nil
	}
	picture, err := screenshot(ctx, args{"window": w.ID})
	if err != nil {
		return w.Bounds, err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(picture.Data))
	return [4]int{max(w.Bounds[0], 0), max(w.Bounds[1], 0), size.Width, size.Height}, err
}
