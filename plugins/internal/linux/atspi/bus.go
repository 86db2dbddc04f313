// Package atspi speaks the accessibility protocol of Linux desktops: it finds applications, and
// asks them about their objects in pipelined batches. What the answers mean is package tree's job.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/deskhost/deskhost/plugins/internal/linux/dbuswire"
)

// Root is the path of every application's own object.
const Root = "/org/a11y/atspi/accessible/root"

const (
	registry   = "org.a11y.atspi.Registry"
	busTimeout = 10 * time.Second
	maxIdle    = 4 // connections kept for one address
)

// Bus is the accessibility bus. Its zero value connects on first use and is safe for concurrent use.
type Bus struct {
	mu      sync.Mutex // guards the rest, and the fields of each App that say so
	address string
	apps    map[string]*App
	idle    map[string][]*dbuswire.Conn // by address
	closed  bool
}

// App is an application on the bus.
type App struct {
	// Name is its unique bus name, such as ":1.7", which the bus never gives to another.
	Name string
	// BusID tells this bus from every other, on which the same names recur.
	BusID string
	PID   int

	bus     *Bus
	details *details // guarded by bus.mu; nil until the application has answered once
}

// Close drops the connections.
func (b *Bus) Close() {
	b.mu.Lock()
	idle := b.idle
	b.idle, b.closed = nil, true
	b.mu.Unlock()
	for _, conns := range idle {
		closeAll(conns)
	}
}

func closeAll(conns []*dbuswire.Conn) {
	for _, c := range conns {
		c.Close()
	}
}

// Apps lists the applications. It asks nothing of them, so a frozen one does not delay it.
func (b *Bus) Apps(ctx context.Context) ([]*App, error) {
	apps, err := b.list(ctx)
	if err != nil && ctx.Err() == nil {
		// The bus may have been restarted under the connections that were kept.
		b.mu.Lock()
		stale := b.idle[b.address]
		delete(b.idle, b.address)
		b.address = ""
		b.mu.Unlock()
		closeAll(stale)
		apps, err = b.list(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("accessibility bus: %w", err)
	}
	return apps, nil
}

func (b *Bus) list(ctx context.Context) ([]*App, error) {
	conn, address, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	q := &Batch{ctx: ctx, conn: conn, bus: b, address: address, destination: registry, patience: waitForBus}
	defer q.Close()
	roots, err := Get(q, Root, Children())
	if err != nil {
		return nil, err
	}
	apps := make([]*App, len(roots))
	b.mu.Lock()
	for i, root := range roots {
		if known := b.apps[root.App]; known != nil && known.BusID == conn.GUID {
			apps[i] = known
		}
	}
	b.mu.Unlock()
	for i, root := range roots {
		if apps[i] != nil {
			continue
		}
		conn.Send(daemonCall("GetConnectionUnixProcessID", dbuswire.Args{}.String(root.App)), func(r *dbuswire.Reader, err error) {
			if err == nil {
				apps[i] = &App{Name: root.App, BusID: conn.GUID, PID: int(r.Uint32()), bus: b}
			}
		})
	}
	if err := q.Wait(); err != nil {
		return nil, err
	}
	apps = slices.DeleteFunc(apps, func(a *App) bool { return a == nil })
	b.remember(apps)
	return apps, nil
}

// remember keeps what is known of the live applications, and drops the connections to the rest.
func (b *Bus) remember(apps []*App) {
	var unused []*dbuswire.Conn
	b.mu.Lock()
	live := map[string]bool{b.address: true}
	b.apps = make(map[string]*App, len(apps))
	for _, a := range apps {
		b.apps[a.Name] = a
		if a.details != nil {
			live[a.details.address] = true
		}
	}
	for address, conns := range b.idle {
		if !live[address] {
			unused = append(unused, conns...)
			delete(b.idle, address)
		}
	}
	b.mu.Unlock()
	closeAll(unused)
}

func waitForBus(silent time.Duration) bool { return silent < busTimeout }

func daemonCall(member string, args dbuswire.Args) dbuswire.Call {
	const daemon = "org.freedesktop.DBus"
	return dbuswire.Call{Destination: daemon, Path: "/org/freedesktop/DBus", Interface: daemon, Member: member, Args: args}
}

// connect takes a connection to the bus itself.
func (b *Bus) connect(ctx context.Context) (conn *dbuswire.Conn, address string, err error) {
	b.mu.Lock()
	address = b.address
	b.mu.Unlock()
	if address == "" {
		if address, err = findBus(ctx); err != nil {
			return nil, "", err
		}
		b.mu.Lock()
		b.address = address
		b.mu.Unlock()
	}
	if conn = b.take(address); conn != nil {
		return conn, address, nil
	}
	if conn, err = dbuswire.Dial(ctx, address, waitForBus); err != nil {
		return nil, "", err
	}
	conn.Send(daemonCall("Hello", dbuswire.Args{}), func(*dbuswire.Reader, error) {})
	if err := conn.Wait(ctx, waitForBus); err != nil {
		conn.Close()
		return nil, "", err
	}
	return conn, address, nil
}

func (b *Bus) take(address string) *dbuswire.Conn {
	b.mu.Lock()
	defer b.mu.Unlock()
	conns := b.idle[address]
	if len(conns) == 0 {
		return nil
	}
	b.idle[address] = conns[:len(conns)-1]
	return conns[len(conns)-1]
}

func (b *Bus) keep(address string, conn *dbuswire.Conn) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || len(b.idle[address]) >= maxIdle {
		return false
	}
	if b.idle == nil {
		b.idle = map[string][]*dbuswire.Conn{}
	}
	b.idle[address] = append(b.idle[address], conn)
	return true
}

// findBus asks the session bus for the accessibility bus, which starts it if need be.
func findBus(ctx context.Context) (string, error) {
	if address := os.Getenv("AT_SPI_BUS_ADDRESS"); address != "" {
		return address, nil
	}
	address := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if address == "" {
		return "", errors.New("DBUS_SESSION_BUS_ADDRESS is not set; run inside a desktop session")
	}
	ctx, cancel := context.WithTimeout(ctx, busTimeout)
	defer cancel()
	session, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return "", fmt.Errorf("session bus: %w", err)
	}
	defer session.Close()
	call := session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0)
	if err := call.Store(&address); err != nil {
		return "", fmt.Errorf("%w; is at-spi2-core installed?", err)
	}
	return address, nil
}
