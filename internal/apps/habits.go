package apps

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Habits is how a family of programs keeps its state. The zero value suits most programs.
type Habits struct {
	names []string // how the names of its processes and commands begin

	// WritesWithin is how long it may hold a login in memory alone.
	WritesWithin time.Duration
	// WritesAtInterrupt means that SIGINT has it write everything and exit, while SIGTERM loses its cookies.
	WritesAtInterrupt bool
	// RestoresItself means that it reopens its own tabs, so it is launched once and without addresses.
	RestoresItself bool

	reopenFlags []string
}

var families = []Habits{
	{
		names:        []string{"chromium", "chrome", "google-chrome", "msedge", "microsoft-edge", "brave"},
		WritesWithin: 31 * time.Second, WritesAtInterrupt: true, RestoresItself: true,
		reopenFlags: []string{"--restore-last-session", "--hide-crash-restore-bubble"},
	},
	{names: []string{"firefox"}, WritesWithin: 10 * time.Second, RestoresItself: true},
	{names: []string{"soffice", "libreoffice", "localc", "lowriter", "loimpress"}, reopenFlags: []string{"--norestore"}},
}

// HabitsOf returns the habits of the program with that name or path.
func HabitsOf(program string) Habits {
	for _, h := range families {
		if h.Includes(program) {
			return h
		}
	}
	return Habits{}
}

// Includes reports whether a program belongs to the family.
func (h Habits) Includes(program string) bool {
	name := filepath.Base(program)
	if strings.HasPrefix(name, "chrome_") || strings.HasPrefix(name, "chromedriver") { // not browsers
		return false
	}
	return slices.ContainsFunc(h.names, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Reopen returns the command that brings back what command once launched.
func (h Habits) Reopen(command []string) []string {
	if !h.Includes(command[0]) {
		return command
	}
	reopen := []string{command[0]}
	for i, word := range command[1:] {
		if !h.RestoresItself || isSetting(command[i], word) {
			reopen = append(reopen, word)
		}
	}
	for _, flag := range h.reopenFlags {
		if !slices.Contains(reopen, flag) {
			reopen = append(reopen, flag)
		}
	}
	return reopen
}

// isSetting tells a browser's options from what it is asked to open.
func isSetting(previous, word string) bool {
	if !strings.HasPrefix(word, "-") {
		return slices.Contains([]string{"profile", "P", "class", "name"}, strings.TrimLeft(previous, "-"))
	}
	return !slices.Contains([]string{"new-window", "new-tab", "url"}, strings.TrimLeft(word, "-"))
}

// IsLock reports whether a file of a home directory only says that a program is running there.
// In a copy it would make that program refuse its profile or a document.
func IsLock(path string) bool {
	name := filepath.Base(path)
	switch name {
	case "SingletonLock", "SingletonSocket", "SingletonCookie":
		return true
	case "lock":
		return strings.Contains(path, "firefox") || strings.Contains(path, "thunderbird")
	case ".lock":
		return strings.Contains(path, "libreoffice")
	}
	return strings.HasPrefix(name, ".~lock.")
}
