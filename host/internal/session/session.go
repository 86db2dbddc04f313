package session

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/drain"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/host/internal/toolset"
)

// MaxTasks bounds the registered tasks of one session.
const MaxTasks = 1000

// Session is one client's work.
type Session struct {
	ID       ID
	Toolsets *toolset.Cache

	manager        *Manager
	created        time.Time
	named          bool
	holds          drain.Gate
	saves          drain.Gate // by the sweeper or at shutdown, which are no activity
	ended          chan struct{}
	control        control
	recorded       sync.Once // that it has a desktop
	savingSnapshot atomic.Bool

	// Guarded by the manager's lock.
	reason       error // why it ended
	lastActivity time.Time
	tasks        map[string]time.Time // registered, with their expiry
	note         string               // for the next result
	failedSaves  int                  // in a row
	dismissed    string               // why it ends once it has been saved

	defaultDesktop string
	choice         Choice
	from           store.Key // the chosen snapshot
	lease          *pool.Lease
	awaiting       int   // calls that wait for the lease
	startError     error // why the last lease was refused
}

// hold counts as an active task until release. The caller holds the lock.
func (s *Session) hold(ctx context.Context) (_ context.Context, release func(), err error) {
	ctx, leave, err := s.holds.Enter(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.lastActivity = time.Now()
	return ctx, sync.OnceFunc(func() {
		s.manager.mu.Lock()
		defer s.manager.mu.Unlock()
		s.lastActivity = time.Now()
		leave()
	}), nil
}

// Ended is closed when the session has ended.
func (s *Session) Ended() <-chan struct{} { return s.ended }

// Err returns why the session ended, or nil while it lives.
func (s *Session) Err() error {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.reason
}

// RegisterTask keeps the session from idle cleanup for ttl, or until UnregisterTask. Registering again renews it.
func (s *Session) RegisterTask(id string, ttl time.Duration) error {
	if err := CheckName("task_id", id); err != nil {
		return err
	}
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.expireTasks()
	if _, known := s.tasks[id]; !known && len(s.tasks) >= MaxTasks {
		return fmt.Errorf("this session has %d registered tasks, which is the limit; unregister some", MaxTasks)
	}
	s.tasks[id] = time.Now().Add(ttl)
	return s.reason
}

// UnregisterTask ends a registered task, and reports whether there was one.
func (s *Session) UnregisterTask(id string) bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.expireTasks()
	_, known := s.tasks[id]
	delete(s.tasks, id)
	return known
}

// expireTasks drops tasks past their ttl; idle time counts from then. The caller holds the lock.
func (s *Session) expireTasks() {
	for id, expiry := range s.tasks {
		if time.Now().Before(expiry) {
			continue
		}
		delete(s.tasks, id)
		if expiry.After(s.lastActivity) {
			s.lastActivity = expiry
		}
	}
}

// activeTasks counts running calls and registered tasks. The caller holds the lock.
func (s *Session) activeTasks() int {
	s.expireTasks()
	return s.holds.Len() + len(s.tasks)
}

// Info is what can be seen of a session from outside. Times are Unix seconds.
type Info struct {
	ID           string   `json:"id"`
	Owner        string   `json:"owner"`
	CreatedAt    float64  `json:"created_at"`
	LastActivity float64  `json:"last_activity"`
	ActiveTasks  int      `json:"active_tasks"`
	HasDesktop   bool     `json:"has_desktop"`
	Desktop      string   `json:"desktop,omitempty"` // the name of its block
	TakenOver    bool     `json:"taken_over"`
	Toolsets     []string `json:"toolsets"`
}

// Info describes the session now, without counting as activity.
func (s *Session) Info() Info {
	info := Info{ID: s.ID.Name, Owner: s.ID.Owner, CreatedAt: seconds(s.created), TakenOver: s.control.taken(), Toolsets: s.Toolsets.Keys()}
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	info.ActiveTasks, info.LastActivity, info.HasDesktop = s.activeTasks(), seconds(s.lastActivity), s.desktop() != nil
	if info.HasDesktop {
		info.Desktop = s.lease.Block().Name
	}
	return info
}

func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }
