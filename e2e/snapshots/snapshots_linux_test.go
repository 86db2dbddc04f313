package snapshots

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const tokens = `server {
  listen = "127.0.0.1:0"
  token "ann" { value = "ann-secret" }
  token "bob" { value = "bob-secret" }
}
`

func TestSnapshotsBelongToTheirTokenUnlessABlockNamesThem(t *testing.T) {
	shared := `desktop "xvfb" {
  name     = "shared"
  network  = "none"
  snapshot = "ann/base"
}
`
	h := Start(t, shell+tokens+block("")+shared)
	ann, bob := h.Connect(t, Dial{Token: "ann-secret"}), h.Connect(t, Dial{Token: "bob-secret"})
	session{bob, "early"}.fail(t, "start_session", Args{"desktop": "shared"}, `no snapshot "ann/base"`)

	a := session{ann, "a"}
	a.fail(t, "save_desktop", Args{"name": "base"}, "no desktop yet")
	a.sh(t, "echo one >file")
	a.fail(t, "save_desktop", Args{"name": "../base"}, "only letters")
	a.call(t, "save_desktop", Args{"name": "private"})
	a.call(t, "save_desktop", Args{"name": "base"})
	for _, name := range []string{"private", "ann/private"} {
		session{bob, "b"}.fail(t, "start_session", Args{"snapshot": name}, "no snapshot", "you can use: base")
	}
	awaitStats(t, ann, "a spare is started from it", func(s stats) bool { return s.Desktops["shared"].Warm == 1 })
	a.sh(t, "echo two >file")
	a.call(t, "save_desktop", Args{"name": "base"})

	for i, choice := range []struct {
		client *Client
		args   Args
		want   string
	}{
		{bob, Args{"desktop": "shared"}, "two"},
		{bob, Args{"snapshot": "base"}, "two"},
		{ann, Args{"desktop": "shared", "snapshot": "private"}, "one"},
	} {
		s := session{choice.client, fmt.Sprint("s", i)}
		s.call(t, "start_session", choice.args)
		s.want(t, "cat file", choice.want)
	}
}

func TestASnapshotMovesToAnotherHost(t *testing.T) {
	mount := t.TempDir()
	h := Start(t, Bundled+shell+block(fmt.Sprintf("mount {\n source = %q\n target = \"/home/agent/shared\"\n writable = true\n}", mount)))
	s := session{h.Connect(t), "s"}
	s.sh(t, "mkdir -m 750 'Zoë s' && echo kept >'Zoë s/notes.txt' && ln -s /usr/bin/env link && mkfifo pipe && touch shared/mounted /tmp/outside")
	s.call(t, "launch_app", Args{"command": []string{"mousepad", "/home/agent/Zoë s/notes.txt"}, "timeout_ms": 120_000})
	s.call(t, "type_text", Args{"text": "unsaved "})
	s.sh(t, "xterm -T 'from a shell' >/dev/null 2>&1 &")
	s.call(t, "wait_for", Args{"window": "from a shell", "timeout_ms": 120_000})
	Contains(t, s.call(t, "save_desktop", Args{"name": "work"}), "mousepad, xterm", "~/shared is a mount")
	s.call(t, "type_text", Args{"window": "Mousepad", "role": "textbox", "text": "still here"})
	Contains(t, s.call(t, "read_text", Args{"window": "Mousepad", "role": "textbox"}), "unsaved ", "still here")

	file := filepath.Join(t.TempDir(), "work.tar.zst")
	h.Run(t, "snapshot", "export", "work", file)
	Contains(t, h.Run(t, "snapshot", "list", "--json"), `"name": "work"`, `"mousepad"`)
	h.Run(t, "snapshot", "delete", "work")
	refused(t, h, `no snapshot "work"`, "snapshot", "delete", "work")

	// The other host's desktops have their home elsewhere.
	other := Prepare(t, Bundled+Declare(t, "inside", `scope = "desktop"`)+"desktop \"xvfb\" {\n warm = 0\n sandbox = false\n}")
	other.Run(t, "snapshot", "import", file)
	refused(t, other, "already", "snapshot", "import", file)
	refused(t, other, "no snapshot as", "snapshot", "import", other.Config)
	other.Launch(t)
	s = session{other.Connect(t), "s"}
	s.call(t, "start_session", Args{"snapshot": "work"})
	if got := s.call(t, "inside_run", Args{"script": "ls; stat -c %a Z*; readlink link"}); got != "Zoë s\nlink\n750\n/usr/bin/env\n" {
		t.Errorf("the home directory has %q", got)
	}
	Contains(t, s.call(t, "list_windows", nil), "notes.txt", "from a shell")
	if text := s.call(t, "read_text", Args{"window": "Mousepad", "role": "textbox"}); !strings.Contains(text, "kept") || strings.Contains(text, "unsaved") {
		t.Errorf("the editor holds %q", text)
	}
}

func TestTheExampleRunsItsEpisodes(t *testing.T) {
	h := Start(t, Bundled)
	example := exec.Command(filepath.Join(Root(), "examples", "episodes.sh"), "2")
	example.Env = append(h.Env, "HOST="+Build(t, "./host"))
	if out, err := example.CombinedOutput(); string(out) != "2 of 2 episodes passed\n" {
		t.Errorf("it printed %q: %v", out, err)
	}
}

func TestAKillDuringASaveLeavesTheOldStateOrTheNew(t *testing.T) {
	h := Start(t, shell+block(""))
	const check = "sha256sum --quiet -c sums && ls | wc -l && cat round"
	random := rand.New(rand.NewPCG(17, 1))
	var saveTime time.Duration
	stored := ""
	for round := range 7 {
		s := session{h.Connect(t), fmt.Sprint("writer", round)}
		s.sh(t, fmt.Sprintf("echo %d >round; for i in $(seq 40); do head -c 500000 /dev/urandom >f$i; done; sha256sum round f* >sums", round))
		if round == 0 {
			began := time.Now()
			s.call(t, "save_desktop", Args{"name": "state"})
			saveTime, stored = time.Since(began), "0"
			continue
		}
		saving := s.Go(t.Context(), "save_desktop", s.args(Args{"name": "state"}))
		<-time.After(time.Duration(random.Float64() * 1.2 * float64(saveTime)))
		h.Signal(t, syscall.SIGKILL)
		h.Wait(t)
		s.Disconnect()
		acknowledged := !(<-saving).IsError
		h.Launch(t)

		reader := session{h.Connect(t), fmt.Sprint("reader", round)}
		reader.call(t, "start_session", Args{"snapshot": "state"})
		got, _ := reader.sh(t, check)
		t.Logf("round %d: acknowledged: %v, found %q", round, acknowledged, got)
		if got == fmt.Sprint("42\n", round) {
			stored = fmt.Sprint(round)
		} else if acknowledged || got != "42\n"+stored {
			t.Fatalf("round %d found %q, after %s", round, got, stored)
		}
	}
	poll.Until(t, "no draft is left", func() bool {
		drafts, _ := filepath.Glob(filepath.Join(h.Dir, "state", "store", "users", "*.*"))
		return len(drafts) == 0
	})
	if info, err := os.Stat(filepath.Join(h.Dir, "state", "store")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the store is %v, %v", info, err)
	}
}
