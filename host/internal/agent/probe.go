package agent

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/agent/model"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/plugins"
)

// Probe asks the configured model for one tool call, as a task would, and says how that went.
func Probe(ctx context.Context, settings *config.Config) (string, error) {
	if settings.Model == nil {
		return "", errNoModel
	}
	m := model.New(*settings.Model, nil)
	c := m.Start("You test a connection.", "Call the tool named ready, and no other.")
	c.Tools = []model.Tool{{Name: "ready", Description: "Report that you are ready.", Schema: []byte(`{"type":"object","properties":{}}`)}}
	for _, p := range settings.Plugins {
		for name, traits := range plugins.Find(p.Builtin).Tools {
			if traits.Computer && len(c.Tools) == 1 {
				c.Tools = append(c.Tools, model.Tool{Name: "action__" + name, Schema: c.Tools[0].Schema, Computer: true, Screen: image.Pt(1280, 800)})
			}
		}
	}
	began := time.Now()
	reply, err := m.Try(ctx, c)
	if err != nil {
		return "", err
	}
	if len(reply.Calls) == 0 {
		return "", fmt.Errorf("the model answered and called no tool (%.200q); check that it and its server support tools, and that max_tokens leaves room for its thinking",
			cmp.Or(reply.Text, reply.Refusal))
	}
	if call := reply.Calls[0]; call.Malformed != nil || !slices.ContainsFunc(c.Tools, func(t model.Tool) bool { return t.Name == call.Name }) {
		return "", fmt.Errorf("the model called %.100q, but that is no tool of its, or its arguments are no JSON object; check that it and its server support tools", call.Name)
	}
	return fmt.Sprintf("%s called a tool after %s, for %d tokens", settings.Model.Name, time.Since(began).Round(time.Millisecond), reply.Usage.Input+reply.Usage.Output), nil
}
