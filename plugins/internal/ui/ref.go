package ui

import (
	"fmt"
	"hash/fnv"
	"image"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// A ref is an element's own identity, so any process can resolve it and no table is kept. It is the
// application's number on the bus, the object's number in the application, and two characters that
// hold the kind of ref and a checksum. The bus never reuses an application's number. The checksum
// covers the bus's own id, so a ref from another desktop, or one mistyped, leads nowhere.
type ref struct {
	app    string // its name on the bus
	kind   refKind
	object uint64
	place  image.Point // of a sheet's cell
}

type refKind uint64

const (
	numbered  refKind = iota // the object's path ends in its number
	hashed                   // it does not (GTK 4): the number is a hash, and the object must be searched for
	rowOfCell                // the row that the numbered cell begins
	sheetCell                // a place in the numbered sheet, whose cells are made anew for each question
	refKinds
)

const (
	numberedPaths = "/org/a11y/atspi/accessible/"
	qtFirstNumber = 1 << 31
	hashes        = 36 * 36 * 36 * 36 * 36 * 36
)

func (t *tree) refOf(it *item) string {
	n, r := it.node, ref{app: t.app.Name}
	path := n.path
	if n.isSheetCell() {
		r.kind, r.place, path = sheetCell, *n.place, n.parent.path
	} else if it.role == "row" && !n.is(atspi.RoleTableRow) {
		r.kind = rowOfCell
	}
	number, err := strconv.ParseUint(strings.TrimPrefix(path, numberedPaths), 10, 32)
	switch {
	case err != nil:
		r.kind, r.object = hashed, checksum(path, r.kind, r.place)%hashes
	case number >= qtFirstNumber:
		r.object = (number-qtFirstNumber)*2 + 1
	default:
		r.object = number * 2
	}
	return r.encode(checksum(t.app.BusID, r.app, path, r.place, t.occupant(it)))
}

// occupant tells apart the elements that one object stands for in turn. Qt hands its last number
// out again, and its tabs and cells are positions; GTK 4's lists refill their rows as they scroll.
func (t *tree) occupant(it *item) string {
	n := it.node
	switch {
	case t.toolkit == Qt && n.is(atspi.RolePageTab, atspi.RoleTableCell, atspi.RoleListItem, atspi.RoleTreeItem):
		return strings.TrimPrefix(n.name, "*")
	case t.toolkit == Qt && !n.holdsText():
		return strconv.Itoa(int(n.role))
	case t.toolkit == GTK4:
		if row := n.closest(atspi.RoleListItem, atspi.RoleTableRow); row != nil {
			if label := row.find(func(n *node) bool { return n.is(atspi.RoleLabel) }); label != nil {
				return label.name
			}
		}
	}
	return ""
}

func checksum(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return h.Sum64() >> 8
}

func (r ref) encode(sum uint64) string {
	app, _ := strconv.ParseUint(r.app[strings.IndexByte(r.app, '.')+1:], 10, 32)
	s := delimited(app)
	if r.kind == sheetCell {
		s += delimited(uint64(r.place.X)) + delimited(uint64(r.place.Y))
	}
	const twoCharacters = 36 * 36
	tail := sum%(twoCharacters/uint64(refKinds))*uint64(refKinds) + uint64(r.kind)
	return s + strconv.FormatUint(r.object, 36) + strconv.FormatUint(twoCharacters+tail, 36)[1:]
}

// delimited writes a number so that its end shows: a digit for each 26 times ten, then a letter.
func delimited(n uint64) string {
	s := string(rune('a' + n%26))
	if n >= 26 {
		s = strconv.FormatUint(n/26, 10) + s
	}
	return s
}

func cutDelimited(s string) (n int, rest string, ok bool) {
	rest = strings.TrimLeft(s, "0123456789")
	high, err := strconv.ParseUint("0"+s[:len(s)-len(rest)], 10, 24)
	if err != nil || rest == "" || rest[0] < 'a' || rest[0] > 'z' {
		return 0, "", false
	}
	return int(high)*26 + int(rest[0]-'a'), rest[1:], true
}

// bareRef takes a ref as models copy it, with or without the brackets around it.
func bareRef(s string) string {
	return strings.ToLower(strings.TrimPrefix(strings.Trim(s, "[] "), "ref="))
}

func parseRef(s string) (r ref, ok bool) {
	if len(s) < 4 {
		return r, false
	}
	tail, err := strconv.ParseUint(s[len(s)-2:], 36, 16)
	app, s, ok := cutDelimited(s[:len(s)-2])
	r.app, r.kind = ":1."+strconv.Itoa(app), refKind(tail)%refKinds
	if ok && r.kind == sheetCell {
		if r.place.X, s, ok = cutDelimited(s); ok {
			r.place.Y, s, ok = cutDelimited(s)
		}
	}
	if !ok || err != nil {
		return r, false
	}
	r.object, err = strconv.ParseUint(s, 36, 40)
	return r, err == nil
}

// path is the object's, unless the ref is hashed.
func (r ref) path() string {
	return numberedPaths + strconv.FormatUint(r.object/2+r.object%2*qtFirstNumber, 10)
}
