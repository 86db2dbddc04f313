package uia

import (
	"context"
	"sync"

	"github.com/deskhost/deskhost/internal/win32"
)

// A program is the process behind some elements. It gets one call at a time, so that calls do not pile up
// at one that is frozen. Releasing an element is a call too, and Wine deadlocks if that overlaps another.
type program struct {
	turn chan struct{}

	// Guarded by programs.
	window  win32.HWND     // the last that was asked for
	garbage []win32.Object // to be released at the next turn
}

var programs = struct {
	sync.Mutex
	byPID map[int]*program
}{byPID: map[int]*program{}}

// programOf returns a window's program, and lets go of the others whose window has closed.
func programOf(w win32.HWND) *program {
	pid := w.PID()
	programs.Lock()
	defer programs.Unlock()
	for other, p := range programs.byPID {
		if other != pid && !p.window.Exists() {
			delete(programs.byPID, other)
			p.window = 0
			go p.clear()
		}
	}
	p := programs.byPID[pid]
	if p == nil {
		p = &program{turn: make(chan struct{}, 1)}
		programs.byPID[pid] = p
	}
	p.window = w
	return p
}

// take waits for the program's turn, and first releases what has been discarded.
func (p *program) take(ctx context.Context) (done func(), err error) {
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	programs.Lock()
	garbage := p.garbage
	p.garbage = nil
	programs.Unlock()
	for _, object := range garbage {
		object.Release()
	}
	return func() { <-p.turn }, nil
}

func (p *program) clear() {
	done, _ := p.take(context.Background())
	done()
}

func (p *program) discard(object win32.Object) {
	programs.Lock()
	defer programs.Unlock()
	if p.garbage = append(p.garbage, object); p.window == 0 && len(p.garbage) == 1 { // it will have no next turn
		go p.clear()
	}
}
