package form

import (
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
)

// The UIA_...ControlTypeId of the parts.
const (
	typeButton   = 50000
	typeCheckBox = 50002
	typeEdit     = 50004
	typePane     = 50033
)

// A part is a COM object that provides one element. It is never freed, so it counts no references.
type part struct {
	simple, fragment, root, value, toggle face

	pane  *pane
	index int
	name  string
	kind  int
}

// A face is one interface of a part: what a pointer to that interface points to.
type face struct {
	methods *uintptr
	*part
}

func newPart(in *pane, index int, name string, kind int) *part {
	p, m := &part{pane: in, index: index, name: name, kind: kind}, methods()
	p.simple, p.fragment, p.root, p.value, p.toggle = face{m.simple, p}, face{m.fragment, p}, face{m.root, p}, face{m.value, p}, face{m.toggle, p}
	return p
}

const ok, notImplemented = uintptr(0), uintptr(win32.E_NOTIMPL)

const iUnknown = "{00000000-0000-0000-C000-000000000046}"

type tables struct{ simple, fragment, root, value, toggle *uintptr }

// methods has each interface's in the order of UIAutomationCore.idl.
var methods = sync.OnceValue(func() tables {
	table := func(own ...any) *uintptr {
		count := func(*face) uintptr { return 1 }
		var addresses []uintptr
		for _, method := range append([]any{(*face).queryInterface, count, count}, own...) {
			addresses = append(addresses, syscall.NewCallback(method))
		}
		return &addresses[0]
	}
	missing := func(*face) uintptr { return notImplemented }
	return tables{
		simple:   table((*face).options, (*face).pattern, (*face).property, (*face).host),
		fragment: table((*face).navigate, (*face).runtimeID, (*face).bounds, (*face).nothing, (*face).setFocus, (*face).fragmentRoot),
		root:     table(missing, (*face).focused),
		value:    table(missing, (*face).text, (*face).isReadOnly),
		toggle:   table(missing, (*face).toggleState),
	}
})

// give stores a face where COM asks for one. That memory may hold anything, so the collector must not look at it.
func give(out *uintptr, f *face) uintptr {
	*out = uintptr(unsafe.Pointer(f))
	return ok
}

func (f *face) queryInterface(id *windows.GUID, out *uintptr) uintptr {
	switch name := id.String(); {
	case name == iUnknown, name == "{D6DD68D1-86FD-4332-8666-9ABEDEA2D24C}":
		return give(out, &f.simple)
	case name == "{F7063DA8-8359-439C-9297-BBC5299A7D87}":
		return give(out, &f.fragment)
	case name == "{620CE2A5-AB8F-40A9-86CB-DE3C75599B58}" && f.kind == typePane:
		return give(out, &f.root)
	case name == "{C7935180-6FB3-4201-B174-7DF73ADBF64A}" && f.kind == typeEdit:
		return give(out, &f.value)
	case name == "{56D00BD0-C4F4-433C-A836-1A52A57E0892}" && f.kind == typeCheckBox:
		return give(out, &f.toggle)
	}
	*out = 0
	return uintptr(win32.E_NOINTERFACE)
}

func (*face) nothing(out *uintptr) uintptr { return give(out, nil) }

func (*face) options(out *int32) uintptr {
	const serverSide = 2
	*out = serverSide
	return ok
}

func (f *face) pattern(id int32, out *uintptr) uintptr {
	const valuePattern, togglePattern = 10002, 10015
	if id == valuePattern && f.kind == typeEdit || id == togglePattern && f.kind == typeCheckBox {
		return give(out, &f.simple)
	}
	return give(out, nil)
}

func (f *face) property(id int32, out *win32.Variant) uintptr {
	const controlType, name, hasFocus, focusable, enabled, isControl, isContent = 30003, 30005, 30008, 30009, 30010, 30016, 30017
	truth := func(holds bool) win32.Variant {
		if holds {
			return win32.Variant{Type: win32.VT_BOOL, Bits: 0xffff}
		}
		return win32.Variant{Type: win32.VT_BOOL}
	}
	switch *out = (win32.Variant{}); id {
	case controlType:
		*out = win32.Variant{Type: win32.VT_I4, Bits: uint64(f.kind)}
	case name:
		*out = win32.Variant{Type: win32.VT_BSTR, Bits: uint64(win32.NewBSTR(f.name))}
	case hasFocus:
		focus, _, _ := f.pane.state()
		*out = truth(focus == f.part && f.pane.window.Focus() == f.pane.window)
	case focusable, enabled, isControl, isContent:
		*out = truth(true)
	}
	return ok
}

func (f *face) host(out *uintptr) uintptr {
	if f.kind != typePane {
		return give(out, nil)
	}
	return win32.UiaHostProviderFromHwnd.Call(f.pane.window, out)
}

func (f *face) navigate(direction int32, out *uintptr) uintptr {
	const parent, next, previous, first, last = 0, 1, 2, 3, 4
	parts, isRoot := f.pane.parts, f.kind == typePane
	switch {
	case isRoot && direction == first:
		return give(out, &parts[1].fragment)
	case isRoot && direction == last:
		return give(out, &parts[len(parts)-1].fragment)
	case isRoot:
	case direction == parent:
		return give(out, &parts[0].fragment)
	case direction == next && f.index+1 < len(parts):
		return give(out, &parts[f.index+1].fragment)
	case direction == previous && f.index > 1:
		return give(out, &parts[f.index-1].fragment)
	}
	return give(out, nil)
}

func (f *face) runtimeID(out *uintptr) uintptr {
	const afterTheWindows = 3 // UiaAppendRuntimeId
	if *out = 0; f.kind == typePane {
		return ok
	}
	*out = win32.SafeArrayCreateVector.Call(win32.VT_I4, 0, 2)
	for i, number := range []int32{afterTheWindows, int32(f.index)} {
		win32.SafeArrayPutElement.Call(*out, new(int32(i)), &number)
	}
	return ok
}

func (f *face) bounds(out *[4]float64) uintptr {
	box := f.pane.box(f.index)
	*out = [4]float64{float64(box.Min.X), float64(box.Min.Y), float64(box.Dx()), float64(box.Dy())}
	return ok
}

func (f *face) setFocus() uintptr {
	win32.PostMessageW.Call(f.pane.window, focusMessage, f.index, 0)
	return ok
}

func (f *face) fragmentRoot(out *uintptr) uintptr { return give(out, &f.pane.parts[0].root) }

func (f *face) focused(out *uintptr) uintptr {
	if focus, _, _ := f.pane.state(); focus != nil && focus.kind != typePane {
		return give(out, &focus.fragment)
	}
	return give(out, nil)
}

func (f *face) text(out *win32.BSTR) uintptr {
	_, text, _ := f.pane.state()
	*out = win32.NewBSTR(text)
	return ok
}

func (*face) isReadOnly(out *int32) uintptr {
	*out = 0
	return ok
}

func (f *face) toggleState(out *int32) uintptr {
	*out = 0
	if _, _, checked := f.pane.state(); checked {
		*out = 1
	}
	return ok
}
