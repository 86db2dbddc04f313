// Package apps knows a desktop's applications as processes: how they were launched, and how to
// pause and close them. It runs inside a desktop; the host uses only its types.
package apps

import (
	"bytes"
	"encoding/json"
	"os"
)

// App is a program to launch.
type App struct {
	Command []string `json:"command"`
	Dir     string   `json:"dir,omitempty"` // empty for the home directory
}

// State is what a snapshot holds of a desktop beside its files.
type State struct {
	Home string `json:"home"` // where the files were, which commands may mention
	// Apps opens again what was open.
	Apps []App `json:"apps"`
	// Launched is the commands that opened those at first.
	Launched [][]string `json:"launched"`
	// Background is the commands that have left a process and no window. It is not stored.
	Background [][]string `json:"background,omitempty"`
	// Notes tell whoever saved the desktop what happened to it, and what was left out.
	Notes []string `json:"notes,omitempty"`
}

// LogEnv names the file in which a desktop that can be saved notes its launches.
const LogEnv = "DESKHOST_LAUNCH_LOG"

// Launch is a line of that file. A process cannot tell how it was launched:
// wrappers replace themselves, and browsers overwrite their command line.
type Launch struct {
	App
	PID    int    `json:"pid"` // which is also the id of its session
	Window uint64 `json:"window,omitempty"`
}

// Log notes a launch, if this desktop keeps such notes. One that is missed is later told from its process.
func Log(l Launch) {
	file, err := os.OpenFile(os.Getenv(LogEnv), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	l.Dir, _ = os.Getwd()
	_ = json.NewEncoder(file).Encode(l)
}

// Launches returns what Log has noted, oldest first.
func Launches() (launches []Launch) {
	text, _ := os.ReadFile(os.Getenv(LogEnv))
	for line := range bytes.Lines(text) {
		var l Launch
		if json.Unmarshal(line, &l) == nil && len(l.Command) > 0 {
			launches = append(launches, l)
		}
	}
	return launches
}
