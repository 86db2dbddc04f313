package linux_test

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux"
)

// locked returns a backend with a connection of its own, as another process has, and holds its input lock until it is closed.
func locked(t *testing.T) *desk.Backend {
	t.Helper()
	b := linux.New()
	t.Cleanup(b.Close)
	if _, err := b.Input.Lock(t.Context()); err != nil {
		t.Fatal(err)
	}
	return b
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatADeadProcessLeftIsTakenOver(t *testing.T) {
	d := desktest.Start(t, desktest.Options{NoBus: true, NoManager: true})

	t.Run("a drag ends where it began", func(t *testing.T) {
		b := locked(t)
		err := b.Input.Hold(t.Context(), desk.Chord{desk.Shift}, func() error {
			return b.Input.Drag(t.Context(), image.Pt(50, 60), image.Pt(400, 300), func(_ context.Context, stage desk.DragStage) error {
				if stage == desk.DragArrived {
					b.Close()
				}
				return nil
			})
		})
		if mask := d.Pointer(t).Mask; err == nil || mask != xproto.KeyButMaskButton1|xproto.KeyButMaskShift {
			t.Fatalf("the dead process left %#x down: %v", mask, err)
		}
		locked(t)
		if p := d.Pointer(t); p.Mask != 0 || p.RootX != 50 || p.RootY != 60 {
			t.Errorf("the pointer is at %d,%d with %#x down", p.RootX, p.RootY, p.Mask)
		}
	})
	t.Run("a living process keeps its button", func(t *testing.T) {
		b := linux.New()
		t.Cleanup(b.Close)
		unlock, err := b.Input.Lock(t.Context())
		check(t, errors.Join(err, b.Input.ButtonDown(desk.Right)))
		unlock()
		other := locked(t)
		if mask := d.Pointer(t).Mask; mask != xproto.KeyButMaskButton3 {
			t.Errorf("%#x is down", mask)
		}
		check(t, other.Input.ReleaseAll())
		if mask := d.Pointer(t).Mask; mask != 0 {
			t.Errorf("%#x is down after ReleaseAll", mask)
		}
	})
	t.Run("the clipboard is kept, and a loan is not", func(t *testing.T) {
		text := strings.Repeat("Zoë ", 100_000)
		b := locked(t)
		check(t, b.Clipboard.SetText(t.Context(), text))
		b.Close()
		b = locked(t)
		_, err := b.Clipboard.Lend(t.Context(), "a password", desk.Window{}, false)
		check(t, err)
		b.Close()
		locked(t)
		if got := d.Run(t, "xclip", "-o", "-selection", "clipboard"); got != text {
			t.Errorf("the clipboard holds %.40q", got)
		}
	})
	t.Run("an older clipboard does not come back", func(t *testing.T) {
		b := locked(t)
		check(t, b.Clipboard.SetText(t.Context(), "older"))
		b.Close()
		time.Sleep(2 * time.Millisecond) // the server tells copies apart by the millisecond
		other := d.Spawn(t, "sh", "-c", "echo newer | xclip -quiet -selection clipboard")
		owned := func() bool {
			reply, err := xproto.GetSelectionOwner(d.X.X, d.X.Atom("CLIPBOARD")).Reply()
			return err == nil && reply.Owner != 0
		}
		poll.Until(t, "the copy", func() bool { return strings.Contains(other.Stderr(), "Waiting") && owned() })
		other.Stop()
		poll.Until(t, "its program to end", func() bool { return !owned() })
		if got, err := locked(t).Clipboard.Text(t.Context()); got != "" || err != nil {
			t.Errorf("the clipboard holds %q: %v", got, err)
		}
	})
}

func TestALatePasteGetsItsOwnText(t *testing.T) {
	d := desktest.Start(t, desktest.Options{NoBus: true})
	d.Spawn(t, "sh", "-c", "echo OLD | xclip -quiet -selection primary")
	poll.Until(t, "the selection", func() bool { return d.Command("xclip", "-o").Run() == nil })
	term := d.Launch(t, "xterm", "-e", "sh", "-c", "cat >typed")
	b := locked(t)
	w, err := b.Windows.Activate(t.Context(), term.Window.ID)
	check(t, err)

	term.Freeze()
	for _, text := range []string{"Zoë", " and Åsa"} {
		err := act.Paste(t.Context(), b, act.PasteRequest{Text: text, Window: w, Terminal: true, Limit: 300 * time.Millisecond})
		if !errors.Is(err, act.ErrNotPasted) {
			t.Fatalf("a stopped terminal: %v", err)
		}
	}
	if got := d.Run(t, "xclip", "-o"); got != "OLD\n" {
		t.Errorf("other programs get %q", got)
	}
	term.Thaw()
	// A paste that is asked for afterwards gets what the selection holds.
	_, err = b.Input.Press(t.Context(), []desk.Chord{{desk.Shift, desk.Insert}})
	check(t, err)
	var typed []byte
	poll.Until(t, "a line", func() bool {
		typed, _ = os.ReadFile(filepath.Join(d.Home, "typed"))
		return len(typed) > 0
	})
	if string(typed) != "Zoë and ÅsaOLD\n" {
		t.Errorf("the terminal got %q", typed)
	}
}
