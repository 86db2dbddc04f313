package uia

// Property is a UIA_...PropertyId.
type Property int

// The properties that are read.
const (
	RuntimeID           Property = 30000
	BoundingRectangle   Property = 30001
	ControlType         Property = 30003
	Name                Property = 30005
	HasKeyboardFocus    Property = 30008
	IsKeyboardFocusable Property = 30009
	IsEnabled           Property = 30010
	AutomationID        Property = 30011
	HelpText            Property = 30013
	IsPassword          Property = 30019
	NativeWindowHandle  Property = 30020
	IsOffscreen         Property = 30022
	HasText             Property = 30040 // IsTextPatternAvailable
	Value               Property = 30045
	ValueIsReadOnly     Property = 30046
	RangeValue          Property = 30047
	RangeMinimum        Property = 30049
	RangeMaximum        Property = 30050
	ExpandCollapseState Property = 30070
	IsSelected          Property = 30079
	ToggleState         Property = 30086
)

var properties = []Property{
	RuntimeID, BoundingRectangle, ControlType, Name, HasKeyboardFocus, IsKeyboardFocusable, IsEnabled, AutomationID, HelpText,
	IsPassword, NativeWindowHandle, IsOffscreen, HasText, Value, ValueIsReadOnly, RangeValue, RangeMinimum, RangeMaximum,
	ExpandCollapseState, IsSelected, ToggleState,
}

// The methods, by their place in each interface of UIAutomationClient.idl.
const (
	automationElementFromHandle     = 6
	automationControlViewCondition  = 18
	automationCreateCacheRequest    = 20
	automationPutConnectionTimeout  = 61 // IUIAutomation2
	automationPutTransactionTimeout = 63

	requestAddProperty  = 3
	requestPutTreeScope = 7

	elementSetFocus                 = 3
	elementFindAllBuildCache        = 8
	elementBuildUpdatedCache        = 9
	elementGetCachedPropertyValueEx = 13
	elementGetCurrentPatternAs      = 14
	elementGetCachedChildren        = 19

	arrayLength     = 3 // of elements, and of text ranges
	arrayGetElement = 4

	rangeValueSetValue       = 3
	scrollItemScrollIntoView = 3
	textGetSelection         = 5
	textDocumentRange        = 7
	rangeGetText             = 12
	rangeMoveEndpointByRange = 15
)

const (
	scopeChildren = 2
	scopeSubtree  = 7

	endpointStart = 0
	endpointEnd   = 1
)

const (
	classAutomation8     = "e22ad333-b25f-460c-83d0-0581107395c9"
	interfaceAutomation2 = "34723aff-0c9d-49d0-9896-7ab52df8cd8a"
)

type pattern struct {
	id    int
	iface string
}

var (
	rangeValuePattern = pattern{10003, "59213f4f-7346-49e5-b120-80555987a148"}
	textPattern       = pattern{10014, "32eba289-3583-42c9-9c59-3b6d9a1e9b6a"}
	scrollItemPattern = pattern{10017, "b488300f-d015-4f19-9c29-bb595e3645ef"}
)
