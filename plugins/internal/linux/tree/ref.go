package tree

import (
	"crypto/sha256"
	"encoding/binary"
	"image"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// A ref is an element's own identity, so any process can resolve it and no table is kept. It is the
// application's number on the bus, the object's number in the application, and six characters that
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
	hashed                   // it does not: the number is a hash, and the object must be searched for
	rowOfCell                // the row that the numbered cell begins
	sheetCell                // a place in the numbered sheet or tree, whose cells are made anew for each question
	refKinds
)

const (
	numberedPaths = "/org/a11y/atspi/accessible/"
	highNumbers   = 1 << 31 // some toolkits count from here, and their refs should be short too
	hashes        = 36 * 36 * 36 * 36 * 36 * 36
	tailLength    = 6
	tails         = hashes // so a stale ref fits an object's next occupant once in 500 million times
)

// giveRefs sets the refs of n and all below it.
func (c *controls) giveRefs(n *desk.Node, inGrid bool) {
	n.Ref = refOf(c.app, n, numbered)
	if inGrid {
		n.RowRef = refOf(c.app, n, rowOfCell)
	}
	hasRows := n.Grid != nil && !n.IsSheet()
	for _, child := range n.Children {
		c.giveRefs(child, inGrid || hasRows)
	}
}

func refOf(app *atspi.App, n *desk.Node, kind refKind, occupant ...string) string {
	r, path := ref{app: app.Name, kind: kind}, n.ID
	if n.IsSheetCell() {
		r.kind, r.place, path = sheetCell, *n.Place, n.Parent.ID
	}
	if isFreshCell(n) {
		r.kind, r.place, path = sheetCell, freshPlace(*n.Place, kind), n.Parent.ID
		occupant = append(occupant, firstInRow(n).Name)
	}
	place := r.place.String()
	number, err := strconv.ParseUint(strings.TrimPrefix(path, numberedPaths), 10, 32)
	switch {
	case err != nil:
		r.kind, r.object = hashed, checksum(path, strconv.Itoa(int(r.kind)), place)%hashes
	case number >= highNumbers:
		r.object = (number-highNumbers)*2 + 1
	default:
		r.object = number * 2
	}
	return r.encode(checksum(app.BusID, r.app, path, place, toolkit.Of(n).Occupant(n)+strings.Join(occupant, "\n")))
}

// isFreshCell reports whether n is made anew for each question, as a sheet's cell is, and so goes by its place too.
func isFreshCell(n *desk.Node) bool {
	return n.Place != nil && n.Parent.Is(desk.RoleTree) && toolkit.Of(n).FreshTreeCells
}

// freshPlace is the place in the ref of such a cell, or of the row that it begins. It is never negative.
func freshPlace(p image.Point, kind refKind) image.Point {
	if kind == rowOfCell {
		p.X += maxColumns
	}
	return image.Pt(p.X, p.Y-desk.HeaderRow)
}

// placeOfFresh is the inverse of freshPlace.
func placeOfFresh(p image.Point) image.Point { return image.Pt(p.X%maxColumns, p.Y+desk.HeaderRow) }

func firstInRow(cell *desk.Node) *desk.Node {
	for _, other := range cell.Parent.Children {
		if other.Place != nil && *other.Place == image.Pt(0, cell.Place.Y) {
			return other
		}
	}
	return cell
}

func checksum(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

func (r ref) encode(sum uint64) string {
	app, _ := strconv.ParseUint(r.app[strings.IndexByte(r.app, '.')+1:], 10, 32)
	s := delimited(app)
	if r.kind == sheetCell {
		s += delimited(uint64(r.place.X)) + delimited(uint64(r.place.Y))
	}
	tail := sum%(tails/uint64(refKinds))*uint64(refKinds) + uint64(r.kind)
	return s + strconv.FormatUint(r.object, 36) + strconv.FormatUint(tails+tail, 36)[1:]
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

func parseRef(s string) (r ref, ok bool) {
	if len(s) < 2+tailLength {
		return r, false
	}
	tail, err := strconv.ParseUint(s[len(s)-tailLength:], 36, 32)
	app, s, ok := cutDelimited(s[:len(s)-tailLength])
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
	return numberedPaths + strconv.FormatUint(r.object/2+r.object%2*highNumbers, 10)
}
