//go:build vnc

package providers

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// The colours of the form's pad, before and after its button is pressed.
var blue, brown = color.RGBA{0x30, 0x70, 0xc0, 0xff}, color.RGBA{0xc0, 0x70, 0x30, 0xff}

type args = hosttest.Args

type vncSuite struct {
	suite
	machine *machine
	wire    *wire
	session string
	pastes  bool // the server has the extended clipboard
	read    int  // how many of the form's events have been checked
}

func startVNC(t *testing.T, m *machine, settings string) *vncSuite {
	s := &vncSuite{machine: m, wire: newWire(t, "127.0.0.1", m.address()), session: "first"}
	config := vncBlock(settings+`rejoin_timeout = "3s"`, s.wire.address) + vncPlugins + `record { dir = "./recordings" }`
	s.host = hosttest.Start(t, config, secret+"="+vncPassword)
	s.client = s.host.Connect(t)
	return s
}

func conformVNC(t *testing.T, m *machine, settings string, pastes, thorough bool) {
	s := startVNC(t, m, settings)
	s.pastes = pastes
	for _, step := range []struct {
		name   string
		run    func(*testing.T)
		always bool
	}{
		{"screenshot", s.screenshot, true}, {"typing", s.typing, true}, {"clipboard", s.clipboard, false}, {"characters", s.characters, false},
		{"names", s.names, false}, {"pointer", s.pointer, false}, {"computer", s.computer, false}, {"input lock", s.inputLock, false},
		{"console", s.console, false}, {"refusals", s.refusals, false}, {"secrets", s.secrets, true}, {"rejoin", s.rejoin, true},
		{"killed plugin", s.killedPlugin, false}, {"resize", s.resize, false}, {"release", s.release, true},
	} {
		if (step.always || thorough) && !t.Run(step.name, step.run) {
			return
		}
	}
	if thorough {
		t.Run("death", s.death)
	} else {
		t.Run("killed host", s.killedHost)
	}
}

func (s *vncSuite) do(t *testing.T, tool string, a args) hosttest.Result {
	t.Helper()
	return s.call(t, s.session, tool, a)
}

func (s *vncSuite) fail(t *testing.T, tool string, a args, want ...string) {
	t.Helper()
	a["session_id"] = s.session
	s.client.Fail(t, tool, a, want...)
}

// awaitEvent returns the form's events up to one, from where the last wait ended.
func (s *vncSuite) awaitEvent(t *testing.T, want string) (events []string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the form's events: %q", events)
		}
	}()
	poll.Until(t, "the form notes "+want, func() bool {
		events = s.machine.events()[s.read:]
		return slices.Contains(events, want)
	})
	events = events[:slices.Index(events, want)+1]
	s.read += len(events)
	return events
}

// expect checks that the form's next events are just these.
func (s *vncSuite) expect(t *testing.T, want ...string) {
	t.Helper()
	if got := s.awaitEvent(t, want[len(want)-1]); !slices.Equal(got, want) {
		t.Errorf("the form notes %q, want %q", got, want)
	}
}

func (s *vncSuite) awaitColour(t *testing.T, want color.RGBA) (picture image.Image) {
	t.Helper()
	poll.Until(t, fmt.Sprint("the pad has the colour ", want), func() bool {
		picture = s.picture(t, s.session)
		return color.RGBAModel.Convert(picture.At(0, 0)) == want && color.RGBAModel.Convert(picture.At(399, 199)) == want
	})
	return picture
}

// replace types over what the first field holds, and checks all that it then does.
func (s *vncSuite) replace(t *testing.T, text, route string) {
	t.Helper()
	s.do(t, "click", args{"x": 600, "y": 256, "observe": "none"})
	s.awaitEvent(t, "clicked Customer")
	s.do(t, "press_keys", args{"keys": "ctrl+a", "observe": "none"})
	hosttest.Contains(t, s.do(t, "type_text", args{"text": text, "observe": "none"}).Text, route+"; not verified")
	s.awaitEvent(t, "Customer="+text)
}

func (s *vncSuite) screenshot(t *testing.T) {
	picture := s.awaitColour(t, blue)
	if size := picture.Bounds().Size(); size != image.Pt(1024, 768) || color.RGBAModel.Convert(picture.At(400, 200)) == blue {
		t.Errorf("the screenshot is %v, and beside the pad is %v", size, picture.At(400, 200))
	}
}

func (s *vncSuite) typing(t *testing.T) {
	s.replace(t, "Zoë typed 日本語 --help $HOME", map[bool]string{true: "by paste", false: "as keys"}[s.pastes])
}

func (s *vncSuite) clipboard(t *testing.T) {
	s.replace(t, "-", "as keys")
	text := map[bool]string{true: "Zoë\n日本語 🙂", false: "two\nlines"}[s.pastes]
	s.do(t, "set_clipboard", args{"text": text, "observe": "none"})
	s.machine.awaitClipboard(t, text)
	if !s.pastes {
		s.fail(t, "set_clipboard", args{"text": "日本語"}, "only Latin-1")
	}

	s.do(t, "type_text", args{"text": "日本", "observe": "none"})
	s.awaitEvent(t, "Customer=-日本")
	s.machine.awaitClipboard(t, text) // a paste has put it back
	if text = "-日本"; !s.pastes {
		text = "copied"
		s.replace(t, text, "as keys")
	}
	s.do(t, "press_keys", args{"keys": "ctrl+a ctrl+c"})
	poll.Until(t, "the copy is read", func() bool { return s.do(t, "get_clipboard", nil).Text == text })
}

func (s *vncSuite) characters(t *testing.T) {
	var ascii, han []rune
	for r := range rune(95) {
		ascii, han = append(ascii, ' '+r), append(han, '一'+r)
	}
	s.replace(t, strings.Repeat(string(ascii), 3), "as keys")
	if s.pastes {
		s.replace(t, string(han)+"🙂", "by paste")
		s.fail(t, "press_keys", args{"keys": "é"}, "type_text pastes")
	} else {
		s.fail(t, "type_text", args{"text": "first\n" + string(han)}, "nothing was typed", `typing = "keys"`)
	}
	s.do(t, "press_keys", args{"keys": "ctrl+shift+k", "observe": "none"})
	s.expect(t, "key ctrl+K")
	if !s.pastes {
		s.replace(t, "ë日本語"+string(han[:8]), "as keys") // all that it is trusted with
	}
	s.replace(t, "Ada", "as keys")
}

func (s *vncSuite) names(t *testing.T) {
	hosttest.Contains(t, s.do(t, "ui_detection", nil).Text, `button "Save order"`, `textbox "Street"`)
	hosttest.Contains(t, s.do(t, "set_value", args{"name": "Street", "value": "Mill Lane"}).Text, "not verified")
	s.awaitEvent(t, "Street=Mill Lane")
	s.do(t, "select_menu", args{"path": []string{"Actions", "Waiting"}}) // a label has that text too
	s.expect(t, "menu Waiting")
	hosttest.Contains(t, s.do(t, "click", args{"name": "Save order"}).Text, "The screen changed")
	s.expect(t, "saved")
	s.awaitColour(t, brown)
	s.do(t, "wait_for", args{"text": "Order accepted", "timeout_ms": 60_000})
	hosttest.Contains(t, s.do(t, "read_text", nil).Text, "Mill Lane")
}

func (s *vncSuite) pointer(t *testing.T) {
	s.do(t, "click", args{"x": 10, "y": 20, "button": "right", "modifiers": []string{"ctrl"}, "observe": "none"})
	s.expect(t, "button-press 3 at 10,20 ctrl", "button-release 3 at 10,20 ctrl")
	s.do(t, "click", args{"x": 50, "y": 60, "count": 2, "observe": "none"})
	s.awaitEvent(t, "2button-press 1 at 50,60")
	s.expect(t, "button-release 1 at 50,60")
	s.do(t, "scroll", args{"x": 70, "y": 80, "direction": "down", "amount": 1, "observe": "none"})
	s.expect(t, "scroll down at 70,80")
	s.do(t, "drag", args{"x": 100, "y": 100, "to_x": 300, "to_y": 150, "observe": "none"})
	s.expect(t, "button-press 1 at 100,100", "button-release 1 at 300,150")
}

func (s *vncSuite) computer(t *testing.T) {
	// The pointer is where another plugin has left it.
	r := s.do(t, "computer", args{"actions": []args{{"action": "cursor_position"}, {"action": "middle_click", "coordinate": []int{33, 44}}}})
	if hosttest.Contains(t, r.Text, "X=300,Y=150"); len(r.Images) != 1 {
		t.Errorf("got %d pictures", len(r.Images))
	}
	s.expect(t, "button-press 2 at 33,44", "button-release 2 at 33,44")
}

func (s *vncSuite) inputLock(t *testing.T) {
	s.replace(t, ">", "as keys")
	a, b := strings.Repeat("a", 150), strings.Repeat("b", 150)
	first := s.client.Go(t.Context(), "type_text", args{"session_id": s.session, "text": a, "observe": "none"})
	s.do(t, "computer", args{"action": "type", "text": b})
	if r := <-first; r.IsError {
		t.Fatal(r.Text)
	}
	s.do(t, "press_keys", args{"keys": "ctrl+j", "observe": "none"})
	events := s.awaitEvent(t, "key ctrl+j")
	if got := events[len(events)-2]; got != "Customer=>"+a+b && got != "Customer=>"+b+a {
		t.Errorf("two plugins typed %s", got)
	}
}

func (s *vncSuite) console(t *testing.T) {
	s.replace(t, "=", "as keys")
	base := strings.TrimSuffix(s.host.URL, "/mcp")
	page := hosttest.OpenSocket(t, base, args{"key": hosttest.SignIn(t, base, "token", s.host.Token), "view": "session", "owner": "local", "id": s.session})
	page.Until("PNG")
	page.Send(args{"type": "take"})
	page.Until(`"control":true`)
	page.Send(args{"type": "input", "events": []args{
		{"type": "keydown", "key": "Shift"}, {"type": "keydown", "key": "H"}, {"type": "keyup", "key": "H"}, {"type": "keyup", "key": "Shift"},
		{"type": "keydown", "key": "ë"}, {"type": "text", "text": "y 日本!"}, {"type": "down", "button": 3, "x": 5, "y": 6},
	}})
	s.awaitEvent(t, "Customer==Hëy 日本!")
	page.Send(args{"type": "ack"})
	page.Until("PNG")
	page.Send(args{"type": "release"})
	s.expect(t, "button-press 3 at 5,6", "button-release 3 at 5,6")
	page.Until(`"control":false`)
}

// refusals covers all that would otherwise happen on the host's own machine.
func (s *vncSuite) refusals(t *testing.T) {
	trace := filepath.Join(s.host.Dir, "trace")
	s.fail(t, "launch_app", args{"command": []string{"touch", trace}}, "not supported")
	s.fail(t, "open", args{"target": s.host.Config}, "not supported")
	s.fail(t, "manage_window", args{"op": "close"}, "not supported")
	s.fail(t, "execute_command", args{"command": "touch " + trace}, "no program runs on it")
	s.fail(t, "save_desktop", args{"name": "saved"}, "shares only its screen")
	for _, command := range [][]string{
		{"cp", s.host.Config, s.session + ":" + trace},
		{"cp", s.session + ":" + s.host.Config, trace},
	} {
		if _, err := s.host.Try(t, command...); err == nil || !strings.Contains(err.Error(), "cannot be reached") || strings.Contains(err.Error(), "plugin") {
			t.Errorf("host %s: %v", command, err)
		}
	}
	if _, err := os.Stat(trace); err == nil {
		t.Error("a file was made on the host")
	}
}

func (s *vncSuite) secrets(t *testing.T) {
	var files []string
	for _, p := range s.processes() {
		files = append(files, fmt.Sprintf("/proc/%d/environ", p.Pid), fmt.Sprintf("/proc/%d/cmdline", p.Pid))
	}
	var recorded []string
	poll.Until(t, "the recording has its calls and pictures", func() bool {
		recorded = nil
		_ = filepath.WalkDir(filepath.Join(s.host.Dir, "recordings"), func(path string, _ os.DirEntry, _ error) error {
			recorded = append(recorded, path)
			return nil
		})
		names := strings.Join(recorded, " ")
		return strings.Contains(names, "calls.jsonl") && (strings.Contains(names, ".png") || strings.Contains(names, ".jpg"))
	})
	for _, path := range append(files, recorded...) {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), vncPassword) {
			t.Errorf("%s has the password", path)
		}
	}
	if len(s.host.Processes("host desktop vnc")) == 0 || strings.Contains(s.host.Log(), vncPassword) {
		t.Error("the relay was not among those processes, or the log has the password")
	}
	if n := s.wire.connections(); n != 1 {
		t.Errorf("the plugins made %d connections", n)
	}
}

// holdUp starts a long action, and returns once the form has its first key.
func (s *vncSuite) holdUp(t *testing.T, ms int) <-chan hosttest.Result {
	result := s.client.Go(t.Context(), "press_keys", args{"session_id": s.session, "keys": "ctrl+j ctrl+k", "hold_ms": ms, "observe": "none"})
	s.awaitEvent(t, "key ctrl+j")
	return result
}

// wantNothingHeld checks that the action of holdUp went no further, and left nothing down.
func (s *vncSuite) wantNothingHeld(t *testing.T) {
	s.do(t, "click", args{"x": 200, "y": 100, "observe": "none"})
	events := s.awaitEvent(t, "button-press 1 at 200,100")
	if slices.ContainsFunc(events[:len(events)-1], func(e string) bool { return e == "key ctrl+k" || strings.Contains(e, "press") }) {
		t.Errorf("the form notes %q", events)
	}
	s.expect(t, "button-release 1 at 200,100")
}

func (s *vncSuite) rejoin(t *testing.T) {
	result := s.holdUp(t, 2000)
	if strings.Contains(t.Name(), "wayvnc") { // the others are set to refuse a second viewer
		s.wire.cutUnnoticed()
	} else {
		s.wire.cut()
	}
	(<-result).WantError(t, "link to the VNC server broke", "not be repeated")
	s.wantNothingHeld(t)
}

func (s *vncSuite) killedPlugin(t *testing.T) {
	s.do(t, "pointer", args{"op": "down", "x": 15, "y": 25, "observe": "none"})
	s.expect(t, "button-press 1 at 15,25")
	result := s.holdUp(t, 10_000)
	for _, pid := range s.host.Plugin(t, "guiexec").Pids {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	(<-result).WantError(t)
	s.do(t, "computer", args{"action": "mouse_move", "coordinate": []int{1, 1}}) // the lock is free
	s.wantNothingHeld(t)
}

func (s *vncSuite) resize(t *testing.T) {
	s.machine.run(t, s.machine.resize...)
	poll.Until(t, "the screenshot has the new size", func() bool {
		return strings.Contains(s.client.Try(t, "screenshot", args{"session_id": s.session}).Text, "800x600")
	})
	s.awaitColour(t, brown)
	s.do(t, "click", args{"x": 390, "y": 190, "observe": "none"})
	s.expect(t, "button-press 1 at 390,190", "button-release 1 at 390,190")
}

func (s *vncSuite) release(t *testing.T) {
	s.replace(t, "left", "as keys")
	plugins := s.host.Processes("host plugin serve guiexec")
	if len(plugins) == 0 {
		t.Fatal("no plugin runs")
	}
	s.do(t, "cleanup_session", nil)
	hosttest.WaitGone(t, plugins...)
	s.session = "second"
	s.do(t, "type_text", args{"text": " behind", "observe": "none"})
	s.awaitEvent(t, "Customer=left behind")
}

func (s *vncSuite) death(t *testing.T) {
	relay := s.host.Processes("host desktop vnc")
	s.machine.server.kill()
	s.awaitFailure(t, s.session, hosttest.Result{}, "could not be joined again")
	hosttest.WaitGone(t, relay...)
}
