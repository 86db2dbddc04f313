package guiexec_test

import (
	"strings"
	"testing"
)

func startTabs(t *testing.T, kind string) (d, reader desk) {
	d = start(t)
	d.Launch(t, "/usr/bin/python3", fixture(t, "tabs_gtk.py"), kind)
	reader = d.reader(t)
	reader.do(t, "wait_for", args{"text": "Page 0", "timeout_ms": patience})
	return d, reader
}

func TestADropDownIsNotNamedAfterItsOldChoice(t *testing.T) {
	d, reader := startTabs(t, "plain")
	for _, value := range []string{"Polka", "Jazz", "Ska"} {
		d.do(t, "set_value", args{"name": "Genre", "value": value}, `Set combobox "Genre"`, "; verified")
	}
	d.do(t, "set_value", args{"name": "Kind of record", "value": "Single"}, "; verified")
	reader.do(t, "ui_detection", nil, `combobox "Genre"`, `combobox "Kind of record"`)
	reader.do(t, "wait_for", args{"role": "combobox", "text": "Rock", "gone": true, "timeout_ms": 1}, "gone:")
}

func TestTabsThatAreNotToldAreNotCalledGone(t *testing.T) {
	for _, c := range []struct{ kind, tab, begins string }{
		{"marked", "Invoices", "no tab"}, {"many", "Chapter 19", "no tab"}, {"plain", "Chapter 19", "gone:"}, {"hidden", "Invoices", "gone:"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			d, reader := startTabs(t, c.kind)
			got := reader.do(t, "wait_for", args{"role": "tab", "name": c.tab, "gone": true})
			if !strings.HasPrefix(got, c.begins) || strings.Contains(got, "not searched: the tabs") != (c.begins != "gone:") {
				t.Errorf("got %q", got)
			}
			reader.do(t, "wait_for", args{"role": "button", "name": c.tab, "gone": true}, "gone:")
			if c.kind == "marked" {
				reader.refuse(t, "wait_for", args{"name": c.tab, "gone": true, "timeout_ms": 1}, "still there")
				d.do(t, "click", args{"name": c.tab}, "Page 1")
			}
		})
	}
}
