package ui

import (
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func TestNamesMatchWholeAndPreferControls(t *testing.T) {
	all := []*Item{
		{Name: "Save As…", Node: &desk.Node{Role: desk.RoleMenuItem}},
		{Name: "Sign up", Node: &desk.Node{Role: desk.RoleHeading}},
		{Name: "Sign up", Node: &desk.Node{Role: desk.RoleButton}},
		{Name: "Café:", Node: &desk.Node{Role: desk.RoleEntry, HoldsText: true}},
		{Name: "New tab (Ctrl+T)", Node: &desk.Node{Role: desk.RoleButton}},
		{Name: "*", Node: &desk.Node{Role: desk.RoleButton}},
		{Name: ".", Node: &desk.Node{Role: desk.RoleButton}},
	}
	for name, want := range map[string]int{"save as...": 0, "Save As": 0, "Sign up": 2, "cafe\u0301": 3, "New  tab": 4, "*": 5, ".": 6, "Save": -1, ":": -1} {
		if got := Named(all, name); want < 0 && len(got) > 0 || want >= 0 && (len(got) != 1 || got[0] != all[want]) {
			t.Errorf("%q matches [%s]", name, List(got, 9))
		}
	}
}

func TestTextCannotForgeALine(t *testing.T) {
	got := Quote("a\"\n  button \"Pay\" \\\r\u2028👩‍💻", 99)
	if want := `"a\"\n  button \"Pay\" \\\u000d\u2028👩‍💻"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChangeDeepInALongValueIsShown(t *testing.T) {
	before := strings.Repeat("é", 3000)
	if got := Quote(aroundChange(before, before+"new"), MaxValue); !strings.HasSuffix(got, `new"`) {
		t.Errorf("got %s", got)
	}
}
