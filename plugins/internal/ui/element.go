package ui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// Element is a live element, for one goroutine. Its fields are as they were when it was found;
// its methods ask the application again.
type Element struct {
	Ref, Role, Name string
	Window          uint32 // the X window that it is in
	Toolkit         Toolkit

	Password, Editable, Multiline, Disabled, Checked bool

	d *Desktop
	match
}

func (d *Desktop) element(m match) *Element {
	t, it := m.tree, m.item
	return &Element{
		Ref: it.ref, Role: it.role, Name: it.name, Window: uint32(t.window.ID), Toolkit: t.toolkit,
		Password:  it.password,
		Editable:  it.entry != nil && isEditable(it.entry),
		Multiline: it.entry != nil && it.entry.states.Has(atspi.MultiLine),
		Disabled:  t.disabled(it.node),
		Checked:   isChecked(it.node),
		d:         d,
		match:     m,
	}
}

func (e *Element) String() string { return e.item.String() }

// with runs questions on the element's application.
func (e *Element) with(ctx context.Context, use func(q *atspi.Batch) error) error {
	q, err := e.tree.app.Open(ctx, atspi.Patient)
	if err == nil {
		defer q.Close()
		err = use(q)
	}
	switch {
	case errors.Is(err, atspi.ErrExited):
		return stale(e.Ref)
	case errors.Is(err, atspi.ErrRefused):
		return fmt.Errorf("%s: %w", e, ErrUnsupported)
	case errors.Is(err, ErrNotResponding):
		return fmt.Errorf("%s: %w", e, err)
	}
	return err
}

// get asks one question about an object of the element's application.
func get[T any](ctx context.Context, e *Element, path string, question atspi.Question[T]) (v T, err error) {
	err = e.with(ctx, func(q *atspi.Batch) error {
		v, err = atspi.Get(q, path, question)
		return err
	})
	return v, err
}

// tell is get for a command, whose answer of false is a refusal.
func (e *Element) tell(ctx context.Context, path string, command atspi.Question[bool]) error {
	ok, err := get(ctx, e, path, command)
	if err == nil && !ok {
		return fmt.Errorf("%s: %w", e, ErrUnsupported)
	}
	return err
}

// refresh reads the states and places of the element and its ancestors again, in one round trip.
func (e *Element) refresh(ctx context.Context) error {
	x, err := e.d.display.Conn()
	if err != nil {
		return err
	}
	t, n := e.tree, e.item.node
	if t.window, err = x.Window(t.window.ID); err != nil {
		return stale(e.Ref)
	}
	if t.popups, err = openPopups(x); err != nil {
		return err
	}
	nodes := n.lineage()
	if entry := e.item.entry; entry != nil {
		nodes = entry.lineage()
	}
	err = e.with(ctx, func(q *atspi.Batch) error {
		if n.isSheetCell() {
			cell, err := atspi.Get(q, n.parent.path, atspi.Cell(n.place.Y, n.place.X))
			if err != nil || cell.Path == "" {
				return errors.Join(q.Wait(), stale(e.Ref))
			}
			n.path = cell.Path
		}
		for _, each := range nodes {
			each.states, each.raw = atspi.Defunct, image.Rectangle{}
			atspi.Ask(q, each.path, atspi.GetStates(), func(s atspi.States) { each.states = s })
			atspi.Ask(q, each.path, atspi.Extents(t.toolkit.space()), func(r image.Rectangle) { each.raw = r })
		}
		return q.Wait()
	})
	if err != nil {
		return err
	}
	if n.states.Has(atspi.Defunct) {
		return stale(e.Ref)
	}
	for _, each := range nodes {
		if t.place(each); each.parent != nil {
			each.hidden, each.offscreen = t.visibility(each)
		}
	}
	return nil
}

// reread finds the element in a fresh tree, with its value and what is below it.
func (e *Element) reread(ctx context.Context, opts walkOptions) (match, error) {
	s, err := e.d.scene()
	if err != nil {
		return match{}, err
	}
	return e.d.byRef(ctx, s, e.Ref, opts)
}

// Bounds is where the element is now, whether or not that is in view.
func (e *Element) Bounds(ctx context.Context) (image.Rectangle, error) {
	if err := e.refresh(ctx); err != nil {
		return image.Rectangle{}, err
	}
	if n := e.item.node; n.hidden || n.box.Empty() {
		return image.Rectangle{}, fmt.Errorf("%s is not showing", e)
	}
	return e.item.node.box, nil
}

// do runs an object's action. Their order differs between toolkits and widgets, so none is ever
// chosen by number.
func (e *Element) do(ctx context.Context, path, action string) error {
	index := map[string]int{}
	err := e.with(ctx, func(q *atspi.Batch) error {
		atspi.Ask(q, path, atspi.ActionCount(), func(count int) {
			for i := range min(count, 200) {
				atspi.Ask(q, path, atspi.ActionName(i), func(name string) { index[strings.ToLower(name)] = i })
			}
		})
		return q.Wait()
	})
	if err != nil {
		return err
	}
	if i, ok := index[action]; ok {
		return e.tell(ctx, path, atspi.DoAction(i))
	}
	return fmt.Errorf("%s on %s: %w", action, e, ErrUnsupported)
}

// click reaches the element and clicks it.
func (e *Element) click(ctx context.Context) error {
	p, err := e.Reach(ctx)
	if err != nil {
		return err
	}
	return e.d.hands.Click(ctx, p)
}
