package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// A step is a row of the page's list. Times are in seconds.
type step struct {
	Number   int            `json:"number"` // from 1, in the order of their start
	Tool     string         `json:"tool"`   // or what happened, if it is no call
	About    string         `json:"about,omitempty"`
	Parent   int            `json:"parent,omitempty"` // the number of the batch or the task that it is a part of
	Started  float64        `json:"started"`
	Duration float64        `json:"duration"`
	Outcome  router.Outcome `json:"outcome"` // empty if it is no call
	Error    string         `json:"error,omitempty"`
	Points   []point        `json:"points,omitempty"`
	Recorded bool           `json:"recorded,omitempty"` // there is a detail

	onDesktop bool
	revision  int // the history's, when the step last changed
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

// stepOfEvent leaves out the arguments, the result and the target's name: only a recording is scrubbed of secrets.
func stepOfEvent(e router.Event) step {
	s := step{Tool: e.Tool, Started: seconds(e.Started), Duration: e.Duration.Seconds(), Outcome: e.Outcome, onDesktop: e.OnDesktop}
	if e.Result == nil {
		return s
	}
	if s.Points = pointsOf(e.Result.Targets()); e.Result.IsError {
		text, _ := e.Result.Split()
		s.Error = shorten(text, maxError)
	}
	return s
}

var kindNames = map[record.Kind]string{
	record.Task: "Task", record.Model: "Model", record.TakeOver: "Taken over", record.HandBack: "Handed back", record.End: "Session ended",
}

func stepOfRow(r *record.Recording, row record.Row) step {
	s := step{
		Number: row.Number, Tool: cmp.Or(row.Tool, kindNames[row.Kind], string(row.Kind)), About: row.Summary, Parent: row.Parent,
		Started: seconds(row.Time), Duration: row.Seconds, Outcome: router.Outcome(row.Outcome), Recorded: true,
	}
	if row.Kind == record.Call {
		s.About = shorten(aboutCall(row.Target, row.Summary), maxError)
	}
	if row.Failed() {
		// The start of a result in JSON, such as a batch's, says less than the arguments do.
		if whole, err := r.Step(row.Number); err == nil && !json.Valid([]byte(whole.Text)) {
			s.Error = shorten(whole.Text, maxError)
		}
	}
	return s
}

// aboutCall words a call's element and those of its arguments that do not repeat it. The arguments may be cut short.
func aboutCall(target *tool.Target, arguments string) string {
	parts := []string{elementOf(target)}
	members := json.NewDecoder(strings.NewReader(arguments))
	if start, _ := members.Token(); start != json.Delim('{') {
		return phrase(" · ", parts[0], arguments)
	}
	for members.More() {
		name, err := members.Token()
		if err != nil {
			break
		}
		rest := arguments[members.InputOffset():]
		var value json.RawMessage
		if members.Decode(&value) != nil {
			return phrase(" · ", append(parts, fmt.Sprint(name, " ", strings.TrimPrefix(rest, ":")))...)
		}
		var text string
		if json.Unmarshal(value, &text) != nil || target == nil || text != target.Role && text != target.Name {
			parts = append(parts, fmt.Sprint(name, " ", string(value)))
		}
	}
	return phrase(" · ", parts...)
}
