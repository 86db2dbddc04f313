package doctor

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/plugins"
)

const serverTimeout = 10 * time.Second

// checkPlugin sees that a plugin's program or server is there. It runs no plugin. d may be nil.
func checkPlugin(ctx context.Context, r *report, p config.Plugin, d desktop.Desktop) {
	subject := "plugin " + p.Name
	switch {
	case p.Builtin != "":
		checkBundled(ctx, r, subject, p, d)
		return
	case p.URL != "":
		r.check(subject, "its server answers", reach(ctx, p.URL))
		return
	}

	program := p.Path
	if program == "" {
		program = p.Command[0]
	}
	// A desktop gets a copy of a file that the host has, and looks for any other program itself.
	if _, err := os.Stat(program); p.Scope == config.ScopeDesktop && (err != nil || !filepath.IsAbs(program)) {
		if d == nil {
			r.line(skipped, subject, program+" must be looked for in a desktop")
			return
		}
		if isWindows(d) {
			r.line(skipped, subject, program+" is not looked for on Windows")
			return
		}
		path, err := script(ctx, d, `p=$(command -v "$1") && [ -x "$p" ] && echo "$p"`, program)
		if err != nil {
			err = fmt.Errorf("%s is not in the desktop; install it there, or give the path of a file on the host", program)
		}
		r.check(subject, fmt.Sprintf("%q in the desktop", path), err)
		return
	}
	path, err := findProgram(program)
	if err == nil && p.SHA256 != "" {
		err = checkSum(path, p.SHA256)
	}
	if err == nil && p.Cwd != "" && p.Scope != config.ScopeDesktop {
		if info, statErr := os.Stat(p.Cwd); statErr != nil || !info.IsDir() {
			err = fmt.Errorf("its working directory %s does not exist; make it, or correct cwd", p.Cwd)
		}
	}
	r.check(subject, path, err)
}

func findProgram(program string) (string, error) {
	path, err := exec.LookPath(program)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on PATH; install it, or give its full path", program)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist; build it, or correct the path, which is relative to the configuration file", program)
	case errors.Is(err, fs.ErrPermission):
		return "", fmt.Errorf("%s may not be run; try chmod +x on it", program)
	}
	return path, err
}

func checkSum(path, want string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("%s has the sha256 %s, not the one configured; if you trust this file, update sha256", path, got)
	}
	return nil
}

// reach takes any HTTP answer for success: it sends no credentials, and opens no MCP session.
func reach(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodOptions, address, nil)
	if err != nil {
		return errors.New("its url is malformed")
	}
	req.Close = true
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		// The rest of the address may hold a secret.
		origin := url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host}
		return fmt.Errorf("no answer from %s (%w); start that server, or correct url", &origin, err)
	}
	return resp.Body.Close()
}

// checkBundled checks what the plugin's manifest says that it needs, where it will run.
func checkBundled(ctx context.Context, r *report, subject string, p config.Plugin, d desktop.Desktop) {
	needs := plugins.Find(p.Builtin).Needs
	var place process.Place = d
	if p.Scope != config.ScopeDesktop {
		place = process.Local{Env: plugin.Environment()}
	} else if d == nil && len(needs) > 0 {
		r.line(skipped, subject, "what it needs must be looked for in a desktop")
		return
	}
	var missing []error
	found := "built in"
	for _, need := range needs {
		if isWindows(place) { // a need is checked by a line of Linux's shell
			if !need.Optional {
				r.check(subject, "", errors.New("it works only on a Linux desktop"))
				return
			}
			r.line(skipped, subject, need.Name+" is not looked for on Windows")
			continue
		}
		switch _, err := script(ctx, place, need.Check); {
		case err != nil && need.Optional:
			r.line(warned, subject, need.Advice)
		case err != nil:
			missing = append(missing, errors.New(need.Advice))
		case need.Name != "":
			found += "; " + need.Name
		}
	}
	r.check(subject, found, errors.Join(missing...))
}
