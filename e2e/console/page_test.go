package console

import (
	"math"
	"regexp"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const withShell = Bundled + `plugin "action" "shell" { builtin = "shell" }` + "\n"

func link(t testing.TB, h *Host) string { return strings.TrimSpace(h.Run(t, "console")) }

func base(h *Host) string { return strings.TrimSuffix(h.URL, "/mcp") }

// fill opens an application over the whole screen.
func fill(t testing.TB, agent *Client, window string, command ...string) {
	t.Helper()
	agent.Call(t, "launch_app", Args{"command": command, "observe": "none", "timeout_ms": 60000})
	agent.Call(t, "manage_window", Args{"window": window, "op": "maximize", "observe": "none"})
}

func awaitFile(t *testing.T, agent *Client, name, pattern string) {
	t.Helper()
	var out struct{ Stdout string }
	defer func() {
		if t.Failed() {
			t.Logf("%s holds %q", name, out.Stdout)
		}
	}()
	poll.Until(t, name+" matches "+pattern, func() bool {
		agent.Call(t, "execute_command", Args{"command": "cat " + name}).Decode(t, &out)
		return regexp.MustCompile(pattern).MatchString(out.Stdout)
	})
}

// marksAt waits for a ring, at parts of the screen's size.
func (p *tab) marksAt(selector string, x, y float64) {
	p.t.Helper()
	p.await(`[...document.querySelectorAll(%q)].some(m => m.checkVisibility() && Math.hypot(parseFloat(m.style.left) - %g, parseFloat(m.style.top) - %g) < .2)`, selector, 100*x, 100*y)
}

func (p *tab) takeOver() {
	p.t.Helper()
	p.click(".take")
	p.shows(".hint", "You have control")
}

func TestWatchTakeOverAndHandBack(t *testing.T) { inBrowsers(t, watchTakeOverAndHandBack) }

func watchTakeOverAndHandBack(t *testing.T, u *profile) {
	h := Start(t, withShell)
	p := u.open(link(t, h))
	p.shows(".empty", "host client-config")
	p.shows(".plugin", "type_text")
	if address := eval[string](p, "location.href"); address != base(h)+"/console" || !strings.Contains(h.Log(), address) {
		t.Errorf("the page is at %s; want the address that the host has printed, without the link's code", address)
	}
	p.shoot("empty")

	const title = `<img src=x> & "terminal"`
	agent := h.Connect(t, Dial{Path: "?session=work"})
	agent.Call(t, "register_task", Args{"task_id": "long"})
	p.shows(".tile", "No desktop yet", "1 active task")
	fill(t, agent, "terminal", "xterm", "-T", title, "-bg", "#204060", "-fg", "white", "-e", "sh", "-c", `read -r go; printf '\033]11;#106030\a'; cat >typed`)
	p.hasColour("canvas", "32,64,96")
	p.shows(".tile", title)

	eval[any](p, `document.querySelector(".order").focus()`)
	p.press(tabKey, enter)
	p.shows(".call", "launch_app") // from before the page was opened
	p.hasColour("canvas", "32,64,96")
	agent.Call(t, "press_keys", Args{"keys": "Enter", "observe": "none"})
	p.hasColour("canvas", "16,96,48")
	agent.Fail(t, "manage_window", Args{"window": "<b>none</b>", "op": "focus"})
	p.shows(`.call[data-outcome="error"]`, "<b>none</b>")
	eval[any](p, `new MutationObserver(([{addedNodes: [m]}]) => window.marked ??= [parseFloat(m.style.left), parseFloat(m.style.top)]).observe(document.querySelector(".stage .marks"), {childList: true})`)
	agent.Call(t, "click", Args{"x": 320, "y": 600, "observe": "none"})
	p.await("window.marked")
	if at := eval[[2]float64](p, "window.marked"); math.Abs(at[0]-25) > .1 || math.Abs(at[1]-75) > .1 {
		t.Errorf("the click is marked at %v%%, want 25 and 75", at)
	}
	p.press("f")
	p.shows(".step", "manage_window", "<b>none</b>", "not recorded")
	p.shoot("session")

	agent.Call(t, "set_clipboard", Args{"text": "the agent's own", "observe": "none"})
	p.takeOver()
	waiting := agent.Go(t.Context(), "screenshot", nil)
	p.shows(`.call[data-outcome="running"]`, "screenshot", "waits for the hand-back")
	p.click("canvas")
	p.write("Hunter2 é\n")
	p.paste("pasted-Secret")
	p.write("\n")
	p.paste("пароль 密码\nsecond line\n")
	p.compose("composed")
	p.write("\n")
	p.shoot("taken-over")
	if len(waiting) > 0 {
		t.Fatalf("a screenshot ran during the take-over: %s", (<-waiting).Text)
	}
	p.press(ctrl+alt+shift, enter) // the chord moves the focus to the button
	if r := <-waiting; r.IsError || len(r.Images) != 1 {
		t.Fatalf("the screenshot after the hand-back: %s", r.Text)
	}
	awaitFile(t, agent, "typed", "^Hunter2 é\npasted-Secret\nпароль 密码\nsecond line\ncomposed\n$")
	Contains(t, agent.Call(t, "get_clipboard", nil).Text, "the agent's own")
	if seen := h.Log() + eval[string](p, "document.body.textContent"); regexp.MustCompile("Hunter2|Secret|пароль|composed").MatchString(seen) {
		t.Errorf("what the person typed is in the log or on the page:\n%s", seen)
	}

	// A tab that closes with a key and a button down.
	fill(t, agent, "Event Tester", "sh", "-c", "exec stdbuf -oL xev -event keyboard -event button >events")
	session := eval[string](p, "location.href")
	next := u.open(session)
	p.do("browsingContext.activate", Args{})
	p.takeOver()
	move := p.moveTo("canvas", .75, .5)
	p.act("wheel", Args{"type": "scroll", "x": int(move["x"].(float64)), "y": int(move["y"].(float64)), "deltaX": 0, "deltaY": 100})
	// Caps Lock makes a capital without Shift, which WebDriver cannot.
	eval[any](p, `document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "S", code: "KeyS", ctrlKey: true, modifierCapsLock: true}))`)
	p.act("key", Args{"type": "keyDown", "value": ctrl})
	p.act("pointer", move, Args{"type": "pointerDown", "button": 2})
	waiting = agent.Go(t.Context(), "list_windows", nil)
	p.shows(`.call[data-outcome="running"]`, "list_windows")
	p.close()
	if r := <-waiting; r.IsError {
		t.Fatalf("the call after the tab closed: %s", r.Text)
	}
	for _, event := range []string{
		`ButtonPress.*\n.*\n.*button 5`, `KeyPress.*\n.*\n.*state 0x4, .*keysym 0x73, s`,
		`ButtonPress.*\n.*root:\(9(59|6[01]),(399|40[01])\).*\n.*state 0x4, button 3`, `ButtonRelease.*\n.*\n.*button 3`, `KeyRelease.*\n.*\n.*Control_L`,
	} {
		awaitFile(t, agent, "events", event)
	}

	p = next
	p.do("browsingContext.activate", Args{})
	p.click(".end")
	p.shows("dialog", "End this session?")
	p.shoot("end")
	p.click(".confirm")
	p.shows(".placeholder", "ended from the console")
	p.shoot("ended")
	agent.Fail(t, "screenshot", nil, "ended from the console")
	agent.Call(t, "register_task", Args{"task_id": "afresh"})
	p.click(".follow")
	p.shows(".placeholder", "No desktop yet")
}
