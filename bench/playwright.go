//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

const playwrightName = "Playwright MCP"

// playwright is Playwright's MCP server over stdio, with a headless Chromium of its own.
type playwright struct {
	*program
	id int
}

func (r *run) startPlaywright() (*playwright, error) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "playwright")
	if err != nil {
		return nil, err
	}
	program, err := start(plainEnv(), "node", filepath.Join(r.peers, "node_modules/@playwright/mcp/cli.js"),
		"--headless", "--isolated", "--no-sandbox", "--executable-path", browser, "--output-dir", dir)
	if err != nil {
		return nil, err
	}
	p := &playwright{program: program}
	_, err = p.request("initialize", object{"protocolVersion": protocolVersion, "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}})
	if err == nil {
		err = json.NewEncoder(p.stdin).Encode(object{"jsonrpc": "2.0", "method": "notifications/initialized"})
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

func (p *playwright) request(method string, params object) (json.RawMessage, error) {
	p.id++
	if err := json.NewEncoder(p.stdin).Encode(object{"jsonrpc": "2.0", "id": p.id, "method": method, "params": params}); err != nil {
		return nil, p.explain(err)
	}
	for {
		line, err := p.readLine()
		if err != nil {
			return nil, err
		}
		var reply struct {
			ID     int
			Result json.RawMessage
		}
		if err := json.Unmarshal(line, &reply); err != nil || reply.ID == p.id && reply.Result == nil {
			return nil, fmt.Errorf("%s got no result, but %.300s", method, line)
		}
		if reply.ID == p.id {
			return reply.Result, nil
		}
	}
}

func (p *playwright) call(tool string, args object) (result, error) {
	start := time.Now()
	raw, err := p.request("tools/call", object{"name": tool, "arguments": args})
	took := time.Since(start)
	if err != nil {
		return result{}, err
	}
	r, err := parseResult(raw)
	r.start, r.took = start, took
	return r, err
}

var snapshotLink = regexp.MustCompile(`\[Snapshot\]\(([^)]+)\)`)

// act makes a call, and learns the state after it: from the file that the reply links to, or else from a second call.
func (p *playwright) act(tool string, args object) (result, error) {
	done, err := p.call(tool, args)
	if err != nil {
		return done, err
	}
	if link := snapshotLink.FindStringSubmatch(done.text()); link != nil {
		state, err := os.ReadFile(link[1])
		done.raw = append(done.raw, state...)
		return done, err
	}
	state, err := p.call("browser_snapshot", object{})
	return done.then(state), err
}

// refs opens a page, and returns the refs of its fields and buttons by their names.
func (p *playwright) refs(url string) (map[string]string, error) {
	page, err := p.act("browser_navigate", object{"url": url})
	refs := map[string]string{}
	for _, m := range regexp.MustCompile(`(?:textbox|button) \\?"([^"\\]+)\\?".*?\[ref=(\w+)\]`).FindAllSubmatch(page.raw, -1) {
		refs[string(m[1])] = string(m[2])
	}
	return refs, err
}
