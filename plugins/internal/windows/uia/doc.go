// Package uia is a client of UI Automation. It reads a window's elements with their properties in one
// request, and gives every call a deadline, since a program's provider can block for ever.
package uia
