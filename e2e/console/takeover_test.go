package console

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func signal(processes []Process, sig syscall.Signal) {
	for _, process := range processes {
		_ = syscall.Kill(process.Pid, sig)
	}
}

// starve lets the pages of the desktop's Chromium run a quarter of the time until the test ends, as a busy machine
// would. The process that answers pings goes on, so it runs ahead of them.
func starve(t *testing.T, h *Host) {
	pages := slices.DeleteFunc(Descendants(h.Pid()), func(p Process) bool { return !strings.Contains(p.Command, "--type=renderer") })
	if len(pages) == 0 {
		t.Fatal("Chromium has no process for pages")
	}
	var work sync.WaitGroup
	t.Cleanup(work.Wait)
	work.Go(func() {
		for t.Context().Err() == nil {
			signal(pages, syscall.SIGSTOP)
			time.Sleep(300 * time.Millisecond)
			signal(pages, syscall.SIGCONT)
			time.Sleep(100 * time.Millisecond)
		}
	})
}

// formPage is one large text box, which reports each change. Its scripts are slow, as a real page's are.
const formPage = `<!doctype html><meta charset="utf-8"><title>Notes</title>
<textarea autofocus aria-label="Notes" style="position: fixed; inset: 0; font-size: 40px"></textarea>
<script>
const box = document.querySelector("textarea")
let sent = Promise.resolve()
box.onpaste = () => { for (const end = Date.now() + 300; Date.now() < end;); }
box.oninput = () => { const body = box.value; sent = sent.then(() => fetch("/", {method: "POST", body})) }
</script>`

func TestInputIntoChromiumOnABusyMachine(t *testing.T) {
	var value atomic.Value
	value.Store("")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			value.Store(string(body))
		}
		_, _ = io.WriteString(w, formPage)
	}))
	defer site.Close()
	holds := func(t *testing.T, want string) {
		t.Helper()
		defer func() { t.Logf("the box holds %q", value.Load()) }()
		poll.Until(t, "the box holds "+want, func() bool { return value.Load() == want })
	}
	h := Start(t, Bundled+`desktop "xvfb" {
  warm    = 0
  network = "host"
}`)
	agent := h.Connect(t, Dial{Path: "?session=work"})
	fill(t, agent, "Notes", "chromium", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--app="+site.URL)
	agent.Call(t, "wait_for", Args{"role": "textbox", "name": "Notes", "timeout_ms": 60000})

	inBrowsers(t, func(t *testing.T, u *profile) {
		agent.Call(t, "set_clipboard", Args{"text": "the agent's own", "observe": "none"})
		p := u.open(link(t, h))
		p.click(".tile")
		p.takeOver()
		starve(t, h)
		p.click("canvas")
		p.press(ctrl + "a")
		p.paste("Pässwörd0")
		p.write(" Caf")
		p.compose("é")
		p.write("0 ")
		p.compose("日本語")
		p.paste("\none\nzwei\nтри 🙂\n")
		p.paste(t.Name() + "\nlast")
		p.click(".take")
		holds(t, "Pässwörd0 Café0 日本語\none\nzwei\nтри 🙂\n"+t.Name()+"\nlast")
		Contains(t, agent.Call(t, "get_clipboard", nil).Text, "the agent's own")
	})
}

func TestTakingOverAnEditor(t *testing.T) { inBrowsers(t, takingOverAnEditor) }

func takingOverAnEditor(t *testing.T, u *profile) {
	h := Start(t, withShell)
	agent := h.Connect(t, Dial{Path: "?session=work"})
	agent.Call(t, "execute_command", Args{"command": "printf word >note.txt"})
	fill(t, agent, "note.txt", "mousepad", "--disable-server", "note.txt")
	p := u.open(link(t, h))
	p.click(".tile")

	// Keys that come too early are refused aloud. The agent's call keeps the take-over waiting.
	running := agent.Go(t.Context(), "execute_command", Args{"command": "touch started; sleep 600", "timeout": 600})
	awaitFile(t, agent, "started && echo yes", "yes")
	p.shows(".hint", "Live")
	eval[any](p, `(document.querySelector(".take").click(), dispatchEvent(new KeyboardEvent("keydown", {key: "x"})), window.early = document.body.innerText)`)
	Contains(t, eval[string](p, "early"), "Taking over…", "are not live yet", "was not sent")
	(<-running).WantError(t, "a person has taken over")
	p.shows(".hint", "You have control")

	// The newer of the two clipboards is pasted.
	p.press(ctrl + end)
	p.paste("-own")
	p.press(ctrl+"a", alt+"e", "c", ctrl+end) // Edit > Copy
	p.paste("-stale")
	p.click(".take")
	// Not by saving: an editor that is stopped just after that takes its own write for another program's.
	poll.Until(t, "the editor has got this far", func() bool {
		return agent.Call(t, "read_text", Args{"role": "textbox"}).Text == "word-ownword-own"
	})
	p.shows(".hint", "Live, view only")

	// The editor reads these keys only after the hand-back. A double click must not take over again.
	p.takeOver()
	editor := h.Processes("mousepad")
	signal(editor, syscall.SIGSTOP)
	p.write(" é")
	p.compose("ñ")
	p.press(ctrl + "s")
	waiting := agent.Go(t.Context(), "execute_command", Args{"command": "true"})
	p.act("pointer", p.moveTo(".take", .5, .5), mouseDown, mouseUp, mouseDown, mouseUp)
	p.shows(".take", "Handing back…")
	p.shows(".notice", "is not responding")
	if r := <-waiting; r.IsError {
		t.Fatal(r.Text)
	}
	signal(editor, syscall.SIGCONT)
	awaitFile(t, agent, "note.txt", "^word-ownword-own éñ$")

	p.takeOver()
	p.act("pointer", p.moveTo(".take", .5, .5), mouseDown, mouseUp, Args{"type": "pause", "duration": 150}, mouseDown, mouseUp)
	p.shows(".hint", "Live, view only")
	agent.Call(t, "screenshot", nil)
	if n := strings.Count(h.Log(), "console: taken over"); n != 3 {
		t.Errorf("the desktop was taken over %d times, want 3", n)
	}
}
