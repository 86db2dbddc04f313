package config

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// Approval makes calls of some tools wait for the operator.
type Approval struct {
	Tools   []string // patterns
	Timeout time.Duration
}

// Covers reports whether a pattern matches the tool. That of a tool of the host's has no type.
func (a Approval) Covers(key tool.Key) bool {
	return slices.ContainsFunc(a.Tools, func(pattern string) bool { return MatchesTool(pattern, key) })
}

// MatchesTool reports whether a pattern matches a tool's key, its listed name or its bare name.
func MatchesTool(pattern string, key tool.Key) bool {
	names := []string{key.Name}
	if key.Type != "" {
		names = append(names, key.String(), key.Listed())
	}
	flat := strings.NewReplacer("/", "\x00").Replace // in a path, * stops at a slash
	return slices.ContainsFunc(names, func(name string) bool {
		matches, _ := path.Match(flat(pattern), flat(name))
		return matches
	})
}

func readApprovals(b *block) (approvals []Approval) {
	b.each("approval", nil, func(b *block) {
		a := Approval{Timeout: 10 * time.Minute}
		if b.list("tools", &a.Tools) && len(a.Tools) == 0 {
			b.failAt("tools", "is empty; name a tool, or remove the block")
		}
		for _, pattern := range a.Tools {
			if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
				b.invalid("tools", pattern, `a key or a pattern, such as "action::execute_command" or "action::*"`)
			}
		}
		b.duration("timeout", &a.Timeout)
		b.require("tools")
		approvals = append(approvals, a)
	})
	return approvals
}
