package console

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestTakeOverIsRecordedWithoutWhatWasTyped(t *testing.T) {
	h := Start(t, Bundled+`record { dir = "recordings" }`)
	agent := h.Connect(t)
	agent.Call(t, "launch_app", Args{"command": []string{"zenity", "--entry"}})
	page := OpenSocket(t, base(h), Args{"key": SignIn(t, base(h), "token", h.Token), "view": "session", "owner": "local", "id": "default"})
	page.Send(Args{"type": "take"})
	page.Until(`"control":true`)
	page.Send(Args{"type": "input", "events": []Args{{"type": "text", "text": "typed-by-hand"}}})
	page.Send(Args{"type": "release"})
	page.Until(`"control":false`)

	var calls []byte
	poll.Until(t, "the screen after the hand-back is recorded", func() bool {
		if files, _ := filepath.Glob(filepath.Join(h.Dir, "recordings", "*", "calls.jsonl")); files != nil {
			calls, _ = os.ReadFile(files[0])
		}
		return strings.Contains(string(calls), `"screen","step":3`)
	})
	if !regexp.MustCompile(`(?s)"take_over","step":2[^\n]*"by":"local".*"hand_back","step":3`).Match(calls) || strings.Contains(string(calls), "typed-by-hand") {
		t.Errorf("the recording is:\n%s", calls)
	}
	agent.Call(t, "wait_for", Args{"text": "typed-by-hand"})
}
