// Package screenshot is the bundled plugin that takes pictures of the desktop.
package screenshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/shot"
	"github.com/deskhost/deskhost/plugins/manifest"
	"github.com/deskhost/deskhost/sdk"
)

const description = "Take a picture of the screen, a window or a zoomed area. " +
	"The text with it says how its pixels map to the coordinates that other tools take. " +
	"To read or find controls, ui_detection is cheaper and exact."

type args struct {
	Region    string      `json:"region,omitempty" jsonschema:"default full_screen"`
	Window    string      `json:"window,omitempty" jsonschema:"only this window: its id or part of its title"`
	Rect      *[4]int     `json:"rect,omitempty" jsonschema:"zoom: [x,y,w,h], returned at the screen's own resolution"`
	Format    shot.Format `json:"format,omitempty" jsonschema:"auto (default) is png, or jpeg where png would pass 1 MB"`
	Quality   int         `json:"quality,omitempty" jsonschema:"of a jpeg"`
	IfChanged bool        `json:"if_changed,omitempty" jsonschema:"return no image if it would equal your last one of this area"`
	Settle    bool        `json:"settle,omitempty" jsonschema:"first wait until the screen stops changing"`
}

type plugin struct {
	desktop *desk.Backend
	camera  *shot.Camera
	seen    history
}

// New returns the plugin. It connects to the display at its first call.
func New() *sdk.Plugin {
	b := backend.New()
	c := &plugin{desktop: b, camera: shot.New(b.Screen)}
	p := sdk.New("screenshot", version.Number)
	sdk.Tool(p, "screenshot", description, c.screenshot,
		sdk.ReadOnly(),
		sdk.Enum("region", fullScreen, activeWindow),
		sdk.Enum("format", string(shot.Auto), string(shot.PNG), string(shot.JPEG)),
		sdk.Range("quality", 1, 100),
	)
	return p
}

func (c *plugin) screenshot(ctx context.Context, in args) (sdk.Result, error) {
	var unsettled string
	if in.Settle {
		// This comes first, since the window to be taken may be what is still appearing.
		var err error
		if unsettled, err = c.settle(ctx); err != nil {
			return sdk.Result{}, err
		}
	}
	request, subject, err := aim(c.desktop, in)
	if err != nil {
		return sdk.Result{}, err
	}
	picture, err := c.camera.Shoot(ctx, request)
	if err != nil {
		return sdk.Result{}, err
	}
	if ctx.Err() != nil {
		return sdk.Result{}, context.Cause(ctx) // the caller will not see it, so it must not count as seen
	}
	if sdk.Meta(ctx, manifest.GlanceKey) != nil {
		// Nobody waits for the next one, and encoding it ahead would take time from the action that runs meanwhile.
		return sdk.Result{Images: []sdk.Image{{MIME: picture.MIME, Data: picture.Data}}}, nil
	}
	c.camera.Anticipate(request)
	if repeated := c.seen.record(sdk.CallerOf(ctx), picture); repeated && in.IfChanged {
		return sdk.Result{Text: sentences("Unchanged since your last screenshot of this area.", subject, unsettled)}, nil
	}
	return sdk.Result{
		Text:   sentences(picture.Caption(), subject, unsettled),
		Images: []sdk.Image{{MIME: picture.MIME, Data: picture.Data}},
	}, nil
}

// settle waits for the screen, and returns a remark if that was in vain.
func (c *plugin) settle(ctx context.Context) (string, error) {
	r, err := settle.Still(ctx, c.desktop)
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
