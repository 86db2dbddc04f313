package gateway

// mcp-go's HTTP transport does not tie a session to its token, lets one stateless client cancel
// another's call by request id, and marshals every result again, images included.

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
)

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.handler.ServeHTTP(w, r) }

func (g *Gateway) route(w http.ResponseWriter, r *http.Request) {
	caller, ok := g.identify(w, r)
	if !ok {
		return
	}
	// A stateless client has no session to stream from or to end.
	version := r.Header.Get(mcp.HeaderProtocolVersion)
	inSession := r.Header.Get(mcp.HeaderSessionID) != "" && !mcp.IsModernProtocol(version)
	switch {
	case r.Method == http.MethodPost:
		g.post(w, r, caller)
	case !inSession || r.Method != http.MethodGet && r.Method != http.MethodDelete:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "this is an MCP endpoint (streamable HTTP): POST JSON-RPC messages to it", http.StatusMethodNotAllowed)
	case version != "" && !mcp.IsValidProtocolVersion(version):
		send(w, http.StatusBadRequest, unsupportedVersion(nil, version))
	case r.Method == http.MethodGet:
		g.stream(w, r, caller.Owner)
	case g.sessions.remove(caller.Owner, r.Header.Get(mcp.HeaderSessionID)):
		w.WriteHeader(http.StatusOK)
	default:
		unknownSession(w)
	}
}

// identify tells the caller from the token and the URL. If it cannot, it has answered.
func (g *Gateway) identify(w http.ResponseWriter, r *http.Request) (router.Caller, bool) {
	who, ok := g.guard.Authenticate(w, r)
	if !ok {
		return router.Caller{}, false
	}
	caller := router.Caller{Owner: who.Owner, Agents: who.Agents, Address: r.RemoteAddr}
	if caller.Agent, caller.Root, ok = toolsetOf(r.URL); !ok {
		http.Error(w, "MCP is served at /mcp, /mcp/AGENT and /mcp/AGENT/ROOT", http.StatusNotFound)
		return caller, false
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil { // or a mangled ?session= would quietly become another session
		http.Error(w, "the URL's query is malformed: "+err.Error(), http.StatusBadRequest)
		return caller, false
	}
	caller.Session, caller.Desktop = query.Get("session"), query.Get("desktop")
	if err := g.router.Check(caller); err != nil {
		status := http.StatusNotFound
		if errors.Is(err, router.ErrForbiddenAgent) {
			status = http.StatusForbidden
		}
		http.Error(w, err.Error(), status)
		return caller, false
	}
	if caller.Agent != "" {
		caller.Agents = []string{caller.Agent}
	}
	return caller, true
}

func toolsetOf(u *url.URL) (agent, root string, ok bool) {
	parts := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	if parts[0] != "mcp" || len(parts) > 3 || slices.Contains(parts, "") {
		return "", "", false
	}
	parts = append(parts, "", "")
	agent, agentErr := url.PathUnescape(parts[1])
	root, rootErr := url.PathUnescape(parts[2])
	return agent, root, agentErr == nil && rootErr == nil
}

// unknownSession is not a JSON-RPC error, which clients would take for one call's failure.
func unknownSession(w http.ResponseWriter) {
	http.Error(w, "this transport session is unknown or has ended; initialize again", http.StatusNotFound)
}

func (g *Gateway) post(w http.ResponseWriter, r *http.Request, caller router.Caller) {
	p, ok := readPacket(w, r)
	if !ok {
		return
	}
	first := p.messages[0]
	for _, m := range p.messages {
		if refusal := g.checkHeaders(r.Header, caller, m); refusal != nil {
			send(w, http.StatusBadRequest, refusal)
			return
		}
	}

	// The request's context ends when the client hangs up. No answer can reach it after that,
	// so in every revision that cancels the call.
	ctx := r.Context()
	response := newResponse(w, strings.Contains(strings.Join(r.Header.Values("Accept"), ","), eventStream))
	defer response.close()

	if id := r.Header.Get(mcp.HeaderSessionID); id != "" && !first.stateless() && first.method != mcp.MethodInitialize {
		s := g.sessions.hold(caller.Owner, id)
		if s == nil {
			unknownSession(w)
			return
		}
		// The hold ends before the answer is written, which takes as long as the client likes.
		response.finish(g.runInSession(ctx, s, caller, p, response), false)
		return
	}
	answer := g.accept(ctx, new(client), caller, p, &response.out)()
	if first.method == mcp.MethodInitialize && answer != nil && answer.code == 0 {
		s, err := g.sessions.open(caller.Owner)
		if err != nil {
			send(w, http.StatusServiceUnavailable, refuse(first.id, mcp.INTERNAL_ERROR, "%v", err))
			return
		}
		w.Header().Set(mcp.HeaderSessionID, s.id)
	}
	response.finish(answer, first.stateless())
}

// runInSession serves a packet in a held session, and drops the hold.
func (g *Gateway) runInSession(ctx context.Context, s *session, caller router.Caller, p packet, response *response) *reply {
	defer g.sessions.drop(s)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.alive, func() { cancel(errSessionEnded) })()
	if caller.Session == "" {
		caller.Session, caller.Implicit = s.implicit, true
	}
	answer := g.accept(ctx, &s.client, caller, p, &response.out)()

	// A client that keeps no stream open hears of a change with its next call.
	if answer != nil && response.canStream && p.messages[0].method == mcp.MethodToolsCall {
		select {
		case <-s.changed:
			response.out.post(listChanged(nil))
		default:
		}
	}
	return answer
}

// stream serves the GET on which a transport session hears of changes.
func (g *Gateway) stream(w http.ResponseWriter, r *http.Request, owner string) {
	response := newResponse(w, true)
	defer response.close()
	s := g.sessions.hold(owner, r.Header.Get(mcp.HeaderSessionID))
	if s == nil {
		unknownSession(w)
		return
	}
	defer g.sessions.drop(s)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.alive, cancel)()
	g.sessions.replaceStream(s, cancel)

	response.out.post(new(mcpwire.Frame))
	g.announce(ctx, s.changed, &response.out, nil)
}

// readPacket reads and parses the body. If it cannot, it has answered.
func readPacket(w http.ResponseWriter, r *http.Request) (packet, bool) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		send(w, http.StatusUnsupportedMediaType, refuse(nil, mcp.INVALID_REQUEST, `send the header "Content-Type: application/json"`))
		return packet{}, false
	}
	var body bytes.Buffer
	if r.ContentLength <= maxMessage {
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
		if _, err := body.ReadFrom(io.LimitReader(r.Body, maxMessage+1)); err != nil {
			send(w, http.StatusBadRequest, refuse(nil, mcp.PARSE_ERROR, "the request did not arrive whole: %v", err))
			return packet{}, false
		}
		_ = control.SetReadDeadline(time.Time{})
	}
	if r.ContentLength > maxMessage || body.Len() > maxMessage {
		refuseOversized(w, r)
		return packet{}, false
	}
	p, refusal := parse(body.Bytes())
	if refusal != nil {
		send(w, http.StatusBadRequest, refusal)
	}
	return p, refusal == nil
}

// refuseOversized answers at once, and then reads on for a moment: a client that finishes
// writing before it reads would otherwise see a broken pipe and not the reason.
func refuseOversized(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	send(w, http.StatusRequestEntityTooLarge, tooLarge(nil))
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(5*time.Second)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
