package tree

import (
	"context"
	"image"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// maxRows bounds the rows that are read of one list.
const maxRows = 2000

// An itemState is a part of a control, such as a row or a tab, at one moment.
type itemState struct {
	name       string
	box        image.Rectangle
	states     desk.States
	isDisabled bool
}

// An item operates such a part. It is known by its place and its name, so it is gone once another has that place.
type item struct {
	desk.NoControls
	h      win32.HWND
	name   string
	read   func(*remote) itemState
	scroll func(*asker) // nil if it is always in view
	// area is where items can be seen; if nil, all of the control's inside.
	area func() image.Rectangle
	// isLocal says that read needs no memory in the control's process.
	isLocal bool
}

func (r *reader) addItem(parent *desk.Node, role desk.Role, m *remote, it item, position ...any) *desk.Node {
	state := it.read(m)
	it.name = state.name
	n := r.add(parent, role, it, it.h, role, position, it.name)
	n.Name = it.name
	if _, known := r.holders[parent]; !known {
		r.holders[parent] = it.holder()
	}
	r.holders[parent].apply(n, state)
	return n
}

// A holder is what all items of a control have from it. Its clip is theirs.
type holder struct{ *desk.Node }

func (it item) holder() holder {
	whole := new(desk.Node)
	control{h: it.h}.update(nil, whole)
	area := it.h.Client
	if it.area != nil {
		area = it.area
	}
	whole.Clip = whole.Clip.Intersect(area())
	return holder{whole}
}

func (h holder) apply(n *desk.Node, state itemState) {
	place(n, state.box, h.Clip)
	n.Hidden, n.States = h.Hidden, state.states|h.States&shown
	setState(n, enabled, !state.isDisabled && !h.IsDisabled())
}

func (it item) Refresh(ctx context.Context, n *desk.Node) error {
	return ask(ctx, it.h, func(a *asker) {
		m := &remote{asker: a, h: it.h}
		if !it.isLocal {
			m = a.openRemote(it.h)
		}
		state := it.read(m)
		m.close()
		if it.holder().apply(n, state); a.err == nil && state.name != it.name {
			a.err = desk.ErrStale
		}
	})
}

func (it item) ScrollIntoView(ctx context.Context, _ *desk.Node) error {
	if it.scroll == nil {
		return desk.ErrUnsupported
	}
	return ask(ctx, it.h, it.scroll)
}

func stateIf(holds bool, states desk.States) desk.States {
	if holds {
		return states
	}
	return 0
}

// rowsToRead picks the rows of a list that has some in view from top on, and notes the rest as left out.
func (r *reader) rowsToRead(list *desk.Node, count, top, inView int) (first, end int) {
	first, end = top, min(count, top+min(inView, maxRows))
	why := desk.ScrolledAway
	if r.opts.Offscreen {
		first = max(0, min(top-maxRows/2, count-maxRows))
		if r.opts.AllRows {
			first = 0
		}
		end, why = min(count, first+maxRows), desk.TooLarge
	}
	r.leaveOut(list, count-(end-first), why)
	return first, end
}

func (r *reader) readListBox(parent *desk.Node, h win32.HWND) *desk.Node {
	list := r.addControl(parent, desk.RoleListBox, control{h: h})
	setState(list, desk.Multiselectable, h.Style()&(win32.LBS_MULTIPLESEL|win32.LBS_EXTENDEDSEL) != 0)
	top := r.number(h, win32.LB_GETTOPINDEX, 0, 0)
	inView := maxRows
	if h.Style()&(win32.LBS_MULTICOLUMN|win32.LBS_OWNERDRAWVARIABLE) == 0 {
		inView = list.Box.Dy()/max(1, r.number(h, win32.LB_GETITEMHEIGHT, 0, 0)) + 1
	}
	first, end := r.rowsToRead(list, r.number(h, win32.LB_GETCOUNT, 0, 0), top, inView)
	for i := first; i < end && r.err == nil; i++ {
		r.dropIfUnseen(r.addItem(list, desk.RoleListItem, &remote{asker: &r.asker}, item{
			h: h, isLocal: true,
			read: func(m *remote) itemState {
				var box win32.Rect
				m.send(h, win32.LB_GETITEMRECT, i, &box)
				return itemState{
					name: m.listed(h, win32.LB_GETTEXTLEN, win32.LB_GETTEXT, i), box: h.ToScreen(box),
					states: stateIf(m.number(h, win32.LB_GETSEL, i, 0) > 0, desk.Selected),
				}
			},
			scroll: func(a *asker) { a.send(h, win32.LB_SETTOPINDEX, i, 0) },
		}, i))
	}
	return list
}

func (r *reader) readTabs(parent *desk.Node, h win32.HWND) *desk.Node {
	tabs := r.addControl(parent, desk.RolePageTabList, control{h: h})
	m := r.openRemote(h)
	defer m.close()
	for i := range min(r.number(h, win32.TCM_GETITEMCOUNT, 0, 0), maxRows) {
		r.addItem(tabs, desk.RolePageTab, m, item{h: h, read: func(m *remote) itemState {
			var box win32.Rect
			exchange(m, win32.TCM_GETITEMRECT, i, &box)
			tab := win32.TabItem{Mask: win32.TCIF_TEXT, Text: m.textAddress(), TextRoom: remoteText}
			exchange(m, win32.TCM_GETITEMW, i, &tab)
			return itemState{
				name: withoutMnemonic(m.text(tab.Text)), box: h.ToScreen(box),
				states: stateIf(m.number(h, win32.TCM_GETCURSEL, 0, 0) == i, desk.Selected),
			}
		}}, i)
	}
	return tabs
}

func (r *reader) readStatusBar(parent *desk.Node, h win32.HWND) *desk.Node {
	bar := r.addControl(parent, desk.RoleStatusBar, control{h: h})
	m := r.openRemote(h)
	defer m.close()
	for i := range min(r.number(h, win32.SB_GETPARTS, 0, 0), 256) {
		r.addItem(bar, desk.RoleLabel, m, item{h: h, read: func(m *remote) itemState {
			var box win32.Rect
			exchange(m, win32.SB_GETRECT, i, &box)
			state := itemState{box: h.ToScreen(box)}
			// The answer has the length, and above that the part's style. The message for the text takes no limit.
			if answer := m.number(h, win32.SB_GETTEXTLENGTHW, i, 0); answer&0xffff < remoteText/2 && answer>>16&win32.SBT_OWNERDRAW == 0 && m.address != 0 {
				m.send(h, win32.SB_GETTEXTW, i, m.textAddress())
				state.name = m.text(m.textAddress())
			}
			return state
		}}, i)
	}
	return bar
}
