package console

import (
	"context"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

const (
	// inputTime bounds one delivery, which may have to start the plugin, or wait for a paste or a stalled application.
	inputTime = 45 * time.Second
	// maxQueued bounds, roughly in bytes, the input that waits for a slow desktop.
	maxQueued = 4 << 20
	eventCost = 128
)

// An event is something that the person did, as the viewer plugin takes it. It is never logged.
type event struct {
	Type   string `json:"type"`
	X      int    `json:"x,omitempty"`
	Y      int    `json:"y,omitempty"`
	Button int    `json:"button,omitempty"`
	DX     int    `json:"dx,omitempty"`
	DY     int    `json:"dy,omitempty"`
	Key    string `json:"key,omitempty"`
	Text   string `json:"text,omitempty"`
}

// A driver carries out one page's requests to take over, its input and its hand-back, strictly in order.
// They are queued, so that a slow desktop holds up neither the frames nor the news that the page has closed.
type driver struct {
	console *Console
	viewer  router.Viewer
	socket  *socket
	session *session.Session
	changed chan struct{} // nudged when control changes hands
	wake    chan struct{}

	handBack func() // set while the page has the desktop; run's own

	mu     sync.Mutex
	queue  []request
	queued int
}

// enqueue reports false if too much is waiting.
func (d *driver) enqueue(r request) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if last := len(d.queue) - 1; last < 0 || r.Type != "input" || d.queue[last].Type != "input" {
		d.queue = append(d.queue, request{Type: r.Type})
		d.queued += eventCost + len(r.Type)
	}
	batch := &d.queue[len(d.queue)-1]
	for _, e := range r.Events {
		if last := len(batch.Events) - 1; last >= 0 && e.Type == "move" && batch.Events[last].Type == "move" {
			batch.Events[last] = e // only the newest position matters
			continue
		}
		batch.Events = append(batch.Events, e)
		d.queued += eventCost + len(e.Type) + len(e.Key) + len(e.Text)
	}
	nudge(d.wake)
	return d.queued <= maxQueued
}

func (d *driver) take() (queue []request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	queue, d.queue, d.queued = d.queue, nil, 0
	return queue
}

// run hands the desktop back when ctx ends, after the input that had arrived by then.
func (d *driver) run(ctx context.Context) {
	defer d.release()
	for open := true; open; {
		select {
		case <-d.wake:
		case <-ctx.Done():
			open = false
		}
		for _, r := range d.take() {
			switch {
			case r.Type == "take" && open:
				d.takeOver(ctx)
			case r.Type == "release":
				d.release()
			case r.Type == "input" && d.handBack != nil && len(r.Events) > 0:
				d.deliver(r.Events)
			}
		}
	}
}

func (d *driver) takeOver(ctx context.Context) {
	var err error
	if d.handBack == nil {
		if d.handBack, err = d.viewer.TakeOver(ctx); err == nil {
			d.log("taken over")
			d.deliver([]event{{Type: "release"}, {Type: "focus"}}) // the agent may have left a button down
		}
	}
	if err != nil {
		d.socket.send("notice", "Not taken over: "+err.Error()+".")
	}
	d.announce()
}

func (d *driver) release() {
	if d.handBack == nil {
		return
	}
	d.deliver([]event{{Type: "finish"}}) // the agent must find no key held down, and no paste on the clipboard
	d.handBack()
	d.handBack = nil
	d.log("handed back")
	d.announce()
}

// deliver outlasts the page, so that no input is cut off half way or arrives after the hand-back.
func (d *driver) deliver(events []event) {
	ctx, cancel := context.WithTimeout(context.Background(), inputTime)
	defer cancel()
	_, err := d.viewer.Call(ctx, "input", map[string]any{"events": events})
	if err != nil && d.session.Err() == nil {
		d.socket.send("notice", "Check your input on the desktop: "+shorten(err.Error(), maxError)+".")
	}
}

func (d *driver) announce() {
	d.socket.send("control", d.handBack != nil)
	nudge(d.changed)
}

func (d *driver) log(what string) {
	d.console.log.Info(what, "session", d.session.ID.Name, "owner", d.session.ID.Owner, "by", d.socket.who.name())
}
