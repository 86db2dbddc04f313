// Package vnc provides the screens that VNC servers share. Nothing runs on their machines: each desktop is a
// relay process beside the host, which holds the connection, and the bundled plugins that work through that.
package vnc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	relay "github.com/deskhost/deskhost/plugins/vnc"
)

// releaseWait is how long an address is waited for, whose desktop may be closing after a reload.
const releaseWait = 3 * time.Second

// taken holds the addresses of the open desktops. All providers share it, since
// a reload makes a new one while sessions keep the desktops of the old.
var taken sync.Map

type provider struct {
	cfg config.Desktop
	log hclog.Logger
}

// New returns a provider with one desktop for each of the block's addresses.
func New(cfg config.Desktop, log hclog.Logger) desktop.Provider { return provider{cfg: cfg, log: log} }

func (p provider) settings() (s relay.Settings, err error) {
	v := p.cfg.VNC
	s.Username, s.Password, s.Plaintext = v.Username, v.Password, v.Plaintext
	s.AllKeys, s.RejoinTimeout = v.Typing == "keys", v.RejoinTimeout
	if v.CAFile != "" {
		if s.Certificates, err = os.ReadFile(v.CAFile); err != nil {
			return s, fmt.Errorf("reading ca_file: %w", err)
		}
	}
	return s, nil
}

// Open tries the free addresses in turn, so that a machine which is down keeps no other from use.
func (p provider) Open(ctx context.Context, report func(string)) (desktop.Desktop, error) {
	settings, err := p.settings()
	if err != nil {
		return nil, err
	}
	var failures []error
	for untried := slices.Clone(p.cfg.VNC.Addresses); len(untried) > 0; {
		patience := releaseWait
		if failures != nil {
			patience = 0
		}
		at := claim(ctx, untried, patience)
		if at < 0 {
			break
		}
		address := untried[at]
		untried, settings.Address = slices.Delete(untried, at, at+1), address
		if report != nil {
			report("connecting to the VNC server at " + address)
		}
		d, err := open(ctx, settings, p.cfg.View, p.log.With("address", address), func() { taken.Delete(address) })
		if err == nil {
			for _, failure := range failures {
				p.log.Warn("passing over a VNC server", "error", failure)
			}
			return d, nil
		}
		taken.Delete(address)
		failures = append(failures, fmt.Errorf("the VNC server at %s: %w", address, err))
	}
	if failures == nil {
		failures = append(failures, errors.New("every VNC server of the block is in use; end a session with cleanup_session"))
	}
	return nil, errors.Join(failures...)
}

// claim takes the first free address, and returns its index, or -1.
func claim(ctx context.Context, addresses []string, patience time.Duration) int {
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(releaseWait / 100) {
		for i, address := range addresses {
			if _, was := taken.LoadOrStore(address, true); !was {
				return i
			}
		}
		if !time.Now().Before(deadline) {
			break
		}
	}
	return -1
}
