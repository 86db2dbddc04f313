// Package windows is the desk.Backend of the Windows desktop that this process is on.
// It works in the real pixels of the primary monitor.
package windows
