package act

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// A Field is where keys go now.
type Field struct {
	Window   desk.Window
	Element  *Element // nil if the window does not tell
	Readable bool     // Element is editable, and Text is what it holds
	Text     desk.Text
	Treeless bool // the window has no tree that could show a field
}

func (f *Field) String() string {
	if f.Element != nil {
		return f.Element.String()
	}
	return "window " + f.Window.String()
}

// traits are the plain ones where there is no element.
func (f *Field) traits() *desk.Traits {
	if f.Element == nil {
		return new(desk.Traits)
	}
	return f.Element.Traits()
}

func (f *Field) isTerminal() bool { return f.Element != nil && f.Element.Node.Is(desk.RoleTerminal) }

// Around returns the field's text before and after the selection or the caret.
func (f *Field) Around() (head, tail string) { return around(f.Text) }

// noteAllSelected does not wait for a tree to tell so.
func (f *Field) noteAllSelected() {
	f.Text.SelStart, f.Text.SelEnd = 0, utf8.RuneCountInString(f.Text.Content)
}

// takesText reports whether an element is one to type into, by its own word or its driver's.
func (s *Session) takesText(e *Element) bool { return e.IsEditable() || s.driverOf(e).TakesText }

func (s *Session) isReadOnly(f *Field) bool {
	return f.Element != nil && f.Element.Role == "textbox" && !s.takesText(f.Element)
}

// checkWritable refuses a field that would drop what is typed.
func (s *Session) checkWritable(f *Field) error {
	if s.isReadOnly(f) {
		return fmt.Errorf("the text was not sent: the focus is in %s, which is read-only", f)
	}
	return nil
}

// focusTarget gives a target the keyboard.
func (s *Session) focusTarget(ctx context.Context, t ui.Target) (f *Field, err error) {
	switch {
	case t.IsZero():
		if err = s.AwaitLateFocus(ctx); err == nil {
			f, err = s.readField(ctx, nil)
		}
	case t.IsPoint():
		f, err = s.focusPoint(ctx, t)
	case t.IsWindow():
		f, err = s.focusWindow(ctx, t.Window)
	default:
		return s.focusElement(ctx, t)
	}
	if err == nil {
		s.noteField(ctx, f)
	}
	return f, err
}

func (s *Session) focusWindow(ctx context.Context, query string) (*Field, error) {
	w, err := s.Activate(ctx, query)
	if err != nil {
		return nil, err
	}
	f, err := s.readField(ctx, nil)
	if err != nil {
		return nil, err
	}
	return f, checkNotGrabbed(w, f.Window)
}

// checkNotGrabbed refuses text for a window while another program's has the keyboard.
func checkNotGrabbed(meant, has desk.Window) error {
	if has.ID == meant.ID || has.PID != 0 && has.PID == meant.PID {
		return nil
	}
	return stoppedAfter(0, "", fmt.Errorf("%w to window %s", desk.ErrFocusMoved, has))
}

func (s *Session) focusPoint(ctx context.Context, t ui.Target) (*Field, error) {
	p, err := s.Locate(ctx, t)
	if err != nil {
		return nil, err
	}
	if _, err := s.awaitSingle(ctx, p.Screen); err != nil {
		return nil, err
	}
	if err := s.clickAt(ctx, p.Screen); err != nil {
		return nil, err
	}
	f, err := s.readField(ctx, nil)
	if err != nil || !f.traits().LateFocus {
		return f, err
	}
	return s.awaitField(ctx, f, func(f *Field) bool {
		if !f.Readable {
			return false
		}
		box, err := f.Element.Bounds(ctx)
		return err == nil && p.Screen.In(box)
	})
}

func (s *Session) focusElement(ctx context.Context, t ui.Target) (*Field, error) {
	e, err := s.Resolve(ctx, t, (*ui.Item).IsEditable)
	if err != nil {
		return nil, err
	}
	if w, ok, _ := s.Windows.KeyWindow(); ok && w.Popup { // no element takes the focus from that
		if err := checkNotGrabbed(e.Tree.Window, w); err != nil {
			return nil, err
		}
	}
	if e.Traits().FromPixels {
		return s.focusInPixels(ctx, e)
	}
	takesText := s.takesText(e)
	switch {
	case takesText, e.Node.IsDisabled(): // which Focus reports
	case e.Role == "textbox":
		return nil, fmt.Errorf("%s is read-only", e)
	case e.Is("button", "checkbox", "radio", "switch", "link", "menuitem"): // a space or Enter in the text would press it
		return nil, fmt.Errorf("%s takes no text; use set_value for a choice, and click for a button", e)
	}
	if err := s.Focus(ctx, e); err != nil {
		return nil, notReady(ctx, err)
	}
	if !takesText {
		e = nil // a container, such as a combo box, passes the focus on
	}
	return s.readField(ctx, e)
}

// readField reads the given element, or else the focused one, once its application has read earlier input.
func (s *Session) readField(ctx context.Context, e *Element) (*Field, error) {
	if err := s.Input.CatchUp(ctx); err != nil {
		return nil, err
	}
	w, err := s.awaitKeyWindow(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.Windows.Ping(ctx, w, desk.StallLimit/2); err != nil {
		return nil, fmt.Errorf("the text was not sent: %w", err)
	}
	f := &Field{Window: w, Element: e}
	if e != nil {
		if err := checkNotGrabbed(e.Tree.Window, w); err != nil {
			return nil, err
		}
	} else if w.Active { // one that has grabbed the keyboard is not
		// Without an element keys still work, unverified.
		if f.Element, err = s.Reader.Focused(ctx); errors.Is(err, inspect.ErrMenuOpen) {
			return nil, fmt.Errorf("the text was not sent: %w", err)
		}
		f.Treeless = errors.Is(err, desk.ErrNoTree)
	}
	if f.Element == nil {
		return f, ctx.Err()
	}
	if f.Element.Password {
		s.notePassword(ctx)
	}
	if f.Element.IsEditable() && !f.isTerminal() && !f.traits().FromPixels {
		if f.Element.Entry.IsProxy() {
			_ = f.Element.Refresh(ctx) // its box may not have been read; Text fails if this does
		}
		f.Text, err = f.Element.Text(ctx)
		f.Readable = err == nil
	}
	return f, ctx.Err()
}

// nextField returns the field that a key pressed in f has led to.
func (s *Session) nextField(ctx context.Context, f *Field, key string) (*Field, error) {
	next, err := s.readField(ctx, nil)
	if err != nil || !f.traits().LateFocus {
		return next, err
	}
	return s.awaitField(ctx, next, func(next *Field) bool {
		moved := next.Element == nil || next.Element.Ref != f.Element.Ref
		emptied := key == "Enter" && next.Text.Content == ""
		return moved || emptied
	})
}

// awaitField reads the focus again, for a short while, until it is as expected. It serves
// desk.Traits.LateFocus: f may still be the field that had the focus before.
func (s *Session) awaitField(ctx context.Context, f *Field, expected func(*Field) bool) (*Field, error) {
	err := s.awaitBriefly(ctx, desk.BriefWait, func() (ok bool, err error) {
		if expected(f) {
			return true, nil
		}
		f, err = s.readField(ctx, nil)
		return false, err
	})
	return f, err
}
