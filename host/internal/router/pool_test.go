package router_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func TestRacingFirstCallsShareOneDesktopAndOneLaunch(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		var calls []<-chan *tool.Result
		for range 20 {
			calls = append(calls, w.start(t.Context(), "new", "work", nil))
		}
		first := w.succeeded(<-calls[0])
		for _, call := range calls[1:] {
			if got := w.succeeded(<-call); got != first {
				t.Fatalf("one call ran at %v, another at %v", first, got)
			}
		}
		if stats := w.sessions.Pool(); stats.InUse != 1 {
			t.Errorf("%d desktops are in use", stats.InUse)
		}
	})
}

func TestSpareMakesTheFirstCallQuickAndIsReplaced(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		time.Sleep(time.Second)
		w.takes(0, 20*time.Millisecond, func() { w.ok("a", "work", nil) })
		time.Sleep(time.Second)
		if stats := w.sessions.Pool(); stats.Warm != 1 || stats.InUse != 1 {
			t.Errorf("got %+v", stats)
		}
	})
}

func TestHostScopedCallTakesNoDesktop(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		if a, b := w.ok("a", "shared_work", nil), w.ok("b", "shared_work", nil); a != b || w.sessions.Pool().InUse != 0 {
			t.Errorf("got %v, %v and %+v", a, b, w.sessions.Pool())
		}
	})
}

func TestFullPoolServesInOrderWhileOthersGoOn(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.fill()
		sixth, seventh := w.start(t.Context(), "sixth", "work", nil), w.start(t.Context(), "seventh", "work", nil)
		w.takes(0, 10*time.Millisecond, func() {
			w.ok("s1", "work", nil)
			w.ok("s1", "get_session_stats", nil)
		})
		w.ok("s0", "cleanup_session", nil)
		w.succeeded(<-sixth)
		w.takes(29*time.Second, 30*time.Second, func() { w.failed(<-seventh, "all 5 desktops are in use after 30s") })
		w.ok("s1", "cleanup_session", nil)
		w.ok("seventh", "work", nil)
	})
}

func TestWaitingCallReportsRisingProgress(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.fill()
		var reports []tool.Progress
		w.Call(t.Context(), router.Caller{Owner: "me"}, router.Request{Name: "work", Progress: func(p tool.Progress) { reports = append(reports, p) }})
		if len(reports) < 25 || !strings.Contains(reports[0].Message, "place 1 in the queue") || reports[1].Progress <= reports[0].Progress {
			t.Errorf("got %v", reports)
		}
	})
}

func TestCancelledWaiterLeavesTheQueueButNotItsTwin(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.fill()
		ctx, cancel := context.WithCancel(t.Context())
		quitter, twin, loner := w.start(ctx, "twins", "work", nil), w.start(t.Context(), "twins", "work", nil), w.start(ctx, "loner", "work", nil)
		cancel()
		w.failed(<-quitter, "cancel")
		w.failed(<-loner, "cancel")
		if waiting := w.sessions.Pool().Waiting; waiting != 1 {
			t.Errorf("%d are waiting", waiting)
		}
		w.ok("s0", "cleanup_session", nil)
		w.succeeded(<-twin)
	})
}

func TestCallsThatShareAPlaceInTheQueueKeepTheirOwnTimeouts(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.fill()
		early := w.start(t.Context(), "a", "work", nil)
		time.Sleep(20 * time.Second)
		w.takes(30*time.Second, 30*time.Second, func() { w.fails("a", "work", nil, "in use after 30s") })
		w.failed(<-early, "in use after 30s")

		// A patient call neither inherits a time-out nor passes on its lack of one.
		before := w.start(t.Context(), "a", "work", nil)
		work := w.begin("a")
		defer work.End()
		work.Patient = true
		patient := make(chan *tool.Result, 1)
		go func() { patient <- work.Call(work.Context(), router.Request{Name: "work"}) }()
		w.failed(<-before, "in use after 30s")
		w.takes(30*time.Second, 30*time.Second, func() { w.fails("a", "work", nil, "in use after 30s") })
		w.ok("s0", "cleanup_session", nil)
		w.succeeded(<-patient)
	})
}

func TestInstanceThatHangsDoesNotHoldAReleasedDesktop(t *testing.T) {
	for reuse, want := range map[bool]time.Duration{false: time.Second, true: 10 * time.Second} {
		inWorld(t, func(c *config.Config) { c.Desktops[0].Max, c.Desktops[0].Reuse = 1, reuse }, func(t *testing.T, w *world) {
			w.ok("a", "work", nil)
			w.set(func() { w.killTime = 10 * time.Second })
			cleanup := w.start(t.Context(), "a", "cleanup_session", nil)
			w.takes(want, want+200*time.Millisecond, func() { w.ok("b", "work", nil) })
			w.succeeded(<-cleanup)
		})
	}
}

func TestUnattendedWorkLeavesTheOwnerToBeTold(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		at, work := w.ok("a", "work", nil), w.begin("a")
		work.Unattended = true
		w.set(func() { w.desktops[at.Desktop].die(errors.New("Xvfb exited")) })
		w.failed(work.Call(work.Context(), router.Request{Name: "work"}), "its desktop died")
		work.End()
		w.fails("a", "work", nil, "its desktop died")
	})
}

func TestSlowStartIsNotMistakenForAFullPool(t *testing.T) {
	inWorld(t, func(c *config.Config) { c.Desktops[0].Warm = 0 }, func(t *testing.T, w *world) {
		w.set(func() { w.startTime = 2 * time.Minute })
		w.ok("a", "work", nil)
	})
}

func TestStartThatIsHeldUpGivesItsReasonAndGoesOn(t *testing.T) {
	inWorld(t, func(c *config.Config) { c.Desktops[0].Warm = 0 }, func(t *testing.T, w *world) {
		w.set(func() { w.startTime = 10 * time.Second })
		quick := w.start(t.Context(), "quick", "work", nil)
		w.set(func() { w.startTime, w.status = 2*time.Minute, "the pod is pending" })
		w.takes(30*time.Second, 30*time.Second, func() { w.fails("a", "work", nil, "after 30s: the pod is pending") })
		w.succeeded(<-quick)
		time.Sleep(2 * time.Minute)
		w.takes(0, 20*time.Millisecond, func() { w.ok("a", "work", nil) })
	})
}

func TestFailedStartGivesItsReasonAtOnce(t *testing.T) {
	inWorld(t, func(c *config.Config) { c.Desktops[0].Warm = 0 }, func(t *testing.T, w *world) {
		w.ok("a", "work", nil)
		w.set(func() { w.openErr = errors.New("bubblewrap cannot run") })
		w.takes(0, time.Second, func() { w.fails("b", "work", nil, "bubblewrap cannot run") })
		w.set(func() { w.openErr = nil })
		w.ok("b", "work", nil)
	})
}

func TestReleasedDesktopIsHandedOnOnlyWithReuse(t *testing.T) {
	for _, reuse := range []bool{false, true} {
		inWorld(t, func(c *config.Config) { c.Desktops[0].Reuse = reuse }, func(t *testing.T, w *world) {
			first := w.ok("a", "work", nil)
			time.Sleep(time.Second)
			w.ok("a", "cleanup_session", nil)
			if second := w.ok("b", "work", nil); (second.Desktop == first.Desktop) != reuse || second.Pid == first.Pid {
				t.Errorf("reuse = %v: first %v, then %v", reuse, first, second)
			}
		})
	}
}

func TestDeadDesktopFailsItsSessionOnce(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		idle, busy := w.ok("idle", "work", nil), w.ok("busy", "work", nil)
		running := w.start(t.Context(), "busy", "work", job{Takes: time.Hour})
		w.set(func() {
			w.desktops[idle.Desktop].die(errors.New("Xvfb exited"))
			w.desktops[busy.Desktop].die(errors.New("Xvfb exited"))
		})
		w.failed(<-running, "its desktop died (Xvfb exited)")
		synctest.Wait()
		w.fails("idle", "work", nil, "its desktop died (Xvfb exited)")
		if w.ok("idle", "work", nil) == idle || w.ok("busy", "work", nil) == busy {
			t.Error("a session is still on its dead desktop")
		}
	})
}

func TestDeadSpareIsNeverHandedOut(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		time.Sleep(time.Second)
		w.set(func() { w.desktops[0].die(errors.New("Xvfb exited")) })
		if at := w.ok("a", "work", nil); at.Desktop == 0 {
			t.Error("got the dead spare")
		}
	})
}
