package atspi

import (
	"strconv"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// roles are listed by the protocol's numbers.
var roles = [...]desk.Role{
	2:   desk.RoleAlert,
	3:   desk.RoleAnimation,
	5:   desk.RoleCalendar,
	6:   desk.RoleCanvas,
	7:   desk.RoleCheckBox,
	8:   desk.RoleCheckMenuItem,
	9:   desk.RoleColorChooser,
	10:  desk.RoleColumnHeader,
	11:  desk.RoleComboBox,
	12:  desk.RoleDateEditor,
	15:  desk.RoleDial,
	16:  desk.RoleDialog,
	18:  desk.RoleDrawingArea,
	19:  desk.RoleFileChooser,
	20:  desk.RoleFiller,
	22:  desk.RoleFontChooser,
	23:  desk.RoleFrame,
	26:  desk.RoleIcon,
	27:  desk.RoleImage,
	28:  desk.RoleInternalFrame,
	29:  desk.RoleLabel,
	31:  desk.RoleList,
	32:  desk.RoleListItem,
	33:  desk.RoleMenu,
	34:  desk.RoleMenuBar,
	35:  desk.RoleMenuItem,
	37:  desk.RolePageTab,
	38:  desk.RolePageTabList,
	39:  desk.RolePanel,
	40:  desk.RolePasswordText,
	41:  desk.RolePopupMenu,
	42:  desk.RoleProgressBar,
	43:  desk.RoleButton,
	44:  desk.RoleRadioButton,
	45:  desk.RoleRadioMenuItem,
	46:  desk.RoleRootPane,
	47:  desk.RoleRowHeader,
	48:  desk.RoleScrollBar,
	49:  desk.RoleScrollPane,
	50:  desk.RoleSeparator,
	51:  desk.RoleSlider,
	52:  desk.RoleSpinButton,
	54:  desk.RoleStatusBar,
	55:  desk.RoleTable,
	56:  desk.RoleTableCell,
	57:  desk.RoleTableColumnHeader,
	58:  desk.RoleTableRowHeader,
	60:  desk.RoleTerminal,
	61:  desk.RoleText,
	62:  desk.RoleToggleButton,
	63:  desk.RoleToolBar,
	64:  desk.RoleToolTip,
	65:  desk.RoleTree,
	66:  desk.RoleTreeTable,
	68:  desk.RoleViewport,
	71:  desk.RoleHeader,
	72:  desk.RoleFooter,
	73:  desk.RoleParagraph,
	77:  desk.RoleEditBar,
	79:  desk.RoleEntry,
	81:  desk.RoleCaption,
	82:  desk.RoleDocumentFrame,
	83:  desk.RoleHeading,
	84:  desk.RolePage,
	85:  desk.RoleSection,
	87:  desk.RoleForm,
	88:  desk.RoleLink,
	90:  desk.RoleTableRow,
	91:  desk.RoleTreeItem,
	92:  desk.RoleDocumentSpreadsheet,
	93:  desk.RoleDocumentPresentation,
	94:  desk.RoleDocumentText,
	95:  desk.RoleDocumentWeb,
	96:  desk.RoleDocumentEmail,
	98:  desk.RoleListBox,
	101: desk.RoleNotification,
	102: desk.RoleInfoBar,
	103: desk.RoleLevelBar,
	109: desk.RoleArticle,
	110: desk.RoleLandmark,
	111: desk.RoleLog,
	116: desk.RoleStatic,
	129: desk.RolePushButtonMenu,
	130: desk.RoleSwitch,
}

func roleOf(number uint32) desk.Role {
	if number < uint32(len(roles)) && roles[number] != "" {
		return roles[number]
	}
	return desk.Role("role " + strconv.FormatUint(uint64(number), 10))
}

// states are listed by their bit in the protocol's set.
var states = [64]desk.States{
	1:  desk.Active,
	3:  desk.Busy,
	4:  desk.Checked,
	6:  desk.Defunct,
	7:  desk.Editable,
	8:  desk.Enabled,
	9:  desk.Expandable,
	10: desk.Expanded,
	11: desk.Focusable,
	12: desk.Focused,
	16: desk.Modal,
	17: desk.MultiLine,
	18: desk.Multiselectable,
	20: desk.Pressed,
	23: desk.Selected,
	24: desk.Sensitive,
	25: desk.Showing,
	29: desk.Vertical,
	30: desk.Visible,
	31: desk.ManagesDescendants,
	32: desk.Indeterminate,
	33: desk.Required,
	36: desk.InvalidEntry,
	42: desk.HasPopup,
	43: desk.ReadOnly,
}

func statesOf(bits uint64) (set desk.States) {
	for bit, state := range &states {
		if bits&(1<<bit) != 0 {
			set |= state
		}
	}
	return set
}

func bitsOf(set desk.States) (bits uint64) {
	for bit, state := range &states {
		if set.Has(state) {
			bits |= 1 << bit
		}
	}
	return bits
}

// Interfaces is a set of the protocol's optional interfaces.
type Interfaces uint8

// The interfaces.
const (
	HasAction Interfaces = 1 << iota
	HasCollection
	HasEditableText
	HasSelection
	HasTable
	HasText
	HasValue
)
