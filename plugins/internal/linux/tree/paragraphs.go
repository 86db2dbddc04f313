package tree

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// maxFlow bounds the paragraphs that are read in each direction beyond the view.
const maxFlow = 3000

// readFlow reads the rest of a text document. It lists only the paragraphs in view, but each leads
// to the next. That takes a round trip each, and costs them their boxes (see toolkit.officeVisibility),
// so it is done only where something is looked for.
func (w *walker) readFlow(frame *desk.Node) {
	if !w.profile.SplitsParagraphs {
		return
	}
	document := frame.Find(func(n *desk.Node) bool { return n.Is(desk.RoleDocumentText) && w.admitted[n] })
	if document == nil {
		return
	}
	body := slices.DeleteFunc(slices.Collect(document.All()), func(n *desk.Node) bool { return !isInBody(n, document) })
	if len(body) == 0 {
		w.addGap(document, desk.OnlyInView)
		return
	}
	if !w.wantsOffscreen(document) || !w.WholeText && w.Search == "" {
		w.addGap(document, desk.ScrolledAway)
		return
	}
	listed := len(document.Children)
	w.followFlow(document, body[0].ID, atspi.FlowsFrom(), maxFlow)
	_ = w.q.Wait() // an error stays, and the caller reads it
	before := slices.Clone(document.Children[listed:])
	slices.Reverse(before)
	document.Children = append(before, document.Children[:listed]...)
	w.followFlow(document, body[len(body)-1].ID, atspi.FlowsTo(), maxFlow)
	_ = w.q.Wait()
	if len(document.Children) > listed {
		w.addGap(document, desk.BesideTheBody)
	}
}

// isInBody reports whether n is a paragraph of the main text, and not of a header, a note or a frame.
func isInBody(n, document *desk.Node) bool {
	for above := n.Parent; above != document && above != nil; above = above.Parent {
		if !above.Is(desk.RoleTable, desk.RoleTableCell, desk.RoleSection) {
			return false
		}
	}
	return n.Is(desk.RoleParagraph, desk.RoleHeading)
}

func (w *walker) followFlow(document *desk.Node, from string, relation atspi.Question[[]atspi.Object], most int) {
	atspi.Ask(w.q, from, relation, func(next []atspi.Object) {
		switch {
		case len(next) == 0:
		case most == 0:
			w.addGap(document, desk.OnlyInView)
		default:
			w.visitChildren(document, next[:1], false)
			w.followFlow(document, next[0].Path, relation, most-1)
		}
	})
}

// shapeText joins the paragraphs of a shape. Its caret is -1 unless it is being edited.
func (c *controls) shapeText(ctx context.Context, shape *desk.Node) (desk.Text, error) {
	whole := desk.Text{Caret: -1, SelStart: -1, SelEnd: -1}
	paragraphs, err := get(ctx, c, shape.ID, atspi.Children())
	if err != nil {
		return whole, err
	}
	for i, o := range paragraphs {
		t, err := c.Text(ctx, &desk.Node{ID: o.Path, Role: desk.RoleParagraph}, false)
		if err != nil {
			return whole, err
		}
		caret, err := get(ctx, c, o.Path, atspi.Caret())
		if err != nil {
			return whole, err
		}
		if i > 0 {
			whole.Content += "\n"
		}
		start := utf8.RuneCountInString(whole.Content)
		whole.Content += t.Content
		if caret >= 0 {
			whole.Caret = start + t.Caret
		}
		if caret >= 0 || t.SelStart < t.SelEnd {
			if whole.SelEnd = start + t.SelEnd; whole.SelStart < 0 {
				whole.SelStart = start + t.SelStart
			}
		}
	}
	return whole, nil
}

// selectInShape selects within one paragraph of a shape, by offsets into the text of them all.
func (c *controls) selectInShape(ctx context.Context, shape *desk.Node, start, end int) error {
	paragraphs, err := get(ctx, c, shape.ID, atspi.Children())
	if err != nil {
		return err
	}
	for _, o := range paragraphs {
		n := &desk.Node{ID: o.Path, Role: desk.RoleParagraph}
		t, err := c.Text(ctx, n, false)
		if err != nil {
			return err
		}
		length := utf8.RuneCountInString(t.Content)
		if start >= 0 && end <= length {
			return c.Select(ctx, n, start, end)
		}
		start, end = start-length-1, end-length-1
	}
	return desk.ErrUnsupported
}
