// Package computer is the bundled plugin that takes the actions of Anthropic's and OpenAI's computer tools as their models write them.
package computer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/apps"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/shot"
	"github.com/deskhost/deskhost/plugins/manifest"
	"github.com/deskhost/deskhost/sdk"
)

const maxActions = 100

// Manifest describes the plugin to the host.
var Manifest = manifest.Plugin{
	Name:    "computer",
	New:     New,
	Remote:  true,
	Threads: 1,
	Tools:   map[string]manifest.Tool{"computer": {Access: manifest.Screen | manifest.Input, Typed: "text", Computer: true}},
}

type args struct {
	action
	Actions []action `json:"actions,omitempty" jsonschema:"several, in order; a failure stops the rest"`
}

type plugin struct {
	actor  *act.Actor
	camera *shot.Camera
}

// New returns the plugin. It connects to the display on its first call.
func New() *sdk.Plugin {
	b := backend.New()
	c := &plugin{actor: act.New(b, apps.Drivers()...), camera: shot.New(b.Screen)}
	p := sdk.New("computer", version.Number)
	sdk.Tool(p, "computer", "Use the mouse and keyboard by screenshot pixels, and get the screen afterwards. Takes one action in Anthropic's form "+
		"(action, coordinate, text) or in OpenAI's (type, x, y, keys), or several in actions.", c.run, sdk.Schema(allowPairs))
	return p
}

func allowPairs(s *jsonschema.Schema) {
	for _, action := range []*jsonschema.Schema{s, s.Properties["actions"].Items} {
		path := action.Properties["path"]
		path.Items = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{path.Items, {Type: "array", Items: &jsonschema.Schema{Type: "number"}, MinItems: new(2), MaxItems: new(2)}}}
	}
}

// steps checks every action before any is carried out.
func (c *plugin) steps(in args) (steps []step, err error) {
	actions := in.Actions
	switch {
	case len(actions) > maxActions:
		return nil, fmt.Errorf("that is %d actions, and one call takes %d at most", len(actions), maxActions)
	case len(actions) == 0:
		actions = []action{in.action}
	case in.name() != "":
		return nil, errors.New("give one action or actions, not both")
	}
	for i, a := range actions {
		s, err := c.stepOf(a)
		if err != nil && len(actions) > 1 {
			return nil, fmt.Errorf("nothing was done: action %d: %w", i+1, err)
		} else if err != nil {
			return nil, fmt.Errorf("nothing was done: %w", err)
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// run returns a picture after a failure too: OpenAI's API takes no answer without one.
func (c *plugin) run(ctx context.Context, in args) (sdk.Result, error) {
	steps, err := c.steps(in)
	var said []string
	var last sdk.Result
	var target act.Resolved
	for i, s := range steps {
		if last, err = s(ctx, &target); err != nil {
			if len(steps) > 1 {
				err = fmt.Errorf("action %d of %d failed, and none after it was tried: %w", i+1, len(steps), err)
			}
			break
		}
		if i < len(steps)-1 {
			last.Text, _, _ = strings.Cut(last.Text, "\n") // the rest is about its picture
		}
		said = append(said, last.Text)
	}
	if target != (act.Resolved{}) {
		sdk.SetMeta(ctx, act.TargetKey, target)
	}
	if err != nil {
		last, _ = c.look(ctx, nil)
		said = append(said, err.Error())
	}
	return sdk.Result{Text: strings.Join(said, "\n"), Images: last.Images, IsError: err != nil}, nil
}
