package win32

// The structures of the common controls, as far as they are used. Their texts are addresses, which may be another process's.

// TabItem is TCITEMW.
type TabItem struct {
	Mask, _, _ uint32
	Text       uintptr
	TextRoom   int32
	_          int32
	_          uintptr
}

// ListColumn is LVCOLUMNW.
type ListColumn struct {
	Mask, _, Width uint32
	Text           uintptr
	TextRoom       int32
	_              [6]int32
}

// ListItem is LVITEMW.
type ListItem struct {
	Mask        uint32
	Row, Column int32
	_, _        uint32
	Text        uintptr
	TextRoom    int32
	_           [13]int32
}

// TreeItem is TVITEMW.
type TreeItem struct {
	Mask             uint32
	Handle           uintptr
	State, StateMask uint32
	Text             uintptr
	TextRoom, _, _   int32
	Children         int32
	_                uintptr
}

// MenuItem is MENUITEMINFOW.
type MenuItem struct {
	Size, Mask, Type, State, _ uint32
	Submenu                    uintptr
	_                          [3]uintptr
	Text                       *uint16
	TextRoom                   uint32
	_                          uintptr
}
