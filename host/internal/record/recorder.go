package record

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/secret"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// sessionlessTime is how long a recording stays open for calls that have made no session, such as refused ones.
const sessionlessTime = time.Minute

// Recorder follows the calls of a router, and keeps a recording of each session. On a call's path it
// only numbers the step and queues it. All else is done by the disk's goroutine, which no call waits for.
type Recorder struct {
	router   *router.Router
	sessions *session.Manager
	disk     *disk
	stop     context.CancelFunc
	swept    chan struct{}

	mu    sync.Mutex // guards the rest, and the tracks; never held while calling the session manager
	live  map[session.ID]*track
	calls map[uint64]place // running calls, and the host's own until their track closes, since a task may outlast its call
}

// track is the recording of one session, as the calls see it.
type track struct {
	session   session.ID
	writer    *writer
	parent    *track // of the session whose task made this one, or nil
	steps     int
	hostCalls []uint64
	lastUse   time.Time

	busy   int    // calls and screenshots under way; the recording ends after them
	ending *Step  // set once the session has ended
	lost   bool   // see Info.Lost
	camera camera // see screen.go
}

// place is where a call stands in the recordings.
type place struct {
	track *track
	step  int
}

// Start records from now on. secrets returns what no recording may hold, and is asked again now and then.
// Start is called before the first call is served.
func Start(settings config.Record, r *router.Router, sessions *session.Manager, secrets func() []secret.Secret, log hclog.Logger) *Recorder {
	rec := &Recorder{
		router: r, sessions: sessions, disk: startDisk(settings, secrets, log),
		swept: make(chan struct{}), live: map[session.ID]*track{}, calls: map[uint64]place{},
	}
	r.Observe(rec.observe)
	r.ObserveNotes(rec.note)
	r.BeforeCleanup(rec.awaitScreen)
	sessions.OnEnd(func(s *session.Session, reason error, lost bool) {
		rec.mu.Lock()
		defer rec.mu.Unlock()
		rec.end(rec.live[s.ID], session.Why(reason), lost)
	})
	var life context.Context
	life, rec.stop = context.WithCancel(context.Background())
	go rec.sweep(life)
	return rec
}

// Store returns where the recordings are.
func (r *Recorder) Store() *Store { return r.disk.store }

// IDOf returns the id of a session's live recording, or "". Its folder follows in a moment; Flush waits for it.
func (r *Recorder) IDOf(id session.ID) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.live[id]; t != nil {
		return t.writer.id
	}
	return ""
}

// Problem says why the latest recording that stopped did so. It is nil again once a later one has been written whole.
func (r *Recorder) Problem() error { return r.disk.problem() }

// Flush returns when all that has happened so far is written, or ctx ends.
func (r *Recorder) Flush(ctx context.Context) { r.disk.flush(ctx) }

// Close ends what is still being recorded. It is called after the sessions have ended.
func (r *Recorder) Close() {
	r.stop()
	<-r.swept
	r.mu.Lock()
	for _, t := range r.live {
		r.end(t, session.ErrShuttingDown.Error(), false)
	}
	r.mu.Unlock()
	r.disk.close()
}

func (r *Recorder) observe(e router.Event) {
	hasSession := r.sessions.Find(e.Session) != nil
	size := len(e.Arguments)
	e.Arguments = bytes.Clone(e.Arguments)
	if e.Result != nil {
		e.Result, size = keepable(e.Result, size, r.disk.settings.Screenshots)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	at, known := r.calls[e.Call]
	if !known {
		if at.track = r.trackFor(e, hasSession); at.track == nil {
			return
		}
		at.step = at.track.nextStep()
		at.track.busy++
	}
	t := at.track
	step := Step{Kind: Call, Number: at.step, Parent: r.parentIn(t, e.Parent), Time: e.Started}
	related := t.writers()
	r.disk.enqueue(t.writer, size, func() error { return t.writer.writeCall(step, e, related) })

	if e.Outcome == router.Running {
		r.calls[e.Call] = at
		if e.Type == "" {
			t.hostCalls = append(t.hostCalls, e.Call)
		}
		return
	}
	if e.Type != "" {
		delete(r.calls, e.Call)
	}
	if e.OnDesktop && e.Outcome != router.Refused {
		t.camera.caller = e.Caller
		r.takeScreen(t, at.step)
	}
	r.release(t)
}

// keepable copies a result, whose blocks may be in a buffer that is used again, and adds its size to size.
func keepable(result *tool.Result, size int, pictures bool) (*tool.Result, int) {
	kept := &tool.Result{IsError: result.IsError, Extra: maps.Clone(result.Extra)}
	if meta := kept.Extra["_meta"]; meta != nil {
		kept.Extra["_meta"] = bytes.Clone(meta)
	}
	for _, block := range result.Content {
		if block.Image != nil && !pictures {
			continue
		}
		block.Raw = bytes.Clone(block.Raw)
		if size += len(block.Raw) + len(block.Text); block.Image != nil {
			size += len(block.Image.Data)
		}
		kept.Content = append(kept.Content, block)
	}
	if len(kept.Content) == 0 {
		kept.Content = []tool.Content{{Text: string(result.Structured)}}
	}
	return kept, size
}

// trackFor returns the track of a call's session, opened if need be, or nil if the call is not recorded.
// The caller holds the lock.
func (r *Recorder) trackFor(e router.Event, hasSession bool) *track {
	if t := r.live[e.Session]; t != nil {
		return t
	}
	// Anyone can name any number of sessions that never come to be.
	crowded := len(r.live) >= 2*r.sessions.Max()
	if !hasSession && (e.Sessionless || crowded) {
		return nil
	}
	return r.open(e.Session, e.Parent)
}

// open begins a recording. The caller holds the lock.
func (r *Recorder) open(id session.ID, parentCall uint64) *track {
	now := time.Now().UTC()
	name := now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])
	t := &track{session: id, parent: r.calls[parentCall].track}
	t.writer = r.disk.newWriter(Info{Version: Version, ID: name, Owner: id.Owner, Session: id.Name, Started: now})
	r.live[id] = t
	return t
}

func (t *track) nextStep() int {
	t.steps, t.lastUse = t.steps+1, time.Now()
	return t.steps
}

// writers returns those whose steps may hold what is typed in this session.
func (t *track) writers() (all []*writer) {
	for ; t != nil; t = t.parent {
		all = append(all, t.writer)
	}
	return all
}

// parentIn returns the step of a call if that is in t, else 0. The caller holds the lock.
func (r *Recorder) parentIn(t *track, call uint64) int {
	if at := r.calls[call]; at.track == t {
		return at.step
	}
	return 0
}

var noteKinds = map[router.NoteKind]Kind{router.TaskGiven: Task, router.ModelSaid: Model, router.TakenOver: TakeOver, router.HandedBack: HandBack}

func (r *Recorder) note(n router.Note) {
	hasSession := r.sessions.Find(n.Session) != nil
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.live[n.Session]
	if t == nil && hasSession {
		t = r.open(n.Session, n.Parent)
	} else if t == nil {
		return
	}
	step := Step{Kind: noteKinds[n.Kind], Number: t.nextStep(), Parent: r.parentIn(t, n.Parent), Time: time.Now(), Text: n.Text, By: n.By}
	r.disk.enqueue(t.writer, len(n.Text), func() error { return t.writer.writeStep(step) })
	if n.Kind == router.HandedBack {
		r.takeScreen(t, step.Number)
	}
}

// end closes a track, which may be nil, once its calls are over. The caller holds the lock.
func (r *Recorder) end(t *track, reason string, lost bool) {
	if t == nil {
		return
	}
	delete(r.live, t.session)
	t.ending, t.lost = &Step{Kind: End, Time: time.Now(), Text: reason}, lost
	t.busy++
	r.release(t)
}

// release ends one of the things that keep a track busy. The caller holds the lock.
func (r *Recorder) release(t *track) {
	if t.busy--; t.busy > 0 || t.ending == nil {
		return
	}
	for _, call := range t.hostCalls {
		delete(r.calls, call)
	}
	last, lost := *t.ending, t.lost
	last.Number = t.nextStep()
	r.disk.enqueue(t.writer, 0, func() error { return t.writer.finish(last, lost) })
}

// sweep ends the recordings whose calls have made no session, so that no session's end will.
func (r *Recorder) sweep(life context.Context) {
	defer close(r.swept)
	ticker := time.NewTicker(sessionlessTime / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-life.Done():
			return
		}
		r.mu.Lock()
		tracks := slices.Collect(maps.Values(r.live))
		r.mu.Unlock()
		for _, t := range tracks {
			if r.sessions.Find(t.session) != nil {
				continue
			}
			r.mu.Lock()
			if t.ending == nil && t.busy == 0 && time.Since(t.lastUse) >= sessionlessTime {
				r.end(t, "these calls started no session", false)
			}
			r.mu.Unlock()
		}
	}
}

func callerOf(c router.Caller) *Caller {
	return &Caller{Via: cmp.Or(c.Via, "mcp"), Agent: c.Agent, Process: c.Process, Root: c.Root}
}
