package gateway

import (
	"io"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

const (
	eventStream = "text/event-stream"

	// keepAlive is well within the time after which proxies and Node's fetch give up on silence.
	keepAlive = 20 * time.Second
	// transferTimeout is how long a client may take to send or to read one message.
	transferTimeout = 2 * time.Minute
)

// response answers one HTTP request: with plain JSON if the answer is all there is, and as an
// event stream once something precedes it. An empty frame in out is a sign of life.
type response struct {
	w         http.ResponseWriter
	canStream bool
	out       outbox
	streaming bool // belongs to out's goroutine until out is closed
	pulse     *time.Timer
}

func newResponse(w http.ResponseWriter, canStream bool) *response {
	r := &response{w: w, canStream: canStream}
	r.out.write = r.event
	if !canStream {
		r.out.close()
	}
	// Armed in a second step, so that the timer's goroutine is sure to see r.pulse.
	r.pulse = time.AfterFunc(math.MaxInt64, func() { r.out.offer(new(mcpwire.Frame)) })
	r.pulse.Reset(keepAlive)
	return r
}

// event writes a frame to the stream. A failure needs no handling: it ends the request's context.
func (r *response) event(f *mcpwire.Frame) {
	control := http.NewResponseController(r.w)
	_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
	if !r.streaming {
		r.streaming = true
		r.w.Header().Set("Content-Type", eventStream)
		r.w.Header().Set("Cache-Control", "no-cache")
		r.w.Header().Set("X-Accel-Buffering", "no")
	}
	if f.Size() == 0 {
		_, _ = io.WriteString(r.w, ": waiting\n\n")
	} else {
		_, _ = io.WriteString(r.w, "event: message\ndata: ")
		_ = f.Send(r.w)
		_, _ = io.WriteString(r.w, "\n\n")
	}
	_ = control.Flush()
	_ = control.SetWriteDeadline(time.Time{})
	r.pulse.Reset(keepAlive)
}

// finish writes the answer, or accepts a packet that needs none.
func (r *response) finish(answer *reply, stateless bool) {
	r.out.close()
	switch {
	case r.streaming && answer != nil:
		r.event(&answer.Frame)
	case r.streaming:
	case answer == nil:
		r.w.WriteHeader(http.StatusAccepted)
	case stateless:
		send(r.w, statusOf(answer.code), answer)
	default:
		send(r.w, http.StatusOK, answer)
	}
}

// close makes sure that nothing touches the ResponseWriter after its handler has returned.
func (r *response) close() {
	r.out.close()
	r.pulse.Stop()
}

// statusOf is the HTTP status that goes with a JSON-RPC error from 2026-07-28 on.
func statusOf(code int) int {
	switch code {
	case 0, mcp.INTERNAL_ERROR:
		return http.StatusOK
	case mcp.METHOD_NOT_FOUND:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

func send(w http.ResponseWriter, status int, answer *reply) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(answer.Size()))
	w.WriteHeader(status)
	_ = answer.Send(w) // the client is gone, and nobody else is concerned
}
