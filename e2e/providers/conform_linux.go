package providers

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image"
	"image/png"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// Subject is a provider under test. Its desktops need mousepad and procps.
type Subject struct {
	Block string   // the desktop block, which must allow two desktops unless Attached is set
	Env   []string // of the host
	// Isolated says that its desktops see nothing of the host or of each other.
	Isolated bool
	// Ancestors returns the processes of this machine below which its desktops run. It is nil if they run elsewhere.
	Ancestors func(h *hosttest.Host) []int
	// Unseen is a directory that its desktops cannot see, for a plugin that must then be copied. Isolated implies one.
	Unseen string
	// Attached is set for the one desktop that the host does not own, and kills its X server.
	Attached func()
}

const (
	secret  = "DESKHOST_TEST_SECRET"
	plugins = `
plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" {
  builtin = "guiexec"
  config  = { allow = ["mousepad"] }
}
`
)

// Conform checks a provider through MCP. The steps build on each other, as some desktops are slow to start.
func Conform(t *testing.T, subject Subject) {
	h := hosttest.Start(t, subject.Block+"\n"+plugins, append(slices.Clone(subject.Env), secret+"=hush")...)
	s := &suite{Subject: subject, host: h, client: h.Connect(t), mark: "mark-" + rand.Text()[:10]}
	if s.Isolated {
		s.Unseen = t.TempDir()
	}
	type step struct {
		name string
		run  func(*testing.T)
	}
	steps := []step{{"screenshot", s.screenshot}, {"hot add", s.hotAdd}, {"typing", s.typing}, {"secrets", s.secrets}, {"cp", s.copy}}
	if s.Attached != nil {
		steps = append(steps, step{"no snapshot", s.noSnapshot}, step{"release", s.release}, step{"death", s.displayDeath})
	} else {
		steps = append(steps, step{"isolation", s.isolation}, step{"death", s.death}, step{"snapshot", s.snapshot}, step{"cleanup", s.cleanup})
	}
	for _, step := range append(steps, step{"killed host", s.killedHost}) {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

type suite struct {
	Subject
	host   *hosttest.Host
	client *hosttest.Client
	mark   string // names what the first session leaves in its desktop
	blank  image.Image
}

func (s *suite) call(t *testing.T, session, tool string, args hosttest.Args) hosttest.Result {
	t.Helper()
	if args == nil {
		args = hosttest.Args{}
	}
	args["session_id"] = session
	return s.client.Call(t, tool, args)
}

// sh runs a script in a session's desktop, through the hot-added plugin.
func (s *suite) sh(t *testing.T, session, script string) string {
	t.Helper()
	return strings.TrimSpace(s.call(t, session, "run", hosttest.Args{"script": script}).Text)
}

func (s *suite) picture(t *testing.T, session string) image.Image {
	t.Helper()
	r := s.call(t, session, "screenshot", hosttest.Args{"format": "png"})
	if len(r.Images) != 1 {
		t.Fatalf("got %d images, and %q", len(r.Images), r.Text)
	}
	picture, err := png.Decode(bytes.NewReader(r.Images[0].Data))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func changedPixels(a, b image.Image) (count int) {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			r1, g1, b1, _ := a.At(x, y).RGBA()
			if r2, g2, b2, _ := b.At(x, y).RGBA(); r1 != r2 || g1 != g2 || b1 != b2 {
				count++
			}
		}
	}
	return count
}

// processes lists what runs on this machine for the host, as far as it can be seen.
func (s *suite) processes() []hosttest.Process {
	ancestors := []int{s.host.Pid()}
	if s.Ancestors != nil {
		ancestors = s.Ancestors(s.host)
	}
	var all []hosttest.Process
	for _, pid := range ancestors {
		all = append(all, hosttest.Descendants(pid)...)
	}
	return all
}

func (s *suite) screenshot(t *testing.T) {
	s.blank = s.picture(t, "first")
	if size := s.blank.Bounds().Size(); size.X < 640 || size.Y < 400 {
		t.Errorf("the screenshot is %v", size)
	}
}

func (s *suite) hotAdd(t *testing.T) {
	path := hosttest.Fixture(t)
	if s.Unseen != "" {
		program, err := os.ReadFile(path)
		if path = filepath.Join(s.Unseen, "my plugin"); err == nil {
			err = os.WriteFile(path, program, 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	s.host.Run(t, "admin", "plugin", "add", "--type", "action", "--name", "inside", "--path", path, "--scope", "desktop")
	where := s.sh(t, "first", `echo "$DISPLAY $(readlink /proc/$PPID/exe)"`)
	if !strings.HasPrefix(where, ":") || s.Unseen != "" && strings.Contains(where, s.Unseen) {
		t.Errorf("the plugin's display and path are %q", where)
	}
}

func (s *suite) typing(t *testing.T) {
	const text = "Zoë typed 日本語 --help $HOME"
	file := s.sh(t, "first", "touch ~/"+s.mark+" && echo ~/"+s.mark)
	s.call(t, "first", "launch_app", hosttest.Args{"command": []string{"mousepad", file}, "timeout_ms": 120_000})
	s.call(t, "first", "type_text", hosttest.Args{"text": text})
	s.call(t, "first", "press_keys", hosttest.Args{"keys": "ctrl+s"})
	var saved string
	poll.Until(t, "the file is saved", func() bool {
		saved = s.sh(t, "first", "cat "+file)
		return saved != ""
	})
	if saved != text {
		t.Errorf("the file holds %q", saved)
	}
	s.call(t, "first", "wait_for", hosttest.Args{"text": text, "timeout_ms": 60_000})
	if changed := changedPixels(s.blank, s.picture(t, "first")); changed < 100_000 {
		t.Errorf("the editor changed only %d pixels of the screenshot", changed)
	}
	s.call(t, "first", "set_clipboard", hosttest.Args{"text": s.mark})
}

func (s *suite) secrets(t *testing.T) {
	if env := s.sh(t, "first", "env"); strings.Contains(env, secret) || strings.Contains(env, "DESKHOST_SOCKET") {
		t.Errorf("the desktop has the host's environment:\n%s", env)
	}
	if !s.Isolated {
		return
	}
	if id := s.sh(t, "first", "echo $(id -u) $DESKHOST_SANDBOX"); strings.HasPrefix(id, "0 ") || !strings.HasSuffix(id, " 1") {
		t.Errorf("the user and DESKHOST_SANDBOX are %q", id)
	}
	look := fmt.Sprintf("ls -d %s 2>/dev/null; pgrep -af 'config[.]hcl'; grep -ls %s /proc/*/environ; echo end", s.host.Dir, secret)
	if seen := s.sh(t, "first", look); seen != "end" {
		t.Errorf("the desktop sees the host's files, process or environment:\n%s", seen)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	reach := fmt.Sprintf("bash -c ': </dev/tcp/127.0.0.1/%d' 2>&1; true", listener.Addr().(*net.TCPAddr).Port)
	hosttest.Contains(t, s.sh(t, "first", reach), "refused")
}

// wantClean checks that a session's desktop has no trace of the first one's work.
func (s *suite) wantClean(t *testing.T, session string) {
	t.Helper()
	search := "ls -A ~"
	if s.Isolated {
		search += " /tmp; ps -eo args"
	}
	traces := s.sh(t, session, search) + s.call(t, session, "list_windows", nil).Text + s.call(t, session, "get_clipboard", nil).Text
	if strings.Contains(traces, s.mark) {
		t.Errorf("session %s has %s:\n%s", session, s.mark, traces)
	}
	if changed := changedPixels(s.blank, s.picture(t, session)); changed > 0 {
		t.Errorf("%d pixels of its screen are not blank", changed)
	}
}

// wantIntact checks that the first session's editor is still there.
func (s *suite) wantIntact(t *testing.T, session string) {
	t.Helper()
	hosttest.Contains(t, s.call(t, session, "list_windows", nil).Text, s.mark)
}

func (s *suite) isolation(t *testing.T) {
	if s.Isolated {
		s.sh(t, "first", "touch /tmp/"+s.mark)
	}
	s.wantClean(t, "second")
	s.wantIntact(t, "first")
}

// awaitFailure waits until a session's calls fail because its desktop has died.
func (s *suite) awaitFailure(t *testing.T, session string, r hosttest.Result, cause string) {
	t.Helper()
	poll.Until(t, "the session is told of its desktop's death", func() bool {
		if r.IsError && strings.Contains(r.Text, "desktop died") {
			return true
		}
		r = s.client.Try(t, "list_windows", hosttest.Args{"session_id": session})
		return false
	})
	r.WantError(t, cause)
}

func (s *suite) death(t *testing.T) {
	// The plugin's parent is `desktop serve`, whose own X server this is.
	const kill = "kill -KILL $(pgrep -P $(ps -o ppid= -p $PPID) -x Xvfb)"
	s.awaitFailure(t, "second", s.client.Try(t, "run", hosttest.Args{"session_id": "second", "script": kill}), "X server")
	s.wantIntact(t, "first")
}

func (s *suite) cleanup(t *testing.T) {
	home := s.sh(t, "first", `(trap '' TERM HUP; setsid sh -c 'sleep 600; :' `+s.mark+` &) >/dev/null 2>&1; echo $HOME`)
	var marked []hosttest.Process
	poll.Until(t, "the editor and the stubborn process run", func() bool {
		marked = slices.DeleteFunc(s.processes(), func(p hosttest.Process) bool { return !strings.Contains(p.Command, s.mark) })
		return s.Ancestors == nil || len(marked) >= 2
	})
	s.call(t, "first", "cleanup_session", nil)
	hosttest.WaitGone(t, marked...)
	poll.Until(t, "its files are gone", func() bool {
		_, err := os.Stat(filepath.Join(home, s.mark))
		return err != nil
	})
	s.wantClean(t, "first")
}

func (s *suite) release(t *testing.T) {
	plugin := s.client.Serving(t, "pid", hosttest.Args{"session_id": "first"})
	s.call(t, "first", "cleanup_session", nil)
	hosttest.WaitGone(t, plugin)
	s.wantIntact(t, "second")
}

func (s *suite) displayDeath(t *testing.T) {
	s.Attached()
	s.awaitFailure(t, "second", hosttest.Result{}, "X server")
}

func (s *suite) killedHost(t *testing.T) {
	processes := s.processes()
	s.host.Signal(t, syscall.SIGKILL)
	s.host.Wait(t)
	hosttest.WaitGone(t, processes...)
}
