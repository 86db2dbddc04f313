// Package console tests the console in real Chromium and Firefox and over its sockets, and the operator's endpoints.
// With -artifacts the browser tests keep a screenshot of each view, light and dark.
package console

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const violation = "the content security policy refused "

// A profile is one person's browser: its tabs share their storage, and nothing with other tests.
type profile struct {
	t       testing.TB
	browser *browser
	id      string
}

// inBrowsers runs a test in each browser, in a fresh profile.
func inBrowsers(t *testing.T, test func(*testing.T, *profile)) {
	for _, b := range []*browser{chromium, firefox} {
		t.Run(b.name, func(t *testing.T) { test(t, b.profile(t)) })
	}
}

func (b *browser) profile(t testing.TB) *profile {
	b.ready(t)
	var made struct{ UserContext string }
	b.do(t, "browser.createUserContext", Args{"acceptInsecureCerts": true}, &made)
	t.Cleanup(func() { b.do(t, "browser.removeUserContext", Args{"userContext": made.UserContext}, nil) })
	b.do(t, "script.addPreloadScript", Args{"userContexts": []string{made.UserContext}, "functionDeclaration": fmt.Sprintf(
		`() => addEventListener("securitypolicyviolation", e => console.error(%q + e.violatedDirective + " " + e.blockedURI))`, violation)}, nil)
	if b == chromium { // Firefox saves there by itself
		b.do(t, "browser.setDownloadBehavior", Args{"userContexts": []string{made.UserContext}, "downloadBehavior": Args{
			"type": "allowed", "destinationFolder": filepath.Join(b.dir, "Downloads"),
		}}, nil)
	}
	return &profile{t, b, made.UserContext}
}

// A tab fails its test if a script throws or breaks the content security policy.
type tab struct {
	t       testing.TB
	browser *browser
	id      string
}

func (u *profile) open(url string) *tab {
	u.t.Helper()
	var made struct{ Context string }
	u.browser.do(u.t, "browsingContext.create", Args{"type": "window", "userContext": u.id}, &made)
	p := &tab{u.t, u.browser, made.Context}
	u.t.Cleanup(func() {
		if text, err := p.evaluate("document.body.innerText"); p.t.Failed() && err == nil {
			p.t.Logf("the page shows: %s", text)
		}
		p.browser.mu.Lock()
		defer p.browser.mu.Unlock()
		for _, problem := range p.browser.problems[p.id] {
			p.t.Errorf("the page reports: %s", problem)
		}
	})
	p.resize(1360, 820)
	p.do("browsingContext.navigate", Args{"url": url, "wait": "complete"})
	p.do("browsingContext.activate", Args{})
	return p
}

func (p *tab) do(method string, params Args) {
	p.t.Helper()
	params["context"] = p.id
	p.browser.do(p.t, method, params, nil)
}

func (p *tab) close()  { p.do("browsingContext.close", Args{}) }
func (p *tab) reload() { p.do("browsingContext.reload", Args{"wait": "complete"}) }

func (p *tab) resize(width, height int) {
	p.do("browsingContext.setViewport", Args{"viewport": Args{"width": width, "height": height}})
}

// evaluate returns the value of an expression as JSON.
func (p *tab) evaluate(expression string) (string, error) {
	var out struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := p.browser.call("script.evaluate", Args{
		"expression": "(async () => JSON.stringify(await (" + expression + ") ?? null))()",
		"target":     Args{"context": p.id}, "awaitPromise": true, "userActivation": true,
	}, &out)
	if out.ExceptionDetails != nil {
		err = errors.New(expression + ": " + out.ExceptionDetails.Text)
	}
	return out.Result.Value, err
}

func eval[T any](p *tab, format string, args ...any) (value T) {
	p.t.Helper()
	text, err := p.evaluate(fmt.Sprintf(format, args...))
	if err == nil {
		err = json.Unmarshal([]byte(text), &value)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

func (p *tab) await(format string, args ...any) {
	p.t.Helper()
	condition := fmt.Sprintf(format, args...)
	poll.Until(p.t, condition, func() bool { return eval[bool](p, "Boolean(%s)", condition) })
}

const visibleTexts = `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility({visibilityProperty: true})).map(e => e.innerText)`

// texts returns those of the visible elements.
func (p *tab) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, visibleTexts, selector)
}

// shows waits for a visible element that holds all the texts.
func (p *tab) shows(selector string, texts ...string) {
	p.t.Helper()
	wanted, _ := json.Marshal(texts)
	p.await(visibleTexts+`.some(text => %s.every(part => text.includes(part)))`, selector, wanted)
}

// lists waits for the visible elements to have just these texts, in this order.
func (p *tab) lists(selector string, texts ...string) {
	p.t.Helper()
	p.await(visibleTexts+`.join("|") === %q`, selector, strings.Join(texts, "|"))
}

// hasColour waits for the middle of a canvas or an image to be "r,g,b".
func (p *tab) hasColour(selector, colour string) {
	p.t.Helper()
	p.await(`(e => {
		if (!e?.checkVisibility()) return false
		const c = new OffscreenCanvas(9, 9).getContext("2d")
		c.imageSmoothingEnabled = false
		c.drawImage(e, 0, 0, 9, 9)
		return c.getImageData(4, 4, 1, 1).data.slice(0, 3).join() === %q
	})(document.querySelector(%q))`, colour, selector)
}

func (p *tab) fitsItsWidth() {
	p.t.Helper()
	if !eval[bool](p, "document.documentElement.scrollWidth <= innerWidth") {
		p.t.Error("the page is too wide")
	}
}

// moveTo is the action that takes the mouse to a point in an element, given as parts of its size.
func (p *tab) moveTo(selector string, x, y float64) Args {
	p.t.Helper()
	p.await(`(e => e?.checkVisibility() && !e.disabled && e.ariaDisabled !== "true")(document.querySelector(%q))`, selector)
	point := eval[[2]float64](p, `(e => {
		e.scrollIntoView({block: "nearest"})
		const b = e.getBoundingClientRect()
		return [b.x + b.width*%g, b.y + b.height*%g]
	})(document.querySelector(%q))`, x, y, selector)
	return Args{"type": "pointerMove", "x": point[0], "y": point[1]}
}

func (p *tab) act(device string, actions ...Args) {
	p.t.Helper()
	p.do("input.performActions", Args{"actions": []Args{{"type": device, "id": device, "actions": actions}}})
}

var mouseDown, mouseUp = Args{"type": "pointerDown", "button": 0}, Args{"type": "pointerUp", "button": 0}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.act("pointer", p.moveTo(selector, .5, .5), mouseDown, mouseUp)
}

// WebDriver's characters for keys.
const (
	tabKey, enter, shift, ctrl, alt  = "\ue004", "\ue006", "\ue008", "\ue009", "\ue00a"
	end, home, left, up, right, down = "\ue010", "\ue011", "\ue012", "\ue013", "\ue014", "\ue015"
)

// press presses each chord: its keys go down in order, and come up in reverse.
func (p *tab) press(chords ...string) {
	p.t.Helper()
	var actions []Args
	for _, chord := range chords {
		var ups []Args
		for _, key := range chord {
			actions = append(actions, Args{"type": "keyDown", "value": string(key)})
			ups = append([]Args{{"type": "keyUp", "value": string(key)}}, ups...)
		}
		actions = append(actions, ups...)
	}
	p.act("key", actions...)
}

func (p *tab) write(text string) {
	p.t.Helper()
	p.press(strings.Split(strings.ReplaceAll(text, "\n", enter), "")...)
}

// paste puts text on the browser's clipboard, and presses Ctrl+V.
func (p *tab) paste(text string) {
	p.t.Helper()
	eval[any](p, "navigator.clipboard.writeText(%q)", text)
	p.press(ctrl + "v")
}

// compose sends the events of a dead key or an input method, for which WebDriver has no action.
func (p *tab) compose(text string) {
	p.t.Helper()
	eval[any](p, `(field => {
		field.dispatchEvent(new KeyboardEvent("keydown", {key: "Dead", bubbles: true, cancelable: true}))
		field.dispatchEvent(new CompositionEvent("compositionstart"))
		for (field.value of ["´", %q]) field.dispatchEvent(new InputEvent("input", {isComposing: true}))
		field.dispatchEvent(new CompositionEvent("compositionend", {data: field.value}))
	})(document.activeElement)`, text)
}

func (p *tab) shoot(name string) {
	p.t.Helper()
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	for _, theme := range []string{"dark", "light"} {
		eval[any](p, "document.documentElement.dataset.theme = %q", theme)
		var png struct{ Data []byte }
		p.browser.do(p.t, "browsingContext.captureScreenshot", Args{"context": p.id}, &png)
		if err := os.WriteFile(filepath.Join(p.t.ArtifactDir(), name+"-"+theme+".png"), png.Data, 0o644); err != nil {
			p.t.Fatal(err)
		}
	}
}
