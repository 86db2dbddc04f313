// Package modeltest is a model's server for tests. It speaks Anthropic's Messages API or OpenAI's
// Chat Completions, plays a script, and fails the test on a request that the real one would refuse.
package modeltest

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"
)

// The key and the model's name that the server accepts.
const (
	Key  = "sk-test-0123456789abcdef"
	Name = "scripted"
)

// APIs lists the protocols.
func APIs() []string { return []string{"anthropic", "openai", "responses"} }

// Native is the name of a scripted call that uses the maker's own computer tool. Its arguments are one action.
const Native = "(computer)"

// Request is what a valid request says, whatever its API.
type Request struct {
	Context context.Context // ends when the client gives up
	Header  http.Header
	Body    []byte
	At      time.Time

	Task     string
	Step     int // from 1: one more than the replies in the history
	Tools    []Tool
	Computer string   // the type of the maker's own computer tool, if that is offered
	Results  []Result // of the latest reply's calls
	Note     string   // the user's text after them
	Images   [][]byte // of the whole history, oldest first
}

// Tool is an offered tool.
type Tool struct {
	Name   string
	Schema json.RawMessage
}

// Result is the answer to a call.
type Result struct {
	Text   string
	Failed bool
}

// ToolNames returns the offered names.
func (r *Request) ToolNames() (names []string) {
	for _, t := range r.Tools {
		names = append(names, t.Name)
	}
	return names
}

// Reply is one move of a script.
type Reply struct {
	Text     string
	Calls    []Call
	Thinking string // must come back with the history
	CutOff   bool
	Refusal  string

	// With a Status, the response is that, Header and Body.
	Status int
	Header http.Header
	Body   string
}

// Call is a tool call. Arguments is JSON text, or text that fails to be.
type Call struct{ Name, Arguments string }

// Do returns a reply with one call.
func Do(name, arguments string) Reply { return Reply{Calls: []Call{{name, arguments}}} }

// Script answers a request. It may block, and is called for several at once.
type Script func(*Request) Reply

// Play answers each step of any task with the reply in that place, and further ones with the last.
func Play(replies ...Reply) Script {
	return func(r *Request) Reply { return replies[min(r.Step, len(replies))-1] }
}

// OutputTokens is what each reply is said to have cost. Input costs a token for each four bytes.
const OutputTokens = 7

// Server is a scripted model.
type Server struct {
	t      testing.TB
	api    string
	script Script

	mu       sync.Mutex
	requests []*Request
	ids      int
	cache    map[string]bool   // hashes of prefixes
	thoughts map[string]string // by the id of their reply's first call
}

// New returns a server to be used as a client's transport.
func New(t testing.TB, api string, script Script) *Server {
	return &Server{t: t, api: api, script: script, cache: map[string]bool{}, thoughts: map[string]string{}}
}

// Listen serves on loopback until the test ends, and returns the model block for it, with further settings.
func (s *Server) Listen(settings string) string {
	server := httptest.NewServer(s)
	s.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	maker := s.api
	if s.api == "responses" {
		maker, settings = "openai", "api = \"responses\"\n  "+settings
	}
	return fmt.Sprintf("\nmodel %q {\n  name = %q\n  api_key = %q\n  base_url = %q\n  %s\n}\n", maker, Name, Key, server.URL+s.BasePath(), settings)
}

// BasePath is the path of the base URL, by the API's custom.
func (s *Server) BasePath() string {
	return map[string]string{"openai": "/v1", "responses": "/v1"}[s.api]
}

// RoundTrip serves a request without a network, so that a test can run on synctest's clock.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// Requests returns the valid requests so far.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// exchange is a valid request, and how to answer it.
type exchange func(Reply) any

func (s *Server) ServeHTTP(w http.ResponseWriter, raw *http.Request) {
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return
	}
	r := &Request{Context: raw.Context(), Header: raw.Header, Body: body, At: time.Now(), Step: 1}
	read := map[string]func(*http.Request, *Request) (exchange, error){"anthropic": s.readMessages, "openai": s.readChat, "responses": s.readResponses}[s.api]
	s.mu.Lock()
	answer, err := read(raw, r)
	if len(body) > 32_000_000 {
		err = errors.New("the request is too large")
	}
	if err == nil {
		s.requests = append(s.requests, r)
	}
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		if !errors.Is(err, errUnbound) { // the API's answer to a history that was rightly edited
			s.t.Errorf("the %s API would refuse this request: %v\n%.3000s", s.api, err, body)
		}
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "invalid_request_error", "message": err.Error()}})
		return
	}
	reply := s.script(r)
	if reply.Status != 0 {
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Body)
		return
	}
	s.mu.Lock()
	response := answer(reply)
	s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(response)
}

type object = map[string]any

// newID is called under the lock.
func (s *Server) newID(prefix string) string {
	s.ids++
	return fmt.Sprint(prefix, s.ids)
}

// strictly decodes JSON that has no unknown members.
func strictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

var legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func (r *Request) addTool(name string, schema json.RawMessage) error {
	var top map[string]json.RawMessage
	_ = json.Unmarshal(schema, &top)
	switch {
	case !legalName.MatchString(name):
		return fmt.Errorf("the tool name %q does not match %s", name, legalName)
	case slices.Contains(r.ToolNames(), name):
		return fmt.Errorf("the tool name %q is not unique", name)
	case string(top["type"]) != `"object"` || top["oneOf"] != nil || top["anyOf"] != nil || top["allOf"] != nil:
		return fmt.Errorf("the schema of %s must be of type object, without alternatives at its top", name)
	}
	r.Tools = append(r.Tools, Tool{name, schema})
	return nil
}

func (r *Request) addImage(mime, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil:
		return err
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mime) || http.DetectContentType(data) != mime:
		return fmt.Errorf("the image does not match the media type %q", mime)
	case len(encoded) > 5<<20:
		return errors.New("an image exceeds 5 MB")
	}
	r.Images = append(r.Images, data)
	return nil
}
