package capture_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/plugins/internal/linux/settle"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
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
	if _, err := settle.Still(b.Context(), newScreen(b)); err != nil {
		b.Fatal(err)
	}
	for _, app := range apps {
		app.Freeze()
	}
	return d
}

func newScreen(b testing.TB) *capture.Screen {
	display := new(x11.Display)
	b.Cleanup(display.Close)
	screen := capture.New(display)
	b.Cleanup(screen.Release)
	return screen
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
		view   x11.View
		format capture.Format
		change image.Rectangle
	}{
		{"png/all-changed", x11.View{Screen: size, Size: size}, capture.PNG, everyRow},
		{"png/small-change", x11.View{Screen: size, Size: size}, capture.PNG, image.Rect(900, 300, 910, 320)},
		{"scaled/all-changed", x11.DefaultView(size), capture.Auto, everyRow},
		{"jpeg/all-changed", x11.DefaultView(size), capture.JPEG, everyRow},
	} {
		b.Run(c.name, func(b *testing.B) {
			screen := newScreen(b)
			var shot capture.Shot
			for colour := uint32(0); b.Loop(); colour++ {
				d.Fill(b, c.change, colour)
				if shot, err = screen.Shoot(b.Context(), capture.Request{View: c.view, Area: image.Rectangle{Max: c.view.Size}, Format: c.format}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(shot.Data))/1000, "KB")
			b.ReportMetric(float64(len(shot.Data))/float64(scrot.Size()), "x-scrot-size")
		})
	}
}
