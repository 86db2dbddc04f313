package tree

import (
	"context"
	"fmt"
	"math"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// maxOptions bounds the options that are listed of one combo box.
const maxOptions = 30_000

type comboBox struct{ control }

func (r *reader) readComboBox(parent *desk.Node, h win32.HWND) *desk.Node {
	return r.addControl(parent, desk.RoleComboBox, comboBox{control{h: h}})
}

func (c comboBox) Refresh(ctx context.Context, n *desk.Node) error { return refresh(ctx, c, n) }

func (c comboBox) update(a *asker, n *desk.Node) {
	c.control.update(a, n)
	n.States |= desk.Expandable
	setState(n, desk.Expanded, a.number(c.h, win32.CB_GETDROPPEDSTATE, 0, 0) != 0)
	n.Choice = c.option(a, a.number(c.h, win32.CB_GETCURSEL, 0, 0))
}

func (c comboBox) option(a *asker, index int) string {
	return a.listed(c.h, win32.CB_GETLBTEXTLEN, win32.CB_GETLBTEXT, index)
}

// listed reads one string of a combo box or a list box.
func (a *asker) listed(h win32.HWND, getLength, getText uint32, index int) string {
	// The message is not told how much room there is, and the list may change in between.
	const spare = 32 << 10
	if index < 0 {
		return ""
	}
	length := a.number(h, getLength, index, 0)
	if length <= 0 || length > maxText {
		return ""
	}
	if len(a.scratch) < length+spare {
		a.scratch = make([]uint16, length+2*spare)
	}
	got := a.number(h, getText, index, a.scratch)
	return windows.UTF16ToString(a.scratch[:max(0, min(got, len(a.scratch)))])
}

func (c comboBox) Options(ctx context.Context, _ *desk.Node) (options []desk.Option, err error) {
	err = ask(ctx, c.h, func(a *asker) {
		for i := range min(a.number(c.h, win32.CB_GETCOUNT, 0, 0), maxOptions) {
			options = append(options, desk.Option{Name: c.option(a, i), Index: i})
		}
	})
	return options, err
}

func (c comboBox) Choose(ctx context.Context, _ *desk.Node, o desk.Option) error {
	return change(ctx, c.h, func(a *asker) {
		if a.send(c.h, win32.CB_SETCURSEL, o.Index, 0); a.err != nil {
			return
		}
		for _, code := range []int{win32.CBN_SELENDOK, win32.CBN_SELCHANGE} {
			c.notifyParent(win32.WM_COMMAND, win32.GetDlgCtrlID.Int(c.h), code)
		}
	})
}

// gauge is a control whose value is a number.
type gauge struct {
	control
	getPosition uint32
}

func (r *reader) readProgressBar(parent *desk.Node, h win32.HWND) *desk.Node {
	return r.addControl(parent, desk.RoleProgressBar, gauge{control{h: h}, win32.PBM_GETPOS})
}

func (g gauge) Refresh(ctx context.Context, n *desk.Node) error { return refresh(ctx, g, n) }

func (g gauge) update(a *asker, n *desk.Node) {
	g.control.update(a, n)
	n.Number = new(float64(a.number(g.h, g.getPosition, 0, 0)))
}

func (g gauge) Number(ctx context.Context, n *desk.Node) (float64, error) {
	err := g.Refresh(ctx, n)
	return *n.Number, err
}

type slider struct{ gauge }

func (r *reader) readSlider(parent *desk.Node, h win32.HWND) *desk.Node {
	return r.addControl(parent, desk.RoleSlider, slider{gauge{control{h: h}, win32.TBM_GETPOS}})
}

func (s slider) Range(ctx context.Context, _ *desk.Node) (least, most float64, err error) {
	err = ask(ctx, s.h, func(a *asker) {
		least, most = float64(a.number(s.h, win32.TBM_GETRANGEMIN, 0, 0)), float64(a.number(s.h, win32.TBM_GETRANGEMAX, 0, 0))
	})
	return least, most, err
}

func (s slider) SetNumber(ctx context.Context, _ *desk.Node, v float64) error {
	if v != math.Trunc(v) {
		return fmt.Errorf("this slider takes whole numbers, and %g is none", v)
	}
	scroll := uint32(win32.WM_HSCROLL)
	if s.h.Style()&win32.TBS_VERT != 0 {
		scroll = win32.WM_VSCROLL
	}
	return change(ctx, s.h, func(a *asker) {
		const redraw = true
		if a.send(s.h, win32.TBM_SETPOS, redraw, int(v)); a.err != nil {
			return
		}
		s.notifyParent(scroll, win32.TB_THUMBTRACK, int(v))
		s.notifyParent(scroll, win32.TB_THUMBPOSITION, int(v))
		s.notifyParent(scroll, win32.TB_ENDTRACK, 0)
	})
}
