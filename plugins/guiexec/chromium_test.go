package guiexec_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
)

// A page is testdata/page.html, which tells its server what happens to it.
type page struct {
	mu       sync.Mutex
	sequence int
	state    map[string]string
}

func (p *page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var state map[string]string
	if json.NewDecoder(r.Body).Decode(&state) != nil {
		http.ServeFile(w, r, "testdata/page.html")
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if n, _ := strconv.Atoi(r.FormValue("sequence")); n > p.sequence {
		p.sequence, p.state = n, state
	}
}

func (p *page) has(t *testing.T, key, want string) {
	t.Helper()
	poll.Until(t, key+" to be "+want, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.state[key] == want
	})
}

func TestChromium(t *testing.T) {
	d := start(t)
	p := &page{}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	d.Launch(t, d.Chromium(t, server.URL)...)
	d.WaitWindow(t, "Input page")
	poll.Until(t, "the page's tree", func() bool { return !d.client.Call(t, "pointer", args{"op": "move", "name": "Tray"}).IsError })

	t.Run("text", func(t *testing.T) {
		d.do(t, "set_clipboard", args{"text": "kept", "observe": "none"})
		d.do(t, "type_text", args{"name": "Name", "text": mixed}, verified)
		p.has(t, "name", mixed)
		d.do(t, "type_text", args{"name": "City", "text": " S"}, "as keys", verified)
		p.has(t, "city", "Oslo S")
		d.do(t, "type_text", args{"name": "Name", "text": "Zoë\tBergen", "replace": true}, verified)
		p.has(t, "name", "Zoë")
		p.has(t, "city", "Bergen")
		d.do(t, "type_text", args{"name": "Notes", "text": "a\n\tb\n"}, verified)
		d.do(t, "type_text", args{"text": mixed + ideographs(80), "method": "keys"}, verified)
		p.has(t, "notes", "a\n\tb\n"+mixed+ideographs(80))
		d.do(t, "type_text", args{"text": "a\n", "replace": true}, "by paste", verified)
		d.do(t, "type_text", args{"text": "b"}, verified)
		p.has(t, "notes", "a\nb")
		d.do(t, "type_text", args{"name": "Rich", "text": "one\n"}, verified)
		d.do(t, "type_text", args{"text": "two"}, verified)
		p.has(t, "rich", "one\ntwo")
		if got := d.Run(t, "xclip", "-o", "-selection", "clipboard"); got != "kept" {
			t.Errorf("the clipboard holds %q", got)
		}
	})
	t.Run("password", func(t *testing.T) {
		if said := d.do(t, "type_text", args{"name": "Secret", "text": "hunter2 é🔑"}, verified); strings.Contains(said, "hunter") {
			t.Errorf("the password is echoed: %s", said)
		}
		p.has(t, "secret", "hunter2 é🔑")
		d.do(t, "set_value", args{"name": "PIN", "value": "12"}, verified)
		d.do(t, "type_text", args{"name": "PIN", "text": "34"}, "verified by its length")
		p.has(t, "pin", "1234")
		if said := d.refuse(t, "type_text", args{"text": "-+-+"}, "6 characters in place of 8"); strings.Contains(said, "-+") {
			t.Errorf("the PIN is echoed: %s", said)
		}
	})
	t.Run("refusals", func(t *testing.T) {
		d.refuse(t, "type_text", args{"name": "Code", "text": "123456"}, `reads "1234"`)
		d.refuse(t, "type_text", args{"name": "Fixed", "text": "x"}, "read-only")
		d.do(t, "click", args{"name": "Fixed"}, "readonly focused")
		d.refuse(t, "type_text", args{"text": "x"}, "read-only")
		d.refuse(t, "click", args{"name": "Locked"}, "disabled")
	})
	t.Run("dates and choices", func(t *testing.T) {
		d.do(t, "type_text", args{"name": "Day", "text": "2031-07-09"}, verified)
		p.has(t, "day", "2031-07-09")
		d.do(t, "type_text", args{"name": "Day", "text": "12242030"}, "as keys")
		p.has(t, "day", "2030-12-24")
		d.refuse(t, "set_value", args{"name": "Week", "value": "2025-W53"}, "such as 2030-W52")
		d.do(t, "set_value", args{"name": "Week", "value": "2025-W01"}, verified)
		p.has(t, "week", "2025-W01")
		d.do(t, "set_value", args{"name": "Dish", "value": "Salad"}, verified)
		p.has(t, "dish", "Salad")
		d.do(t, "set_value", args{"name": "Styled", "value": "true"}, verified)
		p.has(t, "styled", "on")
		d.do(t, "set_value", args{"name": "Dark", "role": "switch", "value": "true"}, verified)
		p.has(t, "dark", "true")
		d.do(t, "set_value", args{"name": "Fruit", "value": "Kiwi"}, verified)
		p.has(t, "fruit", "Kiwi")
	})
	t.Run("double clicks", func(t *testing.T) {
		for range 4 {
			for _, name := range []string{"left", "right"} {
				d.do(t, "click", args{"name": name, "count": 2, "observe": "none"})
				p.has(t, "twice", name)
			}
		}
	})
	t.Run("files", func(t *testing.T) {
		d.refuse(t, "set_value", args{"name": "Photo", "value": "/no/such/file"}, "is none")
		longer := d.file(t, "été.png.old") // the chooser offers it as a completion
		d.do(t, "set_value", args{"name": "Photo", "value": d.file(t, "été.png")}, verified)
		p.has(t, "photo", "été.png")
		d.do(t, "click", args{"name": "Photo"})
		d.WaitWindow(t, "Open File")
		d.do(t, "type_text", args{"text": longer, "submit": true}, "Pressed Open")
		p.has(t, "photo", "été.png.old")
	})
	t.Run("drag", func(t *testing.T) {
		tray := regexp.MustCompile(`ref=(\w+)`).FindStringSubmatch(d.do(t, "scroll", args{"name": "Tray", "observe": "none"}))
		d.do(t, "drag", args{"name": "Card", "to_ref": tray[1]})
		p.has(t, "tray", "card")
	})
	t.Run("below the fold", func(t *testing.T) {
		d.do(t, "click", args{"name": "Far"})
		p.has(t, "far", "clicked")
		p.has(t, "scrolled", "true")
		d.do(t, "scroll", args{"direction": "up", "amount": 100})
		p.has(t, "scrolled", "false")
	})
}
