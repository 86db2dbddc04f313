package ui

import (
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// ariaRole is the role that n is shown with; empty for a mere wrapper.
func ariaRole(n *desk.Node) string {
	if n.HoldsText && !n.Is(desk.RoleSpinButton, desk.RoleComboBox, desk.RoleTerminal, desk.RoleHeading) {
		return "textbox"
	}
	if n.IsControl() {
		return controlRole(n)
	}
	switch n.Role {
	case desk.RoleLabel, desk.RoleStatic, desk.RoleParagraph, desk.RoleCaption:
		return "text"
	case desk.RoleHeading:
		return "heading"
	case desk.RoleImage, desk.RoleIcon, desk.RoleAnimation:
		return "img"
	case desk.RoleProgressBar:
		return "progressbar"
	case desk.RoleLevelBar:
		return "meter"
	case desk.RoleDialog, desk.RoleFileChooser, desk.RoleColorChooser, desk.RoleFontChooser:
		if n.Traits.InnerDialogs || n.Parent == nil {
			return "dialog"
		}
	case desk.RoleAlert, desk.RoleInfoBar, desk.RoleNotification:
		return "alert"
	case desk.RoleMenuBar:
		return "menubar"
	case desk.RoleMenu, desk.RolePopupMenu:
		return "menu"
	case desk.RoleToolBar:
		return "toolbar"
	case desk.RoleStatusBar:
		return "status"
	case desk.RolePageTabList:
		return "tablist"
	case desk.RoleList:
		return "list"
	case desk.RoleListBox:
		return "listbox"
	case desk.RoleListItem:
		return "listitem"
	case desk.RoleTable:
		return "table"
	case desk.RoleTree:
		return "tree"
	case desk.RoleTreeTable:
		return "treegrid"
	case desk.RoleTableRow:
		return "row"
	case desk.RoleTableCell:
		return "cell"
	case desk.RoleColumnHeader, desk.RoleTableColumnHeader:
		return "columnheader"
	case desk.RoleRowHeader, desk.RoleTableRowHeader:
		return "rowheader"
	case desk.RoleCalendar:
		return "grid"
	case desk.RoleDocumentWeb, desk.RoleDocumentFrame, desk.RoleDocumentText, desk.RoleDocumentPresentation, desk.RoleDocumentEmail:
		return "document"
	case desk.RoleTerminal, desk.RoleLog:
		return "log"
	case desk.RolePage:
		return "page"
	case desk.RoleArticle:
		return "article"
	case desk.RoleLandmark:
		role, _, _ := strings.Cut(n.Attributes["xml-roles"], " ")
		return role
	case desk.RoleToolTip:
		return "tooltip"
	case desk.RoleFrame: // a widget that draws its text itself, and is named after it
		if n.Parent != nil && len(n.Children) == 0 && n.States.Has(desk.Focusable) {
			return "text"
		}
	}
	return ""
}

// controlRole is the role of something that a person operates.
func controlRole(n *desk.Node) string {
	switch n.Role {
	case desk.RoleButton, desk.RoleToggleButton, desk.RolePushButtonMenu:
		if n.Attributes["xml-roles"] == "switch" {
			return "switch"
		}
		return "button"
	case desk.RoleCheckBox, desk.RoleTableCell:
		return "checkbox"
	case desk.RoleSwitch:
		return "switch"
	case desk.RoleRadioButton:
		return "radio"
	case desk.RoleComboBox:
		return "combobox"
	case desk.RoleSpinButton:
		return "spinbutton"
	case desk.RoleSlider, desk.RoleDial:
		return "slider"
	case desk.RoleDateEditor:
		return "textbox"
	case desk.RoleLink:
		return "link"
	case desk.RolePageTab:
		return "tab"
	case desk.RoleTreeItem:
		return "treeitem"
	case desk.RoleCheckMenuItem:
		return "menuitemcheckbox"
	case desk.RoleRadioMenuItem:
		return "menuitemradio"
	case desk.RoleMenuItem:
		if n.Closest(desk.RoleComboBox) != nil {
			return "option"
		}
		return "menuitem"
	case desk.RoleMenu:
		return "menuitem"
	case desk.RoleListItem:
		return "option"
	}
	return ""
}

// RoleMatches reports whether a role that a model asked for covers an item's. Beside the roles that
// trees print it takes the protocol's own words, and the wider role for the narrower.
func RoleMatches(asked, role string) bool {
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

func oneOf(s string, options ...string) bool { return slices.Contains(options, s) }
