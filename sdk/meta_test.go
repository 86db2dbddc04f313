package sdk_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/sdk"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

func TestMetaCrossesTheWireBothWays(t *testing.T) {
	p := sdk.New("meta", "1")
	sdk.Tool(p, "echo", "", func(ctx context.Context, in struct {
		Then string `json:"then,omitempty"`
	}) (string, error) {
		sdk.SetMeta(ctx, "example.com/seen", sdk.Meta(ctx, "example.com/trace"))
		switch in.Then {
		case "fail":
			return "", errors.New("failed")
		case "panic":
			panic("bug")
		case "unwritable":
			sdk.SetMeta(ctx, "example.com/channel", make(chan int))
		}
		return string(sdk.Meta(ctx, "absent")), nil
	})
	c := sdktest.Start(t, p, sdktest.Meta(`{"example.com/trace":9007199254740993}`))
	for _, then := range []string{"", "fail", "panic"} {
		r := c.Call(t, "echo", map[string]string{"then": then})
		if got := string(r.Meta["example.com/seen"]); got != "9007199254740993" || r.IsError != (then != "") {
			t.Errorf("then %q: _meta has %q in %+v", then, got, r)
		}
	}
	if r := c.Call(t, "echo", `{"then":"unwritable"}`); !r.IsError || !strings.Contains(r.Text, "_meta cannot be written") {
		t.Errorf("got %+v", r)
	}
}
