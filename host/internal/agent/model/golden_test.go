package model_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/host/internal/agent/model"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/modeltest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// exchange is an entry of a golden file. The module in sdkcheck holds these files against the makers' SDKs.
type exchange struct {
	Method   string            `json:"method"`
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Request  json.RawMessage   `json:"request"`
	Status   int               `json:"status"`
	Response json.RawMessage   `json:"response"`
	Read     *reading          `json:"read,omitempty"`
}

// reading is what the host made of a response.
type reading struct {
	Text    string      `json:"text"`
	Calls   []string    `json:"calls"`
	Stop    string      `json:"stop"`
	Refusal string      `json:"refusal"`
	Usage   model.Usage `json:"usage"`
}

func readingOf(reply *model.Reply) *reading {
	stops := map[model.Stop]string{
		model.Finished: "finished", model.CutOff: "cut off", model.Paused: "paused", model.Refused: "refused", model.ContextFull: "context full", model.Unknown: "unknown",
	}
	r := &reading{Text: reply.Text, Stop: stops[reply.Stop], Refusal: reply.Refusal, Usage: reply.Usage}
	for _, call := range reply.Calls {
		r.Calls = append(r.Calls, call.Name+" "+string(call.Arguments))
	}
	return r
}

// recorder is a transport that keeps what passes through it.
type recorder struct {
	server    http.RoundTripper
	exchanges []*exchange
}

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	e := &exchange{Method: req.Method, URL: req.URL.String(), Headers: map[string]string{}}
	for _, name := range []string{"Accept", "Anthropic-Beta", "Anthropic-Version", "Authorization", "Content-Type", "X-Api-Key"} {
		if value := req.Header.Get(name); value != "" {
			e.Headers[name] = value
		}
	}
	e.Request, _ = io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(e.Request))
	res, err := r.server.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	e.Status = res.StatusCode
	e.Response, _ = io.ReadAll(res.Body)
	res.Body = io.NopCloser(bytes.NewReader(e.Response))
	r.exchanges = append(r.exchanges, e)
	return res, nil
}

// inOrder is a server that checks nothing, and sends the bodies one after another. An error has status 400.
func inOrder(bodies ...string) http.RoundTripper {
	return transportFunc(func(*http.Request) (*http.Response, error) {
		body, status := []byte(bodies[0]), http.StatusOK
		bodies = bodies[1:]
		if bytes.HasPrefix(body, []byte(`{"error"`)) {
			status = http.StatusBadRequest
		}
		header := http.Header{"Content-Type": {"application/json"}}
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(bytes.NewReader(body))}, nil
	})
}

// checkGolden holds a conversation of so many replies, and compares it with testdata/API-NAME.json.
func checkGolden(t *testing.T, api, name string, server http.RoundTripper, replies int, tools ...model.Tool) {
	t.Helper()
	r := &recorder{server: server}
	configured := settings(api, "")
	configured.KeepImages = 2
	m := model.New(configured, r)
	k := talk{Conversation: m.Start("Be brief.", "Do <it> & stop, café."), t: t, model: m}
	k.Tools = tools
	for range replies {
		reply := k.ask()
		r.exchanges[len(r.exchanges)-1].Read = readingOf(reply)
		var results []*tool.Result
		for _, call := range reply.Calls {
			result := tool.Text("ok")
			if call.Name == "look" || call.Name == "fail" {
				result.Content = append(result.Content, tool.Content{Image: &tool.Image{Data: []byte("GIF89a" + call.Name)}})
			}
			result.IsError = call.Name == "fail"
			results = append(results, result)
		}
		note := ""
		if reply.Stop != model.Paused || len(results) == 0 {
			note = "Go on."
		}
		k.Add(reply, results, note)
	}

	got, err := json.MarshalIndent(r.exchanges, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join("testdata", api+"-"+name+".json")
	if *update {
		if err := os.WriteFile(path, append(got, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(decodeExactly(t, want), decodeExactly(t, got)); diff != "" {
		t.Errorf("%s differs (-want +got); if that is meant, run this test with -update, and then scripts/test-interop:\n%s", path, diff)
	}
}

func decodeExactly(t *testing.T, data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestGoldenTask(t *testing.T) {
	for _, api := range modeltest.APIs() {
		server := modeltest.New(t, api, modeltest.Play(
			modeltest.Reply{Thinking: "Look first.", Text: "Looking.", Calls: []modeltest.Call{{Name: "look", Arguments: `{"n":2}`}}},
			modeltest.Reply{Calls: []modeltest.Call{{Name: "fail", Arguments: "{}"}, {Name: "look", Arguments: "{}"}}},
			modeltest.Reply{CutOff: true},
			modeltest.Reply{Refusal: "I will not."},
		))
		checkGolden(t, api, "task", server, 4,
			model.Tool{Name: "look", Description: "Look at it.", Schema: []byte(`{"type":"object","properties":{"n":{"maximum":9}},"required":["n"]}`)},
			model.Tool{Name: "fail", Schema: []byte(`{"type":"object","properties":{}}`)})
	}
}

func TestGoldenComputer(t *testing.T) {
	for api, action := range map[string]string{"anthropic": `{"action":"left_click","coordinate":[1,2]}`, "responses": `{"type":"click","button":"left","x":1,"y":2}`} {
		checkGolden(t, api, "computer", modeltest.New(t, api, modeltest.Play(modeltest.Do(modeltest.Native, action), modeltest.Reply{Text: "Done."})), 2,
			model.Tool{Name: "look", Computer: true})
	}
}

func TestGoldenRareRepliesOfAnthropic(t *testing.T) {
	checkGolden(t, "anthropic", "rare", inOrder(
		`{"content":[{"type":"thinking","thinking":"","signature":"c2ln"},{"type":"redacted_thinking","data":"ZGF0YQ=="},
			{"type":"text","text":"One.","citations":null},{"type":"text","text":" "},{"type":"text","text":"Two."}],
			"stop_reason":"pause_turn","stop_details":null,"usage":{"input_tokens":1,"output_tokens":2,"cache_read_input_tokens":null}}`,
		`{"content":[],"stop_reason":"model_context_window_exceeded"}`,
	), 2)
}

func TestGoldenCompatibleServers(t *testing.T) {
	checkGolden(t, "anthropic", "compatible", inOrder(
		`{"content":[{"type":"new_kind","text":{"a":1},"content":"x"},{"type":"tool_use","name":"a::b","input":"{"},
			{"type":"tool_use","id":7,"name":"c","input":{"n":9007199254740993}}],"usage":{"input_tokens":3.0,"output_tokens":"4"}}`,
		`{"content":[{"type":"text","text":"Done."}],"usage":null}`,
	), 2)
	checkGolden(t, "openai", "compatible", inOrder(
		`{"error":{"message":"unknown field max_completion_tokens"}}`,
		`{"choices":[{"finish_reason":"stop","message":{"reasoning_content":null,"reasoning_details":[{"data":"x"}],"extra_content":{"a":1},"tool_calls":[
			{"function":{"name":"a::b","arguments":{"n":9007199254740993}},"extra_content":{"google":{"thought_signature":"c2ln"}}},
			{"id":7,"function":{"name":"c","arguments":"{"}},{"id":"x","function":{"name":"d","arguments":null}}]}}],
			"usage":{"prompt_tokens":3.0,"completion_tokens":"4","prompt_tokens_details":null}}`,
		`{"choices":[{"finish_reason":"content_filter","message":{"content":[{"type":"text","text":"In parts."}],"tool_calls":{}}}],"usage":[]}`,
	), 2)
}
