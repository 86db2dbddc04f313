package x11_test

import (
	"image"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/desk"

	"github.com/jezek/xgb/randr"

	"github.com/deskhost/deskhost/plugins/internal/desktest"
)

func TestViewFollowsTheScreenAndTheEnvironment(t *testing.T) {
	c := desktest.Start(t, desktest.Options{Screen: "1920x1080", NoManager: true, NoBus: true}).X
	if v := must(c.View())(t); v.Size != image.Pt(1429, 804) {
		t.Errorf("at first: %+v", v)
	}
	must(c.Extension("RANDR"))(t)
	resources := must(randr.GetScreenResources(c.X, c.Root).Reply())(t)
	must(randr.SetCrtcConfig(c.X, resources.Crtcs[0], 0, resources.ConfigTimestamp, 0, 0, 0, randr.RotationRotate0, nil).Reply())(t)
	if err := randr.SetScreenSizeChecked(c.X, c.Root, 800, 600, 200, 150).Check(); err != nil {
		t.Fatal(err)
	}
	if v := must(c.View())(t); v != (desk.View{Screen: image.Pt(800, 600), Size: image.Pt(800, 600)}) {
		t.Errorf("resized: %+v", v)
	}
	t.Setenv("DESKHOST_VIEW", "400x300")
	if v := must(c.View())(t); v.Size != image.Pt(400, 300) {
		t.Errorf("configured: %+v", v)
	}
	t.Setenv("DESKHOST_VIEW", "400x0")
	if _, err := c.View(); err == nil {
		t.Error("took a view without height")
	}
}
