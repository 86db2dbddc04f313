package console

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/record"
)

const (
	// stepsEvery gathers the calls of a busy agent into fewer messages.
	stepsEvery = 50 * time.Millisecond
	// followEvery is how often a live recording is looked at.
	followEvery = 200 * time.Millisecond
	// stepsAtOnce keeps a long recording from holding up the socket's other messages.
	stepsAtOnce = 500
	// flushTime is how long a slow disk is waited for, before the journal stands in.
	flushTime = 5 * time.Second
)

// A report sends a page one session's state and steps as they change, and the details that it asks for.
// The steps are the recording's. The journal's stand in where there is none, and go on where it has stopped.
type report struct {
	console   *Console
	socket    *socket
	history   *history          // nil if the journal does not know the session
	recording *record.Recording // nil if there is none, or none yet

	tried    bool // to open the recording
	revision int  // of the history, as far as it has been sent
	last     summary
}

func (r *report) run(ctx context.Context, changed <-chan struct{}, asked <-chan int) {
	for due := time.After(0); ; {
		select {
		case number := <-asked:
			r.sendDetail(number)
			continue
		case <-changed:
			pause(ctx, stepsEvery)
		case <-due:
		case <-ctx.Done():
			return
		}
		r.update(ctx)
		due = time.After(followEvery)
	}
}

func (r *report) update(ctx context.Context) {
	var now summary
	var steps []step
	if r.history != nil {
		now, steps, r.revision = r.console.journal.read(r.history, r.revision)
	}
	if r.recording == nil && now.Recording != "" && !r.tried {
		r.open(ctx, now.Recording)
	}
	var rows []record.Row
	if r.recording == nil {
		now.Recording = ""
	} else if rows, steps = r.follow(), r.afterRecording(steps); r.history == nil {
		now = summaryOf(r.recording.Info())
	}
	if r.recording != nil { // which has steps that are no calls
		now.Steps = max(now.Steps, len(r.recording.Rows()))
	}
	if !reflect.DeepEqual(now, r.last) { // first, since it names the recording
		r.socket.send("session", now)
		r.last = now
	}
	r.sendRows(rows)
	r.sendSteps(steps)
}

func (r *report) open(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, flushTime)
	defer cancel()
	r.console.recorder.Flush(ctx) // its folder may not be there yet
	recording, err := r.console.openRecording(r.socket.who.rights, id)
	if r.tried = true; err == nil {
		r.recording = recording
	} else if !errors.Is(err, record.ErrNotFound) {
		r.socket.send("notice", "The recording cannot be read: "+shorten(err.Error(), maxError)+".")
	}
}

// follow returns the recording's rows that the page lacks.
func (r *report) follow() (changed []record.Row) {
	if r.last.Recording == "" {
		return r.recording.Rows()
	}
	if r.recording.Info().Live() {
		changed, _ = r.recording.Refresh() // the page keeps what it has of one that has been damaged or deleted
	}
	return changed
}

// afterRecording returns those of the journal's steps that came after the recording's end, numbered on from it.
func (r *report) afterRecording(steps []step) []step {
	info, rows := r.recording.Info(), r.recording.Rows()
	if info.Live() {
		return nil
	}
	steps = slices.DeleteFunc(steps, func(s step) bool { return s.Started <= seconds(info.Ended) })
	for i := 0; i < len(steps) && len(rows) > 0; i++ {
		steps[i].Number += rows[len(rows)-1].Number
	}
	return steps
}

func (r *report) sendRows(rows []record.Row) {
	for some := range slices.Chunk(rows, stepsAtOnce) {
		steps := make([]step, len(some))
		for i, row := range some {
			steps[i] = stepOfRow(r.recording, row)
		}
		r.sendSteps(steps)
	}
}

func (r *report) sendSteps(steps []step) {
	if len(steps) > 0 {
		r.socket.send("steps", steps)
	}
}

func (r *report) sendDetail(number int) {
	d, err := detail{}, record.ErrNotFound
	if r.recording != nil {
		d, err = detailOf(r.recording, number, r.console.seesScreens(r.socket.who.rights))
	}
	if err != nil {
		d = detail{Number: number, Facts: [][2]string{}, Result: "This step cannot be read. The recording may have been deleted."}
	}
	r.socket.send("detail", d)
}
