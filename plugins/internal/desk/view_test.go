package desk

import (
	"image"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestDefaultViewFitsModelsAndClients(t *testing.T) {
	for screen, want := range map[image.Point]image.Point{
		{1280, 800}: {1280, 800}, {1920, 1080}: {1429, 804}, {3840, 2160}: {1429, 804}, {5120, 1440}: {2000, 562},
	} {
		if got := DefaultView(screen).Size; got != want {
			t.Errorf("%v: %v, want %v", screen, got, want)
		}
	}
}

func TestPointsAreScaledAndChecked(t *testing.T) {
	v := View{Screen: image.Pt(2560, 1440), Size: image.Pt(1280, 720)}
	if got, err := v.ToScreen(image.Pt(640, 360)); err != nil || got != image.Pt(1280, 720) {
		t.Errorf("the centre is at %v", got)
	}
	for _, p := range []image.Point{{-5, 99999}, {1280, 0}, {0, 720}} {
		if _, err := v.ToScreen(p); err == nil || !strings.Contains(err.Error(), "0 to 1279 and y from 0 to 719") {
			t.Errorf("%v: %v", p, err)
		}
	}
	if got := v.Bounds(image.Rect(-3, -4, 5, 4)); got != [4]int{-2, -2, 5, 4} {
		t.Errorf("bounds across the corner: %v", got)
	}
}

func TestAPointSurvivesTheWayToTheScreenAndBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		v := View{Screen: image.Pt(1+r.IntN(4000), 1+r.IntN(4000))}
		v.Size = image.Pt(1+r.IntN(v.Screen.X), 1+r.IntN(v.Screen.Y))
		p := image.Pt(r.IntN(v.Size.X), r.IntN(v.Size.Y))
		onScreen, err := v.ToScreen(p)
		covered := v.RectToScreen(image.Rectangle{Min: p, Max: p.Add(image.Pt(1, 1))})
		if err != nil || v.FromScreen(onScreen) != p || !onScreen.In(covered) || !covered.In(image.Rectangle{Max: v.Screen}) {
			t.Fatalf("%+v: %v goes to %v in %v, and back to %v", v, p, onScreen, covered, v.FromScreen(onScreen))
		}
	}
}
