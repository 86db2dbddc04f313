package mount

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk/wire"
)

const (
	// maxRounds bounds how often a modern server may ask to be called again with its own state or a client's input.
	maxRounds = 10
	// progressBacklog reports may wait for a slow listener; later ones are dropped.
	progressBacklog = 1024
)

// Call implements tool.Conn. MCP lets a server drop a cancelled call without a word,
// so ErrAbandoned does not prove that it is still at work.
func (c *Conn) Call(ctx context.Context, abandon <-chan struct{}, call tool.Call) (*tool.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	call.Method = cmp.Or(call.Method, mcp.MethodToolsCall)
	fields, err := c.perform(ctx, abandon, call)
	// A wrapped refusal is of another request than the call.
	if fault, ok := errors.AsType[*tool.Fault](err); ok && (call.Method != mcp.MethodToolsCall || err == error(fault)) { //nolint:errorlint
		return fault.Result(), nil
	}
	switch _, unmet := errors.AsType[unfinished](err); {
	case unmet:
		return tool.Failure(err), nil
	case err != nil:
		return nil, err
	case call.Method == mcp.MethodToolsCall:
		return result(fields), nil
	}
	return &tool.Result{Extra: members(fields)}, nil
}

// unfinished is why a server that has answered could not be brought to a result.
type unfinished struct{ error }

// perform returns the members of the result.
func (c *Conn) perform(ctx context.Context, abandon <-chan struct{}, call tool.Call) (fields mcpwire.Object, err error) {
	if list, ok := tool.ListOf(call.Method); ok {
		err = c.use(ctx, func(s *session) error {
			items, err := c.pages(ctx, s, list)
			fields.Set(list.Member, mcpwire.Encode(items))
			return err
		})
		return fields, err
	}
	ctx, leave := c.audience.enter(ctx, call)
	defer leave()
	given := params{}
	switch call.Method {
	case "resources/subscribe":
		return nil, c.subscribe(ctx, mcpwire.Split(call.Arguments).Text("uri"), call.Client)
	case "resources/unsubscribe":
		c.watchers.remove(mcpwire.Split(call.Arguments).Text("uri"), call.Client)
		return nil, nil
	case mcp.MethodToolsCall:
		if given["name"], given["arguments"] = call.Name, call.Arguments; len(call.Arguments) == 0 {
			given["arguments"] = params{}
		}
	default:
		asked := mcpwire.Split(call.Arguments)
		call.Name = cmp.Or(asked.Text("name"), asked.Text("uri"))
		for _, m := range asked {
			given[m.Name] = m.Value
		}
	}
	if call.AsTask {
		given["task"] = params{}
	}
	meta := c.metaOf(call)
	if call.Progress != nil {
		token, finish := c.listen(call.Progress)
		defer finish()
		meta.Set(mcpwire.ProgressToken, mcpwire.Encode(token))
	}
	fields, err = c.converse(ctx, abandon, call, given, meta)
	if task := fields.Child("task"); call.AsTask && task != nil {
		return c.awaitTask(ctx, abandon, call, task)
	}
	return fields, err
}

func (c *Conn) metaOf(call tool.Call) mcpwire.Object {
	meta, _ := mcpwire.ParseObject(call.Meta)
	meta = mcpwire.Split(mcpwire.ForwardedMeta(meta))
	// Whatever a client has put there is not the host's word.
	meta.Remove(wire.ConfigMeta, wire.CallerMeta)
	if call.Origin != (tool.Origin{}) {
		meta.Set(wire.CallerMeta, mcpwire.Encode(call.Origin))
	}
	if len(c.config) > 0 {
		meta.Set(wire.ConfigMeta, mcpwire.OneLine(c.config))
	}
	return meta
}

// converse sends a request, and again for as long as a modern server wants more for it.
func (c *Conn) converse(ctx context.Context, abandon <-chan struct{}, call tool.Call, given params, meta mcpwire.Object) (mcpwire.Object, error) {
	for range maxRounds {
		var raw json.RawMessage
		err := c.use(ctx, func(s *session) (err error) {
			c.askForLogs(ctx, s, call.Client)
			raw, err = c.callOnce(ctx, abandon, s, c.newRequest(s, call.Method, given, meta, call.Client), call.Name)
			return err
		})
		fields := mcpwire.Split(mcpwire.OneLine(raw))
		if err != nil || fields.Text("resultType") != "input_required" {
			return fields, err
		}
		delete(given, "inputResponses")
		delete(given, "requestState")
		if state := fields.Get("requestState"); !mcpwire.Absent(state) {
			given["requestState"] = state
		}
		questions := fields.Child("inputRequests")
		if len(questions) == 0 && given["requestState"] == nil {
			return nil, unfinished{errors.New("the server asks for input, and does not say which")}
		}
		for _, q := range questions {
			if question := mcpwire.Split(q.Value); !call.Client.Offers(question) {
				return nil, unfinished{fmt.Errorf("the tool asks for input, but %s; give it what it needs as arguments", notOffered(question).Message)}
			}
		}
		if len(questions) == 0 {
			continue
		}
		if given["inputResponses"], err = call.Client.Ask(ctx, questions); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, unfinished{fmt.Errorf("the tool asks for input, which the client did not give: %s", err.Error())}
		}
	}
	return nil, unfinished{fmt.Errorf("the server put the call off %d times; try again later", maxRounds)}
}

// askForLogs has an older server send all its log messages, once a client wants some. Each client gets those of its own level.
func (c *Conn) askForLogs(ctx context.Context, s *session, client *tool.Client) {
	if client != nil && client.LogLevel != "" && !s.modern && s.offer.Has("logging") && s.verbose.CompareAndSwap(false, true) {
		ctx, cancel := context.WithTimeout(ctx, asidePatience)
		defer cancel()
		_, _ = c.ask(ctx, s, mcp.MethodSetLogLevel, params{"level": mcp.LoggingLevelDebug})
	}
}

func (c *Conn) callOnce(ctx context.Context, abandon <-chan struct{}, s *session, req transport.JSONRPCRequest, name string) (json.RawMessage, error) {
	if s.modern && c.redial != nil && name != "" {
		if err := c.mirror(ctx, s, req, name); err != nil {
			return nil, err
		}
	}
	raw, err := c.send(ctx, s, req)
	if err == nil || ctx.Err() == nil {
		return raw, err
	}
	patience, cancel := context.WithCancel(c.life)
	stopped := make(chan error, 1)
	go func() { stopped <- s.link.stop(patience, req.ID) }()
	select {
	case err = <-stopped:
		cancel()
		if err == nil || c.Err() != nil {
			return nil, ctx.Err()
		}
	case <-abandon:
		// A caller with no patience at all must not keep the cancellation from being sent.
		time.AfterFunc(goodbye, cancel)
	}
	return nil, tool.ErrAbandoned
}

// listen passes progress on from a goroutine of its own, so that one slow listener holds up
// no other call. finish returns when everything heard so far has been passed on.
func (c *Conn) listen(report func(tool.Progress)) (token int64, finish func()) {
	token = c.lastID.Add(1)
	reports, done := make(chan tool.Progress, progressBacklog), make(chan struct{})
	go func() {
		defer close(done)
		for p := range reports {
			report(p)
		}
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[token] = reports
	return token, func() {
		c.mu.Lock()
		delete(c.listeners, token)
		c.mu.Unlock()
		close(reports)
		<-done
	}
}
