package computer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

const (
	maxDuration    = 300 * time.Second
	usualWait      = time.Second // OpenAI's wait says no time
	pixelsPerNotch = 100
)

// An action has the members of both makers' tools, in all their versions.
type action struct {
	Action string `json:"action,omitempty" jsonschema:"screenshot, zoom, left_click, right_click, middle_click, double_click, triple_click, left_click_drag, left_mouse_down, left_mouse_up, mouse_move, cursor_position, scroll, type, key, hold_key or wait"`
	Type   string `json:"type,omitempty" jsonschema:"screenshot, click, double_click, drag, move, scroll, type, keypress or wait"`

	Coordinate      []float64 `json:"coordinate,omitempty"`
	StartCoordinate []float64 `json:"start_coordinate,omitempty"`
	Region          []float64 `json:"region,omitempty" jsonschema:"x0, y0, x1, y1"`
	Text            string    `json:"text,omitempty" jsonschema:"to type; or keys such as ctrl+s, to press or to hold during a click"`
	Key             string    `json:"key,omitempty"`
	Repeat          int       `json:"repeat,omitempty"`
	Duration        *float64  `json:"duration,omitempty" jsonschema:"seconds"`
	ScrollDirection string    `json:"scroll_direction,omitempty"`
	ScrollAmount    *int      `json:"scroll_amount,omitempty"`

	X       *float64 `json:"x,omitempty"`
	Y       *float64 `json:"y,omitempty"`
	Button  string   `json:"button,omitempty"`
	Keys    []string `json:"keys,omitempty"`
	Path    []point  `json:"path,omitempty"`
	ScrollX float64  `json:"scroll_x,omitempty"`
	ScrollY float64  `json:"scroll_y,omitempty"`
	MS      *float64 `json:"ms,omitempty"`
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// UnmarshalJSON also reads [x, y], as some of OpenAI's models write a path.
func (p *point) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &[2]*float64{&p.X, &p.Y})
	}
	type members point
	return json.Unmarshal(data, (*members)(p))
}

func (p point) target() ui.Target { return ui.Target{X: new(pixel(p.X)), Y: new(pixel(p.Y))} }

// pixel keeps a huge number off the screen, where converting it might not.
func pixel(v float64) int { return int(math.Round(min(max(v, -1e9), 1e9))) }

func (a action) name() string { return cmp.Or(a.Action, a.Type) }

// pairOf returns the zero target for a missing pair.
func pairOf(name string, pair []float64) (ui.Target, error) {
	switch len(pair) {
	case 0:
		return ui.Target{}, nil
	case 2:
		return point{pair[0], pair[1]}.target(), nil
	}
	return ui.Target{}, fmt.Errorf("%s must be [x, y]", name)
}

// place is the zero target if the action is for where the pointer is.
func (a action) place() (ui.Target, error) {
	switch {
	case (a.X == nil) != (a.Y == nil):
		return ui.Target{}, errors.New("give both x and y")
	case a.X != nil:
		return point{*a.X, *a.Y}.target(), nil
	}
	return pairOf("coordinate", a.Coordinate)
}

func (a action) modifiers() (desk.Chord, error) {
	return desk.ParseModifiers(append([]string{a.Text, a.Key}, a.Keys...))
}

func (a action) button() (desk.Button, error) {
	name := a.Button
	if side, isClick := strings.CutSuffix(a.name(), "_click"); isClick && side != "double" && side != "triple" {
		name = side
	}
	return desk.ParseButton(strings.Replace(name, "wheel", "middle", 1))
}

// chords reads OpenAI's keys as one chord. It writes a letter's key in upper case, and means no Shift by that.
func (a action) chords() ([]desk.Chord, error) {
	if a.Keys == nil {
		return desk.ParseKeys(cmp.Or(a.Text, a.Key))
	}
	var chord desk.Chord
	for _, name := range a.Keys {
		if utf8.RuneCountInString(name) == 1 {
			name = strings.ToLower(name)
		}
		parsed, err := desk.ParseKeys(name)
		if err != nil {
			return nil, err
		}
		for _, each := range parsed {
			chord = append(chord, each...)
		}
	}
	if chord == nil {
		return nil, errors.New("keys is empty")
	}
	return []desk.Chord{chord}, nil
}

// path begins with the zero target in Anthropic's first version, which drags from the pointer.
func (a action) path() (path []ui.Target, err error) {
	for _, p := range a.Path {
		path = append(path, p.target())
	}
	if path == nil && a.Coordinate != nil {
		start, startErr := pairOf("start_coordinate", a.StartCoordinate)
		end, endErr := pairOf("coordinate", a.Coordinate)
		path, err = []ui.Target{start, end}, errors.Join(startErr, endErr)
	}
	if len(path) < 2 || len(path) > 1000 {
		return nil, errors.New("a drag needs start_coordinate and coordinate, or a path of 2 to 1,000 points")
	}
	return path, err
}

// notches are to the right and down.
func (a action) notches() (by image.Point, err error) {
	fromPixels := func(v float64) int { return pixel(math.Copysign(math.Ceil(math.Abs(v)/pixelsPerNotch), v)) }
	by = image.Pt(fromPixels(a.ScrollX), fromPixels(a.ScrollY))
	if a.Action != "" || a.ScrollDirection != "" {
		unit, known := map[string]image.Point{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[a.ScrollDirection]
		if !known || a.ScrollAmount == nil || *a.ScrollAmount < 0 {
			return by, errors.New("scroll needs a scroll_direction (up, down, left or right) and a scroll_amount of 0 or more")
		}
		by = unit.Mul(*a.ScrollAmount)
	}
	const most = 200
	if max(by.X, -by.X, by.Y, -by.Y) > most {
		return by, fmt.Errorf("one action turns the wheel by %d notches at most, which count as %d pixels", most, most*pixelsPerNotch)
	}
	return by, nil
}

func (a action) duration() (time.Duration, error) {
	seconds := usualWait.Seconds()
	if a.Duration != nil {
		seconds = *a.Duration
	} else if a.MS != nil {
		seconds = *a.MS / 1000
	}
	if seconds < 0 || seconds > maxDuration.Seconds() {
		return 0, fmt.Errorf("duration must be from 0 to %.0f seconds", maxDuration.Seconds())
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

func (a action) region() (image.Rectangle, error) {
	if r := a.Region; len(r) == 4 && pixel(r[0]) < pixel(r[2]) && pixel(r[1]) < pixel(r[3]) {
		return image.Rect(pixel(r[0]), pixel(r[1]), pixel(r[2]), pixel(r[3])), nil
	}
	return image.Rectangle{}, errors.New("region must be [x0, y0, x1, y1], from the top left to the bottom right")
}
