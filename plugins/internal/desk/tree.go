package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
)

// Errors of a Tree that callers tell apart. They come wrapped in words for the model.
var (
	ErrNoTree        = errors.New("has no accessibility tree")
	ErrNotResponding = errors.New("the application is not responding")
	ErrStale         = errors.New("is stale")
)

// StaleRef is the ErrStale of a ref.
func StaleRef(ref string) error {
	return fmt.Errorf("ref %.40q %w: its element is gone; get a new ref from ui_detection", ref, ErrStale)
}

// ErrOutcomeUnknown is wrapped by OutcomeUnknown's errors.
var ErrOutcomeUnknown = errors.New("sent; outcome unknown")

// OutcomeUnknown words an application's silence after it was sent something, which it may yet act on.
func OutcomeUnknown(silence error) error {
	return fmt.Errorf("%w, as %w. Do not repeat it: use wait_for, then look", ErrOutcomeUnknown, silence)
}

// Tree reads the elements of windows. It reads a window whole, so that a backend is free to
// pipeline or cache its questions. It keeps nothing between reads, and is safe for concurrent use.
type Tree interface {
	// Read reads one window of the scene, with its open menus. It fails with ErrNoTree or ErrNotResponding.
	Read(ctx context.Context, scene *Scene, w Window, opts ReadOptions) (*Reading, error)
	// ReadRef reads the window that a ref is in, with its node even if that is out of view. It fails with ErrStale.
	ReadRef(ctx context.Context, scene *Scene, ref string, opts ReadOptions) (*Reading, error)
	// IsFileChooser reports whether w is the dialog of a page's file input, which has no tree.
	IsFileChooser(w Window) bool
}

// ReadOptions say what to read beyond what is in view. A backend may read more than is asked.
type ReadOptions struct {
	Offscreen  bool              // also what is scrolled out of view; for ReadRef, below the ref only
	Search     string            // with Offscreen: a huge table is searched for the rows that hold this
	AllRows    bool              // with Offscreen: a huge table from its first row on
	Boxes      bool              // also where Traits.BoxesOnDemand
	WholeText  bool              // not only the start of each text
	NoCells    bool              // leave out a sheet's cells, but for the one with the cursor
	Cell       *image.Point      // a sheet's cell to read whether or not it shows
	Pointed    *image.Point      // a point of the screen whose cell is read even if it is empty
	Areas      []image.Rectangle // for OCR: only these parts of the window
	PopupsOnly bool              // for OCR
	Except     []image.Rectangle // for OCR: and not these
	Renamed    bool              // for ReadRef: the ref's object on a page, whatever it has come to stand for
	Impatient  bool              // give up soon on an application that says nothing
	NoWait     bool              // do not wait for the tree of an application that is starting

	// Shared, if set, is where reads of one moment, made one after another, keep what they have in common.
	Shared map[any]any
}

// Reading is one window as it was just read. It is for one goroutine.
type Reading struct {
	Window Window
	Popups []Window // all that are open, whoever's they are
	Roots  []*Node  // the window, then its popups
	Coverage
	// Controls operate the nodes of this reading.
	Controls Controls
}

// Find is the first node that fits, or nil.
func (r *Reading) Find(fits func(*Node) bool) *Node {
	for _, root := range r.Roots {
		for n := range root.All() {
			if fits(n) {
				return n
			}
		}
	}
	return nil
}

// Clone copies the reading and its nodes. The Controls are shared.
func (r *Reading) Clone() *Reading {
	copies := map[*Node]*Node{}
	var clone func(nodes []*Node) []*Node
	clone = func(nodes []*Node) (cloned []*Node) {
		for _, n := range nodes {
			c := new(*n)
			copies[n], c.Parent = c, copies[n.Parent]
			c.Children = clone(n.Children)
			cloned = append(cloned, c)
		}
		return cloned
	}
	c := new(*r)
	c.Roots, c.Gaps = clone(r.Roots), slices.Clone(r.Gaps)
	for i, gap := range c.Gaps {
		c.Gaps[i].Node = cmp.Or(copies[gap.Node], gap.Node)
	}
	return c
}

// ByRef is the node that has a ref, or that begins the row which has it; or nil.
func (r *Reading) ByRef(ref string) *Node {
	return r.Find(func(n *Node) bool { return ref != "" && (n.Ref == ref || n.RowRef == ref) })
}

// Coverage is what a reading left unread, and why. What is unread is not known to be absent.
type Coverage struct {
	// Interrupted is why the read ended early. Anything may then be missing.
	Interrupted error
	Gaps        []Gap
}

// Gap is a node with unread children.
type Gap struct {
	Node   *Node
	Reason GapReason
}

// GapReason is why children were not read.
type GapReason string

// The reasons.
const (
	ScrolledAway  GapReason = "scrolled away"   // ReadOptions.Offscreen reads them
	UnreadRows    GapReason = "unread rows"     // of a Grid, which is read in part
	Covered       GapReason = "covered"         // OCR cannot see under other windows, or beyond the screen
	TooLarge      GapReason = "too large"       // the window has more nodes than one read takes
	Scrollback    GapReason = "scrollback"      // a terminal tells only its screen
	OnlyInView    GapReason = "only in view"    // the application tells only the part of the node that is in or near view
	BesideTheBody GapReason = "beside the body" // a text tells its headers, notes and frames only while they are in view
	Drawn         GapReason = "drawn"           // much of the window is a picture, which may show text
	Collapsed     GapReason = "collapsed"       // a tree tells no rows inside one that is closed
	UntoldTabs    GapReason = "untold tabs"     // a row of tabs tells neither those that are scrolled out of it, nor every title
	StillLoading  GapReason = "still loading"   // a page, or its tree, is not there yet
)

// Lacks reports whether something was left out for a reason.
func (c Coverage) Lacks(reason GapReason) bool {
	return slices.ContainsFunc(c.Gaps, func(g Gap) bool { return g.Reason == reason })
}

// Text is a field's content. Offsets count runes; SelStart equals SelEnd if nothing is selected.
type Text struct {
	Content                 string
	Caret, SelStart, SelEnd int
}

// Bullet stands for a character of a password.
const Bullet = "•"

// Option is one choice of a combo box.
type Option struct {
	ID, Name string
	Index    int  // among its siblings
	Grouped  bool // under a heading
	Current  bool // an open list has its cursor on it; told only for ChooseByKeys
}

// Controls ask an application about single nodes, and operate them without the pointer or keys.
// Each method fails with ErrUnsupported where a node or backend cannot do it, and may fail with
// ErrStale or ErrNotResponding. The caller adds which element that was.
type Controls interface {
	// Refresh reads the states and boxes of n and its ancestors again, for the reading's Window and
	// Popups as they are now. A node that is gone gets the state Defunct.
	Refresh(ctx context.Context, n *Node) error
	Name(ctx context.Context, n *Node) (string, error)
	// URL is the address of a node with RoleDocumentWeb.
	URL(ctx context.Context, page *Node) (string, error)
	HasSubmenu(ctx context.Context, n *Node) (bool, error)

	// Focus asks for the keyboard. It may arrive later.
	Focus(ctx context.Context, n *Node) error
	// ScrollIntoView starts to bring n into view. It never turns the wheel, which changes the value
	// of a spin button or combo box that passes under the pointer.
	ScrollIntoView(ctx context.Context, n *Node) error
	// Locate is the part of the screen that is proved to be n's, which may be empty. It serves Traits.RoughBoxes.
	Locate(ctx context.Context, n *Node) (image.Rectangle, error)
	// ScrollTo starts to bring n's corner to a point, as far as its page scrolls.
	ScrollTo(ctx context.Context, n *Node, corner image.Point) error
	// HitTest is what a click at p would reach in n's page. It and its ancestors have roles, states
	// and boxes, and are n's own nodes where they are the same.
	HitTest(ctx context.Context, n *Node, p image.Point) (*Node, error)
	// Labels lists what labels n, as HitTest gives nodes.
	Labels(ctx context.Context, n *Node) ([]*Node, error)
	// Activate does what a click on n would, without the pointer.
	Activate(ctx context.Context, n *Node) error
	// IsBlankInput reports whether a page's button is an input without words, as the field for a colour is.
	IsBlankInput(ctx context.Context, n *Node) (bool, error)
	// KeepRef lets n's ref outlast a change of its name, which an action on n has just brought about.
	KeepRef(ctx context.Context, n *Node) error

	// Text reads n's text; if masked, as one Bullet for each character, without asking for it.
	Text(ctx context.Context, n *Node, masked bool) (Text, error)
	// PrepareCaret notes where the caret is to be once n has been given the focus: where it is now
	// if keep, and else at the end. The function that it returns puts it there, with nothing selected.
	PrepareCaret(ctx context.Context, n *Node, keep bool) (place func() error)
	// Insert puts text in place of the selection, or at the caret, and the caret after it.
	Insert(ctx context.Context, n *Node, text string) error
	// SetText replaces the whole text, and needs no focus.
	SetText(ctx context.Context, n *Node, text string) error
	SelectAll(ctx context.Context, n *Node) error
	// Select selects the runes of n's text from start up to end; where they are equal, it puts the caret there.
	// The selection may arrive later.
	Select(ctx context.Context, n *Node, start, end int) error

	Number(ctx context.Context, n *Node) (float64, error)
	Range(ctx context.Context, n *Node) (least, most float64, err error)
	SetNumber(ctx context.Context, n *Node, v float64) error

	// Options lists a combo box's options, if they are told while its list is closed.
	Options(ctx context.Context, n *Node) ([]Option, error)
	// Choose chooses one of them. It fails with ErrDisabled.
	Choose(ctx context.Context, n *Node, o Option) error

	// Cell is a node for a cell of a sheet, to be refreshed before use.
	Cell(sheet *Node, place image.Point) (*Node, error)
	// CellText is what a sheet's cell shows.
	CellText(ctx context.Context, cell *Node, hasCursor bool) (string, error)
}

// ErrDisabled means that an option cannot be chosen.
var ErrDisabled = errors.New("is disabled")
