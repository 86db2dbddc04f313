package sdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/sdk"
	"github.com/deskhost/deskhost/sdk/sdktest"
	"github.com/deskhost/deskhost/sdk/wire"
)

type target struct {
	X *int `json:"x,omitempty" jsonschema:"pixels"`
}

type step struct {
	Op string `json:"op"`
}

type everything struct {
	Text string `json:"text"`
	target
	Button string            `json:"button,omitempty"`
	Count  int               `json:"count,omitempty"`
	Big    int64             `json:"big,omitempty"`
	Keys   []string          `json:"keys,omitempty"`
	Rect   *[4]int           `json:"rect,omitempty"`
	Steps  []step            `json:"steps,omitempty"`
	Env    map[string]string `json:"env,omitempty"`
	Blob   []byte            `json:"blob,omitempty"`
	Any    any               `json:"any,omitempty"`
	When   time.Time         `json:"when,omitzero"`
	Code   string            `json:"code,omitempty"`
}

func mirror() *sdk.Plugin {
	p := sdk.New("test", "1")
	sdk.Tool(p, "mirror", "Return <it>.", func(_ context.Context, in everything) (everything, error) { return in, nil },
		sdk.Enum("button", "left", "right"), sdk.Enum("keys", "ctrl", "alt"), sdk.Enum("steps.op", "up"), sdk.Range("count", 1, 3), sdk.ReadOnly(),
		sdk.Schema(func(s *jsonschema.Schema) { s.Properties["code"].Pattern = "^[a-z]+$" }))
	sdk.Tool(p, "bare", "", func(context.Context, struct{}) (string, error) { return "", nil })
	return p
}

func TestDefinitionsAreCompactAndAcceptedByClients(t *testing.T) {
	want := []string{`{"name":"mirror","description":"Return <it>.","inputSchema":{"type":"object","properties":{` +
		`"text":{"type":"string"},"x":{"type":"integer","description":"pixels"},"button":{"type":"string","enum":["left","right"]},` +
		`"count":{"type":"integer","minimum":1,"maximum":3},"big":{"type":"integer"},` +
		`"keys":{"type":"array","items":{"type":"string","enum":["ctrl","alt"]}},` +
		`"rect":{"type":"array","items":{"type":"integer"},"minItems":4,"maxItems":4},` +
		`"steps":{"type":"array","items":{"type":"object","properties":{"op":{"type":"string","enum":["up"]}},"required":["op"]}},` +
		`"env":{"type":"object","additionalProperties":{"type":"string"}},"blob":{"type":"string","contentEncoding":"base64"},` +
		`"any":{"description":"any JSON value"},"when":{"type":"string"},"code":{"type":"string","pattern":"^[a-z]+$"}},` +
		`"required":["text"]},"annotations":{"readOnlyHint":true}}`,
		`{"name":"bare","inputSchema":{"type":"object","properties":{}}}`}
	for i, got := range mirror().ToolDefinitions() {
		if string(got) != want[i] {
			t.Errorf("got  %s\nwant %s", got, want[i])
		}
	}
}

func TestArgumentsArriveExactly(t *testing.T) {
	c := sdktest.Start(t, mirror())
	for in, want := range map[string]string{
		`{"text":"","x":0}`: `{"text":"","x":0}`,
		`{"text":"<é>","x":null,"keys":null,"code":null}`: `{"text":"<é>"}`,
		`{"text":"a","count":2.0,"big":9007199254740993}`: `{"text":"a","count":2,"big":9007199254740993}`,
		`{"text":"a","rect":[1e2,0,-0.0,3]}`:              `{"text":"a","rect":[100,0,0,3]}`,
		`{"text":"a","blob":"AP8=","any":[{"k":null}]}`:   `{"text":"a","blob":"AP8=","any":[{"k":null}]}`,
	} {
		if got := c.Call(t, "mirror", in); got.Text != want || string(got.Structured) != want {
			t.Errorf("%s gave %s", in, got.Text)
		}
	}
}

func TestBadArgumentsNameTheFieldAndQuoteNoLongValue(t *testing.T) {
	c := sdktest.Start(t, mirror())
	long := strings.Repeat("SECRET!", 10_000)
	for in, want := range map[string]string{
		``:                                       `argument "text" is required`,
		`{"text":null}`:                          `argument "text" is required`,
		`[]`:                                     `arguments must be given as a JSON object`,
		`{"text":1}`:                             `argument "text" must be a string, not a number`,
		`{"txet":"a"}`:                           "argument \"txet\" is unknown; did you mean \"text\"?\nargument \"text\" is required",
		`{"text":"","Text":"a"}`:                 `argument "Text" is unknown; did you mean "text"?`,
		`{"text":"","x":"` + long + `"}`:         `argument "x" must be an integer, not a string`,
		`{"text":"","x":1.5}`:                    `argument "x" must be a whole number`,
		`{"text":"","big":99999999999999999999}`: `argument "big" does not fit in a value of type int64`,
		`{"text":"","count":0}`:                  `argument "count" must be between 1 and 3`,
		`{"text":"","button":"Lefft"}`:           `argument "button" must be one of: left, right; did you mean "left"?`,
		`{"text":"","keys":["alt","` + long + `"]}`: `argument "keys[1]" must be one of: ctrl, alt`,
		`{"text":"","rect":[1,2]}`:                  `argument "rect" must have 4 items, not 2`,
		`{"text":"","rect":[1,2,3,null]}`:           `argument "rect[3]" must be an integer, not null`,
		`{"text":"","steps":[{"op":"up","why":1}]}`: `argument "steps[0].why" is unknown; use: op`,
		`{"text":"","env":{"A":1}}`:                 `argument "env.A" must be a string, not a number`,
		`{"text":"","when":"` + long + `"}`:         `argument "when" is not valid`,
		`{"text":"","blob":"?"}`:                    `argument "blob" is not valid: illegal base64 data at input byte 0`,
		`{"text":"","code":"` + long + `"}`:         `argument "code" must match the schema {"type":"string","pattern":"^[a-z]+$"}`,
	} {
		if got := c.Call(t, "mirror", in); !got.IsError || got.Text != want {
			t.Errorf("%.60s\ngot  %.300s\nwant %s", in, got.Text, want)
		}
	}
	if got := c.Call(t, "mirror", `{"`+long+`":1,"keys":[`+strings.Repeat("1,", 1000)+`1]}`); !got.IsError || len(got.Text) > 1000 {
		t.Errorf("an error of %d bytes", len(got.Text))
	}
}

func FuzzArgumentsNeverPanicOrGiveALongError(f *testing.F) {
	for _, seed := range []string{`{"text":"a","count":1e999}`, `{"text":"a","button":{}}`, `{"text":"a"} x`, `{"steps":[null],"any":1e999}`} {
		f.Add(seed)
	}
	c := sdktest.Start(f, mirror())
	f.Fuzz(func(t *testing.T, arguments string) {
		if got := c.Call(t, "mirror", arguments); got.IsError && (strings.Contains(got.Text, "bug in plugin") || len(got.Text) > 16<<10) {
			t.Error(got.Text)
		}
	})
}

func callOnce(t *testing.T, handler func(context.Context) (any, error)) sdktest.Result {
	t.Helper()
	p := sdk.New("test", "1")
	sdk.Tool(p, "it", "", func(ctx context.Context, _ struct{}) (any, error) { return handler(ctx) })
	return sdktest.Start(t, p, sdktest.Caller(sdk.Caller{Session: "s", Agent: "a", Process: "p", Root: "r", Owner: "o"})).Call(t, "it", nil)
}

func TestResultFollowsTheReturnedType(t *testing.T) {
	images := []sdk.Image{{MIME: "image/png", Data: []byte{1}}}
	for _, c := range []struct {
		out  any
		want sdktest.Result
	}{
		{"", sdktest.Result{}},
		{nil, sdktest.Result{}},
		{"a\xffb", sdktest.Result{Text: "a\uFFFDb"}},
		{0, sdktest.Result{Text: "0", Structured: json.RawMessage(`{"result":0}`)}},
		{false, sdktest.Result{Text: "false", Structured: json.RawMessage(`{"result":false}`)}},
		{[]int(nil), sdktest.Result{Text: "[]", Structured: json.RawMessage(`{"result":[]}`)}},
		{step{"up"}, sdktest.Result{Text: `{"op":"up"}`, Structured: json.RawMessage(`{"op":"up"}`)}},
		{images[0], sdktest.Result{Images: images}},
		{&images[0], sdktest.Result{Images: images}},
		{&sdk.Result{Text: "no", Structured: step{}, IsError: true}, sdktest.Result{Text: "no", Structured: json.RawMessage(`{"op":""}`), IsError: true}},
		{sdk.Result{Text: "see", Images: images, Structured: step{}}, sdktest.Result{Text: "see\n" + `{"op":""}`, Images: images}},
	} {
		if diff := cmp.Diff(c.want, callOnce(t, func(context.Context) (any, error) { return c.out, nil })); diff != "" {
			t.Errorf("%#v:\n%s", c.out, diff)
		}
	}
}

func TestEveryFailureOfAHandlerIsAnErrorResult(t *testing.T) {
	for want, handler := range map[string]func(context.Context) (any, error){
		"no luck":             func(context.Context) (any, error) { return "ignored", errors.New("no luck") },
		"tool it panicked: x": func(context.Context) (any, error) { panic("x") },
		"bug in plugin test":  func(context.Context) (any, error) { runtime.Goexit(); return nil, nil },
		"written as JSON":     func(context.Context) (any, error) { return math.NaN(), nil },
		"MIME type":           func(context.Context) (any, error) { return sdk.Image{Data: []byte{1}}, nil },
		"64 MiB": func(context.Context) (any, error) {
			return sdk.Image{MIME: "image/png", Data: make([]byte, wire.MaxReply)}, nil
		},
	} {
		if got := callOnce(t, handler); !got.IsError || !strings.Contains(got.Text, want) {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
}

func TestHandlerSeesItsCallerAndReportsProgress(t *testing.T) {
	kept := make(chan context.Context, 1)
	got := callOnce(t, func(ctx context.Context) (any, error) {
		sdk.Progress(ctx, 1, 2, "half")
		sdk.Progress(ctx, 2, 2, "")
		kept <- context.WithoutCancel(ctx)
		return fmt.Sprint(sdk.CallerOf(ctx)), nil
	})
	want := sdktest.Result{Text: "{s a p r o}", Progress: []sdktest.Progress{{Done: 1, Total: 2, Message: "half"}, {Done: 2, Total: 2}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	sdk.Progress(<-kept, 3, 3, "too late, and must not block")
	sdk.Progress(t.Context(), 1, 1, "outside any call")
}

func TestConfigIsCheckedAndMayDeclareTools(t *testing.T) {
	configured := func() *sdk.Plugin {
		p := sdk.New("test", "1")
		sdk.Configure(p, func(c struct {
			Name string `json:"name"`
		}) error {
			sdk.Tool(p, "tool"+c.Name, "", func(context.Context, struct{}) (string, error) { return "here", nil })
			return nil
		})
		return p
	}
	for config, name := range map[string]string{"": "tool", `{"name":"_x"}`: "tool_x"} {
		if got := sdktest.Start(t, configured(), sdktest.Config(config)).Call(t, name, nil); got.Text != "here" {
			t.Errorf("config %q: %s", config, got.Text)
		}
	}
	for _, c := range []struct {
		p            *sdk.Plugin
		config, want string
	}{
		{configured(), `{"naem":"a"}`, `config key "naem" is unknown; did you mean "name"?`},
		{configured(), `{"name":" "}`, "configuration panicked"},
		{mirror(), `{"a":1}`, "takes no config"},
	} {
		if _, err := sdktest.TryStart(t, c.p, sdktest.Config(c.config)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("config %s: %v", c.config, err)
		}
	}
}

func TestMistakenDeclarationPanicsAtOnce(t *testing.T) {
	handler := func(context.Context, step) (string, error) { return "", nil }
	for want, declare := range map[string]func(*sdk.Plugin){
		"already has":     func(p *sdk.Plugin) { sdk.Tool(p, "bare", "", handler) },
		"letters, digits": func(p *sdk.Plugin) { sdk.Tool(p, "a.b", "", handler) },
		`no field "po"`:   func(p *sdk.Plugin) { sdk.Tool(p, "a", "", handler, sdk.Enum("po", "up")) },
		"not a number":    func(p *sdk.Plugin) { sdk.Tool(p, "a", "", handler, sdk.Range("op", 0, 1)) },
		"not a struct":    func(p *sdk.Plugin) { sdk.Tool(p, "a", "", func(context.Context, int) (int, error) { return 0, nil }) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("want %q, got %s", want, got)
				}
			}()
			declare(mirror())
		}()
	}
}
