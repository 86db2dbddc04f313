package console

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"time"

	"github.com/coder/websocket"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	frameEvery = time.Second / 30
	tileEvery  = time.Second / 3
	tileWidth  = 640
	// window is how many frames may be on their way. It keeps the rate up over a long link,
	// and stops the stream for a page that is hidden or slow.
	window = 3

	desktopEvery = 250 * time.Millisecond // how often a session without a desktop is looked at
	retryAfter   = 2 * time.Second
	maxSide      = 1 << 14 // pixels
)

var errBadFrame = errors.New("the desktop sent a malformed frame")

// A stream sends a screen to a page: all of it first, then what changes. While nothing
// does, one call waits in the viewer plugin, and no byte is sent.
type stream struct {
	viewer  router.Viewer
	socket  *socket
	session *session.Session
	width   int // 0 for the screen's own
	every   time.Duration
	unacked chan struct{}
}

func newStream(viewer router.Viewer, s *socket, watched *session.Session, tile bool) *stream {
	st := &stream{viewer: viewer, socket: s, session: watched, every: frameEvery, unacked: make(chan struct{}, window)}
	if tile {
		st.width, st.every = tileWidth, tileEvery
	}
	return st
}

func (st *stream) acknowledge() {
	select {
	case <-st.unacked:
	default:
	}
}

func (st *stream) run(ctx context.Context) {
	var args struct {
		Seen  string `json:"seen,omitempty"`
		Width int    `json:"width,omitempty"`
	}
	args.Width = st.width
	for wait := time.Duration(0); pause(ctx, wait); {
		select {
		case st.unacked <- struct{}{}:
		case <-ctx.Done():
			return
		}
		asked := time.Now()
		var message []byte
		result, err := st.viewer.Call(ctx, "frame", args)
		if err == nil {
			message, args.Seen, err = pack(result, st.session.Info().TakenOver, st.viewer.Scrub)
		}
		if err == nil {
			st.socket.write(websocket.MessageBinary, message)
			wait = st.every - time.Since(asked)
			continue
		}
		st.acknowledge()
		args.Seen, wait = "", retryAfter
		if errors.Is(err, router.ErrNoDesktop) {
			wait = desktopEvery
		} else if ctx.Err() == nil && st.session.Err() == nil {
			st.socket.send("problem", shorten(err.Error(), maxError))
		}
	}
}

// frame is the viewer plugin's description of its images, and with Lengths the head of a message to the page.
type frame struct {
	Seen    string   `json:"seen,omitempty"`
	Size    [2]int   `json:"size"`
	Shot    [2]int   `json:"shot"`
	Patches [][2]int `json:"patches"`
	Lengths []int    `json:"lengths"`
	Title   string   `json:"title"`
	Clicks  []struct {
		X      int `json:"x"`
		Y      int `json:"y"`
		Button int `json:"button"`
	} `json:"clicks,omitempty"`
}

// pack makes a message of a frame: the head's length in four bytes, the head, then the images.
// It checks what the page relies on, since whatever runs in a desktop may have written it.
func pack(result *tool.Result, byPerson bool, scrub func(string) string) (message []byte, seen string, err error) {
	var f frame
	text, images := result.Split()
	if json.Unmarshal([]byte(text), &f) != nil || len(f.Patches) != len(images) || min(f.Size[0], f.Size[1]) < 1 || max(f.Size[0], f.Size[1]) > maxSide {
		return nil, "", errBadFrame
	}
	seen, f.Seen, f.Lengths, f.Title = f.Seen, "", []int{}, shorten(scrub(f.Title), maxError)
	if byPerson {
		f.Clicks = nil // the marks are for what the agent does
	}
	for _, block := range images {
		if block.Image == nil {
			return nil, "", errBadFrame
		}
		f.Lengths = append(f.Lengths, len(block.Image.Data))
	}
	head, err := json.Marshal(f)
	message = append(binary.BigEndian.AppendUint32(nil, uint32(len(head))), head...)
	for _, block := range images {
		message = append(message, block.Image.Data...)
	}
	return message, seen, err
}
