package record

import (
	"context"
	"time"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	// screenTime bounds one screenshot, which may have to start its plugin.
	screenTime = 30 * time.Second
	// screenPause keeps a run of very quick calls from spending a core on screenshots.
	screenPause = 20 * time.Millisecond
	// lastScreenTime is how long the end of a session waits for the screen after its last step.
	lastScreenTime = 2 * time.Second
)

// camera is the state of a track's screenshots. They are taken beside the calls, one at a time,
// so of several steps that end during one screenshot only the last gets the next.
type camera struct {
	caller  router.Caller // of the latest call on the desktop, whose rights they are taken with
	wanted  int           // the step that waits for its screenshot, or 0
	running bool
	taken   chan struct{} // closed when no step waits any more; nil if none does
}

// takeScreen has the screen recorded as that after a step. The caller holds the lock.
func (r *Recorder) takeScreen(t *track, step int) {
	c := &t.camera
	if !r.disk.settings.Screenshots || t.ending != nil || c.caller.Owner == "" || t.writer.stopped.Load() {
		return
	}
	if c.wanted = step; c.taken == nil {
		c.taken = make(chan struct{})
	}
	if !c.running {
		c.running = true
		t.busy++
		go r.runCamera(t)
	}
}

func (r *Recorder) runCamera(t *track) {
	c := &t.camera
	r.mu.Lock()
	defer r.mu.Unlock()
	for c.wanted != 0 {
		step, caller := c.wanted, c.caller
		c.wanted = 0
		r.mu.Unlock()
		if image := r.glance(t.session, caller); image != nil {
			r.disk.enqueue(t.writer, len(image.Data), func() error { return t.writer.writeScreen(step, *image) })
		}
		r.mu.Lock()
		if c.wanted == 0 {
			close(c.taken)
			c.taken = nil
		}
		if t.ending == nil {
			r.mu.Unlock()
			time.Sleep(screenPause)
			r.mu.Lock()
		}
	}
	c.running = false
	r.release(t)
}

// glance returns the screen, or nil if the desktop is gone, a person has it, or the caller may not see it.
func (r *Recorder) glance(id session.ID, caller router.Caller) *tool.Image {
	s := r.sessions.Find(id)
	if s == nil || s.Info().TakenOver {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), screenTime)
	defer cancel()
	image, err := r.router.Glance(ctx, caller, s)
	if err != nil {
		r.disk.log.Debug("a step has no screen", "session", id.Name, "owner", id.Owner, "error", err)
	}
	return image
}

// awaitScreen gives the screenshot after a session's last step a moment, before its desktop goes.
func (r *Recorder) awaitScreen(ctx context.Context, id session.ID) {
	var taken <-chan struct{}
	r.mu.Lock()
	if t := r.live[id]; t != nil {
		taken = t.camera.taken
	}
	r.mu.Unlock()
	if taken == nil {
		return
	}
	select {
	case <-taken:
	case <-ctx.Done():
	case <-time.After(lastScreenTime):
	}
}
