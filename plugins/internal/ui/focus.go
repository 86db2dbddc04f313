package ui

import (
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Focused finds the element of the active window that has the keyboard.
func (d *Desktop) Focused(ctx context.Context) (*Element, error) {
	s, err := d.scene()
	if err != nil {
		return nil, err
	}
	w, err := x11.Pick(s.windows, "")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoFocus, err)
	}
	opts := walkOptions{noCells: true, hurry: true}
	t, err := d.read(ctx, s, w, opts)
	if err == nil && t.focus() == nil && t.skipped {
		opts.offscreen = true
		t, err = d.read(ctx, s, w, opts)
	}
	if err != nil {
		return nil, err
	}
	if it := t.openMenuItem(nil); it != nil && (t.focus() == nil || t.focus().entry == nil) {
		return nil, fmt.Errorf("%w, with %s; choose from it, or press Escape", ErrMenuOpen, it)
	}
	if it := t.focus(); it != nil {
		return d.element(match{t, it}), nil
	}
	return nil, ErrNoFocus
}

// focus is the item that takes keys. Containers claim the focus along with what is in them.
func (t *tree) focus() (found *item) {
	for it := range t.root.all() {
		if it != t.root && it.role != "row" && t.focused(it) && (found == nil || found.entry == nil || it.entry != nil) {
			found = it
		}
	}
	return found
}

// Focus gives the element the keyboard. A field that did not have it gets its caret at the end, and
// an editor keeps its caret; neither is left with text selected that typing would replace.
func (e *Element) Focus(ctx context.Context) error {
	if _, err := e.prepare(ctx); err != nil {
		return err
	}
	n := e.item.node
	if n.parent == nil {
		return nil // the window itself
	}
	if n.isSheetCell() {
		return e.focusCell(ctx)
	}
	if e.item.entry != nil {
		n = e.item.entry
	}
	if n.is(atspi.RoleDateEditor) {
		return e.focusDate(ctx)
	}
	hasFocus := func() (bool, error) {
		err := e.refresh(ctx)
		return e.tree.focused(e.item), err
	}
	if ok, err := hasFocus(); ok || err != nil {
		return err
	}
	caret := -1
	if e.Multiline && !n.web {
		caret, _ = get(ctx, e, n.path, atspi.Caret()) // 0 if it has none
	}
	if err := e.takeFocus(ctx, n, hasFocus); err != nil || !e.Editable {
		return err
	}
	if caret < 0 {
		caret, _ = get(ctx, e, n.path, atspi.TextLength())
	}
	return e.placeCaret(ctx, caret)
}

func (e *Element) takeFocus(ctx context.Context, n *node, hasFocus func() (bool, error)) error {
	if n.web {
		// A page lets the focus go to a field that an overlay covers.
		if _, err := e.Reach(ctx); err != nil {
			return err
		}
	}
	// A click on anything but a place for text would also operate it.
	clickable := e.item.entry != nil || n.is(atspi.RoleTableCell, atspi.RoleTable, atspi.RoleDocumentText)
	err := e.tell(ctx, n.path, atspi.GrabFocus())
	if errors.Is(err, ErrUnsupported) {
		if !clickable {
			return fmt.Errorf("%s cannot be given the keyboard focus; click it instead", e)
		}
		err = e.click(ctx)
	}
	if err != nil {
		return err
	}
	if ok, err := poll(ctx, effectTimeout, hasFocus); ok || err != nil {
		return err
	}
	return fmt.Errorf("%s did not take the keyboard focus", e)
}
