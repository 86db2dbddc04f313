package hosttools

import (
	"context"
	"fmt"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk"
)

const (
	defaultTaskTTL = time.Hour
	maxTaskTTL     = 365 * 24 * time.Hour
)

// sessionTools are the tools for the life of a session.
func (t tools) sessionTools() []router.HostTool {
	return []router.HostTool{
		Declare(router.HostTool{
			Name:        "register_task",
			Description: "Keep the session and its desktop from idle cleanup until unregister_task, or for ttl seconds (3600).",
			Harmless:    true, InBatch: true,
		}, t.registerTask, sdk.Range("ttl", 0.001, maxTaskTTL.Seconds()),
			sdk.Schema(func(s *jsonschema.Schema) { s.Properties["task_id"].MinLength = new(1) })),
		Declare(router.HostTool{
			Name:        "unregister_task",
			Description: "End a hold made by register_task.",
			Harmless:    true, InBatch: true,
		}, t.unregisterTask),
		Declare(router.HostTool{
			Name:        "get_session_stats",
			Description: "Show your sessions and the desktop pool.",
			ReadOnly:    true, InBatch: true, WhileStopping: true, Sessionless: true,
		}, t.sessionStats),
		Declare(router.HostTool{
			Name:          "cleanup_session",
			Description:   "End a session now: cancels its calls and discards its desktop.",
			WhileStopping: true, Sessionless: true,
		}, t.cleanup),
	}
}

type taskArgs struct {
	ID string `json:"task_id"`
}

type registerArgs struct {
	taskArgs
	TTL float64 `json:"ttl,omitempty"`
}

func (t tools) registerTask(ctx context.Context, call router.HostCall, in registerArgs) (*tool.Result, error) {
	s, _, release, err := t.sessions.Hold(ctx, call.Caller.SessionID(), call.Caller.Use())
	if err != nil {
		return nil, err
	}
	defer release()
	ttl := defaultTaskTTL
	if in.TTL > 0 {
		ttl = time.Duration(in.TTL * float64(time.Second))
	}
	return tool.JSON(map[string]any{"session_id": s.ID.Name, "task_id": in.ID, "ttl": ttl.Seconds()}), s.RegisterTask(in.ID, ttl)
}

func (t tools) unregisterTask(ctx context.Context, call router.HostCall, in taskArgs) (*tool.Result, error) {
	s, _, release, err := t.sessions.Hold(ctx, call.Caller.SessionID(), call.Caller.Use())
	if err != nil {
		return nil, err
	}
	defer release()
	if !s.UnregisterTask(in.ID) {
		return nil, fmt.Errorf("session %q has no task %.100q: it was never registered, or its ttl ran out", s.ID.Name, in.ID)
	}
	return tool.JSON(map[string]any{"session_id": s.ID.Name, "task_id": in.ID, "unregistered": true}), nil
}

func (t tools) sessionStats(_ context.Context, call router.HostCall, _ noArguments) (*tool.Result, error) {
	stopping := false
	select {
	case <-t.router.Stopping():
		stopping = true
	default:
	}
	sessions := map[string]any{}
	for _, s := range t.sessions.All() {
		if s.ID.Owner != call.Caller.Owner {
			continue
		}
		info := s.Info()
		sessions[info.ID] = map[string]any{
			"created_at": info.CreatedAt, "last_activity": info.LastActivity, "active_tasks": info.ActiveTasks,
			"is_shutting_down": stopping, "has_desktop": info.HasDesktop, "desktop": info.Desktop,
		}
	}
	desktops := map[string]any{}
	for _, block := range t.sessions.Blocks(call.Caller.Owner) {
		if p, err := t.sessions.Pools().Get(block.Name); err == nil {
			desktops[block.Name] = p.Stats()
		}
	}
	stats := map[string]any{
		"total_sessions": len(sessions), "max_concurrent": t.sessions.Max(), "sessions": sessions, "pool": t.sessions.Pool(),
		"desktops": desktops, "saved_sessions": t.sessions.Saved(call.Caller.Owner),
	}
	if token := t.sessions.Token(call.Caller.Owner); token.MaxSessions+token.MaxDesktops > 0 {
		stats["limits"] = struct {
			Sessions int `json:"max_sessions,omitempty"`
			Desktops int `json:"max_desktops,omitempty"`
		}{token.MaxSessions, token.MaxDesktops}
	}
	return tool.JSON(stats), nil
}

func (t tools) cleanup(ctx context.Context, call router.HostCall, _ noArguments) (*tool.Result, error) {
	lost := t.sessions.Lost(call.Caller.SessionID())
	if !t.router.Cleanup(ctx, call.Caller, "by cleanup_session") {
		if lost != nil {
			return nil, lost
		}
		return nil, fmt.Errorf("you have no session %q, so nothing was ended; get_session_stats lists yours", call.Caller.Session)
	}
	return tool.JSON(map[string]any{"session_id": call.Caller.Session, "ended": true}), nil
}
