package state

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/internal/apps"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A program is a process with windows.
type program struct {
	apps.Process
	habits   apps.Habits
	windows  []uint64
	launched []apps.App // the launches that led to it; none if something else started it
	reopen   []apps.App // empty if its process is not known
}

// findOpen returns the programs behind the windows, from the bottom of the stack to the top.
func findOpen(windows []desk.Window, processes []apps.Process, launches []apps.Launch) (open []*program) {
	for _, w := range windows {
		at := slices.IndexFunc(open, func(p *program) bool { return w.PID != 0 && p.PID == w.PID })
		if at < 0 {
			p := &program{Process: apps.Process{PID: w.PID, Name: w.App}}
			if i := slices.IndexFunc(processes, func(p apps.Process) bool { return p.PID == w.PID }); i >= 0 {
				p.Process, p.habits = processes[i], apps.HabitsOf(processes[i].Name)
			}
			at, open = len(open), append(open, p)
		}
		open[at].windows = append(open[at].windows, uint64(w.ID))
	}
	for _, p := range open {
		for _, l := range launches {
			if l.PID == p.Session || slices.Contains(p.windows, l.Window) {
				p.launched = append(p.launched, l.App)
			}
		}
		p.reopen = p.commands()
	}
	return open
}

// watchDetached returns a function that logs, as launches of command, the daemons that have appeared since.
// A daemon has a session of its own and has lost its parent, so nothing else ties it to its command.
func watchDetached(command []string) (log func()) {
	server := os.Getppid()
	before := apps.Processes(server)
	return func() {
		for _, p := range apps.Processes(server) {
			isOld := slices.ContainsFunc(before, func(old apps.Process) bool { return old.Session == p.Session })
			if !isOld && p.Parent == server {
				apps.Log(apps.Launch{App: apps.App{Command: command}, PID: p.Session})
			}
		}
	}
}

// findBackground returns the commands that have left a process running, and no window.
func findBackground(open []*program, processes []apps.Process, launches []apps.Launch) (commands [][]string) {
	for _, l := range launches {
		isRunning := slices.ContainsFunc(processes, func(p apps.Process) bool { return p.Session == l.PID })
		hasWindow := slices.ContainsFunc(open, func(p *program) bool { return p.Session == l.PID })
		if isRunning && !hasWindow && l.Window == 0 {
			commands = append(commands, l.Command)
		}
	}
	return commands
}

func (p *program) commands() []apps.App {
	commands := slices.Clone(p.launched)
	if p.habits.RestoresItself {
		// One that went through a shell cannot be given other arguments.
		commands = slices.DeleteFunc(commands, func(app apps.App) bool { return !p.habits.Includes(app.Command[0]) })
		commands = commands[:min(1, len(commands))]
	}
	if len(commands) == 0 && p.Session != 0 {
		commands = []apps.App{p.App()}
	}
	for i := range commands {
		commands[i].Command = p.habits.Reopen(commands[i].Command)
	}
	return commands
}

func describe(open []*program, home string) apps.State {
	state := apps.State{Home: home}
	for _, p := range open {
		for _, app := range p.launched {
			state.Launched = append(state.Launched, app.Command)
		}
		if len(p.reopen) == 0 {
			state.Notes = append(state.Notes, fmt.Sprintf("It is not known how %.60q was started, so it will not be reopened.", p.Name))
		}
		for _, app := range p.reopen {
			if !slices.ContainsFunc(state.Apps, func(other apps.App) bool { return slices.Equal(other.Command, app.Command) }) {
				state.Apps = append(state.Apps, app)
			}
			if profile := profileOf(app.Command); strings.HasPrefix(profile, "/") && !strings.HasPrefix(profile, home+"/") {
				state.Notes = append(state.Notes, fmt.Sprintf("%s has its profile at %.200q, outside the home directory, so its logins are not kept.", p.Name, profile))
			}
		}
	}
	return state
}

// profileOf returns the directory that a browser is told to keep its profile in, or "".
func profileOf(command []string) string {
	for i, word := range command[1:] {
		if dir, ok := strings.CutPrefix(word, "--user-data-dir="); ok {
			return dir
		}
		if strings.TrimLeft(command[i], "-") == "profile" {
			return word
		}
	}
	return ""
}
