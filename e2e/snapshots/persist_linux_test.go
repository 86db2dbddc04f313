package snapshots

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const quickSweep = "sessions {\n idle_timeout = \"2s\"\n sweep_interval = \"100ms\"\n}\n"

func restart(t *testing.T, h *Host, c *Client, signal os.Signal) *Client {
	t.Helper()
	c.Disconnect()
	h.Signal(t, signal)
	h.Wait(t)
	h.Launch(t)
	return h.Connect(t)
}

func savedFiles(h *Host) []string {
	found, _ := filepath.Glob(filepath.Join(h.Dir, "state", "store", "sessions", "*"))
	return found
}

func TestTheSweeperSavesASessionAndItsNextCallResumesIt(t *testing.T) {
	h := Start(t, Bundled+shell+quickSweep+block("")+block(`name = "kept"`+"\npersist = true"))
	c := h.Connect(t)
	s := session{c, "work"}
	s.call(t, "register_task", Args{"task_id": "setting up"})
	Contains(t, s.call(t, "start_session", Args{"desktop": "kept"}), `"persist":true`)
	s.sh(t, "echo one >file")
	s.call(t, "launch_app", Args{"command": []string{"xterm", "-T", "my terminal"}, "timeout_ms": 120_000})
	s.call(t, "unregister_task", Args{"task_id": "setting up"})
	isSaved := func(now stats) bool { return now.Saved["work"] != "" && now.Desktops["kept"].InUse == 0 }
	awaitStats(t, c, "it is saved, and its desktop freed", isSaved)

	s.call(t, "register_task", Args{"task_id": "looking"})
	Contains(t, s.call(t, "list_windows", nil), "my terminal", "This session was resumed", "Reopened: xterm.", "Not kept: unsaved text")
	if out, note := s.sh(t, "cat file"); out != "one" || note != "" {
		t.Errorf("the second call got %q and %q", out, note)
	}
	s.call(t, "unregister_task", Args{"task_id": "looking"})
	awaitStats(t, c, "it is saved again", isSaved)

	s.call(t, "cleanup_session", nil)
	if left := savedFiles(h); left != nil {
		t.Errorf("the store still has %q", left)
	}
	s.want(t, "ls", "")
}

func TestSessionsOutliveTheHostOrAreToldOnceThatTheyDidNot(t *testing.T) {
	h := Start(t, shell+block("")+block(`name = "kept"`+"\npersist = true"))
	c := h.Connect(t)
	session{c, "kept"}.call(t, "start_session", Args{"desktop": "kept"})
	for _, id := range []string{"kept", "plain", "default", "ended"} {
		session{c, id}.sh(t, "echo one >file")
	}
	session{c, "ended"}.call(t, "cleanup_session", nil)

	c = restart(t, h, c, syscall.SIGTERM)
	c = restart(t, h, c, syscall.SIGKILL) // nobody has been told yet
	if out, note := (session{c, "kept"}).sh(t, "cat file; echo two >file"); out != "one" || !strings.Contains(note, "resumed") {
		t.Errorf("got %q and %q", out, note)
	}
	session{c, "plain"}.fail(t, "execute_command", Args{"command": "ls"}, "is gone", "the host was restarted")
	for _, id := range []string{"plain", "default", "ended"} {
		session{c, id}.want(t, "ls", "")
	}

	// A second host on the same store takes none of the first one's sessions for lost.
	second := Start(t, shell, "DESKHOST_STATE_DIR="+filepath.Join(h.Dir, "state"))
	second.Token = h.Token
	session{second.Connect(t), "plain"}.call(t, "list_tools", nil)

	c = restart(t, h, c, syscall.SIGKILL)
	session{c, "plain"}.fail(t, "execute_command", Args{"command": "ls"}, "is gone", "stopped without warning")
	session{c, "kept"}.fail(t, "execute_command", Args{"command": "ls"}, "stopped without warning", "resumes it as it was saved at")
	session{c, "kept"}.want(t, "cat file", "one")
}

func TestASaveThatFailsIsAnnouncedAndSparesTheDesktop(t *testing.T) {
	h := Start(t, shell+"sessions {\n idle_timeout = \"4s\"\n sweep_interval = \"100ms\"\n}\n"+`store { max_size = "1MiB" }`+"\n"+block("persist = true"))
	c := h.Connect(t)
	s := session{c, "large"}
	s.call(t, "register_task", Args{"task_id": "t"})
	s.sh(t, "head -c 3000000 /dev/urandom >file")
	s.fail(t, "save_desktop", Args{"name": "large"}, "nothing was saved", "limit of 1 MiB", "store.max_size")
	s.call(t, "unregister_task", Args{"task_id": "t"})
	poll.Until(t, "the sweeper has tried", func() bool { return strings.Contains(h.Log(), "could not be saved") })
	if out, note := s.sh(t, "wc -c <file"); out != "3000000" || !strings.Contains(note, "could not be saved: the store would pass its limit") {
		t.Errorf("got %q and %q", out, note)
	}
	c = restart(t, h, c, syscall.SIGTERM)
	session{c, "large"}.fail(t, "execute_command", Args{"command": "ls"}, "is gone", "limit of 1 MiB")
}

func TestWhatIsTooOldIsDeletedAndSaysSo(t *testing.T) {
	h := Start(t, shell+quickSweep+`store { keep = "1s" }`+"\n"+block("persist = true"))
	s := session{h.Connect(t), "old"}
	s.call(t, "run_commands", Args{"commands": []Args{{"tool_name": "start_session"}, {"tool_name": "save_desktop", "parameters": Args{"name": "old"}}}})
	for _, line := range []string{"deleted a saved session", "deleted a snapshot"} {
		poll.Until(t, line, func() bool { return strings.Contains(h.Log(), line) })
	}
	s.fail(t, "execute_command", Args{"command": "ls"}, "is gone", "store.keep")
	if left := savedFiles(h); left != nil {
		t.Errorf("the store still has %q", left)
	}
	s.fail(t, "start_session", Args{"snapshot": "old"}, "no snapshot")
}

func TestAResumeRestartsTheSetupsServersAndLeavesItsFilesAlone(t *testing.T) {
	h := Start(t, shell+block(`persist = true
setup = [["sh", "-c", "echo template >file"], ["mkdir", "folder"], ["sh", "-c", "echo started >>log; setsid -f sleep 987"]]`))
	c := h.Connect(t)
	session{c, "s"}.sh(t, "echo work >file")
	for _, want := range []string{"work\n2", "work\n3"} {
		c = restart(t, h, c, syscall.SIGTERM)
		session{c, "s"}.want(t, "cat file; wc -l <log", want)
	}
}

func TestAHostThatStartsBeforeTheLastHasSavedResumesItsSessions(t *testing.T) {
	old := Start(t, shell+block("persist = true"))
	c := old.Connect(t)
	session{c, "s"}.sh(t, "echo work >file")
	next := Start(t, shell+block("persist = true"), "DESKHOST_STATE_DIR="+filepath.Join(old.Dir, "state"))
	next.Token = old.Token
	s := session{next.Connect(t), "s"}
	s.fail(t, "execute_command", Args{"command": "ls"}, "in use by another host")
	s.fail(t, "cleanup_session", nil, "in use by another host")

	c.Disconnect()
	old.Signal(t, syscall.SIGTERM)
	old.Wait(t)
	s.want(t, "cat file", "work")
}

func TestASavedSessionIsToldOfARemovedBlockOrOfItsEnd(t *testing.T) {
	h := Start(t, shell+block("name = \"old\"\npersist = true"))
	c := h.Connect(t)
	for _, id := range []string{"moved", "unaware", "closed"} {
		session{c, id}.sh(t, "echo work >file")
	}
	h.WriteConfig(t, shell+block("")+block("name = \"new\"\npersist = true"))
	c = restart(t, h, c, syscall.SIGTERM)
	Contains(t, session{c, "moved"}.call(t, "start_session", Args{"desktop": "new"}), `"persist":true`, "resumed")
	session{c, "moved"}.want(t, "cat file", "work")
	if out, note := (session{c, "unaware"}).sh(t, "cat file"); out != "work" || !strings.Contains(note, "will not be saved again") {
		t.Errorf("got %q and %q", out, note)
	}

	session{c, "closed"}.call(t, "list_tools", nil) // live, and not yet resumed
	h.Run(t, "admin", "session", "close", "closed")
	session{c, "closed"}.fail(t, "execute_command", Args{"command": "ls"}, "is gone", "by the operator")
}
