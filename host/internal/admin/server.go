package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/store"
)

// Server answers the operations.
type Server struct {
	Info     Info
	Config   *config.Config // as the host was started
	Catalog  *catalog.Catalog
	Sessions *session.Manager
	Router   *router.Router
	Recorder *record.Recorder // nil if nothing is recorded
	// ConsoleLink returns a link that signs a browser in to the console.
	ConsoleLink func() (string, error)
	// Token returns one that the host accepts now, or "".
	Token func() string
	// Tokens returns the named ones.
	Tokens func() []config.Token
	// Reload reads the configuration again, and returns a line for each thing that it did.
	Reload func(context.Context) ([]string, error)
}

// Handler returns what is to be served on the admin socket.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	GetInfo.handle(mux, s.info)
	ListTokens.handle(mux, func(context.Context, None) ([]config.Token, error) { return s.Tokens(), nil })
	CallTool.handle(mux, s.call)
	AddPlugins.handle(mux, s.add)
	CloseSession.handle(mux, s.closeSession)
	ListTools.handle(mux, func(_ context.Context, in Toolset) ([]router.ToolInfo, error) {
		return s.Router.DescribeAll(in.Caller())
	})
	RemovePlugin.handle(mux, func(ctx context.Context, in RemoveRequest) (None, error) {
		return None{}, s.Catalog.Remove(ctx, in.Name, in.Force)
	})
	RestartPlugin.handle(mux, func(ctx context.Context, name string) (None, error) {
		return None{}, s.Catalog.Restart(ctx, name)
	})
	ListPlugins.handle(mux, func(context.Context, None) ([]plugin.Status, error) { return s.Catalog.Statuses(), nil })
	ListSessions.handle(mux, func(context.Context, None) ([]session.Info, error) {
		infos := []session.Info{}
		for _, live := range s.Sessions.All() {
			infos = append(infos, live.Info())
		}
		return infos, nil
	})
	Reload.handle(mux, func(ctx context.Context, _ None) ([]string, error) { return s.Reload(ctx) })
	Reset.handle(mux, func(context.Context, None) (dropped int, _ error) {
		for _, live := range s.Sessions.All() {
			dropped += live.Toolsets.Reset()
		}
		return dropped, nil
	})
	ConsoleLink.handle(mux, func(context.Context, None) (string, error) { return s.ConsoleLink() })
	FlushRecordings.handle(mux, s.flushRecordings)
	GetStore.handle(mux, func(context.Context, None) (config.Store, error) { return s.Config.Store.Located(), nil })
	SnapshotChanged.handle(mux, func(_ context.Context, key store.Key) (None, error) {
		s.Sessions.SnapshotChanged(key)
		return None{}, nil
	})
	ListItems.handle(mux, s.listItems)
	ShowItem.handle(mux, s.showItem)
	AnswerItem.handle(mux, s.answerItem)
	mux.HandleFunc("PUT /files", s.upload)
	mux.HandleFunc("GET /files", s.download)
	return mux
}

// flushTime bounds the wait for a disk that may hang.
const flushTime = 5 * time.Second

func (s *Server) flushRecordings(ctx context.Context, _ None) (Recordings, error) {
	if s.Recorder == nil {
		return Recordings{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, flushTime)
	defer cancel()
	s.Recorder.Flush(ctx)
	reply := Recordings{Dir: s.Recorder.Store().Dir()}
	if err := s.Recorder.Problem(); err != nil {
		reply.Problem = err.Error()
	}
	return reply, nil
}

// Caller returns the local owner as a caller who has picked this toolset, and so reaches no other agent.
func (t Toolset) Caller() router.Caller {
	c := router.Caller{Owner: router.LocalOwner, Agent: t.Agent, Root: t.Root}
	if t.Agent != "" {
		c.Agents = []string{t.Agent}
	}
	return c
}

func (s *Server) info(context.Context, None) (Info, error) {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	info := s.Info
	info.Token = s.Token()
	info.Goroutines, info.HeapBytes = runtime.NumGoroutine(), memory.HeapAlloc
	return info, nil
}

func (s *Server) call(ctx context.Context, in CallRequest) (CallReply, error) {
	caller := in.Caller()
	caller.Session, caller.Via = in.Session, "command"
	if in.Replay {
		caller.Via = "replay"
	}
	result := s.Router.Call(ctx, caller, router.Request{Name: in.Tool, Arguments: in.Arguments})
	text, others := result.Split()
	if text == "" {
		text = string(result.Structured)
	}
	reply := CallReply{Text: text, IsError: result.IsError, NotReady: result.NotReady()}
	reply.Target, _ = result.Targets()
	for _, block := range others {
		if block.Image != nil {
			reply.Images = append(reply.Images, *block.Image)
		} else {
			reply.Others = append(reply.Others, block.Raw)
		}
	}
	return reply, nil
}

func (s *Server) add(ctx context.Context, in AddRequest) ([]plugin.Status, error) {
	if err := s.Catalog.Add(ctx, in.Plugins, in.To, in.Replace); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(s.Catalog.Statuses(), func(status plugin.Status) bool {
		return status.State == "draining" || !slices.ContainsFunc(in.Plugins, func(p config.Plugin) bool { return p.Name == status.Name })
	}), nil
}

// findSession fills in the owner of a live or saved session, which is needed only if several have one of that name.
// For a name that nobody has it is the local one.
func (s *Server) findSession(id session.ID) (_ session.ID, found bool, err error) {
	owners := slices.DeleteFunc(s.Sessions.Owners(id.Name), func(owner string) bool { return id.Owner != "" && id.Owner != owner })
	switch len(owners) {
	case 0:
		id.Owner = cmp.Or(id.Owner, router.LocalOwner)
		return id, false, nil
	case 1:
		id.Owner = owners[0]
		return id, true, nil
	}
	return id, false, fmt.Errorf("several tokens have a session %q (%s); pick one with --owner", id.Name, strings.Join(owners, ", "))
}

func (s *Server) closeSession(ctx context.Context, id session.ID) (None, error) {
	id, found, err := s.findSession(id)
	if err != nil {
		return None{}, err
	}
	if !found || !s.Sessions.Evict(ctx, id, "by the operator") {
		return None{}, fmt.Errorf("there is no session %q; see `host admin session list`", id.Name)
	}
	return None{}, nil
}
