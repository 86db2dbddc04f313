package mount

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/secret"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// HTTP connects to a server by streamable HTTP or, if it has none, by the older SSE transport.
// ctx bounds the start alone. When the server forgets the session, the next request opens another.
func HTTP(ctx context.Context, address string, headers map[string]string, o Options) (*Conn, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the url is not an http:// or https:// address")
	}
	c := newConn(o)
	declared := secret.New(secret.InRequest(u, headers)...)
	c.hide = func(words string) string {
		if token := c.token.Load(); token != nil {
			words = strings.ReplaceAll(words, *token, "[token]")
		}
		return declared.Replace(words)
	}
	c.redial = func(ctx context.Context) (*session, error) { return c.dial(ctx, u, headers) }
	if c.session, err = c.redial(ctx); err != nil {
		c.end(err)
		return nil, err
	}
	return c, nil
}

// dial tries each way to speak to a server, for as long as the server turns them down.
func (c *Conn) dial(ctx context.Context, u *url.URL, headers map[string]string) (*session, error) {
	var first error
	for _, way := range []struct {
		open      func(*httpLink, context.Context) error
		handshake func(context.Context, link) (*session, error)
	}{
		{(*httpLink).openStreamable, c.initialize},
		{(*httpLink).openStreamable, c.discover},
		{(*httpLink).openSSE, c.initialize},
	} {
		w := newHTTPLink(c, u, headers)
		var s *session
		err := way.open(w, ctx)
		if err == nil {
			s, err = way.handshake(ctx, w)
		}
		if err == nil {
			w.greeted.Store(true)
			return s, nil
		}
		w.close()
		_, refused := errors.AsType[*tool.Fault](err)
		code, _ := errors.AsType[status](err)
		turnedDown := refused || code.isClientError()
		switch {
		case code == http.StatusUnauthorized:
			return nil, err
		case !turnedDown && ctx.Err() != nil:
			return nil, err
		case !turnedDown && first == nil:
			return nil, err
		case first == nil:
			first = err
		}
	}
	return nil, first
}

// status is an HTTP status other than success. The body is left out, since it may repeat a header.
type status int

func (s status) isClientError() bool { return s >= 400 && s < 500 }

// Is matches tool.ErrNotRun for a status with which a server turns a request away.
func (s status) Is(target error) bool {
	return target == tool.ErrNotRun && s.isClientError() && s != http.StatusRequestTimeout
}

func (s status) Error() string {
	message := fmt.Sprintf("the server answered HTTP %d %s", int(s), http.StatusText(int(s)))
	switch s {
	case http.StatusUnauthorized, http.StatusForbidden:
		return message + "; check the plugin's headers, or sign in with `host login PLUGIN`"
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return message + "; check the path in the plugin's url, which often ends in /mcp or /sse"
	}
	return message
}

// httpLink is the link to an HTTP server, on one of mcp-go's transports.
type httpLink struct {
	conn    *Conn
	url     *url.URL
	headers map[string]string
	life    context.Context // ends with the link, and when an SSE server drops its stream
	end     context.CancelCauseFunc
	network *http.Transport
	client  *http.Client // sends through the link's own RoundTrip

	transport transport.HTTPConnection
	sse       bool
	modern    bool
	revision  atomic.Pointer[string]
	greeted   atomic.Bool
	endpoint  atomic.Pointer[url.URL] // where an SSE server takes messages
	exchanges sync.Map                // by id, of the requests that are neither answered nor stopped
}

func newHTTPLink(c *Conn, u *url.URL, headers map[string]string) *httpLink {
	w := &httpLink{conn: c, url: u, headers: headers, network: newNetwork()}
	w.life, w.end = context.WithCancelCause(context.Background())
	w.client = &http.Client{Transport: w, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if req.URL.Scheme != u.Scheme || req.URL.Host != u.Host || len(via) > 5 {
			return errRedirect
		}
		return nil
	}}
	return w
}

var errRedirect = errors.New("the server redirects in a circle or to another site, which would get the headers; put the final address in the plugin's url")

// mcp-go's log lines quote the URL, so it gets a logger that drops them.
func silent() *slog.Logger { return slog.New(slog.DiscardHandler) }

func (w *httpLink) openStreamable(context.Context) error {
	t, err := transport.NewStreamableHTTP(w.url.String(),
		transport.WithHTTPBasicClient(w.client), transport.WithHTTPLogger(silent()), transport.WithHTTPMaxMessageBytes(maxReply),
		transport.WithContinuousListening(),                                //nolint:staticcheck // older revisions announce changes only on this stream
		transport.WithContinuousListeningBackoff(time.Second, time.Minute)) //nolint:staticcheck // for that stream
	if err != nil {
		return w.explain(err, new(exchange))
	}
	w.transport = t
	t.SetNotificationHandler(w.heard)
	return t.Start(w.life)
}

func (w *httpLink) openSSE(ctx context.Context) error {
	t, err := transport.NewSSE(w.url.String(),
		transport.WithHTTPClient(w.client), transport.WithSSELogger(silent()), transport.WithMaxMessageBytes(maxReply),
		transport.WithResponseTimeout(math.MaxInt64))
	if err != nil {
		return w.explain(err, new(exchange))
	}
	w.transport, w.sse = t, true
	t.SetNotificationHandler(w.heard)
	t.SetConnectionLostHandler(func(err error) { w.end(w.explain(err, new(exchange))) })
	defer context.AfterFunc(ctx, func() { w.end(context.Cause(ctx)) })()
	x := new(exchange)
	if err := t.Start(context.WithValue(w.life, exchangeKey{}, x)); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("the server did not open its event stream: %w", context.Cause(ctx))
		}
		return w.explain(err, x)
	}
	return nil
}

func (w *httpLink) request(ctx context.Context, req transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	if w.life.Err() != nil {
		return nil, errSessionGone
	}
	x := new(exchange)
	w.exchanges.Store(req.ID.Value(), x)
	ctx, cancel := within(context.WithValue(ctx, exchangeKey{}, x), w.life)
	defer cancel()

	resp, err := w.transport.SendRequest(ctx, req)
	if err == nil || ctx.Err() == nil {
		w.exchanges.Delete(req.ID.Value())
	}
	// A call whose stream broke also ends in ErrSessionTerminated, when it cannot be resumed; that one has run.
	heldBack := x.status.Load() == 0 && errors.Is(err, transport.ErrSessionTerminated)
	switch {
	case err == nil && resp != nil:
		if result := x.result.Load(); result != nil {
			resp.Result = *result
		}
		return resp, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case w.greeted.Load() && (x.unknownSession.Load() || heldBack):
		return nil, errSessionGone
	}
	return nil, w.explain(err, x)
}

// explain words a transport's error anew, because mcp-go and net/http quote the URL and the body.
func (w *httpLink) explain(err error, x *exchange) error {
	if why := x.unrenewed.Load(); why != nil && x.status.Load() == http.StatusUnauthorized {
		return fmt.Errorf("the login could not be renewed (%s), and %w", (*why).Error(), status(http.StatusUnauthorized))
	}
	if code := x.status.Load(); code >= 400 {
		return status(code)
	}
	if x.page.Load() && !w.greeted.Load() {
		return errors.New("the server answered with a page, not with MCP; check the path in the plugin's url")
	}
	for _, known := range []error{errTooLarge, errRedirect} {
		if errors.Is(err, known) {
			return known
		}
	}
	if errors.Is(err, transport.ErrMessageTooLarge) {
		return errTooLarge
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" && x.status.Load() == 0 {
		return notRun{fmt.Errorf("cannot reach the server at %s: %w", w.url.Host, op.Err)}
	}
	if cause, ok := errors.AsType[*url.Error](err); ok && !w.greeted.Load() {
		return fmt.Errorf("cannot talk to the server at %s: %s", w.url.Host, w.conn.hide(cause.Err.Error()))
	}
	return fmt.Errorf("the connection to the server at %s ended without an answer", w.url.Host)
}

// stop has little left to do: the request's stream is closed, which is all that the modern revision asks.
func (w *httpLink) stop(ctx context.Context, id mcp.RequestId) error {
	w.exchanges.Delete(id.Value())
	if w.modern {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// A server that refuses the notification, or is gone, is not stuck.
	if err := w.notify(ctx, cancellation(id)); ctx.Err() != nil {
		return err
	}
	return nil
}

func (w *httpLink) notify(ctx context.Context, n mcp.JSONRPCNotification) error {
	x := new(exchange)
	if err := w.transport.SendNotification(context.WithValue(ctx, exchangeKey{}, x), n); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("the server did not take %s: %w", n.Method, context.Cause(ctx))
		}
		return w.explain(err, x)
	}
	return nil
}

// heard takes a notification that came in no event stream.
func (w *httpLink) heard(n mcp.JSONRPCNotification) {
	w.conn.receive(mcpwire.Split(mcpwire.Encode(n)), nil, nil)
}

// reply answers a request of the server. mcp-go would give a person 30 s for that, and over SSE never answer.
func (w *httpLink) reply(answer json.RawMessage) {
	ctx, cancel := context.WithTimeout(w.life, 30*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, cmp.Or(w.endpoint.Load(), w.url).String(), bytes.NewReader(answer))
	if err != nil {
		return
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if id := w.transport.GetSessionId(); id != "" && !w.sse {
		req.Header.Set(mcp.HeaderSessionID, id)
	}
	if revision := w.revision.Load(); revision != nil {
		req.Header.Set(mcp.HeaderProtocolVersion, *revision)
	}
	if resp, err := w.client.Do(req); err == nil {
		_ = resp.Body.Close()
	}
}

func (w *httpLink) speak(version string) {
	w.modern = mcp.IsModernProtocol(version)
	w.revision.Store(&version)
	w.transport.SetProtocolVersion(version)
}

// close cancels the calls in flight, which a server may not do by itself when
// their session ends. It does not wait long for that, nor for the session's deletion.
func (w *httpLink) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		ctx, cancel := context.WithTimeout(w.life, 10*goodbye)
		defer cancel()
		for id := range w.exchanges.Range {
			_ = w.stop(ctx, mcp.NewRequestId(id))
		}
		w.end(errClosed)
		if w.transport != nil {
			_ = w.transport.Close()
		}
		w.network.CloseIdleConnections()
	}()
	select {
	case <-closed:
	case <-time.After(goodbye):
	}
}
