package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/suggest"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Why a caller may not reach a desktop by one of the host's own ways.
var (
	ErrNoScreen           = errors.New("this caller may not see the screen: its agent has no tool that shows it; give the agent a plugin that takes screenshots")
	ErrNoInput            = errors.New("this caller may not use the mouse and keyboard: its agent has no tool that does; give the agent a plugin that clicks and types")
	ErrNoDesktopTools     = errors.New("this caller may not use a desktop: its agent has no plugin that runs in one")
	errInputNeedsApproval = errors.New("this caller's clicks or keys need approval, so only the operator may use the mouse and keyboard; `host console` prints a link")
)

// authorize finds the tool, checks that the caller may use it, and prepares the arguments.
// After it the call is accepted: shutdown and the removal of its plugin wait for it.
func (r *Router) authorize(ctx context.Context, c *call) (_ context.Context, err error) {
	if c.purpose == forPerson {
		return ctx, r.authorizePerson(c)
	}
	standalone := c.work == nil && c.session == nil
	if standalone && (c.host == nil || !c.host.WhileStopping) {
		var leave func()
		if ctx, leave, err = r.admitted.Enter(ctx); err != nil {
			return nil, err
		}
		c.hold(leave)
	}
	if c.host != nil {
		return ctx, c.prepareHostTool()
	}

	if c.work != nil {
		c.key = c.work.key
	} else if c.key, err = r.key(c.caller); err != nil {
		return nil, err
	}
	if ctx, err = r.bind(ctx, c); err != nil {
		return nil, err
	}
	if err := r.stillAllowed(c); err != nil {
		return nil, err
	}
	if standalone && (c.purpose != forServer || c.plugin.Shared() == nil) {
		if c.work, err = r.begin(ctx, c.caller, c.key); err != nil {
			return nil, err
		}
		c.hold(c.work.End)
		ctx = c.work.ctx
	}
	if c.work != nil {
		c.session = c.work.session
	}
	return ctx, nil
}

// stillAllowed checks what a reload may have taken away since the call's work began.
func (r *Router) stillAllowed(c *call) error {
	if c.host != nil {
		return nil
	}
	_, err := r.secretOf(c)
	return cmp.Or(r.checkAgent(c.caller, c.key.Agent), err)
}

// bind ties the call to a plugin's tool in its toolset.
func (r *Router) bind(ctx context.Context, c *call) (context.Context, error) {
	if c.purpose == forServer {
		entered, leave, err := c.plugin.Enter(ctx)
		if err == nil {
			c.hold(leave)
		}
		return entered, err
	}
	for previous := (*plugin.Plugin)(nil); ; previous = c.plugin {
		t, err := r.find(c)
		if err != nil {
			return nil, err
		}
		c.name, c.plugin, c.tool, c.traits = t.Key.String(), t.Plugin, t.Name, catalog.Traits(t.Plugin, t.Name)
		c.toolKey, c.asTask = t.Key, t.NeedsTask
		if c.purpose == forPicture {
			c.arguments = c.request.Arguments
		} else if err := c.prepare(t.Definition, t.Listed); err != nil {
			return nil, err
		}
		entered, leave, err := t.Plugin.Enter(ctx)
		if err == nil {
			c.hold(leave)
			return entered, nil
		}
		// A plugin closes only after the catalog has moved on, so a second look finds its successor.
		if t.Plugin == previous {
			return nil, err
		}
	}
}

func (r *Router) find(c *call) (*plugin.Tool, error) {
	table, err := r.table(c.key)
	if err != nil {
		return nil, err
	}
	if c.purpose == forPicture && c.caller.Operator {
		return r.catalog.Camera(table), nil
	}
	if c.purpose == forPicture {
		return r.catalog.Camera(table), permit(r.catalog.Snapshot().Access(c.key.Agent), manifest.Screen)
	}
	if t := table.Find(c.request.Name, c.only); t != nil {
		return t, nil
	}
	return nil, r.unknownTool(table, c.request.Name, c.only)
}

// prepare converts and validates the arguments, and takes the session's name from them.
func (c *call) prepare(d *tool.Definition, listed string) error {
	arguments, named, err := d.Prepare(c.request.Arguments)
	c.chosen = named != "" || (c.caller.Session != "" && !c.caller.Implicit)
	if c.work == nil {
		c.caller.Session = cmp.Or(named, c.caller.Session)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", listed, err)
	}
	if named != "" && named != c.caller.Session {
		return fmt.Errorf("this runs in session %q and cannot name another; leave session_id out here", c.caller.Session)
	}
	c.arguments = arguments
	return nil
}

func (c *call) prepareHostTool() error {
	if err := c.prepare(c.host.definition, c.host.Name); err != nil {
		return err
	}
	if err := session.CheckName("session_id", c.caller.Session); err != nil {
		return fmt.Errorf("%s: %w", c.host.Name, err)
	}
	c.caller.Session = c.caller.SessionID().Name
	return nil
}

// authorizePerson ties the call to the console's plugin. A tool that declares no access needs all of it.
func (r *Router) authorizePerson(c *call) error {
	c.plugin, c.tool, c.arguments = r.catalog.Console(), c.request.Name, c.request.Arguments
	c.traits = catalog.Traits(c.plugin, c.tool)
	return r.Permit(c.caller, cmp.Or(c.traits.Access, manifest.Screen|manifest.Input))
}

// Permit says whether the tools of the caller's agents, taken together, reach a desktop as far as is wanted.
func (r *Router) Permit(c Caller, wanted manifest.Access) error {
	if c.Operator {
		return nil
	}
	snapshot, agents := r.catalog.Snapshot(), r.AgentsOf(c)
	if err := permit(snapshot.Access(agents...), wanted); err != nil || !wanted.Has(manifest.Input) {
		return err
	}
	policy := r.policy.Load()
	if len(policy.approvals) > 0 && slices.ContainsFunc(snapshot.Tools(agents...), func(t plugin.Tool) bool {
		return catalog.Traits(t.Plugin, t.Name).Access.Has(manifest.Input) && policy.needsApproval(t)
	}) {
		return errInputNeedsApproval
	}
	return nil
}

func permit(granted, wanted manifest.Access) error {
	switch missing := wanted &^ granted; {
	case missing.Has(manifest.Screen):
		return ErrNoScreen
	case missing.Has(manifest.Input):
		return ErrNoInput
	case missing.Has(manifest.Desktop):
		return ErrNoDesktopTools
	}
	return nil
}

func (r *Router) unknownTool(table *catalog.Table, name string, only tool.Type) error {
	if other := table.Find(name, ""); other != nil {
		return fmt.Errorf("there is no %s tool %.100q; did you mean %s?", only, name, other.Key)
	}
	var names []string
	for _, t := range table.Tools {
		names = append(names, t.Listed, t.Key.Name, t.Key.String())
	}
	for _, t := range r.hostTools {
		names = append(names, t.Name)
	}
	name = fmt.Sprintf("%.100s", name)
	if meant, ok := suggest.Closest(name, names); ok {
		return fmt.Errorf("unknown tool %q; did you mean %q? list_tools shows all that there are", name, meant)
	}
	return fmt.Errorf("unknown tool %q; list_tools shows the tools that there are now", name)
}
