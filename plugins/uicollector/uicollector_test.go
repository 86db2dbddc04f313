package uicollector

import (
	"fmt"
	"image"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

type args = map[string]any

func check(t *testing.T, r sdktest.Result, isError bool, want ...string) string {
	t.Helper()
	for _, w := range want {
		if r.IsError != isError || !strings.Contains(r.Text, w) {
			t.Fatalf("got %q (error: %t), want %q (error: %t)", r.Text, r.IsError, w, isError)
		}
	}
	return r.Text
}

func waitFor(t *testing.T, c *sdktest.Client, a args) string {
	t.Helper()
	a["timeout_ms"] = desktest.Patience.Milliseconds()
	return check(t, c.Call(t, "wait_for", a), false, "")
}

func TestDefinitionsAreSmall(t *testing.T) {
	size := 0
	for _, definition := range New().ToolDefinitions() {
		size += len(definition)
	}
	if size == 0 || size > 3500 {
		t.Errorf("the definitions take %d bytes", size)
	}
}

func TestWindowsAndBoundsAreInTheView(t *testing.T) {
	d := desktest.Start(t, desktest.Options{Screen: "1600x1000", View: "800x500"})
	c := sdktest.Start(t, New())
	check(t, c.Call(t, "list_windows", nil), false, `{"windows":[]}`)
	check(t, c.Call(t, "ui_detection", nil), true, "no window is open")

	app := d.Launch(t, "zenity", "--entry", "--title=Ask", "--text=Town", "--entry-text=Oslo")
	waitFor(t, c, args{"name": "OK"})
	var list windowList
	c.Call(t, "list_windows", nil).Decode(t, &list)
	if len(list.Windows) != 1 || list.Windows[0].Title != "Ask" || !list.Windows[0].Active {
		t.Fatalf("got %+v", list)
	}
	if got, want := list.Windows[0].Bounds[2], app.Window.Bounds.Dx()/2; got < want || got > want+1 {
		t.Errorf("the window is %d wide in the view, want %d", got, want)
	}

	middle := func(query string) (p image.Point) {
		text := check(t, c.Call(t, "ui_detection", args{"window": list.Windows[0].ID, "query": query, "bounds": true}), false, query)
		var w, h int
		if _, err := fmt.Sscanf(text[strings.LastIndex(text, "bounds="):], "bounds=[%d,%d,%d,%d]", &p.X, &p.Y, &w, &h); err != nil {
			t.Fatal(err, text)
		}
		return p.Add(image.Pt(w/2, h/2))
	}
	field, ok := middle("Town"), middle("OK")
	if got := c.Call(t, "read_text", args{"x": field.X, "y": field.Y}).Text; got != "Oslo" {
		t.Errorf("the text at %v is %q", field, got)
	}
	d.Run(t, "xdotool", "mousemove", fmt.Sprint(2*ok.X), fmt.Sprint(2*ok.Y), "click", "1")
	if got := app.Wait(t); got != "Oslo\n" {
		t.Errorf("zenity printed %q", got)
	}
}

func TestStoppedApplicationHoldsUpNoOther(t *testing.T) {
	d := desktest.Start(t)
	c := sdktest.Start(t, New())
	stopped := d.Launch(t, "zenity", "--info", "--title=Stopped", "--text=asleep")
	waitFor(t, c, args{"text": "asleep"})
	d.Launch(t, "zenity", "--info", "--title=Running", "--text=awake")
	d.Launch(t, "xterm", "-T", "Terminal")

	stopped.Freeze()
	poll.Until(t, "the stop to take effect", func() bool { return c.Call(t, "ui_detection", args{"window": "Stopped"}).IsError })
	for _, client := range []*sdktest.Client{c, sdktest.Start(t, New())} { // with a connection to it, and without
		check(t, client.Call(t, "ui_detection", args{"window": "Stopped"}), true, "not responding")
		waitFor(t, client, args{"text": "awake"})
		check(t, client.Call(t, "ui_detection", args{"window": "Terminal"}), false, "read from pixels by OCR")
		check(t, client.Call(t, "wait_for", args{"text": "asleep", "gone": true, "timeout_ms": 0}), true, "not responding")
	}
	stopped.Thaw()
	waitFor(t, c, args{"text": "asleep"})
}

func TestReadingAndWaiting(t *testing.T) {
	d := desktest.Start(t)
	c := sdktest.Start(t, New())
	check(t, c.Call(t, "wait_for", nil), true, "say what to wait for")
	check(t, c.Call(t, "wait_for", args{"window": "Long", "timeout_ms": 30}), true, "timed out after 30ms")

	content := strings.Repeat("zwölf 日本語 😀\n", 2000) + "the last line"
	if err := os.WriteFile(d.Home+"/long.txt", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	app := d.Spawn(t, "zenity", "--text-info", "--title=Long", "--filename=long.txt")
	found := waitFor(t, c, args{"window": "Long", "text": "the last line"})
	ref := regexp.MustCompile(`ref=(\w+)`).FindStringSubmatch(found)[1]
	check(t, c.Call(t, "ui_detection", args{"root": ref}), false, "(24013 characters: see read_text)", "readonly")
	check(t, c.Call(t, "ui_detection", args{"query": "nowhere"}), false, `no element matches "nowhere"`)
	check(t, c.Call(t, "wait_for", args{"name": "Cancle", "timeout_ms": 0}), true, "timed out")

	first, note, _ := strings.Cut(c.Call(t, "read_text", args{"ref": ref}).Text, "\n[cut: ")
	rest := c.Call(t, "read_text", args{"ref": ref, "offset": 20000}).Text
	if first+rest != content || note != "20000 of 24013 characters; for the rest pass offset 20000]" {
		t.Errorf("read %d and %d bytes of %d, with the note %q", len(first), len(rest), len(content), note)
	}
	check(t, c.Call(t, "read_text", args{"ref": ref, "offset": 6, "limit": 3}), false, "日本語\n[cut")
	check(t, c.Call(t, "read_text", args{"ref": ref, "offset": 99999}), true, "past the end")
	check(t, c.Call(t, "read_text", args{"x": 3}), true, "both x and y")

	app.Stop()
	waitFor(t, c, args{"window": "Long", "gone": true})
	check(t, c.Call(t, "read_text", args{"ref": ref}), true, "stale")
}

func TestClipboardOfAnotherProgram(t *testing.T) {
	d := desktest.Start(t, desktest.Options{NoBus: true, NoManager: true})
	c := sdktest.Start(t, New())
	if r := c.Call(t, "get_clipboard", nil); r.IsError || r.Text != "" {
		t.Errorf("an empty clipboard gives %+v", r)
	}
	d.Spawn(t, "sh", "-c", "printf 'Zoë 日本語' | xclip -quiet -selection clipboard")
	poll.Until(t, "the copied text", func() bool { return c.Call(t, "get_clipboard", nil).Text == "Zoë 日本語" })
}
