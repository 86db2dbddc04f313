package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/inbox"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/socket"
)

// Op is an admin operation. Its types keep the two ends in step.
type Op[In, Out any] string

// None is the argument or the result of an operation that has none.
type None struct{}

// The operations.
const (
	GetInfo         Op[None, Info]                  = "info"
	ListTools       Op[Toolset, []router.ToolInfo]  = "tools"
	CallTool        Op[CallRequest, CallReply]      = "call"
	AddPlugins      Op[AddRequest, []plugin.Status] = "plugin/add"
	RemovePlugin    Op[RemoveRequest, None]         = "plugin/remove"
	RestartPlugin   Op[string, None]                = "plugin/restart"
	ListPlugins     Op[None, []plugin.Status]       = "plugin/list"
	ListTokens      Op[None, []config.Token]        = "token/list"
	ListSessions    Op[None, []session.Info]        = "session/list"
	CloseSession    Op[session.ID, None]            = "session/close"
	Reload          Op[None, []string]              = "reload"
	Reset           Op[None, int]                   = "reset"
	ConsoleLink     Op[None, string]                = "console"
	FlushRecordings Op[None, Recordings]            = "recordings"
	GetStore        Op[None, config.Store]          = "store"
	SnapshotChanged Op[store.Key, None]             = "snapshot/changed"
	ListItems       Op[inbox.Kind, []inbox.Item]    = "inbox/list"
	ShowItem        Op[ItemRef, ShownItem]          = "inbox/show"
	AnswerItem      Op[AnswerRequest, None]         = "inbox/answer"
)

// Info says how to reach a running host.
type Info struct {
	Version    string
	ConfigPath string
	URL        string // of the MCP endpoint; empty on stdio
	Token      string // one that it accepts; empty if it needs none
	Goroutines int
	HeapBytes  uint64 // in use, after a collection
}

// Recordings says where a host records, and why a recording has stopped. Either may be empty.
type Recordings struct{ Dir, Problem string }

// Toolset picks an agent and a root; both may be empty.
type Toolset struct{ Agent, Root string }

// CallRequest is a call in the name of the local owner.
type CallRequest struct {
	Toolset
	Tool, Session string
	Arguments     json.RawMessage
	Replay        bool // it is a step of a replay
}

// CallReply is a result, sorted by kind of block.
type CallReply struct {
	Text     string
	Images   []tool.Image
	Others   []json.RawMessage
	IsError  bool
	Target   *tool.Target
	NotReady bool // see tool.Result
}

// AddRequest adds or replaces plugins.
type AddRequest struct {
	Plugins []config.Plugin
	To      []catalog.Grant
	Replace bool
}

// RemoveRequest removes a plugin.
type RemoveRequest struct {
	Name  string
	Force bool
}

// Client talks to one host.
type Client struct{ http http.Client }

func newClient(path string) *Client {
	return &Client{http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return socket.Dial(ctx, path)
		},
	}}}
}

// Do carries the operation out on the client's host.
func (op Op[In, Out]) Do(ctx context.Context, c *Client, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	if len(body) > maxRequest {
		return out, fmt.Errorf("the request is too large: the limit is %d MiB; send the data in parts", maxRequest>>20)
	}
	resp, err := c.send(ctx, http.MethodPost, "http://admin/"+string(op), bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	defer resp.Body.Close()
	err = json.NewDecoder(resp.Body).Decode(&out)
	return out, err
}

// send returns the answer to a request that has succeeded.
func (c *Client) send(ctx context.Context, method, url string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf("the host did not answer: %w", errors.Unwrap(err))
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		text, _ := io.ReadAll(resp.Body)
		return nil, errors.New(strings.TrimSpace(string(text)))
	}
	return resp, nil
}

func (op Op[In, Out]) handle(mux *http.ServeMux, do func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST /"+string(op), func(w http.ResponseWriter, r *http.Request) {
		var in In
		// Reading to the end lets the server notice a client that goes away.
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		if err == nil {
			err = json.Unmarshal(body, &in)
		}
		var out Out
		if err == nil {
			out, err = do(r.Context(), in)
		}
		answer(w, out, err)
	})
}

func answer(w http.ResponseWriter, out any, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // arguments that wait for approval are shown as they are
	_ = encoder.Encode(out)
}

const maxRequest = 16 << 20
