package mount

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// maxQuestions of one server may wait for clients.
const maxQuestions = 256

// receive takes a server's request or notification. It never blocks, since answers are read behind it.
// cause is the request on whose stream it came, or nil. A request's id goes back to reply exactly as it came.
func (c *Conn) receive(message mcpwire.Object, cause *visit, reply func(json.RawMessage)) {
	id, method := message.Get("id"), mcp.MCPMethod(message.Text("method"))
	if mcpwire.Absent(id) {
		c.heard(method, message.Child("params"), cause)
		return
	}
	respond := func(result json.RawMessage, err error) {
		response := params{"jsonrpc": mcp.JSONRPC_VERSION, "id": id}
		if fault, ok := errors.AsType[*tool.Fault](err); ok {
			response["error"] = fault
		} else if err != nil {
			response["error"] = tool.Fault{Code: mcp.INTERNAL_ERROR, Message: err.Error()}
		} else {
			response["result"] = result
		}
		reply(mcpwire.Encode(response))
	}
	question := mcpwire.Object{{Name: "method", Value: message.Get("method")}, {Name: "params", Value: withoutTask(message.Child("params")).Raw()}}
	client, err := c.audience.meant(cause, message.Child("params"))
	switch {
	case method == mcp.MethodPing:
		respond(json.RawMessage(`{}`), nil)
	case err != nil && (&tool.Client{Capabilities: allCapabilities()}).Offers(question):
		if method != mcp.MethodListRoots { // which many servers ask for as they start
			c.log.Warn("refused the server's request", "method", string(method), "reason", err)
		}
		respond(nil, err)
	case client.Offers(question):
		c.put(client, string(id), question, respond)
	case method == mcp.MethodListRoots:
		respond(json.RawMessage(`{"roots":[]}`), nil)
	default:
		respond(nil, notOffered(question))
	}
}

func notOffered(question mcpwire.Object) *tool.Fault {
	return &tool.Fault{Code: mcp.METHOD_NOT_FOUND, Message: fmt.Sprintf("the client of this call does not offer %.100s", question.Text("method"))}
}

// put asks a client in the background, until the server withdraws the question.
func (c *Conn) put(client *tool.Client, id string, question mcpwire.Object, respond func(json.RawMessage, error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.questions) >= maxQuestions || c.questions[id] != nil {
		respond(nil, errors.New("too many of this server's requests are waiting for clients"))
		return
	}
	ctx, withdraw := context.WithCancel(c.life)
	c.questions[id] = withdraw
	if question.Text("method") == string(mcp.MethodListRoots) && client.FollowRoots != nil {
		client.FollowRoots(c, func() { go c.announceRoots() })
	}
	go func() {
		defer withdraw()
		name := fmt.Sprint("request-", c.lastID.Add(1))
		answers, err := client.Ask(ctx, mcpwire.Object{{Name: name, Value: question.Raw()}})
		c.mu.Lock()
		delete(c.questions, id)
		c.mu.Unlock()
		if ctx.Err() == nil {
			respond(answers.Get(name), err)
		}
	}()
}

// awaitRoots gives a server that asks for roots as it starts the time to take them in, before its first call.
func (c *Conn) awaitRoots(ctx context.Context, s *session) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for quiet := 0; quiet < 2; quiet++ {
		if _, err := c.ask(ctx, s, mcp.MethodPing, params{}); err != nil {
			return
		}
		c.mu.Lock()
		asking := len(c.questions) > 0
		c.mu.Unlock()
		if asking {
			quiet = -1
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (c *Conn) announceRoots() {
	ctx, cancel := context.WithTimeout(c.life, asidePatience)
	defer cancel()
	_ = c.use(ctx, func(s *session) error {
		return s.link.notify(ctx, notification("notifications/roots/list_changed", nil))
	})
}

func (c *Conn) heard(method mcp.MCPMethod, fields mcpwire.Object, cause *visit) {
	switch method {
	case mcp.MethodNotificationToolsListChanged:
		c.listsChanged()
	case mcp.MethodNotificationResourcesListChanged, mcp.MethodNotificationPromptsListChanged:
		if c.audience.shared {
			c.listsChanged()
		} else {
			c.tell(method, nil, cause)
		}
	case mcp.MethodNotificationResourceUpdated:
		fields.Remove("_meta") // names the host's subscription
		c.watchers.tell(fields)
	case "notifications/message", "notifications/elicitation/complete":
		c.tell(method, fields, cause)
	case mcp.MethodNotificationCancelled:
		c.mu.Lock()
		defer c.mu.Unlock()
		if withdraw := c.questions[string(fields.Get("requestId"))]; withdraw != nil {
			withdraw()
		}
	case mcp.MethodNotificationProgress:
		p := tool.Progress{Progress: mcpwire.As[float64](fields.Get("progress")), Total: mcpwire.As[float64](fields.Get("total")), Message: fields.Text("message")}
		c.mu.Lock()
		defer c.mu.Unlock()
		select {
		case c.listeners[int64(mcpwire.As[float64](fields.Get(mcpwire.ProgressToken)))] <- p:
		default:
		}
	}
}

// tell drops what is for nobody in particular. It is not logged either: servers put arguments in their messages.
func (c *Conn) tell(method mcp.MCPMethod, fields mcpwire.Object, cause *visit) {
	if client, _ := c.audience.meant(cause, fields); client != nil {
		client.Tell(method, withoutTask(fields))
	}
}
