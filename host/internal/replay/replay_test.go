package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func TestRecordingOfVersion1StillExports(t *testing.T) {
	r, err := record.Open("../record/testdata/v1")
	if err != nil {
		t.Fatal(err)
	}
	if gaps := Gaps(r); gaps != nil {
		t.Errorf("a whole recording has the gaps %q", gaps)
	}
	steps, err := FromRecording(r)
	if err == nil {
		err = Set(steps, []string{"pin=<9>", "4=Bo"})
	}
	var file strings.Builder
	if err == nil {
		err = WriteCommands(&file, steps)
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(`{"commands": [
  {"call_id":"1","tool_name":"action::launch_app","parameters":{"command":["zenity","--forms","--title=Order","--add-entry=Name","--add-password=PIN"]}},
  {"call_id":"2","tool_name":"data_collection::wait_for","parameters":{"name":"OK"}},
  {"call_id":"4: wait","tool_name":"data_collection::wait_for","parameters":{"name":"Name","role":"textbox","timeout_ms":30000,"window":"Order"}},
  {"call_id":"4","tool_name":"action::type_text","parameters":{"name":"Name","role":"textbox","text":"Bo","window":"Order"}},
  {"call_id":"5: wait","tool_name":"data_collection::wait_for","parameters":{"name":"PIN","role":"textbox","timeout_ms":30000,"window":"Order"}},
  {"call_id":"5","tool_name":"action::type_text","parameters":{"name":"PIN","role":"textbox","text":"<9>","window":"Order"}},
  {"call_id":"7: wait","tool_name":"data_collection::wait_for","parameters":{"name":"OK","role":"button","timeout_ms":30000,"window":"Order"}},
  {"call_id":"7","tool_name":"action::click","parameters":{"name":"OK","role":"button","window":"Order"}}
]}
`, file.String()); diff != "" {
		t.Error(diff)
	}
}

func TestSnapshotIsStartedFromAndGapsAreNamed(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"recording.json": `{"version":1}`,
		"calls.jsonl": `{"kind":"call","step":1,"tool":"start_session","arguments":{"snapshot":"shop","session_id":"old"},"outcome":"success"}
{"kind":"take_over","step":2}
`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := record.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	steps, err := FromRecording(r)
	if err != nil || len(steps) != 1 || !steps[0].ChoosesDesktop() || fmt.Sprint(steps[0].arguments) != "map[snapshot:shop]" {
		t.Errorf("got %+v, %v", steps, err)
	}
	if gaps := Gaps(r); len(gaps) != 2 || !strings.Contains(gaps[0], "took over at step 2") || !strings.Contains(gaps[1], "host was killed") {
		t.Errorf("got %q", gaps)
	}
}

func TestWhatHoldsOnOneDesktopOnlyIsReplaced(t *testing.T) {
	for _, c := range []struct {
		given  string
		target tool.Target
		want   string
	}{
		{`{"ref":"z1"}`, tool.Target{Role: "textbox", Window: "W"}, "map[nth:1/1 role:textbox window:W] "},
		{`{"ref":"z1"}`, tool.Target{Role: "link", Name: "Go", Index: 2, Count: 3}, "map[name:Go nth:2/3 role:link] number 2 of 3 alike"},
		{`{"x":1,"y":2}`, tool.Target{Role: "button", Name: "Go", Window: "W"}, "map[name:Go role:button window:W] " + wasCoordinates},
		{`{"x":1,"y":2,"window":"0x4a"}`, tool.Target{Role: "slider", Name: "Size", Window: "W"}, "map[window:W x:1 y:2] "},
		{`{"role":"button","nth":"2/3"}`, tool.Target{Role: "button", Name: "Keep", Window: "W"}, "map[name:Keep role:button window:W] "},
		{`{"name":"go","window":"edit"}`, tool.Target{Role: "button", Name: "Go", Window: "a - Editor"}, "map[name:go role:button window:edit] "},
		{`{"name":"Go"}`, tool.Target{Role: "button", Name: "Go", Window: "pin=" + record.Hidden + " - Browser"}, "map[name:Go role:button window:- Browser] "},
	} {
		var s Step
		s.arguments, _ = decode([]byte(c.given))
		s.aim(c.target, true)
		if got := fmt.Sprint(s.arguments, " ", s.remark); got != c.want {
			t.Errorf("%s at %+v: got %q", c.given, c.target, got)
		}
	}
}

func TestTitleMayDifferInItsNumbersAlone(t *testing.T) {
	for title, wantsToGoOn := range map[string]bool{"*Inbox (12)": true, "Outbox (3)": false} {
		var clicks []string
		p := Player{Report: func(string) {}, Call: func(_ context.Context, c Call) (Reply, error) {
			switch c.Tool {
			case windowsTool:
				return Reply{Text: fmt.Sprintf(`{"windows":[{"title":%q}]}`, title)}, nil
			case waitTool:
				return Reply{IsError: !strings.Contains(string(c.Arguments), title)}, nil
			}
			clicks = append(clicks, string(c.Arguments))
			return Reply{}, nil
		}}
		s := Step{tool: "click", arguments: arguments{"ref": "z1"}}
		s.aim(tool.Target{Role: "button", Name: "Go", Window: "Inbox (3)"}, true)
		err := p.Run(t.Context(), []Step{s})
		if (err == nil) != wantsToGoOn || strings.Contains(fmt.Sprint(clicks), title) != wantsToGoOn {
			t.Errorf("%s: %v after %v", title, err, clicks)
		}
	}
}

func TestPageThatDidNotTurnIsNotActedOnTwice(t *testing.T) {
	clicks := 0
	p := Player{Report: func(string) {}, Call: func(_ context.Context, c Call) (Reply, error) {
		switch c.Tool {
		case windowsTool:
			return Reply{Text: `{"windows":[{"title":"Page 1"}]}`}, nil
		case waitTool:
			return Reply{IsError: !strings.Contains(string(c.Arguments), "Page 1")}, nil
		}
		clicks++
		return Reply{}, nil
	}}
	var steps []Step
	for _, page := range []string{"1", "2"} {
		s := Step{id: page, tool: "click", arguments: arguments{"ref": "z1"}}
		s.aim(tool.Target{Role: "button", Name: "Next", Window: "Page " + page}, true)
		steps = append(steps, s)
	}
	if err := p.Run(t.Context(), steps); clicks != 1 || !strings.Contains(fmt.Sprint(err), "step 2 differs") {
		t.Errorf("%v after %d clicks", err, clicks)
	}
}

func TestPasswordThatReachesAPlainFieldStopsTheReplay(t *testing.T) {
	p := Player{Report: func(string) {}, Call: func(context.Context, Call) (Reply, error) {
		return Reply{Target: &tool.Target{Role: "textbox"}}, nil
	}}
	s := Step{tool: "type_text", typed: "text", arguments: arguments{"text": "hunter2"}}
	s.aim(tool.Target{Role: "textbox", Password: true}, true)
	if err := p.Run(t.Context(), []Step{s}); !strings.Contains(fmt.Sprint(err), "it reaches masked textbox") {
		t.Error(err)
	}
}

func TestFaultInACommandsFileIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"{\"commands\": [\n{},\n]}":                        "line 3",
		`[{"tool_name":"click"}]`:                          `must be {"commands"`,
		`{"commands":[{"tool_name":"a","parameters":[]}]}`: "command 1",
	} {
		if _, err := FromCommands([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", file, err)
		}
	}
}
