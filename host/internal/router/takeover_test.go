package router_test

import (
	"testing"
	"time"

	"github.com/deskhost/deskhost/host/internal/session"
)

func TestTakeOverWaitsUntilACancelledCallHasStopped(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		first := w.ok("a", "work", nil)
		running := w.start(t.Context(), "a", "work", job{Takes: time.Hour, Stubborn: true})
		time.Sleep(time.Second)
		handBack, err := w.sessions.Find(session.ID{Owner: "me", Name: "a"}).TakeOver(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer handBack()
		if w.running(first.Pid) {
			t.Error("the person has the desktop while the plugin still acts on it")
		}
		w.failed(<-running, "cancelled this call")
	})
}
