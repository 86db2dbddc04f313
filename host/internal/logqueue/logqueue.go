// Package logqueue stands between the logger and stderr, so that a reader who has stopped holds up nothing.
package logqueue

import (
	"io"
	"sync"
	"time"
)

const (
	// maxQueued is how many bytes may wait, beside as many that are being written.
	maxQueued = 1 << 20
	// flushTime is how long Flush waits for the reader.
	flushTime = time.Second
)

// Queue is a writer that never blocks. Each Write is one entry, which is kept or dropped whole.
type Queue struct {
	out    io.Writer
	notice func(dropped uint64) []byte

	mu      sync.Mutex
	queued  []byte
	writing chan struct{} // closed when the goroutine has emptied the queue; nil without one
	gap     uint64        // entries dropped since the last one in queued
	dropped uint64
}

// New returns a queue for out. notice words the entry that stands in place of dropped ones.
func New(out io.Writer, notice func(dropped uint64) []byte) *Queue {
	return &Queue{out: out, notice: notice}
}

// Write queues an entry, or counts it as dropped. It never fails.
func (q *Queue) Write(entry []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.queued) >= maxQueued {
		q.gap++
		q.dropped++
		return len(entry), nil
	}
	q.queued = append(q.queued, entry...)
	if q.writing == nil {
		q.writing = make(chan struct{})
		go q.drain()
	}
	return len(entry), nil
}

func (q *Queue) drain() {
	for {
		entries, gap := q.take()
		if entries == nil {
			return
		}
		if gap > 0 {
			entries = append(entries, q.notice(gap)...)
		}
		_, _ = q.out.Write(entries) // there is nowhere else to report it
	}
}

func (q *Queue) take() (entries []byte, gap uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	entries, gap, q.queued, q.gap = q.queued, q.gap, nil, 0
	if entries == nil {
		close(q.writing)
		q.writing = nil
	}
	return entries, gap
}

// Dropped returns the number of entries dropped so far.
func (q *Queue) Dropped() uint64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.dropped
}

// Flush waits until all is written, but for a second at most.
func (q *Queue) Flush() {
	q.mu.Lock()
	writing := q.writing
	q.mu.Unlock()
	if writing == nil {
		return
	}
	select {
	case <-writing:
	case <-time.After(flushTime):
	}
}
