package act

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

// Observe is what an action reports of what followed it. The zero value is ObserveChanges.
type Observe string

// The kinds of observation.
const (
	ObserveChanges    Observe = "changes"
	ObserveScreenshot Observe = "screenshot"
	ObserveNone       Observe = "none"
)

// buttonDelay outlasts the 250 ms for which a toolkit may show a button that a key has pressed, before it acts.
const buttonDelay = 400 * time.Millisecond

// A watch is the desktop as it was before an action.
type watch struct {
	*Actor
	mode   Observe
	pixels *settle.Watch
	before *ui.Snapshot
	also   []desk.WindowID // windows that are read although they are not active

	earlier lastReply
	late    string // what had changed since that

	actedOn   *Element
	aimedAt   string       // the role of the action's target
	answered  *desk.Window // a dialog that may be about to close
	submitted bool         // Enter has followed text, so that text showing is not yet the reaction
}

func (a *Actor) startWatch(ctx context.Context, mode Observe) (*watch, error) {
	w := &watch{Actor: a, mode: cmp.Or(mode, ObserveChanges), earlier: a.takeLastReply(ctx)}
	if w.mode == ObserveNone {
		return w, nil
	}
	if w.mode == ObserveChanges {
		w.before = a.Reader.Snapshot(ctx)
		w.late = w.earlier.changesUntil(w.before)
	}
	var err error
	w.pixels, err = settle.Arm(ctx, a.Backend)
	return w, err
}

// include adds the window that an action is about to touch.
func (w *watch) include(ctx context.Context, id desk.WindowID) {
	if w.mode != ObserveChanges || len(w.also) > 0 {
		return
	}
	if window, err := w.Windows.Get(id); err == nil && !window.Active && !window.Popup {
		w.also = []desk.WindowID{id}
		w.before = w.Reader.Snapshot(ctx, w.also...)
	}
}

// treeOf is a window's tree from before the action; nil if it was not read.
func (w *watch) treeOf(window desk.Window) *ui.Tree {
	if w.before == nil {
		return nil
	}
	return w.before.Look(window).Tree
}

func (w *watch) close() {
	if w.pixels != nil {
		w.pixels.Close()
	}
}

// explain adds to a failure the windows that came up meanwhile, which are often its cause.
func (w *watch) explain(ctx context.Context, failure error) error {
	if w.before == nil {
		return failure
	}
	var opened string
	if scene, err := w.Reader.Scene(); err == nil {
		w.noteReply(ctx, &ui.Snapshot{Scene: scene}, false)
		for _, line := range w.before.Opened(scene) {
			opened += "\n" + line
		}
	}
	return fmt.Errorf("%w%s%s", failure, opened, w.late)
}

// report adds to done what the action led to. A failure to observe is no
// failure of the action, which a caller must not be led to repeat.
func (w *watch) report(ctx context.Context, done string) sdk.Result {
	if w.mode == ObserveNone {
		return sdk.Result{Text: done}
	}
	seen, images, err := w.observe(ctx)
	if err != nil {
		seen = fmt.Sprintf("What followed could not be observed: %v", err)
	}
	return sdk.Result{Text: done + "\n" + seen + w.late, Images: images}
}

// awaitAnswer waits for a dialog to close or to open another, after a key or a button that may answer it.
// Meanwhile the screen is still, or shows a small change that would pass for the whole effect.
func (w *watch) awaitAnswer(ctx context.Context) error {
	if e := w.actedOn; e != nil && w.aimedAt == "button" && e.Tree.Window.Type == "dialog" && e.Tree.Window.TransientFor != 0 {
		w.answered = &e.Tree.Window
	}
	if w.answered == nil {
		return nil
	}
	if err := w.Input.CatchUp(ctx); err != nil {
		return err
	}
	return w.awaitBriefly(ctx, buttonDelay, func() (bool, error) {
		active, _, err := w.Windows.Active()
		return !active.Is(*w.answered), err
	})
}

// lateTools is the pause after which the active window may draw again, as a part of the same reaction.
// What the tools show of a cell is not worth that wait.
func (w *watch) lateTools() time.Duration {
	if w.actedOn != nil && w.actedOn.Node.IsSheetCell() {
		return 0
	}
	if active, ok, _ := w.Windows.Active(); ok && w.treeOf(active) != nil {
		return w.treeOf(active).Root.Node.Traits.LateTools
	}
	return 0
}

func (w *watch) observe(ctx context.Context) (string, []sdk.Image, error) {
	if err := w.awaitAnswer(ctx); err != nil {
		return "", nil, err
	}
	if err := w.Windows.Sync(ctx); err != nil {
		return "", nil, err
	}
	if w.mode == ObserveScreenshot {
		return w.picture(ctx)
	}
	after, pixels, err := w.awaitReaction(ctx)
	if err != nil {
		return "", nil, err
	}
	w.noteReply(ctx, after, pixels.Animating)
	changes, err := w.changes(after, pixels)
	return changes + unrest(pixels), nil, err
}

func (w *watch) picture(ctx context.Context) (string, []sdk.Image, error) {
	pixels, err := w.pixels.Wait(ctx, settle.Options{Quiet: w.lateTools()})
	if err != nil {
		return "", nil, err
	}
	keepRef(ctx, w.actedOn)
	picture, err := w.camera.Screenshot(ctx)
	if err != nil {
		return "", nil, err
	}
	return picture.Caption() + unrest(pixels), []sdk.Image{{MIME: picture.MIME, Data: picture.Data}}, nil
}

// unrest is the line on a wait that ended at its deadline.
func unrest(pixels settle.Result) string {
	switch {
	case pixels.Busy:
		return "\nThe application is busy or frozen, and has not dealt with this yet; wait_for can wait for it."
	case !pixels.Settled:
		return "\nThe screen is still changing; wait_for can wait for what you expect."
	}
	return ""
}

func (w *watch) changes(after *ui.Snapshot, pixels settle.Result) (string, error) {
	if changes := ui.Diff(w.before, after); changes != "" {
		return changes, nil
	}
	if !pixels.Changed {
		return "Nothing changed.", nil
	}
	view, err := w.Screen.View()
	if err != nil {
		return "", err
	}
	why := "but no element did"
	if after.Blind() {
		why = "where there is no accessibility tree; take a screenshot, or use read_text, to see how"
	}
	return fmt.Sprintf("The screen changed in %s, %s.", ui.Bounds(view, pixels.Area), why), nil
}
