package atspi

// Role is the kind of an object.
type Role uint32

// The roles that matter here, as the protocol numbers them.
const (
	RoleAlert                Role = 2
	RoleAnimation            Role = 3
	RoleCalendar             Role = 5
	RoleCheckBox             Role = 7
	RoleCheckMenuItem        Role = 8
	RoleColorChooser         Role = 9
	RoleColumnHeader         Role = 10
	RoleComboBox             Role = 11
	RoleDateEditor           Role = 12
	RoleDial                 Role = 15
	RoleDialog               Role = 16
	RoleFileChooser          Role = 19
	RoleFiller               Role = 20
	RoleFontChooser          Role = 22
	RoleFrame                Role = 23
	RoleIcon                 Role = 26
	RoleImage                Role = 27
	RoleInternalFrame        Role = 28
	RoleLabel                Role = 29
	RoleList                 Role = 31
	RoleListItem             Role = 32
	RoleMenu                 Role = 33
	RoleMenuBar              Role = 34
	RoleMenuItem             Role = 35
	RolePageTab              Role = 37
	RolePageTabList          Role = 38
	RolePanel                Role = 39
	RolePasswordText         Role = 40
	RolePopupMenu            Role = 41
	RoleProgressBar          Role = 42
	RoleButton               Role = 43
	RoleRadioButton          Role = 44
	RoleRadioMenuItem        Role = 45
	RoleRootPane             Role = 46
	RoleRowHeader            Role = 47
	RoleScrollBar            Role = 48
	RoleScrollPane           Role = 49
	RoleSeparator            Role = 50
	RoleSlider               Role = 51
	RoleSpinButton           Role = 52
	RoleStatusBar            Role = 54
	RoleTable                Role = 55
	RoleTableCell            Role = 56
	RoleTableColumnHeader    Role = 57
	RoleTableRowHeader       Role = 58
	RoleTerminal             Role = 60
	RoleText                 Role = 61
	RoleToggleButton         Role = 62
	RoleToolBar              Role = 63
	RoleToolTip              Role = 64
	RoleTree                 Role = 65
	RoleTreeTable            Role = 66
	RoleViewport             Role = 68
	RoleHeader               Role = 71
	RoleFooter               Role = 72
	RoleParagraph            Role = 73
	RoleEditBar              Role = 77
	RoleEntry                Role = 79
	RoleCaption              Role = 81
	RoleDocumentFrame        Role = 82
	RoleHeading              Role = 83
	RoleSection              Role = 85
	RoleForm                 Role = 87
	RoleLink                 Role = 88
	RoleTableRow             Role = 90
	RoleTreeItem             Role = 91
	RoleDocumentSpreadsheet  Role = 92
	RoleDocumentPresentation Role = 93
	RoleDocumentText         Role = 94
	RoleDocumentWeb          Role = 95
	RoleDocumentEmail        Role = 96
	RoleListBox              Role = 98
	RoleNotification         Role = 101
	RoleInfoBar              Role = 102
	RoleLevelBar             Role = 103
	RoleArticle              Role = 109
	RoleLandmark             Role = 110
	RoleLog                  Role = 111
	RoleStatic               Role = 116
	RolePushButtonMenu       Role = 129
	RoleSwitch               Role = 130
)

// States is a set of states.
type States uint64

// The states that matter here, as the protocol numbers them.
const (
	Active             States = 1 << 1
	Busy               States = 1 << 3
	Checked            States = 1 << 4
	Defunct            States = 1 << 6
	Editable           States = 1 << 7
	Enabled            States = 1 << 8
	Expandable         States = 1 << 9
	Expanded           States = 1 << 10
	Focusable          States = 1 << 11
	Focused            States = 1 << 12
	Modal              States = 1 << 16
	MultiLine          States = 1 << 17
	Pressed            States = 1 << 20
	Selected           States = 1 << 23
	Sensitive          States = 1 << 24
	Showing            States = 1 << 25
	Vertical           States = 1 << 29
	Visible            States = 1 << 30
	ManagesDescendants States = 1 << 31
	Indeterminate      States = 1 << 32
	Required           States = 1 << 33
	InvalidEntry       States = 1 << 36
	HasPopup           States = 1 << 42
	ReadOnly           States = 1 << 43
)

// Has reports whether s holds any of the given states.
func (s States) Has(some States) bool { return s&some != 0 }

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
