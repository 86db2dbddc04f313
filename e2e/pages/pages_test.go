package pages

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/deskhost/deskhost/e2e/browsertest"
	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

type args = hosttest.Args

// A page is one that has just been loaded, in one test.
type page struct {
	*browsertest.Browser
	t *testing.T
}

// do calls a tool that must succeed and say each of want.
func (p page) do(tool string, a args, want ...string) string {
	p.t.Helper()
	text := p.Call(p.t, tool, a).Text
	hosttest.Contains(p.t, text, want...)
	return text
}

func (p page) click(name string) { p.t.Helper(); p.do("click", args{"name": name}) }

func (p page) set(name, value string, want ...string) {
	p.t.Helper()
	p.do("set_value", args{"name": name, "value": value}, append(want, "; verified")...)
}

// ref is that of the last element on the line of the tree that holds text.
func (p page) ref(pattern string) string {
	p.t.Helper()
	tree := p.do("ui_detection", nil)
	found := regexp.MustCompile(pattern + ` \[ref=(\w+)\]`).FindStringSubmatch(tree)
	if found == nil {
		p.t.Fatalf("no %s in:\n%s", pattern, tree)
	}
	return found[1]
}

// want waits until an expression in the page has a value.
func (p page) want(script string, want any) {
	p.t.Helper()
	wanted, _ := json.Marshal(want)
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		got := p.Eval(p.t, script)
		if string(got) == string(wanted) {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%s is %s, want %s", script, got, wanted)
		}
	}
}

func TestClicksAtAnyScale(t *testing.T) {
	browsertest.Each(t, func(t *testing.T, name string) {
		for _, scale := range []float64{1.5, 2} {
			t.Run(fmt.Sprint(scale), func(t *testing.T) {
				p := page{browsertest.Start(t, name, scale, os.DirFS("testdata"), "keypad.html"), t}
				p.click("Key 9")
				p.do("manage_window", args{"op": "move", "bounds": []int{101, 61, 1100, 700}})
				p.click("Key 23")
				p.click("Key 60")
				p.want("hits", []int{9, 23, 60})
				p.set("Size", "Large")
				p.want("size.value", "Large")
				p.do("click", args{"name": map[string]string{browsertest.Chromium: "New Tab", browsertest.Firefox: "Open a new tab"}[name]})
				p.want("document.hidden", true)
			})
		}
	})
}

func TestPages(t *testing.T) {
	browsertest.Each(t, func(t *testing.T, name string) {
		b := browsertest.Start(t, name, 1, os.DirFS("testdata"), "article.html")
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				b.Load(t, c.page)
				c.test(page{b, t})
			})
		}
	})
}

func redeem(p page) {
	p.do("type_text", args{"name": "Voucher", "text": "A7"}, "; verified")
	p.Eval(p.t, "scrollTo(0, 0)")
	p.click("Redeem")
	p.want("told", []string{"redeem A7"})
}

var cases = []struct {
	name, page string
	test       func(p page)
}{
	{"a menu that comes late is clicked at rest", "suggest.html", func(p page) {
		p.Eval(p.t, `document.body.innerHTML = '<button onclick="note.textContent = 1">More</button><p id=note>0' +
			'<div id=menu hidden><button onclick="window.moving = menu.getAnimations().length">Copy</button></div>'`)
		p.do("wait_for", args{"name": "More"})
		p.click("More")
		p.Eval(p.t, `menu.hidden = false, menu.animate({translate: ["60px", "0"]}, 300).ready.then(() => 0)`)
		p.do("wait_for", args{"name": "Copy"})
		p.click("Copy")
		p.want("window.moving", 0)
	}},
	{"text is selected after an emoji", "suggest.html", func(p page) {
		p.Eval(p.t, `document.body.innerHTML = '<input id=one aria-label=One value="a 🙂 two b"><textarea id=many aria-label=Many>🙂🙂 x\ny two z</textarea>'`)
		for _, name := range []string{"One", "Many"} {
			p.do("wait_for", args{"name": name})
			p.do("select_text", args{"name": name, "text": "two"}, "; verified")
			p.do("type_text", args{"text": "2"}, "; verified")
		}
		p.want("[one.value, many.value]", []string{"a 🙂 2 b", "🙂🙂 x\ny 2 z"})
	}},
	{"a busy page's silence proves no click", "suggest.html", func(p page) {
		p.Eval(p.t, `document.body.innerHTML = '<input aria-label=Other><label style="display:block;height:300px">Town <input></label>' +
			'<div id=port style="height:60px;overflow:auto"><button onclick="hits++">Far</button><div style="height:900px"></div></div>'; hits = 0`)
		p.do("wait_for", args{"name": "Far"})
		for i, freeze := range []string{"900", "2300"} {
			p.Eval(p.t, "port.scrollTop = 200") // its box now lies over the label
			p.do("wait_for", args{"name": "Other"})
			p.Eval(p.t, "void setTimeout(() => { for (const end = Date.now() + "+freeze+"; Date.now() < end; ); }, 50)")
			// A tree that the freeze has kept from learning of the scroll may lead to a refusal, but never to a click elsewhere.
			poll.Until(p.t, "the click is made", func() bool { return !p.Try(p.t, "click", args{"name": "Far"}).IsError })
			p.want("hits", i+1)
		}
	}},
	{"a suggestion is chosen", "suggest.html", func(p page) {
		p.set("City", "Berlin")
		p.want("chosen", "Berlin")
	}},
	{"a list that is drawn anew is chosen from", "suggest.html", func(p page) {
		p.Eval(p.t, `city.oninput = () => (offer(cities), redrawFor(2000)), 0`)
		p.set("City", "Berlin")
		p.want("chosen", "Berlin")
		p.Eval(p.t, `city.onblur = null, offer(cities), redrawFor(2000)`)
		p.do("wait_for", args{"name": "Bern"})
		p.click("Bern")
		p.want("chosen", "Bern")
	}},
	{"the browser survives being asked about what has just gone", "suggest.html", func(p page) {
		p.Eval(p.t, `row = '<select><option>A<option selected>B</select><input value=x><input type=range><a href=#>L</a><table><tr><th>H<td>C</table>',
			window.redrawing = setInterval(() => document.body.innerHTML = row.repeat(8), 15), 0`)
		for range 30 {
			p.do("ui_detection", args{"bounds": true})
		}
		p.Eval(p.t, `clearInterval(redrawing), document.body.innerHTML = '<select aria-label=Grade><option>A<optgroup label=G><option selected>B</select>'`)
		p.do("wait_for", args{"name": "Grade", "text": "B"})
	}},
	{"text that is no choice is an error", "suggest.html", func(p page) {
		p.Fail(p.t, "set_value", args{"name": "City", "value": "Ber"}, "no option", "Bergen")
		p.want("[chosen, city.value]", []string{"", ""})
	}},
	{"a field with suggestions takes other text", "suggest.html", func(p page) {
		p.set("Tag", "soon")
		p.want("tag.value", "soon")
	}},
	{"an option is named by its text", "suggest.html", func(p page) {
		p.set("Seat", "Aisle")
		p.want("seats.children[1].ariaSelected", "true")
		p.click("Window")
		p.want("seats.children[0].ariaSelected", "true")
	}},
	{"a value that is taken back is an error", "refusing.html", func(p page) {
		for name, value := range map[string]string{"Backups": "true", "Region": "South", "Owner": "Grace", "Limit": "11"} {
			p.Fail(p.t, "set_value", args{"name": name, "value": value}, name)
		}
	}},
	{"a ref does not follow a recycled row", "recycling.html", func(p page) {
		pay, archive := p.ref(`button "Pay 3"`), p.ref(`button "Pay 3" .*\n *button "Archive"`)
		p.Eval(p.t, "port.scrollTop = 600")
		p.do("wait_for", args{"name": "Pay 23"})
		p.Fail(p.t, "click", args{"ref": pay}, "ref")
		p.Fail(p.t, "click", args{"ref": archive}, "ref")
		p.want("hits", []string{})
	}},
	{"a ref outlasts the label that its own click changes", "recycling.html", func(p page) {
		play := p.ref(`button "Play"`)
		p.do("click", args{"ref": play})
		p.want("player.textContent", "Pause")
		p.do("click", args{"ref": play})
		p.want("player.textContent", "Play")
	}},
	{"a line break sends nothing", "chat.html", func(p page) {
		p.do("type_text", args{"name": "Reply", "text": "one\ntwo"}, "; verified")
		p.do("type_text", args{"name": "Post", "text": "three\nfour"}, "; verified")
		p.want("[plain.value, rich.innerText, sent]", []any{"one\ntwo", "three\nfour", []string{}})
		p.do("type_text", args{"name": "Reply", "text": "five\nsix", "replace": true, "submit": true})
		p.want("sent", []string{"five\nsix"})
	}},
	{"the address bar takes the focus from a field", "inputs.html", func(p page) {
		p.do("type_text", args{"name": "Name", "text": "Ada"}, "; verified")
		p.do("press_keys", args{"keys": "ctrl+l"})
		p.do("type_text", args{"text": p.Address("article.html"), "submit": true}, "; verified")
		p.want("location.pathname", "/article.html")
	}},
	{"a target is scrolled clear of fixed bars", "bars.html", func(p page) {
		p.click("Row 45")
		p.click("Row 5")
		p.Eval(p.t, "rows.children[29].scrollIntoView({block: 'end'})")
		p.click("Row 30")
		p.Eval(p.t, "rows.children[29].scrollIntoView({block: 'start'})")
		p.click("Row 30")
		p.want("hits", []int{45, 5, 30, 30})
	}},
	{"a target under an overlay is refused", "bars.html", func(p page) {
		p.Eval(p.t, "veil.hidden = false")
		p.Fail(p.t, "click", args{"name": "Row 4"}, "covered")
		p.want("hits", []int{})
	}},
	{"a click straight after a load arrives", "keypad.html", func(p page) {
		for range 8 {
			p.do("click", args{"name": "Key 9", "observe": "none"})
			p.want("hits", []int{9})
			p.Load(p.t, "keypad.html")
		}
	}},
	{"a frame below the fold", "frames.html", redeem},
	{"a sandboxed frame", "frames.html#sandbox", redeem},
	{"a frame from another site", "frames.html#far", redeem},
	{"boxes that are drawn by their labels", "drawn.html", func(p page) {
		for _, name := range []string{"Clipped", "Shrunk", "Moved", "Beside", "I accept the long terms of use and sale", "Far below"} {
			p.set(name, "true")
		}
		p.click("Moved")
		p.want("[...document.querySelectorAll('input')].map((box) => +box.checked).join('') + location.hash", "110111")
	}},
	{"a field that reformats has succeeded", "masks.html", func(p page) {
		p.do("type_text", args{"name": "Card", "text": "4000123456"}, `"4000 1234 56"`)
		p.set("Amount", "1250", `"$1,250.00"`)
		p.do("type_text", args{"name": "PIN 1", "text": "472"}, `"4"`, `"7"`, `"2"`)
		p.want("[card.value, amount.value, ...[...pin.children].map((box) => box.value)]", []string{"4000 1234 56", "$1,250.00", "4", "7", "2"})
	}},
	{"a field that drops characters has not", "masks.html", func(p page) {
		p.Fail(p.t, "type_text", args{"name": "Code", "text": "12345"}, `"123"`)
		p.Fail(p.t, "set_value", args{"name": "Digits", "value": "-1.5"}, `"15"`)
	}},
	{"a held key is seen", "keys.html", func(p page) {
		p.do("press_keys", args{"keys": "Right", "hold_ms": 1000})
		p.want("[seen > 0, down]", []bool{true, false})
	}},
	{"all of a page's text is in its tree", "article.html", func(p page) {
		tree := p.do("ui_detection", nil, `heading "Receipt"`, `text "You paid 17 francs 😀 today."`, `text "Loose words"`, `text "Read"`,
			`link "the rules"`, `text "before you go."`, "first point", `cell "Chur"`, "/article.html")
		if strings.Contains(tree, "out of view") {
			p.t.Errorf("all is in view, but:\n%s", tree)
		}
		p.do("read_text", args{"role": "document"}, "17 francs 😀 today", "Read\nthe rules\nbefore you go.", "Chur\t8")
		p.click("Poke me")
		p.want("window.poked", true)
	}},
	{"text", "inputs.html", func(p page) {
		p.do("type_text", args{"name": "Name", "text": "Zoë 👩‍💻"}, "; verified")
		p.do("type_text", args{"name": "Name", "text": " 山田"}, "; verified")
		p.set("Secret", "hunter😀2")
		p.do("type_text", args{"name": "Memo", "text": "fresh 😀", "replace": true}, "; verified")
		p.want("[who.value, secret.value, memo.innerText.trim()]", []string{"Zoë 👩‍💻 山田", "hunter😀2", "fresh 😀"})
	}},
	{"drop-downs", "inputs.html", func(p page) {
		p.set("Drink", "Water")
		p.Fail(p.t, "set_value", args{"name": "Drink", "value": "Wine"}, "disabled")
		p.set("Year", "2019")
		p.want("changed", map[string]string{"drink": "Water", "year": "2019"})
	}},
	{"a list of several choices", "inputs.html", func(p page) {
		p.set("Days", "Sun")
		p.want("changed.days", "Sun")
		p.set("Days", "Tue, Sat")
		p.want("changed.days", "Tue,Sat")
	}},
	{"dates and times", "inputs.html", func(p page) {
		p.set("Born", "1990-07-04")
		p.set("Alarm", "18:05")
		p.want("[changed.born, changed.alarm]", []string{"1990-07-04", "18:05"})
	}},
	{"a colour", "inputs.html", func(p page) {
		p.set("Ink", "#1a80ff")
		p.want("changed.ink", "#1a80ff")
	}},
	{"an upload", "inputs.html", func(p page) {
		p.set("Photo", p.WriteFile(p.t, "me é.txt", "portrait"))
		p.want("photo.files[0].text()", "portrait")
	}},
	{"the browser's own menu", "article.html", func(p page) {
		path := map[string][]string{browsertest.Chromium: {"Chromium", "New tab"}, browsertest.Firefox: {"Edit", "Select All"}}[p.Name]
		if p.Name == browsertest.Firefox {
			p.do("press_keys", args{"keys": "F10"}) // shows the menu bar
		}
		p.do("select_menu", args{"path": path})
		p.want("document.hidden || !getSelection().isCollapsed", true)
		if p.Name == browsertest.Chromium {
			p.do("press_keys", args{"keys": "ctrl+w"})
		}
	}},
	{"a slider", "inputs.html", func(p page) {
		p.set("Bass", "873")
		p.want("changed.bass", "873")
	}},
	{"the end of a nested scroller", "inputs.html", func(p page) {
		p.click("Box 20")
		p.want("changed", map[string]string{"box20": "on"})
	}},
}
