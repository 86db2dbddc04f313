package inspect

import (
	"context"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// PrintOptions select what Print prints.
type PrintOptions struct {
	Window    string // an id or part of a title; the active window if empty
	Root      string // a ref: only what is below it
	Query     string // only elements whose role, name or value holds this
	Offscreen bool   // also what is scrolled out of view
	Bounds    bool
	MaxBytes  int
}

// Print lists a window's elements, one a line, after those of the modal dialogs that block it.
func (r *Reader) Print(ctx context.Context, o PrintOptions) (string, error) {
	text, found, err := r.printOnce(ctx, o)
	if err == nil && !found && !o.Offscreen {
		o.Offscreen = true
		text, _, err = r.printOnce(ctx, o)
	}
	return strings.TrimSuffix(text, "\n"), err
}

func (r *Reader) printOnce(ctx context.Context, o PrintOptions) (text string, found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	roots, err := r.rootsToPrint(ctx, o)
	if err != nil {
		return "", false, err
	}
	render := ui.RenderOptions{Query: o.Query, MaxBytes: o.MaxBytes}
	if o.Bounds {
		view, err := r.Backend.Screen.View()
		if err != nil {
			return "", false, err
		}
		render.View = &view
	}
	text, found = ui.Render(roots, render)
	if !found {
		where := ", in view or out of it"
		if missed := ui.Unsearched(roots, ui.Query{Text: o.Query}); missed != "" {
			where = " in what could be read" + missed
		}
		text = fmt.Sprintf("no element matches %s%s\n%s", ui.Quote(o.Query, ui.MaxName), where, text)
	}
	return text, found, nil
}

func (r *Reader) rootsToPrint(ctx context.Context, o PrintOptions) ([]*ui.Item, error) {
	scene, err := r.Scene()
	if err != nil {
		return nil, err
	}
	opts := desk.ReadOptions{
		Impatient: true, Offscreen: o.Offscreen, Boxes: o.Bounds,
		Search: o.Query, WholeText: o.Query != "", Cell: cellNamed(o.Query),
	}
	if o.Root != "" {
		it, err := r.byRef(ctx, scene, o.Root, opts)
		return []*ui.Item{it}, err
	}
	w, err := scene.Pick(o.Window)
	if err != nil {
		return nil, err
	}
	if w.Minimized {
		return nil, fmt.Errorf("window %s is minimized; restore it with manage_window, op focus", w)
	}
	trees, err := r.readWithDialogs(ctx, scene, w, opts)
	trees = r.withCanvases(ctx, scene, trees...)
	if o.Query != "" && o.Offscreen {
		if _, found := ui.Render(ui.Roots(trees), ui.RenderOptions{Query: o.Query}); !found {
			trees = r.withUntold(ctx, scene, trees)
		}
	}
	return ui.Roots(trees), err
}

// ReadText is all the text of a target: a field's content, or else what the element and everything
// in it says, out of view too. The zero target is the active window.
func (r *Reader) ReadText(ctx context.Context, target ui.Target) (string, error) {
	e, err := r.Resolve(ctx, target)
	if err != nil {
		return "", err
	}
	if e.Password {
		return "", fmt.Errorf("%s is a password field; its text is never read", e)
	}
	if e.Tree.FromPixels() {
		return ui.PlainText(e.Item), nil
	}
	if e.Entry != nil {
		t, err := e.Text(ctx)
		if e.Node.Is(desk.RoleTerminal) {
			return strings.TrimRight(t.Content, " \n") + ui.CutNote(e.Item), err
		}
		return t.Content, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	whole, err := e.Reread(ctx, desk.ReadOptions{Offscreen: true, WholeText: true, AllRows: true})
	if err != nil {
		return "", err
	}
	return r.withDrawnText(ctx, whole), nil
}
