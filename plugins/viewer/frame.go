package viewer

import (
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
	"github.com/deskhost/deskhost/plugins/internal/strips"
	"github.com/deskhost/deskhost/sdk"
)

const (
	// lookAgain is the pause after drawing that changed no pixel, of which some applications do a lot.
	lookAgain = 30 * time.Millisecond
	// encoderLife is how long the encoder's buffers outlast the last change.
	encoderLife = 15 * time.Second

	jpegQuality = 80
	maxPatch    = 8 << 20 // bytes
	maxTitle    = 200     // characters
)

type frameArgs struct {
	Seen  string `json:"seen,omitempty" jsonschema:"from the last frame; without it the whole screen comes at once"`
	Width int    `json:"width,omitempty" jsonschema:"send the whole screen each time, shrunk to this width, and no clicks"`
}

// frame describes a result's images, one for each of Patches.
type frame struct {
	Seen    string   `json:"seen"`
	Size    [2]int   `json:"size"`    // of the picture that the patches belong to
	Shot    [2]int   `json:"shot"`    // the size of a screenshot
	Patches [][2]int `json:"patches"` // the top left corners
	Clicks  []click  `json:"clicks"`
	Title   string   `json:"title"` // of the active window
}

// A click is the press of a button, in the screen's pixels.
type click struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Button int `json:"button"`
}

// A framer serves any number of watchers. It keeps nothing about them: each brings what it has seen.
type framer struct {
	desktop *desk.Backend

	mu      sync.Mutex // guards the rest
	encoder *strips.Encoder
	forget  *time.Timer
}

func (fr *framer) frame(ctx context.Context, in frameArgs) (sdk.Result, error) {
	drawing, err := fr.desktop.Screen.WatchDrawing()
	if err != nil {
		return sdk.Result{}, err
	}
	defer drawing.Close()
	seen := parseDigest(in.Seen)
	log := fr.desktop.Input.Clicks()
	for {
		drawing.Rearm()
		clicks, count, clicked := log.Since(seen.clicks)
		if in.Width != 0 || seen.cells == nil {
			clicks = nil
		}
		now, f, images, err := fr.look(ctx, seen, in.Width)
		if err != nil && !errors.Is(err, desk.ErrResized) {
			return sdk.Result{}, err
		}
		if err == nil && (len(images) > 0 || len(clicks) > 0 || now.title != seen.title) {
			now.clicks = count
			f.Seen = now.String()
			for _, c := range clicks {
				f.Clicks = append(f.Clicks, click{c.At.X, c.At.Y, int(c.Button)})
			}
			return sdk.Result{Structured: f, Images: images}, nil
		}
		select {
		case <-time.After(lookAgain):
		case <-ctx.Done():
		}
		if err != nil {
			continue
		}
		select {
		case <-drawing.Drawn():
		case <-clicked:
		case <-drawing.Done():
			return sdk.Result{}, drawing.Err()
		case <-ctx.Done():
			return sdk.Result{}, context.Cause(ctx)
		}
	}
}

// look reads the screen, and encodes what differs from seen.
func (fr *framer) look(ctx context.Context, seen digest, width int) (now digest, f frame, images []sdk.Image, err error) {
	view, err := fr.desktop.Screen.View()
	if err != nil {
		return now, f, nil, err
	}
	if w, ok, _ := fr.desktop.Windows.Active(); ok { // one that closes meanwhile has no title
		title := []rune(w.Title)
		f.Title = string(title[:min(len(title), maxTitle)])
	}
	size := view.Screen
	if width != 0 && width < size.X {
		size = image.Pt(width, max(1, size.Y*width/size.X))
	}
	f.Size, f.Shot = [2]int{size.X, size.Y}, [2]int{view.Size.X, view.Size.Y}
	err = fr.desktop.Screen.Grab(ctx, image.Rectangle{Max: view.Screen}, func(screen pixels.Frame) error {
		now = digestOf(screen, f.Title)
		areas := now.changedSince(seen)
		if width != 0 && len(areas) > 0 {
			areas = []image.Rectangle{{Max: screen.Size}}
		}
		for _, area := range areas {
			to := area.Size()
			if width != 0 {
				to = size
			}
			patch, err := fr.encode(screen.Crop(area), to)
			if err != nil {
				return err
			}
			images, f.Patches = append(images, patch), append(f.Patches, [2]int{area.Min.X, area.Min.Y})
		}
		return nil
	})
	return now, f, images, err
}

// encode keeps text exact, and gives photographs and video to JPEG.
func (fr *framer) encode(f pixels.Frame, size image.Point) (sdk.Image, error) {
	fr.mu.Lock()
	defer fr.mu.Unlock()
	if fr.encoder == nil {
		fr.encoder = new(strips.Encoder)
		fr.forget = time.AfterFunc(encoderLife, func() {
			fr.mu.Lock()
			defer fr.mu.Unlock()
			fr.encoder = nil
		})
	}
	fr.forget.Reset(encoderLife)
	data, err := fr.encoder.PNG(f, size, min(maxPatch, 8<<10+size.X*size.Y/2))
	if !errors.Is(err, strips.ErrTooLarge) {
		return sdk.Image{MIME: "image/png", Data: data}, err
	}
	data, err = fr.encoder.JPEG(f, size, jpegQuality, maxPatch)
	return sdk.Image{MIME: "image/jpeg", Data: data}, err
}
