package atspi

import (
	"image"
	"strings"
	"unicode/utf16"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/dbuswire"
)

type (
	args   = dbuswire.Args
	reader = dbuswire.Reader
)

const (
	prefix       = "org.a11y.atspi."
	accessible   = prefix + "Accessible"
	action       = prefix + "Action"
	application  = prefix + "Application"
	collection   = prefix + "Collection"
	component    = prefix + "Component"
	editableText = prefix + "EditableText"
	selection    = prefix + "Selection"
	table        = prefix + "Table"
	text         = prefix + "Text"
	value        = prefix + "Value"
	properties   = "org.freedesktop.DBus.Properties"
)

// Question is a method call whose answer is a T.
type Question[T any] struct {
	iface, member string
	args          args
	signature     string // of the answer; empty if decode checks it
	decode        func(*reader) T
}

func method[T any](iface, member string, a args, signature string, decode func(*reader) T) Question[T] {
	return Question[T]{iface, member, a, signature, decode}
}

func command(iface, member string, a args) Question[bool] {
	// Some toolkits answer with nothing where the protocol has a boolean.
	return method(iface, member, a, "", func(r *reader) bool { return r.Signature != "b" || r.Bool() })
}

func property[T any](iface, name, signature string, decode func(*reader) T) Question[T] {
	return method(properties, "Get", args{}.String(iface).String(name), "v", func(r *reader) T {
		if r.Variant() != signature {
			r.Failed = true
		}
		return decode(r)
	})
}

func stringProperty(iface, name string) Question[string] {
	return property(iface, name, "s", (*reader).String)
}

func intProperty(iface, name string) Question[int] {
	return property(iface, name, "i", (*reader).Int32)
}

// Object names an accessible object. The zero value is none.
type Object struct{ App, Path string }

func readObject(r *reader) Object {
	r.Struct()
	o := Object{App: r.String(), Path: r.String()}
	if !validPath(o.Path) || strings.HasSuffix(o.Path, "/null") {
		return Object{}
	}
	return o
}

// validPath guards against a path that would make the peer hang up when it is sent back.
func validPath(path string) bool { return strings.HasPrefix(path, "/") }

func readObjects(r *reader) (objects []Object) {
	r.Array('(', func() {
		if o := readObject(r); o.Path != "" {
			objects = append(objects, o)
		}
	})
	return objects
}

func readStates(r *reader) desk.States {
	var bits uint64
	shift := 0
	r.Array('u', func() { bits |= uint64(r.Uint32()) << shift; shift += 32 })
	return statesOf(bits)
}

func readRole(r *reader) desk.Role { return roleOf(r.Uint32()) }

func readInterfaces(r *reader) (set Interfaces) {
	r.Array('s', func() {
		switch string(r.Bytes()) {
		case action:
			set |= HasAction
		case collection:
			set |= HasCollection
		case editableText:
			set |= HasEditableText
		case selection:
			set |= HasSelection
		case table:
			set |= HasTable
		case text:
			set |= HasText
		case value:
			set |= HasValue
		}
	})
	return set
}

// Name is the object's own name.
func Name() Question[string] { return stringProperty(accessible, "Name") }

// Description is usually the tooltip.
func Description() Question[string] { return stringProperty(accessible, "Description") }

// Parent is the object above.
func Parent() Question[Object] { return property(accessible, "Parent", "(so)", readObject) }

// ChildCount is cheap where Children may not be.
func ChildCount() Question[int] { return intProperty(accessible, "ChildCount") }

// Children lists every child. A spreadsheet has billions: see desk.ManagesDescendants.
func Children() Question[[]Object] {
	return method(accessible, "GetChildren", args{}, "a(so)", readObjects)
}

// Child is one of the children.
func Child(index int) Question[Object] {
	return method(accessible, "GetChildAtIndex", args{}.Int32(index), "(so)", readObject)
}

// Index is the object's place among its parent's children.
func Index() Question[int] {
	return method(accessible, "GetIndexInParent", args{}, "i", (*reader).Int32)
}

// GetRole is the kind of object.
func GetRole() Question[desk.Role] { return method(accessible, "GetRole", args{}, "u", readRole) }

// GetStates is the object's state set.
func GetStates() Question[desk.States] {
	return method(accessible, "GetState", args{}, "au", readStates)
}

// GetInterfaces says which further questions the object takes.
func GetInterfaces() Question[Interfaces] {
	return method(accessible, "GetInterfaces", args{}, "as", readInterfaces)
}

// Attributes are toolkit-defined, such as "placeholder-text" and "xml-roles".
func Attributes() Question[map[string]string] {
	return method(accessible, "GetAttributes", args{}, "a{ss}", func(r *reader) map[string]string {
		m := map[string]string{}
		r.Array('{', func() { key := r.String(); m[key] = r.String() })
		return m
	})
}

// DocumentAttributes are those of a document as a whole, such as its address.
func DocumentAttributes() Question[map[string]string] {
	q := Attributes()
	q.iface = prefix + "Document"
	return q
}

// Labels lists the objects that label this one.
func Labels() Question[[]Object] { return related(2) }

// FlowsTo gives the paragraph that follows this one.
func FlowsTo() Question[[]Object] { return related(10) }

// FlowsFrom gives the paragraph before this one.
func FlowsFrom() Question[[]Object] { return related(11) }

// Embedded lists the documents that a browser's window shows.
func Embedded() Question[[]Object] { return related(13) }

func related(relation uint32) Question[[]Object] {
	return method(accessible, "GetRelationSet", args{}, "a(ua(so))", func(r *reader) (objects []Object) {
		r.Array('(', func() {
			if kind, targets := r.Uint32(), readObjects(r); kind == relation {
				objects = append(objects, targets...)
			}
		})
		return objects
	})
}

// Matching lists up to limit (0: all) children that have all the given states, or with deep such
// descendants. The application does the filtering. It needs HasCollection.
func Matching(states desk.States, limit int, deep bool) Question[[]Object] {
	const all, canonicalOrder = 1, 1
	rule := args{}.Struct(func(a args) args {
		bits := bitsOf(states)
		a = a.Int32s(uint32(bits), uint32(bits>>32)).Int32(all)
		return a.Empty("{ss}").Int32(all).Int32s().Int32(all).Empty("s").Int32(all).Bool(false)
	})
	return method(collection, "GetMatches", rule.Uint32(canonicalOrder).Int32(limit).Bool(deep), "a(so)", readObjects)
}

// Space is what coordinates are measured from.
type Space uint32

// The spaces.
const (
	OnScreen Space = iota
	InWindow
)

// Extents is the object's box; empty if it has none.
func Extents(space Space) Question[image.Rectangle] {
	return method(component, "GetExtents", args{}.Uint32(uint32(space)), "(iiii)", readBox)
}

// RangeExtents is the box of the characters from start up to end, on the screen.
func RangeExtents(start, end int) Question[image.Rectangle] {
	return method(text, "GetRangeExtents", args{}.Int32(start).Int32(end).Uint32(uint32(OnScreen)), "iiii", readBox)
}

func readBox(r *reader) image.Rectangle {
	const absurd = 1 << 30 // GTK 3 puts what is not drawn at the smallest integer
	x, y, w, h := r.Int32(), r.Int32(), r.Int32(), r.Int32()
	if x < -absurd || y < -absurd || w < 0 || h < 0 {
		return image.Rectangle{}
	}
	return image.Rect(x, y, x+w, y+h)
}

// At is the child, or in some toolkits the descendant, at a point.
func At(p image.Point, space Space) Question[Object] {
	return method(component, "GetAccessibleAtPoint", args{}.Int32(p.X).Int32(p.Y).Uint32(uint32(space)), "(so)", readObject)
}

// GrabFocus asks for the keyboard focus.
func GrabFocus() Question[bool] { return command(component, "GrabFocus", args{}) }

// ScrollIntoView asks for the object to be shown anywhere in its viewport.
func ScrollIntoView() Question[bool] {
	const anywhere = 6
	return command(component, "ScrollTo", args{}.Uint32(anywhere))
}

// ScrollToPoint asks for the object's corner to be brought to a point of the screen.
func ScrollToPoint(p image.Point) Question[bool] {
	return command(component, "ScrollToPoint", args{}.Uint32(uint32(OnScreen)).Int32(p.X).Int32(p.Y))
}

// ActionCount is the number of actions.
func ActionCount() Question[int] { return intProperty(action, "NActions") }

// ActionName is the untranslated name of an action.
func ActionName(index int) Question[string] {
	return method(action, "GetName", args{}.Int32(index), "s", (*reader).String)
}

// DoAction runs an action.
func DoAction(index int) Question[bool] { return command(action, "DoAction", args{}.Int32(index)) }

// Text is the characters from start up to end.
func Text(start, end int) Question[string] {
	return method(text, "GetText", args{}.Int32(start).Int32(end), "s", (*reader).String)
}

// Character asks for one character of the text, in the toolkit's units.
func Character(offset int) Question[int] {
	return method(text, "GetCharacterAtOffset", args{}.Int32(offset), "i", (*reader).Int32)
}

// TextLength counts characters.
func TextLength() Question[int] { return intProperty(text, "CharacterCount") }

// Caret is the caret's offset in characters.
func Caret() Question[int] { return intProperty(text, "CaretOffset") }

// SetCaret moves the caret.
func SetCaret(offset int) Question[bool] {
	return command(text, "SetCaretOffset", args{}.Int32(offset))
}

// SelectionCount is the number of selected ranges of text.
func SelectionCount() Question[int] {
	return method(text, "GetNSelections", args{}, "i", (*reader).Int32)
}

// SelectedRange is the first selected range of text.
func SelectedRange() Question[[2]int] {
	return method(text, "GetSelection", args{}.Int32(0), "ii", func(r *reader) [2]int {
		a, b := r.Int32(), r.Int32()
		return [2]int{min(a, b), max(a, b)}
	})
}

// AddRange selects text where none is selected.
func AddRange(start, end int) Question[bool] {
	return command(text, "AddSelection", args{}.Int32(start).Int32(end))
}

// SetRange changes the selected range.
func SetRange(start, end int) Question[bool] {
	return command(text, "SetSelection", args{}.Int32(0).Int32(start).Int32(end))
}

// SetText replaces the whole text.
func SetText(s string) Question[bool] {
	return command(editableText, "SetTextContents", args{}.String(s))
}

// InsertText inserts s. GTK takes its length in bytes, and Qt in UTF-16 units.
func InsertText(offset int, s string, inUTF16 bool) Question[bool] {
	length := len(s)
	if inUTF16 {
		length = len(utf16.Encode([]rune(s)))
	}
	return command(editableText, "InsertText", args{}.Int32(offset).String(s).Int32(length))
}

// DeleteText removes the characters from start up to end.
func DeleteText(start, end int) Question[bool] {
	return command(editableText, "DeleteText", args{}.Int32(start).Int32(end))
}

// Number is the value of a slider or the like.
func Number() Question[float64] { return property(value, "CurrentValue", "d", (*reader).Float64) }

// Minimum is the least Number.
func Minimum() Question[float64] { return property(value, "MinimumValue", "d", (*reader).Float64) }

// Maximum is the greatest Number.
func Maximum() Question[float64] { return property(value, "MaximumValue", "d", (*reader).Float64) }

// SetNumber changes the Number.
func SetNumber(v float64) Question[bool] {
	return command(properties, "Set", args{}.String(value).String("CurrentValue").Float64Variant(v))
}

// SelectedChild is the first selected child.
func SelectedChild() Question[Object] {
	return method(selection, "GetSelectedChild", args{}.Int32(0), "(so)", readObject)
}

// SelectChild selects the child at an index.
func SelectChild(index int) Question[bool] {
	return command(selection, "SelectChild", args{}.Int32(index))
}

// Rows counts a table's rows.
func Rows() Question[int] { return intProperty(table, "NRows") }

// Columns counts a table's columns.
func Columns() Question[int] { return intProperty(table, "NColumns") }

// Cell is a table's cell.
func Cell(row, column int) Question[Object] {
	return method(table, "GetAccessibleAt", args{}.Int32(row).Int32(column), "(so)", readObject)
}

// ColumnHeader is the heading of a table's column.
func ColumnHeader(column int) Question[Object] {
	return method(table, "GetColumnHeader", args{}.Int32(column), "(so)", readObject)
}

// RowOf is the row of the table's child at an index.
func RowOf(index int) Question[int] {
	return method(table, "GetRowAtIndex", args{}.Int32(index), "i", (*reader).Int32)
}
