// Package campaign holds the tools' replies against the truth. It sends seeded actions by name to a
// form in each toolkit, while the form freezes or opens a dialog, and asks the form what happened.
package campaign
