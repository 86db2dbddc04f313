package desk

import "time"

// Traits say how a toolkit's nodes are to be understood and operated. Code above the backend asks
// for a trait, and never which toolkit it has. The zero value is a plain toolkit that bends nothing.
type Traits struct {
	// Name tells profiles apart in recorded trees. Nothing may depend on it.
	Name string

	// What the tree means.

	FromPixels         bool // OCR has read it: names may be wrong, roles are guesses, and no state is known
	InReadingOrder     bool // children are listed as they are read, and need no sorting by place
	BoxesOnDemand      bool // boxes are read only for ReadOptions.Boxes, so fields find their labels by order
	TextRuns           bool // a text has a node for each change of style, below the element that holds it
	AuthoredNames      bool // an author names wrappers, so a named one is worth a line even when empty
	NamesFromContent   bool // a cell's or heading's name repeats all that is in it
	NamesFromLabels    bool // a tab's or button's own name is garbled, and its child label has it right
	WrappersNameFields bool // a field in a tool bar has its name on the wrapper around it
	InnerDialogs       bool // a dialog may lie inside a window
	ChoiceInChild      bool // whatever a closed combo box holds is its current option
	RichText           bool // an editor keeps its text, and its caret, in the nodes below it
	LeaksMaskedText    bool // a field that shows bullets may tell its text, and not that it is a password
	CellEditors        bool // a paragraph named after a cell is the editor that lies over that cell
	// NoFileChosen ends the name of an empty file input, and ChooseFile begins that of one without a label.
	NoFileChosen, ChooseFile string

	// Scripted means that a script may build any widget out of parts, and fill the same objects with other content.
	Scripted bool
	// Redraws is how long a program is given to take back a value that its widget has shown.
	Redraws        time.Duration
	SilentNumbers  bool // a number that is set through the tree is not told to the page's script
	ColorsInDialog bool // a page's field for a colour opens a dialog, and not a popup

	// How text is entered and read back.

	LineEntry, BlockEntry TextEntry     // for fields of one line, and of several
	Lag                   time.Duration // how far the tree's text may trail the screen's; 0 for the usual
	LooseText             bool          // spaces, line breaks and the caret are not told exactly
	LateTools             time.Duration // how long tool bars, side panels and the status bar trail the document
	CommitsByKey          bool          // a spin button, or a field in a tool bar, only shows its text until a key commits it
	SplitsParagraphs      bool          // each paragraph or cell is a field of its own
	ShowsPasswordLength   bool          // always: elsewhere an empty password field may just be hiding it
	ReadOnlyDropsKeys     bool          // no read-only field is a display that keys change, as a calculator's is
	TypingReplaces        bool          // outside fields, typing replaces the focused thing, and ctrl+a selects far more
	NumbersAreText        bool          // a number's field is set by typing
	DatesAreText          bool          // a date's field is a spin button, which takes only a valid text in its own format
	CombosAreText         bool          // a combo box that can be typed in is always set by typing

	// How elements take the pointer and the focus.

	RoughBoxes           bool // a box may be some way off, so the pointer goes by Controls.Locate
	LateFocus            bool // a new focus is told some time after the input that moved it
	CaretToEnd           bool // an editor that is given the focus has no caret to keep
	Overlays             bool // an element takes the focus although another covers it
	LosesScrolledBoxes   bool // in a pane that has been scrolled, a widget that shows may have no box
	SelectsAsPathIsTyped bool // a file dialog may keep a file selected that the start of a typed path has named, and take that
	ListsKeepClicks      bool // once a dialog has cut a click in a drop-down's list short, the list swallows the next click anywhere
	SilentStatusBars     bool // a status bar tells its message, but not the labels and buttons beside that
	DrawsInPanels        bool // an empty panel that takes the focus is drawn by its application, as a canvas is
	StretchedToggles     bool // a check box may reach far beyond the part that takes clicks
	SilentPopoverToggles bool // a check box in a popover may never say that it is ticked
	WheelScrollsRows     bool // a list or a table has no scroll bars in the tree
	TogglesAreButtons    bool // a toggle button has the role of a plain one
	InlineMenus          bool // menus and lists of options are drawn in the window, and may fill slowly
	SubmenusInPlace      bool // an item of an open menu need not count as being in a popup
	ListButtons          bool // a closed drop-down tells neither its options nor its choice: see Node.IsListButton
	LazyLists            bool // an open list has only the rows in view
	Choosing             Choosing
}

// TextEntry is the best way for text into a kind of field.
type TextEntry int

// The ways.
const (
	// EnterByInsertion sets off no completion, indentation or correction.
	EnterByInsertion TextEntry = iota
	EnterByKeys
	// EnterAsPerson types short text and passwords, and pastes the rest.
	EnterAsPerson
)

// Choosing is how an option that Controls.Options has listed is chosen.
type Choosing int

// The ways.
const (
	ChooseByClick  Choosing = iota // open the list, and click the option
	ChooseDirectly                 // Controls.Choose
	ChooseInView                   // Controls.Choose, once the box is in view and uncovered
	ChooseByKeys                   // open the list, and step to the option
)
