package console

import (
	"fmt"
	"math"
	"syscall"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

func TestOverviewTellsSessionsApart(t *testing.T) {
	h := Start(t, camera+`
desktop "xvfb" {
  warm            = 0
  max             = 1
  acquire_timeout = "10m"
  network         = "none"
}`)
	agent := h.Connect(t)
	const long = "nightly-regression-of-the-checkout-flow-in-staging-shard-"
	agent.Call(t, "screenshot", Args{"session_id": "crashed"})
	for _, server := range h.Processes("Xvfb") {
		_ = syscall.Kill(server.Pid, syscall.SIGKILL)
	}
	agent.Call(t, "screenshot", Args{"session_id": "busy"})
	agent.Go(t.Context(), "screenshot", Args{"session_id": "waiting"})
	for i := 1; i <= 10; i++ {
		id := fmt.Sprint(long, i)
		agent.Call(t, "register_task", Args{"session_id": id, "task_id": "t"})
		for n := 0; n < 5 && i%3 == 0; n++ {
			agent.Fail(t, "unregister_task", Args{"session_id": id, "task_id": fmt.Sprint("ticket-", i)})
		}
	}
	agent.Call(t, "register_task", Args{"session_id": "finished", "task_id": "t"})
	agent.Call(t, "cleanup_session", Args{"session_id": "finished"})

	inBrowsers(t, func(t *testing.T, u *profile) {
		p := u.open(link(t, h))
		p.lists(".filters button", "All 14", "Failing 3", "Queued 1", "Dead 1", "Ended 2")
		p.lists(".tiles li:nth-child(-n+4) .name", long+"3", long+"6", long+"9", "waiting")
		p.shows(".tile", long+"6", "Failing", "5 failed", "ticket-6")
		p.shows(".tile", "waiting", "Queued", "place 1 in the queue")
		p.shows(".ended .tile", "crashed", "Desktop died")
		p.shows(".ended .tile", "finished", "Ended", "cleanup_session")
		p.shoot("overview")

		p.click(`[data-filter="dead"]`)
		p.lists(".tile .name", "crashed")
		p.click(".tile")
		p.shows(".heading", "Desktop died")
		p.shows(".call", "screenshot")
		p.click(".heading a")
		p.click(`[data-filter="all"]`)

		p.resize(390, 760)
		p.click(".search")
		p.write("TICKET-9 shard")
		p.lists(".tile .name", long+"9")
		p.press(ctrl + "a")
		p.write("nightly")
		eval[any](p, `Object.assign(document.querySelector(".order"), {value: "name"}).dispatchEvent(new Event("change"))`)
		p.lists(".tiles li:nth-child(n+9) .name", long+"9", long+"10")
		p.fitsItsWidth()
		p.await(`[...document.querySelectorAll(".tile :has(> .name)")].every(e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight)`)
		p.shoot("phone")

		move := p.moveTo(".tiles li:last-child a", .5, .5)
		scrolled := eval[float64](p, "scrollY")
		p.act("pointer", move, mouseDown, mouseUp)
		p.shows("h1", long+"10")
		eval[any](p, "history.back()")
		p.shows(".tile:focus", long+"10")
		if now := eval[float64](p, "scrollY"); scrolled == 0 || math.Abs(now-scrolled) > 2 || len(p.texts(".tile")) != 10 {
			t.Errorf("Back leads to %g in a list of %d, want %g in one of 10", now, len(p.texts(".tile")), scrolled)
		}
	})
}

func TestADesktopThatCannotStartIsShown(t *testing.T) {
	broken := t.TempDir() // a PATH without the desktop's programs
	h := Start(t, camera, "PATH="+broken)
	h.Connect(t).Fail(t, "screenshot", Args{"session_id": "unlucky"}, "Xvfb")
	inBrowsers(t, func(_ *testing.T, u *profile) {
		u.open(link(t, h)).shows(".tile", "unlucky", "Cannot start", "Xvfb")
	})
}
