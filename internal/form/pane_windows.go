package form

import (
	"fmt"
	"image"
	"sync"
	"unicode/utf16"

	"github.com/deskhost/deskhost/internal/win32"
)

// A pane is a window that draws its own controls, so that only UI Automation tells of them.
type pane struct {
	form   *Form
	window win32.HWND
	// parts begins with the pane itself. Then comes one part a row.
	parts []*part

	mu      sync.Mutex // the provider is called on other threads
	focus   *part
	typed   []uint16
	checked bool
}

// panes keeps what the system has pointers to.
var panes sync.Map

// Pane adds three rows of drawn controls: a button, a text field and a check box.
func (f *Form) Pane(row int) {
	steadyWine()
	p := &pane{form: f}
	p.parts = []*part{newPart(p, 0, "", typePane), newPart(p, 1, DrawnButton, typeButton), newPart(p, 2, DrawnField, typeEdit), newPart(p, 3, DrawnBox, typeCheckBox)}
	panes.Store(p, nil)
	p.window = f.Add(register(p.handle), "", win32.WS_TABSTOP|win32.WS_BORDER, Row(row).Union(Row(row+2)), nil)
}

// box is where a part is on the screen.
func (p *pane) box(index int) image.Rectangle {
	box, rows := p.window.Client(), len(p.parts)-1
	if height := box.Dy() / rows; index > 0 {
		box.Min.Y += (index - 1) * height
		box.Max.Y = box.Min.Y + height
	}
	return box
}

func (p *pane) state() (focus *part, text string, checked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.focus, string(utf16.Decode(p.typed)), p.checked
}

func (p *pane) handle(h win32.HWND, message uint32, wParam, lParam uintptr) uintptr {
	const rootObject = -25 // UiaRootObjectId
	switch {
	case message == win32.WM_GETOBJECT && int32(lParam) == rootObject:
		return win32.UiaReturnRawElementProvider.Call(h, wParam, lParam, &p.parts[0].simple)
	case message == win32.WM_GETDLGCODE:
		return win32.DLGC_WANTCHARS
	case message == win32.WM_LBUTTONDOWN:
		row := int(int16(lParam>>16)) / p.box(1).Dy()
		p.click(p.parts[1+max(0, min(row, len(p.parts)-2))])
	case message == focusMessage && int(wParam) < len(p.parts):
		p.giveFocus(p.parts[wParam])
	case message == win32.WM_CHAR:
		p.character(uint16(wParam))
	case message == win32.WM_PAINT:
		p.paint()
	default:
		return win32.DefWindowProcW.Call(h, message, wParam, lParam)
	}
	return 0
}

// focusMessage brings the provider's SetFocus to the pane's thread.
const focusMessage = win32.WM_USER

func (p *pane) giveFocus(to *part) {
	win32.SetFocus.Call(p.window)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.focus = to
}

func (p *pane) click(on *part) {
	p.giveFocus(on)
	p.mu.Lock()
	p.checked = p.checked != (on.kind == typeCheckBox)
	checked := p.checked
	p.mu.Unlock()
	switch on.kind {
	case typeButton:
		p.form.Record(on.name, "clicked")
	case typeCheckBox:
		p.form.Record(on.name, fmt.Sprint(checked))
	}
	win32.InvalidateRect.Call(p.window, nil, true)
}

func (p *pane) character(unit uint16) {
	if focus, _, _ := p.state(); focus == nil || focus.kind != typeEdit || unit < ' ' {
		return
	}
	p.mu.Lock()
	p.typed = append(p.typed, unit)
	p.mu.Unlock()
	_, text, _ := p.state()
	p.form.Record(DrawnField, text)
	win32.InvalidateRect.Call(p.window, nil, true)
}

func (p *pane) paint() {
	var painting [9]uint64 // PAINTSTRUCT
	surface := win32.BeginPaint.Call(p.window, &painting)
	defer win32.EndPaint.Call(p.window, &painting)
	_, text, checked := p.state()
	for i, words := range []string{DrawnButton, DrawnField + ": " + text, fmt.Sprintf("%s: %t", DrawnBox, checked)} {
		box := p.box(i + 1).Sub(p.box(0).Min)
		area := win32.Rect{Min: win32.Point{X: 4, Y: int32(box.Min.Y)}, Max: win32.Point{X: int32(box.Max.X), Y: int32(box.Max.Y)}}
		win32.DrawTextW.Call(surface, words, -1, &area, win32.DT_SINGLELINE|win32.DT_VCENTER|win32.DT_NOPREFIX)
	}
}
