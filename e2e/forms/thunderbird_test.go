package forms

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestDraftIsWrittenInThunderbird(t *testing.T) {
	t.Parallel()
	d := start(t, "none")
	settings, err := os.ReadFile("testdata/thunderbird.js")
	if err != nil {
		t.Fatal(err)
	}
	d.write(t, "user.js", string(settings))
	d.launch(t, "thunderbird", "--profile", inside)
	d.waitFor(t, args{"name": "Account Settings"})
	d.waitFor(t, args{"name": "Subject", "gone": true}) // its main window has no page to wait for
	d.do(t, "click", args{"name": "New Message"})
	d.waitFor(t, args{"name": "Message body"})
	d.do(t, "type_text", args{"name": "To", "text": "ann@example.com", "submit": true}, "; verified")
	d.do(t, "type_text", args{"name": "Subject", "text": "Tea"}, "; verified")
	d.do(t, "type_text", args{"name": "Message body", "text": "Dear Zoë,\nteh 🙂 two"}, "; verified")
	d.do(t, "select_text", args{"name": "Message body", "text": "two"})
	d.do(t, "type_text", args{"text": "2"}, "; verified")
	d.do(t, "select_menu", args{"path": []string{"File", "Save As", "Draft"}})
	var draft []byte
	poll.Until(t, "the draft is saved", func() bool {
		draft, _ = os.ReadFile(filepath.Join(d.dir, "Mail", "Local Folders", "Drafts"))
		return strings.Contains(string(draft), "</html>")
	})
	hosttest.Contains(t, string(draft), "To: ann@example.com", "Subject: Tea", "Dear Zoë,<br>", "teh 🙂 2")
}
