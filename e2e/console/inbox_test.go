package console

import (
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestApproveDenyAndAnswer(t *testing.T) { inBrowsers(t, approveDenyAndAnswer) }

func approveDenyAndAnswer(t *testing.T, u *profile) {
	h := Start(t, withShell+`approval { tools = ["action::execute_command"] }`)
	agent := h.Connect(t, Dial{Path: "?session=work"})
	fill(t, agent, "terminal", "xterm", "-T", "terminal", "-bg", "#204060")
	p := u.open(link(t, h))

	done := agent.Go(t.Context(), "execute_command", Args{"command": "echo '<b>one</b>'"})
	p.shows(".waiting", "Run action::execute_command?", "echo '<b>one</b>'", "Session work")
	p.hasColour(".waiting canvas", "32,64,96")
	p.shoot("approval")
	p.click(".waiting input")
	p.write("use the editor")
	p.click(".waiting .deny")
	(<-done).WantError(t, "denied", "use the editor")

	done = agent.Go(t.Context(), "execute_command", Args{"command": "echo two"})
	p.shows(".waiting", "echo two")
	poll.Until(t, "the button takes a click", func() bool { // which it does not in its first moment
		eval[any](p, `document.querySelector(".waiting .approve")?.click()`)
		return len(done) > 0
	})
	Contains(t, (<-done).Text, `two\n`)

	done = agent.Go(t.Context(), "ask_person", Args{"message": "Which size?"})
	p.shows(".waiting", "Which size?")
	p.resize(390, 800)
	p.fitsItsWidth()
	p.shoot("question-phone")
	p.click(".waiting input")
	p.write("Large\n")
	Contains(t, (<-done).Text, "Large")

	p.resize(1280, 800)
	done = agent.Go(t.Context(), "ask_person", Args{"message": "Please log in."})
	p.shows(".waiting", "Please log in.")
	p.click(".waiting .tile")
	p.hasColour(".stage canvas", "32,64,96")
	p.takeOver()
	p.shows(".waiting", "Please log in.")
	p.shoot("question")
	p.click(".take")
	if r := <-done; !strings.Contains(r.Text, "handed it back") {
		t.Errorf("got %s", r.Text)
	}
}
