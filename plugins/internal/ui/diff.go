package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// treeChanges lists what differs between two readings of one window: new dialogs and alerts, changed
// elements, the focus, what went, and other new elements with what is in them.
func treeChanges(before, after *Tree) (lines []string) {
	followSlots(before, after)
	all := changesAmong(before, after, func(*Item) bool { return true })
	if after.Root.Node.Traits.LateTools == 0 || len(after.Popups) > 0 {
		return all
	}
	// Around an office document, dozens of tools follow each move of the cursor.
	if lines = changesAmong(before, after, isInDocument); len(lines) == 0 {
		return all
	}
	return append(lines, within(changesAmong(before, after, func(it *Item) bool { return !isInDocument(it) }), maxToolBytes)...)
}

// lateChanges is treeChanges without the tools around an office document, which always come late.
func lateChanges(before, after *Tree) []string {
	if after.Root.Node.Traits.LateTools == 0 || len(after.Popups) > 0 {
		return treeChanges(before, after)
	}
	return changesAmong(before, after, func(it *Item) bool { return it.Name != desk.NameBox && isInDocument(it) })
}

func isInDocument(it *Item) bool {
	return it.Name == desk.NameBox || it.Node.Closest(desk.RoleDocumentText, desk.RoleDocumentSpreadsheet, desk.RoleDocumentPresentation) != nil
}

func changesAmong(before, after *Tree, among func(*Item) bool) (lines []string) {
	old, now := byRef(before), byRef(after)
	var urgent, added []string
	focus := after.Focus()
	focusShown := !focusMoved(before, after) || !among(focus)
	for it := range after.Root.All() {
		was := old[it.Ref]
		switch {
		case it == after.Root, !among(it), isUntoldCell(it, before):
		case was != nil:
			if change := itemChange(was, it); change != "" {
				lines = append(lines, change)
				focusShown = focusShown || it == focus
			}
		case isEmptyCell(it):
		case wasEmptyCell(it, old):
			lines = append(lines, "changed: "+it.Describe())
		case !rebuilt(it, before, now):
			line := strings.Repeat("  ", depthAmongNew(it, old)) + it.Describe()
			if isInNewDialog(it, old) {
				urgent = append(urgent, line)
			} else {
				added = append(added, line)
			}
			focusShown = focusShown || it == focus
		}
	}
	gone := Filter(Items(before), func(it *Item) bool {
		if it == before.Root || now[it.Ref] != nil || !among(it) || isUntoldCell(it, after) {
			return false
		}
		wentWithParent := now[it.Parent.Ref] == nil
		return !wentWithParent && !isEmptyCell(it) && !rebuilt(it, after, old)
	})
	lines = within(lines, maxChangedBytes)
	if !focusShown {
		lines = append(lines, "focus: "+focus.Describe())
	}
	if len(gone) > 0 {
		lines = append(lines, "no longer shown: "+List(gone, 4))
	}
	if len(urgent) > 0 {
		lines = slices.Concat([]string{"now shown:"}, urgent, lines)
		added = within(added, maxAsideBytes)
	}
	if len(added) > 0 {
		lines = append(append(lines, "now shown:"), added...)
	}
	return lines
}

// isInNewDialog reports whether a new item is a dialog or an alert inside the window, or lies in a new one.
func isInNewDialog(it *Item, old map[string]*Item) bool {
	for ; it != it.Tree.Root && old[it.Ref] == nil; it = it.Parent {
		if it.Is("dialog", "alertdialog", "alert") {
			return true
		}
	}
	return false
}

// followSlots gives an item of before the ref that its object has now, so that it is told as changed.
func followSlots(before, after *Tree) {
	refs := map[string]string{}
	for it := range after.Root.All() {
		if it.Node.Slot != "" {
			refs[it.Node.Slot] = it.Ref
		}
	}
	for it := range before.Root.All() {
		it.Ref = cmp.Or(refs[it.Node.Slot], it.Ref)
	}
}

func focusMoved(before, after *Tree) bool {
	was, now := before.Focus(), after.Focus()
	if now == nil || !after.Window.Active {
		return false
	}
	return was == nil || was.Ref != now.Ref
}

// isEmptyCell reports whether an item is listed only for having a sheet's cursor.
func isEmptyCell(it *Item) bool { return it.Node.IsSheetCell() && it.Value == "" }

// isUntoldCell reports whether an item is a cell, and the other tree does not tell what that holds.
// The cell that was being edited there is news all the same.
func isUntoldCell(it *Item, other *Tree) bool {
	if !it.Node.IsSheetCell() || other.Find(isUntoldSheet) == nil {
		return false
	}
	editor := other.Focus()
	return editor == nil || editor.Name != "Cell "+it.Name
}

func isUntoldSheet(n *desk.Node) bool { return n.Grid != nil && n.Grid.Untold }

// wasEmptyCell reports whether a new item is a cell that was in view before, and so must have been empty.
func wasEmptyCell(it *Item, old map[string]*Item) bool {
	sheet := old[it.Parent.Ref]
	return it.Node.IsSheetCell() && sheet != nil && sheet.Note == it.Parent.Note
}

// depthAmongNew is 1 for a new item in an old one.
func depthAmongNew(it *Item, old map[string]*Item) int {
	depth := 1
	for above := it.Parent; above != it.Tree.Root && old[above.Ref] == nil; above = above.Parent {
		depth++
	}
	return depth
}

// rebuilt reports whether the other tree has, in place of it, another object that looks the same.
// Applications replace widgets unseen, and that is no change to report. own is the item's tree by ref.
func rebuilt(it *Item, other *Tree, own map[string]*Item) bool {
	if it.Node.Box.Empty() || it.Node.Place != nil {
		return false
	}
	for candidate := range other.Root.All() {
		if candidate.Node.Box == it.Node.Box && own[candidate.Ref] == nil && looksTheSame(candidate, it) {
			return true
		}
	}
	return false
}

func looksTheSame(a, b *Item) bool {
	sameWords := a.Role == b.Role && a.Name == b.Name && a.Value == b.Value
	return sameWords && slices.Equal(a.states(), b.states())
}

// lastingStates leaves out those that follow the focus, whose moves are reported once.
func lastingStates(it *Item) []string {
	return slices.DeleteFunc(it.states(), func(s string) bool {
		return s == "focused" || s == "selected" && it.Node.IsSheetCell()
	})
}

func wasEdited(was, it *Item) bool {
	if it.Role == "progressbar" {
		return false // it moves by itself, and would hide that an action did nothing
	}
	hasLengths := was.Entry != nil && it.Entry != nil
	return was.Value != it.Value || hasLengths && was.Entry.Length != it.Entry.Length
}

func byRef(t *Tree) map[string]*Item {
	items := map[string]*Item{}
	for it := range t.Root.All() {
		items[it.Ref] = it
	}
	return items
}

// itemChange is the line for an element whose name, value or states differ; else empty.
func itemChange(was, it *Item) string {
	oldStates, newStates := lastingStates(was), lastingStates(it)
	var notes []string
	if was.Name != it.Name {
		notes = append(notes, "was "+Quote(was.Name, 60))
	}
	if was.Value != "" && it.Value == "" {
		notes = append(notes, "now empty")
	}
	for _, state := range oldStates {
		if !slices.Contains(newStates, state) {
			notes = append(notes, "no longer "+state)
		}
	}
	if was.Note != it.Note && it.Note != "" && was.Note != "" && !isUntoldSheet(was.Node) {
		notes = append(notes, it.Note)
	}
	if len(notes) == 0 && slices.Equal(oldStates, newStates) && !wasEdited(was, it) {
		return ""
	}
	shown := *it
	if !it.Node.Is(desk.RoleTerminal) {
		shown.Value = aroundChange(was.Value, it.Value)
	}
	line := "changed: " + shown.Describe()
	if len(notes) > 0 {
		line += fmt.Sprintf(" (%s)", strings.Join(notes, ", "))
	}
	return line
}

// aroundChange drops the start of a long value, if what changed would not be printed otherwise.
func aroundChange(before, after string) string {
	const context = 40
	old, now := []rune(before), []rune(after)
	same := 0
	for same < min(len(old), len(now)) && old[same] == now[same] {
		same++
	}
	if len(now) <= MaxValue || same < MaxValue-context || before == after {
		return after
	}
	return "…" + string(now[same-context:])
}
