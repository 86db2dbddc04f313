package mount

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// BenchmarkImageOverHTTP shows why a bulky result goes around mcp-go's decoder. Both sides fetch the
// same prepared reply, and mcp-go's side stops at the raw result, short of splitting it into blocks.
func BenchmarkImageOverHTTP(b *testing.B) {
	image := fmt.Appendf(nil, `{"content":[{"type":"image","mimeType":"image/png","data":%s}]}`, mcpwire.Encode(make([]byte, imageBytes)))
	for name, shape := range map[string]struct{ kind, format string }{
		"json":   {"application/json", `{"jsonrpc":"2.0","id":%s,"result":%s}`},
		"events": {"text/event-stream", "data: " + `{"jsonrpc":"2.0","id":%s,"result":%s}` + "\n\n"},
	} {
		server := serve(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			request, _ := mcpwire.ParseObject(body)
			result := image
			switch request.Text("method") {
			case "initialize":
				result = []byte(`{"protocolVersion":"2025-11-25"}`)
			case "notifications/initialized":
				w.WriteHeader(http.StatusAccepted)
				return
			case "":
				w.WriteHeader(http.StatusMethodNotAllowed)
				return
			}
			w.Header().Set("Content-Type", shape.kind)
			fmt.Fprintf(w, shape.format, request.Get("id"), result)
		}))
		b.Run(name+"/ours", func(b *testing.B) {
			c := overHTTP(b, server.URL, Options{})
			for b.Loop() {
				if len(call(b, c, "image", "").Content[0].Raw) < imageBytes {
					b.Fatal("the image is cut")
				}
			}
		})
		b.Run(name+"/plain", func(b *testing.B) {
			plain, err := transport.NewStreamableHTTP(server.URL)
			if err != nil {
				b.Fatal(err)
			}
			defer plain.Close()
			for b.Loop() {
				response, err := plain.SendRequest(b.Context(), transport.JSONRPCRequest{JSONRPC: "2.0", ID: mcp.NewRequestId(int64(1)), Method: "tools/call"})
				if err != nil || len(response.Result) < imageBytes {
					b.Fatal("the image is cut: ", err)
				}
			}
		})
	}
}
