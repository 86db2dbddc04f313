// Package sdkcheck holds the golden files of package model against the types of Anthropic's and OpenAI's SDKs.
// It is a module of its own because the SDKs take longer to compile than all of the host. scripts/test-interop runs it.
package sdkcheck

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type exchange struct {
	URL               string
	Headers           map[string]string
	Request, Response json.RawMessage
	Read              *reading // nil if the response is an error
}

// reading is what the host made of a response.
type reading struct {
	Text, Stop, Refusal string
	Calls               []string // each a name, a space and the arguments
	Usage               usage
}

type usage struct {
	Input, Output int64
	CacheRead     int64 `json:"cache_read"`
	CacheWrite    int64 `json:"cache_write"`
}

func (r *reading) addCall(name, arguments string) {
	var members map[string]any
	if json.Unmarshal([]byte(arguments), &members) != nil || members == nil {
		arguments = "{}"
	}
	r.Calls = append(r.Calls, name+" "+compact(arguments))
}

func compact(text string) string {
	var b bytes.Buffer
	_ = json.Compact(&b, []byte(text))
	return b.String()
}

// eachExchange runs a test on all golden exchanges of an API.
func eachExchange(t *testing.T, api string, test func(*testing.T, exchange)) {
	paths, _ := filepath.Glob("../testdata/" + api + "-*.json")
	if len(paths) == 0 {
		t.Fatal("there are no golden files")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range decode[[]exchange](t, []byte(compact(string(data)))) {
			t.Run(filepath.Base(path), func(t *testing.T) { test(t, e) })
		}
	}
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func check(t *testing.T, what string, sdk, host any) {
	t.Helper()
	if diff := cmp.Diff(sdk, host); diff != "" {
		t.Errorf("%s (-SDK +host):\n%s", what, diff)
	}
}

// spy is an SDK's HTTP client. It keeps the request, and answers with the exchange's response without a network.
type spy struct {
	exchange
	sent *http.Request
	body bytes.Buffer
}

func (s *spy) Do(req *http.Request) (*http.Response, error) {
	s.sent = req
	_, err := s.body.ReadFrom(req.Body)
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	_, _ = recorder.Write(s.Response)
	return recorder.Result(), err
}

// checkSent compares the host's request with the one that the SDK made of it, which lacks whatever the SDK's types do not know.
// The host may send the members that are named.
func (s *spy) checkSent(t *testing.T, extensions ...string) {
	t.Helper()
	check(t, "URL", s.sent.URL.String(), s.URL)
	for name, value := range s.Headers {
		check(t, name, s.sent.Header.Get(name), value)
	}
	isExtension := func(name string, _ any) bool { return slices.Contains(extensions, name) }
	if diff := cmp.Diff(decode[any](t, s.body.Bytes()), decode[any](t, s.Request), cmpopts.IgnoreMapEntries(isExtension)); diff != "" {
		t.Errorf("request (-SDK +host):\n%s", diff)
	}
}
