//go:build linux

package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const ours = "Deskhost"

const bundled = `
plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }
`

// desktopBlock leaves the sandbox and the network at their defaults.
func desktopBlock(screen string, most, warm int) string {
	return fmt.Sprintf("desktop \"xvfb\" {\n screen = %q\n view = %[1]q\n max = %d\n warm = %d\n acquire_timeout = \"2m\"\n}\n", screen, most, warm)
}

// noSpare keeps a desktop from starting beside a measurement that needs none.
const noSpare = "desktop \"xvfb\" { warm = 0 }\n"

// server is a running MCP server, and a client of it.
type server struct {
	*program
	*client
}

func (s *server) close() {
	if s.client != nil {
		s.conn.Close()
	}
	s.stop()
}

func serve(address, token string, env []string, argv ...string) (*server, error) {
	p, err := start(env, argv...)
	if err != nil {
		return nil, err
	}
	c, err := connect(address, token)
	if err != nil {
		p.stop()
		return nil, p.explain(err)
	}
	return &server{p, c}, nil
}

// startHost runs the host as users do: with a token, and logging each call.
func (r *run) startHost(config string, desktopEnv ...string) (*server, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "host")
	if err != nil {
		return nil, err
	}
	token, path := rand.Text(), filepath.Join(dir, "config.hcl")
	config += fmt.Sprintf("server {\n listen = %q\n token \"bench\" { value = %q }\n}\n", address, token)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return nil, err
	}
	env := append(append(plainEnv(), desktopEnv...), "DESKHOST_SOCKET="+filepath.Join(dir, "admin", "s"), "DESKHOST_STATE_DIR="+filepath.Join(dir, "state"))
	return serve(address, token, env, filepath.Join(r.built, "host"), "run", path)
}

func (r *run) fixture() string { return filepath.Join(r.built, "fixture") }

// awaitTools waits until the named tools are listed, since a plugin that is slow to start joins late.
func (s *server) awaitTools(names ...string) error {
	return s.explain(await(func() error {
		var list struct{ Tools []struct{ Name string } }
		raw, _, err := s.request("tools/list", object{})
		if err == nil {
			err = json.Unmarshal(raw, &list)
		}
		listed := map[string]bool{}
		for _, t := range list.Tools {
			listed[t.Name] = true
		}
		for _, name := range names {
			if err == nil && !listed[name] {
				err = fmt.Errorf("%s is not listed", name)
			}
		}
		return err
	}))
}

const (
	screenshotTool = "data_collection__screenshot"
	treeTool       = "data_collection__ui_detection"
	clickTool      = "action__click"
	typeTool       = "action__type_text"
	valueTool      = "action__set_value"
)

// startDesktopHost is startHost with the three desktop plugins.
func (r *run) startDesktopHost(config string, desktopEnv ...string) (*server, error) {
	host, err := r.startHost(config+bundled, desktopEnv...)
	if err != nil {
		return nil, err
	}
	if err := host.awaitTools(screenshotTool, treeTool, clickTool); err != nil {
		host.close()
		return nil, err
	}
	return host, nil
}

// awaitPool waits until the pool has just so many desktops.
func (s *server) awaitPool(inUse, warm int) error {
	return await(func() error {
		var stats struct {
			Pool struct {
				InUse int `json:"in_use"`
				Warm  int
			}
		}
		r, err := s.call("get_session_stats", object{})
		if err == nil {
			err = json.Unmarshal([]byte(r.text()), &stats)
		}
		if err == nil && (stats.Pool.InUse != inUse || stats.Pool.Warm != warm) {
			err = fmt.Errorf("the pool is %+v, not %d in use and %d warm", stats.Pool, inUse, warm)
		}
		return err
	})
}
