package guiexec_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/guiexec"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

const verified = "; verified"

func TestTypingInEditors(t *testing.T) {
	d := start(t)
	for _, editor := range []string{"mousepad", "featherpad", "gnome-text-editor"} {
		t.Run(editor, func(t *testing.T) {
			path := d.file(t, editor+".txt")
			d.Launch(t, editor, path)
			d.WaitWindow(t, editor+".txt")
			d.do(t, "type_text", args{"role": "textbox", "text": "to be replaced"}, verified)
			d.do(t, "type_text", args{"text": "  a\n\tb\r\nc " + mixed, "replace": true}, verified)
			d.do(t, "type_text", args{"text": "é日Ж" + ideographs(70), "method": "keys", "submit": true}, "as keys", verified)
			d.do(t, "type_text", args{"text": ideographs(300), "observe": "none"}, verified)
			d.do(t, "press_keys", args{"keys": "BackSpace", "repeat": 2, "observe": "none"})
			d.do(t, "press_keys", args{"keys": "Control+s"})
			holds(t, path, "  a\n\tb\nc "+mixed+"é日Ж"+ideographs(70)+"\n"+ideographs(298))
		})
	}
}

func TestTypingInAForm(t *testing.T) {
	d := start(t)
	d.Run(t, "setxkbmap", "de")
	app := d.Launch(t, "zenity", "--forms", "--add-entry=First", "--add-entry=Second", "--add-password=Secret", "--add-entry=Last")
	d.refuse(t, "type_text", args{"name": "OK", "text": "a b"}, "takes no text")
	d.do(t, "type_text", args{"name": "Last", "text": "gone"}, verified, `value="gone"`)
	d.do(t, "type_text", args{"name": "First", "text": "<a>/@yz\tzwei", "method": "keys"}, verified, "Tab")
	d.do(t, "type_text", args{"name": "First", "text": " ", "method": "keys", "observe": "none"}, "not verified")
	d.do(t, "type_text", args{"text": "ß"}, verified)
	said := d.do(t, "type_text", args{"name": "Secret", "text": "hunter2é"}, "verified by its length")
	said += d.do(t, "press_keys", args{"keys": "x y z"})
	if strings.Contains(said, "hunter") || strings.Contains(said, "x y z") {
		t.Errorf("the password is echoed: %s", said)
	}
	d.do(t, "type_text", args{"name": "Last", "text": "", "replace": true}, "Cleared")
	d.do(t, "set_value", args{"name": "Second", "value": "zwölf"}, verified)
	d.do(t, "click", args{"name": "OK"}, `button "OK"`, " at ")
	if got, want := app.Wait(t), "<a>/@yz ß|zwölf|hunter2éxyz|\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSubmitSeesTheDialogClose(t *testing.T) {
	d := start(t)
	app := d.Launch(t, "zenity", "--entry")
	said := d.do(t, "type_text", args{"role": "textbox", "text": "abc", "submit": true})
	if got := app.Wait(t); got != "abc\n" || !strings.Contains(said, "closed: window") {
		t.Errorf("got %q, and the reply:\n%s", got, said)
	}
}

// Two clicks in a row would select the word, and the text would replace it.
func TestTypingAtAPointThatWasJustClicked(t *testing.T) {
	d := start(t)
	word := strings.Repeat("w", 30)
	app := d.Launch(t, "zenity", "--entry", "--entry-text", word)
	d.do(t, "press_keys", args{"keys": "Home"})
	_, at, _ := strings.Cut(d.do(t, "click", args{"role": "textbox", "observe": "none"}), " at ")
	var x, y int
	if _, err := fmt.Sscanf(at, "%d,%d", &x, &y); err != nil {
		t.Fatal(err)
	}
	d.do(t, "type_text", args{"x": x, "y": y, "text": "i", "submit": true})
	if got := app.Wait(t); strings.Replace(got, "i", "", 1) != word+"\n" || got == word+"\n" {
		t.Errorf("got %q, want an i inside the word", got)
	}
}

func TestTwoClicksOnAnElementMakeNoDoubleClick(t *testing.T) {
	d := start(t)
	word := strings.Repeat("w", 30)
	app := d.Launch(t, "zenity", "--entry", "--entry-text", word)
	d.do(t, "press_keys", args{"keys": "Home"})
	for range 2 {
		d.do(t, "click", args{"role": "textbox", "observe": "none"})
	}
	d.do(t, "press_keys", args{"keys": "i Return"})
	if got := app.Wait(t); strings.Replace(got, "i", "", 1) != word+"\n" || got == word+"\n" {
		t.Errorf("got %q, want an i inside the word", got)
	}
}

func TestTypingAtAReadOnlyField(t *testing.T) {
	d := start(t)
	d.Launch(t, "galculator")
	poll.Until(t, "the keypad", func() bool { return !d.client.Call(t, "pointer", args{"op": "move", "name": "7"}).IsError })
	d.do(t, "type_text", args{"text": "12*3", "submit": true}, "not verified", `value="36"`)

	app := d.Launch(t, "zenity", "--text-info", "--title=Terms", "--filename="+d.file(t, "terms"))
	d.WaitWindow(t, "Terms")
	d.do(t, "click", args{"window": "Terms"})
	d.refuse(t, "type_text", args{"text": "a\tb"}, "not sent", "read-only")
	d.refuse(t, "type_text", args{"text": "a", "submit": true}, "read-only", "as it did before")
	d.do(t, "click", args{"name": "OK"})
	app.Wait(t)
}

func TestKeysSurviveAStalledApplication(t *testing.T) {
	d := start(t, desktest.Options{NoBus: true})
	app := d.Launch(t, "zenity", "--entry")
	text := mixed + ideographs(200)
	ctx, stop := context.WithCancel(t.Context())
	var stalls sync.WaitGroup
	stalls.Go(func() {
		// The application stands still over each change of layout.
		changes := d.X.Subscribe(func(e xgb.Event) bool { _, ok := e.(xproto.MappingNotifyEvent); return ok })
		defer changes.Close()
		for _, err := changes.Next(ctx); err == nil; _, err = changes.Next(ctx) {
			app.Freeze()
			_ = d.Command("sleep", "0.15").Run()
			app.Thaw()
		}
	})
	d.do(t, "type_text", args{"text": text, "submit": true, "observe": "none"}, "not verified")
	stop()
	stalls.Wait()
	if got := app.Wait(t); got != text+"\n" {
		t.Errorf("got  %q\nwant %q", got, text)
	}
}

func TestTypingInXterm(t *testing.T) {
	d := start(t)
	path := d.file(t, "typed")
	d.Launch(t, "xterm", "-e", "sh", "-c", `exec cat > "$0"`, path)
	d.do(t, "set_clipboard", args{"text": "kept ✓", "observe": "none"})
	d.Run(t, "sh", "-c", "printf selected | xclip -selection primary >/dev/null 2>&1")
	poll.Until(t, "xclip's selection", func() bool { return d.Command("xclip", "-o").Run() == nil })

	d.refuse(t, "type_text", args{"text": "a日", "method": "keys"}, "nothing was typed")
	d.refuse(t, "type_text", args{"text": "a", "replace": true}, "nothing was typed")
	text := "plain\n" + mixed + "\n\t" + ideographs(300) + "\nÉ"
	d.do(t, "type_text", args{"text": text}, "paste", "not verified", "screen changed")
	d.do(t, "press_keys", args{"keys": "ж Enter", "observe": "none"})
	holds(t, path, text+"ж")
	for selection, want := range map[string]string{"clipboard": "kept ✓", "primary": "selected"} {
		if got := d.Run(t, "xclip", "-o", "-selection", selection); got != want {
			t.Errorf("%s holds %q, want %q", selection, got, want)
		}
	}
}

func TestConcurrentCallsOfTwoPluginsDoNotInterleave(t *testing.T) {
	d := start(t, desktest.Options{NoBus: true})
	app := d.Launch(t, "zenity", "--entry")
	// Each plugin has a connection of its own, which is all that the server knows of a process.
	clients := []*sdktest.Client{d.client, sdktest.Start(t, guiexec.New())}
	var want []string
	var calls sync.WaitGroup
	for i, letter := range []string{"a", "B", "c", "D", "é", "ж"} {
		word := strings.Repeat(letter, 300)
		want = append(want, word)
		calls.Go(func() {
			r, err := clients[i%2].CallContext(t.Context(), "type_text", args{"text": word + " ", "observe": "none"})
			if err != nil || r.IsError {
				t.Errorf("%v: %s", err, r.Text)
			}
		})
	}
	calls.Wait()
	d.do(t, "press_keys", args{"keys": "RETURN", "observe": "none"})
	if got := slices.Sorted(strings.FieldsSeq(app.Wait(t))); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q", got)
	}
}

func TestKeysDoNotOvertakeAClick(t *testing.T) {
	d := start(t, desktest.Options{NoBus: true})
	d.refuse(t, "type_text", args{"text": "a"}, "no window")
	paths := []string{d.file(t, "left"), d.file(t, "right")}
	d.Launch(t, "xterm", "-geometry", "40x10+0+0", "-e", "sh", "-c", `exec cat > "$0"`, paths[0])
	d.Launch(t, "xterm", "-geometry", "40x10+600+0", "-e", "sh", "-c", `exec cat > "$0"`, paths[1])
	for i := range 20 {
		d.do(t, "click", args{"x": 100 + i%2*600, "y": 80, "observe": "none"})
		d.do(t, "type_text", args{"text": "LR"[i%2:][:1] + "\n", "observe": "none"})
	}
	holds(t, paths[0], strings.TrimSpace(strings.Repeat("L\n", 10)))
	holds(t, paths[1], strings.TrimSpace(strings.Repeat("R\n", 10)))
}
