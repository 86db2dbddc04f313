package console

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/fakeclock"
)

func TestPassesExpireAndAreBoundedForEachToken(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		var p passes
		ann, bob := rights{Identity: access.Identity{Owner: "ann"}}, rights{Identity: access.Identity{Owner: "bob"}}
		code, annKey, firstOfBob := p.issue(rights{operator: true}, true, linkLife), p.issue(ann, false, passLife), p.issue(bob, false, passLife)
		for range 3 * maxPasses {
			p.issue(bob, false, passLife)
		}
		if p.find(firstOfBob, false) != nil || len(p.all) > maxPasses+3 {
			t.Errorf("there are %d passes", len(p.all))
		}
		time.Sleep(linkLife + time.Second)
		if p.find(code, true) != nil {
			t.Error("an old link works")
		}
		if p.find(annKey, false) == nil {
			t.Error("ann was signed out by bob, or too early")
		}
		time.Sleep(passLife)
		if p.find(annKey, false) != nil {
			t.Error("an old key works")
		}
	})
}

func TestHistoryIsBoundedAndKeepsWhatMatters(t *testing.T) {
	var h history
	task := h.put(step{Tool: "long", Outcome: router.Running})
	for range 2 * keptSteps {
		h.put(stepOfEvent(router.Event{Outcome: router.ToolError, Result: tool.Failuref("x%s", strings.Repeat("é", maxError))}))
	}
	steps, revision := h.since(0), h.revision
	if len(steps) != keptSteps || steps[0].Tool != "long" || h.summary.Failures != 2*keptSteps {
		t.Fatalf("%d steps, the first %q, and %d failures", len(steps), steps[0].Tool, h.summary.Failures)
	}
	if text := steps[1].Error; len(text) > maxError+len("…") || !utf8.ValidString(text) {
		t.Errorf("a long error is kept as %q", text)
	}
	h.put(step{Number: task, Tool: "long", Outcome: router.Succeeded})
	if steps = h.since(revision); len(steps) != 1 || steps[0].Number != 1 || steps[0].Outcome != router.Succeeded {
		t.Errorf("the end of one call came as %+v", steps)
	}
}

func TestFailingMeansTheLastCallOrSeveralRecentOnes(t *testing.T) {
	outcomes := map[rune]router.Outcome{'.': router.Succeeded, 'x': router.ToolError, 't': router.TimedOut, 'c': router.Cancelled}
	for calls, want := range map[string]bool{"..x": true, ".t": true, "xx.": false, "x.x.x.": true, "xxx........": false, "ccc": false} {
		var h history
		for _, call := range calls {
			h.put(step{Outcome: outcomes[call]})
		}
		if h.summary.Failing != want {
			t.Errorf("after %s failing is %t", calls, !want)
		}
	}
}

func TestARowWordsItsArguments(t *testing.T) {
	box := &tool.Target{Role: "textbox", Name: "Item"}
	for arguments, want := range map[string]string{
		``: `textbox “Item”`,
		`{"name":"Item","role":"textbox","text":"a b"}`: `textbox “Item” · text "a b"`,
		`{"n":12345678901234567890,"text":"cut sh…`:     `textbox “Item” · n 12345678901234567890 · text "cut sh…`,
		`["no object"]`: `textbox “Item” · ["no object"]`,
	} {
		if got := aboutCall(box, arguments); got != want {
			t.Errorf("%s is worded as %s, want %s", arguments, got, want)
		}
	}
}

func TestQueuedInputKeepsItsOrderAndDropsOnlyMoves(t *testing.T) {
	var d driver
	for _, e := range []event{{Type: "move", X: 1}, {Type: "move", X: 2}, {Type: "down"}, {Type: "move", X: 3}, {Type: "keydown"}, {Type: "keydown"}} {
		d.enqueue(request{Type: "input", Events: []event{e}})
	}
	d.enqueue(request{Type: "release"})
	d.enqueue(request{Type: "input", Events: []event{{Type: "up"}}})
	want := []event{{Type: "move", X: 2}, {Type: "down"}, {Type: "move", X: 3}, {Type: "keydown"}, {Type: "keydown"}}
	if queue := d.take(); len(queue) != 3 || !slices.Equal(queue[0].Events, want) || queue[1].Type != "release" {
		t.Errorf("the queue is %+v", queue)
	}
	if d.enqueue(request{Type: "input", Events: []event{{Type: "paste", Text: strings.Repeat("x", maxQueued)}}}) {
		t.Error("the queue has no limit")
	}
}

func TestMalformedFramesAreRefused(t *testing.T) {
	for _, text := range []string{"", `{"size":[0,5]}`, `{"size":[99999,5]}`, `{"size":[5,5],"patches":[[0,0]]}`, `{"size":[5,5],"clicks":[{"x":"1"}]}`} {
		if _, _, err := pack(tool.Text(text), false, strings.Clone); err == nil {
			t.Errorf("%s was passed on", text)
		}
	}
	for _, byPerson := range []bool{false, true} {
		message, _, err := pack(tool.Text(`{"size":[5,5],"clicks":[{"x":1}]}`), byPerson, strings.Clone)
		if err != nil || strings.Contains(string(message), "clicks") == byPerson {
			t.Errorf("with a person driving (%t) the message is %q, %v", byPerson, message, err)
		}
	}
}
