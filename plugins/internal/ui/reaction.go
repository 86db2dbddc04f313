package ui

import (
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A Reaction is the kind of what has changed between two snapshots.
type Reaction int

// The kinds. Each outweighs those before it.
const (
	// NoReaction is at most a move of the focus, or a new title.
	NoReaction Reaction = iota
	// InPlace is a change of names, values, states or plain text.
	InPlace
	// Rearranged is all that may go on for a while: windows, menus or controls have come, gone or moved,
	// a browser has begun to load, or a window could not be read.
	Rearranged
)

// ReactionOf compares two snapshots.
func ReactionOf(before, after *Snapshot) (r Reaction) {
	if before.Blind() || after.Blind() || !sameLayout(before.Scene, after.Scene) {
		return Rearranged
	}
	for _, now := range after.Looks {
		was := before.Look(now.Window)
		if !was.isWhole() || !now.isWhole() {
			return Rearranged
		}
		r = max(r, treeReaction(was.Tree, now.Tree))
	}
	return r
}

func sameLayout(a, b *desk.Scene) bool {
	same := func(v, w desk.Window) bool {
		return v.Is(w) && v.Bounds == w.Bounds && v.Active == w.Active && v.Visible == w.Visible
	}
	return slices.EqualFunc(a.Windows, b.Windows, same) && slices.EqualFunc(a.Popups, b.Popups, same)
}

func treeReaction(before, after *Tree) (r Reaction) {
	if after.Lacks(desk.StillLoading) {
		return Rearranged
	}
	followSlots(before, after)
	old, now := byRef(before), byRef(after)
	hasPage := after.Find(func(n *desk.Node) bool { return n.Traits.Scripted }) != nil
	note := func(it *Item, inPlace bool) {
		if isAroundPage := hasPage && !it.Node.Traits.Scripted; isAroundPage || !inPlace {
			r = Rearranged
		}
		r = max(r, InPlace)
	}
	for ref, it := range now {
		switch was := old[ref]; {
		case it == after.Root:
		case was == nil:
			note(it, isPlain(it))
		case itemChange(was, it) != "":
			const opens = desk.Expanded | desk.Busy
			note(it, was.Node.States&opens == it.Node.States&opens)
		}
	}
	for ref, it := range old {
		if it != before.Root && now[ref] == nil {
			note(it, isPlain(it))
		}
	}
	return r
}

// ShowsPress reports whether a button is down that was not before. A toolkit may show a key's press for a while before it acts.
func ShowsPress(before, after *Snapshot) bool {
	isDown := func(n *desk.Node) bool { return n.Is(desk.RoleButton) && n.States.Has(desk.Pressed) }
	hasOne := func(l Look) bool { return l.Tree != nil && l.Tree.Find(isDown) != nil }
	return slices.ContainsFunc(after.Looks, hasOne) && !slices.ContainsFunc(before.Looks, hasOne)
}

// isPlain reports whether an item comes and goes with its text.
func isPlain(it *Item) bool { return it.Role == "text" || it.Node.IsSheetCell() }
