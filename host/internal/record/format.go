// Package record writes down what happens in each session, and reads it back.
// docs/recordings.md describes the format.
package record

import (
	"encoding/json"
	"time"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// Version is the version of the format. It changes only when an older host would misread a recording.
const Version = 1

// The files of a recording's folder.
const (
	infoFile    = "recording.json"
	callsFile   = "calls.jsonl"
	picturesDir = "pictures"
	lockFile    = ".lock" // held by the host that writes the recording
)

// Hidden stands in a recording where a password or a secret was, or may have been.
const Hidden = "[not recorded]"

// Info is the summary of a recording. Its counts lag by up to a second while it is live.
type Info struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Owner   string    `json:"owner"`
	Session string    `json:"session"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Reason  string    `json:"reason,omitempty"` // why it ended
	// Lost says that the session ended against its owner's will: it was swept or evicted, or its desktop died.
	Lost bool `json:"lost,omitempty"`

	Steps    int   `json:"steps"`
	Failures int   `json:"failures"`
	Bytes    int64 `json:"bytes"`
}

// Live reports whether a host is still writing the recording.
func (i Info) Live() bool { return i.Ended.IsZero() }

// Kind is what a step, or another line of calls.jsonl, tells of.
type Kind string

// The kinds of step.
const (
	Call     Kind = "call"
	Task     Kind = "task"  // the words of a task
	Model    Kind = "model" // what its model said
	TakeOver Kind = "take_over"
	HandBack Kind = "hand_back"
	End      Kind = "end" // why the session ended
)

// The kinds of line that add to a step.
const (
	startLine  Kind = "start"  // a call has begun; its own line follows when it ends
	screenLine Kind = "screen" // the screen after a step
)

// Outcomes that a step has beside those of router.Outcome.
const (
	// Running is the outcome of a call that has not ended.
	Running = "running"
	// Interrupted is that of a call which was running when the recording stopped.
	Interrupted = "interrupted"
	// Succeeded is the outcome of a call that did what it was asked to.
	Succeeded = "success"
)

// Step is one call, or another thing that happened in a session.
type Step struct {
	Kind   Kind      `json:"kind"`
	Number int       `json:"step"`             // from 1, in the order of their start
	Parent int       `json:"parent,omitempty"` // the step of the batch or the task that it is a part of
	Time   time.Time `json:"time"`

	// Of a call.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Outcome   string          `json:"outcome,omitempty"`
	Seconds   float64         `json:"seconds,omitempty"`
	Caller    *Caller         `json:"caller,omitempty"`
	Traits    Traits          `json:"traits,omitzero"`
	Target    *tool.Target    `json:"target,omitempty"`
	Drop      *tool.Target    `json:"drop,omitempty"`     // where a drag ended
	Pictures  []Picture       `json:"pictures,omitempty"` // of its result

	// Text is a call's result, the words of a task or a model, or the reason for the end.
	Text string `json:"text,omitempty"`
	By   string `json:"by,omitempty"` // who took over
}

// Failed reports whether the step is a call that ended without success.
func (s Step) Failed() bool { return failed(s.Outcome) }

func failed(outcome string) bool { return outcome != "" && outcome != Running && outcome != Succeeded }

// Caller is who made a call, within the recording's owner and session.
type Caller struct {
	Via     string `json:"via"` // mcp, command, ufo or replay
	Agent   string `json:"agent,omitempty"`
	Process string `json:"process,omitempty"`
	Root    string `json:"root,omitempty"`
}

// Traits is what a replay needs to know of a call's tool. See manifest.Tool.
type Traits struct {
	Typed     string `json:"typed,omitempty"`
	Keys      bool   `json:"keys,omitempty"` // what is typed is the names of keys
	Targeted  bool   `json:"targeted,omitempty"`
	InWindow  bool   `json:"in_window,omitempty"`
	Waits     bool   `json:"waits,omitempty"`
	Delegates bool   `json:"delegates,omitempty"`
}

// Picture is a file in the recording's pictures. A target's point is in the pixels of a screen's picture.
type Picture struct {
	Name   string `json:"name"` // of its content, so equal pictures are one file
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
}

// line is one line of calls.jsonl: a step, or an addition to the step with that number.
type line struct {
	Step
	Start  *Step    `json:"start,omitempty"`
	Screen *Picture `json:"screen,omitempty"`
}
