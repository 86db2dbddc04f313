package tree

import (
	"context"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// How far below a combo box its list, and a group in that, lie.
const listDepth, groupDepth = 1, 2

func (c *controls) Options(ctx context.Context, n *desk.Node) (options []desk.Option, err error) {
	err = c.batch(ctx, func(q *atspi.Batch) {
		askOptions(q, n, func(o desk.Option) { options = append(options, o) })
	})
	return options, err
}

// askOptions calls found with each option of a combo box, in order.
func askOptions(q *atspi.Batch, n *desk.Node, found func(desk.Option)) {
	var lookBelow func(path string, depth int)
	look := func(path string, index, depth int) {
		atspi.Ask(q, path, atspi.GetRole(), func(role desk.Role) {
			switch child := (&desk.Node{Role: role}); {
			case depth > listDepth && child.Is(desk.RoleMenuItem, desk.RoleListItem):
				o := desk.Option{ID: path, Index: index, Grouped: depth > groupDepth}
				if n.Traits.Choosing == desk.ChooseByKeys {
					atspi.Ask(q, path, atspi.GetStates(), func(s desk.States) { o.Current = s.Has(desk.Focused) })
				}
				atspi.Ask(q, path, atspi.Name(), func(name string) {
					o.Name = strings.TrimSpace(name)
					found(o)
				})
			case depth <= groupDepth && child.Is(desk.RoleMenu, desk.RoleList, desk.RolePanel):
				lookBelow(path, depth)
			}
		})
	}
	lookBelow = func(path string, depth int) {
		atspi.Ask(q, path, atspi.Children(), func(children []atspi.Object) {
			for i, child := range children {
				look(child.Path, i, depth+1)
			}
		})
	}
	lookBelow(n.ID, 0)
}

func (c *controls) Choose(ctx context.Context, n *desk.Node, o desk.Option) error {
	action := toolkit.Of(n).OptionAction
	if action == "" {
		return c.tell(ctx, n.ID, atspi.SelectChild(o.Index))
	}
	if states, err := get(ctx, c, o.ID, atspi.GetStates()); err == nil && !states.Has(desk.Enabled) {
		return desk.ErrDisabled
	}
	if o.Grouped {
		return desk.ErrUnsupported // the former choice would still say that it is selected
	}
	return c.runAction(ctx, o.ID, action)
}
