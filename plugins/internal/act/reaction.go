package act

import (
	"context"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// awaitReaction waits until the desktop has reacted to the action, and reads it.
// Something that was pressed, and has done nothing so far, gets until lateAnswer.
func (w *watch) awaitReaction(ctx context.Context) (after *ui.Snapshot, pixels settle.Result, err error) {
	if w.mayEndEarly() {
		var told string
		done, err := w.pixels.Early(ctx, func() settle.Account {
			after = w.read(ctx)
			return w.account(after, &told)
		})
		if done || err != nil {
			return after, settle.Result{Changed: true, Settled: true}, err
		}
	}
	if pixels, err = w.pixels.Wait(ctx, settle.Options{Quiet: w.lateTools()}); err != nil {
		return nil, pixels, err
	}
	after = w.read(ctx)
	if left := lateAnswer - w.pixels.Elapsed(); left > 0 && w.mayYetReact(after) {
		pixels, err = w.pixels.Wait(ctx, settle.Options{Least: left, FirstChange: left})
		after = w.read(ctx)
	}
	// Until it ends, a small fade looks like a spinner. It may be all that shows of a focus that has moved.
	if err == nil && pixels.Animating && !pixels.Changed && ui.Diff(w.before, after) == "" {
		pixels, err = w.pixels.Wait(ctx, settle.Options{})
		after = w.read(ctx)
	}
	return after, pixels, err
}

func (w *watch) mayYetReact(after *ui.Snapshot) bool {
	switch {
	case ui.ShowsPress(w.before, after):
		return true
	case w.submitted:
		return ui.ReactionOf(w.before, after) != ui.Rearranged
	case w.wasPress():
		return ui.ReactionOf(w.before, after) == ui.NoReaction
	}
	return false
}

func (w *watch) read(ctx context.Context) *ui.Snapshot {
	keepRef(ctx, w.actedOn)
	return w.Reader.Snapshot(ctx, w.also...)
}

// account judges a snapshot. told holds the changes that the one before it showed.
func (w *watch) account(after *ui.Snapshot, told *string) settle.Account {
	earlier := *told
	*told = ui.Diff(w.before, after)
	switch reaction := ui.ReactionOf(w.before, after); {
	case reaction == ui.Rearranged, ui.ShowsPress(w.before, after):
		return settle.Unfinished
	case reaction == ui.NoReaction, *told == "":
		return settle.Untold
	case *told == earlier:
		return settle.ToldAgain
	}
	return settle.Told
}

// mayEndEarly is false where the first change is known not to be the last, or no tree would tell it.
func (w *watch) mayEndEarly() bool {
	if w.before.Blind() || w.submitted || w.lateTools() > 0 {
		return false
	}
	e := w.actedOn
	return e == nil || !e.Node.States.Has(desk.HasPopup) && !e.Is("link", "combobox")
}

// wasPress reports whether the action was aimed at something that is there to have an effect.
func (w *watch) wasPress() bool {
	return w.aimedAt == "button" || w.aimedAt == "link" || w.aimedAt == "menuitem"
}
