package toolkit

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// A mockUp is a window of nested containers with random padding, as it is drawn and as GTK 4.18 tells it.
type mockUp struct {
	random  *rand.Rand
	picture pixels.Frame
	truth   map[*desk.Node]image.Rectangle // of the buttons
}

// fill packs a row or a column of children at the start of a container that really is at box.
func (m *mockUp) fill(n *desk.Node, box image.Rectangle, depth int) {
	padding := image.Pt(m.random.IntN(50), m.random.IntN(50))
	room, at := box.Size().Sub(padding).Sub(image.Pt(m.random.IntN(10), m.random.IntN(10))), image.Point{}
	across := m.random.IntN(2) == 0
	for range 1 + m.random.IntN(3) {
		size := image.Pt(30+m.random.IntN(50), 30)
		if depth > 0 {
			size = image.Pt(room.X/2, room.Y/2)
		}
		place := image.Rectangle{Min: at, Max: at.Add(size)}
		if size.X < 30 || size.Y < 30 || !place.In(image.Rectangle{Max: room}) {
			break
		}
		child := &desk.Node{Parent: n, Traits: n.Traits, Raw: place.Add(n.Raw.Min), Clip: everywhere}
		child.Box, n.Children = child.Raw, append(n.Children, child)
		if actual := place.Add(box.Min).Add(padding); depth > 0 {
			m.fill(child, actual, depth-1)
		} else {
			m.truth[child] = actual
			m.paint(actual.Inset(m.random.IntN(8))) // a flat button shows only its label
		}
		if across {
			at.X += size.X
		} else {
			at.Y += size.Y
		}
	}
	n.Inner = InnerOf(n)
}

func (m *mockUp) paint(r image.Rectangle) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			m.picture.Row(y)[4*x] = 200
		}
	}
}

func TestProvedAreaLiesWithinTheRealBox(t *testing.T) {
	screen := image.Rect(0, 0, 700, 600)
	random := rand.New(rand.NewPCG(4, 18))
	buttons, proved := 0, 0
	for range 60 {
		m := &mockUp{random, pixels.New(screen.Size()), map[*desk.Node]image.Rectangle{}}
		root := &desk.Node{Traits: Traits("gtk4.18"), Raw: screen, Box: screen, Clip: everywhere}
		content := &desk.Node{Parent: root, Traits: root.Traits, Raw: screen, Box: screen, Clip: everywhere}
		m.fill(content, screen, random.IntN(3))
		for n, actual := range m.truth {
			area := locateWithLostPadding(Layout{Scale: 1}, n, &m.picture)
			if blind := locateWithLostPadding(Layout{Scale: 1}, n, nil); !area.In(actual) || !blind.In(actual) {
				t.Fatalf("a button at %v is proved to be at %v, and without a picture at %v", actual, area, blind)
			}
			if buttons++; !area.Empty() {
				proved++
			}
		}
	}
	if buttons < 100 || proved < buttons*3/4 {
		t.Errorf("%d of %d buttons were proved", proved, buttons)
	}
}
