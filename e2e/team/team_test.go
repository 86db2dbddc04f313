package team

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// canary has characters that JSON and URLs escape.
const canary = `kX9"canary/&é-7731`

func valueOf(token string) string { return token + "-0123456789" }

// server declares tokens, each given as its name and then its further settings.
func server(tokens ...string) string {
	text := "\nserver {\n listen = \"127.0.0.1:0\"\n"
	for _, token := range tokens {
		name, settings, _ := strings.Cut(token, " ")
		text += fmt.Sprintf("token %q {\n value = %q\n %s\n}\n", name, valueOf(name), settings)
	}
	return text + "}\n"
}

func desktop(settings string) string {
	return "\ndesktop \"xvfb\" {\n warm = 0\n network = \"none\"\n" + settings + "\n}\n"
}

func as(t testing.TB, h *Host, token string) *Client {
	return h.Connect(t, Dial{Token: valueOf(token)})
}

func base(h *Host) string { return strings.TrimSuffix(h.URL, "/mcp") }

func reload(t *testing.T, h *Host, config string, says ...string) {
	t.Helper()
	h.WriteConfig(t, config)
	Contains(t, h.Run(t, "admin", "reload"), says...)
}

type item struct {
	ID, Owner, Session, Tool, Message string
	Arguments                         json.RawMessage
}

func waiting(t testing.TB, h *Host, kind string) (items []item) {
	t.Helper()
	if err := json.Unmarshal([]byte(h.Run(t, "admin", kind, "list", "--json")), &items); err != nil {
		t.Fatal(err)
	}
	return items
}

// next waits for the one approval or question.
func next(t testing.TB, h *Host, kind string) item {
	t.Helper()
	var items []item
	poll.Until(t, "a request for a person", func() bool {
		items = waiting(t, h, kind)
		return len(items) == 1
	})
	return items[0]
}

func lacksCanary(t *testing.T, where, text string) {
	t.Helper()
	if at := strings.Index(text, "canary"); at >= 0 {
		t.Errorf("%s holds the secret: %q", where, text[max(0, at-100):min(len(text), at+100)])
	}
}
