package gateway

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func TestArgumentsAndMetaReachTheRouterAsSent(t *testing.T) {
	c, _ := serveStdio(t)
	const arguments = `{"z":12345678901234567890,"a":1.50,"s":"<\u00e9>"}`
	meta := strings.Replace(statelessMeta, `{"io`, `{"progressToken":1,"trace":{"n":9007199254740993},"io`, 1)
	contains(t, c.ask(call(1, "echo", `"arguments":`+arguments, meta)), `"text":`+string(mcpwire.Encode(arguments+`{"trace":{"n":9007199254740993}}`)))
}

func TestResultsAndToolsReachTheClientAsSent(t *testing.T) {
	c, f := serveStdio(t)
	const block = `{"type":"audio","data":"AA==","mimeType":"audio/wav","future":1.0}`
	f.result = &tool.Result{
		Content:    []tool.Content{{Raw: []byte(block)}, {Text: "a\n<b>"}},
		Structured: []byte("{\n\"n\": 12345678901234567890}"),
		IsError:    true,
		Extra:      map[string]json.RawMessage{"_meta": []byte(`{"k":0.10}`), "x": []byte("false")},
	}
	want := `{"jsonrpc":"2.0","id":1,"result":{"content":[` + block + `,{"type":"text","text":"a\n<b>"}],"isError":true,` +
		`"_meta":{"k":0.10},"structuredContent":{"n":12345678901234567890},"x":false}}`
	if got := c.ask(call(1, "action::unlisted")); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	contains(t, c.ask(call(2, "unlisted", statelessMeta)), `"k":0.10}`, `serverInfo":{"name":"deskhost"`, `"resultType":"complete"`)
	contains(t, c.ask(`{"jsonrpc":"2.0","id":3,"method":"tools/list"}`), `{"tools":[{"name":"echo","inputSchema":{"type":"object"}}]}`)
}

func TestBrokenResultCannotForgeAMessage(t *testing.T) {
	c, f := serveStdio(t)
	f.result = &tool.Result{Structured: []byte("1}}\n" + ping)}
	contains(t, c.ask(call(1, "broken")), `"isError":true`, "broken ran, but its plugin sent a broken result")
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

func TestImagesOfEverySizeArriveWhole(t *testing.T) {
	const borrowFrom, imageBlock = 16 << 10, 96 << 10 // where a frame changes its way of writing
	c, f := serveHTTP(t)
	f.result = &tool.Result{Content: []tool.Content{{Text: strings.Repeat("é", borrowFrom)}}}
	for _, size := range []int{0, 1, 2, 3, imageBlock - 1, imageBlock, imageBlock + 1, 1 << 20} {
		f.result.Content = append(f.result.Content, tool.Content{Image: &tool.Image{MIME: "image/png", Data: noise(size)}})
	}
	var batch []struct {
		Result struct {
			Content []struct {
				Text string
				Data []byte
			}
		}
	}
	answer := c.post("[" + ping + "," + call(1, "images") + "]")
	if err := json.Unmarshal([]byte(strings.TrimPrefix(answer, "[200]")), &batch); err != nil {
		t.Fatal(err)
	}
	for i, want := range f.result.Content {
		if got := batch[1].Result.Content[i]; got.Text != want.Text || want.Image != nil && !bytes.Equal(got.Data, want.Image.Data) {
			t.Errorf("block %d differs", i)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{initialize, cancelFirst, call(1, "echo", statelessMeta), "[" + ping + "]", `{"id":"\"{","a":[[{}]]}`, "]}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, refusal := parse(data)
		if refusal != nil {
			var text bytes.Buffer
			if refusal.Send(&text) != nil || !json.Valid(text.Bytes()) || bytes.ContainsAny(text.Bytes(), "\r\n") {
				t.Fatalf("the refusal is not a line of JSON: %s", &text)
			}
			return
		}
		if m := p.messages[0]; m.isRequest() && len(m.raw) < mcpwire.MaxOutline && !bytes.Equal(mcpwire.OutlineOf(m.raw).ID(), m.id) {
			t.Fatalf("the outline has the id %s, the message %s", mcpwire.OutlineOf(m.raw).ID(), m.id)
		}
	})
}

func BenchmarkCallOverHTTP(b *testing.B) {
	for name, result := range map[string]*tool.Result{
		"empty": tool.Text(""),
		"image": {Content: []tool.Content{{Image: &tool.Image{MIME: "image/png", Data: noise(1 << 20)}}}},
	} {
		b.Run(name, func(b *testing.B) {
			c, f := serveHTTP(b)
			c, f.result = c.initialized(), result
			b.ReportAllocs()
			for b.Loop() {
				response, err := c.open(b.Context(), http.MethodPost, call(1, name))
				if err != nil {
					b.Fatal(err)
				}
				_, _ = io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		})
	}
}
