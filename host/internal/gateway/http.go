package gateway

// mcp-go's HTTP transport does not tie a session to its token, lets one stateless client cancel
// another's call by request id, and marshals every result again, images included.

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
)

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.handler.ServeHTTP(w, r) }

func (g *Gateway) route(w http.ResponseWriter, r *http.Request) {
	who, ok := g.guard.Authenticate(w, r)
	if !ok {
		return
	}
	caller, ok := g.callerOf(w, r, who.Owner)
	if !ok {
		return
	}
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	defer context.AfterFunc(who.Valid, func() { cancel(context.Cause(who.Valid)) })()
	r = r.WithContext(ctx)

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

// callerOf reads what the URL says of the caller. If it cannot, it has answered.
func (g *Gateway) callerOf(w http.ResponseWriter, r *http.Request, owner string) (caller router.Caller, ok bool) {
	caller = router.Caller{Owner: owner, Address: r.RemoteAddr}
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
		if errors.Is(err, router.ErrForbiddenAgent) || errors.Is(err, router.ErrForbiddenDesktop) {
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
	var room grant
	defer room.shrink(0)
	p, ok := g.readPacket(w, r, caller.Owner, &room)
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
	if (first.isRequest() || p.batch) && g.budget.awaitTurn(ctx, caller.Owner, int64(requestCost*len(p.messages))) != nil {
		send(w, http.StatusServiceUnavailable, refuse(first.id, mcp.INTERNAL_ERROR, "nothing was run: %v", context.Cause(ctx)))
		return
	}
	response := newResponse(w, strings.Contains(strings.Join(r.Header.Values("Accept"), ","), eventStream))
	defer response.close()
	finish := func(answer *reply, stateless bool) {
		if answer != nil {
			g.budget.charge(caller.Owner, answer.Size()/bytesPerUnit)
			sent, ok := g.budget.sending(caller.Owner, answer.Size())
			defer sent()
			if !ok {
				answer = refuse(first.id, mcp.INTERNAL_ERROR, "the request was carried out, but its reply is dropped: this token's clients have left %d MiB of replies unread", tokenReplies>>20)
			}
		}
		response.finish(answer, stateless)
	}

	if id := r.Header.Get(mcp.HeaderSessionID); id != "" && !first.stateless() && first.method != mcp.MethodInitialize {
		s := g.sessions.hold(caller.Owner, id)
		if s == nil {
			unknownSession(w)
			return
		}
		// The hold ends before the answer is written, which takes as long as the client likes.
		finish(g.runInSession(ctx, s, caller, p, response), false)
		return
	}
	answer := g.accept(ctx, &client{connected: ctx}, caller, p, &response.out)()
	if first.method == mcp.MethodInitialize && answer != nil && answer.code == 0 {
		s, err := g.sessions.open(caller.Owner)
		if err != nil {
			send(w, http.StatusServiceUnavailable, refuse(first.id, mcp.INTERNAL_ERROR, "%v", err))
			return
		}
		s.greet(first)
		w.Header().Set(mcp.HeaderSessionID, s.id)
	}
	finish(answer, first.stateless())
}

// runInSession serves a packet in a held session, and drops the hold.
func (g *Gateway) runInSession(ctx context.Context, s *session, caller router.Caller, p packet, response *response) *reply {
	defer g.sessions.drop(s)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.connected, func() { cancel(errSessionEnded) })()
	if caller.Session == "" {
		caller.Session, caller.Implicit = s.implicit, true
	}
	answer := g.accept(ctx, &s.client, caller, p, &response.out)()

	// A client that keeps no stream open hears of a change with its next call.
	if answer != nil && response.canStream && p.messages[0].method == mcp.MethodToolsCall {
		select {
		case <-s.changed.tools:
			response.out.post(notification(mcp.MethodNotificationToolsListChanged, nil))
		default:
		}
	}
	return answer
}

// stream serves the GET on which a transport session hears of changes, and of what a server sends between calls.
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
	defer context.AfterFunc(s.connected, cancel)()
	g.sessions.replaceStream(s, cancel)

	response.out.post(new(mcpwire.Frame))
	s.standing.Store(&response.out)
	g.announce(ctx, s.changed, everyList(), &response.out, nil)
}
