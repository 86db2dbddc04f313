package desk

import (
	"image"
	"slices"
	"sync"
)

// keptClicks bounds what a reader who lags is told.
const keptClicks = 16

// A Click is the press of a button.
type Click struct {
	At     image.Point
	Button Button
}

// A ClickLog keeps the latest clicks for any number of readers. The zero value is empty.
type ClickLog struct {
	mu      sync.Mutex
	recent  []Click
	count   uint64
	clicked chan struct{} // closed by the next click
}

// Add records a click.
func (l *ClickLog) Add(c Click) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = append(l.recent[max(0, len(l.recent)+1-keptClicks):], c)
	l.count++
	if l.clicked != nil {
		close(l.clicked)
		l.clicked = nil
	}
}

// Since returns the clicks after the first seen ones, the count of all, and a channel that the next one closes.
func (l *ClickLog) Since(seen uint64) (clicks []Click, count uint64, clicked <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clicked == nil {
		l.clicked = make(chan struct{})
	}
	fresh := min(l.count-min(seen, l.count), uint64(len(l.recent)))
	return slices.Clone(l.recent[len(l.recent)-int(fresh):]), l.count, l.clicked
}
