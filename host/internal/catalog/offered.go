package catalog

import (
	"slices"

	"github.com/deskhost/deskhost/host/internal/config"
)

// Offers reports whether one of the agents has the named plugin, even while that has no tools because it has failed.
func (s *Snapshot) Offers(name string, agents []string) bool {
	at := s.index(name)
	return at >= 0 && slices.ContainsFunc(s.effectiveAgents(), func(agent config.Agent) bool {
		return slices.Contains(agents, agent.Name) && (len(s.declared) == 0 || s.entries[at].servedBy([]config.Agent{agent}))
	})
}
