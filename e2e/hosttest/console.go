package hosttest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// Fetch makes a request, and returns its response with the body. It takes headers as names and values in turn.
func Fetch(t testing.TB, method, url, body string, headers ...string) (*http.Response, string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response, string(text)
}

// SignIn returns the console's key for a "token" or a link's "code".
func SignIn(t testing.TB, base, kind, secret string) (key string) {
	t.Helper()
	var out struct{ Key string }
	if _, text := Fetch(t, "POST", base+"/console/sign-in", `{"`+kind+`":"`+secret+`"}`); json.Unmarshal([]byte(text), &out) != nil {
		t.Fatalf("signing in: %s", text)
	}
	return out.Key
}

// A Socket is a connection to the console. It reads all the time, as a browser does, and so answers the host's pings.
type Socket struct {
	t        testing.TB
	conn     *websocket.Conn
	messages chan string
	err      error // why messages was closed
}

// OpenSocket connects to the console, and sends the first message.
func OpenSocket(t testing.TB, base string, hello Args) *Socket {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*Patience)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, base+"/console/socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	s := &Socket{t: t, conn: conn, messages: make(chan string, 1000)}
	go func() {
		defer close(s.messages)
		for {
			var message []byte
			if _, message, s.err = conn.Read(ctx); s.err != nil {
				return
			}
			if !strings.HasPrefix(string(message), `{"now":`) {
				s.messages <- string(message)
			}
		}
	}()
	s.Send(hello)
	return s
}

// Send sends a message as the page would.
func (s *Socket) Send(message Args) {
	s.t.Helper()
	if err := wsjson.Write(s.t.Context(), s.conn, message); err != nil {
		s.t.Fatal(err)
	}
}

// Until returns the first message that holds text.
func (s *Socket) Until(text string) string {
	s.t.Helper()
	for message := range s.messages {
		if strings.Contains(message, text) {
			return message
		}
	}
	s.t.Fatalf("waiting for %s: %v", text, s.err)
	return ""
}

// Closes checks that the next thing to arrive is the end of the connection.
func (s *Socket) Closes(want websocket.StatusCode) {
	s.t.Helper()
	if message, more := <-s.messages; more {
		s.t.Fatalf("got %q, want the close status %d", message, want)
	} else if websocket.CloseStatus(s.err) != want {
		s.t.Fatalf("got %v, want the close status %d", s.err, want)
	}
}

// Ends waits for the end of the connection, and returns its status.
func (s *Socket) Ends() websocket.StatusCode {
	for range s.messages {
	}
	return websocket.CloseStatus(s.err)
}

// Next returns the next message, unless the connection ends first.
func (s *Socket) Next() (message string, ok bool) {
	message, ok = <-s.messages
	return message, ok
}
