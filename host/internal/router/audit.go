package router

import (
	"cmp"
	"strconv"
	"time"
)

// audit logs the one line of a call that has ended. It holds no argument and no result.
func (r *Router) audit(e Event) {
	fields := []any{
		"session", e.Session.Name, "owner", e.Session.Owner, "key", e.Tool,
		"duration", loggedDuration(e.Duration.Round(time.Microsecond)), "outcome", string(e.Outcome),
		"via", cmp.Or(e.Caller.Via, "mcp"), "call", e.Call,
	}
	if e.Parent != 0 {
		fields = append(fields, "parent", e.Parent)
	}
	if e.Type != "" { // otherwise the agent's name has not been checked
		fields = append(fields, "agent", e.Caller.Agent)
	}
	if e.Caller.Address != "" {
		fields = append(fields, "address", e.Caller.Address)
	}
	r.log.Info("call", fields...)
}

// loggedDuration has its unit in a text log, and is a number of seconds in JSON.
type loggedDuration time.Duration

func (d loggedDuration) String() string { return time.Duration(d).String() }

func (d loggedDuration) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, time.Duration(d).Seconds(), 'f', 6, 64), nil
}
