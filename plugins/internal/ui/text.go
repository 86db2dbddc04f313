package ui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// Text is a field's content. Offsets count runes; SelStart equals SelEnd if nothing is selected.
type Text struct {
	Content                 string
	Caret, SelStart, SelEnd int
}

const bullet = "•"

// Hides reports whether the field shows bullets for typed, as a page may have any field do.
func (t Text) Hides(typed string) bool {
	return t.Content != "" && strings.Trim(t.Content, bullet) == "" && strings.Trim(typed, bullet) != ""
}

func (e *Element) entry() (*node, error) {
	if e.item.entry == nil {
		return nil, fmt.Errorf("text of %s: %w", e, ErrUnsupported)
	}
	return e.item.entry, nil
}

// Text reads the element's text. That of a password field is one bullet a character.
func (e *Element) Text(ctx context.Context) (Text, error) {
	t, err := e.rawText(ctx)
	if err != nil {
		return Text{}, err
	}
	if e.Toolkit.countsUTF16() && !e.Password {
		units := utf16.Encode([]rune(t.Content))
		for _, offset := range []*int{&t.Caret, &t.SelStart, &t.SelEnd} {
			*offset = len(utf16.Decode(units[:min(*offset, len(units))]))
		}
	}
	if e.item.node.web && strings.ContainsRune(t.Content, embedded) {
		// A rich editor keeps its text, and its caret, in the paragraphs below.
		m, err := e.reread(ctx, walkOptions{offscreen: true, wholeText: true})
		if err != nil {
			return Text{}, err
		}
		end := utf8.RuneCountInString(m.item.value)
		return Text{Content: m.item.value, Caret: end, SelStart: end, SelEnd: end}, nil
	}
	return t, nil
}

// rawText has offsets in the toolkit's own units.
func (e *Element) rawText(ctx context.Context) (t Text, err error) {
	n, err := e.entry()
	if err != nil {
		return t, err
	}
	var selected *[2]int
	length := -1
	err = e.with(ctx, func(q *atspi.Batch) error {
		atspi.Ask(q, n.path, atspi.TextLength(), func(count int) {
			end := -1 // the end, wherever that is by then
			if length = count; e.Toolkit == GTK4 {
				end = count // its entries take nothing else
			}
			if !e.Password {
				atspi.Ask(q, n.path, atspi.Text(0, end), func(s string) { t.Content = s })
			}
		})
		atspi.Ask(q, n.path, atspi.Caret(), func(offset int) { t.Caret = max(0, offset) })
		atspi.Ask(q, n.path, atspi.SelectionCount(), func(count int) {
			if count > 0 {
				atspi.Ask(q, n.path, atspi.SelectedRange(), func(r [2]int) { selected = &r })
			}
		})
		return q.Wait()
	})
	if err == nil && length < 0 {
		if err = e.refresh(ctx); err == nil {
			err = fmt.Errorf("text of %s: %w", e, ErrUnsupported)
		}
	}
	if e.Password {
		t.Content = strings.Repeat(bullet, max(0, length))
	}
	if t.SelStart, t.SelEnd = t.Caret, t.Caret; selected != nil && selected[0] >= 0 && selected[0] < selected[1] {
		t.SelStart, t.SelEnd = selected[0], selected[1]
	}
	return t, err
}

// AwaitText reads the text until ok accepts it or ctx ends, and returns the last reading.
func (e *Element) AwaitText(ctx context.Context, ok func(Text) bool) (last Text, accepted bool) {
	accepted, _ = poll(ctx, time.Hour, func() (bool, error) {
		t, err := e.Text(ctx)
		if errors.Is(err, ErrNotResponding) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		last = t
		return ok(t), nil
	})
	return last, accepted
}

func (e *Element) units(s string) int {
	if e.Toolkit.countsUTF16() {
		return len(utf16.Encode([]rune(s)))
	}
	return utf8.RuneCountInString(s)
}

// editor is the object that takes edits without keys.
func (e *Element) editor(ctx context.Context) (*node, error) {
	n, err := e.entry()
	if err != nil {
		return nil, err
	}
	has, err := get(ctx, e, n.path, atspi.GetInterfaces())
	if err == nil && (has&atspi.HasEditableText == 0 || !isEditable(n) || n.web) {
		err = fmt.Errorf("inserting text into %s: %w", e, ErrUnsupported)
	}
	return n, err
}

// Insert puts text in place of the selection, or at the caret, and the caret after it.
func (e *Element) Insert(ctx context.Context, text string) error {
	n, err := e.editor(ctx)
	if err != nil {
		return err
	}
	before, err := e.rawText(ctx)
	if err != nil {
		return err
	}
	if before.SelStart < before.SelEnd {
		if err := e.tell(ctx, n.path, atspi.DeleteText(before.SelStart, before.SelEnd)); err != nil {
			return err
		}
	}
	if err := e.tell(ctx, n.path, atspi.InsertText(before.SelStart, text, e.Toolkit == Qt)); err != nil {
		return err
	}
	return e.placeCaret(ctx, before.SelStart+e.units(text))
}

// placeCaret also drops the selection. Fields without a caret to set, such as a browser's for
// numbers, are no error.
func (e *Element) placeCaret(ctx context.Context, offset int) error {
	err := e.tell(ctx, e.item.entry.path, atspi.SetCaret(offset))
	if err == nil && e.Toolkit == Chromium {
		// It moves the caret in the background, and keys could overtake that.
		_, err = poll(ctx, time.Second/2, func() (bool, error) {
			t, err := e.rawText(ctx)
			return t.SelStart == offset && t.SelEnd == offset || strings.ContainsRune(t.Content, embedded), err
		})
	}
	if errors.Is(err, ErrUnsupported) {
		return nil
	}
	return err
}

// SelectAll selects the whole text.
func (e *Element) SelectAll(ctx context.Context) error {
	n, err := e.editor(ctx)
	if err != nil {
		return err
	}
	if e.Toolkit == GTK4 { // 4.8 selects, and never answers
		return fmt.Errorf("selecting the text of %s: %w", e, ErrUnsupported)
	}
	t, err := e.rawText(ctx)
	if err != nil || t.Content == "" {
		return err
	}
	end := e.units(t.Content)
	command := atspi.AddRange(0, end)
	if t.SelStart < t.SelEnd {
		command = atspi.SetRange(0, end)
	}
	if err := e.tell(ctx, n.path, command); err != nil {
		return err
	}
	if t, err = e.rawText(ctx); err == nil && (t.SelStart != 0 || t.SelEnd != end) {
		err = fmt.Errorf("selecting the text of %s: %w", e, ErrUnsupported)
	}
	return err
}

// ReadText is all the text of a target: a field's content, or else what the element and everything
// in it says, out of view too. The zero target is the active window.
func (d *Desktop) ReadText(ctx context.Context, target Target) (string, error) {
	e, err := d.Resolve(ctx, target)
	if err != nil {
		return "", err
	}
	if e.Password {
		return "", fmt.Errorf("%s is a password field; its text is never read", e)
	}
	if e.item.entry != nil {
		t, err := e.Text(ctx)
		return t.Content, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	m, err := e.reread(ctx, walkOptions{offscreen: true, wholeText: true, allRows: true})
	if err != nil {
		return "", err
	}
	it := *m.item
	if it.value != "" || it.node.isSheetCell() || len(it.children) > 0 && !it.operable() || it.node.grid != nil {
		it.name = "" // the caller knows it
	}
	text := plainText([]*item{&it})
	if m.tree.partial != nil || len(m.tree.nodes) >= maxNodes {
		text += "\n[cut: there is too much to read at once, or the application is slow; read a smaller part]"
	}
	return text, nil
}
