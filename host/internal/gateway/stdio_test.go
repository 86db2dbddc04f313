package gateway

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/fakeclock"
)

func TestSlowCallsBlockNothing(t *testing.T) {
	c, f := serveStdio(t)
	for id := range 500 {
		c.send(call(id, "wait"))
		receive(t, f.waiting)
	}
	contains(t, c.ask(ping), `"id":"p","result":{}`)
	contains(t, c.ask(call(500, "echo")), `"id":500,"result"`)
}

func TestCancelledCallIsNotAnswered(t *testing.T) {
	c, f := serveStdio(t)
	c.send(call(1, "wait") + "\n" + cancelFirst)
	receive(t, receive(t, f.waiting).ctx.Done())
	c.in.Close()
	if line := c.read(); line != "" {
		t.Errorf("got %s", line)
	}
}

func TestProgressPrecedesTheResultOverStdio(t *testing.T) {
	c, _ := serveStdio(t)
	c.send(call(1, "steps", `"_meta":{"progressToken":"t"}`))
	for i := range 50 {
		contains(t, c.read(), fmt.Sprintf(`{"progress":%d,"progressToken":"t","total":50}`, i+1))
	}
	contains(t, c.read(), `"id":1,"result"`)
}

func TestClientThatDoesNotReadCanStillCancel(t *testing.T) {
	c, f := serveStdio(t)
	c.send(call(1, "wait"))
	for range 2000 {
		c.send(ping)
	}
	c.send(cancelFirst)
	receive(t, receive(t, f.waiting).ctx.Done())
}

func TestBadLinesAreRefusedAndServingGoesOn(t *testing.T) {
	c, _ := serveStdio(t)
	nested := func(levels int) string { // the message and params are two levels
		return `"arguments":` + strings.Repeat(`{"a":`, levels-2) + `"\"{["` + strings.Repeat("}", levels-2)
	}
	for _, test := range []struct{ line, id, want string }{
		{`{"jsonrpc":`, "null", "not JSON"},
		{`42`, "null", "must be a JSON object"},
		{`[]`, "null", "a batch holds 1 to 100"},
		{"[" + initialize + "]", "null", "send it alone"},
		{`{"jsonrpc":"2.0","id":null,"method":"ping"}`, "null", "a string or a number"},
		{`{"jsonrpc":"2.0","id":1,"Method":"ping"}`, "1", `needs \"jsonrpc\"`},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":[]}`, "1", "params must be an object"},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, "1", "needs the tool's name"},
		{`{"jsonrpc":"2.0","id":1,"method":"prompts/delete"}`, "1", "-32601"},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"x"}}`, "1", "one page"},
		{call(2, "echo", "\"arguments\":{\"a\":\"\xe9\"}"), "2", "not UTF-8"},
		{call(3, "echo", nested(101)), "3", "the limit is 100 levels"},
		{call(4, "echo", `"arguments":{"id":9,"a":"`+strings.Repeat("x", maxMessage)+`"}`), "4", "the limit is 16 MiB"},
		{call(5, "echo", strings.Replace(statelessMeta, "2026", "2099", 1)), "5", `"supported":["2026-07-28"`},
		{call(6, "echo", strings.Replace(statelessMeta, "{}", "1", 1)), "6", "clientCapabilities"},
	} {
		contains(t, c.ask(test.line), `"id":`+test.id+`,"error"`, test.want)
	}
	contains(t, c.ask(call(7, "echo", nested(100))), `"id":7,"result"`)
	contains(t, c.ask("\n \r\n"+`{"jsonrpc":"2.0","id":8,"result":{}}`+"\n\uFEFF"+ping+"\r"), `"id":"p","result"`)
}

func TestResultThatWouldCloseTheConnectionIsAnError(t *testing.T) {
	c, f := serveStdio(t)
	f.result = tool.Text(strings.Repeat("x", 10<<20))
	contains(t, c.ask(call(1, "large")), `"id":1,"result"`, "was carried out", "10 MiB", `"isError":true`)
}

func TestBatchGetsOneAnswer(t *testing.T) {
	c, _ := serveStdio(t)
	got := c.ask("[" + call(1, "echo") + `,{"jsonrpc":"2.0","method":"notifications/initialized"},` + ping + "]")
	want := `[{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{}"}]}},{"jsonrpc":"2.0","id":"p","result":{}}]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEndOfInputStillAnswersRunningCalls(t *testing.T) {
	c, f := serveStdio(t)
	contains(t, c.ask(initialize), `"serverInfo"`)
	if _, err := io.WriteString(c.in, call(1, "wait")); err != nil { // with no line break
		t.Fatal(err)
	}
	c.in.Close()
	receive(t, c.eof)
	close(receive(t, f.waiting).finish)
	contains(t, c.read(), "finished")
	c.awaitEnd()
}

func TestBrokenOutputCancelsCalls(t *testing.T) {
	c, f := serveStdio(t)
	c.send(call(1, "wait"))
	c.out.Close()
	c.send(ping)
	receive(t, receive(t, f.waiting).ctx.Done())
	receive(t, c.eof)
	c.awaitEnd()
}

func TestEndOfContextDoesNotWaitForAStuckClient(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		c, f := serveStdio(t)
		c.send(call(1, "wait"))
		receive(t, f.waiting)
		c.stop()
		c.awaitEnd()
	})
}

func TestLastRequestReachesTheRouterBeforeTheShutdown(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g, f := newGateway(t)
		ctx, shutDown := context.WithCancel(t.Context())
		arrived := 0
		err := g.ServeStdio(ctx, strings.NewReader(strings.Repeat(call(1, "wait")+"\n", 20)), io.Discard, router.Caller{}, func() {
			arrived = len(f.waiting)
			shutDown()
		})
		if err != nil || arrived != 20 {
			t.Errorf("%d of 20 calls had arrived; %v", arrived, err)
		}
	})
}
