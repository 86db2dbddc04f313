package desk

import (
	"image"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Node is one object of a window's tree, as its application described it.
type Node struct {
	// ID is the backend's name for the object. Only the backend knows what it is made of.
	ID string
	// Ref finds the object again, from any process, and never comes to mean another.
	Ref string
	// Slot is the same for all that the node's object stands for in turn, where Ref is not; else empty.
	Slot string `json:",omitempty"`
	// RowRef is the ref of the row that the node begins, in a Grid whose rows are no objects.
	RowRef string `json:",omitempty"`

	Parent   *Node   `json:"-"`
	Children []*Node `json:"-"`
	// Traits are those of what draws the node: its toolkit, or the page that it is in. Never nil.
	Traits *Traits `json:"-"`

	Role        Role
	States      States
	Name        string            `json:",omitempty"`
	Description string            `json:",omitempty"`
	Attributes  map[string]string `json:",omitempty"` // by their HTML or ARIA names, such as "placeholder"
	Labels      []string          `json:",omitempty"` // the IDs of the nodes that label it

	HoldsText bool     `json:",omitempty"` // its text is a value that someone typed or may type
	Text      string   `json:",omitempty"` // the start of its text; never a password's
	Length    int      `json:",omitempty"` // of its whole text, in the toolkit's units
	Number    *float64 `json:",omitempty"`
	Toggles   bool     `json:",omitempty"` // a cell that is drawn as a check box
	Choice    string   `json:",omitempty"` // a combo box's current option

	Box  image.Rectangle `json:",omitzero"` // on the screen; empty if it has none, or was not read
	Clip image.Rectangle `json:",omitzero"` // what its scrolling ancestors let through
	// Raw is the box as the application gave it, and Shift leads from there to the screen. Only the backend uses them.
	Raw   image.Rectangle `json:"-"`
	Shift image.Point     `json:"-"`
	// Inner is what the children's Raw boxes cover, from the corner of Raw. Only for Traits.RoughBoxes.
	Inner image.Rectangle `json:"-"`
	// Span is the part of its object's text that a run of text is, if it is no object itself. It too is the backend's.
	Span [2]int `json:"-"`

	// Listed means that its parent lists it, and not only that a ref or a neighbour leads to it.
	Listed bool `json:"-"`

	Popup     bool `json:",omitempty"` // in an open menu or drop-down list
	Offscreen bool `json:",omitempty"` // scrolled out of view
	Hidden    bool `json:",omitempty"` // not shown, and read only because a ref leads to it

	Grid  *Grid        `json:",omitempty"` // of a table that is read by rows
	Place *image.Point `json:",omitempty"` // of a cell in its parent's Grid: column and row
	More  int          `json:",omitempty"` // children that were left out
}

// Grid is a table or list whose cells are made on demand, and so are read in part.
type Grid struct {
	AsIcons       bool `json:",omitempty"` // its cells may stand side by side, each with its name at the bottom
	Rows, Columns int
	HeaderHeight  int    `json:"-"`          // in pixels; 0 without a header
	Searched      int    `json:",omitempty"` // rows that were searched for ReadOptions.Search
	Untold        bool   `json:",omitempty"` // a sheet tells no cell's text, as while a formula is being edited
	InView        string `json:",omitempty"` // a sheet's cells in view, such as "A1:M30"
}

// HeaderRow is the row in the Place of a column's header.
const HeaderRow = -1

// NameBox describes the field of a spreadsheet that shows the cursor's address.
const NameBox = "Name Box"

// Embedded stands in a text for a child node.
const Embedded = "\ufffc"

// Is reports whether n has one of the roles. A nil node has none.
func (n *Node) Is(roles ...Role) bool { return n != nil && slices.Contains(roles, n.Role) }

// Lineage is n's ancestors from the top down, and n.
func (n *Node) Lineage() []*Node {
	if n == nil {
		return nil
	}
	return append(n.Parent.Lineage(), n)
}

// Within reports whether n is ancestor, or lies below it.
func (n *Node) Within(ancestor *Node) bool {
	for ; n != nil; n = n.Parent {
		if n == ancestor {
			return true
		}
	}
	return false
}

// Closest is n or its nearest ancestor with one of the roles, or nil.
func (n *Node) Closest(roles ...Role) *Node {
	for ; n != nil; n = n.Parent {
		if n.Is(roles...) {
			return n
		}
	}
	return nil
}

// Page is the outermost web page that n is, or is in; or nil.
func (n *Node) Page() (page *Node) {
	for ; n != nil; n = n.Parent {
		if n.Is(RoleDocumentWeb) {
			page = n
		}
	}
	return page
}

// IsPutAside reports whether a page has moved n so far to the left that no scrolling leads there.
func (n *Node) IsPutAside() bool { return n.Box.Max.X < n.Page().Box.Min.X-1000 }

// IsProxy reports whether n is the unseen field that takes the keys of an editor which draws its
// text itself. It may hold none of that text, or a part. Its Box must have been read.
func (n *Node) IsProxy() bool {
	return n.Traits.Scripted && n.HoldsText && n.States.Has(MultiLine) && n.Box.Dx() <= 2
}

// All is n and its descendants, each before its children.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if yield(n) {
			n.Find(func(below *Node) bool { return !yield(below) })
		}
	}
}

// Find is the first of n's descendants that fits, or nil.
func (n *Node) Find(fits func(*Node) bool) *Node {
	for _, child := range n.Children {
		if fits(child) {
			return child
		}
		if found := child.Find(fits); found != nil {
			return found
		}
	}
	return nil
}

// HoldsNumber reports whether n's value is a number.
func (n *Node) HoldsNumber() bool {
	return n.Is(RoleSlider, RoleDial, RoleSpinButton, RoleProgressBar, RoleLevelBar)
}

// IsField reports whether n holds a value, and so may have a label beside it.
func (n *Node) IsField() bool {
	if n.HoldsText && !n.Is(RoleParagraph) {
		return true
	}
	return n.HoldsNumber() || n.Is(RoleComboBox, RoleDateEditor, RoleCalendar, RoleCheckBox, RoleSwitch, RoleToggleButton,
		RoleTable, RoleTreeTable, RoleListBox)
}

// IsControl reports whether n is something that a person operates.
func (n *Node) IsControl() bool {
	switch n.Role {
	case RoleButton, RoleToggleButton, RolePushButtonMenu, RoleCheckBox, RoleSwitch, RoleRadioButton, RoleComboBox,
		RoleSpinButton, RoleSlider, RoleDial, RoleDateEditor, RoleLink, RolePageTab, RoleTreeItem,
		RoleCheckMenuItem, RoleRadioMenuItem, RoleMenuItem:
		return true
	case RoleTableCell:
		return n.Toggles
	case RoleMenu: // one object may be both a submenu and the item that opens it
		return n.Name != "" && (n.Parent.Is(RoleMenuBar, RoleMenu) || n.IsInButtonMenu())
	case RoleListItem:
		return n.Parent.Is(RoleListBox) || n.Closest(RoleComboBox) != nil
	}
	return false
}

// IsCanvas reports whether n shows, and says that its application draws all that is in it.
func (n *Node) IsCanvas() bool {
	isOwnWidget := n.Is(RolePanel) && n.Traits.DrawsInPanels && n.States.Has(Focusable)
	return (n.Is(RoleCanvas, RoleDrawingArea) || isOwnWidget) && len(n.Children) == 0 && !n.Offscreen && !n.Hidden
}

// IsInButtonMenu reports whether n is an item of a menu that has no object, and hangs from a button.
func (n *Node) IsInButtonMenu() bool {
	return n.Parent.Is(RoleToggleButton) && !n.Traits.TextRuns && n.Is(RoleMenu, RoleMenuItem, RoleCheckMenuItem, RoleRadioMenuItem)
}

// IsInPopover reports whether n is in a bubble that is drawn inside its window, and closes when it is left.
func (n *Node) IsInPopover() bool {
	return slices.ContainsFunc(n.Lineage(), func(above *Node) bool { return above.Is(RolePanel) && above.States.Has(Modal) })
}

// IsToggle reports whether n is something that a click switches.
func (n *Node) IsToggle() bool {
	return n.Is(RoleCheckBox, RoleRadioButton, RoleToggleButton, RoleSwitch)
}

// IsMarkOfTab reports whether n is a tab of which only a mark beside its title is told, such as the star for unsaved changes.
func (n *Node) IsMarkOfTab() bool {
	const narrowestIcon = 16
	hasWords := strings.ContainsFunc(n.Name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	return n.Is(RolePageTab) && !hasWords && n.Box.Dx() < narrowestIcon
}

// IsChecked reports whether n is ticked, or is a button that stays down.
func (n *Node) IsChecked() bool {
	pressed := n.States.Has(Pressed) && n.Is(RoleButton, RoleToggleButton)
	return pressed || n.States.Has(Checked)
}

// IsEditable reports whether n's text may be changed.
func (n *Node) IsEditable() bool { return n.States.Has(Editable) && !n.States.Has(ReadOnly) }

// IsDisabled reports whether n takes no input.
func (n *Node) IsDisabled() bool { return !n.States.Has(Sensitive | Enabled) }

// IsSheet reports whether n is a spreadsheet's table.
func (n *Node) IsSheet() bool { return n.Is(RoleTable) && n.Parent.Is(RoleDocumentSpreadsheet) }

// IsSheetCell reports whether n is a cell of a spreadsheet.
func (n *Node) IsSheetCell() bool { return n.Place != nil && n.Parent.IsSheet() }

// IsShape reports whether n is a slide's shape, whose paragraphs make one text.
func (n *Node) IsShape() bool { return n.Is(RoleText) && n.Closest(RoleDocumentPresentation) != nil }

// IsListButton reports whether n is a drop-down that is no more than a button while it is closed.
func (n *Node) IsListButton() bool {
	return n.Traits.ListButtons && n.Is(RoleComboBox) && len(n.Children) == 0 && n.Choice == ""
}

// Address names a sheet's cell, such as B7 for column 1 and row 6.
func Address(place image.Point) string {
	name := strconv.Itoa(place.Y + 1)
	for column := place.X + 1; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

// ParseAddress is the inverse of Address. It also takes the name of a cell's editor, "Cell B7".
func ParseAddress(name string) (place image.Point, ok bool) {
	name = strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), "CELL ")
	digits := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	letters := name[:len(name)-len(digits)]
	if letters == "" || len(letters) > 3 {
		return place, false
	}
	row, err := strconv.ParseUint(digits, 10, 24)
	if err != nil || row == 0 {
		return place, false
	}
	for _, letter := range letters {
		place.X = 26*place.X + int(letter-'A') + 1
	}
	return image.Pt(place.X-1, int(row)-1), true
}

// Centre is the middle of a box.
func Centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// Area counts a box's pixels.
func Area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// InView reports whether enough of n shows to hit it: most of it, or a good part of one that is
// larger than its viewport.
func (n *Node) InView() bool { return !n.Offscreen && n.IsInClip() }

// IsInClip is InView by boxes alone.
func (n *Node) IsInClip() bool {
	const enough = 24
	shown := n.Box.Intersect(n.Clip)
	if shown.Empty() {
		return false
	}
	return shown.Dy() >= min(n.Box.Dy()*2/3, enough) && shown.Dx() >= min(n.Box.Dx()*2/3, enough)
}

// Fold removes the differences between texts that a reader does not see or care about.
func Fold(s string) string {
	s = strings.ReplaceAll(strings.ToLower(norm.NFC.String(s)), "…", "...")
	return strings.Join(strings.Fields(s), " ")
}
