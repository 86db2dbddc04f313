package ui

import (
	"regexp"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// What is said of a tree that OCR has read.
const (
	pixelNote   = "[read from pixels by OCR, so not verified: only what shows is read, text may be misread or missed, and roles are guesses]"
	coveredNote = "[cut: part of the window is covered or off the screen; raise or move it with manage_window]"
)

// strayMarks are what OCR makes of a check box or an icon before a name, and of an arrow after it.
var strayMarks = regexp.MustCompile(`^(\pL?[^\pL\pN\s]*|[^\pL\pN\s]+\pL[^\pL\pN\s]*) |( [^\pL\pN]+|\.+)$`)

// menuIcon is an icon that was read as a digit. Outside menus, a digit is more likely to be one.
var menuIcon = regexp.MustCompile(`^\pN `)

// FromPixels reports whether OCR has read the tree.
func (t *Tree) FromPixels() bool { return t.Root.Node.Traits.FromPixels }

// pixelNotes are the lines that go with all that is printed of a tree.
func (t *Tree) pixelNotes() []string {
	switch {
	case !t.FromPixels():
		return nil
	case t.Lacks(desk.Covered):
		return []string{pixelNote, coveredNote}
	}
	return []string{pixelNote}
}

// findInPixels is Find's last resort. OCR only guesses roles, so a role does no more than
// tell a field from its label, and a name may have been read with lookalike characters.
func findInPixels(trees []*Tree, name, role string) []*Item {
	all := Filter(Items(trees...), func(it *Item) bool { return it.Tree.FromPixels() && it != it.Tree.Root })
	wantsField := slices.ContainsFunc([]string{"textbox", "combobox", "spinbutton"}, func(field string) bool { return RoleMatches(role, field) })
	likely := Filter(all, func(it *Item) bool { return (it.Entry != nil) == wantsField })
	want := desk.FoldLookalikes(strings.TrimRight(name, ".…:"))
	looksLike := func(it *Item) bool {
		read := strings.TrimRight(it.Name, ".…:")
		cleaned := strayMarks.ReplaceAllString(read, "")
		if it.Node.Popup {
			cleaned = menuIcon.ReplaceAllString(cleaned, "")
		}
		return desk.FoldLookalikes(read) == want || desk.FoldLookalikes(cleaned) == want
	}
	for _, candidates := range [][]*Item{likely, all} {
		if found := Named(candidates, name); len(found) > 0 {
			return found
		}
		if found := Filter(candidates, looksLike); len(found) > 0 {
			return found
		}
	}
	return nil
}

// pixelLines is the text of items from OCR, with a line for each line of the screen.
func pixelLines(items []*Item) (lines []string) {
	var previous *Item
	for _, it := range items {
		text := it.Name
		if it.Entry != nil {
			text = it.Value // its label is an item too
		}
		switch {
		case text == "", it.IsMultiline() && len(items) > 1: // whose lines are items too
			continue
		case previous != nil && desk.SameLine(previous.Node.Box, it.Node.Box):
			lines[len(lines)-1] += "  " + text
		default:
			lines = append(lines, text)
		}
		previous = it
	}
	return lines
}

// startsInPixels reports whether a text begins in an item from OCR. But for a field's, it may go on in the rest of the line.
func (it *Item) startsInPixels(text string) bool {
	if !it.Tree.FromPixels() || it.Parent == nil {
		return false
	}
	if it.Entry != nil {
		return strings.Contains(desk.FoldLookalikes(it.Value), desk.FoldLookalikes(text))
	}
	siblings := it.Parent.Children
	rest := Filter(siblings[slices.Index(siblings, it):], func(other *Item) bool { return desk.SameLine(it.Node.Box, other.Node.Box) })
	line := strings.Join(pixelLines(rest), " ")
	for _, fold := range []func(string) string{desk.Fold, desk.FoldLookalikes} {
		if at := strings.Index(fold(line), fold(text)); at >= 0 && at < len(fold(it.Name)) {
			return true
		}
	}
	return false
}
