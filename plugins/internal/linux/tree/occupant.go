package tree

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A page may fill the same objects with other rows as a list scrolls, sorts or shrinks. So its refs hold a
// hash of what an element is called, and, where several are called the same, of a text of its row.

// givePageRefs replaces the refs of what a page may recycle, and of runs, which have no object of their own.
func (w *walker) givePageRefs() {
	if !w.profile.LazyPages && !w.sawPage {
		return
	}
	o := newOccupants(w.reading, readRenames(w.app))
	sought, _ := parseRef(w.sought)
	var candidates []*desk.Node
	for _, root := range w.reading.Roots {
		for n := range root.All() {
			if occupant := o.of(n); occupant != "" || isRun(n) {
				n.Ref, n.Slot = w.refWith(n, occupant), n.ID+w.runKey(n)
			}
			if w.sought != "" && n.ID == sought.path() && n.Traits.Scripted {
				candidates = append(candidates, n)
			}
		}
	}
	for _, n := range candidates {
		if slices.ContainsFunc(append(o.all(n), ""), func(occupant string) bool { return w.refWith(n, occupant) == w.sought }) {
			n.Ref = w.sought
			return
		}
	}
	if w.Renamed && len(candidates) > 0 && mayBeRecycled(candidates[0]) {
		candidates[0].Ref = w.sought
	}
}

func (w *walker) refWith(n *desk.Node, occupant string) string {
	return refOf(w.app, n, numbered, w.runKey(n)+occupant)
}

func (w *walker) runKey(n *desk.Node) string {
	if !isRun(n) {
		return ""
	}
	return "#" + strconv.Itoa(w.runIndex[n])
}

// occupants works that out for the nodes of one reading.
type occupants struct {
	renamed    renames
	lookAlikes map[look][]*desk.Node
	rows       map[look]*rows // made on demand
}

type look struct {
	role desk.Role
	name string
}

// rows describes those in which some look-alikes stand.
type rows struct {
	members map[*desk.Node]int // how many of the look-alikes each ancestor holds
	texts   map[string]int     // how many rows have each text
}

func newOccupants(r *desk.Reading, renamed renames) *occupants {
	o := &occupants{renamed: renamed, lookAlikes: map[look][]*desk.Node{}, rows: map[look]*rows{}}
	for _, root := range r.Roots {
		for n := range root.All() {
			if mayBeRecycled(n) {
				o.lookAlikes[o.lookOf(n)] = append(o.lookAlikes[o.lookOf(n)], n)
			}
		}
	}
	return o
}

func mayBeRecycled(n *desk.Node) bool {
	switch {
	case !n.Traits.Scripted, n.Is(desk.RoleDocumentWeb, desk.RoleTable, desk.RoleTreeTable, desk.RoleListBox):
		return false
	case n.Is(desk.RoleStatic, desk.RoleHeading, desk.RoleImage):
		return isInRepeatedPart(n) // other text, such as a status, is expected to change
	}
	return n.IsControl() || n.IsField() || n.Is(desk.RoleTableCell, desk.RoleTableRow, desk.RoleListItem, desk.RoleArticle)
}

// isInRepeatedPart reports whether a near ancestor of n stands between others of its shape.
func isInRepeatedPart(n *desk.Node) bool {
	const near, repeated, enough = 3, 4, 12
	for i, part := 0, n.Parent; i < near && part.Parent != nil && part.Traits.Scripted; i, part = i+1, part.Parent {
		alike, siblings := 0, part.Parent.Children
		for _, sibling := range siblings[:min(len(siblings), enough)] {
			if sibling.Role == part.Role && len(sibling.Children) == len(part.Children) {
				alike++
			}
		}
		if alike >= repeated {
			return true
		}
	}
	return false
}

func (o *occupants) lookOf(n *desk.Node) look {
	return look{n.Role, o.renamed.original(n)}
}

// of is the occupant that a new ref to n holds; empty for a node that needs none.
func (o *occupants) of(n *desk.Node) string {
	if !mayBeRecycled(n) {
		return ""
	}
	like := o.lookOf(n)
	if len(o.lookAlikes[like]) < 2 {
		return occupant(like, "")
	}
	rows := o.rowsOf(like)
	for _, text := range rows.textsOf(n) {
		if rows.texts[text] == 1 {
			return occupant(like, text)
		}
	}
	return occupant(like, "")
}

// all lists the occupants that a ref to n may hold. It may be from a reading that showed other neighbours.
func (o *occupants) all(n *desk.Node) (all []string) {
	like := o.lookOf(n)
	if !slices.Contains(o.lookAlikes[like], n) { // in this reading it is not seen to be one of many
		o.lookAlikes[like] = append(o.lookAlikes[like], n)
		delete(o.rows, like)
	}
	for _, text := range append([]string{""}, o.rowsOf(like).textsOf(n)...) {
		all = append(all, occupant(like, text))
	}
	return all
}

func occupant(like look, rowText string) string { return like.name + "\n" + rowText }

func (o *occupants) rowsOf(like look) *rows {
	if r := o.rows[like]; r != nil {
		return r
	}
	r := &rows{members: map[*desk.Node]int{}, texts: map[string]int{}}
	for _, n := range o.lookAlikes[like] {
		for ; n != nil; n = n.Parent {
			r.members[n]++
		}
	}
	for _, n := range o.lookAlikes[like] {
		for _, text := range slices.Compact(slices.Sorted(slices.Values(r.textsOf(n)))) {
			r.texts[text]++
		}
	}
	o.rows[like] = r
	return r
}

// textsOf lists the texts of n's row, which is the most that holds none of its look-alikes.
// Where they are siblings and say nothing themselves, it is the sibling before.
func (r *rows) textsOf(n *desk.Node) (texts []string) {
	row := n
	for row.Parent.Traits.Scripted && r.members[row.Parent] <= 1 {
		row = row.Parent
	}
	if i := slices.Index(row.Parent.Children, row); row == n && len(n.Children) == 0 && i > 0 {
		row = row.Parent.Children[i-1]
	}
	for each := range row.All() {
		if text := strings.TrimSpace(cmp.Or(each.Name, each.Choice)); text != "" && each != n && len(each.Children) == 0 {
			texts = append(texts, text)
		}
	}
	return texts
}
