package mount

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAnEmptyCursorIsFollowedUnlessItMeansTheEnd(t *testing.T) {
	const first = `"result":{"tools":[{"name":"a"}],"nextCursor":""}`
	for second, want := range map[string]int{
		`"result":{"tools":[{"name":"b"}]}`: 2, first: 1, `"result":{"tools":[],"nextCursor":""}`: 1, `"error":{"code":-32602,"message":"no"}`: 1,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var req struct {
				ID     json.RawMessage
				Method string
				Params struct{ Cursor *string }
			}
			if json.NewDecoder(r.Body).Decode(&req) != nil || req.ID == nil {
				w.WriteHeader(map[bool]int{true: http.StatusAccepted, false: http.StatusMethodNotAllowed}[r.Method == http.MethodPost])
				return
			}
			answer := first
			if req.Method == "initialize" {
				answer = `"result":{"protocolVersion":"2025-11-25"}`
			} else if req.Params.Cursor != nil {
				answer = second
			}
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, req.ID, answer)
		}))
		c, err := HTTP(deadline(t), server.URL, nil, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if tools, err := c.Tools(deadline(t)); len(tools) != want || err != nil {
			t.Errorf("before %s: %s, %v", second, tools, err)
		}
		_ = c.Close()
		server.Close()
	}
}
