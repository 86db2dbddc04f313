package windows

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sys "golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/form"
	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// A rig is a form in this process, whose menus Wine lets it read.
type rig struct {
	*desk.Backend
	window desk.Window
	field  win32.HWND
	record sync.Map
}

func start(t *testing.T) *rig {
	r := &rig{Backend: New()}
	built, closed := make(chan win32.HWND), make(chan error)
	go func() {
		closed <- form.Run(t.Name(), image.Pt(400, 300), func(name, value string) { r.record.Store(name, value) }, func(f *form.Form) {
			f.Menu("File", "Open", "Save")
			r.field = f.Field(0, "Name", 0)
			win32.SetFocus.Call(r.field)
			f.Label(1, "Rich")
			_ = sys.NewLazySystemDLL("msftedit.dll").Load() // or the field will be missing
			f.Add("RICHEDIT50W", "", win32.WS_BORDER|win32.ES_MULTILINE, form.Row(1).Union(form.Row(3)), nil)
			f.Label(4, "Done")
			form.Send(f.Add("msctls_progress32", "", 0, form.Row(4), nil), win32.PBM_SETPOS, 30, 0)
			const staysPut = 0x4 | 0x8 // CCS_NORESIZE and CCS_NOPARENTALIGN
			bar := f.Add("ToolbarWindow32", "", staysPut, form.Row(5), nil)
			win32.CreateWindowExW.Call(0, "EDIT", "9", win32.WS_CHILD|win32.WS_VISIBLE, 0, 0, 60, 20, bar, 0, 0, nil)
			built <- f.Window
		})
	}()
	h := <-built
	t.Cleanup(func() {
		win32.PostMessageW.Call(h, win32.WM_CLOSE, 0, 0)
		must(t, <-closed)
	})
	poll.Until(t, "the form shows", h.IsVisible)
	var err error
	r.window, err = r.Windows.Activate(t.Context(), desk.WindowID(h))
	must(t, err)
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) do(t *testing.T, action func(*act.Session) error) {
	t.Helper()
	_, err := act.New(r.Backend).Do(t.Context(), act.ObserveNone, func(s *act.Session) (string, error) { return "", action(s) })
	must(t, err)
}

func (r *rig) recorded(t *testing.T, name, want string) {
	t.Helper()
	poll.Until(t, name+" is "+want, func() bool {
		got, _ := r.record.Load(name)
		return got == want
	})
}

func TestAMenuItemIsChosenByName(t *testing.T) {
	r := start(t)
	r.do(t, func(s *act.Session) error {
		_, err := s.SelectMenu(t.Context(), "", []string{"File", "Save"})
		return err
	})
	r.recorded(t, "File", "Save")
}

func TestARichFieldCountsALineBreakOnce(t *testing.T) {
	start(t).do(t, func(s *act.Session) error {
		e, err := s.Resolve(t.Context(), ui.Target{Name: "Rich"})
		must(t, err)
		_, err = s.SetValue(t.Context(), e, "one\ntwo\nthree")
		must(t, err)
		must(t, e.Controls().Select(t.Context(), e.Entry, 8, 10))
		must(t, e.Controls().Insert(t.Context(), e.Entry, "f"))
		text, err := e.Text(t.Context())
		if want := (desk.Text{Content: "one\ntwo\nfree", Caret: 9, SelStart: 9, SelEnd: 9}); text != want {
			t.Errorf("it holds %+v", text)
		}
		if bar, err := s.Resolve(t.Context(), ui.Target{Name: "Done"}); err != nil || bar.Value != "30" {
			t.Errorf("the progress bar is %+v, %v", bar, err)
		}
		return err
	})
}

func TestAFieldInAToolBarIsNotCalledVerified(t *testing.T) {
	start(t).do(t, func(s *act.Session) error {
		bar, err := s.Resolve(t.Context(), ui.Target{Role: "toolbar"})
		must(t, err)
		said, err := s.SetAndSay(t.Context(), s.Reader.Element(bar.Children[0]), "24")
		if !strings.Contains(said, `"24", but that is not verified`) {
			t.Error(said)
		}
		return err
	})
}

func TestAPastePutsEveryFormatBack(t *testing.T) {
	r := start(t)
	own := clipping{formatNamed("Deskhost test"), []byte("12345678")}
	_, err := withClipboard(t.Context(), func() (any, error) { return nil, replace(textClipping("mine"), own) })
	must(t, err)
	r.do(t, func(*act.Session) error {
		return act.Paste(t.Context(), r.Backend, act.PasteRequest{Text: "lent 🙂", Window: r.window})
	})
	r.recorded(t, "Name", "lent 🙂")
	text, _ := r.Clipboard.Text(t.Context())
	data, _ := withClipboard(t.Context(), func() ([]byte, error) { return fetch(own.format), nil })
	if text != "mine" || !slices.Equal(data, own.data) {
		t.Errorf("the clipboard has %q and %q", text, data)
	}

	loan, err := r.Clipboard.Lend(t.Context(), "lent", r.window, false)
	must(t, errors.Join(err, r.Clipboard.SetText(t.Context(), "newer")))
	must(t, loan.Restore(t.Context()))
	if text, _ := r.Clipboard.Text(t.Context()); text != "newer" {
		t.Errorf("a newer copy was replaced by %q", text)
	}
}

func TestAPersonsKeysAndClicksAreRelayed(t *testing.T) {
	r := start(t)
	clicks, at := r.Input.Clicks(), desk.Centre(r.field.Bounds())
	r.do(t, func(*act.Session) error {
		must(t, r.Input.Click(at, desk.Left, 1))
		const home = 0xff50
		for _, k := range []desk.Key{'x', desk.Shift, home, 'É', desk.KeyForRune('🙂')} { // Shift+Home selects the x
			must(t, r.Input.KeyDown(t.Context(), k))
		}
		return r.Input.ReleaseAll()
	})
	r.recorded(t, "Name", "É🙂")
	if seen, _, _ := clicks.Since(0); !slices.Contains(seen, desk.Click{At: at, Button: desk.Left}) || isDown(win32.VK_SHIFT) {
		t.Errorf("the clicks are %v, and Shift is down: %t", seen, isDown(win32.VK_SHIFT))
	}
}

func TestTypingStopsWhenAnotherWindowHasTheKeyboard(t *testing.T) {
	first, second := start(t), start(t)
	first.do(t, func(*act.Session) error {
		if sent, err := first.Input.Type(t.Context(), first.window, "secret"); sent != 0 || !errors.Is(err, desk.ErrFocusMoved) {
			t.Errorf("%d characters went to %s: %v", sent, second.window, err)
		}
		return nil
	})
}

func TestTheInputLockHasOneHolder(t *testing.T) {
	unlock, err := New().Input.Lock(t.Context())
	must(t, err)
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := New().Input.Lock(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second holder got %v", err)
	}
	unlock()
	unlock, err = New().Input.Lock(t.Context())
	must(t, err)
	unlock()
}
