package record

import (
	"strings"
	"testing"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins"
)

func TestWhatMayBeAPasswordIsLeftOut(t *testing.T) {
	field, masked := &tool.Target{Role: "textbox"}, &tool.Target{Role: "textbox", Password: true}
	var r redactor
	for _, c := range []struct {
		tool, arguments string
		outcome         router.Outcome
		target          *tool.Target
		want, passwords string
	}{
		{"type_text", `{"text":"plain"}`, router.Succeeded, field, `{"text":"plain"}`, ""},
		{"type_text", `{"text":"plain"}`, router.ToolError, field, `{"text":"plain"}`, ""},
		{"type_text", `{"text":"ls -l"}`, router.Succeeded, &tool.Target{Window: "xterm"}, `{"text":"ls -l"}`, ""},
		{"type_text", `{"text":"hunter2"}`, router.Running, nil, `{"text":"?"}`, ""},
		{"type_text", `{"text":"hunter2"}`, router.TimedOut, nil, `{"text":"?"}`, ""},
		{"type_text", `{"text":"hunter2"}`, router.ToolError, &tool.Target{Role: "text", Name: "Password"}, `{"text":"?"}`, ""},
		{"type_text", `{"text":"hunter2"}`, router.Succeeded, &tool.Target{Unchecked: true}, `{"text":"?"}`, ""},
		{"type_text", `{"name":"PIN","txet":1234}`, router.Refused, nil, `{"name":"PIN","txet":"?"}`, ""},
		{"type_text", `"hunter2"`, router.Refused, nil, `{}`, ""},
		{"type_text", `{"text":"ann\thunter2"}`, router.Succeeded, masked, `{"text":"?"}`, "ann|hunter2|ann\thunter2"},
		{"set_value", `{"value":"hunter2"}`, router.ToolError, masked, `{"value":"?"}`, "hunter2|hunter2"},
		{"press_keys", `{"keys":"h shift+u n"}`, router.Succeeded, masked, `{"keys":"?"}`, ""},
		{"press_keys", `{"keys":"ctrl+a Enter"}`, router.Succeeded, masked, `{"keys":"ctrl+a Enter"}`, ""},
		{"press_keys", `{"keys":"h i"}`, router.Succeeded, field, `{"keys":"h i"}`, ""},
		{"set_clipboard", `{"text":"hunter2"}`, router.Succeeded, nil, `{"text":"hunter2"}`, ""},
		{"press_keys", `{"keys":"Ctrl+V"}`, router.Succeeded, masked, `{"keys":"Ctrl+V"}`, "hunter2"},
		{"press_keys", `{"keys":"ctrl+v"}`, router.Running, nil, `{"keys":"ctrl+v"}`, ""},
		{"press_keys", `{"keys":"ctrl+v Tab"}`, router.Succeeded, field, `{"keys":"ctrl+v Tab"}`, ""},
		{"press_keys", `{"keys":"Tab ctrl+v"}`, router.Succeeded, field, `{"keys":"Tab ctrl+v"}`, "hunter2"},
		{"press_keys", `{"keys":"ctrl+v"}`, router.Succeeded, &tool.Target{Unchecked: true}, `{"keys":"ctrl+v"}`, "hunter2"},
		{"press_keys", `{"keys":"a n n Tab h u n"}`, router.Succeeded, field, `{"keys":"?"}`, ""},
		{"press_keys", `{"keys":"a n n Tab Enter"}`, router.Succeeded, field, `{"keys":"a n n Tab Enter"}`, ""},
		{"press_keys", `{"keys":"KP_1 KP_2"}`, router.Succeeded, masked, `{"keys":"?"}`, ""},
		{"open", `{"target":"ftp://ann:p@ss1@files.test:21/a@b"}`, router.Running, nil, `{"target":"ftp://ann:p@ss1@files.test:21/a@b"}`, "p@ss1"},
		{"open", `{"target":"http://files.test:8080/a@b"}`, router.Running, nil, `{"target":"http://files.test:8080/a@b"}`, ""},
		{"other", `{"headers":{"X-Api-Key":"hunter2"}}`, router.Succeeded, nil, `{"headers":{"X-Api-Key":"?"}}`, ""},
		{"other", `{"db":{"Password":"hunter2"},"max_tokens":9007199254740993}`, router.Succeeded, nil, `{"db":{"Password":"?"},"max_tokens":9007199254740993}`, "hunter2"},
	} {
		s := Step{Target: c.target, Text: "it quotes hunter2"}
		passwords := r.redact(&s, router.Event{Tool: c.tool, Traits: plugins.Find("guiexec").Tools[c.tool], Arguments: []byte(c.arguments), Outcome: c.outcome})
		got := strings.TrimSpace(strings.ReplaceAll(string(s.Arguments), Hidden, "?"))
		if got != c.want || strings.Join(passwords, "|") != c.passwords {
			t.Errorf("%s %s, %s: got %s and the passwords %q", c.tool, c.arguments, c.outcome, got, passwords)
		}
		if strings.Contains(c.arguments, `:"hunter2"`) && strings.Contains(got, "?") && strings.Contains(s.Text, "hunter2") {
			t.Errorf("%s %s, %s: the result is %q", c.tool, c.arguments, c.outcome, s.Text)
		}
	}
}

func TestArgumentsAreStoredAsPeopleReadThem(t *testing.T) {
	var s Step
	new(redactor).redact(&s, router.Event{Arguments: []byte(`{"z":"Zo\u00eb \u0026 \u003cb\u003e","a":["\\u0026 \"\u000a",1.0]}`)})
	if want := `{"z":"Zoë & <b>","a":["\\u0026 \"\n",1.0]}`; string(s.Arguments) != want {
		t.Errorf("got %s, want %s", s.Arguments, want)
	}
}
