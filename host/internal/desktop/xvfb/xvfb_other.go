//go:build !linux

package xvfb

import (
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
)

type provider struct{}

// New returns a provider that fails, because these desktops need Linux.
func New(config.Desktop, hclog.Logger) desktop.Provider { return provider{} }

func (provider) Open(context.Context, func(string)) (desktop.Desktop, error) {
	return nil, errors.New(`desktop "xvfb" needs Linux; from here use desktop "command" (ssh, docker run -i) or "kubernetes"`)
}

// CheckLimits is nil, since no desktop starts here.
func CheckLimits(config.Desktop) error { return nil }
