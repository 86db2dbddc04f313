//go:build !windows

package backend

import (
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux"
)

// native returns the backend of this machine's own desktop.
func native() *desk.Backend { return linux.New() }
