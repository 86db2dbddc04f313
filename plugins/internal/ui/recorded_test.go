package ui_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/treetest"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// These tests play back real trees. See "Recorded trees" in docs/architecture.md.

func recordings(t *testing.T) (names []string) {
	files, _ := filepath.Glob("testdata/*.jsonl")
	if len(files) == 0 {
		t.Fatal("there are no recorded trees")
	}
	for _, file := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".jsonl"))
	}
	return names
}

func load(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func play(t *testing.T, name string) (*inspect.Reader, *treetest.Player) {
	t.Helper()
	player, err := treetest.Play(load(t, name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return &inspect.Reader{Backend: player.Backend()}, player
}

func wholeWindow(t *testing.T, r *inspect.Reader) *ui.Tree {
	t.Helper()
	e, err := r.Resolve(t.Context(), ui.Target{})
	if err != nil {
		t.Fatal(err)
	}
	return e.Tree
}

var refs = regexp.MustCompile(` \[ref=[a-z0-9]+\]| \(id 0x[0-9a-f]+\)`)

// said is a reply or its error, without the refs and ids, which differ in each recording.
func said(text any, err error) string {
	if err != nil {
		text = "error: " + err.Error()
	}
	return refs.ReplaceAllString(fmt.Sprint(text), "")
}

func says(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, w := range want {
		if !strings.Contains(got, w) {
			t.Errorf("no %q in:\n%s", w, got)
		}
	}
}

func TestRecordedTreesPrintAsTheyDidLive(t *testing.T) {
	for _, name := range recordings(t) {
		r, _ := play(t, name)
		got, err := r.Print(t.Context(), inspect.PrintOptions{})
		if diff := cmp.Diff(string(load(t, name+".txt")), got+"\n"); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestEveryRefLeadsToItsOwnLine(t *testing.T) {
	for _, name := range recordings(t) {
		r, _ := play(t, name)
		tree := wholeWindow(t, r)
		for it := range tree.Root.All() {
			if found := tree.ByRef(it.Ref); it.Ref == "" || found != it {
				t.Errorf("%s: the ref of %s leads to %v", name, it, found)
			}
		}
		if _, err := r.Resolve(t.Context(), ui.Target{Ref: "nonsense"}); !errors.Is(err, desk.ErrStale) {
			t.Errorf("%s: a made-up ref gave %v", name, err)
		}
	}
}

func TestTargetsResolve(t *testing.T) {
	for _, c := range []struct {
		tree   string
		target ui.Target
		want   string
	}{
		{"gtk3-form", ui.Target{Name: "last"}, `textbox "Last"`},
		{"gtk3-form", ui.Target{Name: "Colour", Role: "drop-down"}, `combobox "Colour"`},
		{"gtk3-form", ui.Target{Name: "Frist"}, `error: no element named "Frist" in window "Who"; closest: textbox "First"`},
		{"gtk3-form", ui.Target{Role: "button"}, `error: 2 elements match button: button "Cancel", button "OK"; give the ref of one`},
		{"gtk3-editor-menu", ui.Target{Name: "save as"}, `menuitem "Save As..."`},
		{"gtk4-editor-menu", ui.Target{Name: "Preferences"}, `menuitem "Preferences"`},
		{"qt5-preferences", ui.Target{Name: "Tab position"}, `combobox "Tab position:"`},
		{"chromium-form", ui.Target{Name: "City"}, `textbox "City:"`},
		{"chromium-unlabelled", ui.Target{Name: "Pears"}, `checkbox "Pears"`},
		{"calc", ui.Target{Name: "b1"}, `cell "B1"`},
	} {
		r, _ := play(t, c.tree)
		if got := said(r.Resolve(t.Context(), c.target)); got != c.want {
			t.Errorf("%s, %s: got %s, want %s", c.tree, c.target, got, c.want)
		}
	}
}

func TestPointResolvesToTheSmallestElement(t *testing.T) {
	r, _ := play(t, "gtk3-form")
	field := ui.Find([]*ui.Tree{wholeWindow(t, r)}, "Last", "")[0]
	p := desk.Centre(field.Node.Box)
	says(t, said(r.Resolve(t.Context(), ui.Target{X: &p.X, Y: &p.Y})), `textbox "Last"`)
}

func TestQueryKeepsTheRowOfAMatch(t *testing.T) {
	r, _ := play(t, "gtk3-long-table")
	got := said(r.Print(t.Context(), inspect.PrintOptions{Query: "item3"}))
	says(t, got, `cell "item3"`, `cell "21"`)
	if strings.Contains(got, "item4") {
		t.Errorf("another row is in:\n%s", got)
	}
}

func TestChangesBetweenRecordings(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{"gtk3-form", "gtk3-form-filled", []string{`changed: textbox "Secret" password filled`, `changed: combobox "Colour" value="green"`}},
		{"gtk3-form-filled", "gtk3-form", []string{`changed: textbox "Last" (now empty)`, "no longer filled"}},
		{"gtk3-editor", "gtk3-editor-menu", []string{"now shown:", `menuitem "Save As..."`}},
		{"gtk3-editor-menu", "gtk3-editor", []string{`no longer shown: menuitem "New"`}},
		{"qt5-editor", "qt5-preferences", []string{`opened: window "Preferences"`, `combobox "Tab position:" value="North"`}},
		{"calc", "calc-moved", []string{`changed: textbox "Name Box" value="C3"`, `focus: cell "C3"`}},
	} {
		before, _ := play(t, c.before)
		after, _ := play(t, c.after)
		says(t, said(ui.Diff(before.Snapshot(t.Context()), after.Snapshot(t.Context())), nil), c.want...)
	}
	for _, name := range recordings(t) {
		r, _ := play(t, name)
		if diff := ui.Diff(r.Snapshot(t.Context()), r.Snapshot(t.Context())); diff != "" {
			t.Errorf("%s differs from itself:\n%s", name, diff)
		}
	}
}

func TestReactionsBetweenRecordings(t *testing.T) {
	for pair, want := range map[[2]string]ui.Reaction{
		{"gtk3-form", "gtk3-form"}:          ui.NoReaction,
		{"gtk3-form", "gtk3-form-filled"}:   ui.InPlace,
		{"gtk3-editor", "gtk3-editor-menu"}: ui.Rearranged,
		{"gtk4-editor-menu", "gtk4-editor"}: ui.Rearranged,
		{"qt5-editor", "qt5-preferences"}:   ui.Rearranged,
	} {
		before, _ := play(t, pair[0])
		after, _ := play(t, pair[1])
		if got := ui.ReactionOf(before.Snapshot(t.Context()), after.Snapshot(t.Context())); got != want {
			t.Errorf("%v: %d, want %d", pair, got, want)
		}
	}
}

func TestADetachedSnapshotStaysAsItWas(t *testing.T) {
	for _, name := range recordings(t) {
		r, _ := play(t, name)
		detached := r.Snapshot(t.Context())
		live := detached.Looks[len(detached.Looks)-1] // the topmost
		detached.Detach(live.Window)
		for n := range live.Tree.Roots[0].All() {
			n.States ^= desk.Checked
		}
		if diff := ui.Diff(detached, r.Snapshot(t.Context())); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestConditions(t *testing.T) {
	r, _ := play(t, "gtk3-form-filled")
	for condition, want := range map[ui.Condition]string{
		{Name: "OK"}:                     `found: button "OK" in window "Who"`,
		{Text: "GREEN"}:                  `found: combobox "Colour" value="green" in window "Who"`,
		{Window: "who"}:                  `found: window "Who"`,
		{Name: "Apply", Gone: true}:      `gone: element named "Apply"`,
		{Name: "OK", Gone: true}:         `error: timed out after 0s; still there: button "OK" in window "Who"`,
		{Name: "Cancle", Role: "button"}: `error: timed out after 0s: no button named "Cancle"; closest: button "Cancel"`,
	} {
		if got := said(r.Wait(t.Context(), condition, 0)); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}

func TestCoverageSaysWhatWasLeftUnread(t *testing.T) {
	for name, want := range map[string]desk.GapReason{"gtk3-long-table": desk.UnreadRows, "calc": desk.UnreadRows, "chromium-form": desk.ScrolledAway} {
		if r, _ := play(t, name); !wholeWindow(t, r).Lacks(want) {
			t.Errorf("%s has no gap for %q", name, want)
		}
	}
	if r, _ := play(t, "gtk3-form"); len(wholeWindow(t, r).Gaps) > 0 {
		t.Error("a small form has gaps")
	}
}

func TestInterruptedReadProvesNothingAbsent(t *testing.T) {
	r, player := play(t, "gtk3-form")
	whole := r.Snapshot(t.Context())
	player.Interrupted = desk.ErrNotResponding
	says(t, said(r.Wait(t.Context(), ui.Condition{Name: "Apply", Gone: true}, 0)), "error: ", "not responding")
	says(t, said(r.Resolve(t.Context(), ui.Target{Name: "OK"})), "error: ", "not responding")
	says(t, said(r.Print(t.Context(), inspect.PrintOptions{})), "this is only a part")
	says(t, ui.Diff(whole, r.Snapshot(t.Context())), "is busy or not responding")
}

func TestNewerRecordingIsRefused(t *testing.T) {
	_, err := treetest.Play(bytes.Replace(load(t, "gtk3-form.jsonl"), []byte(`"Version":1`), []byte(`"Version":2`), 1))
	says(t, said(nil, err), "version 2")
}
