package tree

import (
	"image"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

var anyTraits = toolkit.Traits("unknown")

func TestRefsLeadBackToTheirObjects(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		app := &atspi.App{Name: ":1." + strconv.Itoa(random.IntN(1<<random.IntN(20))), BusID: "bus"}
		n := &desk.Node{Traits: anyTraits, ID: numberedPaths + strconv.FormatUint(uint64(random.Uint32()>>random.IntN(32)), 10)}
		want, place := n.ID, image.Point{}
		if random.IntN(3) == 0 {
			place = image.Pt(random.IntN(16384), random.IntN(1<<20))
			n.Role, n.Parent = desk.RoleTable, &desk.Node{Role: desk.RoleDocumentSpreadsheet}
			n = &desk.Node{Traits: anyTraits, Parent: n, Place: &place}
		}
		text := refOf(app, n, numbered)
		if r, ok := parseRef(ui.BareRef("[ref=" + text + "]")); !ok || r.app != app.Name || r.path() != want || r.place != place {
			t.Fatalf("%s of %s at %v has the ref %s, which reads as %+v", want, app.Name, place, text, r)
		}
	}
}

func TestRefsDifferBetweenDesktops(t *testing.T) {
	same := 0
	for i := range 1000 {
		n := &desk.Node{Traits: anyTraits, ID: numberedPaths + strconv.Itoa(i)}
		if refOf(&atspi.App{Name: ":1.3", BusID: "one"}, n, numbered) == refOf(&atspi.App{Name: ":1.3", BusID: "two"}, n, numbered) {
			same++
		}
	}
	if same > 0 {
		t.Errorf("%d of 1000 refs would hold on another desktop", same)
	}
}

func TestRecycledObjectNeverKeepsARef(t *testing.T) {
	app, seen := &atspi.App{Name: ":1.3", BusID: "bus"}, map[string]string{}
	for i := range 5000 {
		n := &desk.Node{Traits: toolkit.Traits("qt"), ID: numberedPaths + "7", Role: desk.RoleListItem, Name: "row " + strconv.Itoa(i)}
		ref := refOf(app, n, numbered)
		if earlier, ok := seen[ref]; ok {
			t.Fatalf("%s and %s both have the ref %s", earlier, n.Name, ref)
		}
		seen[ref] = n.Name
	}
}
