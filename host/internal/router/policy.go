package router

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/secret"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// policy is the secret and approval blocks in force. It never changes.
type policy struct {
	secrets   []config.Secret
	approvals []config.Approval
	// hidden also has the values that a reload has taken away, which may still be in a field.
	hidden   []secret.Secret
	scrubber *secret.Scrubber
}

// SetPolicy puts secret and approval blocks in force. Calls that wait go on waiting.
func (r *Router) SetPolicy(secrets []config.Secret, approvals []config.Approval) {
	old := r.policy.Load()
	next := &policy{secrets: secrets, approvals: approvals, hidden: slices.Clone(old.hidden)}
	for _, s := range secrets {
		if hidden := (secret.Secret{Value: s.Value, Label: "[secret " + s.Name + "]", Starts: true}); !slices.Contains(next.hidden, hidden) {
			next.hidden = append(next.hidden, hidden)
		}
	}
	next.scrubber = secret.New(next.hidden...)
	r.policy.Store(next)
	if !reflect.DeepEqual(old.secrets, secrets) {
		r.catalog.Announce() // list_secrets may have come or gone
	}
}

// IdlePatterns returns a warning for each pattern of an approval block that matches no tool, and so may be misspelt.
func (r *Router) IdlePatterns() (warnings []string) {
	var keys []tool.Key
	for _, own := range r.hostTools {
		keys = append(keys, tool.Key{Name: own.Name})
	}
	for _, t := range r.catalog.Snapshot().Tools(r.catalog.Snapshot().Agents()...) {
		keys = append(keys, t.Key)
	}
	for _, approval := range r.policy.Load().approvals {
		for _, pattern := range approval.Tools {
			if !slices.ContainsFunc(keys, func(key tool.Key) bool { return config.MatchesTool(pattern, key) }) {
				warnings = append(warnings, fmt.Sprintf("approval: %q matches no tool that there is now", pattern))
			}
		}
	}
	return warnings
}

// approvalOf returns the first block that covers a tool, or nil.
func (p *policy) approvalOf(key tool.Key) *config.Approval {
	if i := slices.IndexFunc(p.approvals, func(a config.Approval) bool { return a.Covers(key) }); i >= 0 {
		return &p.approvals[i]
	}
	return nil
}

func (p *policy) needsApproval(t plugin.Tool) bool { return p.approvalOf(t.Key) != nil }
