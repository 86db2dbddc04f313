package ui_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// rig is a real desktop, and a ui.Desktop on it whose hands are xdotool's.
type rig struct {
	*desktest.Desktop
	ui    *ui.Desktop
	hands ui.Hands
}

func start(t testing.TB, opts ...desktest.Options) *rig {
	r := &rig{Desktop: desktest.Start(t, opts...)}
	xdotool := func(args ...string) error { return r.Command("xdotool", args...).Run() }
	r.hands = ui.Hands{
		Click: func(_ context.Context, p image.Point) error {
			return xdotool("mousemove", strconv.Itoa(p.X), strconv.Itoa(p.Y), "click", "--delay", "0", "1")
		},
		Press: func(_ context.Context, keys string) error {
			return xdotool(append([]string{"key"}, strings.Fields(keys)...)...)
		},
		Type: func(_ context.Context, text string) error { return xdotool("type", "--", text) },
	}
	r.ui = r.another(t)
	return r
}

// another shares nothing with r.ui, as another process would not.
func (r *rig) another(t testing.TB) *ui.Desktop {
	display := new(x11.Display)
	d := ui.New(display, r.hands)
	t.Cleanup(func() { d.Close(); display.Close() })
	return d
}

// await waits until the tree holds each of want, and returns it.
func (r *rig) await(t testing.TB, o ui.TreeOptions, want ...string) (tree string) {
	t.Helper()
	var err error
	defer func() {
		if t.Failed() {
			t.Logf("last tree (error %v):\n%s", err, tree)
		}
	}()
	poll.Until(t, fmt.Sprintf("a tree with %q", want), func() bool {
		tree, err = r.ui.Tree(t.Context(), o)
		return err == nil && !strings.Contains(tree, "stopped answering") && missing(tree, want) == ""
	})
	return tree
}

func (r *rig) shows(t testing.TB, want ...string) string {
	t.Helper()
	return r.await(t, ui.TreeOptions{}, want...)
}

// changes waits until what differs from before holds each of want.
func (r *rig) changes(t *testing.T, before *ui.Snapshot, want ...string) (diff string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("last changes:\n%s", diff)
		}
	}()
	poll.Until(t, fmt.Sprintf("changes with %q", want), func() bool {
		diff = ui.Diff(before, r.ui.Snapshot(t.Context()))
		return missing(diff, want) == ""
	})
	return diff
}

func (r *rig) snapshot(t *testing.T) (s *ui.Snapshot) {
	t.Helper()
	poll.Until(t, "a whole snapshot", func() bool { s = r.ui.Snapshot(t.Context()); return !s.Blind() })
	return s
}

func withoutRefs(text string) string {
	return regexp.MustCompile(` \[ref=[a-z0-9]+\]`).ReplaceAllString(text, "")
}

func missing(text string, want []string) string {
	for _, w := range want {
		if !strings.Contains(withoutRefs(text), w) {
			return w
		}
	}
	return ""
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, u := range unwanted {
		if strings.Contains(withoutRefs(text), u) {
			t.Errorf("found %q in:\n%s", u, text)
		}
	}
}

func named(name string) ui.Target { return ui.Target{Name: name} }

func (r *rig) find(t *testing.T, target ui.Target) *ui.Element {
	t.Helper()
	e, err := r.ui.Resolve(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (r *rig) reach(t *testing.T, target ui.Target) (image.Point, error) {
	e, err := r.ui.Resolve(t.Context(), target)
	if err != nil {
		return image.Point{}, err
	}
	return e.Reach(t.Context())
}

func (r *rig) click(t *testing.T, target ui.Target) {
	t.Helper()
	p, err := r.reach(t, target)
	if err = errors.Join(err, r.hands.Click(t.Context(), p)); err != nil {
		t.Fatal(err)
	}
}

func (r *rig) set(t *testing.T, target ui.Target, value string) string {
	t.Helper()
	got, err := r.find(t, target).SetValue(t.Context(), value)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func (r *rig) menu(t *testing.T, path ...string) {
	t.Helper()
	if _, err := r.ui.SelectMenu(t.Context(), "", path); err != nil {
		t.Fatal(err)
	}
}

// fails checks that err says each of want.
func fails(t *testing.T, err error, want ...string) {
	t.Helper()
	if err == nil || missing(err.Error(), want) != "" {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

// checkEditing inserts around a character beyond U+FFFF, which toolkits count differently.
func (r *rig) checkEditing(t *testing.T, target ui.Target) {
	t.Helper()
	e := r.find(t, target)
	if err := errors.Join(e.Focus(t.Context()), e.Insert(t.Context(), "a😀é"), e.Insert(t.Context(), "日本")); err != nil {
		t.Fatal(err)
	}
	got, err := e.Text(t.Context())
	if want := (ui.Text{Content: "a😀é日本", Caret: 5, SelStart: 5, SelEnd: 5}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if focused, err := r.ui.Focused(t.Context()); err != nil || focused.Ref != e.Ref {
		t.Errorf("the focus is on %v (%v), want %v", focused, err, e)
	}
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
