package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// changes holds a value in a channel while its lists have a change not yet announced.
type changes struct {
	tools, offers <-chan struct{} // offers are resources and prompts
	stop          func()
}

func watch(r Router) changes {
	follow := func(onChange func(func()) func()) (<-chan struct{}, func()) {
		pending := make(chan struct{}, 1)
		return pending, onChange(func() {
			select {
			case pending <- struct{}{}:
			default:
			}
		})
	}
	tools, stopTools := follow(r.OnChange)
	offers, stopOffers := follow(r.OnOfferChange)
	return changes{tools, offers, func() { stopTools(); stopOffers() }}
}

func everyList() mcp.SubscriptionFilter {
	return mcp.SubscriptionFilter{ToolsListChanged: true, ResourcesListChanged: true, PromptsListChanged: true}
}

// announce tells a client of each change that it wants, until ctx ends or the gateway closes.
func (g *Gateway) announce(ctx context.Context, changed changes, wanted mcp.SubscriptionFilter, out *outbox, params mcpwire.Object) {
	tell := func(isWanted bool, method mcp.MCPMethod) {
		if isWanted {
			out.post(notification(method, params))
		}
	}
	for {
		select {
		case <-changed.tools:
			tell(wanted.ToolsListChanged, mcp.MethodNotificationToolsListChanged)
		case <-changed.offers:
			tell(wanted.ResourcesListChanged, mcp.MethodNotificationResourcesListChanged)
			tell(wanted.PromptsListChanged, mcp.MethodNotificationPromptsListChanged)
		case <-ctx.Done():
			return
		case <-g.closed.Done():
			return
		}
	}
}

// maxSubscribed bounds the resources of one subscriptions/listen.
const maxSubscribed = 100

// listen serves subscriptions/listen, a stateless client's only way to hear of changes.
func (g *Gateway) listen(ctx context.Context, caller router.Caller, m *message, out *outbox) *reply {
	var granted mcp.SubscriptionFilter
	if raw := m.params.Get("notifications"); raw != nil && json.Unmarshal(raw, &granted) != nil {
		return refuse(m.id, mcp.INVALID_PARAMS, `params.notifications must be an object such as {"toolsListChanged": true}`)
	}
	if len(granted.ResourceSubscriptions) > maxSubscribed {
		return refuse(m.id, mcp.INVALID_PARAMS, "one subscription takes at most %d resources", maxSubscribed)
	}
	tag := mcpwire.Object{{Name: mcp.MetaKeySubscriptionID, Value: m.id}}
	tagged := mcpwire.Member{Name: "_meta", Value: tag.Raw()}

	// All this comes before the acknowledgement, so that no change after it is missed.
	changed := watch(g.router)
	defer changed.stop()
	var acknowledged atomic.Bool
	caller.Client = &tool.Client{Identity: m, Connected: ctx, Tell: func(method mcp.MCPMethod, params mcpwire.Object) {
		if method == mcp.MethodNotificationResourceUpdated && acknowledged.Load() && ctx.Err() == nil {
			out.offer(notification(method, append(params, tagged)))
		}
	}}
	granted.ResourceSubscriptions = slices.DeleteFunc(granted.ResourceSubscriptions, func(uri string) bool {
		return g.router.Call(ctx, caller, router.Request{Method: subscribe, Arguments: mcpwire.Encode(map[string]string{"uri": uri})}).IsError
	})
	out.post(notification(mcp.MethodNotificationSubscriptionsAcknowledged, mcpwire.Object{tagged, {Name: "notifications", Value: mcpwire.Encode(granted)}}))
	if acknowledged.Store(true); !granted.IsEmpty() {
		g.announce(ctx, changed, granted, out, mcpwire.Object{tagged})
	}
	return g.result(m, mcpwire.Object{tagged})
}
