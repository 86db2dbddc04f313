package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/fakeclock"
)

// lister is a server that only lists tools.
type lister struct {
	Conn
	names func() []string
}

func (l lister) Tools(context.Context) (tools []json.RawMessage, _ error) {
	for _, name := range l.names() {
		tools = append(tools, fmt.Appendf(nil, `{"name":%q}`, name))
	}
	return tools, nil
}

func (lister) Done() <-chan struct{} { return nil }
func (lister) Close() error          { return nil }
func (lister) Pid() int              { return 0 }
func (lister) Exited() bool          { return false }

// listed returns a plugin whose server answers each listing with names, which may announce a change.
func listed(t *testing.T, names func(announce func()) []string) *Plugin {
	t.Helper()
	p := New(config.Plugin{Name: "p", Type: tool.Action, Scope: config.ScopeHost}, Runtime{
		Log: hclog.NewNullLogger(),
		Dial: func(_ context.Context, l Launch) (Conn, error) {
			return lister{names: func() []string { return names(l.OnToolsChanged) }}, nil
		},
	}, func() {})
	t.Cleanup(func() { p.Close(context.Background(), errRetired) })
	if err := p.List(t.Context()); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSlowListingDoesNotOverwriteALaterOne(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		var listings atomic.Int32
		p := listed(t, func(announce func()) []string {
			n := listings.Add(1)
			if n < 3 {
				announce()
				time.Sleep(time.Second)
			}
			return []string{fmt.Sprint("v", n)}
		})
		time.Sleep(time.Minute)
		if got := p.Status().Tools; !slices.Equal(got, []string{"action::v3"}) {
			t.Errorf("the tools are %v", got)
		}
	})
}

func TestServerThatAnnouncesAChangeAtEachListingIsPaced(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		var listings atomic.Int32
		listed(t, func(announce func()) []string {
			if listings.Add(1) < 1000 {
				announce()
			}
			return nil
		})
		time.Sleep(time.Minute)
		if n := listings.Load(); n < 30 || n > 40 {
			t.Errorf("%d listings in a minute", n)
		}
	})
}

func TestToolThatTheHostsOwnWouldAnswerForIsLeftOut(t *testing.T) {
	s := listed(t, func(func()) []string { return []string{"list_tools", "other"} }).Status()
	if !slices.Equal(s.Tools, []string{"action::other"}) || !strings.Contains(strings.Join(s.Warnings, ""), "set a prefix") {
		t.Errorf("got %+v", s)
	}
}

func TestPluginForADesktopIsListedOnlyThere(t *testing.T) {
	mark, errAsked := filepath.Join(t.TempDir(), "ran"), errors.New("a desktop was asked for")
	p := New(config.Plugin{Name: "p", Command: []string{"touch", mark}, Scope: config.ScopeDesktop}, Runtime{
		Log: hclog.NewNullLogger(), Local: process.Local{},
		Lend: func(context.Context, func(process.Place) error) error { return errAsked },
	}, func() {})
	defer p.Close(t.Context(), errRetired)
	if err := p.List(t.Context()); !errors.Is(err, errAsked) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("it ran on the host")
	}
}
