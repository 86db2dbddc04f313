package router_test

import (
	"context"
	"testing"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func calling(name string, jobs ...job) (j job) {
	for _, inner := range jobs {
		j.Calls = append(j.Calls, nested{name, inner})
	}
	return j
}

func TestNestedCallsRunOnTheirParentsWorkerAndDesktop(t *testing.T) {
	inWorld(t, func(c *config.Config) { c.Execution.Workers = 1 }, func(t *testing.T, w *world) {
		var events []router.Event
		w.ok("other", "work", nil)
		own := w.ok("a", "work", nil)
		w.Observe(func(e router.Event) { events = append(events, e) })
		if got := w.ok("a", "shared_work", calling("work", calling("work", job{}))); got != own {
			t.Errorf("it ran at %+v, and the session's own calls at %+v", got, own)
		}
		if events[0].Nested || !events[1].Nested || events[1].Parent != events[0].Call || events[2].Parent != events[1].Call {
			t.Errorf("the events do not show who called whom: %+v", events)
		}
	})
}

func TestNestedCallsHaveTheCallersRightsAndNoMore(t *testing.T) {
	inWorld(t, func(c *config.Config) {
		c.Agents = []config.Agent{{Name: "narrow", Roots: []config.Root{{Name: config.DefaultName, Plugins: []string{"shared"}}}}}
	}, func(_ *testing.T, w *world) {
		w.ok("a", "shared_work", calling("shared_work", job{}))
		w.fails("a", "shared_work", calling("work", job{}), `unknown tool "work"`)
		w.fails("a", "shared_work", calling("cleanup_session", job{}), "only a client can")
	})
}

func TestNestingEndsAtADepthOfEight(t *testing.T) {
	inWorld(t, nil, func(_ *testing.T, w *world) {
		var deep job
		for range 8 {
			deep = calling("work", deep)
		}
		w.ok("a", "work", deep)
		w.fails("a", "work", calling("work", deep), "8 deep")
	})
}

func TestNestedCallEndsBeforeItsCancelledParent(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		var ended []router.Event
		w.Observe(func(e router.Event) {
			if e.Outcome != router.Running {
				ended = append(ended, e)
			}
		})
		ctx, cancel := context.WithCancel(t.Context())
		running := w.start(ctx, "a", "shared_work", calling("work", job{Takes: time.Hour}))
		time.Sleep(time.Second)
		cancel()
		w.takes(0, time.Second, func() { <-running })
		if len(ended) != 2 || !ended[0].Nested || ended[0].Outcome != router.Cancelled {
			t.Errorf("these ended: %+v", ended)
		}
	})
}

func TestTakeOverHoldsUpNestedCallsWithoutADeadlock(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		twice := calling("work", job{Takes: 2 * time.Second}, job{})
		w.ok("a", "work", nil)
		onDesktop, onHost := w.start(t.Context(), "a", "work", twice), w.start(t.Context(), "a", "shared_work", twice)
		time.Sleep(time.Second)
		handBack, err := w.sessions.Find(session.ID{Owner: "me", Name: "a"}).TakeOver(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		w.failed(<-onDesktop, "taken over")
		time.Sleep(time.Minute)
		if len(onHost) > 0 {
			t.Error("a nested call ran on the desktop while a person had it")
		}
		handBack()
		w.succeeded(<-onHost)
	})
}

func TestDrainsLetACallMakeItsNestedOnes(t *testing.T) {
	for name, drain := range map[string]func(*world){
		"shutdown": func(w *world) { w.Shutdown(context.Background(), time.Minute) },
		"restart":  func(w *world) { _ = w.catalog.Restart(context.Background(), "gui") },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, nil, func(t *testing.T, w *world) {
				running := w.start(t.Context(), "a", "work", calling("work", job{Takes: 2 * time.Second}, job{}))
				time.Sleep(time.Second)
				w.takes(time.Second, 3*time.Second, func() { drain(w) })
				w.succeeded(<-running)
			})
		})
	}
}

func TestAnObserverThatHasActedIsNotRepeatedAfterATakeOver(t *testing.T) {
	inWorld(t, func(c *config.Config) {
		c.Plugins = append(c.Plugins, config.Plugin{Type: tool.DataCollection, Name: "eyes", Path: "eyes", Scope: config.ScopeDesktop, Prefix: "eyes_"})
	}, func(t *testing.T, w *world) {
		running := w.start(t.Context(), "a", "eyes_work", calling("work", job{Takes: time.Minute}))
		time.Sleep(time.Second)
		handBack, err := w.sessions.Find(session.ID{Owner: "me", Name: "a"}).TakeOver(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		handBack()
		w.failed(<-running, "taken over")
	})
}
