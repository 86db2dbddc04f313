package snapshots

import (
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// block is a desktop block that has no spare and no network.
func block(settings string) string {
	return "desktop \"xvfb\" {\n warm = 0\n network = \"none\"\n" + settings + "\n}\n"
}

// shell lets a test look into a desktop.
const shell = `plugin "action" "shell" { builtin = "shell" }` + "\n"

// session is one named session of a client.
type session struct {
	*Client
	id string
}

func (s session) args(args Args) Args {
	if args == nil {
		args = Args{}
	}
	args["session_id"] = s.id
	return args
}

func (s session) call(t *testing.T, tool string, args Args) string {
	t.Helper()
	return s.Call(t, tool, s.args(args)).Text
}

func (s session) fail(t *testing.T, tool string, args Args, want ...string) {
	t.Helper()
	s.Fail(t, tool, s.args(args), want...)
}

// sh returns what a script prints, and apart from that any note of the host's.
func (s session) sh(t *testing.T, script string) (out, note string) {
	t.Helper()
	r := s.Call(t, "execute_command", s.args(Args{"command": script}))
	r.Text, note, _ = strings.Cut(r.Text, "\n")
	var ran struct {
		Stdout, Stderr string
		ExitCode       int `json:"exit_code"`
	}
	if r.Decode(t, &ran); ran.ExitCode != 0 {
		t.Fatalf("%s: %s", script, r.Text)
	}
	return strings.TrimSpace(ran.Stdout), note
}

func (s session) want(t *testing.T, script, want string) {
	t.Helper()
	if got, _ := s.sh(t, script); got != want {
		t.Errorf("in session %s, %s printed %q, want %q", s.id, script, got, want)
	}
}

type counts struct {
	Max, Warm int
	InUse     int `json:"in_use"`
}

type stats struct {
	Desktops map[string]counts
	Sessions map[string]any
	Saved    map[string]string `json:"saved_sessions"`
}

func awaitStats(t *testing.T, c *Client, what string, holds func(stats) bool) {
	t.Helper()
	poll.Until(t, what, func() bool {
		var now stats
		c.Call(t, "get_session_stats", nil).Decode(t, &now)
		return holds(now)
	})
}

func refused(t *testing.T, h *Host, want string, args ...string) {
	t.Helper()
	if out, err := h.Try(t, args...); err == nil || !strings.Contains(out+err.Error(), want) {
		t.Errorf("%q gave %q and %v, want a failure with %q", args, out, err, want)
	}
}
