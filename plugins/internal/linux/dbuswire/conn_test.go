package dbuswire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

func forever(time.Duration) bool { return true }

// peer is served by godbus, so that another implementation checks this one's encoding.
type peer struct{ release chan struct{} }

type rule struct {
	Numbers []int32
	Pairs   map[string]string
	Flag    bool
}

func (peer) Describe(s string, r rule, v dbus.Variant, u uint32) (string, *dbus.Error) {
	return fmt.Sprint(s, r, v.Value(), u), nil
}

func (peer) Repeat(s string, count int32) (pairs []struct {
	Text   string
	Number float64
}, _ *dbus.Error) {
	pairs = make([]struct {
		Text   string
		Number float64
	}, count)
	for i := range pairs {
		pairs[i].Text, pairs[i].Number = s, float64(i)
	}
	return pairs, nil
}

func (p peer) Hang() *dbus.Error { <-p.release; return nil }

// connect starts a bus with a peer on it, and returns a connection and a way to call the peer.
func connect(t testing.TB) (c *Conn, call func(member string, a Args) Call, address string) {
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--session", "--nofork", "--print-address")
	out, err := daemon.StdoutPipe()
	if err = errors.Join(err, daemon.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = daemon.Wait() })
	address, _ = bufio.NewReader(out).ReadString('\n')
	address = strings.TrimSpace(address)
	server, err := dbus.Connect(address)
	if err != nil {
		t.Fatal(err)
	}
	p := peer{make(chan struct{})}
	t.Cleanup(func() { close(p.release); server.Close() })
	if err := server.Export(p, "/peer", "test.Peer"); err != nil {
		t.Fatal(err)
	}
	if c, err = Dial(t.Context(), "tcp:host=unused;"+address, forever); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	c.Send(busCall("Hello"), func(*Reader, error) {})
	return c, func(member string, a Args) Call { return Call{server.Names()[0], "/peer", "test.Peer", member, a} }, address
}

func busCall(member string) Call {
	return Call{Destination: "org.freedesktop.DBus", Path: "/org/freedesktop/DBus", Interface: "org.freedesktop.DBus", Member: member}
}

func TestArgumentsArriveAtEveryAlignment(t *testing.T) {
	c, call, _ := connect(t)
	answered := 0
	for length := range 9 {
		s := strings.Repeat("x", length)
		a := Args{}.String(s + "\x00\xff").Struct(func(a Args) Args { return a.Int32s(1, 2).Empty("{ss}").Bool(true) }).Float64Variant(2.5).Uint32(7)
		c.Send(call("Describe", a), func(r *Reader, err error) {
			if want := s + "\uFFFD\uFFFD{[1 2] map[] true} 2.5 7"; err != nil || r.String() != want {
				t.Errorf("got another answer than %q; error %v", want, err)
			}
			answered++
		})
	}
	if err := c.Wait(t.Context(), forever); err != nil || answered != 9 {
		t.Fatal(answered, err)
	}
}

func TestManyAndLargeRepliesReachTheirCallers(t *testing.T) {
	c, call, _ := connect(t)
	var refusal error
	c.Send(call("Missing", Args{}), func(_ *Reader, err error) { refusal = err })
	got, want := 0, 0
	for i := range 3 * window {
		text, count := fmt.Sprint("é", i), i%5
		if i == window {
			count = 20000
		}
		want += count
		c.Send(call("Repeat", Args{}.String(text).Int32(count)), func(r *Reader, _ error) {
			next := 0.0
			r.Array('(', func() {
				if r.String() == text && r.Float64() == next {
					got++
				}
				next++
			})
		})
	}
	if err := c.Wait(t.Context(), forever); err != nil || got != want {
		t.Errorf("read %d of %d elements: %v", got, want, err)
	}
	if e, ok := errors.AsType[*Error](refusal); !ok || e.Name != "org.freedesktop.DBus.Error.UnknownMethod" {
		t.Errorf("a missing method gave %v", refusal)
	}
}

func TestWaitForASilentPeerEnds(t *testing.T) {
	c, call, _ := connect(t)
	c.Send(call("Hang", Args{}), func(*Reader, error) {})
	if err := c.Wait(t.Context(), func(silent time.Duration) bool { return silent < 2*tick }); !errors.Is(err, ErrSilent) {
		t.Errorf("got %v, want ErrSilent", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := c.Wait(ctx, func(time.Duration) bool { cancel(); return true }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestDamagedMessagesAreReadWithinBounds(t *testing.T) {
	whole := appendCall(nil, 1, Call{"a.b", "/c", "d.e", "f", Args{}.Int32s(1, 2, 3).String("text")})
	random := rand.New(rand.NewPCG(3, 4))
	refused := 0
	for range 20000 {
		b := append([]byte(nil), whole...)
		for range 3 {
			b[random.IntN(len(b))] = byte(random.Uint32())
		}
		m, size, err := parse(b)
		if size > len(b) {
			t.Fatalf("took %d of %d bytes", size, len(b))
		}
		m.body.Array('i', func() { m.body.Int32() })
		if m.body.Bytes(); err != nil || size > 0 && m.body.Failed {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

// BenchmarkCalls makes a thousand pipelined calls with this package and with godbus.
func BenchmarkCalls(b *testing.B) {
	const calls = 1000
	c, _, address := connect(b)
	b.Run("dbuswire", func(b *testing.B) {
		for b.Loop() {
			for range calls {
				c.Send(busCall("GetId"), func(*Reader, error) {})
			}
			if err := c.Wait(b.Context(), forever); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("godbus", func(b *testing.B) {
		conn, err := dbus.Connect(address)
		if err != nil {
			b.Fatal(err)
		}
		defer conn.Close()
		done := make(chan *dbus.Call, calls)
		for b.Loop() {
			for range calls {
				conn.BusObject().Go("org.freedesktop.DBus.GetId", 0, done)
			}
			for range calls {
				<-done
			}
		}
	})
}
