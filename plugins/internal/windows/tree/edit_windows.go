package tree

import (
	"context"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// textStart is how much of a text a tree has, unless the whole is asked for.
const textStart = 2000

// edit is a text field. Its offsets count UTF-16 units, and a plain one's line break counts twice.
type edit struct {
	control
	isRich bool
}

func (r *reader) readEdit(parent *desk.Node, h win32.HWND) *desk.Node {
	e := edit{control{h: h}, !strings.EqualFold(h.Class(), "edit")}
	n := r.addControl(parent, desk.RoleText, e)
	n.HoldsText = true
	if h.Style()&win32.ES_PASSWORD != 0 || r.number(h, win32.EM_GETPASSWORDCHAR, 0, 0) != 0 {
		n.Role, n.Length = desk.RolePasswordText, r.number(h, win32.WM_GETTEXTLENGTH, 0, 0)
		return n
	}
	units, length := r.units(h, r.textLimit())
	n.Text, n.Length = plainBreaks(decode(units)), length
	if len(units) == length {
		n.Length = utf8.RuneCountInString(n.Text)
	}
	return n
}

func (r *reader) textLimit() int {
	if r.opts.WholeText {
		return maxText
	}
	return textStart
}

func plainBreaks(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func (e edit) Refresh(ctx context.Context, n *desk.Node) error { return refresh(ctx, e, n) }

func (e edit) update(a *asker, n *desk.Node) {
	e.control.update(a, n)
	style := e.h.Style()
	n.States |= desk.Focusable
	setState(n, desk.MultiLine, style&win32.ES_MULTILINE != 0)
	setState(n, desk.ReadOnly, style&win32.ES_READONLY != 0)
	setState(n, desk.Editable, style&win32.ES_READONLY == 0)
}

// content is the text in the units that the control's offsets count.
func (e edit) content(a *asker, masked bool) []uint16 {
	if masked {
		length := min(max(0, a.number(e.h, win32.WM_GETTEXTLENGTH, 0, 0)), maxText)
		return utf16.Encode([]rune(strings.Repeat(desk.Bullet, length)))
	}
	units, _ := a.units(e.h, maxText)
	if e.isRich {
		return utf16.Encode([]rune(plainBreaks(decode(units))))
	}
	return units
}

func (e edit) selection(a *asker) (start, end uint32) {
	a.send(e.h, win32.EM_GETSEL, &start, &end)
	return start, end
}

func (e edit) Text(ctx context.Context, _ *desk.Node, masked bool) (t desk.Text, err error) {
	err = ask(ctx, e.h, func(a *asker) {
		units := e.content(a, masked)
		runesTo := func(offset uint32) int {
			return utf8.RuneCountInString(plainBreaks(decode(units[:min(int(offset), len(units))])))
		}
		start, end := e.selection(a)
		t = desk.Text{Content: plainBreaks(decode(units)), SelStart: runesTo(start), SelEnd: runesTo(end), Caret: runesTo(end)}
	})
	return t, err
}

// offsetOf is the inverse of counting runes in Text.
func offsetOf(units []uint16, runes int) (offset int) {
	for ; runes > 0 && offset < len(units); runes-- {
		first := units[offset]
		if offset++; offset == len(units) {
			break
		}
		isPair := utf16.DecodeRune(rune(first), rune(units[offset])) != utf8.RuneError
		if isPair || first == '\r' && units[offset] == '\n' {
			offset++
		}
	}
	return offset
}

func (e edit) Select(ctx context.Context, n *desk.Node, start, end int) error {
	return ask(ctx, e.h, func(a *asker) {
		units := e.content(a, n.Is(desk.RolePasswordText))
		a.send(e.h, win32.EM_SETSEL, offsetOf(units, start), offsetOf(units, end))
		a.send(e.h, win32.EM_SCROLLCARET, 0, 0)
	})
}

func (e edit) SelectAll(ctx context.Context, _ *desk.Node) error {
	return ask(ctx, e.h, func(a *asker) { a.send(e.h, win32.EM_SETSEL, 0, -1) })
}

func (e edit) PrepareCaret(ctx context.Context, _ *desk.Node, keep bool) func() error {
	var caret uint32
	err := ask(ctx, e.h, func(a *asker) {
		if caret = uint32(a.number(e.h, win32.WM_GETTEXTLENGTH, 0, 0)); keep {
			_, caret = e.selection(a)
		}
	})
	return func() error {
		if err != nil {
			return err
		}
		return ask(ctx, e.h, func(a *asker) { a.send(e.h, win32.EM_SETSEL, caret, caret) })
	}
}

// Insert is an edit like a person's: it can be undone, keeps to the field's limit, and is told to the program.
func (e edit) Insert(ctx context.Context, _ *desk.Node, text string) error {
	if e.h.Style()&win32.ES_NUMBER != 0 && strings.Trim(text, "0123456789") != "" {
		return desk.ErrUnsupported // such a field checks only what is typed or pasted
	}
	return change(ctx, e.h, func(a *asker) {
		const canUndo = true
		a.send(e.h, win32.EM_REPLACESEL, canUndo, strings.ReplaceAll(plainBreaks(text), "\n", "\r\n"))
	})
}

func (e edit) SetText(ctx context.Context, n *desk.Node, text string) error {
	if err := e.SelectAll(ctx, n); err != nil {
		return err
	}
	return e.Insert(ctx, n, text)
}
