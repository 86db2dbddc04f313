package act_test

import (
	"errors"
	"fmt"
	"image"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/apps"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// rig is a real desktop, and an actor on it.
type rig struct {
	*desktest.Desktop
	actor *act.Actor
}

func start(t testing.TB, opts ...desktest.Options) *rig {
	r := &rig{Desktop: desktest.Start(t, opts...)}
	r.reconnect(t)
	return r
}

// reconnect takes an actor that shares nothing with the last, as another process would not.
func (r *rig) reconnect(t testing.TB) {
	b := backend.New()
	t.Cleanup(b.Close)
	r.actor = act.New(b, apps.Drivers()...)
}

// step runs one step of an action.
func step[T any](t *testing.T, r *rig, do func(*act.Session) (T, error)) (result T, err error) {
	_, err = r.actor.Do(t.Context(), act.ObserveNone, func(s *act.Session) (_ string, err error) {
		result, err = do(s)
		return "", err
	})
	return result, err
}

// await waits until the tree holds each of want, and returns it.
func (r *rig) await(t testing.TB, o inspect.PrintOptions, want ...string) (tree string) {
	t.Helper()
	var err error
	defer func() {
		if t.Failed() {
			t.Logf("last tree (error %v):\n%s", err, tree)
		}
	}()
	poll.Until(t, fmt.Sprintf("a tree with %q", want), func() bool {
		tree, err = r.actor.Reader.Print(t.Context(), o)
		return err == nil && !strings.Contains(tree, "stopped answering") && missing(tree, want) == ""
	})
	return tree
}

func (r *rig) shows(t testing.TB, want ...string) string {
	t.Helper()
	return r.await(t, inspect.PrintOptions{}, want...)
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
		diff = ui.Diff(before, r.actor.Reader.Snapshot(t.Context()))
		return missing(diff, want) == ""
	})
	return diff
}

func (r *rig) snapshot(t *testing.T) (s *ui.Snapshot) {
	t.Helper()
	poll.Until(t, "a whole snapshot", func() bool { s = r.actor.Reader.Snapshot(t.Context()); return !s.Blind() })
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

func (r *rig) find(t *testing.T, target ui.Target) *act.Element {
	t.Helper()
	e, err := r.actor.Reader.Resolve(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (r *rig) reach(t *testing.T, target ui.Target) (image.Point, error) {
	e, err := r.actor.Reader.Resolve(t.Context(), target)
	if err != nil {
		return image.Point{}, err
	}
	return r.reachElement(t, e)
}

func (r *rig) reachElement(t *testing.T, e *act.Element) (image.Point, error) {
	return step(t, r, func(s *act.Session) (image.Point, error) { return s.Reach(t.Context(), e) })
}

func (r *rig) trySet(t *testing.T, target ui.Target, value string) (string, error) {
	t.Helper()
	e := r.find(t, target)
	return step(t, r, func(s *act.Session) (string, error) { return s.SetValue(t.Context(), e, value) })
}

func (r *rig) tryMenu(t *testing.T, path ...string) (*act.Element, error) {
	return step(t, r, func(s *act.Session) (*act.Element, error) { return s.SelectMenu(t.Context(), "", path) })
}

func (r *rig) click(t *testing.T, target ui.Target) {
	t.Helper()
	p, err := r.reach(t, target)
	if err != nil {
		t.Fatal(err)
	}
	r.Run(t, "xdotool", "mousemove", strconv.Itoa(p.X), strconv.Itoa(p.Y), "click", "--delay", "0", "1")
}

func (r *rig) set(t *testing.T, target ui.Target, value string) string {
	t.Helper()
	got, err := r.trySet(t, target, value)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func (r *rig) menu(t *testing.T, path ...string) {
	t.Helper()
	if _, err := r.tryMenu(t, path...); err != nil {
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
	insert := func(text string) error { return e.Controls().Insert(t.Context(), e.Entry, text) }
	focus := func(s *act.Session) (any, error) { return nil, s.Focus(t.Context(), e) }
	if err := errors.Join(errOf(step(t, r, focus)), insert("a😀é"), insert("日本")); err != nil {
		t.Fatal(err)
	}
	got, err := e.Text(t.Context())
	if want := (desk.Text{Content: "a😀é日本", Caret: 5, SelStart: 5, SelEnd: 5}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if focused, err := r.actor.Reader.Focused(t.Context()); err != nil || focused.Ref != e.Ref {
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
