package tree

import (
	"image"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const maxColumns = 64

// A listView is a list of icons, or with a header a table.
type listView struct {
	h, header win32.HWND
	hasChecks bool
	isPlain   bool // it has one column, so a row is no more than its cell
}

func (r *reader) readListView(parent *desk.Node, h win32.HWND) *desk.Node {
	list := r.addControl(parent, desk.RoleListBox, control{h: h})
	m := r.openRemote(h)
	defer m.close()
	v := listView{h: h, hasChecks: r.number(h, win32.LVM_GETEXTENDEDLISTVIEWSTYLE, 0, 0)&win32.LVS_EX_CHECKBOXES != 0}
	columns, top, inView := 1, 0, maxRows
	if h.Style()&win32.LVS_TYPEMASK == win32.LVS_REPORT {
		v.header = win32.HWND(r.send(h, win32.LVM_GETHEADER, 0, 0))
		r.seen[v.header] = true
		columns = min(r.number(v.header, win32.HDM_GETITEMCOUNT, 0, 0), maxColumns)
		top, inView = r.number(h, win32.LVM_GETTOPINDEX, 0, 0), r.number(h, win32.LVM_GETCOUNTPERPAGE, 0, 0)+1
	}
	if v.isPlain = columns <= 1; !v.isPlain {
		list.Role = desk.RoleTable
	}
	for column := 0; column < columns && v.header.IsVisible(); column++ {
		r.addItem(list, desk.RoleColumnHeader, m, v.heading(column), column)
	}
	delete(r.holders, list) // rows show only below the header
	first, end := r.rowsToRead(list, r.number(h, win32.LVM_GETITEMCOUNT, 0, 0), top, inView)
	for i := first; i < end && r.err == nil; i++ {
		if v.isPlain {
			r.dropIfUnseen(r.addItem(list, desk.RoleListItem, m, v.cell(i, 0, win32.LVIR_LABEL), i))
			continue
		}
		row := r.addItem(list, desk.RoleTableRow, m, v.cell(i, 0, win32.LVIR_BOUNDS), i)
		key := row.Name
		if row.Name = ""; r.dropIfUnseen(row) {
			continue
		}
		for column := range columns {
			r.addItem(row, desk.RoleTableCell, m, v.cell(i, column, win32.LVIR_LABEL), i, key, column)
		}
	}
	return list
}

func (v listView) heading(column int) item {
	return item{h: v.h, read: func(m *remote) itemState {
		c := win32.ListColumn{Mask: win32.LVCF_TEXT, Text: m.textAddress(), TextRoom: remoteText}
		exchange(m, win32.LVM_GETCOLUMNW, column, &c)
		state := itemState{name: m.text(c.Text)}
		var box win32.Rect
		header := *m
		header.h = v.header
		exchange(&header, win32.HDM_GETITEMRECT, column, &box)
		state.box = v.header.ToScreen(box)
		return state
	}}
}

// cell is one column of a row. With LVIR_BOUNDS it has the box of the whole row, and stands for that.
func (v listView) cell(row, column int, part int32) item {
	return item{
		h: v.h, area: v.belowHeader,
		scroll: func(a *asker) { a.send(v.h, win32.LVM_ENSUREVISIBLE, row, false) },
		read: func(m *remote) itemState {
			text := win32.ListItem{Column: int32(column), Text: m.textAddress(), TextRoom: remoteText}
			exchange(m, win32.LVM_GETITEMTEXTW, row, &text)
			state := itemState{name: m.text(text.Text)}
			box, message := win32.Rect{Min: win32.Point{X: part, Y: int32(column)}}, uint32(win32.LVM_GETSUBITEMRECT)
			if column == 0 {
				message = win32.LVM_GETITEMRECT
			}
			exchange(m, message, row, &box)
			state.box = v.h.ToScreen(box)
			if standsForRow := part == win32.LVIR_BOUNDS || v.isPlain; standsForRow {
				flags := m.number(v.h, win32.LVM_GETITEMSTATE, row, win32.LVIS_SELECTED|win32.LVIS_STATEIMAGEMASK)
				state.states = stateIf(flags&win32.LVIS_SELECTED != 0, desk.Selected) | stateIf(v.hasChecks && isTicked(flags), desk.Checked)
			}
			return state
		},
	}
}

// isTicked reads the state image of a row: the first is an empty box, and the second a ticked one.
func isTicked(flags int) bool { return flags&win32.LVIS_STATEIMAGEMASK>>12 == 2 }

func (v listView) belowHeader() image.Rectangle {
	area := v.h.Client()
	if v.header.IsVisible() {
		area.Min.Y = min(v.header.Bounds().Max.Y, area.Max.Y)
	}
	return area
}

func (r *reader) readTreeView(parent *desk.Node, h win32.HWND) *desk.Node {
	tree := r.addControl(parent, desk.RoleTree, control{h: h})
	m := r.openRemote(h)
	defer m.close()
	// Items are listed as they show, so that a parent out of view hides none of its children.
	start := win32.TVGN_FIRSTVISIBLE
	if r.opts.Offscreen {
		start = win32.TVGN_ROOT
	}
	nodes := map[int]*desk.Node{}
	next := func(relation, from int) int { return r.send(h, win32.TVM_GETNEXTITEM, relation, from) }
	handle := next(start, 0)
	isCut := handle != next(win32.TVGN_ROOT, 0)
	for count := 0; handle != 0; handle, count = next(win32.TVGN_NEXTVISIBLE, handle), count+1 {
		if count == maxRows {
			r.leaveOut(tree, 1, desk.TooLarge)
			break
		}
		above, ok := nodes[next(win32.TVGN_PARENT, handle)]
		if !ok {
			above = tree
		}
		n := r.addItem(above, desk.RoleTreeItem, m, treeItem(h, handle), handle)
		if nodes[handle] = n; n.Offscreen && !r.opts.Offscreen {
			above.Children, isCut = above.Children[:len(above.Children)-1], true
			break
		}
	}
	if isCut { // a tree does not tell how many of its items would show
		r.reading.Gaps = append(r.reading.Gaps, desk.Gap{Node: tree, Reason: desk.ScrolledAway})
	}
	return tree
}

// treeItem's handle is an address in the tree's process.
func treeItem(h win32.HWND, handle int) item {
	return item{
		h:      h,
		scroll: func(a *asker) { a.send(h, win32.TVM_ENSUREVISIBLE, 0, handle) },
		read: func(m *remote) itemState {
			t := win32.TreeItem{
				Mask: win32.TVIF_TEXT | win32.TVIF_STATE | win32.TVIF_CHILDREN, Handle: uintptr(handle),
				StateMask: 0xffff, Text: m.textAddress(), TextRoom: remoteText,
			}
			if exchange(m, win32.TVM_GETITEMW, 0, &t) == 0 {
				return itemState{}
			}
			state := itemState{name: m.text(t.Text)}
			state.states = stateIf(t.State&win32.TVIS_SELECTED != 0, desk.Selected) | stateIf(t.Children != 0, desk.Expandable) |
				stateIf(t.Children != 0 && t.State&win32.TVIS_EXPANDED != 0, desk.Expanded) |
				stateIf(h.Style()&win32.TVS_CHECKBOXES != 0 && isTicked(int(t.State)), desk.Checked)
			const textOnly = 1
			box := win32.Rect{Min: win32.Point{X: int32(handle), Y: int32(handle >> 32)}} // the handle goes in where the box comes out
			if exchange(m, win32.TVM_GETITEMRECT, textOnly, &box) != 0 {
				state.box = h.ToScreen(box)
			}
			return state
		},
	}
}
