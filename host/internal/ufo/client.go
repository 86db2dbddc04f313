// Package ufo makes the host a device of a UFO server: it speaks AIP, UFO's
// protocol, over a WebSocket, and runs the server's commands through the router.
package ufo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/secret"
)

// timing is a field of the client so that tests can shorten it.
type timing struct {
	heartbeat             time.Duration
	handshake             time.Duration // to connect and register
	silence               time.Duration // after which a connection counts as dead
	firstRetry, lastRetry time.Duration
	farewell              time.Duration // for the last answers at shutdown
}

// UFO's server stalls while it works, so the silence is as long as its own client allows.
var defaultTiming = timing{
	heartbeat: 5 * time.Second, handshake: 30 * time.Second, silence: 3 * time.Minute,
	firstRetry: 500 * time.Millisecond, lastRetry: 30 * time.Second, farewell: 3 * time.Second,
}

// Client is a device. Its sessions and unsent answers outlast a connection.
type Client struct {
	url, clientID string
	platform      string // picks the server's agents, whatever the host and its desktops run
	secrets       *secret.Scrubber
	router        *router.Router
	log           hclog.Logger
	timing        timing

	lanes   lanes
	outbox  *outbox
	closing chan struct{} // closed once every command has its answer in the outbox
	abort   context.CancelFunc
	done    chan struct{}
}

// Start connects in the background, and again whenever the connection ends, until Close.
func Start(settings config.UFO, r *router.Router, log hclog.Logger) (*Client, error) {
	return start(settings, r, log, defaultTiming)
}

func start(settings config.UFO, r *router.Router, log hclog.Logger, t timing) (*Client, error) {
	address, err := url.Parse(settings.URL)
	if err != nil {
		return nil, errors.New("ufo.url is not a URL") // err quotes it, with any token
	}
	c := &Client{
		clientID: settings.ClientID, platform: settings.Platform, router: r, timing: t, secrets: secretsOf(settings.Token, address),
		log:   log.With("server", address.Scheme+"://"+address.Host+address.Path),
		lanes: lanes{busy: map[id]*lane{}}, closing: make(chan struct{}), done: make(chan struct{}),
	}
	if settings.Token != "" {
		query := address.Query()
		query.Set("token", settings.Token)
		address.RawQuery = query.Encode()
	}
	c.url, c.outbox = address.String(), newOutbox(c.log)
	var ctx context.Context
	ctx, c.abort = context.WithCancel(context.Background())
	go c.keepConnected(ctx)
	return c, nil
}

// secretsOf hides the token, and one that is written into the URL as UFO's own client takes it.
func secretsOf(token string, address *url.URL) *secret.Scrubber {
	password, _ := address.User.Password()
	var secrets []secret.Secret
	for _, value := range append([]string{address.RawQuery, token, password}, address.Query()["token"]...) {
		secrets = append(secrets, secret.Secret{Value: value, Label: "[hidden]"})
	}
	return secret.New(secrets...)
}

// redact makes a text that came from the server or the network fit for the log.
func (c *Client) redact(text string) string { return fmt.Sprintf("%.300s", c.secrets.Replace(text)) }

// Close cancels what still runs, answers it, and disconnects. The router's Shutdown comes first, to give commands their grace.
func (c *Client) Close() {
	c.lanes.close()
	close(c.closing)
	defer time.AfterFunc(c.timing.farewell, c.abort).Stop()
	<-c.done
	c.abort()
	if n := c.outbox.len(); n > 0 {
		c.log.Warn("the server may have missed the last answers", "count", n)
	}
}

func (c *Client) isClosing() bool {
	select {
	case <-c.closing:
		return true
	default:
		return false
	}
}

func (c *Client) keepConnected(ctx context.Context) {
	defer close(c.done)
	for delay := c.timing.firstRetry; ; delay = min(2*delay, c.timing.lastRetry) {
		lasted, err := c.connect(ctx)
		if c.isClosing() {
			return
		}
		// A server that accepts and then hangs up at once earns no fresh start.
		if lasted > c.timing.heartbeat {
			delay = c.timing.firstRetry
		}
		wait := delay - rand.N(delay/4) // so that the devices of a restarted server do not come back together
		c.log.Warn("not connected", "error", c.redact(err.Error()), "retry_in", wait.Round(time.Millisecond))
		select {
		case <-time.After(wait):
		case <-c.closing:
			if c.outbox.len() == 0 {
				return
			}
		}
	}
}

func (c *Client) message(typ, status string) outgoing {
	return outgoing{Type: typ, Status: status, ClientType: "device", ClientID: c.clientID, Timestamp: time.Now().UTC().Format(time.RFC3339Nano)}
}
