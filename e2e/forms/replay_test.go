package forms

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

var replays = flag.Int("replays", 1, "how often each task's recording is replayed")

// task is what a test has given its desktop, and has wanted of it.
type task struct {
	network       string
	given, wanted []file
}

type file struct{ name, content string }

// recording ends the session, and returns the folder of its recording.
func (d desktop) recording(t *testing.T) string {
	t.Helper()
	d.Call(t, "cleanup_session", nil)
	d.host.Run(t, "recording", "list") // which has the host write all that it has
	folders, _ := filepath.Glob(filepath.Join(d.host.Dir, "recordings", "*"))
	if len(folders) != 1 {
		t.Fatalf("the recordings are %v", folders)
	}
	return folders[0]
}

// replay repeats the test's recording on other hosts with other screens. Each must leave the
// files that the test has wanted, and satisfy judge if that is set.
func (d desktop) replay(t *testing.T, judge func(*testing.T), flags ...string) {
	folder := d.recording(t)
	for round := range *replays {
		screen := []string{"1600x1000", "1152x720", "1920x1080"}[round%3]
		t.Run(fmt.Sprint("replay ", round+1, " at ", screen), func(t *testing.T) {
			again := startSized(t, d.task.network, screen)
			for _, f := range d.task.given {
				again.write(t, f.name, f.content)
			}
			out, err := again.host.Try(t, append([]string{"replay", folder, "--session", "default", "--timeout", hosttest.Patience.String()}, flags...)...)
			if t.Log(out); err != nil {
				t.Fatal(err)
			}
			for _, f := range d.task.wanted {
				again.wantFile(t, f.name, f.content)
			}
			if judge != nil {
				judge(t)
			}
		})
	}
}

// shop serves testdata/shop.html, with changes, and passes on what is done there.
func shop(t *testing.T) (url string, change func(oldAndNew ...string), events chan string) {
	page, err := os.ReadFile("testdata/shop.html")
	if err != nil {
		t.Fatal(err)
	}
	var changes atomic.Pointer[strings.Replacer]
	change = func(oldAndNew ...string) { changes.Store(strings.NewReplacer(oldAndNew...)) }
	change()
	events = make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/event" {
			events <- r.URL.Query().Get("what")
			return
		}
		_, _ = changes.Load().WriteString(w, string(page))
	}))
	t.Cleanup(server.Close)
	return server.URL, change, events
}

func TestReplayOfAPage(t *testing.T) {
	t.Parallel()
	const password = `c0rrect "hörse"`
	url, change, events := shop(t)
	// wantEvents compares once the desktop is gone, so that nothing more can come.
	wantEvents := func(t *testing.T, want ...string) {
		t.Helper()
		var got []string
		for len(events) > 0 {
			got = append(got, <-events)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("what the page got (-want +got):\n%s", diff)
		}
	}

	d := start(t, "host")
	d.browse(t, url)
	d.waitFor(t, args{"name": "User", "role": "textbox"})
	d.Fail(t, "type_text", args{"name": "Pasword", "text": password})
	d.do(t, "set_clipboard", args{"text": "user " + password}) // before it is known to be one
	d.do(t, "type_text", args{"name": "User", "text": "ann"})
	d.do(t, "click", args{"name": "Password", "role": "textbox"})
	d.do(t, "run_commands", args{"commands": []args{{"tool_name": "type_text", "parameters": args{"text": password}}}}, "success")
	adds := strings.Split(d.waitFor(t, args{"name": "Add", "role": "button"}), "\n")
	d.do(t, "click", args{"ref": ref(t, adds[1])})
	d.do(t, "click", args{"name": "Next"})
	d.waitFor(t, args{"name": "Pay"})
	d.do(t, "click", args{"name": "Pay"})
	d.waitFor(t, args{"text": "Paid"})
	d.do(t, "pointer", args{"op": "move", "x": 600, "y": 600})
	folder := d.recording(t)
	wantEvents(t, "add tea", "next", "pay ann "+password)
	calls, err := os.ReadFile(filepath.Join(folder, "calls.jsonl"))
	if err != nil || strings.Contains(string(calls), "c0rrect") {
		t.Fatalf("%v; the recording holds the password:\n%s", err, calls)
	}

	h := startSized(t, "host", "1600x1000").host
	fails := func(t *testing.T, flags []string, want ...string) {
		t.Helper()
		out, err := h.Try(t, append([]string{"replay"}, flags...)...)
		if err == nil {
			t.Fatalf("it succeeded:\n%s", out)
		}
		hosttest.Contains(t, err.Error(), want...)
	}
	values := []string{"--set", "password=new=secret", "--set", "4=nothing", "--set", "User=bob"}

	t.Run("runs nothing without the password", func(t *testing.T) {
		fails(t, []string{folder}, `--set "Password=VALUE"`, "nothing was run")
		fails(t, append([]string{folder, "--set", "Usr=x"}, values...), `"Usr" fits no step`, `"User"`)
		wantEvents(t)
	})
	t.Run("an exported file takes other values and waits for a slower page", func(t *testing.T) {
		change("const delay = 0", "const delay = 1500")
		path := filepath.Join(t.TempDir(), "run.json")
		h.Run(t, "recording", "export", folder, "--format", "commands", "--out", path)
		out := h.Run(t, append([]string{"replay", path, "--timeout", hosttest.Patience.String()}, values...)...)
		hosttest.Contains(t, out, "action::pointer (coordinates only)")
		wantEvents(t, "add tea", "next", "pay bob new=secret")
		if sessions := h.Run(t, "admin", "session", "list"); strings.Contains(out+sessions, "secret") || strings.Contains(sessions, "replay") {
			t.Errorf("it printed %s and left %s", out, sessions)
		}
	})
	t.Run("stops where the page has changed", func(t *testing.T) {
		change(">Next<", ">Next offer<")
		fails(t, append([]string{folder, "--timeout", "10s"}, values...), "step 11 differs", `expected: button "Next" in window "Shop`, `button "Next offer"`)
		wantEvents(t, "add tea")
	})
	t.Run("does not guess among more of a kind", func(t *testing.T) {
		change("<ul>", `<ul><li>Caviar <button onclick="tell('add caviar')">Add</button>`)
		fails(t, append([]string{folder, "--timeout", "10s"}, values...), "step 10 differs", "4 elements match", "not the 3")
		wantEvents(t)
	})
}
