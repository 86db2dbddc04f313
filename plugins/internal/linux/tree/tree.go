// Package tree is desk.Tree for Linux: it reads windows over AT-SPI, and operates their nodes.
// Wherever toolkits differ it asks the application's profile, from package toolkit.
package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// startupGrace is how long a window that should have a tree is given to show one.
const startupGrace = 2 * time.Second

// Tree reads the windows of one desktop. It connects at its first use.
type Tree struct {
	windows desk.Windows
	screen  desk.Screen
	bus     atspi.Bus

	mu        sync.Mutex
	firstSeen map[*atspi.App]time.Time
}

// New returns the tree of a desktop's windows.
func New(windows desk.Windows, screen desk.Screen) *Tree {
	return &Tree{windows: windows, screen: screen, firstSeen: map[*atspi.App]time.Time{}}
}

// Close drops the connections to applications.
func (t *Tree) Close() { t.bus.Close() }

// IsFileChooser implements desk.Tree.
func (t *Tree) IsFileChooser(w desk.Window) bool { return toolkit.IsFileChooser(w) }

// Read implements desk.Tree.
func (t *Tree) Read(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) (*desk.Reading, error) {
	var c *controls
	var err error
	again := false
	_, _ = until.True(ctx, startupGrace, func() (bool, error) { // the last attempt stands, however it ends
		if again {
			opts.Shared = nil
			if now, gone := t.windows.Get(w.ID); gone == nil {
				w = now
			}
		}
		again = true
		c, err = t.readOnce(ctx, scene, w, walkOptions{ReadOptions: opts})
		switch {
		case errors.Is(err, desk.ErrNoTree):
			return opts.NoWait || t.IsFileChooser(w) || !usesToolkit(w.PID), nil
		case err != nil:
			return true, nil
		}
		return t.age(c.app) > startupGrace || !c.awaitsPage(), nil
	})
	if err != nil {
		return nil, err
	}
	return c.reading, nil
}

// age is the time since an application was first asked about.
func (t *Tree) age(app *atspi.App) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ok := t.firstSeen[app]; !ok {
		const most = 256 // applications come and go; forgetting one costs a short wait
		if len(t.firstSeen) >= most {
			clear(t.firstSeen)
		}
		t.firstSeen[app] = time.Now()
	}
	return time.Since(t.firstSeen[app])
}

// awaitsPage reports whether this is a browser that has not yet built its page's tree, which it only
// starts on when it is first asked.
func (c *controls) awaitsPage() bool {
	if !c.profile.LazyPages || c.profile.MayLackPage || c.reading.Interrupted != nil || c.reading.Window.Type != "normal" {
		return false
	}
	return !c.sawPage
}

// usesToolkit reports whether a process has loaded a library that would give it a tree. If it is
// not on the bus it is probably still starting, and worth a wait that xterm is not.
func usesToolkit(pid int) bool {
	loaded, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	return slices.ContainsFunc(toolkit.Libraries(), func(library string) bool { return bytes.Contains(loaded, []byte(library)) })
}

func (t *Tree) readOnce(ctx context.Context, scene *desk.Scene, w desk.Window, opts walkOptions) (*controls, error) {
	apps, err := t.bus.Apps(ctx)
	if err != nil {
		return nil, err
	}
	for _, app := range candidates(scene, apps, w) {
		c, err := t.readFrom(ctx, scene, app, w, opts)
		if err == nil {
			return c, nil
		}
		if app.PID == w.PID && !errors.Is(err, desk.ErrNoTree) {
			return nil, err
		}
	}
	return nil, desk.ErrNoTree
}

// candidates lists the applications that w may belong to. A confined application's windows state
// a process id from another namespace, so those that own no window by id are tried too.
func candidates(scene *desk.Scene, apps []*atspi.App, w desk.Window) (own []*atspi.App) {
	var strays []*atspi.App
	for _, app := range apps {
		if app.PID == w.PID {
			own = append(own, app)
		} else if !slices.ContainsFunc(scene.Windows, func(o desk.Window) bool { return o.PID == app.PID }) {
			strays = append(strays, app)
		}
	}
	if len(own) > 0 || w.Title == "" {
		return own
	}
	return strays
}

func (t *Tree) readFrom(ctx context.Context, scene *desk.Scene, app *atspi.App, w desk.Window, opts walkOptions) (*controls, error) {
	guessed := app.PID != w.PID
	if guessed && !answersPromptly(ctx, app) {
		return nil, desk.ErrNoTree
	}
	q, err := app.Open(ctx, opts.silence())
	if err != nil {
		return nil, err
	}
	defer q.Close()
	tops, err := topLevelOf(q, app, scene, w, opts.Shared)
	if err != nil {
		return nil, err
	}
	frame := tops.frameOf(w)
	if frame == nil || guessed && frame.Name != w.Title {
		return nil, desk.ErrNoTree
	}
	c := &controls{app: app, screen: t.screen, profile: toolkit.Of(frame), scale: scaleOf(frame, w)}
	c.reading = &desk.Reading{Window: w, Popups: scene.Popups, Controls: c}
	wk := newWalker(c, q, opts)
	wk.walk(frame)
	if scene.OwnsPopups(w) {
		for _, popup := range tops.frames {
			if popup.ID != frame.ID && wk.layout.FillsPopup(&popup) {
				popup.Popup = true
				wk.walk(&popup)
			}
		}
	}
	err = q.Wait()
	if err != nil && !errors.Is(err, desk.ErrNotResponding) {
		return nil, err
	}
	c.reading.Interrupted = err
	wk.finish()
	if opts.Boxes && c.profile.Correct != nil {
		return c, c.withPicture(ctx, func(picture *pixels.Frame) { c.profile.Correct(wk.layout, frame, picture) })
	}
	return c, nil
}

// answersPromptly keeps a frozen application that was only a guess from holding the caller up.
func answersPromptly(ctx context.Context, app *atspi.App) bool {
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	q, err := app.Open(ctx, atspi.Prompt)
	if err != nil {
		return false
	}
	defer q.Close()
	_, err = atspi.Get(q, atspi.Root, atspi.ChildCount())
	return err == nil
}

func spaceOf(p *toolkit.Profile) atspi.Space {
	if p.WindowCoordinates {
		return atspi.InWindow
	}
	return atspi.OnScreen
}
