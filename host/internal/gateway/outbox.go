package gateway

import (
	"sync"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// maxBacklog is how many frames may wait for a client before notices to it are dropped.
const maxBacklog = 4096

// outbox writes frames to one client in the order in which they were posted, so progress
// precedes its result. Posting never blocks: a client that does not read stalls neither a
// plugin's other callers nor its own cancellations. It has a goroutine only while it has frames.
type outbox struct {
	write func(*mcpwire.Frame) // called for one frame at a time

	mu      sync.Mutex
	queue   []*mcpwire.Frame
	writing chan struct{} // closed when the goroutine has emptied the queue; nil without one
	closed  bool
}

// post queues a frame that must not be lost.
func (o *outbox) post(f *mcpwire.Frame) { o.enqueue(f, false) }

// offer queues a frame that a later one supersedes, unless the client is far behind.
func (o *outbox) offer(f *mcpwire.Frame) { o.enqueue(f, true) }

// enqueue reports false if the outbox is closed.
func (o *outbox) enqueue(f *mcpwire.Frame, optional bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed || optional && len(o.queue) >= maxBacklog {
		return !o.closed
	}
	o.queue = append(o.queue, f)
	if o.writing == nil {
		o.writing = make(chan struct{})
		go func() {
			for f := o.next(); f != nil; f = o.next() {
				o.write(f)
			}
		}()
	}
	return true
}

func (o *outbox) next() *mcpwire.Frame {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		close(o.writing)
		o.queue, o.writing = nil, nil
		return nil
	}
	f := o.queue[0]
	o.queue[0], o.queue = nil, o.queue[1:] // an image is freed as soon as it is written
	return f
}

// close drops what is posted from now on, and waits until the rest is written.
func (o *outbox) close() {
	o.mu.Lock()
	o.closed = true
	writing := o.writing
	o.mu.Unlock()
	if writing != nil {
		<-writing
	}
}
