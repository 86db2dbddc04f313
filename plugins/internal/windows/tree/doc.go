// Package tree is the desk.Tree of Windows. The system's classic controls are read and operated
// by their own messages, which are quick and exact, and all else through UI Automation.
package tree
