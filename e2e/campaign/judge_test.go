package campaign

import (
	"maps"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

// A verdict is how a reply compares with the truth.
type verdict string

const (
	right        verdict = "right"         // it did just that, or refused what cannot be done
	hindered     verdict = "hindered"      // a freeze or a dialog got in the way, and the reply says so
	falseError   verdict = "false error"   // an error, although it was done or nothing was in the way
	wrongSuccess verdict = "WRONG SUCCESS" // a success, although the form is not as it should be
)

var verdicts = []verdict{right, hindered, falseError, wrongSuccess}

// expected is the whole form after a step, so that harm to another element counts too.
func (s step) expected(before state) state {
	want := maps.Clone(before)
	if s.becomes != nil {
		want[s.name()] = s.becomes(before[s.name()])
	}
	return want
}

func judge(s step, before, after state, reply hosttest.Result) verdict {
	done := maps.Equal(after, s.expected(before))
	changed := !maps.Equal(after, before)
	reply.Text, _, _ = strings.Cut(reply.Text, "Since the last reply") // an earlier dialog is no excuse
	switch {
	case reply.IsError && s.impossible && !changed:
		return right
	case reply.IsError && s.disturbance.op == "":
		return falseError
	case reply.IsError && done && changed && !admitsSending(reply.Text):
		return falseError
	case reply.IsError:
		return hindered
	case s.impossible, s.tool == "read_text" && !reads(reply.Text, before[s.name()]):
		return wrongSuccess
	case done:
		return right
	case s.disturbance.op == "dialog" && strings.Contains(reply.Text, "Notice") && !strings.Contains(reply.Text, "; verified"):
		return hindered // it opened between the last check and the input, which no tool can prevent
	}
	return wrongSuccess
}

// admitsSending reports whether an error warns that the input may have arrived.
func admitsSending(reply string) bool {
	return strings.Contains(reply, "outcome unknown") || strings.Contains(reply, "may have arrived")
}

func reads(reply, text string) bool {
	return reply == text || text == "" && strings.Contains(reply, "no text")
}

func TestJudge(t *testing.T) {
	before, once := state{"Add": "1", "Name": "Ada"}, state{"Add": "2", "Name": "Ada"}
	for _, c := range []struct {
		name, disturbance string
		after             state
		reply             hosttest.Result
		want              verdict
	}{
		{"done", "", once, hosttest.Result{}, right},
		{"not done", "freeze", before, hosttest.Result{}, wrongSuccess},
		{"done twice", "", state{"Add": "3", "Name": "Ada"}, hosttest.Result{}, wrongSuccess},
		{"harm beside it", "", state{"Add": "2", "Name": ""}, hosttest.Result{}, wrongSuccess},
		{"a dialog that is not told", "dialog", before, hosttest.Result{}, wrongSuccess},
		{"a dialog that is told", "dialog", before, hosttest.Result{Text: "opened: Notice"}, hindered},
		{"an earlier dialog", "dialog", before, hosttest.Result{Text: "Since the last reply: closed: Notice"}, wrongSuccess},
		{"refused for no reason", "", before, hosttest.Result{IsError: true}, falseError},
		{"refused, but done", "freeze", once, hosttest.Result{IsError: true}, falseError},
		{"refused while frozen", "freeze", before, hosttest.Result{IsError: true}, hindered},
	} {
		s := click("Add")
		s.disturbance.op = c.disturbance
		if got := judge(s, before, c.after, c.reply); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}
