package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

// keptEnded is how many ended sessions of one token are remembered.
const keptEnded = 50

// A runningCall has no history until its session exists, which the call itself may bring about.
type runningCall struct {
	step    step
	id      session.ID
	history *history
}

// journal follows the sessions and their calls in memory, whether or not they are recorded.
type journal struct {
	sessions *session.Manager
	recorder *record.Recorder // may be nil

	mu      sync.Mutex // taken before the session manager's and the recorder's
	live    map[*session.Session]*history
	ended   []*history // oldest first
	running map[uint64]*runningCall
}

func newJournal(sessions *session.Manager, recorder *record.Recorder) *journal {
	return &journal{sessions: sessions, recorder: recorder, live: map[*session.Session]*history{}, running: map[uint64]*runningCall{}}
}

// follow returns the history of s, or nil if s is nil or has ended unseen. The caller holds the lock.
func (j *journal) follow(s *session.Session) *history {
	if s == nil || j.live[s] != nil || s.Err() != nil {
		return j.live[s]
	}
	h := &history{id: s.ID, born: s.Info().CreatedAt, session: s, watchers: map[chan<- struct{}]struct{}{}}
	j.live[s] = h
	for _, id := range slices.Sorted(maps.Keys(j.running)) {
		if call := j.running[id]; call.history == nil && call.id == s.ID {
			j.note(call, h)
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
	h.end()

	j.ended = append(j.ended, h)
	owned := slices.DeleteFunc(slices.Clone(j.ended), func(old *history) bool { return old.id.Owner != h.id.Owner })
	if len(owned) > keptEnded {
		j.ended = slices.DeleteFunc(j.ended, func(old *history) bool { return old == owned[0] })
	}
}

func (j *journal) observe(e router.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	call := cmp.Or(j.running[e.Call], &runningCall{id: e.Session})
	h := call.history
	if h == nil {
		h = j.follow(j.sessions.Find(e.Session))
	}
	number := call.step.Number
	call.step = stepOfEvent(e)
	call.step.Number = number
	if parent := j.running[e.Parent]; parent != nil && parent.history == h {
		call.step.Parent = parent.step.Number
	}
	if h != nil {
		j.note(call, h)
	}
	if e.Outcome == router.Running {
		j.running[e.Call] = call
	} else {
		delete(j.running, e.Call)
	}
}

// note puts a call, as it is now, into its session's history. The caller holds the lock.
func (j *journal) note(call *runningCall, h *history) {
	call.history, call.step.Number = h, h.put(call.step)
	if j.recorder != nil && h.session != nil && h.summary.Recording == "" {
		h.summary.Recording = j.recorder.IDOf(h.id)
	}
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

// find returns the history of the session at a place, or nil. One that is not seen looks like none.
func (j *journal) find(seen func(session.ID) bool, at place) *history {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, h := range slices.Backward(j.all()) {
		found := h.summary.Recording == at.Recording
		if at.Recording == "" {
			found = h.id == session.ID{Owner: at.Owner, Name: at.ID} && (at.Born == 0 || at.Born == h.born)
		}
		if found && seen(h.id) {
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

// read returns h's summary, the steps that have changed after a revision, and the present revision.
func (j *journal) read(h *history, revision int) (summary, []step, int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return h.summarize(), h.since(revision), h.revision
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
