package console

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

const (
	keptSteps = 200
	maxError  = 600 // bytes of a failure's text

	// A session is failing if its last call failed, or failingAt of its last recentCalls did.
	failingAt, recentCalls = 3, 10
)

// A summary is a session at a glance.
type summary struct {
	session.Info
	Hindrance session.Hindrance `json:"hindrance,omitzero"`
	Steps     int               `json:"steps"`
	Failures  int               `json:"failures"`
	Failing   bool              `json:"failing"`
	LastError string            `json:"last_error,omitempty"`
	Held      []string          `json:"held,omitempty"` // the tools whose calls wait for a hand-back
	EndedAt   float64           `json:"ended_at,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	Died      bool              `json:"died,omitempty"`
	Recording string            `json:"recording,omitempty"`
}

// A history is what the journal knows of one session. It outlasts the session.
type history struct {
	id   session.ID
	born float64

	// Guarded by the journal's lock.
	session  *session.Session // nil once it has ended
	summary  summary
	steps    []step // the last ones, by number
	revision int
	recent   uint // one bit for each of the last calls, set if it failed; the newest is the lowest
	watchers map[chan<- struct{}]struct{}
}

// put adds a step that has no number, or replaces the one with its number. It returns the number.
func (h *history) put(s step) int {
	if s.Number == 0 {
		h.summary.Steps++
		s.Number = h.summary.Steps
	}
	h.revision++
	s.revision = h.revision
	if i := slices.IndexFunc(h.steps, func(old step) bool { return old.Number == s.Number }); i >= 0 {
		h.steps[i] = s
	} else {
		h.steps = append(h.steps, s)
	}
	if len(h.steps) > keptSteps { // a long task stays while it runs
		oldest := max(0, slices.IndexFunc(h.steps, func(old step) bool { return old.Outcome != router.Running }))
		h.steps = slices.Delete(h.steps, oldest, oldest+1)
	}
	h.count(s)
	h.changed()
	return s.Number
}

func (h *history) count(s step) {
	switch s.Outcome {
	case router.Running:
	case router.Succeeded:
		h.recent <<= 1
	case router.Cancelled: // somebody's wish, and no sign of trouble
		h.summary.Failures++
	default:
		h.summary.Failures++
		h.summary.LastError = cmp.Or(s.Error, h.summary.LastError) // a batch has none but its step's
		h.recent = h.recent<<1 | 1
	}
	h.summary.Failing = h.recent&1 == 1 || bits.OnesCount(h.recent%(1<<recentCalls)) >= failingAt
}

// since returns the steps that have changed after a revision.
func (h *history) since(revision int) []step {
	return slices.DeleteFunc(slices.Clone(h.steps), func(s step) bool { return s.revision <= revision })
}

func (h *history) changed() {
	for watcher := range h.watchers {
		nudge(watcher)
	}
}

func (h *history) summarize() summary {
	s := h.summary
	if h.session == nil {
		return s
	}
	s.Info, s.Hindrance = h.session.Info(), h.session.Hindrance()
	s.Hindrance.Text = shorten(s.Hindrance.Text, maxError)
	for _, call := range h.steps {
		if s.TakenOver && call.onDesktop && call.Outcome == router.Running {
			s.Held = append(s.Held, call.Tool)
		}
	}
	return s
}

// end keeps the summary, and lets go of the session, which has ended.
func (h *history) end() {
	s, reason := h.summarize(), h.session.Err()
	s.HasDesktop, s.TakenOver, s.ActiveTasks = false, false, 0
	if s.Hindrance.Kind != "failed" {
		s.Hindrance = session.Hindrance{}
	}
	s.EndedAt, s.Reason, s.Died = seconds(time.Now()), shorten(session.Why(reason), maxError), errors.Is(reason, session.ErrDesktopDied)
	h.summary, h.session = s, nil
	h.changed()
}
