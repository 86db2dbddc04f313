//go:build !linux && !windows

package ufo

// kernel returns UFO's values for unknown: the desktops are on another machine.
func kernel() (release string, memory uint64) { return "unknown", 0 }
