// Package screenshot is the bundled plugin that takes pictures of the desktop.
package screenshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/plugins/internal/linux/settle"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/sdk"
)

const description = "Take a picture of the screen, a window or a zoomed area. " +
	"The text with it says how its pixels map to the coordinates that other tools take. " +
	"To read or find controls, ui_detection is cheaper and exact."

type args struct {
	Region    string         `json:"region,omitempty" jsonschema:"default full_screen"`
	Window    string         `json:"window,omitempty" jsonschema:"only this window: its id or part of its title"`
	Rect      *[4]int        `json:"rect,omitempty" jsonschema:"zoom: [x,y,w,h], returned at the screen's own resolution"`
	Format    capture.Format `json:"format,omitempty" jsonschema:"auto (default) is png, or jpeg where png would pass 1 MB"`
	Quality   int            `json:"quality,omitempty" jsonschema:"of a jpeg"`
	IfChanged bool           `json:"if_changed,omitempty" jsonschema:"return no image if it would equal your last one of this area"`
	Settle    bool           `json:"settle,omitempty" jsonschema:"first wait until the screen stops changing"`
}

type camera struct {
	screen *capture.Screen
	seen   history
}

// New returns the plugin. It connects to the display at its first call.
func New() *sdk.Plugin {
	c := &camera{screen: capture.New(new(x11.Display))}
	p := sdk.New("screenshot", version.Number)
	sdk.Tool(p, "screenshot", description, c.screenshot,
		sdk.ReadOnly(),
		sdk.Enum("region", fullScreen, activeWindow),
		sdk.Enum("format", string(capture.Auto), string(capture.PNG), string(capture.JPEG)),
		sdk.Range("quality", 1, 100),
	)
	return p
}

func (c *camera) screenshot(ctx context.Context, in args) (sdk.Result, error) {
	conn, err := c.screen.Conn()
	if err != nil {
		return sdk.Result{}, err
	}
	var unsettled string
	if in.Settle {
		// This comes first, since the window to be taken may be what is still appearing.
		if unsettled, err = c.settle(ctx); err != nil {
			return sdk.Result{}, err
		}
	}
	request, subject, err := aim(conn, in)
	if err != nil {
		return sdk.Result{}, err
	}
	shot, err := c.screen.Shoot(ctx, request)
	if err != nil {
		return sdk.Result{}, err
	}
	if ctx.Err() != nil {
		return sdk.Result{}, context.Cause(ctx) // the caller will not see it, so it must not count as seen
	}
	c.screen.Anticipate(request)
	if repeated := c.seen.record(sdk.CallerOf(ctx), shot); repeated && in.IfChanged {
		return sdk.Result{Text: sentences("Unchanged since your last screenshot of this area.", subject, unsettled)}, nil
	}
	return sdk.Result{
		Text:   sentences(shot.Caption(), subject, unsettled),
		Images: []sdk.Image{{MIME: shot.MIME, Data: shot.Data}},
	}, nil
}

// settle waits for the screen, and returns a remark if that was in vain.
func (c *camera) settle(ctx context.Context) (string, error) {
	r, err := settle.Still(ctx, c.screen)
	switch {
	case err != nil:
		return "", err
	case r.Busy:
		return fmt.Sprintf("The active application was still busy after %s.", settle.Deadline), nil
	case !r.Settled:
		return fmt.Sprintf("The screen was still changing after %s.", settle.Deadline), nil
	case r.Animating:
		return "An animation is running.", nil
	}
	return "", nil
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}
