package mount

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// bulky is the size from which a result goes around mcp-go's decoder.
const bulky = 16 << 10

// exchange is what HTTP showed of one request and mcp-go does not pass on.
type exchange struct {
	status         atomic.Int32 // of the request itself, not of an attempt to resume its stream
	unknownSession atomic.Bool
	page           atomic.Bool           // the answer was HTML
	unrenewed      atomic.Pointer[error] // why the login gave no new token
	result         atomic.Pointer[json.RawMessage]
}

type exchangeKey struct{}

// RoundTrip lies between mcp-go and the network. It adds the configured headers and fills in the exchange.
func (w *httpLink) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, value := range w.headers {
		if req.Header.Set(name, value); strings.EqualFold(name, "Host") {
			req.Host = value
		}
	}
	if w.sse && req.Method == http.MethodPost {
		w.endpoint.Store(req.URL)
	}
	resp, err := w.authorized(req)
	if err != nil || resp.StatusCode/100 == 3 {
		return resp, err
	}
	x, _ := req.Context().Value(exchangeKey{}).(*exchange)
	firstAnswer := x != nil && x.status.CompareAndSwap(0, int32(resp.StatusCode))
	inSession := w.sse || req.Header.Get(mcp.HeaderSessionID) != ""
	if firstAnswer && inSession && forgotten(resp) {
		x.unknownSession.Store(true)
		_ = resp.Body.Close()
		return nil, errSessionGone
	}
	if resp.StatusCode != http.StatusOK {
		return resp, nil
	}
	switch kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind {
	case "text/event-stream":
		cause, _ := req.Context().Value(visitKey{}).(*visit)
		resp.Body = &events{link: w, cause: cause, Closer: resp.Body, lines: bufio.NewReaderSize(resp.Body, bulky)}
	case "application/json":
		defer resp.Body.Close()
		body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
		if len(body) > maxReply {
			err = errTooLarge
		}
		if err != nil {
			return nil, err
		}
		answer := *resp
		answer.Body = io.NopCloser(bytes.NewReader(w.divertResult(body)))
		return &answer, nil
	case "text/html":
		if x != nil {
			x.page.Store(true)
		}
	}
	return resp, nil
}

// forgotten reports whether a server turned a request away for its session. MCP says 404,
// but servers built on the TypeScript and Python SDKs often say 400 and give the reason in words.
func forgotten(resp *http.Response) bool {
	if resp.StatusCode != http.StatusBadRequest {
		return resp.StatusCode == http.StatusNotFound
	}
	start, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), resp.Body), resp.Body}
	words := strings.ToLower(string(start))
	answer, _ := mcpwire.ParseObject(start)
	// An error that bears the request's id comes from a server that took the request up.
	takenUp := number(answer.Get("id")) != 0
	if takenUp && !strings.Contains(words, "bad request") && !strings.Contains(words, "session id") {
		return false
	}
	return strings.Contains(words, "session") || strings.Contains(words, "not initialized")
}

// divertResult hands a bulky result straight to its request, and leaves mcp-go an empty one
// to decode: it would step through every byte two to four times. BenchmarkImageOverHTTP compares the two ways.
func (w *httpLink) divertResult(message []byte) []byte {
	if len(message) < bulky {
		return message
	}
	fields, _ := mcpwire.ParseObject(message)
	id, result := number(fields.Get("id")), fields.Get("result")
	x, waiting := w.exchanges.Load(id)
	if !waiting || result == nil || !mcpwire.Absent(fields.Get("error")) {
		return message
	}
	x.(*exchange).result.Store(&result)
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"result":{}}`+"\n", id)
}

// events is an event stream whose bulky results, requests and notifications are diverted.
type events struct {
	io.Closer
	link  *httpLink
	cause *visit // the request that it answers, if that is a caller's
	lines *bufio.Reader
	rest  []byte
	err   error
}

func (e *events) Read(b []byte) (int, error) {
	for len(e.rest) == 0 {
		if e.err != nil {
			return 0, e.err
		}
		if e.rest, e.err = readLine(e.lines); errors.Is(e.err, errTooLarge) {
			e.rest = nil
		}
		if message, isData := bytes.CutPrefix(e.rest, []byte("data:")); isData {
			e.rest = append([]byte("data:"), e.divertRequest(e.link.divertResult(message))...)
		}
	}
	n := copy(b, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

// divertRequest hands a request or a notification to the connection with its cause, and leaves mcp-go one that means nothing.
func (e *events) divertRequest(message []byte) []byte {
	if !bytes.Contains(message, []byte(`"method"`)) {
		return message
	}
	fields, _ := mcpwire.ParseObject(message)
	if fields.Text("method") == "" {
		return message
	}
	e.link.conn.receive(fields, e.cause, func(answer json.RawMessage) { go e.link.reply(answer) })
	return []byte(`{"jsonrpc":"2.0","method":"diverted"}` + "\n")
}
