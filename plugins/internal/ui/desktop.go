// Package ui turns the accessibility trees of real toolkits into one small, true picture: it lists
// a window's elements, finds the one that a tool names, acts on it, and says what changed.
//
// A window is read in two steps. A walk asks the application about its objects and gives nodes;
// presenting drops the wrappers among them and gives items, with ARIA roles, labels and refs.
// Nothing that was read is kept between calls, so no answer is stale.
//
// Points and rectangles are screen pixels, except in Target and in printed text.
package ui

import (
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Errors that callers tell apart. They come wrapped in words for the model.
var (
	ErrNoTree        = errors.New("has no accessibility tree")
	ErrNoFocus       = errors.New("no element has the keyboard focus")
	ErrMenuOpen      = errors.New("an open menu takes all input")
	ErrNotResponding = atspi.ErrNotResponding
	ErrStale         = errors.New("is stale")
	ErrUnsupported   = errors.New("not supported")
)

// Hands is real input. Clicks are preferred to a toolkit's own actions, since an action that opens
// a modal dialog leaves the application deaf to accessibility until the dialog closes.
// The functions run inside the caller's own call, so they must not take its lock.
type Hands struct {
	Click func(ctx context.Context, p image.Point) error
	// Wheel turns the wheel by notches; positive is right and down.
	Wheel func(ctx context.Context, p image.Point, dx, dy int) error
	// Press takes keys as press_keys does.
	Press func(ctx context.Context, keys string) error
	// Type sends exact text to whatever has the focus.
	Type func(ctx context.Context, text string) error
	// Paste is Type by way of the clipboard, on behalf of an element.
	Paste func(ctx context.Context, e *Element, text string) error
}

// Desktop is the elements of one display. It is safe for concurrent use.
type Desktop struct {
	display *x11.Display
	hands   Hands
	bus     atspi.Bus

	mu  sync.Mutex
	met map[*atspi.App]time.Time
}

// New connects to nothing until it is used. A caller that only reads may leave hands empty.
func New(display *x11.Display, hands Hands) *Desktop {
	return &Desktop{display: display, hands: hands, met: map[*atspi.App]time.Time{}}
}

// Close drops the connections to applications. The display stays the caller's.
func (d *Desktop) Close() { d.bus.Close() }

// firstMet is when an application was first asked about.
func (d *Desktop) firstMet(app *atspi.App) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, ok := d.met[app]; !ok {
		const most = 256 // applications come and go; forgetting one costs a short wait
		if len(d.met) >= most {
			clear(d.met)
		}
		d.met[app] = time.Now()
	}
	return d.met[app]
}

// effectTimeout bounds the wait for an application to show the effect of an action. It is spent
// only when the action fails.
const effectTimeout = 5 * time.Second

// poll asks done until it says true or fails, or the time is up. Toolkits send events for some
// changes only, so they are asked; less and less often, and never for more than half the time.
func poll(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		start := time.Now()
		if ok, err := done(); ok || err != nil {
			return ok && err == nil, err
		}
		if start.After(deadline) {
			return false, nil
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(min(max(pause, time.Since(start)), time.Until(deadline))):
		}
	}
}
