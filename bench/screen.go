//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/internal/proctest"
)

const (
	width, height = 1920, 1080
	screenSize    = "1920x1080"
	pageRows      = 200
)

// screen is the busy desktop on which the host and its peers take turns. It is one of the
// host's own, without the sandbox, which would keep the peers out.
type screen struct {
	host *server
	cua  cua
	x    *display
	env  []string

	factory, browser, editor app
	picture                  frame  // of the applications, as they were set up
	notes                    string // the editor's file
	programs                 []*program
}

type app struct {
	window xproto.Window
	pid    int
}

func (a app) id() string { return fmt.Sprintf("0x%x", uint32(a.window)) }

func (r *run) openScreen() (*screen, error) {
	s, err := r.openBareScreen(screenSize)
	if err != nil {
		return nil, err
	}
	if err = s.fill(); err == nil {
		err = s.startCua(r)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (r *run) openBareScreen(size string) (*screen, error) {
	host, err := r.startDesktopHost(strings.Replace(desktopBlock(size, 1, 0), "\n", "\n sandbox = false\n", 1))
	if err != nil {
		return nil, err
	}
	s := &screen{host: host}
	if err := s.enter(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *screen) startCua(r *run) (err error) {
	if s.cua, err = r.startCua(s.env); err == nil {
		s.programs = append(s.programs, s.cua.program)
	}
	return err
}

func (s *screen) close() {
	for _, p := range s.programs {
		p.stop()
	}
	if s.x != nil {
		s.x.Close()
	}
	s.host.close()
}

// enter makes the host start its desktop, and takes the desktop's environment from a plugin there.
func (s *screen) enter() error {
	if _, err := s.host.call(screenshotTool, object{}); err != nil {
		return err
	}
	for _, p := range proctest.Below(s.host.pid()) {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.Pid))
		environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p.Pid))
		if !bytes.HasSuffix(command, []byte("serve\x00screenshot\x00")) || !bytes.Contains(environ, []byte("DISPLAY=")) {
			continue
		}
		s.env = slices.DeleteFunc(strings.Split(string(environ), "\x00"), func(entry string) bool {
			return entry == "" || strings.HasPrefix(entry, "PLUGIN_") || strings.HasPrefix(entry, "DESKHOST_")
		})
		var err error
		s.x, err = openDisplay(s.env)
		return err
	}
	return errors.New("no screenshot plugin runs below the host")
}

func page() string {
	var html strings.Builder
	html.WriteString("<!doctype html><title>Orders</title><input aria-label=Search autofocus oninput='sought.textContent = value'> " +
		"<button id=sought>All</button><table border=1 width=100%>")
	for i := range pageRows {
		fmt.Fprintf(&html, "<tr><td>Order %d<td><a href=#>Customer %x</a><td><input aria-label=Amount value='%d pieces'><td><button>Open %[1]d</button>\n", i, i*7919, i*37)
	}
	return html.String()
}

func (s *screen) fill() (err error) {
	dir, err := os.MkdirTemp("", "screen")
	if err != nil {
		return err
	}
	orders := filepath.Join(dir, "orders.html")
	s.notes = filepath.Join(dir, "notes.txt")
	if err := errors.Join(os.WriteFile(orders, []byte(page()), 0o600), os.WriteFile(s.notes, []byte(page()[:2000]), 0o600)); err != nil {
		return err
	}
	if s.factory, err = s.launch("widget-factory", image.Rect(500, 0, width, 740), "gtk3-widget-factory"); err != nil {
		return err
	}
	browser := append(chromium("file://"+orders), "--force-renderer-accessibility", "--user-data-dir="+filepath.Join(dir, "profile"))
	if s.browser, err = s.launch("Orders", image.Rect(0, 0, 800, height), browser...); err != nil {
		return err
	}
	if s.editor, err = s.launch("notes.txt", image.Rect(800, 740, 1560, height), "mousepad", s.notes); err != nil {
		return err
	}
	if _, err = s.launch("galculator", image.Rect(1560, 740, width, height), "galculator"); err != nil {
		return err
	}
	_, err = s.host.call("data_collection__wait_for", object{"window": s.browser.id(), "text": "Order 20", "timeout_ms": patience.Milliseconds() / 2})
	if err != nil {
		return err
	}
	idle(3 * time.Second) // a browser goes on starting for a while
	s.picture, err = s.x.grab()
	return err
}

// chromium is the command that shows a page, and asks for nothing else.
func chromium(url string) []string {
	return []string{"chromium", "--no-sandbox", "--test-type", "--disable-gpu", "--no-first-run", "--no-default-browser-check",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--password-store=basic", "--disable-dev-shm-usage", url}
}

// find waits for the window that has a text in its title.
func (s *screen) find(title string) (a app, err error) {
	err = await(func() error {
		var list struct{ Windows []struct{ ID, Title string } }
		r, err := s.host.call("data_collection__list_windows", object{})
		if err == nil {
			err = json.Unmarshal([]byte(r.text()), &list)
		}
		for _, w := range list.Windows {
			if strings.Contains(w.Title, title) {
				id, err := strconv.ParseUint(w.ID, 0, 32)
				a.window = xproto.Window(id)
				return err
			}
		}
		return errors.Join(err, fmt.Errorf("no window %q among %v", title, list.Windows))
	})
	if err == nil {
		a.pid, err = s.x.pid(a.window)
	}
	return a, err
}

func (s *screen) launch(title string, bounds image.Rectangle, argv ...string) (app, error) {
	p, err := start(s.env, argv...)
	if err != nil {
		return app{}, err
	}
	s.programs = append(s.programs, p)
	a, err := s.find(title)
	if err == nil {
		_, err = s.host.call("action__manage_window", object{"window": a.id(), "op": "move", "observe": "none",
			"bounds": []int{bounds.Min.X, bounds.Min.Y, bounds.Dx(), bounds.Dy()}})
	}
	return a, p.explain(err)
}

// prepare gives an application the keyboard, lets xdotool do something there, and waits until
// the application has read it. No contestant that has a target takes part in that.
func (s *screen) prepare(a app, xdotool ...string) error {
	if _, err := runTimed(s.env, append([]string{"xdotool", "windowactivate", "--sync", a.id()}, xdotool...)...); err != nil {
		return err
	}
	_, err := s.x.ping(a.window)
	return err
}
