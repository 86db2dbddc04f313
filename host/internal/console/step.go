package console

import (
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// A step is a row of the page's list. Times are in seconds.
type step struct {
	Number    int            `json:"number"` // from 1; 0 while it runs
	Tool      string         `json:"tool"`
	Started   float64        `json:"started"`
	Duration  float64        `json:"duration"`
	Outcome   router.Outcome `json:"outcome"`
	Error     string         `json:"error,omitempty"`
	Nested    bool           `json:"nested,omitempty"` // within a batch or a task
	OnDesktop bool           `json:"on_desktop,omitempty"`
	Points    []point        `json:"points,omitempty"`
}

// A point is in the pixels of a screenshot.
type point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// pointsOf returns where an action was aimed.
func pointsOf(targets ...*tool.Target) (points []point) {
	for _, t := range targets {
		if t != nil && t.X != nil && t.Y != nil {
			points = append(points, point{*t.X, *t.Y})
		}
	}
	return points
}

// failed leaves out a call that somebody cancelled.
func (s step) failed() bool { return s.Outcome != router.Succeeded && s.Outcome != router.Cancelled }

func stepOfEvent(e router.Event) step {
	s := step{Tool: e.Tool, Started: seconds(e.Started), Duration: e.Duration.Seconds(), Outcome: e.Outcome, Nested: e.Parent != 0, OnDesktop: e.OnDesktop}
	if e.Result == nil {
		return s
	}
	if s.Points = pointsOf(e.Result.Targets()); e.Result.IsError {
		text, _ := e.Result.Split()
		s.Error = shorten(text, maxError)
	}
	return s
}
