package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	// DefaultMaxBytes bounds a tree when the caller does not.
	DefaultMaxBytes = 16000

	// MaxName and MaxValue are the characters printed of a name and of a value.
	MaxName  = 300
	MaxValue = 200
)

// RenderOptions select what Render prints.
type RenderOptions struct {
	Query    string     // only elements whose role, name or value holds this
	View     *desk.View // if set, bounds are added in its coordinates
	MaxBytes int
}

// Render prints items and all below them, one a line, and says what their readings left out.
// found is false if the query matches nothing.
func Render(roots []*Item, o RenderOptions) (text string, found bool) {
	p := printer{query: desk.Fold(o.Query), view: o.View}
	var notes []string
	for _, root := range roots {
		found = p.print(root, 0) || found
		notes = append(notes, root.Tree.pixelNotes()...)
		if o.Query == "" && root.Node.Find(hidesItsParts) != nil {
			notes = append(notes, "[the status bar may show more: read_text and query read it by OCR]")
		}
		if !root.Tree.Lacks(desk.StillLoading) && root.Node.Find(isSilentWebView) != nil {
			notes = append(notes, "[a web view tells nothing of its page: read_text reads it by OCR]")
		}
		if root.Tree.Interrupted != nil {
			notes = append(notes, "[cut: the application stopped answering or is slow, so this is only a part; try again]")
		} else if root.Tree.Lacks(desk.TooLarge) {
			notes = append(notes, "[cut: the window has more elements than one read takes; pass root for a part of it]")
		} else if root.Tree.Lacks(desk.ScrolledAway) && o.Query == "" {
			notes = append(notes, "[more is scrolled out of view: scroll, or pass offscreen or query]")
		} else if root.Tree.Lacks(desk.ScrolledAway) {
			notes = append(notes, "[more may match out of view: pass offscreen]")
		}
	}
	// OCR may add several trees of one window.
	lines := slices.CompactFunc(p.lines, func(a, b string) bool { return a == b && !strings.HasPrefix(a, " ") })
	return fit(lines, slices.Compact(notes), cmp.Or(o.MaxBytes, DefaultMaxBytes)), found
}

type printer struct {
	query string
	view  *desk.View // nil without bounds
	lines []string
}

// print adds the lines for it and below. With a query those are the matches, what holds them, and
// what they hold; a matching cell brings its whole row.
func (p *printer) print(it *Item, depth int) (found bool) {
	start, query := len(p.lines), p.query
	indent := strings.Repeat("  ", depth)
	line := indent + it.Describe()
	if p.view != nil && !it.Node.Box.Empty() {
		line += " bounds=" + Bounds(*p.view, it.box())
	}
	p.lines = append(p.lines, line)
	found = query == "" || depth > 0 && it.holds(query)
	if it.Role == "row" {
		for cell := range it.All() {
			found = found || cell.holds(query)
		}
	}
	if found && it.Role != "document" {
		p.query = ""
	}
	for _, child := range it.Children {
		found = p.print(child, depth+1) || found
	}
	unsearched := it.Node.Grid != nil && it.Node.Grid.Searched > 0 && it.Note != ""
	if it.Note != "" && (p.query == "" || unsearched) {
		p.lines = append(p.lines, indent+"  ["+it.Note+"]")
	}
	if p.query = query; !found && depth > 0 && !unsearched {
		p.lines = p.lines[:start]
	}
	return found
}

func (it *Item) holds(folded string) bool {
	return it.Role == folded || it.says(folded)
}

func (it *Item) says(folded string) bool {
	return strings.Contains(desk.Fold(it.Name), folded) || strings.Contains(desk.Fold(it.Value), folded)
}

// fit joins as many lines as the limit allows, and says so if that is not all.
func fit(lines, notes []string, limit int) string {
	whole := strings.Join(append(lines[:len(lines):len(lines)], notes...), "\n")
	if len(whole) <= limit {
		return whole
	}
	note := func(shown int) string {
		return fmt.Sprintf("[cut: %d of %d lines; for the rest pass root or query, or max_bytes %d]", shown, len(lines), len(whole))
	}
	size, shown := len(note(len(lines))), 0
	for ; shown < len(lines) && size+len(lines[shown])+1 <= limit; shown++ {
		size += len(lines[shown]) + 1
	}
	return strings.Join(append(lines[:shown:shown], note(shown)), "\n")
}
