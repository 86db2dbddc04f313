// Package toolkit holds what each toolkit does to the accessibility protocol, as one profile in one
// file. No other package names a toolkit: package tree reads a profile's data and calls its hooks,
// and the packages above the backend see only its desk.Traits.
package toolkit

import (
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// profiles are tried in order, so an application comes before the toolkit that it is built on.
var profiles = []*Profile{libreOffice(), gtk418(), gtk414(), gtk4(), gtk3(), qt(), java(), chromium(), thunderbird(), firefox(), unknown()}

// App is what is known of an application before its tree is read.
type App struct {
	Toolkit, Version string // as it states them, the toolkit in lower case
	Window           desk.Window
}

// Profile is one toolkit's ways. Start from standard, which fills every hook, and change what differs.
type Profile struct {
	desk.Traits
	// Page is the profile of the nodes in a web page that the toolkit shows.
	Page *Profile

	Matches   func(App) bool
	Libraries []string // a process that has loaded one will have a tree, once it has started

	// Reading.

	WindowCoordinates bool   // boxes are measured from the window, as the toolkit does not know where that is
	LazyPages         bool   // a page's tree is built only once a screen reader shows itself
	MayLackPage       bool   // a window without a page is not waiting for one
	NoSelectedChild   bool   // asked for the selected child of an object that has just gone, the application crashes
	MiscountedRows    bool   // a table may count no rows, and yet have cells
	NoCollection      bool   // the application cannot filter a long list of children
	FreshHeaders      bool   // a table makes a new object for a header at each question, but keeps those among its children
	CursorInNameBox   bool   // only the name box tells which cell of a sheet has the cursor
	KeepsOldChoice    bool   // a combo box without a name of its own is named after the last option that it had, even when it has none now
	TabsAreLabels     bool   // a tab has the name and box of its first label, and none while it is scrolled out of its row
	Choice            Choice // where a combo box keeps its current option

	AnyScale          bool // it may be drawn at a scale that is no whole number
	TextInParent      bool // runs of text are no objects: each element has its own text
	PaddedText        bool // a character beyond U+FFFF is followed by U+FEFF
	ShowingIsHittable bool // Visibility needs every node's box

	// Operating.

	MostlyHidden     bool   // most objects are hidden, and nothing but that need be known of those
	TextOmitsObjects bool   // offsets count pictures and hidden text, which a text leaves out
	ScrolledRowsHide bool   // a cell out of view says that it is not visible; only one that really is has no box
	FreshTreeCells   bool   // a tree makes new objects for its cells at each question
	GuessesHits      bool   // the first answer to a hit test is a guess
	UTF16Offsets     bool   // text offsets count a character beyond U+FFFF as two
	UTF16Insertion   bool   // so does the length of an insertion, which is otherwise in bytes
	ShortSelections  bool   // the ends of a selection, which count characters, are converted once more as if they counted UTF-16 units
	LosesAstralText  bool   // a text with a character beyond U+FFFF reads as empty, but for one unit at a time
	TextNeedsEnd     bool   // -1 does not stand for the end of a text
	NoInsertion      bool   // edits through the protocol are not taken, or not noticed
	NoSelection      bool   // text cannot be selected through the protocol
	LateCaret        bool   // the caret moves in the background, and keys could overtake it
	ScrollsItself    bool   // a node scrolls into view when asked; otherwise its scroll bars are moved
	BareScrollAreas  bool   // a scroll area has no role of its own, and wraps each bar in a box
	BarValueInChild  bool   // a scroll bar's value is its child's
	UntoldSubmenus   bool   // any menu item may open a submenu
	OptionAction     string // chooses an option; without it the combo box selects its child

	// Hooks, in the order in which a read calls them for a node.

	// HoldsText gives desk.Node.HoldsText, from the role and states.
	HoldsText func(n *desk.Node) bool
	// Adjust corrects the Shift, Clip and Popup that n has from its parent. A root has none.
	Adjust func(l Layout, n *desk.Node)
	// Clips reports whether n shows only the part of its children that lies within its own box.
	Clips func(n *desk.Node) bool
	// FixStates corrects n's states. Its parent's have been corrected.
	FixStates func(n *desk.Node)
	// Visibility tells what is not shown at all from what scrolling would bring into view.
	Visibility func(n *desk.Node) Visibility
	// MayHoldFixed reports whether something in n may stay in view when n has scrolled away.
	MayHoldFixed func(n *desk.Node) bool
	// HasName reports whether n's name is worth a question, and CleanName drops what the toolkit adds to it.
	HasName   func(n *desk.Node) bool
	CleanName func(n *desk.Node, name string) string
	// Children is how n's children are listed.
	Children func(l Layout, n *desk.Node) Listing
	// Details is what else to ask about n, once its name and children are known.
	Details func(n *desk.Node) Details
	// Finish makes the last corrections, once all is read.
	Finish func(n *desk.Node)
	// Untold is why the application tells only a part of n, once all is read; empty if it tells all.
	Untold func(n *desk.Node) desk.GapReason
	// Occupant tells apart the elements that one object stands for in turn, so that each gets its own ref.
	Occupant func(n *desk.Node) string

	// Locate serves desk.Controls.Locate, from the sizes alone if it gets no picture of the screen.
	// Correct, if set, moves the boxes of a whole tree to where they most likely are.
	Locate  func(l Layout, n *desk.Node, picture *pixels.Frame) image.Rectangle
	Correct func(l Layout, root *desk.Node, picture *pixels.Frame)

	// IsFileChooser, if set, recognizes the toolkit's dialog for a page's file input.
	IsFileChooser func(w desk.Window) bool
}

// Visibility is whether a node shows.
type Visibility int

// The visibilities.
const (
	Shown Visibility = iota
	Offscreen
	Hidden
)

// Listing is a way to list a node's children.
type Listing int

// The ways.
const (
	ListAll     Listing = iota
	ListNone            // they would add nothing to what the node says itself
	ListShowing         // the application leaves out those that do not show, unless they are wanted
	ListByRows          // they are made on demand: see desk.Grid
)

// Details selects the further questions about a node. Each costs a round of the application's time.
type Details struct{ Text, Number, Toggles, Attributes, Labels, LabelText, Description bool }

// Choice is where a combo box keeps its current option.
type Choice int

// The places.
const (
	ChoiceSelected Choice = iota // its selected child
	ChoiceInList                 // the selected child of its list
	ChoiceInName
	ChoiceUntold
)

// For is the profile of an application.
func For(app App) *Profile {
	return profiles[slices.IndexFunc(profiles, func(p *Profile) bool { return p.Matches(app) })]
}

var byTraits = func() map[*desk.Traits]*Profile {
	m := map[*desk.Traits]*Profile{}
	for _, p := range profiles {
		m[&p.Traits], m[&p.Page.Traits] = p, p.Page
	}
	return m
}()

// Of is the profile that a node was read with.
func Of(n *desk.Node) *Profile { return byTraits[n.Traits] }

// Below is the profile of a node's children.
func Below(n *desk.Node) *Profile {
	if n.Is(desk.RoleDocumentWeb) {
		return Of(n).Page
	}
	return Of(n)
}

// Traits finds a profile's traits by their name, for recorded trees. It is nil for an unknown name.
func Traits(name string) *desk.Traits {
	for traits := range byTraits {
		if traits.Name == name {
			return traits
		}
	}
	return nil
}

// Libraries lists those of all profiles.
func Libraries() (libraries []string) {
	for _, p := range profiles {
		libraries = append(libraries, p.Libraries...)
	}
	return libraries
}

// IsFileChooser reports whether any profile knows w as the dialog of a page's file input.
func IsFileChooser(w desk.Window) bool {
	return slices.ContainsFunc(profiles, func(p *Profile) bool { return p.IsFileChooser != nil && p.IsFileChooser(w) })
}
