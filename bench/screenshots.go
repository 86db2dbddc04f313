//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
)

// The applications animate, so no two screenshots of them could be compared. Their picture is
// therefore shown in a window that covers them, where the benchmark knows every pixel.

// stillFor is how long the screen rests between a change and the screenshot.
const stillFor = 100 * time.Millisecond

func wholeChange(r *run) error {
	shiftAll := func(f frame, _ int) image.Rectangle {
		// Everything moves up and to the left, so that no row is one that was seen before.
		const shift = 4 * (7*width + 3)
		copy(f, slices.Concat(f[shift:], f[:shift]))
		return image.Rect(0, 0, width, height)
	}
	all, err := r.screenshots(stillFor, shiftAll)
	if err != nil {
		return err
	}
	const what = "Lossless screenshot after the whole screen changed and went idle"
	r.report.compare(what, all[0].time, all[1].time, lowerBy(12))
	r.report.compare(what, all[0].time, all[2].time, lowerBy(6))
	r.report.compare("Its size", all[0].size, all[2].size, atMost(1.2))

	// Without the rest, nothing can be encoded ahead.
	if all, err = r.screenshots(0, shiftAll); err != nil {
		return err
	}
	r.report.compare("The same at once after the change", all[0].time, all[1].time, noTarget)
	r.report.compare("The same at once after the change", all[0].time, all[2].time, noTarget)
	return nil
}

// invertField changes the nth of a series of small areas, and returns it.
func invertField(f frame, n int) image.Rectangle {
	field := image.Rect(0, 0, 200, 24).Add(image.Pt(n*211%(width-200), n*97%(height-24)))
	for y := field.Min.Y; y < field.Max.Y; y++ {
		for i := 4 * (y*width + field.Min.X); i < 4*(y*width+field.Max.X); i++ {
			f[i] ^= 0xff
		}
	}
	return field
}

func smallChange(r *run) error {
	all, err := r.screenshots(stillFor, invertField)
	if err != nil {
		return err
	}
	const what = "Screenshot after 200x24 pixels changed"
	r.report.compare(what, all[0].time, all[1].time, noTarget)
	r.report.compare(what, all[0].time, all[2].time, noTarget)
	return nil
}

// screenshots changes the screen before each round, so that all three get the same picture;
// without a rest, before each screenshot.
// change alters the frame for round n, and returns the area that it touched.
func (r *run) screenshots(rest time.Duration, change func(f frame, n int) image.Rectangle) ([]outcome, error) {
	s := r.screen
	f := slices.Clone(s.picture)
	whole := image.Rect(0, 0, width, height)
	cover, err := s.x.newWindow(whole, true)
	if err != nil {
		return nil, err
	}
	defer xproto.DestroyWindow(s.x.Conn, cover)
	if err := s.x.paint(cover, f, whole); err != nil {
		return nil, err
	}
	var turns int
	camera := func(name string, shoot func() ([]byte, time.Duration, error)) contestant {
		return contestant{name, func() (sample, error) {
			if turns%3 == 0 || rest == 0 {
				if err := s.x.paint(cover, f, change(f, turns/3)); err != nil {
					return sample{}, err
				}
			}
			turns++
			idle(rest)
			file, took, err := shoot()
			if err != nil {
				return sample{}, err
			}
			return sample{took: took, bytes: len(file)}, errors.Join(r.save(name+".png", file), shows(file, f))
		}}
	}
	return inTurn(r.samples(30), 1,
		camera(ours, func() ([]byte, time.Duration, error) {
			shot, err := s.host.call(screenshotTool, object{"format": "png"})
			return shot.image(), shot.took, err
		}),
		camera(cuaName, func() ([]byte, time.Duration, error) {
			shot, err := s.cua.call("get_desktop_state", object{})
			return shot.image(), shot.took, err
		}),
		camera("scrot", func() ([]byte, time.Duration, error) { return scrot(s.env) }),
	)
}

func scrot(env []string) ([]byte, time.Duration, error) {
	path := filepath.Join(os.TempDir(), "scrot.png")
	defer os.Remove(path)
	ran, err := runTimed(env, "scrot", "--silent", path)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.ReadFile(path)
	return file, ran.took, err
}

// shows checks that a file is a PNG of just that frame.
func shows(file []byte, f frame) error {
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return err
	}
	if decoded.Bounds() != image.Rect(0, 0, width, height) {
		return fmt.Errorf("the picture is %v, not %s", decoded.Bounds().Size(), screenSize)
	}
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Rect, decoded, image.Point{}, draw.Src)
	for i := 0; i < len(f); i += 4 {
		if p := rgba.Pix[i:]; p[0] != f[i+2] || p[1] != f[i+1] || p[2] != f[i] {
			return fmt.Errorf("the picture differs from the screen at %d,%d", i/4%width, i/4/width)
		}
	}
	return nil
}
