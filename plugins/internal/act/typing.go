package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// The text engine has three parts. This file decides what goes into which field, route.go sends it,
// and verify.go reads it back. TypeText and SetText both use all three.

// Method is how a caller wants text entered. The zero value is MethodAuto.
type Method string

// The methods.
const (
	MethodAuto   Method = "auto"
	MethodKeys   Method = "keys"
	MethodInsert Method = "insert"
)

// maxSentences bounds the report of a text that spans many fields.
const maxSentences = 20

// Typing is a request to enter text.
type Typing struct {
	Text    string // as desk.NormalizeText returns it
	Method  Method
	Replace bool // in place of what the field holds
	Submit  bool // and press Enter
}

// MaxText bounds, in characters, the text of one call.
const MaxText = 50_000

// Typable returns a caller's text as Typing takes it.
func Typable(text string) (string, error) {
	if n := utf8.RuneCountInString(text); n > MaxText {
		return "", fmt.Errorf("the text has %d characters, and one call takes %d at most; split it, or use set_clipboard and paste", n, MaxText)
	}
	return desk.NormalizeText(text)
}

// CutAtKey splits text at its first tab or line break, and names that key.
func CutAtKey(text string) (part, key, rest string) {
	i := strings.IndexAny(text, "\t\n")
	switch {
	case i < 0:
		return text, "", ""
	case text[i] == '\t':
		return text[:i], "Tab", text[i+1:]
	}
	return text[:i], "Enter", text[i+1:]
}

// TypeText enters text into a target, or else at the focus, and says how, and whether that was verified.
func (s *Session) TypeText(ctx context.Context, target ui.Target, in Typing) (string, error) {
	if s.wantsNoCheck(in) {
		return s.typeUnverified(ctx, target, in.Text)
	}
	s.replacing = in.Replace
	f, err := s.focusTarget(ctx, target)
	if err != nil {
		return "", err
	}
	if s.mayBeDisplay(f, in) {
		return s.typeAtDisplay(ctx, f, in)
	}
	if in.Text != "" {
		if err := s.checkWritable(f); err != nil {
			return "", err
		}
	}
	for _, d := range s.drivers {
		if d.WantsTyping != nil && d.WantsTyping(s, f, in) {
			return d.Type(ctx, s, f, in)
		}
	}
	done, err := s.Fill(ctx, f, in)
	if err != nil {
		return "", err
	}
	return s.submitField(ctx, f, in, done)
}

// submitField is Submit, unless the keyboard has left f's window.
func (s *Session) submitField(ctx context.Context, f *Field, in Typing, done string) (string, error) {
	if in.Submit {
		if err := errors.Join(s.awaitDialogButtons(ctx), s.Input.CheckFocus(ctx, f.Window)); err != nil {
			return "", fmt.Errorf("%s Enter was not pressed: %w", done, err)
		}
	}
	return s.Submit(ctx, in, done)
}

// Submit presses Enter if the request asks for that, and adds so to what was done.
func (s *Session) Submit(ctx context.Context, in Typing, done string) (string, error) {
	if !in.Submit {
		return done, nil
	}
	s.watch.submitted = true
	return strings.TrimSpace(done + " Pressed Enter."), s.Press(ctx, []desk.Chord{{desk.Return}})
}

// Fill is TypeText for a field that has the focus, without drivers and without Submit.
func (s *Session) Fill(ctx context.Context, f *Field, in Typing) (string, error) {
	switch {
	case in.Text == "" && in.Replace:
		return s.clear(ctx, f)
	case in.Text == "":
		return "", nil
	case in.Replace:
		if err := s.SelectAll(ctx, f); err != nil {
			return "", err
		}
	}
	return s.fillFields(ctx, f, in.Text, in.Method)
}

// SetText replaces the text of an element, and returns what it then holds. Where the application
// takes the whole text at once, the focus stays where it is.
func (s *Session) SetText(ctx context.Context, e *Element, text string) (string, error) {
	if !e.IsEditable() {
		return "", fmt.Errorf("%s is read-only", e)
	}
	if !e.IsMultiline() && strings.Contains(text, "\n") {
		return "", fmt.Errorf("%s takes one line, and the value has several", e)
	}
	leave, err := s.replaceText(ctx, e, text)
	if leave != nil {
		leave = sync.OnceValue(leave)
		defer func() { _ = leave() }() // also after a failure, or the next keys would go here
	}
	if err != nil {
		return "", err
	}
	want := expectation{field: &Field{Element: e, Readable: true}, typed: text, strict: true}
	now, outcome := s.readBack(ctx, want)
	if !outcome.isTaken() && !e.Entry.IsProxy() { // the last reading may be old, or may have failed
		if now, err = e.Text(ctx); err != nil {
			return "", err
		}
		outcome = want.judge(now)
	}
	switch {
	case outcome.isTaken() && e.Traits().Scripted:
		now, err = s.commitText(ctx, want)
		return now.Content, err
	case outcome.isTaken() && isFormLine(e):
		return commitLine(ctx, want, leave)
	case outcome.isTaken():
		return now.Content, nil
	case e.Entry.IsProxy():
		return "", errHiddenText
	case e.Password:
		return "", fmt.Errorf("%s did not take the whole value", e)
	default:
		if parts := spreadOver(ctx, e, text); parts != "" {
			return text, nil
		}
		return "", fmt.Errorf("%s did not take the value: it holds %s", e, ui.Quote(now.Content, ui.MaxValue))
	}
}

// replaceText is the first half of SetText. leave is that of enterLine.
func (s *Session) replaceText(ctx context.Context, e *Element, text string) (leave func() error, err error) {
	if missesEdit := !e.IsMultiline() && e.Traits().LineEntry == desk.EnterAsPerson; !missesEdit {
		if leave, err = s.enterLine(ctx, e); err != nil {
			return nil, err
		}
		if err := e.Controls().SetText(ctx, e.Entry, text); !errors.Is(err, desk.ErrUnsupported) {
			return leave, e.Explain(err)
		}
	}
	if err := s.Retype(ctx, e, text); err != nil {
		return nil, err
	}
	return s.enterLine(ctx, e)
}

// Retype replaces the text of an element that takes no edits but from the keyboard and the clipboard.
func (s *Session) Retype(ctx context.Context, e *Element, text string) error {
	s.replacing = true
	if err := s.Focus(ctx, e); err != nil {
		return err
	}
	if text == "" {
		return s.PressKeys(ctx, "ctrl+a BackSpace")
	}
	if err := s.PressKeys(ctx, "ctrl+a"); err != nil {
		return err
	}
	f, err := s.readField(ctx, e)
	if err != nil {
		return err
	}
	f.noteAllSelected()
	way, err := s.chooseRoute(f, text, MethodAuto)
	if err != nil {
		return err
	}
	if way == byInsertion {
		way = byKeys
	}
	_, err = s.send(ctx, f, text, way)
	return err
}

// wantsNoCheck reports whether a caller wants nothing but keys, which cannot go wrong on the way.
func (s *Session) wantsNoCheck(in Typing) bool {
	if in.Method != MethodKeys || s.watch.mode != ObserveNone {
		return false
	}
	if in.Replace || in.Submit {
		return false
	}
	onLayout, err := s.Input.OnLayout(in.Text)
	return err == nil && onLayout
}

// typeUnverified returns once the desktop has the keys: an editor takes ten times as long to read
// them as we do to send them.
func (s *Session) typeUnverified(ctx context.Context, t ui.Target, text string) (string, error) {
	f, err := s.fieldUnread(ctx, t)
	if err != nil {
		return "", err
	}
	if t.IsZero() || strings.ContainsAny(text, "\t\n") {
		s.noteUnchecked(ctx)
	}
	if n, err := s.Input.TypeAhead(ctx, f.Window, text); err != nil {
		return "", stoppedAfter(n, text, err)
	}
	return fmt.Sprintf("Typed %s into %s %s; not verified, as observe is none.", ui.Characters(text), f, byKeys), nil
}

// fieldUnread reads no tree unless there is a target to find.
func (s *Session) fieldUnread(ctx context.Context, t ui.Target) (*Field, error) {
	if !t.IsZero() {
		f, err := s.focusTarget(ctx, t)
		if err != nil {
			return nil, err
		}
		return f, s.checkWritable(f)
	}
	if err := s.Input.Flush(ctx); err != nil {
		return nil, err
	}
	w, err := s.awaitKeyWindow(ctx)
	s.NoteWindow(ctx, w)
	return &Field{Window: w}, err
}

// SelectAll selects what f holds, so that typing replaces it.
func (s *Session) SelectAll(ctx context.Context, f *Field) error {
	if f.traits().FromPixels {
		return s.selectAllInPixels(ctx)
	}
	if !f.Readable {
		if !f.Window.CanPing || f.isTerminal() {
			return fmt.Errorf("nothing was typed: replace needs a text field, and %s shows none; clear it with press_keys", f)
		}
		if f.traits().TypingReplaces {
			return nil
		}
		return s.PressKeys(ctx, "ctrl+a")
	}
	if f.Text.Content == "" && !f.Element.Entry.IsProxy() {
		return nil
	}
	f.noteAllSelected()
	// A page would confirm a selection too late, and get the keys as well.
	if !f.traits().Scripted && f.Element.Controls().SelectAll(ctx, f.Element.Entry) == nil {
		return nil
	}
	return s.PressKeys(ctx, "ctrl+a")
}

func (s *Session) clear(ctx context.Context, f *Field) (string, error) {
	if !f.Readable && !f.Treeless && !f.traits().FromPixels && !f.traits().TypingReplaces {
		return "", fmt.Errorf("nothing was cleared: replace needs a text field, and %s shows none; ctrl+a may select a whole sheet or folder there, so clear it with press_keys", f)
	}
	if err := s.SelectAll(ctx, f); err != nil {
		return "", err
	}
	if !f.Readable {
		key := "Backspace"
		if f.traits().TypingReplaces {
			key = "Delete"
		}
		return fmt.Sprintf("Pressed the keys that clear %s; not verified, as no text can be read back there.", f), s.PressKeys(ctx, key)
	}
	done := fmt.Sprintf("Cleared %s; verified by reading it back.", f)
	if f.Text.Content == "" {
		return done, nil
	}
	if err := s.PressKeys(ctx, "Backspace"); err != nil {
		return "", err
	}
	_, err := s.Verify(ctx, f, "")
	return done, err
}

// fillFields enters text, and says how. In a one-line field a tab or a line break is
// the key that leaves it, so the rest goes to whatever has the focus next.
func (s *Session) fillFields(ctx context.Context, f *Field, text string, method Method) (string, error) {
	var said []string
	say := func(sentence string) {
		if said = append(said, sentence); len(said) > maxSentences {
			said = slices.Replace(said, maxSentences/2, len(said)-maxSentences/2+1, "[...]")
		}
	}
	var err error
	for text != "" && err == nil {
		f, text, err = s.fillField(ctx, f, text, method, say)
	}
	if err != nil && len(said) > 0 {
		return "", fmt.Errorf("%s Then: %w", strings.Join(said, " "), err)
	}
	return strings.Join(said, " "), err
}

// fillField enters the part of text that is for f, and returns the rest with the field that it is for.
func (s *Session) fillField(ctx context.Context, f *Field, text string, method Method, say func(string)) (next *Field, rest string, err error) {
	part, key := text, ""
	if f.Readable && !f.Element.IsMultiline() {
		part, key, rest = CutAtKey(text)
	}
	if part != "" {
		done, err := s.Enter(ctx, f, part, method)
		if err != nil {
			return nil, "", err
		}
		say(done)
	}
	if key == "Enter" {
		if err := s.awaitDialogButtons(ctx); err != nil {
			return nil, "", err
		}
	}
	if key != "" {
		if err := s.Input.CheckFocus(ctx, f.Window); err != nil {
			return nil, "", fmt.Errorf("%s was not pressed, and the rest was not sent: %w", key, err)
		}
		if err := s.PressKeys(ctx, key); err != nil {
			return nil, "", err
		}
		say("Pressed " + key + ".")
	}
	if rest == "" {
		return nil, "", nil
	}
	next, err = s.nextField(ctx, f, key)
	if err == nil && next.Window.ID != f.Window.ID && !next.Readable {
		return nil, "", fmt.Errorf("the rest was not sent: %w to window %s, where no field has it", desk.ErrFocusMoved, next.Window)
	}
	if skipsIt := strings.HasPrefix(rest, "\t"); err == nil && !skipsIt {
		err = s.checkWritable(next)
	}
	return next, rest, err
}
