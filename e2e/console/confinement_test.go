package console

import (
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
)

func TestTokenReachesADesktopOnlyAsFarAsItsAgentsTools(t *testing.T) {
	model := modeltest.New(t, "openai", func(*modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "done"} })
	config := Bundled + model.Listen("") + "server {\n listen = \"127.0.0.1:0\"\n"
	agents := ""
	for name, plugin := range map[string]string{"blind": "uicollector", "looker": "screenshot", "driver": "guiexec"} {
		config += "token \"" + name + "\" {\n value = \"" + name + annToken + "\"\n agents = [\"" + name + "\"]\n}\n"
		agents += "agent \"" + name + "\" {\n root \"default\" { plugins = [\"" + plugin + "\"] }\n}\n"
	}
	h := Start(t, config+"}\n"+agents)
	_, code, _ := strings.Cut(link(t, h), "#code=")
	operator := SignIn(t, base(h), "code", code)

	for _, c := range []struct {
		owner       string
		sees, types bool
	}{{"blind", false, false}, {"looker", true, false}, {"driver", true, true}} {
		t.Run(c.owner, func(t *testing.T) {
			client := h.Connect(t, Dial{Token: c.owner + annToken})
			for tool, args := range map[string]Args{
				"screenshot_cua": nil,
				"run_commands":   {"commands": []Args{{"tool_name": "screenshot_cua"}}},
				"run_cua_task":   {"task": "Look."},
			} {
				r := client.Try(t, tool, args)
				if refused := strings.Contains(r.Text, "may not see the screen"); refused == c.sees || (len(r.Images) > 0) != c.sees {
					t.Errorf("%s gave %d images and %q", tool, len(r.Images), r.Text)
				}
			}

			open := func(key, view string) *Socket {
				return OpenSocket(t, base(h), Args{"key": key, "view": view, "owner": c.owner, "id": "default"})
			}
			key := SignIn(t, base(h), "token", c.owner+annToken)
			page := open(key, "session")
			for _, s := range []*Socket{open(key, "tile"), page} {
				s.Until(map[bool]string{true: "PNG", false: "may not see the screen"}[c.sees])
			}
			for _, owner := range []string{"blind", "looker", "driver"} {
				_, said := Fetch(t, "PUT", base(h)+"/console/files?id=default&name=a&owner="+owner, "text", "Authorization", "Bearer "+key)
				if uploaded := said == "/home/agent/a"; uploaded != (c.types && owner == c.owner) {
					t.Errorf("an upload to the session of %s gave %q", owner, said)
				}
			}
			page.Send(Args{"type": "take"})
			if c.types {
				page.Until(`"control":true`)
				return
			}
			page.Until("Not taken over: this caller may not")

			page = open(operator, "session")
			page.Until("PNG")
			page.Send(Args{"type": "take"})
			page.Until(`"control":true`)
		})
	}
}
