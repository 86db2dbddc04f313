package tree

import (
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

const (
	maxNodes     = 30000 // in one walk
	textSample   = 4096  // characters read of each text, unless all are wanted
	manyChildren = 100   // more are filtered by the application
)

type walkOptions struct {
	desk.ReadOptions
	within string            // if set, Offscreen applies below this object only
	sought string            // the ref that is looked for
	follow map[string]string // from parent to child: objects to read whether or not they show
}

func (o walkOptions) silence() time.Duration {
	if o.Impatient {
		return atspi.Prompt
	}
	return atspi.Patient
}

// walker reads a window. Each answer queues the questions that follow from it, so the application
// is never idle, and the cost is that of the questions: ask none that is not needed.
//
// Cache.GetItems would save a third of the time where there is one, but it touches objects that the
// application has freed, and has crashed one after a dialog was closed.
type walker struct {
	*controls
	walkOptions
	q        *atspi.Batch
	layout   toolkit.Layout
	space    atspi.Space
	visited  map[string]bool     // by path
	admitted map[*desk.Node]bool // the rest are dropped from the tree at the end

	ownText  map[*desk.Node]string // see runs.go
	runIndex map[*desk.Node]int
}

func newWalker(c *controls, q *atspi.Batch, opts walkOptions) *walker {
	return &walker{
		controls: c, walkOptions: opts, q: q, layout: c.currentLayout(), space: spaceOf(c.profile),
		visited: map[string]bool{}, admitted: map[*desk.Node]bool{},
		ownText: map[*desk.Node]string{}, runIndex: map[*desk.Node]int{},
	}
}

// walk reads everything below a top-level object.
func (w *walker) walk(root *desk.Node) {
	w.reading.Roots = append(w.reading.Roots, root)
	w.visit(root, false)
	if w.q.Wait() == nil { // an error stays, and the caller reads it
		w.readPageBehindBar(root)
		w.readCursorCell(root)
		w.readFlow(root)
	}
}

// readPageBehindBar reads the page of a browser whose find bar is open, which then lists nothing else.
func (w *walker) readPageBehindBar(frame *desk.Node) {
	if w.profile.LazyPages && len(frame.Children) == 1 && frame.Children[0].Is(desk.RoleFrame) {
		atspi.Ask(w.q, frame.ID, atspi.Embedded(), func(pages []atspi.Object) { w.visitChildren(frame, pages, false) })
	}
}

// addChild returns nil for an object that is not to be read.
func (w *walker) addChild(parent *desk.Node, path string) *desk.Node {
	// An open menu may be listed twice, and a faulty toolkit may have cycles.
	if path == "" || w.visited[path] {
		return nil
	}
	if len(w.visited) >= maxNodes {
		parent.More++
		w.addGap(parent, desk.TooLarge)
		return nil
	}
	w.visited[path] = true
	n := &desk.Node{ID: path, Parent: parent, Traits: &toolkit.Below(parent).Traits}
	parent.Children = append(parent.Children, n)
	return n
}

func (w *walker) visitChildren(parent *desk.Node, children []atspi.Object, showing bool) {
	for _, o := range children {
		if n := w.addChild(parent, o.Path); n != nil {
			w.visit(n, showing)
		}
	}
}

// visit learns enough of n to tell whether it shows. showing means that this is known already.
func (w *walker) visit(n *desk.Node, showing bool) {
	w.visited[n.ID] = true
	s := w.newStep()
	if !showing && toolkit.Of(n).MostlyHidden && n.Parent != nil && !n.Parent.Is(desk.RolePageTabList) && !w.follows(n) {
		w.visitIfShown(n, s)
		return
	}
	readStates := func() { ask(s, n.ID, atspi.GetStates(), func(states desk.States) { n.States = states }) }
	if showing {
		n.States = desk.Showing | desk.Visible | desk.Sensitive
	} else {
		readStates()
	}
	ask(s, n.ID, atspi.GetRole(), func(role desk.Role) {
		n.Role = role
		if showing && !n.Is(desk.RoleStatic, desk.RoleLabel) { // plain text has no states worth a question
			readStates()
		}
	})
	s.then(func() {
		if w.wantsBox(n) {
			ask(s, n.ID, atspi.Extents(w.space), func(r image.Rectangle) { n.Raw = r })
		}
		s.then(func() { w.admit(n, s) })
	})
}

// visitIfShown spends one question on a hidden object.
func (w *walker) visitIfShown(n *desk.Node, s *step) {
	ask(s, n.ID, atspi.GetStates(), func(states desk.States) {
		if n.States = states; w.mayShow(n) {
			ask(s, n.ID, atspi.GetRole(), func(role desk.Role) { n.Role = role })
			ask(s, n.ID, atspi.Extents(w.space), func(r image.Rectangle) { n.Raw = r })
		}
	})
	s.then(func() { w.admit(n, s) })
}

func (w *walker) wantsBox(n *desk.Node) bool {
	switch {
	case n.Parent == nil:
		return false // a root's is known
	case n.Traits.RoughBoxes:
		return true // even a separator's helps to place the rest
	case !w.mayShow(n):
		return false
	}
	mayBeUnseen := n.Is(desk.RoleListBox) || n.IsToggle() && !n.States.Has(desk.Showing)
	return w.Boxes || !n.Traits.BoxesOnDemand || toolkit.Of(n).ShowingIsHittable || mayBeUnseen
}

func (w *walker) follows(n *desk.Node) bool { return n.Parent != nil && w.follow[n.Parent.ID] == n.ID }

func (w *walker) wantsOffscreen(n *desk.Node) bool {
	if !w.Offscreen || w.within == "" {
		return w.Offscreen
	}
	return slices.ContainsFunc(n.Lineage(), func(a *desk.Node) bool { return a.ID == w.within })
}

func (w *walker) mayShow(n *desk.Node) bool {
	if n.Is(desk.RoleScrollBar, desk.RoleSeparator) || n.States.Has(desk.Defunct) {
		return false
	}
	mayHaveScrolled := n.Place != nil && w.profile.ScrolledRowsHide
	return n.States.Has(desk.Visible|desk.Showing) || n.Is(desk.RolePageTab) || w.follows(n) || mayHaveScrolled
}

// admit decides whether n belongs in the tree, and if so reads the rest of it.
func (w *walker) admit(n *desk.Node, s *step) {
	if n.Parent != nil && !w.mayShow(n) {
		return
	}
	w.layout.Interpret(n)
	switch {
	case w.follows(n):
		w.describe(n, s)
	case n.Hidden:
	case n.Offscreen && !w.wantsOffscreen(n):
		w.skip(n, s)
	default:
		w.describe(n, s)
	}
}

// skip leaves out what has scrolled away, unless it holds a fixed bar or dialog that stays in view.
func (w *walker) skip(n *desk.Node, s *step) {
	n.Parent.More++
	if !toolkit.Of(n).MayHoldFixed(n) {
		return
	}
	ask(s, n.ID, atspi.Matching(desk.Showing, 1, true), func(showing []atspi.Object) {
		if len(showing) > 0 {
			n.Parent.More--
			w.describe(n, s)
		}
	})
}

func (w *walker) describe(n *desk.Node, s *step) {
	w.admitted[n] = true
	p := toolkit.Of(n)
	if p.HasName(n) {
		ask(s, n.ID, atspi.Name(), func(name string) { n.Name = p.CleanName(n, name) })
	}
	if n.Is(desk.RoleStatic) && n.Traits.TextRuns { // only its name tells a run from an element
		s.then(func() { w.describeBelow(n, s) })
	} else {
		w.describeBelow(n, s)
	}
}

func (w *walker) describeBelow(n *desk.Node, s *step) {
	w.readChildren(n, s)
	if next := w.follow[n.ID]; next != "" && !n.States.Has(desk.ManagesDescendants) {
		// Asked last, so that the child keeps its place if it is listed anyway.
		ask(s, n.ID, atspi.GetRole(), func(desk.Role) { w.visitChildren(n, []atspi.Object{{Path: next}}, false) })
	}
	s.then(func() { w.readDetails(n) })
}

func (w *walker) readChildren(n *desk.Node, s *step) {
	p := toolkit.Of(n)
	switch listing := p.Children(w.layout, n); {
	case listing == toolkit.ListNone:
	case listing == toolkit.ListByRows:
		w.readGrid(n)
	case listing == toolkit.ListShowing && !w.wantsOffscreen(n):
		w.readShowing(n, s)
	default:
		if p.TextInParent {
			ask(s, n.ID, atspi.Text(0, -1), func(text string) { w.ownText[n] = withoutPadding(p, text) })
		}
		ask(s, n.ID, atspi.Children(), func(children []atspi.Object) {
			if len(children) > manyChildren && !p.NoCollection && !w.wantsOffscreen(n) && !hasWords(w.ownText[n]) {
				delete(w.ownText, n)
				w.readShowing(n, s)
			} else {
				w.visitChildren(n, children, false)
			}
			for _, child := range n.Children {
				child.Listed = true
			}
		})
	}
}

// readShowing has the application leave out the children that do not show.
func (w *walker) readShowing(n *desk.Node, s *step) {
	ask(s, n.ID, atspi.Matching(desk.Showing, 0, false), func(children []atspi.Object) {
		w.visitChildren(n, children, n.Traits.TextRuns && !toolkit.Of(n).TextInParent) // most of those are runs, and need no states
		if !n.Is(desk.RoleTableRow, desk.RoleTableCell, desk.RoleListItem, desk.RoleHeading, desk.RoleParagraph) {
			ask(s, n.ID, atspi.ChildCount(), func(count int) { n.More += max(0, count-len(children)) })
		}
	})
}

// finish drops the nodes that were not admitted, and completes the rest and the coverage.
func (w *walker) finish() {
	for _, root := range w.reading.Roots {
		for n := range root.All() {
			w.sawPage = w.sawPage || isLoadedPage(n)
			if n.Traits.RoughBoxes {
				n.Inner = toolkit.InnerOf(n)
			}
			w.addRuns(n)
			if hasUntoldTabs(n) {
				w.addGap(n, desk.UntoldTabs)
			}
			n.Children = slices.DeleteFunc(n.Children, func(child *desk.Node) bool { return !w.admitted[child] })
		}
		for n := range root.All() {
			toolkit.Of(n).Finish(n)
			if reason := toolkit.Of(n).Untold(n); reason != "" {
				w.addGap(n, reason)
			}
			if n.Grid != nil && slices.ContainsFunc(n.Children, isCollapsed) {
				w.addGap(n, desk.Collapsed)
			}
			switch {
			case n.Grid != nil && rowsRead(n) < n.Grid.Rows, n.IsSheet():
				w.addGap(n, desk.UnreadRows)
			case n.Grid == nil && n.More > 0:
				w.addGap(n, desk.ScrolledAway)
			}
		}
		w.giveRefs(root, false)
	}
	w.givePageRefs()
	if w.awaitsPage() {
		w.addGap(w.reading.Roots[0], desk.StillLoading)
	}
}

func isCollapsed(cell *desk.Node) bool {
	return cell.States.Has(desk.Expandable) && !cell.States.Has(desk.Expanded)
}

func isLoadedPage(n *desk.Node) bool {
	if !n.Is(desk.RoleDocumentWeb) {
		return false
	}
	isBlank := n.Name != "" && !n.States.Has(desk.Busy)
	return isBlank || len(n.Children) > 0
}

func (w *walker) addGap(n *desk.Node, reason desk.GapReason) {
	gap, gaps := desk.Gap{Node: n, Reason: reason}, w.reading.Gaps
	if len(gaps) == 0 || gaps[len(gaps)-1] != gap {
		w.reading.Gaps = append(gaps, gap)
	}
}
