package act_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

func TestFormFieldsKeepTheirOwnLabels(t *testing.T) {
	r := start(t)
	app := r.Launch(t, "zenity", "--forms", "--title=Who", "--text=About you", "--add-entry=First", "--add-entry=Last",
		"--add-password=Secret", "--add-combo=Colour", "--combo-values=red|green")
	empty := r.shows(t, "focused")
	r.golden(t, "gtk3-form")
	before := r.snapshot(t)
	if diff := ui.Diff(before, r.snapshot(t)); diff != "" {
		t.Errorf("nothing was done, and the changes are:\n%s", diff)
	}
	r.checkEditing(t, named("First"))
	r.set(t, named("last"), "First")
	r.set(t, named("Colour"), "green")
	secret := r.set(t, named("Secret"), "hunter2")
	lacks(t, secret+r.changes(t, before, `changed: textbox "Last" value="First"`, `changed: textbox "Secret" password filled`), "hunter2")

	filled := r.shows(t, "green")
	r.golden(t, "gtk3-form-filled")
	want := `dialog "Who"
  group "About you"
    textbox "First" value="a😀é日本" focused
    textbox "Last" value="First"
    textbox "Secret" password filled
    combobox "Colour" value="green"
  button "Cancel"
  button "OK"`
	if diff := cmp.Diff(want, withoutRefs(filled)); diff != "" {
		t.Error(diff)
	}
	ok := r.find(t, named("OK"))
	if !strings.Contains(empty, ok.String()) {
		t.Errorf("%s had another ref before:\n%s", ok, empty)
	}
	fails(t, errOf(r.actor.Reader.ReadText(t.Context(), named("Secret"))), "password")
	fails(t, errOf(r.trySet(t, named("Colour"), "gren")), `no option "gren"; it has "green", "red"`)
	fails(t, errOf(r.trySet(t, named("Last"), "a\nb")), "one line")
	fails(t, errOf(r.actor.Reader.Resolve(t.Context(), named("Frist"))), `closest: textbox "First"`)
	fails(t, errOf(r.actor.Reader.Resolve(t.Context(), ui.Target{Role: "button"})), "2 elements", `button "Cancel", button "OK"`)
	fails(t, errOf(r.actor.Reader.Resolve(t.Context(), ui.Target{Ref: ok.Ref, Name: "Cancel"})), "which is not")

	r.reconnect(t)
	r.click(t, ui.Target{Ref: ok.Ref})
	if got, want := app.Wait(t), "a😀é日本|First|hunter2|green\n"; got != want {
		t.Errorf("zenity printed %q, want %q", got, want)
	}
	r.changes(t, before, `closed: window "Who"`)

	r.Launch(t, "zenity", "--forms", "--add-entry=First", "--add-entry=Last")
	r.shows(t, `button "OK"`)
	for _, ref := range []string{ok.Ref, "nonsense", "-"} {
		if e, err := r.actor.Reader.Resolve(t.Context(), ui.Target{Ref: ref}); !errors.Is(err, desk.ErrStale) {
			t.Errorf("ref %s gave %v, %v; want a stale ref", ref, e, err)
		}
	}
}

func TestHugeTableGivesTheRowsInView(t *testing.T) {
	r := start(t)
	argv := []string{"zenity", "--list", "--height=400", "--column=Name", "--column=Number"}
	for i := 1; i <= 10000; i++ {
		argv = append(argv, fmt.Sprint("item", i), fmt.Sprint(7*i))
	}
	app := r.Launch(t, argv...)
	tree := r.shows(t, `cell "item1"`, `columnheader "Number"`, "[cut: rows 1-", "of 10000; scroll")
	r.golden(t, "gtk3-long-table")
	if rows := strings.Count(tree, "row ["); rows < 8 || rows > 20 {
		t.Errorf("%d rows in:\n%s", rows, tree)
	}
	r.click(t, named("item7777"))
	lacks(t, r.shows(t, `cell "item7777"`, `cell "54439"`, "[cut: rows 77"), `"item1"`)
	r.click(t, named("OK"))
	if got := app.Wait(t); got != "item7777\n" {
		t.Errorf("zenity printed %q", got)
	}
}

func TestRowsOfACheckListAreTicked(t *testing.T) {
	r := start(t)
	app := r.Launch(t, "zenity", "--list", "--checklist", "--column=Pick", "--column=Item", "FALSE", "Apple", "FALSE", "Pear", "TRUE", "Plum")
	r.shows(t, "checkbox\n      cell \"Pear\"", "checkbox checked\n      cell \"Plum\"")
	r.set(t, named("Pear"), "true")
	r.set(t, named("Plum"), "false")
	r.set(t, named("Apple"), "false")
	r.click(t, named("OK"))
	if got := app.Wait(t); got != "Pear\n" {
		t.Errorf("zenity printed %q", got)
	}
}

func TestMenusAndModalDialogs(t *testing.T) {
	r := start(t)
	r.Launch(t, "mousepad", write(t, r.Home+"/notes.txt", "one\ntwo"))
	lacks(t, r.shows(t, `menuitem "File"`, `value="one\ntwo"`), "Save As")
	r.golden(t, "gtk3-editor")
	editor := r.find(t, ui.Target{Role: "textbox"})

	before := r.snapshot(t)
	r.click(t, named("File"))
	r.changes(t, before, "now shown:", `menuitem "Save As..."`)
	r.golden(t, "gtk3-editor-menu")
	fails(t, errOf(r.reach(t, ui.Target{Ref: editor.Ref})), "covered", "open menu")
	closed := r.find(t, named("Save As"))

	fails(t, errOf(r.tryMenu(t, "File", "Sav As")), `closest: "Save As..."`)
	fails(t, errOf(r.tryMenu(t, "File", "Quit", "Now")), "no submenu")
	fails(t, errOf(r.reach(t, ui.Target{Ref: closed.Ref})), "not showing")
	r.menu(t, "Document", "Line Ending", "DOS / Windows (CR LF)")
	r.WaitWindow(t, "*"+r.Home)

	r.menu(t, "File", "Save As")
	r.changes(t, before, `opened: window "Save As"`, `textbox "Name:" value="notes.txt"`)
	r.await(t, inspect.PrintOptions{Window: "Mousepad"}, `dialog "Save As" modal`, `menuitem "File"`)
	fails(t, errOf(r.reach(t, ui.Target{Ref: editor.Ref})), `covered by the modal dialog "Save As"`)
}

func TestWidgetFactory(t *testing.T) {
	r := start(t, desktest.Options{Screen: "1920x1080"})
	r.Launch(t, "gtk3-widget-factory")
	tree := r.shows(t, `radio "Page 1" checked`, `checkbox "checkbutton" mixed disabled`, `combobox value="Middle"`,
		`slider value="50"`, `tab "page 1" selected`, "row\n      checkbox checked\n      cell\n      cell \"Andrea\"")
	if len(tree) > 5000 {
		t.Errorf("the tree has %d bytes", len(tree))
	}
	lacks(t, tree, `table "Outset"`, `textbox "Ridge"`) // the titles of frames in the next column
	r.golden(t, "gtk3-widgets")

	spin := ui.Target{Name: "label", Role: "spinbutton"}
	r.set(t, spin, "7")
	r.shows(t, `spinbutton "label" value="7"`)
	fails(t, errOf(r.trySet(t, spin, "1e9")), "a number from 1 to 1000")
	fails(t, errOf(r.trySet(t, named("Page 1"), "false")), "cannot be switched off")
	r.set(t, named("Page 2"), "true")
	poll.Until(t, "the first page to go", func() bool { return !strings.Contains(r.shows(t), "togglebutton") })

	cut := r.await(t, inspect.PrintOptions{MaxBytes: 400}, "[cut: ", "max_bytes")
	if len(cut) > 400 {
		t.Errorf("%d bytes for a limit of 400", len(cut))
	}
}

func TestScaledApplicationIsHit(t *testing.T) {
	r := start(t)
	app := r.Launch(t, "env", "GDK_SCALE=2", "zenity", "--entry", "--entry-text=big")
	r.shows(t, `button "OK"`)
	r.click(t, named("OK"))
	if got := app.Wait(t); got != "big\n" {
		t.Errorf("zenity printed %q", got)
	}
}
