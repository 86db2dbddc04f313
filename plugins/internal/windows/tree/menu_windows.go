package tree

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// readMenuBar finds nothing under Wine, which shows no menu to another process.
func (r *reader) readMenuBar(root *desk.Node, h win32.HWND) {
	if menu := win32.GetMenu.Call(h); win32.GetMenuItemCount.Int(menu) > 0 {
		bar := r.add(root, desk.RoleMenuBar, desk.NoControls{}, h, "menu bar")
		bar.States, bar.Clip = shown|enabled, root.Box
		r.readMenuItems(bar, h, h, menu)
		for _, n := range bar.Children {
			bar.Box = bar.Box.Union(n.Box)
		}
	}
}

func (r *reader) readPopupMenu(h win32.HWND) {
	menu := uintptr(r.send(h, win32.MN_GETHMENU, 0, 0))
	r.readMenuItems(r.addControl(nil, desk.RolePopupMenu, control{h: h}), h, 0, menu)
}

// readMenuItems reads a menu that is drawn in h. Only a menu bar has an owner to name.
func (r *reader) readMenuItems(parent *desk.Node, h, owner win32.HWND, menu uintptr) {
	for i := range min(win32.GetMenuItemCount.Int(menu), maxRows) {
		info, _ := menuItem(menu, i)
		role := desk.RoleMenuItem
		switch {
		case info.Type&win32.MFT_SEPARATOR != 0:
			continue
		case info.Type&win32.MFT_RADIOCHECK != 0:
			role = desk.RoleRadioMenuItem
		}
		r.addItem(parent, role, nil, item{h: h, isLocal: true, area: h.Bounds, read: func(*remote) itemState {
			info, name := menuItem(menu, i)
			var box win32.Rect
			win32.GetMenuItemRect.Call(owner, menu, i, &box)
			return itemState{
				name: withoutMnemonic(name), box: box.Image(), isDisabled: info.State&win32.MFS_DISABLED != 0,
				states: stateIf(info.State&win32.MFS_CHECKED != 0, desk.Checked) | stateIf(info.Submenu != 0, desk.Expandable|desk.HasPopup),
			}
		}}, menu, i)
	}
}

func menuItem(menu uintptr, index int) (info win32.MenuItem, name string) {
	text := make([]uint16, remoteText)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&text[0])
	info = win32.MenuItem{
		Size: uint32(unsafe.Sizeof(info)), Mask: win32.MIIM_FTYPE | win32.MIIM_STATE | win32.MIIM_SUBMENU | win32.MIIM_STRING,
		Text: &text[0], TextRoom: remoteText - 1,
	}
	const byPosition = true
	win32.GetMenuItemInfoW.Call(menu, index, byPosition, &info)
	return info, windows.UTF16ToString(text)
}
