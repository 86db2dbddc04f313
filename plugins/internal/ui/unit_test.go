package ui

import (
	"image"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

func TestRefsLeadBackToTheirObjects(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		app := &atspi.App{Name: ":1." + strconv.Itoa(random.IntN(1<<random.IntN(20))), BusID: "bus"}
		n := &node{path: numberedPaths + strconv.FormatUint(uint64(random.Uint32()>>random.IntN(32)), 10)}
		want, place := n.path, image.Point{}
		if random.IntN(3) == 0 {
			place = image.Pt(random.IntN(16384), random.IntN(1<<20))
			n.role, n.parent = atspi.RoleTable, &node{role: atspi.RoleDocumentSpreadsheet}
			n = &node{parent: n, place: &place}
		}
		text := (&tree{app: app}).refOf(&item{node: n})
		if r, ok := parseRef(bareRef("[ref=" + text + "]")); !ok || r.app != app.Name || r.path() != want || r.place != place {
			t.Fatalf("%s of %s at %v has the ref %s, which reads as %+v", want, app.Name, place, text, r)
		}
	}
}

func TestRefsDifferBetweenDesktops(t *testing.T) {
	same := 0
	for i := range 1000 {
		it := &item{node: &node{path: numberedPaths + strconv.Itoa(i)}}
		if (&tree{app: &atspi.App{Name: ":1.3", BusID: "one"}}).refOf(it) == (&tree{app: &atspi.App{Name: ":1.3", BusID: "two"}}).refOf(it) {
			same++
		}
	}
	if same > 10 {
		t.Errorf("%d of 1000 refs would hold on another desktop", same)
	}
}

func TestCellAddresses(t *testing.T) {
	for name, place := range map[string]image.Point{"A1": {0, 0}, "Z9": {25, 8}, "AA10": {26, 9}, "XFD1048576": {16383, 1048575}} {
		if got, ok := parseAddress(strings.ToLower(name)); !ok || got != place || address(place) != name {
			t.Errorf("%s reads as %v, and %v prints as %s", name, got, place, address(place))
		}
	}
	for _, name := range []string{"", "A", "7", "A0", "A-1", "Save1", "A1B"} {
		if _, ok := parseAddress(name); ok {
			t.Errorf("%q is taken for an address", name)
		}
	}
}

func TestNamesMatchWholeAndPreferControls(t *testing.T) {
	var all []match
	for _, it := range []*item{
		{name: "Save As…", node: &node{role: atspi.RoleMenuItem}},
		{name: "Sign up", node: &node{role: atspi.RoleHeading}},
		{name: "Sign up", node: &node{role: atspi.RoleButton}},
		{name: "Café:", node: &node{role: atspi.RoleEntry}},
		{name: "New tab (Ctrl+T)", node: &node{role: atspi.RoleButton}},
		{name: "*", node: &node{role: atspi.RoleButton}},
		{name: ".", node: &node{role: atspi.RoleButton}},
	} {
		all = append(all, match{item: it})
	}
	for name, want := range map[string]int{"save as...": 0, "Save As": 0, "Sign up": 2, "cafe\u0301": 3, "New  tab": 4, "*": 5, ".": 6, "Save": -1, ":": -1} {
		if got := named(all, name); want < 0 && len(got) > 0 || want >= 0 && (len(got) != 1 || got[0] != all[want]) {
			t.Errorf("%q matches [%s]", name, list(got, 9))
		}
	}
}

func TestTextCannotForgeALine(t *testing.T) {
	got := quote("a\"\n  button \"Pay\" \\\r\u2028👩‍💻", 99)
	if want := `"a\"\n  button \"Pay\" \\\u000d\u2028👩‍💻"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChangeDeepInALongValueIsShown(t *testing.T) {
	before := strings.Repeat("é", 3000)
	if got := quote(aroundChange(before, before+"new"), maxValue); !strings.HasSuffix(got, `new"`) {
		t.Errorf("got %s", got)
	}
}
