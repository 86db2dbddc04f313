package shot_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/shot"
)

// busyDesktop fills a 1920x1080 screen with a table in Chromium and three
// other applications, and then stops them, so that they take no CPU.
func busyDesktop(b *testing.B) *desktest.Desktop {
	d := desktest.Start(b, desktest.Options{Screen: "1920x1080"})
	var page strings.Builder
	page.WriteString("<title>Orders</title><table border=1 width=100%>")
	for i := range 200 {
		fmt.Fprintf(&page, "<tr><td>Order %d<td><a href=#>Customer %x</a><td><input value='%d pieces'><td><button>Open</button>", i, i*7919, i*37)
	}
	path := filepath.Join(d.Home, "orders.html")
	if err := os.WriteFile(path, []byte(page.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	var apps []*desktest.App
	for _, place := range []struct {
		argv   []string
		bounds image.Rectangle
	}{
		{[]string{"gtk3-widget-factory"}, image.Rect(500, 0, 1920, 740)},
		{d.Chromium(b, "file://"+path), image.Rect(0, 0, 800, 1080)},
		{[]string{"mousepad", path}, image.Rect(800, 740, 1560, 1080)},
		{[]string{"galculator"}, image.Rect(1560, 740, 1920, 1080)},
	} {
		app := d.Launch(b, place.argv...)
		if _, err := d.X.MoveResize(b.Context(), app.Window.ID, place.bounds); err != nil {
			b.Fatal(err)
		}
		apps = append(apps, app)
	}
	d.WaitWindow(b, "Orders - Chromium")
	if _, err := settle.Still(b.Context(), newBackend(b)); err != nil {
		b.Fatal(err)
	}
	for _, app := range apps {
		app.Freeze()
	}
	return d
}

// BenchmarkBusyScreen covers the grab and the encoding, not the way to a client.
func BenchmarkBusyScreen(b *testing.B) {
	d := busyDesktop(b)
	path := filepath.Join(d.Home, "scrot.png")
	d.Run(b, "scrot", path)
	scrot, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	size := image.Pt(1920, 1080)
	everyRow := image.Rect(0, 0, 1, size.Y)
	for _, c := range []struct {
		name   string
		view   desk.View
		format shot.Format
		change image.Rectangle
	}{
		{"png/all-changed", desk.View{Screen: size, Size: size}, shot.PNG, everyRow},
		{"png/small-change", desk.View{Screen: size, Size: size}, shot.PNG, image.Rect(900, 300, 910, 320)},
		{"scaled/all-changed", desk.DefaultView(size), shot.Auto, everyRow},
		{"jpeg/all-changed", desk.DefaultView(size), shot.JPEG, everyRow},
	} {
		b.Run(c.name, func(b *testing.B) {
			camera := shot.New(newBackend(b).Screen)
			defer camera.Release()
			var picture shot.Shot
			for colour := uint32(0); b.Loop(); colour++ {
				d.Fill(b, c.change, colour)
				if picture, err = camera.Shoot(b.Context(), shot.Request{View: c.view, Area: image.Rectangle{Max: c.view.Size}, Format: c.format}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(picture.Data))/1000, "KB")
			b.ReportMetric(float64(len(picture.Data))/float64(scrot.Size()), "x-scrot-size")
		})
	}
}

func newBackend(t testing.TB) *desk.Backend {
	b := backend.New()
	t.Cleanup(b.Close)
	return b
}
