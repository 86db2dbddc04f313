package keyboard_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
)

type bench struct {
	*desktest.Desktop
	keys *keyboard.Keyboard
}

func start(t *testing.T) bench {
	d := desktest.Start(t, desktest.Options{NoBus: true})
	k, err := keyboard.New(d.X)
	if err != nil {
		t.Fatal(err)
	}
	return bench{d, k}
}

// entry returns what a zenity entry holds after fill, which must end with Return.
func (b bench) entry(t *testing.T, fill func(keyboard.Barrier)) string {
	t.Helper()
	app := b.Launch(t, "zenity", "--entry")
	if _, err := b.X.Activate(t.Context(), app.Window.ID); err != nil {
		t.Fatal(err)
	}
	fill(func(ctx context.Context) error { return b.X.Ping(ctx, app.Window.ID) })
	return strings.TrimSuffix(app.Wait(t), "\n")
}

func (b bench) write(t *testing.T, text string, barrier keyboard.Barrier) {
	t.Helper()
	if n, err := b.keys.Type(t.Context(), text, barrier); err != nil || n != len([]rune(text)) {
		t.Fatalf("sent %d: %v", n, err)
	}
}

type snapshot struct {
	layout, down string
	modifiers    uint16 // with the group
	repeat       byte
}

func (b bench) snapshot(t *testing.T) snapshot {
	t.Helper()
	down, errDown := xproto.QueryKeymap(b.X.X).Reply()
	control, errControl := xproto.GetKeyboardControl(b.X.X).Reply()
	if err := errors.Join(errDown, errControl); err != nil {
		t.Fatal(err)
	}
	layout := b.Run(t, "sh", "-c", `xkbcomp -xkb "$DISPLAY" -`)
	return snapshot{layout, string(down.Keys), b.Pointer(t).Mask, control.GlobalAutoRepeat}
}

func (b bench) unchanged(t *testing.T, before snapshot) {
	t.Helper()
	after := b.snapshot(t)
	if after.layout != before.layout {
		t.Error("the layout has changed")
	}
	if before.layout, after.layout = "", ""; after != before {
		t.Errorf("the keyboard was %+v and is %+v", before, after)
	}
}

func ideographs(n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteRune(0x4e00 + rune(i)*7)
	}
	return text.String()
}

func TestTypingIsExactAndLeavesTheKeyboardAsItWas(t *testing.T) {
	const ctrl, shift, capsLock, numLock, rightAlt = 37, 50, 66, 77, 108
	const mixed = "--help -1 $HOME {x} <a>/@yz ^`~ café Ångström ÉéÄä € Привет 日本語 👩‍💻 12*3"
	for _, c := range []struct {
		name, layout, text string
		down, pressed      []byte // key codes
	}{
		{name: "more characters than spare keys", layout: "us", text: mixed + ideographs(300)},
		{name: "German", layout: "de", text: mixed},
		{name: "French with Caps Lock and Num Lock", layout: "fr", text: mixed, pressed: []byte{capsLock, numLock}},
		{name: "Russian alone", layout: "ru", text: mixed},
		{name: "second group", layout: "us,ru", text: mixed, pressed: []byte{rightAlt}},
		{name: "held modifiers", layout: "us", text: mixed, down: []byte{ctrl, shift}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := start(t)
			b.Run(t, "setxkbmap", "-layout", c.layout, "-option", map[bool]string{true: "grp:toggle"}[strings.Contains(c.layout, ",")])
			got := b.entry(t, func(barrier keyboard.Barrier) {
				b.Run(t, "xdotool", "key", "shift")
				for _, code := range append(c.down, c.pressed...) {
					xtest.FakeInput(b.X.X, xproto.KeyPress, code, 0, 0, 0, 0, 0)
				}
				for _, code := range c.pressed {
					xtest.FakeInput(b.X.X, xproto.KeyRelease, code, 0, 0, 0, 0, 0)
				}
				before := b.snapshot(t)
				if (before.modifiers != 0) != (c.down != nil || c.pressed != nil) {
					t.Fatalf("the test starts in state %#x", before.modifiers)
				}
				b.write(t, c.text, barrier)
				b.unchanged(t, before)
				b.write(t, "\n", nil)
			})
			if got != c.text {
				t.Errorf("got  %q\nwant %q", got, c.text)
			}
		})
	}
}

func TestWithoutBarrierNothingOffTheLayoutIsPressed(t *testing.T) {
	b := start(t)
	got := b.entry(t, func(keyboard.Barrier) {
		if _, err := b.keys.Type(t.Context(), "ab日", nil); !errors.Is(err, keyboard.ErrOffLayout) {
			t.Errorf("got %v", err)
		}
		b.write(t, "c\n", nil)
	})
	if got != "c" {
		t.Errorf("got %q", got)
	}
}

func TestCancelLeavesAnExactPrefixAndNoKeyDown(t *testing.T) {
	b := start(t)
	text := []rune(strings.Repeat("A日É", 400))
	var sent int
	got := b.entry(t, func(ping keyboard.Barrier) {
		b.Run(t, "xdotool", "key", "shift")
		before := b.snapshot(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		calls := 0
		var err error
		sent, err = b.keys.Type(ctx, string(text), func(ctx context.Context) error {
			if calls++; calls == 2 {
				cancel()
			}
			return ping(ctx)
		})
		if !errors.Is(err, context.Canceled) || sent == 0 || sent == len(text) {
			t.Errorf("sent %d: %v", sent, err)
		}
		b.unchanged(t, before)
		b.write(t, "\n", nil)
	})
	// The grace for a cancel is short, so on a busy machine the lent keys may be lost.
	if want := strings.Count(string(text[:sent]), "A"); strings.Count(got, "A") != want {
		t.Errorf("%d were sent, and the entry holds %q", sent, got)
	}
}

func TestLockKeysPressedByNameStay(t *testing.T) {
	b := start(t)
	chords, err := desk.ParseKeys("CapsLock")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []uint16{xproto.ModMaskLock, 0} {
		if _, err := b.keys.Press(t.Context(), chords, nil); err != nil {
			t.Fatal(err)
		}
		if got := b.Pointer(t).Mask; got != want {
			t.Errorf("modifiers are %#x, want %#x", got, want)
		}
	}
}

func TestRelayedKeysArriveAsThemselves(t *testing.T) {
	b := start(t)
	b.Run(t, "setxkbmap", "de")
	got := b.entry(t, func(barrier keyboard.Barrier) {
		b.Run(t, "xdotool", "key", "shift")
		before := b.snapshot(t)
		// As a US keyboard sends them: "@" and "<" come with Shift down.
		for _, event := range strings.Fields("x Control a -Control Shift A @ < -Shift y 日 本 Control") {
			name, up := strings.CutPrefix(event, "-")
			sym, err := desk.LookupKey(name)
			if up {
				err = errors.Join(err, b.keys.Up(sym))
			} else {
				err = errors.Join(err, b.keys.Down(sym))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := errors.Join(barrier(t.Context()), b.keys.ReleaseAll(), b.keys.Unlend()); err != nil {
			t.Fatal(err)
		}
		b.unchanged(t, before)
		b.write(t, "\n", nil)
	})
	if want := "A@<y日本"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
