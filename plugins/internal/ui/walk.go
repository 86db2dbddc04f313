package ui

import (
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

const (
	maxNodes   = 30000 // in one walk
	textSample = 4096  // characters read of each text, unless all are wanted
)

type walkOptions struct {
	offscreen bool   // also read what is scrolled out of view
	within    string // if set, offscreen applies below this object only
	want      string // a huge table is searched for the rows that hold this
	bounds    bool   // read boxes in web pages too, where nothing else needs them
	wholeText bool
	allRows   bool              // with offscreen: a huge table from its first row on
	noCells   bool              // leave out a sheet's cells but for the selected one
	prompt    bool              // give up soon on an application that says nothing
	hurry     bool              // do not wait for a tree to appear
	follow    map[string]string // from parent to child: objects to read whether or not they show
	cell      *image.Point      // a sheet's cell to read whether or not it shows
	pointed   *image.Point      // a point of the screen whose cell is read even if it is empty
}

func (o walkOptions) silence() time.Duration {
	if o.prompt {
		return atspi.Prompt
	}
	return atspi.Patient
}

// walker reads a window. Each answer queues the questions that follow from it, so the application
// is never idle, and the cost is that of the questions: ask none that is not needed.
//
// Cache.GetItems would save a third of the time in GTK 3, but it touches objects that the
// application has freed, and has crashed LibreOffice after a dialog was closed.
type walker struct {
	*tree
	walkOptions
	q *atspi.Batch
}

// walk reads everything below a top-level object.
func (w *walker) walk(root *node) {
	w.roots = append(w.roots, root)
	w.visit(root, false)
	if w.q.Wait() == nil { // an error stays, and the caller reads it
		w.readPageBehindBar(root)
		w.readCursorCell(root)
	}
}

// readPageBehindBar reads the page of a browser whose find bar is open, which then lists nothing else.
func (w *walker) readPageBehindBar(frame *node) {
	if w.toolkit == Chromium && len(frame.children) == 1 && frame.children[0].is(atspi.RoleFrame) {
		atspi.Ask(w.q, frame.path, atspi.Embedded(), func(pages []atspi.Object) { w.visitChildren(frame, pages, false) })
	}
}

func (w *walker) child(parent *node, o atspi.Object) *node {
	// GTK shows an open menu twice, and a faulty toolkit may have cycles.
	if o.Path == "" || w.nodes[o.Path] != nil {
		return nil
	}
	if len(w.nodes) >= maxNodes {
		parent.more++
		return nil
	}
	n := &node{path: o.Path, parent: parent, web: parent.web || parent.is(atspi.RoleDocumentWeb)}
	parent.children = append(parent.children, n)
	return n
}

func (w *walker) visitChildren(parent *node, children []atspi.Object, showing bool) {
	for _, o := range children {
		if n := w.child(parent, o); n != nil {
			w.visit(n, showing)
		}
	}
}

// visit learns enough of n to tell whether it shows. showing means that this is known already.
func (w *walker) visit(n *node, showing bool) {
	w.nodes[n.path] = n
	readStates := func() { ask(w.q, n, atspi.GetStates(), func(s atspi.States) { n.states = s }) }
	if showing {
		n.states = atspi.Showing | atspi.Visible | atspi.Sensitive
	} else {
		readStates()
	}
	ask(w.q, n, atspi.GetRole(), func(r atspi.Role) {
		if n.role = r; showing && !isPlainText(r) {
			readStates()
		}
	})
	n.then(func() {
		if n.parent != nil && w.mayShow(n) && (!n.web || w.bounds) {
			ask(w.q, n, atspi.Extents(w.toolkit.space()), func(r image.Rectangle) { n.raw = r })
		}
		n.then(func() { w.admit(n) })
	})
}

// isPlainText reports whether a role in a web page has no states worth a question.
func isPlainText(r atspi.Role) bool { return r == atspi.RoleStatic || r == atspi.RoleLabel }

func (w *walker) follows(n *node) bool { return n.parent != nil && w.follow[n.parent.path] == n.path }

func (w *walker) wantsOffscreen(n *node) bool {
	return w.offscreen && (w.within == "" || slices.ContainsFunc(n.lineage(), func(a *node) bool { return a.path == w.within }))
}

func (w *walker) mayShow(n *node) bool {
	if n.is(atspi.RoleScrollBar, atspi.RoleSeparator) || n.states.Has(atspi.Defunct) {
		return false
	}
	return n.states.Has(atspi.Visible|atspi.Showing) || n.is(atspi.RolePageTab) || w.follows(n)
}

// admit decides whether n belongs in the tree, and if so reads the rest of it.
func (w *walker) admit(n *node) {
	w.place(n)
	if n.parent != nil {
		if !w.mayShow(n) {
			return
		}
		n.hidden, n.offscreen = w.visibility(n)
	}
	switch {
	case w.follows(n):
	case n.hidden:
		return
	case n.offscreen && !w.wantsOffscreen(n):
		n.parent.more++
		if n.web && isWebContainer(n.role) {
			// A fixed bar or dialog stays in view when its container has scrolled away.
			ask(w.q, n, atspi.Matching(atspi.Showing, 1, true), func(showing []atspi.Object) {
				if len(showing) > 0 {
					n.parent.more--
					w.describe(n)
				}
			})
		}
		return
	}
	w.describe(n)
}

// visibility tells what is not shown at all from what scrolling would bring into view.
func (p placer) visibility(n *node) (hidden, offscreen bool) {
	showing := n.states.Has(atspi.Showing) || p.toolkit == GTK4
	switch {
	case n.parent.hidden:
		return true, false
	case n.is(atspi.RolePageTab) && p.toolkit == GTK3 && n.states.Has(atspi.Selected):
		return false, n.parent.offscreen // its page shows even where the row of tabs does not
	case !n.states.Has(atspi.Visible | atspi.Showing):
		return true, false
	case n.web && n.is(atspi.RoleCheckBox, atspi.RoleRadioButton) && n.parent.is(atspi.RoleLabel):
		return false, !showing && n.parent.offscreen // a styled box has no size, and its label is drawn for it
	case n.web:
		closedList := n.parent.is(atspi.RoleMenu) && !n.parent.states.Has(atspi.Showing)
		return closedList, !showing
	case n.box.Empty() && (showing || p.toolkit != GTK3):
		return !n.is(atspi.RoleDocumentWeb) && n.place == nil, n.place != nil
	case !showing:
		// GTK 3 says the same of a closed menu or a page at the back as of what has scrolled away.
		scrolls := n.parent.closest(atspi.RoleScrollPane, atspi.RoleViewport, atspi.RolePageTab, atspi.RoleMenu, atspi.RoleComboBox)
		ok := n.place != nil || scrolls.is(atspi.RoleScrollPane, atspi.RoleViewport) && p.toolkit != Qt
		return !ok, ok
	}
	return false, !n.box.Overlaps(n.clip)
}

func isWebContainer(r atspi.Role) bool {
	switch r {
	case atspi.RoleDocumentWeb, atspi.RoleSection, atspi.RolePanel, atspi.RoleForm, atspi.RoleLandmark, atspi.RoleArticle,
		atspi.RoleHeader, atspi.RoleFooter, atspi.RoleDialog, atspi.RoleAlert, atspi.RoleInternalFrame:
		return true
	}
	return false
}

func (w *walker) describe(n *node) {
	n.read = true
	if !n.web || !n.is(atspi.RoleTableRow, atspi.RoleParagraph, atspi.RoleLabel) {
		ask(w.q, n, atspi.Name(), func(s string) { n.name = w.realName(n, s) })
	}
	w.readChildren(n)
	n.then(func() { w.readDetails(n) })
}

func (w *walker) readChildren(n *node) {
	if next := w.follow[n.path]; next != "" && !n.states.Has(atspi.ManagesDescendants) {
		defer func() {
			// Asked last, so that the child keeps its place if it is listed anyway.
			ask(w.q, n, atspi.GetRole(), func(atspi.Role) { w.visitChildren(n, []atspi.Object{{Path: next}}, false) })
		}()
	}
	switch {
	case w.isLeaf(n):
	case !n.web && (n.states.Has(atspi.ManagesDescendants) || w.toolkit == Qt && n.is(atspi.RoleTable, atspi.RoleTree, atspi.RoleList)):
		w.readGrid(n)
	case n.web && w.toolkit == Chromium && !isWebContainer(n.role) && !n.is(atspi.RoleComboBox, atspi.RoleLabel) && !w.wantsOffscreen(n) && !n.offscreen:
		w.readShowing(n)
	default:
		ask(w.q, n, atspi.Children(), func(children []atspi.Object) {
			const many = 100
			if len(children) > many && w.toolkit != GTK4 && w.toolkit != Qt && !w.wantsOffscreen(n) {
				w.readShowing(n)
			} else {
				w.visitChildren(n, children, false)
			}
		})
	}
}

// readShowing has the application leave out the children that do not show.
func (w *walker) readShowing(n *node) {
	ask(w.q, n, atspi.Matching(atspi.Showing, 0, false), func(children []atspi.Object) {
		w.visitChildren(n, children, n.web)
		if !n.is(atspi.RoleTableRow, atspi.RoleTableCell, atspi.RoleListItem, atspi.RoleHeading, atspi.RoleParagraph) {
			ask(w.q, n, atspi.ChildCount(), func(count int) { n.more += max(0, count-len(children)) })
		}
	})
}

// isLeaf reports whether n's children would add nothing to what n says itself.
func (w *walker) isLeaf(n *node) bool {
	switch {
	case n.is(atspi.RoleStatic, atspi.RoleImage, atspi.RoleIcon, atspi.RolePasswordText):
		return true
	case n.is(atspi.RoleMenu, atspi.RoleMenuItem) && n.parent.is(atspi.RoleMenuBar) && w.toolkit != Chromium:
		return len(w.popups) == 0 && w.toolkit != GTK4
	case n.web:
		return n.is(atspi.RoleButton, atspi.RoleLink, atspi.RoleCheckBox, atspi.RoleRadioButton, atspi.RoleMenuItem, atspi.RoleSlider) ||
			n.is(atspi.RoleEntry, atspi.RoleSpinButton) && !n.states.Has(atspi.MultiLine)
	}
	if w.toolkit == GTK3 && n.is(atspi.RoleCheckBox, atspi.RoleRadioButton, atspi.RoleColumnHeader, atspi.RoleTableColumnHeader) || n.holdsNumber() {
		return true
	}
	return n.is(atspi.RoleLabel) && w.toolkit != Chromium
}
