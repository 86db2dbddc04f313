package act

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// A route is a way for text to reach an application.
type route string

const (
	byKeys      route = "as keys"
	byInsertion route = "by insertion"
	byPaste     route = "by paste"
	byMixture   route = "as keys and by paste"
)

// longText is where a field is spared the work of one key at a time.
const longText = 400

// Enter puts text into one field, reads it back, and says how that went.
func (s *Session) Enter(ctx context.Context, f *Field, text string, method Method) (string, error) {
	way, err := s.chooseRoute(f, text, method)
	if err != nil {
		return "", err
	}
	if way, err = s.send(ctx, f, text, way); err != nil {
		return "", err
	}
	verdict, err := s.Verify(ctx, f, text)
	return fmt.Sprintf("Typed %s into %s %s; %s.", ui.Characters(text), f, way, verdict), err
}

// chooseRoute picks the route that leaves the least to chance.
func (s *Session) chooseRoute(f *Field, text string, method Method) (route, error) {
	onLayout, err := s.Input.OnLayout(text)
	if err != nil {
		return "", err
	}
	canType := onLayout || f.Window.CanPing
	switch {
	case method == MethodKeys && !canType:
		return "", fmt.Errorf(`nothing was typed: the text has characters that are on no key, and %s cannot take those safely as keys; use method "auto"`, f)
	case method == MethodKeys:
		return byKeys, nil
	case method == MethodInsert && f.Readable:
		return byInsertion, nil
	case method == MethodInsert:
		return byPaste, nil
	case !canType:
		return byMixture, nil
	case !f.Readable, spansFields(f, text):
		return byKeys, nil
	}
	return usualRoute(f.Element, text, onLayout), nil
}

// spansFields reports whether text would go on into the next paragraph or cell, which is another field.
func spansFields(f *Field, text string) bool {
	return f.traits().SplitsParagraphs && strings.ContainsAny(text, "\t\n")
}

// usualRoute is the one that the element's toolkit takes best.
func usualRoute(e *Element, text string, onLayout bool) route {
	entry := e.Traits().LineEntry
	if e.IsMultiline() {
		entry = e.Traits().BlockEntry
	}
	plain := onLayout && len(text) <= longText && !strings.Contains(text, "\t")
	if e.Traits().SelectsAsPathIsTyped && strings.HasPrefix(text, "/") {
		plain = false
	}
	switch {
	case entry == desk.EnterByInsertion:
		return byInsertion
	case e.IsMultiline() && e.Traits().Scripted && (strings.Contains(text, "\n") || !isPlainTextArea(e.Entry)):
		return byPaste // Enter may send what is there, and an editor completes, indents and formats what is typed
	case entry == desk.EnterByKeys, plain, e.Password: // a password is kept off the clipboard
		return byKeys
	}
	return byPaste
}

func isPlainTextArea(n *desk.Node) bool { return n.Attributes["tag"] == "textarea" && !n.IsProxy() }

// send returns the route that was taken in the end.
func (s *Session) send(ctx context.Context, f *Field, text string, way route) (route, error) {
	if f.Readable && f.traits().LateFocus && f.Text.Content == text && f.Text.SelStart < f.Text.SelEnd {
		// The text will read as before, so only the end of the selection can show that it has arrived.
		awaitText(ctx, f.Element, lagOf(f), func(t desk.Text) bool { return t.SelStart < t.SelEnd })
		defer awaitText(ctx, f.Element, lagOf(f), func(t desk.Text) bool { return t.SelStart == t.SelEnd })
	}
	switch way {
	case byInsertion:
		e := f.Element
		if err := e.Controls().Insert(ctx, e.Entry, text); !errors.Is(err, desk.ErrUnsupported) {
			return way, e.Explain(err)
		}
		if e.Password {
			return s.send(ctx, f, text, byKeys) // keeps it from clipboard managers
		}
		return s.send(ctx, f, text, byPaste)
	case byPaste:
		return way, s.PasteInto(ctx, f, text)
	case byMixture:
		return way, s.sendMixture(ctx, f, text)
	}
	return way, s.SendKeys(ctx, f, text)
}

// SendKeys returns once the application has read the keys, if it can tell.
func (s *Session) SendKeys(ctx context.Context, f *Field, text string) error {
	n, err := s.Input.Type(ctx, f.Window, text)
	if err == nil && f.Window.CanPing {
		if err = s.Windows.Ping(ctx, f.Window, desk.StallLimit); err == nil {
			err = s.Windows.Sync(ctx)
		}
	}
	if err != nil {
		return stoppedAfter(n, text, err)
	}
	return nil
}

// stoppedAfter says how far typing got before it failed.
func stoppedAfter(sent int, text string, err error) error {
	if !errors.Is(err, desk.ErrFocusMoved) {
		return fmt.Errorf("%d of %s sent, and not verified: %w", sent, ui.Characters(text), err)
	}
	if sent == 0 {
		return fmt.Errorf("the text was not sent: %w; deal with that first", err)
	}
	return fmt.Errorf("typing stopped with %d of %s sent: %w, where the last of them may have arrived; "+
		"deal with that, and read the field before typing the rest", sent, ui.Characters(text), err)
}

// PasteFor pastes at the focus on behalf of an element, as one step of a longer action.
func (s *Session) PasteFor(ctx context.Context, e *Element, text string) error {
	w, err := s.awaitKeyWindow(ctx)
	if err != nil {
		return err
	}
	return s.PasteInto(ctx, &Field{Window: w, Element: e}, text)
}

// PasteInto pastes, and keeps the text on the clipboard until a readable field has changed.
func (s *Session) PasteInto(ctx context.Context, f *Field, text string) error {
	request := PasteRequest{Text: text, Window: f.Window, Terminal: f.Element == nil || f.isTerminal() || f.traits().FromPixels}
	if f.Readable {
		request.Landed = func(ctx context.Context) {
			// A tree that trails may still show the caret from before the selection, so a moved caret proves little.
			changesText := expectation{field: f, typed: text}.text() != f.Text.Content
			awaitText(ctx, f.Element, lagOf(f), func(t desk.Text) bool {
				return t.SelStart == t.SelEnd && (t.Content != f.Text.Content || !changesText)
			})
		}
	}
	switch err := Paste(ctx, s.Backend, request); {
	case errors.Is(err, desk.ErrClipboardUnsaved):
		return fmt.Errorf(`%w; replace it with set_clipboard, or use method "keys"`, err)
	case errors.Is(err, ErrNotPasted):
		return fmt.Errorf(`%w, so do not send it again before you have looked; where pasting is forbidden, use method "keys"`, err)
	default:
		return err
	}
}

// sendMixture serves a window that cannot confirm a change of layout, such as xterm.
// Line breaks and tabs stay keys, since a shell does not act on pasted ones.
func (s *Session) sendMixture(ctx context.Context, f *Field, text string) error {
	for rest := text; rest != ""; {
		part, _, _ := CutAtKey(rest)
		if part == "" {
			part = rest[:1]
		}
		onLayout, err := s.Input.OnLayout(part)
		sent := 0
		if onLayout {
			sent, err = s.Input.Type(ctx, f.Window, part)
		} else if err == nil {
			err = s.PasteInto(ctx, f, part)
		}
		if err != nil {
			return stoppedAfter(sent+utf8.RuneCountInString(text[:len(text)-len(rest)]), text, err)
		}
		rest = rest[len(part):]
	}
	return nil
}
