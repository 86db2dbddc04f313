package console

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/deskhost/deskhost/host/internal/access"
)

const (
	helloTime  = 10 * time.Second
	maxHello   = 16 << 10
	maxMessage = 1 << 20 // which bounds a paste
	maxSockets = 256     // of one token
	maxReason  = 120     // bytes of the reason for closing

	// A page that has vanished without a word is given up, and its desktop handed back, within the sum of these.
	pingEvery = 2 * time.Second
	pongTime  = 15 * time.Second
	// beatEvery is how often a page is sent the time. Its script cannot see pings, and takes a silence for a lost host.
	beatEvery = 2 * time.Second

	// The reasons for closing after which the page does not connect again.
	statusSignedOut websocket.StatusCode = 4401
	statusGone      websocket.StatusCode = 4404
)

var errGone = errors.New("there is no such session or recording; it may have ended, or been deleted")

// hello is a socket's first message.
type hello struct {
	Key  string `json:"key"`
	View string `json:"view"` // overview, tile or session
	place
}

// A place names a session: by its recording, or else by its owner and id.
type place struct {
	Recording string `json:"recording"`
	Owner     string `json:"owner"`
	ID        string `json:"id"`
	// Born tells sessions with one id apart. Without it the newest is meant.
	Born float64 `json:"born"`
}

// A socket is one signed-in connection.
type socket struct {
	conn  *websocket.Conn
	who   *pass
	asked chan int // the step whose detail the page waits for
}

func (c *Console) serveSocket(w http.ResponseWriter, r *http.Request) {
	ctx, leave, err := c.sockets.Enter(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer leave()
	// Handler has checked Origin, by rules that know the server block's allowed_origins.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()

	var h hello
	conn.SetReadLimit(maxHello)
	greeting, cancel := context.WithTimeout(ctx, helloTime)
	err = wsjson.Read(greeting, conn, &h)
	cancel()
	if err != nil {
		return
	}
	s := &socket{conn: conn, who: c.passes.find(h.Key, false), asked: make(chan int, 1)}
	if s.who != nil {
		count, _ := c.socketsOf.LoadOrStore(s.who.name(), new(atomic.Int32))
		defer count.(*atomic.Int32).Add(-1)
		if count.(*atomic.Int32).Add(1) > maxSockets || access.Assign(ctx, s.who.name()) != nil {
			_ = conn.Close(websocket.StatusTryAgainLater, "too many connections; close some tabs")
			return
		}
		conn.SetReadLimit(maxMessage)
		err = c.serveView(ctx, s, h)
	}
	if s.who == nil || s.who.life.Err() != nil {
		_ = conn.Close(statusSignedOut, "signed out")
	} else if err != nil {
		_ = conn.Close(statusGone, shorten(err.Error(), maxReason))
	}
}

func (c *Console) serveView(ctx context.Context, s *socket, h hello) error {
	// At shutdown, whatever waits for the page is cut short.
	defer context.AfterFunc(ctx, func() { _ = s.conn.CloseNow() })()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.who.life, cancel)()

	requests := make(chan request)
	go func() {
		defer cancel()
		s.receive(ctx, requests)
	}()
	go func() {
		defer cancel()
		s.keepAlive(ctx)
	}()
	go s.beat(ctx)
	if h.View == "overview" {
		return c.serveOverview(ctx, s, requests)
	}
	return c.serveSession(ctx, s, h, requests)
}

// A request is a later message from the page.
type request struct {
	Type   string  `json:"type"` // ack, take, release, input, end or detail; in the overview approve, deny or answer
	ID     string  `json:"id"`   // of what is answered
	Text   string  `json:"text"`
	Step   int     `json:"step"`
	Events []event `json:"events"`
}

// receive reads until the connection ends. It does not read under ctx, whose end would
// close the connection before the page has been told why.
func (s *socket) receive(ctx context.Context, requests chan<- request) {
	for {
		var r request
		if wsjson.Read(context.WithoutCancel(ctx), s.conn, &r) != nil {
			return
		}
		if r.Type == "detail" {
			select {
			case <-s.asked: // the page has moved on from that one
			default:
			}
			s.asked <- r.Step
			continue
		}
		select {
		case requests <- r:
		case <-ctx.Done():
		}
	}
}

func (s *socket) keepAlive(ctx context.Context) {
	for pause(ctx, pingEvery) {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), pongTime)
		err := s.conn.Ping(limited)
		cancel()
		if err != nil {
			return
		}
	}
}

// beat also lets the page count ages by the host's clock.
func (s *socket) beat(ctx context.Context) {
	for alive := true; alive; alive = pause(ctx, beatEvery) {
		s.send("now", seconds(time.Now()))
	}
}

// send writes {kind: value}. A failure closes the connection, which receive then notices.
func (s *socket) send(kind string, value any) {
	if data, err := json.Marshal(map[string]any{kind: value}); err == nil {
		s.write(websocket.MessageText, data)
	}
}

func (s *socket) write(kind websocket.MessageType, data []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), pongTime)
	defer cancel()
	if s.conn.Write(ctx, kind, data) != nil {
		_ = s.conn.CloseNow()
	}
}

// pause reports whether d has passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }
