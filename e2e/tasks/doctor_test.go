package tasks_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
)

func TestDoctorTriesTheModelOnce(t *testing.T) {
	for _, api := range []string{"anthropic", "openai", "responses"} {
		for want, answer := range map[string]reply{
			"called a tool":  modeltest.Do("ready", "{}"),
			"no tool of its": modeltest.Do("other", "{}"),
			"called no tool": {Text: "Hello."},
			"overloaded":     {Status: http.StatusServiceUnavailable, Body: `{"error":{"message":"overloaded for ` + modeltest.Key + `"}}`},
		} {
			server := modeltest.New(t, api, modeltest.Play(answer))
			h := Prepare(t, `plugin "action" "computer" { builtin = "computer" }`+server.Listen(""))
			out, err := h.Try(t, "doctor", "--model", h.Config)
			if said := fmt.Sprint(out, err); !strings.Contains(said, want) || strings.Contains(said, modeltest.Key) || (err == nil) != (want == "called a tool") || len(server.Requests()) != 1 {
				t.Errorf("%s: after %d requests, want %q: %v: %s", api, len(server.Requests()), want, err, said)
			}
		}
	}
}
