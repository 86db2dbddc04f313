package admin

import (
	"context"
	"fmt"
	"reflect"

	"github.com/deskhost/deskhost/host/internal/config"
)

// Reload reads the configuration again and puts its plugins, agents and desktops in force.
// It returns a line for each thing that it did, or that needs a restart.
func (s *Server) Reload(ctx context.Context) ([]string, error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	next, err := config.Load(s.Config.Path)
	if err != nil {
		return nil, fmt.Errorf("%w\nnothing was changed", err)
	}
	applyDesktops, err := s.Sessions.Pools().Plan(next.Desktops)
	if err != nil {
		return nil, fmt.Errorf("%w\nnothing was changed", err)
	}
	report, err := s.Catalog.Reload(ctx, next.Plugins, next.Agents)
	if err != nil {
		return nil, err
	}
	report = append(report, applyDesktops()...)
	for _, block := range []struct {
		name          string
		running, file any
	}{
		{"server", s.Config.Server, next.Server},
		{"sessions", s.Config.Sessions, next.Sessions},
		{"execution", s.Config.Execution, next.Execution},
		{"store", s.Config.Store, next.Store},
		{"model", s.Config.Model, next.Model},
		{"ufo", s.Config.UFO, next.UFO},
		{"record", s.Config.Record, next.Record},
	} {
		if !reflect.DeepEqual(block.running, block.file) {
			report = append(report, fmt.Sprintf("the change to the %s block needs a restart of the host", block.name))
		}
	}
	if len(report) == 0 {
		report = []string{"nothing has changed"}
	}
	return report, nil
}
