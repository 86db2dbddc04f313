package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/internal/suggest"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// bare is a folded name without the punctuation or keyboard shortcut that may follow it.
func bare(name string) string {
	name = desk.Fold(name)
	for _, modifier := range []string{"ctrl+", "alt+", "shift+"} {
		for _, lead := range []string{" (", " "} {
			if before, _, ok := strings.Cut(name, lead+modifier); ok {
				name = before
			}
		}
	}
	if trimmed := strings.TrimRight(name, ".:*! "); trimmed != "" {
		return trimmed
	}
	return name
}

// Named lists the candidates that have a name: exactly, or failing that loosely. A part of a name
// is never enough, or "Save" would hit "Save As".
func Named(candidates []*Item, name string) []*Item {
	exact := strings.TrimSpace(name)
	folded, stripped := desk.Fold(name), bare(name)
	tiers := []func(string) bool{
		func(s string) bool { return s == exact },
		func(s string) bool { return desk.Fold(s) == folded },
		func(s string) bool { return bare(s) == stripped },
	}
	// A label or heading often repeats a control's name, and the control is what is meant.
	for _, controlsOnly := range []bool{true, false} {
		for _, fits := range tiers {
			found := Filter(candidates, func(it *Item) bool { return fits(it.Name) && (!controlsOnly || it.isOperable()) })
			if len(found) > 0 {
				return found
			}
		}
		isAlias := func(it *Item) bool { return slices.ContainsFunc(it.Aliases, tiers[1]) }
		if found := Filter(candidates, isAlias); len(found) > 0 {
			return found
		}
	}
	return nil
}

// Filter lists the items to keep.
func Filter(items []*Item, keep func(*Item) bool) (kept []*Item) {
	for _, it := range items {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	return kept
}

// Items lists all that the trees hold, in reading order.
func Items(trees ...*Tree) (all []*Item) {
	for _, t := range trees {
		all = slices.AppendSeq(all, t.Root.All())
	}
	return all
}

// Find lists the elements with a name and a role. Either may be empty.
func Find(trees []*Tree, name, role string) []*Item {
	found := Filter(Items(trees...), func(it *Item) bool { return RoleMatches(role, it.Role) })
	if name == "" {
		return found
	}
	if found = Named(found, name); len(found) > 0 {
		return found
	}
	return findInPixels(trees, name, role)
}

// A Use reports whether an item can do what was asked.
type Use func(*Item) bool

// Narrow keeps the items that fit each use in turn. A use that none fits rules out none.
func Narrow(items []*Item, uses ...Use) []*Item {
	for _, use := range uses {
		if fit := Filter(items, use); len(fit) > 0 {
			items = fit
		}
	}
	return items
}

// FindFor is Find and Narrow. Where only column headers have just that name, and are of no use,
// a field whose name is nearly the same is meant, as "Name:" is in a file chooser.
func FindFor(trees []*Tree, t Target, uses ...Use) []*Item {
	found := Find(trees, t.Name, t.Role)
	isOfUse := func(it *Item) bool { return it.Role != "columnheader" || len(uses) == 0 || uses[0](it) }
	if t.Role == "" && len(found) > 0 && !slices.ContainsFunc(found, isOfUse) {
		if fields := Named(Filter(Items(trees...), func(it *Item) bool { return it.Entry != nil }), t.Name); len(fields) > 0 {
			found = fields
		}
	}
	return Narrow(found, uses...)
}

// Enabled is the Use of any input.
func Enabled(it *Item) bool { return !it.Node.IsDisabled() && !it.Tree.Blocked }

// InPage is the Use of any action in a browser, whose own buttons have names that pages use too.
func InPage(it *Item) bool { return it.Node.Traits.Scripted }

// Pressable is the Use of a click: a field beside a button of its name is not what is meant.
func Pressable(it *Item) bool { return it.Entry == nil }

// Settable is the Use of a new value.
func Settable(it *Item) bool {
	switch {
	case it.OffersChoices():
		return true
	case it.Entry != nil:
		return it.IsEditable()
	case it.Role == "group":
		return it.Node.Find(func(n *desk.Node) bool { return n.Is(desk.RoleRadioButton) }) != nil
	}
	return it.Node.IsField() || it.Node.IsSheetCell() || it.Is("radio", "menuitemcheckbox", "menuitemradio", "list", "tree", "tablist")
}

// Closest lists the elements that a name which matched nothing may have been meant for.
func Closest(candidates []*Item, name string) []*Item {
	want := bare(name)
	var names []string
	for _, it := range candidates {
		names = append(names, bare(it.Name))
	}
	slip, ok := suggest.Closest(want, names)
	near := Filter(candidates, func(it *Item) bool { return ok && bare(it.Name) == slip })
	for i, it := range candidates {
		if overlap(names[i], want) && !slices.Contains(near, it) {
			near = append(near, it)
		}
	}
	return near
}

// overlap reports whether an element's name holds the wanted one, or is a telling part of it.
func overlap(has, want string) bool {
	if has == "" || want == "" {
		return false
	}
	return strings.Contains(has, want) || len(has) > 3 && strings.Contains(want, has)
}

// List names some elements in a message.
func List(items []*Item, most int) string {
	var names []string
	for _, it := range items[:min(len(items), most)] {
		names = append(names, it.String())
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}
