//go:build wine

package windows

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/e2e/ufo/aiptest"
	"github.com/deskhost/deskhost/internal/poll"
)

var doctorsChecks = []string{"ok    screenshot", "ok    tree", "ok    click", "ok    typing", "ok    read-back", "ok    values", "ok    UI Automation:"}

func TestDoctor(t *testing.T) {
	report := newRig(t).run(t, "doctor")
	Contains(t, report, doctorsChecks...)
	// Wine lacks these two, and the doctor must not say otherwise.
	Contains(t, report, "warn  UI Automation values", "warn  menus", "This machine is ready")
}

func TestTheStartingConfigurationWorksAndTakesAPlugin(t *testing.T) {
	r := newRig(t)
	r.run(t, "init", "first.hcl")
	r.start(t, r.read("first.hcl"))
	if output, err := r.try(t, "run", "config.hcl"); err == nil || !strings.Contains(output, "stop the program that has it") {
		t.Errorf("a second host on the same port: %v, %s", err, output)
	}

	Contains(t, r.run(t, "admin", "plugin", "add", "--type", "action", "--name", "shout", "--path", onWindows(program("shout"))), "added plugin shout")
	Contains(t, r.act(t, "upper", Args{"text": "größe"}), "GRÖßE")
	Contains(t, r.run(t, "call", "upper", `{"text":"by the pipe"}`), "BY THE PIPE")
	if table, _ := os.ReadFile("/proc/net/tcp"); bytes.Count(table, []byte(" 00000000:0000 0A ")) != 1 {
		t.Errorf("something listens on TCP beside the host:\n%s", table)
	}
	r.run(t, "admin", "plugin", "remove", "shout")
	poll.Until(t, "the plugin has ended", func() bool { return len(running("shout.exe")) == 0 })

	r.act(t, "set_clipboard", Args{"text": "recorded"})
	poll.Until(t, "the session is recorded", func() bool {
		var recordings []struct{ ID string }
		if err := json.Unmarshal([]byte(r.run(t, "recording", "list", "--json")), &recordings); err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(recordings, func(each struct{ ID string }) bool {
			return strings.Contains(r.run(t, "recording", "export", each.ID, "--format", "commands"), "set_clipboard")
		})
	})
}

func TestAnApplicationOutlivesItsPluginButNotTheHost(t *testing.T) {
	r := newRig(t).start(t, attached+`
plugin "action" "shell" {
  builtin = "shell"
  config  = { allow = ["cmd"] }
}`)
	r.openNotepad(t, "note.txt", "")
	Contains(t, r.act(t, "execute_command", Args{"command": `cmd /c echo C:\a\b`}), `C:\\a\\b`)
	r.Fail(t, "action__execute_command", Args{"command": "cmd /c " + onWindows(program("fixture")) + " " + r.path("record") + " blank", "timeout": 3}, "timed out")
	poll.Until(t, "what the command started has ended", func() bool { return len(running("fixture.exe")) == 0 })

	plugin := running("serve guiexec")
	if len(plugin) != 1 || syscall.Kill(plugin[0].Pid, syscall.SIGKILL) != nil {
		t.Fatalf("guiexec runs as %v", plugin)
	}
	poll.Until(t, "the plugin is back", func() bool {
		result := r.Try(t, "action__set_clipboard", Args{"text": "x"})
		if result.IsError && !strings.Contains(result.Text, "guiexec") {
			t.Fatal(result.Text)
		}
		return !result.IsError
	})
	Contains(t, r.act(t, "type_text", Args{"window": "Notepad", "text": "still here"}), "verified by reading it back")

	r.kill()
	awaitNothingLeft(t)
	poll.Until(t, "no file is left", func() bool {
		sockets, _ := filepath.Glob(os.Getenv("WINEPREFIX") + "/drive_c/users/*/AppData/Local/Temp/deskhost-*/*.sock")
		return len(sockets) == 0
	})
	if output, err := r.try(t, "tools"); err == nil || !strings.Contains(output, "no host is running") {
		t.Errorf("after the kill: %v, %s", err, output)
	}
}

func TestALinuxHostReachesItByCommand(t *testing.T) {
	r := newRig(t)
	h := Start(t, fmt.Sprintf(`
desktop "command" {
  command = ["wine", %q, "desktop", "serve"]
  max     = 1
  warm    = 0
}`, program("host"))+Bundled)
	report, err := h.Try(t, "doctor", h.Config)
	if Contains(t, report, doctorsChecks...); err != nil {
		t.Errorf("%v\n%s", err, report)
	}

	add := func(path string) (string, error) {
		return h.Try(t, "admin", "plugin", "add", "--type", "action", "--name", "shout", "--scope", "desktop", "--path", path)
	}
	if output, err := add(Build(t, "./examples/shout")); !strings.Contains(fmt.Sprint(output, err), "build it with GOOS=windows") {
		t.Errorf("a plugin for Linux: %s, %v", output, err)
	}
	if _, err := add(program("shout")); err != nil {
		t.Fatal(err)
	}
	r.Client = h.Connect(t)
	Contains(t, r.act(t, "upper", Args{"text": "far"}), "FAR")
	r.openNotepad(t, "far.txt", "")
	r.act(t, "type_text", Args{"text": hardText})
	r.act(t, "press_keys", Args{"keys": "ctrl+s"})
	r.saved(t, "far.txt", bom+hardText)
	if _, err := png.Decode(bytes.NewReader(r.Call(t, "data_collection__screenshot", Args{"format": "png"}).Images[0].Data)); err != nil {
		t.Error(err)
	}
	if _, err := h.Try(t, "doctor", h.Config); err == nil {
		t.Error("a second link shares the desktop with a session")
	}

	h.Signal(t, syscall.SIGKILL)
	awaitNothingLeft(t)
}

func TestUFOFindsAWindowsDevice(t *testing.T) {
	r, server := newRig(t), aiptest.Start(t)
	r.start(t, attached+fmt.Sprintf(`
plugin "data_collection" "ufocollector" { builtin = "ufocollector" }
plugin "action" "ufohost" { builtin = "ufohost" }
plugin "action" "ufoapp" { builtin = "ufoapp" }
plugin "action" "ufocli" { builtin = "ufocli" }
ufo {
  url   = %q
  token = %q
}`, server.URL, aiptest.Token))
	device := server.Registered()
	Contains(t, fmt.Sprint(device.Registration.Metadata), "platform:windows", "os_version:10.0.", "windows_apps")
	do := func(typ, tool string, arguments Args) any {
		action := aiptest.Action(tool, arguments)
		action["tool_type"] = typ
		return device.Answer(device.Command("task", Args{"agent_name": "default"}, action), "success")[0].Result
	}
	find := func(tool string, arguments Args, typ string) Args {
		list := do("data_collection", tool, arguments)
		for _, each := range list.([]any) {
			if target := each.(Args); target["type"] == typ {
				return Args{"id": target["id"], "name": target["name"]}
			}
		}
		t.Fatalf("%s has no %s: %v", tool, typ, list)
		return nil
	}

	r.write(t, "my note.txt", bom+"old")
	do("action", "run_shell", Args{"bash_command": `notepad.exe "` + r.path("my note.txt") + `"`})
	Contains(t, fmt.Sprint(do("action", "select_application_window", find("get_desktop_app_target_info", nil, "Window"))), "root_name:notepad.exe")
	Contains(t, fmt.Sprint(do("data_collection", "capture_window_screenshot", nil)), "data:image/png;base64,")
	editor := find("get_app_window_controls_target_info", Args{"field_list": []string{"control_text"}}, "Edit")
	with := func(arguments Args) Args {
		arguments["id"], arguments["name"] = editor["id"], editor["name"]
		return arguments
	}
	do("action", "click_input", with(Args{}))
	do("action", "set_edit_text", with(Args{"text": hardText, "clear_current_text": true}))
	do("action", "keyboard_input", with(Args{"keys": "{ENTER}ab{VK_BACK}{VK_CONTROL}s"}))
	r.saved(t, "my note.txt", bom+hardText+"\r\na")
}
