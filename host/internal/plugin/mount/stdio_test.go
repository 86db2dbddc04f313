package mount

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func line(text string) string { return string(mcpwire.Encode(map[string]string{"line": text})) }

func TestRequestPassesUnchanged(t *testing.T) {
	const arguments = `{"z":12345678901234567890,"a":[1.0,"<é>"]}`
	r, err := overStdio(t, "scripted", Options{}).Call(deadline(t), nil, tool.Call{
		Name: "request", Arguments: []byte("\n" + arguments),
		Meta: []byte(`{"trace":12345678901234567890,"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`),
	})
	if want := `{"_meta":{"trace":12345678901234567890},"arguments":` + arguments + `,"name":"request"}`; err != nil || !strings.Contains(string(r.Structured), want) {
		t.Errorf("the server got %+v, %v; want %s", r, err, want)
	}
}

func TestReplies(t *testing.T) {
	c := overStdio(t, "scripted", Options{})
	const block = `{"type":"audio","annotations":{"priority":1.0},"x":"]}\\\"\\\\"}`
	malformed := tool.Failuref("the server answered with something other than a tool's result; the call may have taken effect")
	for reply, want := range map[string]*tool.Result{
		`{"id":$ID,"result":{"content":[ ` + block + ` ],"structuredContent":{"n":12345678901234567890},"isError":true,"_meta":{"a":1},"more":[]}}`: {
			Content: []tool.Content{{Raw: []byte(block)}}, Structured: []byte(`{"n":12345678901234567890}`), IsError: true,
			Extra: map[string]json.RawMessage{"_meta": []byte(`{"a":1}`), "more": []byte(`[]`)},
		},
		"junk {\n\"\n{\"id\":1,\"result\":{}}\n\ufeff{\"id\":\"$ID\",\"result\":{\"content\":null},\"error\":null}": {},
		"{\"id\":$ID,\"result\":{\"content\":[{\r}]}}":                                                              {Content: []tool.Content{{Raw: []byte(`{}`)}}},
		`{"id":$ID,"error":{"code":-32602,"message":"no","data":12345678901234567890}}`: {
			Content: []tool.Content{{Text: "MCP error -32602: no\n12345678901234567890"}}, IsError: true,
			Fault: &tool.Fault{Code: -32602, Message: "no", Data: []byte("12345678901234567890")},
		},
		`{"id":$ID,"result":{"content":"text"}}`:                                 malformed,
		`{"id":$ID,"result":{"content":["text"]}}`:                               malformed,
		`{"id":$ID,"result":null}`:                                               malformed,
		`{"id":$ID,"result":{"resultType":"input_required","requestState":"s"}}`: tool.Failuref("the server put the call off 10 times; try again later"),
	} {
		if diff := cmp.Diff(want, call(t, c, "say", line(reply))); diff != "" {
			t.Errorf("%s:\n%s", reply, diff)
		}
	}
}

func TestUnreadableReplyFailsOnlyItsCall(t *testing.T) {
	c := overStdio(t, "scripted", Options{})
	_, err := c.Call(deadline(t), nil, tool.Call{Name: "say", Arguments: []byte(line(`{"jsonrpc": "2.0", "id": $ID, "result": NaN}`))})
	wantError(t, err, "not valid JSON")
	_, err = c.Call(deadline(t), nil, tool.Call{Name: "huge"})
	wantError(t, err, "larger than 64 MiB")
	_, err = c.Tools(deadline(t))
	wantError(t, err, "has not ended after 1000 pages")
	call(t, c, "request", "")
}

func TestServersRequestsAreAnswered(t *testing.T) {
	c := overStdio(t, "scripted", Options{})
	for request, want := range map[string]string{
		`{"id":"a","method":"ping"}`:                 `{"id":"a","jsonrpc":"2.0","result":{}}`,
		`{"id":0,"method":"roots/list"}`:             `{"id":0,"jsonrpc":"2.0","result":{"roots":[]}}`,
		`{"id":1,"method":"sampling/createMessage"}`: `"code":-32601`,
	} {
		if got := string(call(t, c, "ask", line(request)).Structured); !strings.Contains(got, want) {
			t.Errorf("%s got %s, want %s", request, got, want)
		}
	}
}

func TestCrashEndsTheConnectionAfterItsLastWords(t *testing.T) {
	var stderr process.Tail
	c := overStdio(t, "scripted", Options{Stderr: &stderr})
	_, err := c.Call(deadline(t), nil, tool.Call{Name: "crash"})
	wantError(t, err, "exit status 3")
	<-c.Done()
	if stderr.String() != "last words" {
		t.Errorf("stderr is %q", stderr.String())
	}
}

func TestServerThatStopsReadingHoldsNoCaller(t *testing.T) {
	c := overStdio(t, "scripted", Options{})
	proc := c.session.link.(*stdioLink).proc
	call(t, c, "deaf", "")
	// The first call fills the pipe. The second is never sent, so there is nothing to abandon.
	for _, want := range []error{tool.ErrAbandoned, context.DeadlineExceeded} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		abandon := make(chan struct{})
		if errors.Is(want, tool.ErrAbandoned) {
			close(abandon)
		}
		_, err := c.Call(ctx, abandon, tool.Call{Name: "say", Arguments: json.RawMessage(line(strings.Repeat("a", 128<<10)))})
		if cancel(); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	c.Close()
	select {
	case <-proc.Done():
	case <-deadline(t).Done():
		t.Error("the server outlived Close")
	}
}

func TestFailedStartNamesTheCause(t *testing.T) {
	_, err := start(deadline(t), "usage", Options{})
	wantError(t, err, "exit status 2; in place of MCP it printed: usage: server --stdio")

	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err = start(ctx, "silent", Options{})
	wantError(t, err, "did not answer initialize")

	if _, err = Stdio(deadline(t), process.Local{}, process.Command{Path: "no-such-mcp-server"}, Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing program gave %v", err)
	}
}
