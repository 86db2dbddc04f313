package ufo

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func TestOptionalArgumentsGetADefaultThatCanBeSentBack(t *testing.T) {
	const given = `{"properties":{"z":{"type":"string"},"b":{"type":"integer"},"any":true,"c":{"default":3}},"required":["z"]}`
	const want = `{"properties":{"z":{"type":"string"},"b":{"type":"integer","default":null},"any":{"default":null},"c":{"default":3}},"required":["z"]}`
	schema := json.RawMessage(given)
	if got := markOptional(schema); string(got) != want || string(schema) != given {
		t.Errorf("%s is listed as %s", schema, got)
	}
	commands := []router.Command{{Name: "t", Parameters: json.RawMessage(`{"b": null, "c": null, "z": null, "n": 12345678901234567890}`)}}
	dropMarkedNulls(commands, []router.ToolInfo{{Name: "t", InputSchema: schema}})
	if got := string(commands[0].Parameters); got != `{"c":null,"n":12345678901234567890,"z":null}` {
		t.Errorf("the tool gets %s", got)
	}
}

func TestImagesBecomeDataURLs(t *testing.T) {
	image, sound := tool.Content{Image: &tool.Image{MIME: "image/png", Data: []byte("abc")}}, tool.Content{Raw: json.RawMessage(`{"type":"audio"}`)}
	for _, c := range []struct {
		name, text string
		blocks     []tool.Content
		want       string
	}{
		{"screenshot", "1280x800", []tool.Content{image}, `"data:image/png;base64,YWJj"`},
		{"plot", "", []tool.Content{image}, `"data:image/png;base64,YWJj"`},
		{"click", "clicked", []tool.Content{image}, `{"result":"clicked","images":["data:image/png;base64,YWJj"]}`},
		{"film", "", []tool.Content{image, sound}, `{"result":"","images":["data:image/png;base64,YWJj"],"content":[{"type":"audio"}]}`},
	} {
		got, _ := json.Marshal(translate(router.Command{Name: c.name}, router.CommandResult{Result: c.text, Attachments: c.blocks}, nil).Result)
		if string(got) != c.want {
			t.Errorf("%s gives %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWaitingCommandsAreBoundedAndAllRun(t *testing.T) {
	l, ran := lanes{busy: map[id]*lane{}}, 0
	job := func(ctx context.Context) {
		<-ctx.Done()
		ran++
	}
	if l.add("s", maxPendingBytes, job) != nil || l.add("s", 1, job) == nil {
		t.Error("the bytes are not bounded at the limit")
	}
	for range maxPending + 5 {
		_ = l.add("s", 0, job)
	}
	if l.close(); ran != maxPending || len(l.busy) > 0 || l.add("s", 0, job) == nil {
		t.Errorf("%d jobs ran, and %d lanes are left", ran, len(l.busy))
	}
}

func TestTheOutboxDropsItsOldestWhenFull(t *testing.T) {
	o := newOutbox(hclog.NewNullLogger())
	o.put(outgoing{Error: "oldest"})
	for range maxLetters {
		o.put(outgoing{Error: "newer"})
	}
	if first := string(o.next().data); o.len() != maxLetters || !strings.Contains(first, "newer") {
		t.Errorf("%d letters are kept, from %s", o.len(), first)
	}
}
