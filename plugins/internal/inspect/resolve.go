package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// Errors of Focused.
var (
	ErrNoFocus  = errors.New("no element has the keyboard focus")
	ErrMenuOpen = errors.New("an open menu takes all input")
)

// Resolve finds the one live element that t names. Of several, it takes the only one that fits the uses.
func (r *Reader) Resolve(ctx context.Context, t ui.Target, uses ...ui.Use) (*Element, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	scene, err := r.Scene()
	if err != nil {
		return nil, err
	}
	var it *ui.Item
	switch {
	case t.Ref != "":
		if it, err = r.byRef(ctx, scene, t.Ref, desk.ReadOptions{NoCells: true}); err == nil {
			err = t.Confirm(it)
		}
	case t.IsPoint():
		it, err = r.byPoint(ctx, scene, image.Pt(*t.X, *t.Y))
	default:
		it, err = r.byName(ctx, scene, t, uses)
	}
	if err != nil {
		return nil, err
	}
	return r.Element(it), nil
}

func (r *Reader) windowToSearch(ctx context.Context, scene *desk.Scene, query string) (desk.Window, error) {
	w, err := scene.Pick(query)
	if err != nil || !w.Minimized || !r.Restores {
		return w, err
	}
	if _, err := r.Backend.Windows.Activate(ctx, w.ID); err != nil {
		return w, err
	}
	return r.Backend.Windows.Get(w.ID)
}

// byName looks at what is in view, and only then at what is not.
func (r *Reader) byName(ctx context.Context, scene *desk.Scene, t ui.Target, uses []ui.Use) (*ui.Item, error) {
	w, err := r.windowToSearch(ctx, scene, t.Window)
	if err != nil {
		return nil, err
	}
	opts := desk.ReadOptions{Search: t.Name, NoCells: true, Cell: cellNamed(t.Name)}
	var seen []*ui.Tree
	var missed string
	for _, opts.Offscreen = range []bool{false, true} {
		trees, err := r.readWithDialogs(ctx, scene, w, opts)
		if err != nil {
			return nil, err
		}
		if t.Name == "" && t.Role == "" {
			return trees[len(trees)-1].Root, nil
		}
		for _, each := range trees {
			if each.Interrupted != nil { // a second match may be in the part that is missing
				return nil, fmt.Errorf("window %s: %w, or has too much to search; try again, or use a ref", w, each.Interrupted)
			}
		}
		if opts.Offscreen && len(ui.Find(trees, t.Name, t.Role)) == 0 {
			hasOtherRole := len(ui.Find(trees, t.Name, "")) > 0 // OCR would find that again, and knows no roles
			if trees = r.withCanvases(ctx, scene, trees...); !hasOtherRole && len(ui.Find(trees, t.Name, t.Role)) == 0 {
				trees = r.withUntold(ctx, scene, trees)
			}
		}
		if t.Nth != "" {
			if it, err := t.PickNth(ui.Find(trees, t.Name, t.Role)); err == nil || opts.Offscreen {
				return it, err
			}
			continue
		}
		switch found := ui.FindFor(trees, t, uses...); {
		case len(found) == 1 && !opts.Offscreen && mayLabelUnseen(found[0], uses):
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return nil, fmt.Errorf("%d elements match %s: %s; give the ref of one", len(found), t, ui.List(found, 12))
		}
		seen = append(trees, seen...)
		missed = ui.Unsearched(ui.Roots(trees), ui.Query{Name: t.Name, Role: t.Role})
	}
	if r.Restores {
		if found, err := r.searchFrames(ctx, seen[0], t); err != nil {
			return nil, err
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return nil, fmt.Errorf("no %s in window %s; %s%s", t, w, cmp.Or(r.elsewhere(ctx, scene, w, t), t.Hint(seen)), missed)
}

// mayLabelUnseen reports whether a match is a text that is of no use, and may be the label of a field out of view.
func mayLabelUnseen(it *ui.Item, uses []ui.Use) bool {
	isUseless := slices.ContainsFunc(uses, func(use ui.Use) bool { return !use(it) })
	return it.Role == "text" && it.Node.Traits.Scripted && isUseless
}

// elsewhere names another window that has a target which was looked for in the default one.
func (r *Reader) elsewhere(ctx context.Context, scene *desk.Scene, searched desk.Window, t ui.Target) string {
	if t.Window != "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	others := slices.DeleteFunc(slices.Clone(scene.Windows), func(w desk.Window) bool { return w.ID == searched.ID })
	for _, look := range r.lookAt(ctx, scene, others, desk.ReadOptions{NoWait: true, NoCells: true}) {
		if look.Tree == nil {
			continue
		}
		if found := ui.Find([]*ui.Tree{look.Tree}, t.Name, t.Role); len(found) > 0 {
			return fmt.Sprintf("window %s has %s", look.Window, ui.List(found, 3))
		}
	}
	return ""
}

// byPoint finds the smallest element at a point of the view.
func (r *Reader) byPoint(ctx context.Context, scene *desk.Scene, inView image.Point) (*ui.Item, error) {
	view, err := r.Backend.Screen.View()
	if err != nil {
		return nil, err
	}
	p, err := view.ToScreen(inView)
	if err != nil {
		return nil, err
	}
	w, ok, err := r.Backend.Windows.At(p)
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, fmt.Errorf("there is no window at %d,%d", inView.X, inView.Y)
	}
	inPopup := w.Popup
	if inPopup {
		if w, err = scene.Pick(""); err != nil {
			return nil, err
		}
	}
	t, err := r.ReadOrRecognize(ctx, scene, w, desk.ReadOptions{Boxes: true, Pointed: &p})
	if err != nil {
		return nil, err
	}
	return t.At(p, inPopup), nil
}

// Focused finds the element of the active window that has the keyboard.
func (r *Reader) Focused(ctx context.Context) (*Element, error) {
	scene, err := r.Scene()
	if err != nil {
		return nil, err
	}
	w, err := desk.Pick(scene.Windows, "")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoFocus, err)
	}
	opts := desk.ReadOptions{NoCells: true, NoWait: true}
	var t *ui.Tree
	_, err = until.True(ctx, desk.BriefWait/2, func() (_ bool, err error) { // for a moment after a click, a sheet tells no cursor
		t, err = r.Read(ctx, scene, w, opts)
		return err != nil || t.Focus() == nil || !t.Focus().Node.IsSheet(), err
	})
	if err == nil && t.Focus() == nil && t.Lacks(desk.ScrolledAway) {
		opts.Offscreen, opts.WholeText = true, true
		t, err = r.Read(ctx, scene, w, opts)
	}
	if err != nil {
		return nil, err
	}
	focus := t.Focus()
	inField := focus != nil && focus.Entry != nil // whose list of completions may be open
	if it := t.OpenMenuItem(nil); it != nil && !inField {
		return nil, fmt.Errorf("%w, with %s; choose from it, or press Escape", ErrMenuOpen, it)
	}
	if focus == nil {
		return nil, ErrNoFocus
	}
	return r.Element(focus), nil
}
