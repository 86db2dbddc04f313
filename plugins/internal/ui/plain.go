package ui

import (
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// PlainText is what an item and everything in it says.
func PlainText(it *Item) string {
	if it.Tree.FromPixels() {
		items := slices.DeleteFunc(slices.Collect(it.All()), func(each *Item) bool { return each == it.Tree.Root })
		return strings.Join(append(pixelLines(items), it.Tree.pixelNotes()...), "\n")
	}
	isContainer := it.Node.Grid != nil || len(it.Children) > 0 && !it.isOperable()
	shown := *it
	if isContainer || it.Value != "" || it.Node.IsSheetCell() {
		shown.Name = "" // the caller knows it
	}
	return plainText([]*Item{&shown}) + CutNote(it)
}

// CutNote is a line that says what the text of an item lacks; empty if it lacks nothing.
func CutNote(it *Item) string {
	if it.Tree.Interrupted != nil {
		return "\n[cut: there is too much to read at once, or the application is slow; read a smaller part]"
	}
	// A table has a note of its own.
	gaps := slices.DeleteFunc(gapsOf(it, Query{}), func(g desk.Gap) bool { return g.Reason == desk.UnreadRows })
	if len(gaps) == 0 {
		return ""
	}
	return "\n[cut: not read: " + strings.Join(describeGaps(it.Tree, gaps), "; ") + "]"
}

// plainText is what items say, a line each; a row's cells share one, with tabs between.
func plainText(items []*Item) string {
	var lines []string
	for _, it := range items {
		line := it.Name
		if it.Value != "" && line != "" {
			line += ": "
		}
		line += it.Value
		if below := plainText(it.Children); it.Role == "row" {
			line = strings.ReplaceAll(below, "\n", "\t")
		} else if below != "" {
			line = strings.TrimPrefix(line+"\n"+below, "\n")
		}
		if it.Note != "" {
			line += "\n[" + it.Note + "]"
		}
		if line != "" || it.Role == "cell" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
