package guiexec

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// A field is where keys go now.
type field struct {
	window   x11.Window
	element  *ui.Element // nil if the window does not tell
	readable bool        // element is editable, and text is what it holds
	text     ui.Text
}

func (f *field) String() string {
	if f.element != nil {
		return f.element.String()
	}
	return "window " + f.window.String()
}

func (f *field) readOnly() bool {
	e := f.element
	return e != nil && e.Role == "textbox" && !e.Editable && !e.IsDate()
}

// takesText refuses a field that would drop what is typed.
func (f *field) takesText() error {
	if f.readOnly() {
		return fmt.Errorf("the text was not sent: the focus is in %s, which is read-only", f)
	}
	return nil
}

// takesValue reports whether text is to be set and not typed. As keys, an ISO date would go to the
// wrong parts of its field, and a path would do nothing.
func (f *field) takesValue(text string) bool {
	return f.element != nil && (f.element.IsFileInput() || f.element.IsDate() && !dateKeys.MatchString(text))
}

// dateKeys is a date or a time as a person types it, in the order that the field shows.
var dateKeys = regexp.MustCompile(`^([0-9/.]+|[0-9]+ ?[aApP][mM]?)([\t\n](?s:.*))?$`)

// focus gives a target the keyboard.
func (s *seat) focus(ctx context.Context, t ui.Target) (*field, error) {
	switch {
	case t.IsPoint():
		p, err := s.locate(ctx, t)
		if err == nil {
			err = s.tap(ctx, p.screen)
		}
		if err != nil {
			return nil, err
		}
		return s.clicked(ctx, p)
	case namesWindowOnly(t):
		if _, err := s.activate(ctx, t.Window); err != nil {
			return nil, err
		}
	case !t.IsZero():
		return s.focusElement(ctx, t)
	}
	return s.field(ctx, nil)
}

// clicked returns the field after a click. Chromium tells of a new focus some
// time after it has read the click, so the focused element may be the old one.
func (s *seat) clicked(ctx context.Context, p spot) (*field, error) {
	f, err := s.field(ctx, nil)
	if err != nil || f.element == nil || f.element.Toolkit != ui.Chromium {
		return f, err
	}
	err = s.x.Await(ctx, courtesy, func() (bool, error) {
		if f.element != nil && f.readable {
			if r, err := f.element.Bounds(ctx); err == nil && p.screen.In(r) {
				return true, nil
			}
		}
		f, err = s.field(ctx, nil)
		return false, err
	})
	if errors.Is(err, x11.ErrTimeout) {
		err = nil
	}
	return f, err
}

func (s *seat) focusElement(ctx context.Context, t ui.Target) (*field, error) {
	element, err := s.resolve(ctx, t)
	if err != nil {
		return nil, err
	}
	special := element.IsDate() || element.IsFileInput()
	if element.Role == "textbox" && !element.Editable && !element.Disabled && !special {
		return nil, fmt.Errorf("%s is read-only", element)
	}
	if !element.Editable && !special && slices.Contains([]string{"button", "checkbox", "radio", "switch", "link", "menuitem"}, element.Role) && !element.Disabled {
		// A space or Enter in the text would press it.
		return nil, fmt.Errorf("%s takes no text; use set_value for a choice, and click for a button", element)
	}
	if err := element.Focus(ctx); err != nil {
		return nil, err
	}
	if !element.Editable && !special {
		element = nil // a container, such as a combo box, passes the focus on
	}
	return s.field(ctx, element)
}

// field reads the given element, or else the focused one, once its application has read earlier input.
func (s *seat) field(ctx context.Context, element *ui.Element) (*field, error) {
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	w, err := s.awaitKeyWindow(ctx)
	if err != nil {
		return nil, err
	}
	if w.CanPing {
		if err := s.ping(ctx, w, stallLimit/2); err != nil {
			return nil, fmt.Errorf("the text was not sent: %w", err)
		}
	}
	f := &field{window: w, element: element}
	if element == nil {
		// Without an element keys still work, unverified.
		if f.element, err = s.ui.Focused(ctx); errors.Is(err, ui.ErrMenuOpen) {
			return nil, fmt.Errorf("the text was not sent: %w", err)
		}
	}
	if f.element != nil && f.element.Editable && f.element.Role != "terminal" {
		f.text, err = f.element.Text(ctx)
		f.readable = err == nil
	}
	return f, ctx.Err()
}

// next returns the field that a key pressed in f has led to.
func (s *seat) next(ctx context.Context, f *field, key string) (*field, error) {
	next, err := s.field(ctx, nil)
	if err != nil || f.element.Toolkit != ui.Chromium {
		return next, err
	}
	// Chromium tells late of a new focus, and of a field that Enter has emptied.
	err = s.x.Await(ctx, courtesy, func() (bool, error) {
		if next.element == nil || next.element.Ref != f.element.Ref || key == "Enter" && next.text.Content == "" {
			return true, nil
		}
		next, err = s.field(ctx, nil)
		return false, err
	})
	if errors.Is(err, x11.ErrTimeout) {
		err = nil
	}
	return next, err
}
