package gateway

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// readPacket reads and parses the body, once there is room for it. If it cannot, it has answered.
// Either way the caller gives the room back.
func (g *Gateway) readPacket(w http.ResponseWriter, r *http.Request, owner string, room *grant) (packet, bool) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		send(w, http.StatusUnsupportedMediaType, refuse(nil, mcp.INVALID_REQUEST, `send the header "Content-Type: application/json"`))
		return packet{}, false
	}
	size := r.ContentLength
	if size > maxMessage {
		refuseOversized(w, r)
		return packet{}, false
	}
	var body bytes.Buffer
	if !readUpTo(w, r, &body, smallRequest+1) {
		return packet{}, false
	}
	if body.Len() > smallRequest {
		if size < 0 {
			size = maxMessage
		}
		var err error
		if *room, err = g.budget.reserve(r.Context(), owner, size); err != nil {
			w.Header().Set("Retry-After", "5")
			refuseUnread(w, r, http.StatusServiceUnavailable, refuse(nil, mcp.INTERNAL_ERROR, "%v", err))
			return packet{}, false
		}
		body.Grow(int(max(r.ContentLength, 0)))
		if !readUpTo(w, r, &body, maxMessage+1) {
			return packet{}, false
		}
		if body.Len() > maxMessage {
			refuseOversized(w, r)
			return packet{}, false
		}
		room.shrink(int64(body.Len()))
	}
	p, refusal := parse(body.Bytes())
	if refusal != nil {
		send(w, http.StatusBadRequest, refusal)
	}
	return p, refusal == nil
}

// readUpTo reads until the body ends or has that many bytes. If it cannot, it has answered.
func readUpTo(w http.ResponseWriter, r *http.Request, body *bytes.Buffer, most int) bool {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, int64(most-body.Len()))); err != nil {
		send(w, http.StatusBadRequest, refuse(nil, mcp.PARSE_ERROR, "the request did not arrive whole: %v", err))
		return false
	}
	_ = control.SetReadDeadline(time.Time{})
	return true
}

func refuseOversized(w http.ResponseWriter, r *http.Request) {
	refuseUnread(w, r, http.StatusRequestEntityTooLarge, tooLarge(nil))
}

// refuseUnread answers at once, and then reads on for a moment: a client that finishes
// writing before it reads would otherwise see a broken pipe and not the reason.
func refuseUnread(w http.ResponseWriter, r *http.Request, status int, refusal *reply) {
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	send(w, status, refusal)
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(5*time.Second)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
