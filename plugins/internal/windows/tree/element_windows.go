package tree

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/windows/uia"
)

// Text goes in as a person's does: a value that is set through UI Automation is often not told to the program.
var elementTraits = desk.Traits{
	Name: "uia", LineEntry: desk.EnterAsPerson, BlockEntry: desk.EnterAsPerson, LooseText: true, LateFocus: true,
}

// The control types that need more than a role.
const (
	typeEdit     = 50004
	typeMenuBar  = 50010
	typeScroll   = 50014
	typeThumb    = 50027
	typeDocument = 50030
	typeTitleBar = 50037
)

// roles has a role for each UIA_...ControlTypeId that is more than a wrapper.
var roles = map[int]desk.Role{
	50000: desk.RoleButton, 50001: desk.RoleCalendar, 50002: desk.RoleCheckBox, 50003: desk.RoleComboBox, typeEdit: desk.RoleText,
	50005: desk.RoleLink, 50006: desk.RoleImage, 50007: desk.RoleListItem, 50008: desk.RoleListBox, 50009: desk.RoleMenu,
	typeMenuBar: desk.RoleMenuBar, 50011: desk.RoleMenuItem, 50012: desk.RoleProgressBar, 50013: desk.RoleRadioButton,
	50015: desk.RoleSlider, 50016: desk.RoleSpinButton, 50017: desk.RoleStatusBar, 50018: desk.RolePageTabList, 50019: desk.RolePageTab,
	50020: desk.RoleLabel, 50021: desk.RoleToolBar, 50022: desk.RoleToolTip, 50023: desk.RoleTree, 50024: desk.RoleTreeItem,
	50028: desk.RoleTable, 50029: desk.RoleTableCell, typeDocument: desk.RoleDocumentFrame, 50031: desk.RoleButton,
	50035: desk.RoleColumnHeader, 50036: desk.RoleTable, 50038: desk.RoleSeparator, 50040: desk.RoleToolBar,
}

// readElements reads a window through UI Automation, into the node that stands for it.
// It leaves one alone that is only a frame around classic controls.
func (r *reader) readElements(n *desk.Node, h win32.HWND) error {
	if holdsClassic(h) {
		if has, err := uia.HasProvider(r.ctx, h, r.uiaLimit); !has {
			return err
		}
	}
	root, err := uia.Read(r.ctx, h, r.uiaLimit)
	switch {
	case err != nil:
	case n.Parent == nil:
		r.addChildren(n, h, root)
	default:
		r.addElement(n, h, root, 0)
	}
	return err
}

func (r *reader) addChildren(n *desk.Node, h win32.HWND, e *uia.Element) {
	for i, child := range e.Children {
		own := win32.HWND(uint32(child.Int(uia.NativeWindowHandle)))
		switch kind := child.Int(uia.ControlType); {
		case kind == typeTitleBar, kind == typeScroll, kind == typeThumb:
		case kind == typeMenuBar && n.Parent == nil && len(n.Children) > 0 && n.Children[0].Is(desk.RoleMenuBar): // read already
		case own == 0 || own == h:
			r.addElement(n, h, child, i)
		case own.Root() != h.Root(): // a dialog or popup, which is read as a window of its own
		case readerOf(own) != nil:
			r.readControl(n, own)
		case !r.seen[own]:
			r.seen[own] = true
			r.addElement(n, own, child, i)
		}
	}
	if e.Cut {
		r.leaveOut(n, 1, desk.TooLarge)
	}
}

// addElement adds an element of window h, which is the child with that index.
func (r *reader) addElement(parent *desk.Node, h win32.HWND, e *uia.Element, index int) {
	identity := []any{h, e.Properties[uia.RuntimeID], e.Int(uia.ControlType), e.Text(uia.AutomationID)}
	if e.Properties[uia.RuntimeID] == nil {
		identity = append(identity, parent.Ref, index, e.Text(uia.Name))
	} else if id := fmt.Sprint(e.Properties[uia.RuntimeID]); r.elements[id] {
		return // a child window may tell again what its parent has told
	} else {
		r.elements[id] = true
	}
	o := &element{Element: e, h: h}
	n := r.add(parent, roleOf(e.Properties), o, identity...)
	n.Traits, n.Name, n.Description = &elementTraits, e.Text(uia.Name), e.Text(uia.HelpText)
	o.apply(n, e.Properties)
	if r.dropIfUnseen(n) {
		return
	}
	if n.HoldsText && !n.Is(desk.RolePasswordText) {
		text := e.Text(uia.Value)
		if e.Properties[uia.Value] == nil && e.Properties[uia.HasText] == true {
			document, _ := e.Document(r.ctx, r.textLimit())
			text = document.Text
		}
		n.Text = plainBreaks(text)
		n.Length = utf8.RuneCountInString(n.Text)
	}
	r.addChildren(n, h, e)
}

func roleOf(p uia.Properties) desk.Role {
	role, ok := roles[p.Int(uia.ControlType)]
	toggles := p[uia.ToggleState] != nil
	switch {
	case !ok:
		return desk.RolePanel
	case p[uia.IsPassword] == true:
		return desk.RolePasswordText
	case role == desk.RoleButton && toggles:
		return desk.RoleToggleButton
	case role == desk.RoleCheckBox && !toggles, role == desk.RoleRadioButton && !toggles && p[uia.IsSelected] == nil:
		return desk.RoleButton // it would seem to be unticked, whatever it is
	}
	return role
}

// holdsText tells a field from a page, which also has a value: its address.
func holdsText(p uia.Properties) bool {
	switch p.Int(uia.ControlType) {
	case typeEdit:
		return true
	case typeDocument:
		return p[uia.ValueIsReadOnly] == false || p[uia.ValueIsReadOnly] == nil && p[uia.HasText] == true
	}
	return p[uia.IsPassword] == true
}

// An element operates a node of UI Automation.
type element struct {
	desk.NoControls
	*uia.Element
	h win32.HWND
}

func (e *element) apply(n *desk.Node, p uia.Properties) {
	const on, mixed = 1, 2
	const collapsed, leaf = 0, 3
	place(n, p.Box(), e.h.Root().Bounds())
	if n.Parent.Is(desk.RoleListBox, desk.RoleTable, desk.RoleTree, desk.RoleDocumentFrame) && !n.Parent.Box.Empty() {
		n.Clip = n.Parent.Clip.Intersect(n.Parent.Box)
	} else if n.Parent.Traits == n.Traits {
		n.Clip = n.Parent.Clip
	}
	n.Offscreen, n.HoldsText = p[uia.IsOffscreen] == true || !n.Box.Empty() && !n.Box.Overlaps(n.Clip), holdsText(p)
	expansion, expands := p[uia.ExpandCollapseState].(int)
	expands = expands && expansion != leaf
	isRadio, isReadOnly := n.Is(desk.RoleRadioButton), p[uia.ValueIsReadOnly] == true
	n.States = shown | stateIf(p[uia.IsEnabled] != false, enabled) |
		stateIf(p[uia.IsKeyboardFocusable] == true, desk.Focusable) | stateIf(p[uia.HasKeyboardFocus] == true, desk.Focused) |
		stateIf(p[uia.ToggleState] == on || isRadio && p[uia.IsSelected] == true, desk.Checked) |
		stateIf(p[uia.ToggleState] == mixed, desk.Indeterminate) | stateIf(!isRadio && p[uia.IsSelected] == true, desk.Selected) |
		stateIf(expands, desk.Expandable) | stateIf(expands && expansion != collapsed, desk.Expanded) |
		stateIf(n.HoldsText && !isReadOnly, desk.Editable) | stateIf(n.HoldsText && isReadOnly, desk.ReadOnly) |
		stateIf(n.HoldsText && (p.Int(uia.ControlType) == typeDocument || strings.ContainsAny(p.Text(uia.Value), "\r\n")), desk.MultiLine)
	if number, ok := p[uia.RangeValue].(float64); ok {
		n.Number = &number
	}
	if n.Is(desk.RoleComboBox) {
		n.Choice = p.Text(uia.Value)
	}
}

func (e *element) Refresh(ctx context.Context, n *desk.Node) error {
	p, err := e.current(ctx)
	if err == nil {
		e.apply(n, p)
	}
	return err
}

func (e *element) current(ctx context.Context) (uia.Properties, error) {
	if !e.h.Exists() {
		return nil, desk.ErrStale
	}
	return e.Current(ctx)
}

func (e *element) Name(ctx context.Context, _ *desk.Node) (string, error) {
	p, err := e.current(ctx)
	return p.Text(uia.Name), err
}

func (e *element) Focus(ctx context.Context, _ *desk.Node) error { return e.Element.Focus(ctx) }

func (e *element) ScrollIntoView(ctx context.Context, _ *desk.Node) error {
	return e.Element.ScrollIntoView(ctx)
}

// Text takes the caret to be at the end, where the element does not tell.
func (e *element) Text(ctx context.Context, _ *desk.Node, masked bool) (desk.Text, error) {
	p, err := e.current(ctx)
	if err != nil {
		return desk.Text{}, err
	}
	value, hasValue := p[uia.Value].(string)
	count := func(text string) int { return utf8.RuneCountInString(plainBreaks(text)) }
	if p[uia.HasText] == true && !masked {
		d, err := e.Document(ctx, maxText)
		// An empty field may give its placeholder as its text.
		if err == nil && d.HasCaret && (!hasValue || plainBreaks(value) == plainBreaks(d.Text)) {
			return desk.Text{Content: plainBreaks(d.Text), SelStart: count(d.ToStart), SelEnd: count(d.ToEnd), Caret: count(d.ToEnd)}, nil
		}
		if !hasValue {
			if err != nil {
				return desk.Text{}, err
			}
			value, hasValue = d.Text, true
		}
	}
	if !hasValue {
		return desk.Text{}, desk.ErrUnsupported
	}
	end := count(value)
	if masked {
		value = strings.Repeat(desk.Bullet, end)
	}
	return desk.Text{Content: plainBreaks(value), Caret: end, SelStart: end, SelEnd: end}, nil
}

func (e *element) Number(ctx context.Context, _ *desk.Node) (float64, error) {
	p, err := e.current(ctx)
	number, ok := p[uia.RangeValue].(float64)
	if err == nil && !ok {
		err = desk.ErrUnsupported
	}
	return number, err
}

func (e *element) Range(ctx context.Context, _ *desk.Node) (least, most float64, err error) {
	p, err := e.current(ctx)
	least, _ = p[uia.RangeMinimum].(float64)
	most, _ = p[uia.RangeMaximum].(float64)
	return least, most, err
}

func (e *element) SetNumber(ctx context.Context, _ *desk.Node, v float64) error {
	return e.Element.SetNumber(ctx, v)
}
