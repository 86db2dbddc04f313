package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const (
	// DefaultMaxBytes bounds a tree when the caller does not.
	DefaultMaxBytes = 16000

	maxName  = 300 // characters printed of a name
	maxValue = 200

	// searchTimeout bounds the reading of an application that keeps answering.
	searchTimeout = 40 * time.Second
)

// TreeOptions selects what Tree prints.
type TreeOptions struct {
	Window    string // an id or part of a title; the active window if empty
	Root      string // a ref: only what is below it
	Query     string // only elements whose role, name or value holds this
	Offscreen bool   // also what is scrolled out of view
	Bounds    bool
	MaxBytes  int
}

// Tree prints a window's elements, one a line, after those of the modal dialogs that block it.
func (d *Desktop) Tree(ctx context.Context, o TreeOptions) (string, error) {
	text, found, err := d.printTree(ctx, o)
	if err == nil && !found && !o.Offscreen {
		o.Offscreen = true
		text, found, err = d.printTree(ctx, o)
	}
	if err == nil && !found {
		text = fmt.Sprintf("no element matches %s, in view or out of it\n%s", quote(o.Query, maxName), text)
	}
	return strings.TrimSuffix(text, "\n"), err
}

func (d *Desktop) printTree(ctx context.Context, o TreeOptions) (text string, found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	s, err := d.scene()
	if err != nil {
		return "", false, err
	}
	opts := walkOptions{prompt: true, offscreen: o.Offscreen, want: o.Query, bounds: o.Bounds, wholeText: o.Query != ""}
	if place, ok := parseAddress(o.Query); ok {
		opts.cell = &place
	}
	roots, err := d.subtrees(ctx, s, o, opts)
	if err != nil {
		return "", false, err
	}
	p := printer{query: fold(o.Query)}
	if o.Bounds {
		view, err := s.x.View()
		if err != nil {
			return "", false, err
		}
		p.view = &view
	}
	var notes []string
	for _, root := range roots {
		p.tree = root.tree
		found = p.print(root.item, 0) || found
		if root.tree.partial != nil {
			notes = append(notes, "[cut: the application stopped answering or is slow, so this is only a part; try again]")
		} else if root.tree.skipped && o.Query == "" {
			notes = append(notes, "[more is scrolled out of view: scroll, or pass offscreen or query]")
		}
	}
	return fit(p.lines, notes, cmp.Or(o.MaxBytes, DefaultMaxBytes)), found, nil
}

func (d *Desktop) subtrees(ctx context.Context, s *scene, o TreeOptions, opts walkOptions) ([]match, error) {
	if o.Root != "" {
		m, err := d.byRef(ctx, s, o.Root, opts)
		return []match{m}, err
	}
	w, err := s.pick(o.Window)
	if err != nil {
		return nil, err
	}
	if w.Minimized {
		return nil, fmt.Errorf("window %s is minimized; restore it with manage_window, op focus", w)
	}
	trees, err := d.readWithDialogs(ctx, s, w, opts)
	var roots []match
	for _, t := range trees {
		roots = append(roots, match{t, t.root})
	}
	return roots, err
}

func (d *Desktop) readWithDialogs(ctx context.Context, s *scene, w x11.Window, opts walkOptions) (trees []*tree, err error) {
	for _, each := range append(s.modalsOf(w), w) {
		t, err := d.read(ctx, s, each, opts)
		if err == nil {
			trees = append(trees, t)
		} else if each.ID == w.ID || each.PID == w.PID && errors.Is(err, ErrNotResponding) {
			return nil, err
		}
	}
	return trees, nil
}

type printer struct {
	tree  *tree
	query string
	view  *x11.View // nil without bounds
	lines []string
}

// print adds the lines for it and below. With a query those are the matches, what holds them, and
// what they hold; a matching cell brings its whole row.
func (p *printer) print(it *item, depth int) (found bool) {
	start, query := len(p.lines), p.query
	indent := strings.Repeat("  ", depth)
	line := indent + p.tree.describe(it)
	if p.view != nil && !it.node.box.Empty() {
		b := p.view.Bounds(it.box())
		line += fmt.Sprintf(" bounds=[%d,%d,%d,%d]", b[0], b[1], b[2], b[3])
	}
	p.lines = append(p.lines, line)
	found = query == "" || depth > 0 && it.holds(query)
	if it.role == "row" {
		for cell := range it.all() {
			found = found || cell.holds(query)
		}
	}
	if found && it.role != "document" {
		p.query = ""
	}
	for _, child := range it.children {
		found = p.print(child, depth+1) || found
	}
	unsearched := it.node.grid != nil && it.node.grid.searched > 0 && it.note != ""
	if it.note != "" && (p.query == "" || unsearched) {
		p.lines = append(p.lines, indent+"  ["+it.note+"]")
	}
	if p.query = query; !found && depth > 0 && !unsearched {
		p.lines = p.lines[:start]
	}
	return found
}

func (it *item) holds(folded string) bool {
	return it.role == folded || strings.Contains(fold(it.name), folded) || strings.Contains(fold(it.value), folded)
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

// quote prints at most limit characters of s on one line. Unlike %q it leaves the joiners in emoji
// and scripts alone, so that a name can be copied into a target.
func quote(s string, limit int) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, count := 0, 0; i < len(s); count++ {
		r, size := utf8.DecodeRuneInString(s[i:])
		if count == limit {
			b.WriteRune('…')
			break
		}
		switch i += size; {
		case r == '"', r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
