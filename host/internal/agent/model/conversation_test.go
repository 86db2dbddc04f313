package model_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/host/internal/agent/model"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/fakeclock"
	"github.com/deskhost/deskhost/internal/modeltest"
)

// talk is a conversation with a scripted server.
type talk struct {
	*model.Conversation
	t      *testing.T
	model  *model.Model
	server *modeltest.Server
}

func settings(api, base string) config.Model {
	m := config.Model{API: "openai", Name: modeltest.Name, APIKey: modeltest.Key, BaseURL: base, KeepImages: 3, MaxTokens: 64000}
	if m.Protocol = map[string]string{"openai": "chat", "responses": "responses"}[api]; m.Protocol == "" {
		m.API = api
	}
	return m
}

func newTalk(t *testing.T, api string, script modeltest.Script) talk {
	server := modeltest.New(t, api, script)
	m := model.New(settings(api, "http://model.test"+server.BasePath()), server)
	c := m.Start("Be brief.", "Do it.")
	c.Tools = []model.Tool{{Name: "look", Schema: json.RawMessage(`{"type":"object","properties":{"n":{"maximum":9007199254740993}}}`)}}
	return talk{c, t, m, server}
}

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range modeltest.APIs() {
		t.Run(api, func(t *testing.T) { fakeclock.Test(t, func(t *testing.T) { test(t, api) }) })
	}
}

func (k talk) try() (*model.Reply, error) {
	return k.model.Ask(k.t.Context(), k.Conversation, nil, func(string) {})
}

func (k talk) ask() *model.Reply {
	k.t.Helper()
	reply, err := k.try()
	if err != nil {
		k.t.Fatal(err)
	}
	return reply
}

func (k talk) answer(reply *model.Reply, results ...*tool.Result) { k.Add(reply, results, "") }

func (k talk) last() *modeltest.Request {
	requests := k.server.Requests()
	return requests[len(requests)-1]
}

func picture(width int) []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, width, 1)))
	return b.Bytes()
}

// pictures returns a result whose images are labelled wrongly, as a plugin may do.
func pictures(images ...[]byte) *tool.Result {
	r := &tool.Result{}
	for _, data := range images {
		r.Content = append(r.Content, tool.Content{Image: &tool.Image{MIME: "image/jpeg", Data: data}})
	}
	return r
}

func TestOnlyTheNewestImagesAreSent(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		k := newTalk(t, api, modeltest.Play(modeltest.Reply{Calls: []modeltest.Call{{Name: "look", Arguments: "{}"}, {Name: "look", Arguments: "{}"}}}))
		var all [][]byte
		next := func(n int) *tool.Result {
			for range n {
				all = append(all, picture(len(all)+1))
			}
			return pictures(all[len(all)-n:]...)
		}
		reply := k.ask()
		for _, counts := range [][2]int{{1, 0}, {1, 1}, {0, 0}, {0, 1}, {5, 0}, {2, 2}, {0, 1}} {
			first, second := next(counts[0]), next(counts[1])
			first.IsError = true
			k.answer(reply, first, second)
			reply = k.ask()
			if got := k.last().Images; !slices.EqualFunc(got, all[max(0, len(all)-3):], bytes.Equal) {
				t.Fatalf("after %d images the request has %d, and not the newest three", len(all), len(got))
			}
		}
	})
}

func TestLargeImagesStayWithinTheSizeOfARequest(t *testing.T) {
	server := modeltest.New(t, "openai", modeltest.Play(modeltest.Do("look", "{}")))
	many := settings("openai", "http://model.test/v1")
	many.KeepImages = 10
	m := model.New(many, server)
	k := talk{m.Start("Be brief.", "Do it."), t, m, server}
	k.answer(k.ask(), pictures(slices.Repeat([][]byte{append(picture(1), make([]byte, 3<<20)...)}, 9)...))
	if k.ask(); len(k.last().Images) != 5 {
		t.Errorf("%d images of 4 MiB were sent, want 5", len(k.last().Images))
	}
}

// Dropping an image changes the history, so a careless client pays for all of it again at each step.
func TestHistoryIsReadFromTheCacheThoughImagesAreDropped(t *testing.T) {
	const tokensOfAStep = 2000
	for _, gap := range []int{1, 15} { // steps between images; 15 is more than a breakpoint looks back
		eachAPI(t, func(t *testing.T, api string) {
			k := newTalk(t, api, modeltest.Play(modeltest.Do("look", "{}")))
			for step := range 5*gap + 6 {
				reply := k.ask()
				if fresh := reply.Usage.Input - reply.Usage.CacheRead; fresh > int64((3*gap+2)*tokensOfAStep*11/10) {
					t.Fatalf("at step %d, %d of %d tokens were not cached", step, fresh, reply.Usage.Input)
				}
				result := tool.Text(strings.Repeat("word", tokensOfAStep))
				if step%gap == 0 {
					result.Content = append(result.Content, pictures(picture(step+1)).Content...)
				}
				k.answer(reply, result)
			}
		})
	}
}

func TestAnyResultBecomesOneThatTheAPITakes(t *testing.T) {
	raw := func(block string) *tool.Result { return &tool.Result{Content: []tool.Content{{Raw: []byte(block)}}} }
	eachAPI(t, func(t *testing.T, api string) {
		for want, result := range map[string]*tool.Result{
			"[No output.]":            tool.Text(" \n"),
			`{"n":1}`:                 {Structured: []byte(`{"n":1}`)},
			"no PNG":                  pictures([]byte("not a picture")),
			"damaged":                 pictures(picture(1)[:12]),
			"8001x1":                  pictures(picture(8001)),
			"too many":                pictures(append(picture(1), make([]byte, 4<<20)...)),
			"more bytes are left out": tool.Text(strings.Repeat("€", 30_000)),
			"file:///a:\nhello":       raw(`{"type":"resource","resource":{"uri":"file:///a","text":"hello"}}`),
			"link to file:///b":       raw(`{"type":"resource_link","uri":"file:///b"}`),
			`type "audio"`:            raw(`{"type":"audio","data":"AAAA"}`),
		} {
			k := newTalk(t, api, modeltest.Play(modeltest.Do("look", "{}")))
			k.answer(k.ask(), result)
			k.ask()
			if got := k.last(); !strings.Contains(got.Results[0].Text, want) || len(got.Images) > 0 || len(got.Body) > 70_000 {
				t.Errorf("the model got %.200q and %d images, want %q", got.Results[0].Text, len(got.Images), want)
			}
		}
	})
}

func TestAnyReplyCanBeSentBack(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		k := newTalk(t, api, modeltest.Play(
			modeltest.Reply{Text: "\n", Calls: []modeltest.Call{
				{Name: "look", Arguments: `{"n":9007199254740993}`}, {Name: "look", Arguments: `{"n":`},
				{Name: "look", Arguments: `[1]`}, {Name: "action::look ü", Arguments: `null`},
			}},
			modeltest.Reply{Thinking: "Let me", CutOff: true},
			modeltest.Reply{Refusal: "I will not."},
		))
		reply := k.ask()
		for i, malformed := range []bool{false, true, true, false} {
			if (reply.Calls[i].Malformed != nil) != malformed {
				t.Errorf("call %d: malformed is %v", i, reply.Calls[i].Malformed)
			}
		}
		k.answer(reply, slices.Repeat([]*tool.Result{tool.Text("ok")}, 4)...)
		if reply = k.ask(); reply.Stop != model.CutOff {
			t.Errorf("a cut-off reply ended with %v", reply.Stop)
		}
		if n := bytes.Count(k.last().Body, []byte("9007199254740993")); n != 2 {
			t.Errorf("the schema and the arguments should keep their number: %s", k.last().Body)
		}
		k.Add(reply, nil, "Go on.")
		if reply = k.ask(); reply.Stop != model.Refused || reply.Refusal != "I will not." || k.last().Note != "Go on." {
			t.Errorf("got %+v after %q", reply, k.last().Note)
		}
	})
}

func TestAllThinkingGoesBackHoweverManyImagesCome(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		step := modeltest.Do("look", "{}")
		step.Thinking = "I should look."
		k := newTalk(t, api, modeltest.Play(step))
		for i := range 50 {
			reply := k.ask()
			if n := bytes.Count(k.last().Body, []byte(step.Thinking)); n != i {
				t.Errorf("%d of %d thoughts came back", n, i)
			}
			k.answer(reply, pictures(picture(i+1)))
		}
	})
}

func TestHabitsOfCompatibleServers(t *testing.T) {
	k := newTalk(t, "openai", func(r *modeltest.Request) modeltest.Reply {
		if bytes.Contains(r.Body, []byte("max_completion_tokens")) {
			return modeltest.Reply{Status: http.StatusUnprocessableEntity, Body: `{"detail":[{"loc":["max_completion_tokens"],"msg":"extra input"}]}`}
		}
		return modeltest.Reply{Status: http.StatusOK, Body: `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","tool_calls":[
			{"function":{"name":"look","arguments":{"n":1}}},
			{"id":"x","function":{"name":"look","arguments":""}},
			{"id":"x","function":{"name":"look"}}]}}]}`}
	})
	reply := k.ask()
	for i, want := range []string{`{"n":1}`, "{}", "{}"} {
		if call := reply.Calls[i]; string(call.Arguments) != want || call.Malformed != nil {
			t.Errorf("call %d has %s (%v), want %s", i, call.Arguments, call.Malformed, want)
		}
	}
	k.answer(reply, tool.Text("a"), tool.Text("b"), tool.Text("c"))
	if k.ask(); len(k.server.Requests()) != 3 || !bytes.Contains(k.last().Body, []byte(`"max_tokens":64000`)) {
		t.Errorf("the older name should be learnt once; after %d requests: %s", len(k.server.Requests()), k.last().Body)
	}
}

func TestTokensWrittenToOpenAIsCacheAreCounted(t *testing.T) {
	k := newTalk(t, "openai", modeltest.Play(modeltest.Reply{Status: http.StatusOK, Body: `{"choices":[{"message":{"content":"ok"}}],
		"usage":{"prompt_tokens":10,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":3,"cache_write_tokens":4}}}`}))
	if got, want := k.ask().Usage, (model.Usage{Input: 10, Output: 1, CacheRead: 3, CacheWrite: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestToolWithAnArgumentThatAnthropicForbidsIsNamed(t *testing.T) {
	odd := model.Tool{Name: "query", Schema: []byte(`{"type":"object","properties":{"$filter":{}}}`)}
	if err := model.New(settings("anthropic", "http://model.test"), nil).Check(odd); err == nil || !strings.Contains(err.Error(), "$filter") {
		t.Errorf("got %v", err)
	}
}

func TestLongTaskStaysWithinItsWindow(t *testing.T) {
	const window = 200_000 // bytes
	eachAPI(t, func(t *testing.T, api string) {
		step := modeltest.Do("look", `{"note":"`+strings.Repeat("n", 2000)+`"}`)
		step.Thinking = "Again."
		k := newTalk(t, api, func(r *modeltest.Request) modeltest.Reply {
			if len(r.Body) > window {
				return modeltest.Reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"prompt is too long"}}`}
			}
			return step
		})
		for i := range 130 {
			result := pictures(picture(i + 1))
			result.Content = append(result.Content, tool.Content{Text: strings.Repeat("word ", 2000)})
			k.answer(k.ask(), result)
		}
		if k.ask(); !strings.HasPrefix(k.last().Task, "Do it.") || !strings.Contains(k.last().Results[0].Text, "word") {
			t.Errorf("the task is %q, and the last result %.100q", k.last().Task, k.last().Results[0].Text)
		}
	})
}

func TestModelGetsTheComputerToolThatItKnows(t *testing.T) {
	for _, c := range []struct{ api, knows string }{
		{"anthropic", "computer_toolset_20260801"}, {"anthropic", "computer_20251124"}, {"anthropic", "computer_20250124"}, {"anthropic", ""},
		{"responses", "computer"}, {"responses", ""}, {"openai", ""},
	} {
		k := newTalk(t, c.api, func(r *modeltest.Request) modeltest.Reply {
			switch r.Computer {
			case "":
				return modeltest.Do("ours", `{"action":"screenshot"}`)
			case c.knows:
				return modeltest.Do(modeltest.Native, `{"action":"screenshot"}`)
			}
			return modeltest.Reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"this model does not support ` + r.Computer + `"}}`}
		})
		k.Tools = append(k.Tools, model.Tool{Name: "ours", Schema: k.Tools[0].Schema, Computer: true, Screen: image.Pt(800, 600)})
		for i := range 6 {
			reply := k.ask()
			if call := reply.Calls[0]; k.last().Computer != c.knows || call.Name != "ours" || !bytes.Contains(call.Arguments, []byte(`{"action":"screenshot"}`)) {
				t.Fatalf("%+v: it was offered %q, and called %s %s", c, k.last().Computer, call.Name, call.Arguments)
			}
			result := pictures(picture(i + 1))
			result.IsError = i == 2
			k.answer(reply, result)
		}
	}
}

func TestServerThatPointsToTheResponsesAPIGetsIt(t *testing.T) {
	server := modeltest.New(t, "responses", modeltest.Play(modeltest.Reply{Text: "Done."}))
	unsaid := settings("openai", "http://model.test/v1?api-version=1")
	unsaid.Protocol, unsaid.Headers, unsaid.Extra = "", map[string]string{"Api-Key": "k"}, `{"max_output_tokens":99,"instructions":null}`
	m := model.New(unsaid, transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.URL.RawQuery != "api-version=1" || r.Header.Get("Api-Key") != "k" {
			t.Errorf("%s with %v", r.URL, r.Header)
		}
		if strings.Contains(r.URL.Path, "chat") {
			return inOrder(`{"error":{"message":"Function tools are not supported here. Please use /v1/responses instead."}}`).RoundTrip(r)
		}
		return server.RoundTrip(r)
	}))
	k := talk{m.Start("Be brief.", "Do it."), t, m, server}
	if reply := k.ask(); reply.Text != "Done." || !bytes.Contains(k.last().Body, []byte(`"max_output_tokens":99`)) || bytes.Contains(k.last().Body, []byte("Be brief")) {
		t.Errorf("%q after %s", reply.Text, k.last().Body)
	}
}

func TestUnknownEndingIsNoSuccess(t *testing.T) {
	for api, body := range map[string]string{
		"anthropic": `{"content":[],"stop_reason":"odd"}`,
		"openai":    `{"choices":[{"finish_reason":"odd","message":{"content":""}}]}`,
		"responses": `{"output":[],"status":"odd"}`,
	} {
		k := newTalk(t, api, modeltest.Play(modeltest.Reply{Status: http.StatusOK, Body: body}))
		if reply := k.ask(); reply.Stop != model.Unknown || reply.Refusal != "odd" {
			t.Errorf("%s: %+v", api, reply)
		}
	}
}
