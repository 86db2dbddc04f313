package gateway

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// watch returns a channel that holds a value while the tool list has a change not yet announced.
func watch(r Router) (changed <-chan struct{}, stop func()) {
	pending := make(chan struct{}, 1)
	return pending, r.OnChange(func() {
		select {
		case pending <- struct{}{}:
		default:
		}
	})
}

func listChanged(params mcpwire.Object) *mcpwire.Frame {
	return notification(mcp.MethodNotificationToolsListChanged, params)
}

// announce tells a client of each change, until ctx ends or the gateway closes.
func (g *Gateway) announce(ctx context.Context, changed <-chan struct{}, out *outbox, params mcpwire.Object) {
	for {
		select {
		case <-changed:
			out.post(listChanged(params))
		case <-ctx.Done():
			return
		case <-g.closed.Done():
			return
		}
	}
}

// listen serves subscriptions/listen, a stateless client's only way to hear of changes.
func (g *Gateway) listen(ctx context.Context, m *message, out *outbox) *reply {
	var wanted mcp.SubscriptionFilter
	if raw := m.params.Get("notifications"); raw != nil && json.Unmarshal(raw, &wanted) != nil {
		return refuse(m.id, mcp.INVALID_PARAMS, `params.notifications must be an object such as {"toolsListChanged": true}`)
	}
	granted := mcp.SubscriptionFilter{ToolsListChanged: wanted.ToolsListChanged}
	tag := mcpwire.Object{{Name: mcp.MetaKeySubscriptionID, Value: m.id}}
	tagged := mcpwire.Member{Name: "_meta", Value: tag.Raw()}

	changed, stop := watch(g.router) // before the acknowledgement, so that no change after it is missed
	defer stop()
	acknowledgement := mcpwire.Object{tagged, {Name: "notifications", Value: mcpwire.Encode(granted)}}
	out.post(notification(mcp.MethodNotificationSubscriptionsAcknowledged, acknowledgement))
	if granted.ToolsListChanged {
		g.announce(ctx, changed, out, mcpwire.Object{tagged})
	}

	tag.Set(mcp.MetaKeyServerInfo, g.info)
	r := newResult(m.id)
	r.Add(mcpwire.Object{{Name: "_meta", Value: tag.Raw()}, {Name: "resultType", Value: mcpwire.Encode(mcp.ResultTypeComplete)}}.Raw())
	r.AddString("}")
	return r
}
