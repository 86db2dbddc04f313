package ui

import (
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// inlineChildren is n's children, with those of a styled stretch, such as <code>, in its place.
func inlineChildren(n *desk.Node) (children []*desk.Node) {
	for _, child := range n.Children {
		if isTextRun(child) && len(child.Children) > 0 {
			children = append(children, inlineChildren(child)...)
		} else {
			children = append(children, child)
		}
	}
	return children
}

// editorText is the text of a rich editor, with a line for each of its blocks.
func editorText(n *desk.Node) string { return strings.Join(editorLines(n), "\n") }

func editorLines(block *desk.Node) (lines []string) {
	var line string
	endLine := func() {
		if line != "" { // a last line break only keeps the block open
			lines, line = append(lines, strings.TrimSuffix(line, "\n")), ""
		}
	}
	for _, child := range inlineChildren(block) {
		if isTextRun(child) || child.IsControl() || child.Is(desk.RoleImage) {
			line += child.Name
			continue
		}
		endLine()
		below := editorLines(child)
		if len(below) == 0 && child.Is(desk.RoleParagraph) {
			below = []string{""}
		}
		lines = append(lines, below...)
	}
	endLine()
	return lines
}
