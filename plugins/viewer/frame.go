package viewer

import (
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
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
	Patches [][2]int `json:"patches"` // the top left corners
	Clicks  []click  `json:"clicks"`
	Title   string   `json:"title"` // of the active window
}

// An eye serves any number of watchers. It keeps nothing about them: each brings what it has seen.
type eye struct {
	display x11.Display
	screen  *capture.Screen
	clicks  clickLog

	mu      sync.Mutex // guards the rest
	encoder *strips.Encoder
	forget  *time.Timer
}

func newEye() *eye {
	e := &eye{}
	e.screen = capture.New(&e.display)
	return e
}

func (e *eye) frame(ctx context.Context, in frameArgs) (sdk.Result, error) {
	conn, err := e.display.Conn()
	if err != nil {
		return sdk.Result{}, err
	}
	seen := parseSight(in.Seen)
	e.clicks.follow(conn)
	drawing := conn.WatchDrawing()
	defer drawing.Close()
	for {
		drawing.Rearm()
		clicks, count, clicked := e.clicks.since(seen.clicks)
		if in.Width != 0 || seen.cells == nil {
			clicks = nil
		}
		now, f, images, err := e.look(ctx, conn, seen, in.Width)
		if err != nil && !errors.Is(err, capture.ErrResized) {
			return sdk.Result{}, err
		}
		if err == nil && (len(images) > 0 || len(clicks) > 0 || now.title != seen.title) {
			now.clicks = count
			f.Seen, f.Clicks = now.String(), clicks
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
		case <-conn.Done():
			return sdk.Result{}, conn.Err()
		case <-ctx.Done():
			return sdk.Result{}, context.Cause(ctx)
		}
	}
}

// look reads the screen, and encodes what differs from seen.
func (e *eye) look(ctx context.Context, conn *x11.Conn, seen sight, width int) (now sight, f frame, images []sdk.Image, err error) {
	view, err := conn.View()
	if err != nil {
		return now, f, nil, err
	}
	if w, ok, _ := conn.ActiveWindow(); ok { // one that closes meanwhile has no title
		title := []rune(w.Title)
		f.Title = string(title[:min(len(title), maxTitle)])
	}
	size := view.Screen
	if width != 0 && width < size.X {
		size = image.Pt(width, max(1, size.Y*width/size.X))
	}
	f.Size = [2]int{size.X, size.Y}
	err = e.screen.Grab(ctx, image.Rectangle{Max: view.Screen}, func(screen pixels.Frame) error {
		now = sightOf(screen, f.Title)
		areas := now.changedSince(seen)
		if width != 0 && len(areas) > 0 {
			areas = []image.Rectangle{{Max: screen.Size}}
		}
		for _, area := range areas {
			to := area.Size()
			if width != 0 {
				to = size
			}
			patch, err := e.encode(crop(screen, area), to)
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
func (e *eye) encode(f pixels.Frame, size image.Point) (sdk.Image, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.encoder == nil {
		e.encoder = new(strips.Encoder)
		e.forget = time.AfterFunc(encoderLife, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.encoder = nil
		})
	}
	e.forget.Reset(encoderLife)
	data, err := e.encoder.PNG(f, size, min(maxPatch, 8<<10+size.X*size.Y/2))
	if !errors.Is(err, strips.ErrTooLarge) {
		return sdk.Image{MIME: "image/png", Data: data}, err
	}
	data, err = e.encoder.JPEG(f, size, jpegQuality, maxPatch)
	return sdk.Image{MIME: "image/jpeg", Data: data}, err
}

func crop(f pixels.Frame, area image.Rectangle) pixels.Frame {
	if area.Dx() == f.Size.X {
		return f.Rows(area.Min.Y, area.Max.Y)
	}
	part := pixels.New(area.Size())
	for y := range area.Dy() {
		copy(part.Row(y), f.Row(area.Min.Y + y)[4*area.Min.X:])
	}
	return part
}
