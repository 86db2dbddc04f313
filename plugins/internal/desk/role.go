package desk

import (
	"fmt"
	"slices"
	"strings"
)

// Role is the kind of a node. It is finer than the ARIA role that an element is printed with.
type Role string

// The roles that mean something here. A node with any other is taken for a wrapper.
const (
	RoleAlert                Role = "alert"
	RoleAnimation            Role = "animation"
	RoleCalendar             Role = "calendar"
	RoleCanvas               Role = "canvas"
	RoleCheckBox             Role = "check box"
	RoleCheckMenuItem        Role = "check menu item"
	RoleColorChooser         Role = "color chooser"
	RoleColumnHeader         Role = "column header"
	RoleComboBox             Role = "combo box"
	RoleDateEditor           Role = "date editor"
	RoleDial                 Role = "dial"
	RoleDialog               Role = "dialog"
	RoleDrawingArea          Role = "drawing area"
	RoleFileChooser          Role = "file chooser"
	RoleFiller               Role = "filler"
	RoleFontChooser          Role = "font chooser"
	RoleFrame                Role = "frame"
	RoleIcon                 Role = "icon"
	RoleImage                Role = "image"
	RoleInternalFrame        Role = "internal frame"
	RoleLabel                Role = "label"
	RoleList                 Role = "list"
	RoleListItem             Role = "list item"
	RoleMenu                 Role = "menu"
	RoleMenuBar              Role = "menu bar"
	RoleMenuItem             Role = "menu item"
	RolePage                 Role = "page"
	RolePageTab              Role = "page tab"
	RolePageTabList          Role = "page tab list"
	RolePanel                Role = "panel"
	RolePasswordText         Role = "password text"
	RolePopupMenu            Role = "popup menu"
	RoleProgressBar          Role = "progress bar"
	RoleButton               Role = "button"
	RoleRadioButton          Role = "radio button"
	RoleRadioMenuItem        Role = "radio menu item"
	RoleRootPane             Role = "root pane"
	RoleRowHeader            Role = "row header"
	RoleScrollBar            Role = "scroll bar"
	RoleScrollPane           Role = "scroll pane"
	RoleSeparator            Role = "separator"
	RoleSlider               Role = "slider"
	RoleSpinButton           Role = "spin button"
	RoleStatusBar            Role = "status bar"
	RoleTable                Role = "table"
	RoleTableCell            Role = "table cell"
	RoleTableColumnHeader    Role = "table column header"
	RoleTableRowHeader       Role = "table row header"
	RoleTerminal             Role = "terminal"
	RoleText                 Role = "text"
	RoleToggleButton         Role = "toggle button"
	RoleToolBar              Role = "tool bar"
	RoleToolTip              Role = "tool tip"
	RoleTree                 Role = "tree"
	RoleTreeTable            Role = "tree table"
	RoleViewport             Role = "viewport"
	RoleHeader               Role = "header"
	RoleFooter               Role = "footer"
	RoleParagraph            Role = "paragraph"
	RoleEditBar              Role = "edit bar"
	RoleEntry                Role = "entry"
	RoleCaption              Role = "caption"
	RoleDocumentFrame        Role = "document frame"
	RoleHeading              Role = "heading"
	RoleSection              Role = "section"
	RoleForm                 Role = "form"
	RoleLink                 Role = "link"
	RoleTableRow             Role = "table row"
	RoleTreeItem             Role = "tree item"
	RoleDocumentSpreadsheet  Role = "document spreadsheet"
	RoleDocumentPresentation Role = "document presentation"
	RoleDocumentText         Role = "document text"
	RoleDocumentWeb          Role = "document web"
	RoleDocumentEmail        Role = "document email"
	RoleListBox              Role = "list box"
	RoleNotification         Role = "notification"
	RoleInfoBar              Role = "info bar"
	RoleLevelBar             Role = "level bar"
	RoleArticle              Role = "article"
	RoleLandmark             Role = "landmark"
	RoleLog                  Role = "log"
	RoleStatic               Role = "static"
	RolePushButtonMenu       Role = "push button menu"
	RoleSwitch               Role = "switch"
)

// States is a set of states.
type States uint32

// The states of a node.
const (
	Active States = 1 << iota
	Busy
	Checked
	Defunct
	Editable
	Enabled
	Expandable
	Expanded
	Focusable
	Focused
	Modal
	MultiLine
	Pressed
	Selected
	Sensitive
	Showing
	Vertical
	Visible
	ManagesDescendants
	Indeterminate
	Required
	InvalidEntry
	HasPopup
	ReadOnly
	Multiselectable
)

var stateNames = []string{
	"active", "busy", "checked", "defunct", "editable", "enabled", "expandable", "expanded", "focusable",
	"focused", "modal", "multi-line", "pressed", "selected", "sensitive", "showing", "vertical", "visible",
	"manages-descendants", "indeterminate", "required", "invalid-entry", "has-popup", "read-only", "multiselectable",
}

// Has reports whether s holds any of the given states.
func (s States) Has(some States) bool { return s&some != 0 }

// MarshalText lists the states by name.
func (s States) MarshalText() ([]byte, error) {
	var names []string
	for bit, name := range stateNames {
		if s.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return []byte(strings.Join(names, " ")), nil
}

// UnmarshalText reads what MarshalText wrote.
func (s *States) UnmarshalText(text []byte) error {
	*s = 0
	for _, name := range strings.Fields(string(text)) {
		bit := slices.Index(stateNames, name)
		if bit < 0 {
			return fmt.Errorf("unknown state %q", name)
		}
		*s |= 1 << bit
	}
	return nil
}
