package doctor

import (
	"context"
	"os/exec"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/vnc"
	"github.com/deskhost/deskhost/plugins"
)

// checkVNC logs in to each of a block's servers. No program runs there, so there is nothing else to look for.
func checkVNC(ctx context.Context, r *report, block config.Desktop, declared []config.Plugin) {
	for _, address := range block.VNC.Addresses {
		block.VNC.Addresses = []string{address}
		d, err := vnc.New(block, hclog.NewNullLogger()).Open(ctx, nil)
		if r.check("desktop", "the VNC server at "+address+" shows its screen", err) {
			_ = d.Close()
		}
	}
	if path, err := exec.LookPath("tesseract"); err != nil {
		r.line(warned, "OCR", "tesseract is missing, so nothing on a VNC desktop can be read or found by name; install it on this machine")
	} else {
		r.check("OCR", path, nil)
	}
	for _, p := range declared {
		switch {
		case p.Scope != config.ScopeDesktop:
			checkPlugin(ctx, r, p, nil)
		case plugins.Find(p.Builtin).Remote:
			r.check("plugin "+p.Name, "built in", nil)
		default:
			r.line(warned, "plugin "+p.Name, "it has to run inside a desktop, so its tools fail on a VNC desktop")
		}
	}
}
