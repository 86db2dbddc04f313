// Package form shows windows with classic controls and a provider of UI Automation, on Windows.
// `host doctor` and the tests operate them, and hold the tools' answers against what the form itself records.
package form

// The names of the parts of a pane.
const (
	DrawnButton = "Drawn button"
	DrawnField  = "Drawn field"
	DrawnBox    = "Drawn box"
)
