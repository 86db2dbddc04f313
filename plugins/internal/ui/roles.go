package ui

import (
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// ariaRole is the role that n is shown with; empty for a mere wrapper.
func ariaRole(n *node) string {
	if n.holdsText() && !n.is(atspi.RoleSpinButton, atspi.RoleComboBox, atspi.RoleTerminal) {
		return "textbox"
	}
	if role := controlRole(n); role != "" {
		return role
	}
	switch n.role {
	case atspi.RoleLabel, atspi.RoleStatic, atspi.RoleParagraph, atspi.RoleCaption:
		return "text"
	case atspi.RoleHeading:
		return "heading"
	case atspi.RoleImage, atspi.RoleIcon, atspi.RoleAnimation:
		return "img"
	case atspi.RoleProgressBar:
		return "progressbar"
	case atspi.RoleLevelBar:
		return "meter"
	case atspi.RoleDialog, atspi.RoleFileChooser, atspi.RoleColorChooser, atspi.RoleFontChooser:
		if n.web || n.parent == nil {
			return "dialog"
		}
	case atspi.RoleAlert, atspi.RoleInfoBar, atspi.RoleNotification:
		return "alert"
	case atspi.RoleMenuBar:
		return "menubar"
	case atspi.RoleMenu, atspi.RolePopupMenu:
		return "menu"
	case atspi.RoleToolBar:
		return "toolbar"
	case atspi.RoleStatusBar:
		return "status"
	case atspi.RolePageTabList:
		return "tablist"
	case atspi.RoleList:
		return "list"
	case atspi.RoleListBox:
		return "listbox"
	case atspi.RoleListItem:
		return "listitem"
	case atspi.RoleTable:
		return "table"
	case atspi.RoleTree:
		return "tree"
	case atspi.RoleTreeTable:
		return "treegrid"
	case atspi.RoleTableRow:
		return "row"
	case atspi.RoleTableCell:
		return "cell"
	case atspi.RoleColumnHeader, atspi.RoleTableColumnHeader:
		return "columnheader"
	case atspi.RoleRowHeader, atspi.RoleTableRowHeader:
		return "rowheader"
	case atspi.RoleCalendar:
		return "grid"
	case atspi.RoleDocumentWeb, atspi.RoleDocumentFrame, atspi.RoleDocumentText, atspi.RoleDocumentPresentation, atspi.RoleDocumentEmail:
		return "document"
	case atspi.RoleTerminal, atspi.RoleLog:
		return "log"
	case atspi.RoleArticle:
		return "article"
	case atspi.RoleLandmark:
		role, _, _ := strings.Cut(n.attributes["xml-roles"], " ")
		return role
	case atspi.RoleToolTip:
		return "tooltip"
	}
	return ""
}

// controlRole is the role of something that a person operates; else empty.
func controlRole(n *node) string {
	switch n.role {
	case atspi.RoleButton, atspi.RoleToggleButton, atspi.RolePushButtonMenu:
		if n.attributes["xml-roles"] == "switch" {
			return "switch"
		}
		return "button"
	case atspi.RoleTableCell:
		if n.toggles {
			return "checkbox"
		}
	case atspi.RoleCheckBox:
		return "checkbox"
	case atspi.RoleSwitch:
		return "switch"
	case atspi.RoleRadioButton:
		return "radio"
	case atspi.RoleComboBox:
		return "combobox"
	case atspi.RoleSpinButton:
		return "spinbutton"
	case atspi.RoleSlider, atspi.RoleDial:
		return "slider"
	case atspi.RoleDateEditor:
		return "textbox"
	case atspi.RoleLink:
		return "link"
	case atspi.RolePageTab:
		return "tab"
	case atspi.RoleTreeItem:
		return "treeitem"
	case atspi.RoleCheckMenuItem:
		return "menuitemcheckbox"
	case atspi.RoleRadioMenuItem:
		return "menuitemradio"
	case atspi.RoleMenuItem:
		if n.closest(atspi.RoleComboBox) != nil {
			return "option"
		}
		return "menuitem"
	case atspi.RoleMenu: // GTK 3 has one object for a submenu and the item that opens it
		if n.name != "" && n.parent.is(atspi.RoleMenuBar, atspi.RoleMenu) {
			return "menuitem"
		}
	case atspi.RoleListItem:
		if n.parent.is(atspi.RoleListBox) || n.closest(atspi.RoleComboBox) != nil {
			return "option"
		}
	}
	return ""
}

func isControl(n *node) bool { return controlRole(n) != "" }

// isField reports whether n holds a value, and so may have a label beside it.
func isField(n *node) bool {
	return n.holdsText() && !n.is(atspi.RoleParagraph) || n.holdsNumber() || n.is(atspi.RoleComboBox, atspi.RoleDateEditor, atspi.RoleCalendar,
		atspi.RoleCheckBox, atspi.RoleSwitch, atspi.RoleToggleButton, atspi.RoleTable, atspi.RoleTreeTable, atspi.RoleListBox)
}

// roleMatches reports whether a role that a model asked for covers an item's. Beside the roles that
// trees print it takes the protocol's own words, and the wider role for the narrower.
func roleMatches(asked, role string) bool {
	asked = strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(asked))
	if asked == "" || asked == role {
		return true
	}
	switch role {
	case "textbox":
		return oneOf(asked, "entry", "input", "textfield", "textarea", "searchbox", "password", "passwordtext", "edit")
	case "button":
		return oneOf(asked, "pushbutton", "togglebutton")
	case "radio":
		return asked == "radiobutton"
	case "checkbox", "switch":
		return oneOf(asked, "checkbox", "switch")
	case "combobox":
		return oneOf(asked, "select", "dropdown")
	case "menuitem", "menuitemcheckbox", "menuitemradio":
		return oneOf(asked, "menuitem", "menu")
	case "text":
		return oneOf(asked, "label", "statictext", "paragraph")
	case "cell":
		return oneOf(asked, "gridcell", "tablecell")
	case "option", "listitem":
		return oneOf(asked, "option", "listitem")
	case "table", "treegrid":
		return oneOf(asked, "table", "grid")
	case "tab":
		return asked == "pagetab"
	case "img":
		return asked == "image"
	case "window", "dialog":
		return oneOf(asked, "window", "frame") || role == "dialog" && asked == "alertdialog"
	}
	return false
}

func oneOf(s string, options ...string) bool {
	for _, option := range options {
		if s == option {
			return true
		}
	}
	return false
}
