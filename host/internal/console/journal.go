package console

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

const (
	keptSteps = 200 // of one session
	keptEnded = 50  // sessions of one token
	maxError  = 600 // bytes of a failure's text

	// A session is failing if its last call failed, or failingAt of its last recentCalls did.
	failingAt, recentCalls = 3, 10
)

// A summary is a session at a glance.
type summary struct {
	session.Info
	Hindrance session.Hindrance `json:"hindrance,omitzero"`
	Calls     int               `json:"calls"`
	Failures  int               `json:"failures"`
	Failing   bool              `json:"failing"`
	LastError string            `json:"last_error,omitempty"`
	EndedAt   float64           `json:"ended_at,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	Died      bool              `json:"died,omitempty"`
}

// A history is what the journal knows of one session. It outlasts the session.
type history struct {
	id   session.ID
	born float64

	// Guarded by the journal's lock.
	session  *session.Session // nil once it has ended
	summary  summary
	steps    []step // the last calls that have ended
	watchers map[chan<- struct{}]struct{}
}

// A runningCall has no history until its session exists, which the call itself may bring about.
type runningCall struct {
	step    step
	id      session.ID
	history *history
}

// journal follows the sessions and their calls in memory, whether or not they are recorded.
type journal struct {
	sessions *session.Manager

	mu      sync.Mutex // taken before the session manager's lock
	live    map[*session.Session]*history
	ended   []*history // oldest first
	running map[uint64]*runningCall
}

func newJournal(sessions *session.Manager) *journal {
	return &journal{sessions: sessions, live: map[*session.Session]*history{}, running: map[uint64]*runningCall{}}
}

// follow returns the history of s, or nil if s is nil or has ended unseen. The caller holds the lock.
func (j *journal) follow(s *session.Session) *history {
	if s == nil || j.live[s] != nil || s.Err() != nil {
		return j.live[s]
	}
	h := &history{id: s.ID, born: s.Info().CreatedAt, session: s, watchers: map[chan<- struct{}]struct{}{}}
	j.live[s] = h
	for _, call := range j.running {
		if call.history == nil && call.id == s.ID {
			call.history = h
		}
	}
	go func() {
		<-s.Ended()
		j.end(s)
	}()
	return h
}

func (j *journal) end(s *session.Session) {
	j.mu.Lock()
	defer j.mu.Unlock()
	h := j.live[s]
	delete(j.live, s)
	h.summary = h.summarize()
	h.summary.HasDesktop, h.summary.TakenOver, h.summary.ActiveTasks = false, false, 0
	if h.summary.Hindrance.Kind != "failed" {
		h.summary.Hindrance = session.Hindrance{}
	}
	h.summary.EndedAt, h.summary.Reason, h.summary.Died = seconds(time.Now()), shorten(s.Err().Error(), maxError), errors.Is(s.Err(), session.ErrDesktopDied)
	h.session = nil
	h.changed()

	j.ended = append(j.ended, h)
	owned := slices.DeleteFunc(slices.Clone(j.ended), func(old *history) bool { return old.id.Owner != h.id.Owner })
	if len(owned) > keptEnded {
		j.ended = slices.DeleteFunc(j.ended, func(old *history) bool { return old == owned[0] })
	}
}

func (j *journal) record(e router.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	call := cmp.Or(j.running[e.Call], &runningCall{id: e.Session})
	if call.step = stepOfEvent(e); call.history == nil {
		call.history = j.follow(j.sessions.Find(e.Session))
	}
	if e.Outcome == router.Running {
		j.running[e.Call] = call
	} else {
		delete(j.running, e.Call)
	}
	if h := call.history; h != nil {
		if e.Outcome != router.Running {
			h.add(call.step)
		}
		h.changed()
	}
}

func (h *history) add(s step) {
	h.summary.Calls++
	s.Number = h.summary.Calls
	h.steps = append(h.steps[max(0, len(h.steps)+1-keptSteps):], s)
	if s.failed() {
		h.summary.Failures++
		h.summary.LastError = cmp.Or(s.Error, h.summary.LastError) // a batch has none but its step's
	}
	recent := 0
	for _, old := range h.steps[max(0, len(h.steps)-recentCalls):] {
		if old.failed() {
			recent++
		}
	}
	h.summary.Failing = s.failed() || recent >= failingAt
}

func (h *history) changed() {
	for watcher := range h.watchers {
		nudge(watcher)
	}
}

func (h *history) summarize() summary {
	s := h.summary
	if h.session != nil {
		s.Info, s.Hindrance = h.session.Info(), h.session.Hindrance()
		s.Hindrance.Text = shorten(s.Hindrance.Text, maxError)
	}
	return s
}

// all returns every history, oldest first. The caller holds the lock.
func (j *journal) all() []*history {
	for _, s := range j.sessions.All() {
		j.follow(s)
	}
	all := slices.AppendSeq(slices.Clone(j.ended), maps.Values(j.live))
	slices.SortStableFunc(all, func(a, b *history) int {
		return cmp.Or(cmp.Compare(a.born, b.born), cmp.Compare(a.id.Name, b.id.Name), cmp.Compare(a.id.Owner, b.id.Owner))
	})
	return all
}

func (j *journal) summaries(seen func(session.ID) bool) []summary {
	j.mu.Lock()
	defer j.mu.Unlock()
	summaries := []summary{}
	for _, h := range j.all() {
		if seen(h.id) {
			summaries = append(summaries, h.summarize())
		}
	}
	return summaries
}

// find returns the history of the session that was born then, or with 0 of the newest with that id. It may be nil.
func (j *journal) find(id session.ID, born float64) *history {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, h := range slices.Backward(j.all()) {
		if h.id == id && (born == 0 || h.born == born) {
			return h
		}
	}
	return nil
}

// watch nudges changed at each change to h, until stop is called. live is nil if the session has ended.
func (j *journal) watch(h *history, changed chan<- struct{}) (live *session.Session, stop func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	h.watchers[changed] = struct{}{}
	return h.session, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(h.watchers, changed)
	}
}

// read returns h as it is now: its summary, the steps after a number, and the calls that run.
func (j *journal) read(h *history, after int) (_ summary, steps, running []step) {
	j.mu.Lock()
	defer j.mu.Unlock()
	running = []step{}
	for _, id := range slices.Sorted(maps.Keys(j.running)) {
		if call := j.running[id]; call.history == h {
			running = append(running, call.step)
		}
	}
	return h.summarize(), slices.Clone(h.steps[max(0, len(h.steps)-(h.summary.Calls-after)):]), running
}

// shorten returns a copy, which does not keep a long text in memory.
func shorten(text string, most int) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.Clone(text)
}

func nudge(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
