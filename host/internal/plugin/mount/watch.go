package mount

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// maxWatched bounds the resources of one server that are subscribed to.
const maxWatched = 1000

// Watchers are the clients that have subscribed to a server's resources. They outlast a restart of the server.
// The zero value is ready for use.
type Watchers struct {
	mu    sync.Mutex
	conn  *Conn // the latest
	byURI map[string]map[any]watcher
}

type watcher struct {
	client *tool.Client
	stop   func() bool // waiting for the client to go
}

func (w *Watchers) add(uri string, client *tool.Client) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byURI == nil {
		w.byURI = map[string]map[any]watcher{}
	}
	if w.byURI[uri] == nil {
		if len(w.byURI) >= maxWatched {
			return fmt.Errorf("%d of this server's resources are subscribed to, which is the limit", maxWatched)
		}
		w.byURI[uri] = map[any]watcher{}
	}
	if _, has := w.byURI[uri][client.Identity]; !has {
		w.byURI[uri][client.Identity] = watcher{client, context.AfterFunc(client.Connected, func() { w.remove(uri, client) })}
	}
	return nil
}

// remove ends a client's subscription, and with the last one the host's.
func (w *Watchers) remove(uri string, client *tool.Client) {
	w.mu.Lock()
	old, had := w.byURI[uri][client.Identity]
	delete(w.byURI[uri], client.Identity)
	wasLast, c := had && len(w.byURI[uri]) == 0, w.conn
	if wasLast {
		delete(w.byURI, uri)
	}
	w.mu.Unlock()
	if had {
		old.stop()
	}
	if wasLast {
		ctx, cancel := context.WithTimeout(c.life, asidePatience)
		defer cancel()
		_ = c.use(ctx, func(s *session) error { return c.unwatch(ctx, s, uri) })
	}
}

// tell passes an update on to those who watch its resource, or one that holds it.
func (w *Watchers) tell(update mcpwire.Object) {
	changed, told := update.Text("uri"), map[any]watcher{}
	w.mu.Lock()
	for uri, watchers := range w.byURI {
		if uri == changed || strings.HasPrefix(changed, strings.TrimSuffix(uri, "/")+"/") {
			maps.Copy(told, watchers)
		}
	}
	w.mu.Unlock()
	for _, each := range told {
		each.client.Tell(mcp.MethodNotificationResourceUpdated, update)
	}
}

// renew gives a new session with the server the subscriptions of the last.
func (w *Watchers) renew(ctx context.Context, c *Conn, s *session) {
	w.mu.Lock()
	w.conn = c
	uris := slices.Collect(maps.Keys(w.byURI))
	w.mu.Unlock()
	for _, uri := range uris {
		if err := c.watch(ctx, s, uri); err != nil {
			c.log.Warn("a subscription to a resource was lost", "error", err)
		}
	}
}

func (c *Conn) subscribe(ctx context.Context, uri string, client *tool.Client) error {
	if err := c.watchers.add(uri, client); err != nil {
		return err
	}
	err := c.use(ctx, func(s *session) error { return c.watch(ctx, s, uri) })
	if err != nil {
		c.watchers.remove(uri, client)
	}
	return err
}

func (c *Conn) watch(ctx context.Context, s *session, uri string) error {
	if !s.modern {
		_, err := c.ask(ctx, s, "resources/subscribe", params{"uri": uri})
		return err
	}
	held, end := context.WithCancel(c.life)
	if _, open := s.streams.LoadOrStore(uri, end); open {
		end()
	} else {
		go c.holdOpen(held, s, mcp.SubscriptionFilter{ResourceSubscriptions: []string{uri}})
	}
	return nil
}

func (c *Conn) unwatch(ctx context.Context, s *session, uri string) (err error) {
	if end, open := s.streams.LoadAndDelete(uri); open {
		end.(context.CancelFunc)()
	} else if !s.modern {
		_, err = c.ask(ctx, s, "resources/unsubscribe", params{"uri": uri})
	}
	return err
}
