package main

import "github.com/deskhost/deskhost/host/internal/agent"

// openTasks registers the tools for agent tasks.
func (h *host) openTasks() error {
	agent.Register(h.router, h.config, h.log.Named("agent"))
	return nil
}
