package clipboard_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/clipboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const sample = "café Привет 日本語 👩‍💻\r\n\t$HOME\n"

// fixture checks the Board against xclip and real applications.
type fixture struct {
	*desktest.Desktop
	t         *testing.T
	board     *clipboard.Board
	selection string
}

func start(t *testing.T, selection clipboard.Selection, o desktest.Options) fixture {
	d := desktest.Start(t, o)
	display := new(x11.Display)
	t.Cleanup(display.Close)
	return fixture{d, t, clipboard.New(display, selection), string(selection)}
}

var bare = desktest.Options{Screen: "64x64", NoManager: true, NoBus: true}

func (f fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) owner() xproto.Window {
	reply, err := xproto.GetSelectionOwner(f.X.X, f.X.Atom(f.selection)).Reply()
	f.check(err)
	return reply.Owner
}

func (f fixture) file(data string) string {
	path := filepath.Join(f.t.TempDir(), "data")
	f.check(os.WriteFile(path, []byte(data), 0o600))
	return path
}

func (f fixture) copy(target, data string) *desktest.App {
	before := f.owner()
	app := f.Spawn(f.t, "xclip", "-quiet", "-selection", strings.ToLower(f.selection), "-t", target, f.file(data))
	poll.Until(f.t, "xclip to own the selection", func() bool { return f.owner() != before })
	return app
}

func (f fixture) paste(target string) string {
	f.t.Helper()
	return f.Run(f.t, "xclip", "-o", "-selection", strings.ToLower(f.selection), "-t", target)
}

func (f fixture) set(text string) *clipboard.Offer {
	f.t.Helper()
	offer, err := f.board.SetText(f.t.Context(), text)
	f.check(err)
	return offer
}

func (f fixture) save() *clipboard.Saved {
	f.t.Helper()
	saved, err := f.board.Save(f.t.Context())
	f.check(err)
	return saved
}

func (f fixture) holds(want string) {
	f.t.Helper()
	if got, err := f.board.Text(f.t.Context()); err != nil || got != want {
		f.t.Errorf("read %d bytes, %.40q, %v; want %d bytes, %.40q", len(got), got, err, len(want), want)
	}
}

func TestTextOfAnySizeCrossesBothWays(t *testing.T) {
	var large strings.Builder
	for i := 0; large.Len() < 3<<20; i++ {
		fmt.Fprint(&large, i, sample)
	}
	for _, selection := range []clipboard.Selection{clipboard.Clipboard, clipboard.Primary} {
		f := start(t, selection, bare)
		f.holds("")
		for _, text := range []string{sample, large.String(), strings.Repeat("x", 480<<10)} {
			f.copy("UTF8_STRING", text)
			f.holds(text)
			f.set("!" + text[1:])
			if got := f.paste("UTF8_STRING"); got != "!"+text[1:] {
				t.Errorf("xclip pasted %d bytes of %d", len(got), len(text))
			}
			f.holds("!" + text[1:])
		}
		f.set("")
		f.holds("")
	}
}

// Without that, about one paste in seven stalls in Chromium.
func TestAnAnswerIsFollowedByAnEventThatWakesTheRequestor(t *testing.T) {
	f := start(t, clipboard.Clipboard, bare)
	f.set(sample)
	window, err := f.X.NewWindow()
	f.check(err)
	events := f.X.Subscribe(func(e xgb.Event) bool {
		message, ok := e.(xproto.ClientMessageEvent)
		return ok && message.Window == window
	})
	defer events.Close()
	xproto.ConvertSelection(f.X.X, window, f.X.Atom(f.selection), f.X.Atom("TARGETS"), xproto.AtomString, xproto.TimeCurrentTime)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := events.Next(ctx); err != nil {
		t.Errorf("no event followed the answer: %v", err)
	}
}

func TestLatin1IsUsedOnlyWhereItIsExact(t *testing.T) {
	f := start(t, clipboard.Clipboard, bare)
	f.copy("STRING", "caf\xe9")
	f.holds("café")
	f.set("Zoë")
	if got := f.paste("STRING"); got != "Zo\xeb" {
		t.Errorf("as STRING: %q", got)
	}
	f.set("日本")
	if targets := strings.Fields(f.paste("TARGETS")); slices.Contains(targets, "STRING") {
		t.Errorf("offers %v", targets)
	}
}

func TestWhatCannotBeReadOrSetIsAnError(t *testing.T) {
	f := start(t, clipboard.Clipboard, bare)
	owner := f.copy("image/png", "\x89PNG")
	if _, err := f.board.Text(t.Context()); !errors.Is(err, clipboard.ErrNotText) || !strings.Contains(err.Error(), "image/png") {
		t.Errorf("an image: %v", err)
	}
	if _, err := f.board.SetText(t.Context(), strings.Repeat("x", clipboard.MaxBytes+1)); !errors.Is(err, clipboard.ErrTooLarge) {
		t.Errorf("too much: %v", err)
	}
	owner.Freeze()
	if _, err := f.board.Text(t.Context()); !errors.Is(err, clipboard.ErrNoAnswer) {
		t.Errorf("a frozen owner: %v", err)
	}
	f.set(sample)
	f.holds(sample)
}

func TestRestorePutsBackWhatWasThere(t *testing.T) {
	f := start(t, clipboard.Clipboard, bare)
	borrow := func() {
		saved := f.save()
		f.set("borrowed")
		f.check(f.board.Restore(t.Context(), saved))
	}
	borrow()
	if f.owner() != 0 {
		t.Error("an empty clipboard did not stay empty")
	}

	picture := strings.Repeat("\x89PNG\x00\xff", 300_000)
	f.copy("image/png", picture)
	borrow()
	borrow() // now from ourselves
	if f.paste("image/png") != picture {
		t.Error("the image did not come back")
	}

	saved := f.save()
	offer := f.set("borrowed")
	f.copy("UTF8_STRING", "newer")
	f.check(f.board.Restore(t.Context(), saved))
	f.holds("newer")
	if err := offer.WaitFetched(t.Context(), 0); !errors.Is(err, clipboard.ErrReplaced) {
		t.Errorf("waiting for a replaced offer: %v", err)
	}
}

func TestPasteIntoAnEditorKeepsEveryFormOfItsCopy(t *testing.T) {
	f := start(t, clipboard.Clipboard, desktest.Options{NoBus: true})
	path := f.file("Zoë was here")
	editor := f.Launch(t, "mousepad", path).Window
	_, err := f.X.Activate(t.Context(), editor.ID)
	f.check(err)
	poll.Until(t, "the editor to copy", func() bool {
		f.Run(t, "xdotool", "key", "ctrl+a", "ctrl+c")
		f.check(f.X.Ping(t.Context(), editor.ID))
		return f.owner() != 0
	})
	forms := map[string]string{}
	for _, target := range []string{"UTF8_STRING", "COMPOUND_TEXT", "STRING", "text/plain;charset=utf-8", "application/x-gtk-text-buffer-rich-text"} {
		if slices.Contains(strings.Fields(f.paste("TARGETS")), target) {
			forms[target] = f.paste(target)
		}
	}
	if len(forms) < 4 {
		t.Fatalf("the editor offers only %q", forms)
	}

	saved := f.save()
	offer := f.set("日本語 👩‍💻")
	over, cancel := context.WithCancel(t.Context())
	cancel()
	f.paste("TARGETS")
	if offer.WaitFetched(over, 0) == nil {
		t.Error("listing the forms counted as a paste")
	}
	f.paste("UTF8_STRING")
	f.check(offer.WaitFetched(t.Context(), 0))
	if offer.WaitFetched(over, editor.ID) == nil {
		t.Error("another program's paste counted as the editor's")
	}
	f.Run(t, "xdotool", "key", "ctrl+v")
	f.check(offer.WaitFetched(t.Context(), editor.ID))
	f.check(f.board.Restore(t.Context(), saved))

	f.WaitWindow(t, "*"+path)
	f.Run(t, "xdotool", "key", "ctrl+s")
	poll.Until(t, "the pasted text in the file", func() bool {
		text, _ := os.ReadFile(path)
		return string(text) == "日本語 👩‍💻"
	})
	for target, want := range forms {
		if got := f.paste(target); got != want {
			t.Errorf("%s came back as %q, want %q", target, got, want)
		}
	}
}
