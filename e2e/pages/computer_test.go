package pages

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/deskhost/deskhost/e2e/browsertest"
	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
)

func TestComputerTakesBothMakersActions(t *testing.T) {
	model := modeltest.New(t, "responses", modeltest.Play(modeltest.Do(modeltest.Native, `{"type":"click","x":399,"y":399}`), modeltest.Reply{Text: "Done."}))
	p := page{browsertest.StartWith(t, browsertest.Chromium, os.DirFS("testdata"), "events.html", func(string) string {
		return "record {}\n" + `plugin "action" "computer" { builtin = "computer" }` + model.Listen("")
	}), t}
	try := func(action string) hosttest.Result {
		t.Helper()
		var a args
		if err := json.Unmarshal([]byte(action), &a); err != nil {
			t.Fatal(err)
		}
		p.Eval(t, "seen = []")
		r := p.Try(t, "computer", a)
		if len(r.Images) != 1 {
			t.Errorf("%s gave %d images: %s", action, len(r.Images), r.Text)
		}
		return r
	}
	for _, c := range [][3]string{ // an action, what the page sees, and a part of the reply
		{`{"action":"screenshot"}`, "", "1280x800"},
		{`{"action":"zoom","region":[100,100,300,200]}`, "", "200x100"},
		{`{"action":"wait","duration":0.1}`, "", "Waited 100ms"},
		{`{"action":"left_click","coordinate":[100,300],"text":"ctrl+shift"}`, "down ctrl+shift+0 x1 100,300"},
		{`{"action":"right_click"}`, "down 2 x1 100,300"},
		{`{"action":"middle_click","coordinate":[120.4,300],"key":"shift"}`, "down shift+1 x1 120,300"},
		{`{"action":"double_click","coordinate":[140,300]}`, "down 0 x1 140,300|down 0 x2 140,300"},
		{`{"action":"triple_click","coordinate":[160,300],"text":null}`, "down 0 x1 160,300|down 0 x2 160,300|down 0 x3 160,300"},
		{`{"action":"mouse_move","coordinate":[350,500]}`, "over 0"},
		{`{"action":"cursor_position"}`, "", "X=350,Y=500"},
		{`{"action":"left_click_drag","start_coordinate":[180,300],"coordinate":[500,400]}`, "down 0 x1 180,300|up 500,400"},
		{`{"action":"left_click_drag","coordinate":[600,400]}`, "down 0 x1 500,400|up 600,400"},
		{`{"action":"left_mouse_down"}`, "down 0 x1 600,400"},
		{`{"action":"left_mouse_up"}`, "up 600,400"},
		{`{"action":"scroll","coordinate":[200,300],"scroll_direction":"left","scroll_amount":2}`, "wheel -1,0"},
		{`{"action":"key","text":"ctrl+Page_Down Tab","repeat":0}`, "key Tab"},
		{`{"action":"key","text":"Return","repeat":2}`, "key Enter|key Enter"},
		{`{"action":"hold_key","text":"Down","duration":0.2}`, "key ArrowDown"},

		{`{"type":"screenshot"}`, "", "1280x800"},
		{`{"type":"wait"}`, "", "Waited 1s"},
		{`{"type":"click","button":"wheel","x":220,"y":300,"keys":["CTRL"]}`, "down ctrl+1 x1 220,300"},
		{`{"type":"click","button":"forward","x":240,"y":300}`, "down 4 x1 240,300"},
		{`{"type":"double_click","x":260,"y":300,"keys":null}`, "down 0 x1 260,300|down 0 x2 260,300"},
		{`{"type":"drag","path":[[300,320],[350,500],[700,300]]}`, "down 0 x1 300,320|over 1|up 700,300"},
		{`{"type":"drag","path":[{"x":280,"y":300},{"x":350,"y":500},{"x":700,"y":300}]}`, "down 0 x1 280,300|over 1|up 700,300"},
		{`{"type":"move","x":350,"y":500}`, "over 0"},
		{`{"type":"scroll","x":300,"y":300,"scroll_x":0,"scroll_y":30}`, "wheel 0,1"},
		{`{"actions":[{"type":"keypress","keys":["CTRL","A"]},{"type":"keypress","keys":["B"]},{"type":"keypress","keys":["ARROWLEFT"]}]}`, "key ctrl+a|key b|key ArrowLeft"},
		{`{"actions":[{"type":"click","x":300,"y":790},{"type":"type","text":"hunter2 é"},{"type":"move","x":300,"y":300}]}`, "down 0 x1 300,790", "verified"},
		{`{"action":"type","text":"!"}`, "", "verified"},
	} {
		if r := try(c[0]); r.IsError || !strings.Contains(r.Text, c[2]) {
			t.Errorf("%s: %s", c[0], r.Text)
		}
		p.want(`seen.join("|")`, c[1])
	}
	p.want("field.value", "hunter2 é!")

	for action, says := range map[string]string{
		`{"action":"left_click","coordinate":[1280,1]}`:                  "off the screen",
		`{"actions":[{"type":"click","x":9,"y":300},{"type":"clack"}]}`:  "nothing was done: action 2",
		`{"action":"left_click","coordinate":[9,300],"text":"anything"}`: "not a modifier",
		`{}`: "give an action",
	} {
		try(action).WantError(t, says)
		p.want("seen", []string{})
	}

	p.do("run_cua_task", args{"task": "Click."}, "Done.")
	p.want("seen", []string{"down 0 x1 399,399"})

	p.Host.Signal(t, syscall.SIGTERM)
	p.Host.Wait(t)
	calls, _ := fs.Glob(os.DirFS(p.Host.Dir), "state/recordings/*/calls.jsonl")
	if recorded, err := os.ReadFile(filepath.Join(p.Host.Dir, calls[0])); err != nil || strings.Contains(string(recorded), "hunter2") {
		t.Errorf("the password is recorded, or: %v", err)
	}
}
