package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/deskhost/deskhost/sdk"
	"github.com/deskhost/deskhost/sdk/sdktest"
	"github.com/deskhost/deskhost/sdk/wire"
)

type number struct {
	N int `json:"n"`
}

// calling starts a plugin whose tool "outer" runs do, beside one with the tools that declare gives it.
func calling(t *testing.T, do func(context.Context) (any, error), declare func(*sdk.Plugin)) *sdktest.Client {
	other := sdk.New("other", "1")
	declare(other)
	p := sdk.New("caller", "1")
	sdk.Tool(p, "outer", "", func(ctx context.Context, _ struct{}) (any, error) { return do(ctx) })
	return sdktest.Start(t, p, sdktest.With(sdktest.Start(t, other)), sdktest.Caller(sdk.Caller{Session: "s", Owner: "ci"}))
}

func TestCallPassesOnTheCallerAndTheWholeResult(t *testing.T) {
	c := calling(t, func(ctx context.Context) (any, error) { return sdk.Call(ctx, "action::inner", `{"n": 2}`) }, func(p *sdk.Plugin) {
		sdk.Tool(p, "inner", "", func(ctx context.Context, in number) (sdk.Result, error) {
			sdk.SetMeta(ctx, "example.com/n", in.N)
			return sdk.Result{Text: sdk.CallerOf(ctx).Owner, Images: []sdk.Image{{MIME: "image/png", Data: []byte("x")}}}, nil
		})
	})
	if got := c.Call(t, "outer", nil); got.Text != "ci" || len(got.Images) != 1 || string(got.Meta["example.com/n"]) != "2" {
		t.Errorf("got %+v", got)
	}
}

func TestManyCallsAtOnceEachGetTheirOwnAnswer(t *testing.T) {
	c := calling(t, func(ctx context.Context) (any, error) {
		errs := make([]error, 3*wire.MaxNested)
		var all sync.WaitGroup
		for i := range errs {
			all.Go(func() {
				var got number
				result, err := sdk.Call(ctx, "double", number{i})
				if errs[i] = errors.Join(err, result.Decode(&got)); got.N != 2*i {
					errs[i] = fmt.Errorf("twice %d is %d: %w", i, got.N, errs[i])
				}
			})
		}
		all.Wait()
		return "", errors.Join(errs...)
	}, func(p *sdk.Plugin) {
		sdk.Tool(p, "double", "", func(_ context.Context, in number) (number, error) { return number{2 * in.N}, nil })
	})
	if got := c.Call(t, "outer", nil); got.IsError {
		t.Error(got.Text)
	}
}

func TestCallFailsWithTheReason(t *testing.T) {
	for tool, want := range map[string]string{"fail": "no paper", "missing": "unknown tool", "outer": "8 deep", "huge": "ask for less"} {
		c := calling(t, func(ctx context.Context) (any, error) { return sdk.Call(ctx, tool, nil) }, func(p *sdk.Plugin) {
			sdk.Tool(p, "fail", "", func(context.Context, struct{}) (string, error) { return "", errors.New("no paper") })
			sdk.Tool(p, "huge", "", func(context.Context, struct{}) (string, error) { return strings.Repeat("x", wire.MaxRequest), nil })
		})
		if got := c.Call(t, "outer", nil); !got.IsError || !strings.Contains(got.Text, want) {
			t.Errorf("%s: got %.100q, want an error with %q", tool, got.Text, want)
		}
	}
	if _, err := sdk.Call(t.Context(), "click", nil); !errors.Is(err, sdk.ErrNoHost) {
		t.Errorf("outside a handler: %v", err)
	}
}

func TestCallIsCancelledWithItsContextOrItsHandler(t *testing.T) {
	var started, stopped chan struct{}
	for name, do := range map[string]func(ctx context.Context, cancelOuter func()){
		"by the handler": func(ctx context.Context, _ func()) {
			ctx, cancel := context.WithCancel(ctx)
			go func() { <-started; cancel() }()
			_, _ = sdk.Call(ctx, "wait", nil)
			<-stopped
		},
		"by the client": func(ctx context.Context, cancelOuter func()) {
			go func() { <-started; cancelOuter() }()
			_, _ = sdk.Call(context.WithoutCancel(ctx), "wait", nil)
		},
		"as the handler returns": func(ctx context.Context, _ func()) {
			go func() { _, _ = sdk.Call(context.WithoutCancel(ctx), "wait", nil) }()
			<-started
		},
	} {
		t.Run(name, func(t *testing.T) {
			started, stopped = make(chan struct{}), make(chan struct{})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c := calling(t, func(ctx context.Context) (any, error) { do(ctx, cancel); return "", nil }, func(p *sdk.Plugin) {
				sdk.Tool(p, "wait", "", func(ctx context.Context, _ struct{}) (string, error) {
					close(started)
					<-ctx.Done()
					close(stopped)
					return "", ctx.Err()
				})
			})
			if _, err := c.CallContext(ctx, "outer", nil); err != nil {
				t.Fatal(err)
			}
			select {
			case <-stopped:
			default:
				t.Error("the nested call still runs")
			}
		})
	}
}
