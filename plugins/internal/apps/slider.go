package apps

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// sliderDriver moves a page's slider with keys. A number that is set through the tree may change
// only what the tree says, and never reach the page's script.
func sliderDriver() act.Driver {
	return act.Driver{
		Handles: func(e *act.Element) bool {
			return e.Traits().Scripted && !e.IsEditable() && e.Node.Is(desk.RoleSlider, desk.RoleSpinButton)
		},
		SetValue: setSlider,
	}
}

const (
	// manySteps is where larger steps are tried, and mostSteps the most that are taken at a time.
	manySteps, mostSteps = 30, 500
	// maxRounds bounds the corrections for keys that a page has dropped.
	maxRounds = 12
)

// A slider is one attempt to set a number.
type slider struct {
	session *act.Session
	*act.Element
	want, at float64
}

func setSlider(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	want, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(want) || math.IsInf(want, 0) {
		return "", fmt.Errorf("%s takes a number", e)
	}
	if err := act.CheckRange(ctx, e, want); err != nil {
		return "", err
	}
	sl := &slider{session: s, Element: e, want: want}
	holds := func() (string, bool, error) {
		err := sl.read(ctx)
		return sl.text(), sl.arrived(), err
	}
	if _, ok, err := holds(); ok || err != nil {
		return sl.text(), err
	}
	if err := s.Focus(ctx, e); err != nil {
		return "", err
	}
	if err := sl.move(ctx); err != nil {
		return "", err
	}
	if !sl.arrived() {
		return "", fmt.Errorf("%s did not take %g: it is at %s", e, want, sl.text())
	}
	return sl.text(), act.Confirm(ctx, e, holds)
}

func (sl *slider) text() string { return strconv.FormatFloat(sl.at, 'g', 7, 64) }

func (sl *slider) arrived() bool { return math.Abs(sl.at-sl.want) <= 1e-6*max(1, math.Abs(sl.want)) }

func (sl *slider) read(ctx context.Context) (err error) {
	sl.at, err = sl.Controls().Number(ctx, sl.Node)
	return sl.Explain(err)
}

func (sl *slider) move(ctx context.Context) error {
	if sl.Node.Attributes["tag"] == "input" {
		if err := sl.Controls().SetNumber(ctx, sl.Node, sl.want); err != nil && !errors.Is(err, desk.ErrUnsupported) {
			return sl.Explain(err)
		}
		if err := sl.await(ctx, sl.want); err != nil || sl.arrived() && !sl.Traits().SilentNumbers {
			return err
		}
		if sl.arrived() { // a step away and back tells the page
			if moved, err := sl.press(ctx, "Down", 1, 0); err != nil {
				return err
			} else if moved == 0 {
				if _, err := sl.press(ctx, "Up", 1, 0); err != nil {
					return err
				}
			}
		}
	}
	// Up and Down mean the same in either direction of writing, but not every slider takes them.
	for _, keys := range [][2]string{{"Up", "Down"}, {"Right", "Left"}} {
		if moved, err := sl.step(ctx, keys, true); moved || err != nil {
			return err
		}
	}
	return nil
}

// step goes as near as a pair of keys leads, and reports whether they move the slider at all.
func (sl *slider) step(ctx context.Context, keys [2]string, tryPages bool) (bool, error) {
	if sl.arrived() {
		return true, nil
	}
	more, less := keys[0], keys[1]
	if sl.want < sl.at {
		more, less = less, more
	}
	size, err := sl.press(ctx, more, 1, 0) // what one press of more adds
	if size == 0 || err != nil {
		return false, err
	}
	if tryPages && math.Abs((sl.want-sl.at)/size) > manySteps {
		if _, err := sl.step(ctx, [2]string{"Page_Up", "Page_Down"}, false); err != nil {
			return true, err
		}
	}
	for range maxRounds {
		key, count := more, int(max(-mostSteps, min(math.Round((sl.want-sl.at)/size), mostSteps)))
		if count == 0 {
			break
		}
		expected := float64(count) * size
		if count < 0 {
			key, count = less, -count
		}
		if moved, err := sl.press(ctx, key, count, expected); moved == 0 || err != nil {
			return true, err
		}
	}
	return true, nil
}

// press returns how far the slider has moved. expected is 0 if that is not known.
func (sl *slider) press(ctx context.Context, key string, count int, expected float64) (float64, error) {
	from, goal := sl.at, math.NaN()
	if expected != 0 {
		goal = from + expected
	}
	if err := sl.session.PressKeys(ctx, strings.Repeat(key+" ", count)); err != nil {
		return 0, err
	}
	err := sl.await(ctx, goal)
	return sl.at - from, err
}

// await returns once the slider is at a goal, or has come to rest elsewhere. Any move meets a goal that is NaN.
func (sl *slider) await(ctx context.Context, goal float64) error {
	restTime := 2 * sl.Traits().Lag // a page may draw itself anew for each key
	if math.IsNaN(goal) {
		restTime = sl.Traits().Lag / 2
	}
	from, since := sl.at, time.Now()
	_, err := until.True(ctx, 6*act.EffectTimeout, func() (bool, error) {
		last := sl.at
		err := sl.read(ctx)
		if sl.at != last {
			since = time.Now()
		}
		isThere := math.Abs(sl.at-goal) < 1e-6 || math.IsNaN(goal) && sl.at != from
		return isThere || time.Since(since) > restTime, err
	})
	return err
}
