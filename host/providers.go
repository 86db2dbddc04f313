package main

import (
	"fmt"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/attach"
	"github.com/deskhost/deskhost/host/internal/desktop/command"
	"github.com/deskhost/deskhost/host/internal/desktop/kubernetes"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/desktop/qemu"
	"github.com/deskhost/deskhost/host/internal/desktop/vnc"
	"github.com/deskhost/deskhost/host/internal/desktop/xvfb"
	"github.com/deskhost/deskhost/host/internal/snapshot"
	"github.com/deskhost/deskhost/host/internal/store"
)

func newProvider(settings config.Desktop, log hclog.Logger) (desktop.Provider, error) {
	switch settings.Provider {
	case "xvfb":
		return xvfb.New(settings, log), xvfb.CheckLimits(settings)
	case "attach":
		return attach.New(settings, log), nil
	case "command":
		return command.New(settings, log), nil
	case "qemu":
		return qemu.New(settings, log)
	case "kubernetes":
		return kubernetes.New(settings, log)
	case "vnc":
		return vnc.New(settings, log), nil
	}
	return nil, fmt.Errorf("there is no desktop provider %q", settings.Provider)
}

// openPools starts a pool for each desktop block.
func openPools(blocks []config.Desktop, stored *store.Store, log hclog.Logger) (*pool.Set, error) {
	return pool.NewSet(blocks, func(block config.Desktop) (pool.Source, error) {
		provider, err := newProvider(block, log.Named("desktop"))
		return pool.Source{Provider: provider, Prepare: snapshot.Preparation(stored, block)}, err
	}, log.Named("pool"))
}
