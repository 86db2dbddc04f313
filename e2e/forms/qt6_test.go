package forms

import (
	"slices"
	"strings"
	"testing"
)

func TestFormInQt6(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, python, "form_qt6.py")
	f.waitFor(t, args{"name": "OK"})
	set := func(t *testing.T, name, value string, want ...string) string {
		t.Helper()
		reply := f.do(t, "set_value", args{"name": name, "value": value}, want...)
		if events := f.wantLast(t, name+"="+value); slices.Contains(events, "confirmed") {
			t.Errorf("setting %s confirmed the dialog", name)
		}
		return reply
	}

	t.Run("drop-downs", func(t *testing.T) {
		set(t, "Colour", "Blue", "; verified")
		set(t, "Town", "Town 77", "; verified")
		set(t, "Plan", "Team", "; verified") // past a disabled option and a separator
		f.Fail(t, "set_value", args{"name": "Plan", "value": "Retired"}, "disabled")
		f.Fail(t, "set_value", args{"name": "Stuck", "value": "Two"}, "did not open")
		f.do(t, "set_value", args{"name": "Agree", "value": "true"}, "; verified")
		f.wantEvents(t, "Agree=True")
	})

	t.Run("dates in any format", func(t *testing.T) {
		for _, field := range [][2]string{
			{"Born", "1990-05-17"}, {"Joined", "1999-03-04"}, {"Paid", "2021-02-03"}, {"Due", "2029-09-01"},
			{"Born", "1991-10-07"}, {"Alarm", "17:05"}, {"Meeting", "2031-12-01T09:30"},
		} {
			set(t, field[0], field[1], "; verified")
		}
		if reply := set(t, "Short", "2007-05-06", "century"); strings.Contains(reply, "; verified") {
			t.Error("a year of two digits is called verified")
		}
		f.Fail(t, "set_value", args{"name": "Due", "value": "2040-01-01"}, "did not take")
		f.do(t, "ui_detection", args{"query": "Due"}, "1 September 2029")
	})

	t.Run("numbers and text", func(t *testing.T) {
		set(t, "Age", "42", "; verified")
		set(t, "Name", "Zoë 🙂", "; verified")
	})

	t.Run("select_text", func(t *testing.T) {
		f.Fail(t, "select_text", args{"name": "Notes", "text": "two"}, "2 times", "occurrence")
		f.do(t, "select_text", args{"name": "Notes", "text": "two", "occurrence": 2})
		f.do(t, "type_text", args{"text": "2"}, "; verified")
		f.wantLast(t, `Notes='one 🙂 two\nthree 2'`)
	})

	t.Run("headers keep their refs", func(t *testing.T) {
		header := func() string { return ref(t, f.waitFor(t, args{"name": "Price", "role": "columnheader"})) }
		if first, second := header(), header(); first != second {
			t.Errorf("the refs are %s and %s", first, second)
		}
		f.do(t, "click", args{"ref": header()})
		if reply := f.do(t, "click", args{"name": "Agree"}); strings.Contains(reply, "columnheader") {
			t.Errorf("the reply lists headers that did not change:\n%s", reply)
		}
	})
}
