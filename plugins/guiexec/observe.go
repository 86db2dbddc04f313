package guiexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/settle"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const (
	observeChanges    = "changes"
	observeScreenshot = "screenshot"
	observeNone       = "none"
)

type observation struct {
	Observe string `json:"observe,omitempty" jsonschema:"default changes"`
}

// A watch is the desktop as it was before an action.
type watch struct {
	seat   *seat
	mode   string
	pixels *settle.Watch
	before *ui.Snapshot
	also   []uint32 // windows that are read although they are not active

	answered *x11.Window // a dialog that may be about to close
}

func (s *seat) watch(ctx context.Context, o observation) (*watch, error) {
	w := &watch{seat: s, mode: cmp.Or(o.Observe, observeChanges)}
	if w.mode == observeNone {
		return w, nil
	}
	if w.mode == observeChanges {
		w.before = s.ui.Snapshot(ctx)
	}
	var err error
	w.pixels, err = settle.Arm(ctx, s.screen)
	return w, err
}

// include adds the window that an action is about to touch.
func (w *watch) include(ctx context.Context, id xproto.Window) {
	if w.mode != observeChanges || len(w.also) > 0 {
		return
	}
	if window, err := w.seat.x.Window(id); err == nil && !window.Active && !window.Popup {
		w.also = []uint32{uint32(id)}
		w.before = w.seat.ui.Snapshot(ctx, w.also...)
	}
}

func (w *watch) includeAt(ctx context.Context, p image.Point) {
	if w.mode != observeChanges {
		return
	}
	if window, ok, _ := w.seat.x.WindowAt(p); ok {
		w.include(ctx, window.ID)
	}
}

func (w *watch) close() {
	if w.pixels != nil {
		w.pixels.Close()
	}
}

// explain adds to a failure the windows that came up meanwhile, which are often its cause.
func (w *watch) explain(err error) error {
	if w.before == nil {
		return err
	}
	if opened := w.seat.ui.OpenedSince(w.before); len(opened) > 0 {
		return fmt.Errorf("%w\n%s", err, strings.Join(opened, "\n"))
	}
	return err
}

// report adds to done what the action led to. A failure to observe is no
// failure of the action, which a caller must not be led to repeat.
func (w *watch) report(ctx context.Context, done string) sdk.Result {
	if w.mode == observeNone {
		return sdk.Result{Text: done}
	}
	seen, images, err := w.observe(ctx)
	if err != nil {
		seen = fmt.Sprintf("What followed could not be observed: %v", err)
	}
	return sdk.Result{Text: done + "\n" + seen, Images: images}
}

// buttonDelay outlasts the 250 ms for which GTK shows a button that a key has pressed, before it acts.
const buttonDelay = 400 * time.Millisecond

// awaitAnswer waits for a dialog to close or to open another. The screen is still meanwhile.
func (w *watch) awaitAnswer(ctx context.Context) error {
	if w.answered == nil {
		return nil
	}
	if err := w.seat.catchUp(ctx); err != nil {
		return err
	}
	err := w.seat.x.Await(ctx, buttonDelay, func() (bool, error) {
		active, _, err := w.seat.x.ActiveWindow()
		return !active.Is(*w.answered), err
	})
	if errors.Is(err, x11.ErrTimeout) {
		return nil
	}
	return err
}

func (w *watch) observe(ctx context.Context) (string, []sdk.Image, error) {
	s := w.seat
	if err := w.awaitAnswer(ctx); err != nil {
		return "", nil, err
	}
	if err := s.x.SyncManager(ctx); err != nil {
		return "", nil, err
	}
	pixels, err := w.pixels.Wait(ctx, settle.Options{})
	if err != nil {
		return "", nil, err
	}
	var busy string
	if pixels.Busy {
		busy = "\nThe application is busy or frozen, and has not dealt with this yet; wait_for can wait for it."
	} else if !pixels.Settled {
		busy = "\nThe screen is still changing; wait_for can wait for what you expect."
	}
	if w.mode == observeScreenshot {
		shot, err := s.screen.Screenshot(ctx)
		if err != nil {
			return "", nil, err
		}
		return shot.Caption() + busy, []sdk.Image{{MIME: shot.MIME, Data: shot.Data}}, nil
	}
	after := s.ui.Snapshot(ctx, w.also...)
	if changes := ui.Diff(w.before, after); changes != "" {
		return changes + busy, nil, nil
	}
	if !pixels.Changed {
		return "Nothing changed." + busy, nil, nil
	}
	view, err := s.x.View()
	if err != nil {
		return "", nil, err
	}
	why := "but no element did"
	if after.Blind() {
		why = "where there is no accessibility tree; take a screenshot to see how"
	}
	return fmt.Sprintf("The screen changed in %s, %s.%s", bounds(view, pixels.Area), why, busy), nil, nil
}
