//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A step is what an agent does: it acts by name, with no option, and learns the new state.

// thinking is the pause before each step, in which the applications come to rest.
const thinking = 400 * time.Millisecond

// then is two calls that make one step.
func (r result) then(next result) result {
	r.took, r.raw = r.took+next.took, slices.Concat(r.raw, next.raw)
	return r
}

// stepper takes steps, each of which returns what its reply must show. The application alone can have worked that out.
func (r *run) stepper(name string, step func(n int) (done result, shows string, err error)) contestant {
	n := 0
	return contestant{name, func() (sample, error) {
		idle(thinking)
		n++
		done, shows, err := step(n)
		if err == nil && !bytes.Contains(done.raw, []byte(shows)) {
			err = fmt.Errorf("the reply lacks %q: %s", shows, done.raw)
		}
		return sample{took: done.took, bytes: len(done.raw)}, cmp.Or(err, r.save(name+".json", done.raw))
	}}
}

// A stage is a desktop on which the host takes steps.
type stage struct {
	*server
	name string
}

// stages are the two desktops, and cua-driver on the second.
type stages struct {
	both []stage
	// lent is the screen that the second host is attached to. Its applications have the stock theme, which animates.
	lent *screen
}

func (r *run) openStages() (s *stages, err error) {
	s = new(stages)
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	own, err := r.startDesktopHost(noSpare)
	if err != nil {
		return s, err
	}
	s.both = append(s.both, stage{own, "our desktop"})
	if s.lent, err = r.openBareScreen("1280x800"); err != nil {
		return s, err
	}
	if err := s.lent.restoreAnimations(); err != nil {
		return s, err
	}
	if err := s.lent.startCua(r); err != nil {
		return s, err
	}
	attached, err := r.startDesktopHost("desktop \"attach\" {}\n", s.lent.env...)
	if err == nil {
		s.both = append(s.both, stage{attached, "attached, animated"})
	}
	return s, err
}

// restoreAnimations takes our settings for GTK out of the desktop's home.
func (s *screen) restoreAnimations() error {
	for _, entry := range s.env {
		if home, ok := strings.CutPrefix(entry, "HOME="); ok {
			return os.Remove(filepath.Join(home, ".config/gtk-3.0/settings.ini"))
		}
	}
	return errors.New("the desktop has no HOME")
}

func (s *stages) close() {
	for _, each := range s.both {
		each.close()
	}
	if s.lent != nil {
		s.lent.close()
	}
}

// launch starts a program on both.
func (s *stages) launch(argv ...string) error {
	for _, each := range s.both {
		if _, err := each.call("action__launch_app", object{"command": argv, "timeout_ms": patience.Milliseconds()}); err != nil {
			return err
		}
	}
	idle(2 * time.Second) // a program goes on starting for a while
	return nil
}

// race has the host take a step on both stages, in turn with a peer if there is one.
func (r *run) race(what string, s *stages, rounds int, step func(*server, int) (result, string, error), t target, peer ...contestant) error {
	var all []contestant
	for _, each := range s.both {
		all = append(all, r.stepper(what+", "+each.name, func(n int) (result, string, error) { return step(each.server, n) }))
	}
	outcomes, err := inTurn(r.samples(rounds), 1, append(all, peer...)...)
	if err != nil {
		return err
	}
	theirs := outcomes[len(outcomes)-1]
	for i, each := range s.both {
		if line := fmt.Sprintf("%s (%s)", what, each.name); len(peer) > 0 {
			r.report.compare(line, outcomes[i].time, theirs.time, t)
		} else {
			r.report.note(line, outcomes[i].time)
		}
	}
	if len(peer) > 0 {
		r.report.compare("Its reply", outcomes[0].size, theirs.size, noTarget)
	} else {
		r.report.note("Its reply", outcomes[0].size)
	}
	return nil
}

func onStages(measure func(*run, *stages) error) func(*run) error {
	return func(r *run) error {
		s, err := r.openStages()
		if err != nil {
			return err
		}
		defer s.close()
		return measure(r, s)
	}
}

// calculator keeps track of what galculator shows, as digits are entered and cleared.
type calculator struct{ shown string }

// next is a key that changes the display, and what that shows afterwards.
func (c *calculator) next(n int) (key, shows string) {
	if len(c.shown) == 8 {
		c.shown = ""
		return "AC", "0"
	}
	key = fmt.Sprint(1 + n%9)
	c.shown += key
	return key, c.shown
}

func buttonStep(r *run, s *stages) error {
	if err := s.launch("galculator"); err != nil {
		return err
	}
	window, err := s.lent.find("galculator")
	if err != nil {
		return err
	}
	attached := s.both[1].server
	displays := map[*server]*calculator{s.both[0].server: {}, attached: {}}
	// cua-driver's quickest click is the one by coordinates, so it is given those.
	places := map[string]object{}
	for _, key := range strings.Fields("1 2 3 4 5 6 7 8 9 AC") {
		at, err := attached.call("action__pointer", object{"op": "move", "name": key, "role": "button", "observe": "none"})
		if err != nil {
			return err
		}
		var x, y int
		if _, err := fmt.Sscanf(at.text()[strings.LastIndex(at.text(), "at ")+3:], "%d,%d", &x, &y); err != nil {
			return err
		}
		places[key] = object{"scope": "desktop", "x": x, "y": y}
	}
	peer := r.stepper(cuaName, func(n int) (result, string, error) {
		key, shows := displays[attached].next(n)
		clicked, err := s.lent.cua.call("click", places[key])
		if err != nil {
			return clicked, "", err
		}
		tree, err := s.lent.cua.call("get_window_state", object{"pid": window.pid, "window_id": window.window, "include_screenshot": false})
		return clicked.then(tree), shows, err
	})
	return r.race("Click a GTK 3 button by name", s, 30, func(host *server, n int) (result, string, error) {
		key, shows := displays[host].next(n)
		done, err := host.call(clickTool, object{"name": key, "role": "button"})
		return done, `\"` + shows + `\"`, err
	}, lowerBy(1.5), peer)
}

func menuStep(r *run, s *stages) error {
	if err := s.launch("mousepad"); err != nil {
		return err
	}
	for _, each := range s.both {
		if _, err := each.call(typeTool, object{"text": "Hello"}); err != nil {
			return err
		}
	}
	return r.race("Choose a menu item, three levels deep", s, 20, func(host *server, n int) (result, string, error) {
		if _, err := host.call("action__press_keys", object{"keys": "ctrl+a"}); err != nil {
			return result{}, "", err
		}
		done, err := host.call("action__select_menu", object{"path": []string{"Edit", "Convert", "To Opposite Case"}})
		return done, []string{"Hello", "hELLO"}[n%2], err
	}, noTarget)
}

func cellStep(r *run, s *stages) error {
	if err := s.launch("soffice", "--calc"); err != nil {
		return err
	}
	return r.race("Set a cell in Calc", s, 20, func(host *server, n int) (result, string, error) {
		done, err := host.call(valueTool, object{"name": fmt.Sprint("B", n), "value": fmt.Sprintf("=%d*1001", n)})
		return done, fmt.Sprint(n * 1001), err
	}, noTarget)
}
