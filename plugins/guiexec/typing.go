package guiexec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const maxText = 50_000 // characters

const (
	methodAuto   = "auto"
	methodKeys   = "keys"
	methodInsert = "insert"
)

type typeArgs struct {
	Text string `json:"text"`
	ui.Target
	Replace bool   `json:"replace,omitempty" jsonschema:"replace what the field holds"`
	Submit  bool   `json:"submit,omitempty" jsonschema:"press Enter afterwards"`
	Method  string `json:"method,omitempty" jsonschema:"keys: real key presses, with observe none not read back; insert: all at once"`
	observation
}

func characters(text string) string { return count(utf8.RuneCountInString(text), "character") }

// cutAtKey splits text at its first tab or line break, and names that key.
func cutAtKey(text string) (part, key, rest string) {
	i := strings.IndexAny(text, "\t\n")
	switch {
	case i < 0:
		return text, "", ""
	case text[i] == '\t':
		return text[:i], "Tab", text[i+1:]
	}
	return text[:i], "Enter", text[i+1:]
}

func typable(text string) (string, error) {
	if n := utf8.RuneCountInString(text); n > maxText {
		return "", fmt.Errorf("the text has %d characters, and one call takes %d at most; split it, or use set_clipboard and paste", n, maxText)
	}
	return keyboard.Normalize(text)
}

func (e *executor) typeText(ctx context.Context, in typeArgs) (sdk.Result, error) {
	text, err := typable(in.Text)
	if err = errors.Join(err, in.Check()); err != nil {
		return sdk.Result{}, err
	}
	if text == "" && !in.Replace && !in.Submit {
		return sdk.Result{}, errors.New("the text is empty; to clear a field, set replace")
	}
	return e.act(ctx, in.observation, func(s *seat) (string, error) { return s.write(ctx, in, text) })
}

func (s *seat) write(ctx context.Context, in typeArgs, text string) (string, error) {
	if in.Method == methodKeys && in.Observe == observeNone && !in.Replace && !in.Submit {
		if layout, err := s.keys.Layout(); err == nil && layout.Types(text) {
			return s.dash(ctx, in.Target, text)
		}
	}
	f, err := s.focus(ctx, in.Target)
	if err == nil && mayBeDisplay(f, in, text) {
		return s.typeAtDisplay(ctx, f, text, in.Submit)
	}
	if err == nil && text != "" {
		err = f.takesText()
	}
	if err != nil {
		return "", err
	}
	var done string
	switch {
	case text != "" && f.takesValue(text):
		done, err = setAndSay(ctx, f.element, text)
	case ui.IsFileChooser(f.window) && (in.Submit || strings.HasSuffix(text, "\n")):
		if done, err = s.replace(ctx, f, in, strings.TrimSuffix(text, "\n")); err != nil {
			return "", err
		}
		return strings.TrimSpace(done + " Pressed Open."), s.ui.ConfirmChooser(ctx, f.window)
	case text != "" && f.inSheet() && in.Method != methodKeys && in.Submit:
		return s.replace(ctx, f, in, text+"\n") // the cell is checked once it is left
	default:
		done, err = s.replace(ctx, f, in, text)
	}
	if err != nil || !in.Submit {
		return done, err
	}
	return strings.TrimSpace(done + " Pressed Enter."), s.press(ctx, []keyboard.Chord{{keyboard.Return}})
}

// replace enters text, in place of what f holds if the call asks for that.
func (s *seat) replace(ctx context.Context, f *field, in typeArgs, text string) (string, error) {
	var err error
	if in.Replace {
		err = s.selectAll(ctx, f, text == "")
	}
	switch {
	case err != nil, text == "" && !in.Replace:
		return "", err
	case text != "" && f.inSheet() && in.Method != methodKeys:
		return s.fillCells(ctx, f, text)
	case text != "":
		return s.fill(ctx, f, text, in.Method)
	case f.readable:
		return fmt.Sprintf("Cleared %s; verified by reading it back.", f), nil
	}
	return fmt.Sprintf("Pressed the keys that clear %s; not verified, as no text can be read back there.", f), nil
}

// dash serves a caller who wants keys and no observation: it returns once the
// server has them. Keys of the layout cannot go wrong on the way, and an editor
// takes ten times as long to read them as we do to send them.
func (s *seat) dash(ctx context.Context, t ui.Target, text string) (string, error) {
	f, err := &field{}, error(nil)
	if !t.IsZero() {
		if f, err = s.focus(ctx, t); err == nil {
			err = f.takesText()
		}
	} else if err = s.deliver(ctx); err == nil {
		f.window, err = s.awaitKeyWindow(ctx)
	}
	if err != nil {
		return "", err
	}
	if n, err := s.keys.Type(ctx, text, s.barrier(f.window)); err != nil {
		return "", fmt.Errorf("%d of %s sent: %w", n, characters(text), err)
	}
	return fmt.Sprintf("Typed %s into %s %s; not verified, as observe is none.", characters(text), f, byKeys), nil
}

// selectAll selects what f holds, and deletes it if asked to.
func (s *seat) selectAll(ctx context.Context, f *field, remove bool) error {
	if !f.readable && (!f.window.CanPing || f.element != nil && f.element.Role == "terminal") {
		return fmt.Errorf("nothing was typed: replace needs a text field, and %s shows none; clear it with press_keys", f)
	}
	if f.readable && f.text.Content == "" {
		return nil
	}
	if !f.readable && f.element != nil && f.element.Toolkit == ui.Office && !remove {
		return nil // typing replaces a cell, and ctrl+a would select the sheet
	}
	if !f.readable && f.element != nil && f.element.Toolkit == ui.Office {
		return s.pressNamed(ctx, "Delete")
	}
	if !f.readable || f.element.SelectAll(ctx) != nil {
		if err := s.pressNamed(ctx, "ctrl+a"); err != nil {
			return err
		}
	}
	if f.readable {
		f.text.SelStart, f.text.SelEnd = 0, utf8.RuneCountInString(f.text.Content)
	}
	if !remove {
		return nil
	}
	if err := s.pressNamed(ctx, "Backspace"); err != nil || !f.readable {
		return err
	}
	_, err := verify(ctx, f, "")
	return err
}

// fill enters text, and says how. In a one-line field a tab or a line break is
// the key that leaves it, so the rest goes to whatever has the focus next.
func (s *seat) fill(ctx context.Context, f *field, text, method string) (string, error) {
	var said []string
	for {
		part, key, rest := text, "", ""
		if f.readable && !f.element.Multiline {
			part, key, rest = cutAtKey(text)
		}
		var err error
		if part != "" {
			var done string
			if done, err = s.enter(ctx, f, part, method); err == nil {
				said = append(said, done)
			}
		}
		if err == nil && key != "" {
			if err = s.pressNamed(ctx, key); err == nil {
				said = append(said, "Pressed "+key+".")
			}
		}
		if err == nil && rest != "" {
			if f, err = s.next(ctx, f, key); err == nil && !strings.HasPrefix(rest, "\t") {
				err = f.takesText()
			}
		}
		if len(said) > maxSaid {
			said = slices.Replace(said, maxSaid/2, len(said)-maxSaid/2+1, "[...]")
		}
		if err != nil && len(said) > 0 {
			return "", fmt.Errorf("%s Then: %w", strings.Join(said, " "), err)
		}
		if text = rest; err != nil || text == "" {
			return strings.Join(said, " "), err
		}
	}
}

const maxSaid = 20 // sentences
