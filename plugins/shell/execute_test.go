//go:build linux

package shell

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/allow"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

type args = map[string]any

// start runs the plugin in an empty directory that is also its home.
func start(t *testing.T, sandboxed bool, config any) *sdktest.Client {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	t.Setenv("DESKHOST_SANDBOX", map[bool]string{true: "1"}[sandboxed])
	return sdktest.Start(t, New(), sdktest.Config(config))
}

func execute(t *testing.T, c *sdktest.Client, command string) (out outcome) {
	t.Helper()
	c.Call(t, "execute_command", args{"command": command}).Decode(t, &out)
	return out
}

func wantFailure(t *testing.T, r sdktest.Result, part string) {
	t.Helper()
	if !r.IsError || !strings.Contains(r.Text, part) {
		t.Errorf("want a failure with %q, got %.300q (error: %v)", part, r.Text, r.IsError)
	}
}

// awaitPid returns the id that a command writes to the file "pid".
func awaitPid(t *testing.T) (pid string) {
	t.Helper()
	poll.Until(t, "the command wrote a pid", func() (whole bool) {
		text, _ := os.ReadFile("pid")
		pid, whole = strings.CutSuffix(string(text), "\n")
		return whole
	})
	return pid
}

func alive(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z")
}

// stubborn starts a child that ignores signals, in the further process group that timeout(1) makes.
const stubborn = `echo early; timeout 600 sh -c "trap '' TERM HUP; echo \$\$ >pid; exec sleep 600" & wait`

func TestSandboxGetsAWholeShell(t *testing.T) {
	c := start(t, true, nil)
	if got, want := execute(t, c, "echo é | tr -d x; cat; echo oops >&2; exit 3"), (outcome{ExitCode: 3, Stdout: "é\n", Stderr: "oops\n"}); got != want {
		t.Errorf("got %+v", got)
	}
	if got := execute(t, c, "kill -KILL 0").ExitCode; got != 137 {
		t.Errorf("a command that kills its own group: %d", got)
	}
	if got := c.Call(t, "execute_command", args{"command": "pwd", "cwd": "/usr", "api_key": "k"}).Text; got != `{"exit_code":0,"stdout":"/usr\n","stderr":""}` {
		t.Errorf("got %s", got)
	}
	wantFailure(t, c.Call(t, "execute_command", args{"command": "pwd", "cwd": "/no/such"}), "not a directory")
	wantFailure(t, c.Call(t, "execute_command", args{"command": " "}), "empty")
	wantFailure(t, c.Call(t, "execute_command", args{"command": "true", "timeout": -1}), "timeout")
	wantFailure(t, c.Call(t, "execute_command", args{"command": strings.Repeat("x", 1<<20)}), "128 KiB")
}

func TestOutputKeepsBothEnds(t *testing.T) {
	out := execute(t, start(t, true, nil), `seq 1000000; printf 'a\377' >&2`)
	if !out.Truncated || len(out.Stdout) > 33<<10 || !strings.HasPrefix(out.Stdout, "1\n2\n") ||
		!strings.HasSuffix(out.Stdout, "\n1000000\n") || !strings.Contains(out.Stdout, "[6856128 bytes left out]") || out.Stderr != "a\uFFFD" {
		t.Errorf("%d bytes, truncated %v, stderr %q", len(out.Stdout), out.Truncated, out.Stderr)
	}
}

func TestTimeoutKillsTheGroup(t *testing.T) {
	r := start(t, true, nil).Call(t, "execute_command", args{"command": stubborn, "timeout": 3})
	wantFailure(t, r, "timed out after 3s")
	wantFailure(t, r, "early")
	pid := awaitPid(t)
	poll.Until(t, "the child is dead", func() bool { return !alive(pid) })
}

func TestCancelKillsTheGroup(t *testing.T) {
	c := start(t, true, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	results := make(chan sdktest.Result, 1)
	go func() {
		r, _ := c.CallContext(ctx, "execute_command", args{"command": stubborn})
		results <- r
	}()
	pid := awaitPid(t)
	cancel()
	wantFailure(t, <-results, "cancelled")
	poll.Until(t, "the child is dead", func() bool { return !alive(pid) })
}

func TestMain(m *testing.M) {
	if os.Getenv("SHELL_FIXTURE") == "" {
		os.Exit(m.Run())
	}
	New().Serve()
}

func TestBackgroundJobOutlivesItsCallButNotThePlugin(t *testing.T) {
	t.Chdir(t.TempDir())
	plugin := exec.Command("/proc/self/exe")
	plugin.Env = append(os.Environ(), "SHELL_FIXTURE=1", "DESKHOST_SANDBOX=1")
	stdin, _ := plugin.StdinPipe()
	stdout, _ := plugin.StdoutPipe()
	if err := plugin.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = plugin.Process.Kill(), plugin.Wait() }()
	job := `timeout 600 sh -c 'echo $$ >pid; until [ -e go ]; do sleep 0.05; done; echo late; touch spoke; exec sleep 600' &`
	fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute_command","arguments":{"command":%q}}}`+"\n", job)
	if _, err := stdout.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	pid := awaitPid(t)
	if err := os.WriteFile("go", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	poll.Until(t, "the job printed and lived", func() bool { _, err := os.Stat("spoke"); return err == nil })
	_ = plugin.Process.Kill()
	poll.Until(t, "the job is dead", func() bool { return !alive(pid) })
}

func TestAllowListRunsOneProgramAndNoShell(t *testing.T) {
	for _, sandboxed := range []bool{true, false} {
		c := start(t, sandboxed, args{"allow": []string{"echo"}})
		if err := os.WriteFile("echo", []byte("#!/bin/sh\ntouch m\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		impostor, _ := filepath.Abs("echo")
		for _, command := range []string{
			"echo a\ntouch m", "echo a\rtouch m", "echo a; touch m", "echo a && touch m", "echo a | touch m", "echo a >m",
			"echo $(touch m)", "echo \"`touch m`\"", "touch m", "./echo", impostor, "PATH=. echo", "'echo a'", "echo\u00a0a",
		} {
			wantFailure(t, c.Call(t, "execute_command", args{"command": command}), "not allowed")
		}
		wantFailure(t, c.Call(t, "execute_command", args{"command": "echo 'a"}), "never closed")
		if got := execute(t, c, `echo 'a; b' "c \"d\"" e\ f $HOME * ''`+"\r\n").Stdout; got != "a; b c \"d\" e f $HOME * \n" {
			t.Errorf("got %q", got)
		}
		if _, err := os.Stat("m"); err == nil {
			t.Error("touch ran")
		}
	}
}

func TestNothingRunsOutsideASandboxByDefault(t *testing.T) {
	c := start(t, false, nil)
	wantFailure(t, c.Call(t, "execute_command", args{"command": "true"}), "allow")
	wantFailure(t, c.Call(t, "read_file", args{"path": "/etc/passwd"}), "roots")
	wantFailure(t, c.Call(t, "write_file", args{"path": "m", "content": ""}), "roots")
	if r := c.Call(t, "get_system_info", args{"api_key": "k"}); !strings.Contains(r.Text, `"uname":"Linux `) || !strings.Contains(r.Text, `"sandboxed":false,"allow":[]`) {
		t.Errorf("got %s", r.Text)
	}
}

func TestEmptyListsAllowNothing(t *testing.T) {
	c := start(t, true, `{"allow":[],"roots":[]}`)
	wantFailure(t, c.Call(t, "execute_command", args{"command": "true"}), "not allowed")
	wantFailure(t, c.Call(t, "read_file", args{"path": "/etc/passwd"}), "outside")
}

func TestMistakenConfigIsRefused(t *testing.T) {
	for config, want := range map[string]string{
		`{"alow":["ls"]}`: `did you mean "allow"`, `{"allow":"ls"}`: "must be an array", `{"allow":["git status"]}`: "has arguments",
		`{"allow":["./run"]}`: "relative path", `{"allow":["*"]}`: "pattern", `{"allow":[""]}`: "empty", `{"roots":["work"]}`: "absolute",
	} {
		if _, err := sdktest.TryStart(t, New(), sdktest.Config(config)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", config, err)
		}
	}
}

func TestQuotedWordsComeBackUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a é\t\r\n'\"\\$`();|&<>"))), 1, 4).Draw(t, "words")
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
		}
		if got, err := allow.Split(strings.Join(quoted, " ")); err != nil || !slices.Equal(got, words) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

// Whatever allow.Split accepts, and that has nothing to expand, the real shell splits the same way.
func FuzzSplitWordsAgreesWithTheShell(f *testing.F) {
	for _, seed := range []string{`a  b`, `"a\b\"" 'c\'d`, "a\\\nb \\\n c", `a"" '' \;`, `a\`, `"a\\" "\'"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, err := allow.Split("x " + line)
		if err != nil || strings.Trim(line, "abcd \t\n'\"\\;") != "" {
			return
		}
		got, err := exec.Command("/bin/sh", "-c", `printf '%s|' x `+line).Output()
		if want := strings.Join(words, "|") + "|"; err != nil || string(got) != want {
			t.Errorf("sh gives %q (%v), we give %q", got, err, want)
		}
	})
}
