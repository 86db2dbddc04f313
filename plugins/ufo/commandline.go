package ufo

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/allow"
	"github.com/deskhost/deskhost/sdk"
)

type shellArgs struct {
	Command string `json:"bash_command" jsonschema:"a program and its arguments, with quotes but no shell"`
}

func declareCommandLine(p *sdk.Plugin) {
	description := "Start an application on this Linux desktop, and wait for its window. " +
		"winword, excel and powerpnt start LibreOffice; notepad, calc, mspaint, explorer and msedge start their like."
	if runtime.GOOS == "windows" {
		description = "Start an application on this Windows desktop, such as notepad or winword, and wait for its window."
	}
	sdk.Tool(p, "run_shell", description, runShell)
}

// runShell returns null, as UFO's does.
func runShell(ctx context.Context, in shellArgs) (*struct{}, error) {
	words, err := allow.Split(in.Command)
	if err != nil {
		return nil, err
	}
	if len(words) > 0 && words[0] == "start" {
		words = words[1:]
	}
	if len(words) == 0 {
		return nil, errors.New("bash_command names no program")
	}
	command := slices.Concat(counterpart(words[0]), words[1:])
	if slices.Equal(command, []string{"soffice", "--impress"}) { // which would open a modal dialog of templates
		command[1] = "private:factory/simpress"
	}
	_, err = act(ctx, "launch_app", args{"command": command})
	return nil, err
}

var browsers = []string{"chromium", "google-chrome", "microsoft-edge", "firefox-esr", "firefox"}

// counterparts has the commands that can stand for a program of Windows, the best first.
var counterparts = map[string][]string{
	"winword":  {"soffice --writer"},
	"wordpad":  {"soffice --writer"},
	"excel":    {"soffice --calc"},
	"powerpnt": {"soffice --impress"},
	"notepad":  {"mousepad", "gedit", "gnome-text-editor", "pluma", "kwrite", "featherpad"},
	"calc":     {"galculator", "gnome-calculator", "mate-calc", "kcalc", "xcalc"},
	"mspaint":  {"kolourpaint", "pinta", "drawing", "mtpaint", "gimp"},
	"explorer": fileManagers,
	"msedge":   browsers,
	"chrome":   browsers,
	"firefox":  {"firefox", "firefox-esr"},
	"code":     {"code"},
}

// counterpart returns the command that is installed for a program of Windows, or else the program itself.
func counterpart(program string) []string {
	if runtime.GOOS == "windows" {
		return []string{program}
	}
	for _, candidate := range counterparts[strings.TrimSuffix(strings.ToLower(program), ".exe")] {
		command := strings.Fields(candidate)
		if _, err := exec.LookPath(command[0]); err == nil {
			return command
		}
	}
	return []string{program}
}
