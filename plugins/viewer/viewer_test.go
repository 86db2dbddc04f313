package viewer

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

// A watcher puts frames together as the console's page does.
type watcher struct {
	client  *sdktest.Client
	args    frameArgs
	picture *image.RGBA
}

func (w *watcher) next(t *testing.T) (f frame, covered []image.Rectangle, mime string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), desktest.Patience)
	defer cancel()
	r, err := w.client.CallContext(ctx, "frame", w.args)
	if err != nil || r.IsError {
		t.Fatal(r.Text, err)
	}
	r.Structured = []byte(r.Text)
	r.Decode(t, &f)
	if w.args.Seen = f.Seen; w.picture == nil {
		w.picture = image.NewRGBA(image.Rect(0, 0, f.Size[0], f.Size[1]))
	}
	for i, encoded := range r.Images {
		patch, _, err := image.Decode(bytes.NewReader(encoded.Data))
		if err != nil {
			t.Fatal(err)
		}
		area := patch.Bounds().Add(image.Pt(f.Patches[i][0], f.Patches[i][1]))
		draw.Draw(w.picture, area, patch, image.Point{}, draw.Src)
		covered, mime = append(covered, area), encoded.MIME
	}
	return f, covered, mime
}

func TestFramesHoldWhatChanged(t *testing.T) {
	for name, args := range map[string][]string{"damage": nil, "polling": {"-extension", "DAMAGE"}} {
		t.Run(name, func(t *testing.T) {
			d := desktest.Start(t, desktest.Options{Screen: "1001x603", NoManager: true, NoBus: true, XvfbArgs: args})
			client := sdktest.Start(t, New())
			w, tile := &watcher{client: client}, &watcher{client: client, args: frameArgs{Width: 200, Seen: "nonsense"}}
			if _, covered, _ := w.next(t); !slices.Equal(covered, []image.Rectangle{image.Rect(0, 0, 1001, 603)}) {
				t.Fatalf("the first frame covers %v", covered)
			}
			tile.next(t)

			d.Fill(t, image.Rect(0, 0, 50, 50), 0) // drawing that changes nothing
			still, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			if r, err := client.CallContext(still, "frame", w.args); err == nil && !r.IsError {
				t.Fatalf("a still screen sent a frame: %.200s", r.Text)
			}

			d.Fill(t, image.Rect(130, 40, 140, 70), 0x336699)
			d.Fill(t, image.Rect(1000, 602, 1001, 603), 0x336699)
			if _, covered, _ := w.next(t); !slices.Equal(covered, []image.Rectangle{image.Rect(128, 32, 256, 96), image.Rect(896, 576, 1001, 603)}) {
				t.Errorf("two small changes came as %v", covered)
			}
			for y := range 603 {
				for x := range 1001 {
					want := color.RGBA{A: 255}
					if image.Pt(x, y).In(image.Rect(130, 40, 140, 70)) || x == 1000 && y == 602 {
						want = color.RGBA{0x33, 0x66, 0x99, 255}
					}
					if got := w.picture.RGBAAt(x, y); got != want {
						t.Fatalf("pixel %d,%d is %v, want %v", x, y, got, want)
					}
				}
			}
			if _, covered, _ := tile.next(t); !slices.Equal(covered, []image.Rectangle{image.Rect(0, 0, 200, 120)}) {
				t.Errorf("a second watcher's small picture covers %v", covered)
			}
			d.Noise(t, image.Rect(0, 100, 600, 400), 1)
			if _, _, mime := w.next(t); mime != "image/jpeg" {
				t.Errorf("noise came as %s", mime)
			}
		})
	}
}

func TestClicksOfAnyProgramAreReportedOnce(t *testing.T) {
	d := desktest.Start(t, desktest.Options{NoBus: true})
	window := d.Launch(t, "xev", "-geometry", "600x400+0+0").Window
	w := &watcher{client: sdktest.Start(t, New())}
	if f, _, _ := w.next(t); f.Title != window.Title {
		t.Errorf("the title is %q, want %q", f.Title, window.Title)
	}
	var got, want []click
	for _, step := range []struct {
		args   string
		clicks []click
	}{
		{"100 200 click 5 click 1", []click{{100, 200, 1}}},
		{"200 100 click --repeat 12 --delay 0 1", slices.Repeat([]click{{200, 100, 1}}, 12)},
		{"300 250 click 3", []click{{300, 250, 3}}},
		{"900 700 click 1", []click{{900, 700, 1}}},
	} {
		d.Run(t, "xdotool", strings.Fields("mousemove "+step.args)...)
		for want = append(want, step.clicks...); len(got) < len(want); {
			f, _, _ := w.next(t)
			got = append(got, f.Clicks...)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the clicks %v, want %v", got, want)
	}
}

func TestInputReachesAnEditorAndLeavesNothingBehind(t *testing.T) {
	d := desktest.Start(t)
	file := filepath.Join(d.Home, "note.txt")
	if err := os.WriteFile(file, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	middle := d.Launch(t, "mousepad", "--disable-server", file).Window.Bounds.Min.Add(image.Pt(200, 200))
	client := sdktest.Start(t, New())
	send := func(events ...event) sdktest.Result { return client.Call(t, "input", inputArgs{events}) }
	key := func(name string) event { return event{Type: "keydown", Key: name} }
	if r := send(event{Type: "down", X: middle.X, Y: middle.Y, Button: 1}, event{Type: "up", X: middle.X, Y: middle.Y, Button: 1},
		key("Control"), key("a"), event{Type: "keyup", Key: "Control"}, key("Shift"), key("Z"), event{Type: "keyup", Key: "Shift"}, key("ß"),
		event{Type: "paste", Text: "секрет\r\n\tend"}, key("Control"), key("s"), event{Type: "finish"}); r.IsError {
		t.Fatal(r.Text)
	}
	poll.Until(t, "the file is saved", func() bool {
		text, _ := os.ReadFile(file)
		return string(text) == "Zßсекрет\n\tend"
	})
	if out, _ := d.Command("xclip", "-o", "-selection", "clipboard").Output(); len(out) > 0 {
		t.Errorf("the clipboard holds %q", out)
	}

	r := send(key("hunter2"), key("Control"), event{Type: "down", X: middle.X, Y: middle.Y, Button: 1})
	if !r.IsError || strings.Contains(r.Text, "hunter2") {
		t.Errorf("an unknown key gave %q; want an error that does not quote it", r.Text)
	}
	const held = xproto.KeyButMaskControl | xproto.KeyButMaskButton1
	poll.Until(t, "Ctrl and the button are down", func() bool { return d.Pointer(t).Mask&held == held })
	send(event{Type: "release"})
	poll.Until(t, "they are up", func() bool { return d.Pointer(t).Mask&held == 0 })
}
