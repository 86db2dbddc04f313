package console

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/inbox"
	"github.com/deskhost/deskhost/internal/version"
)

// How often the host's state and the list of recordings are read. Each is sent only if it has changed.
const (
	stateEvery = 500 * time.Millisecond
	listEvery  = 5 * time.Second
)

type overview struct {
	Owner       string        `json:"owner"` // empty for the operator
	Version     string        `json:"version"`
	Program     string        `json:"program"`
	Open        bool          `json:"open"`         // there is nothing to sign out of
	Sessions    []summary     `json:"sessions"`     // the live ones, and those that ended last
	AllSessions int           `json:"all_sessions"` // the live ones of every token
	MaxSessions int           `json:"max_sessions"`
	Pool        pool.Stats    `json:"pool"`
	Plugins     []pluginState `json:"plugins"`
	Warning     string        `json:"warning"`
}

// pluginState leaves out the paths and the process ids, which are the operator's business.
type pluginState struct {
	Name      string   `json:"name"`
	Scope     string   `json:"scope"`
	State     string   `json:"state"`
	Tools     []string `json:"tools"`
	Restarts  int      `json:"restarts"`
	LastError string   `json:"last_error"`
	Warnings  []string `json:"warnings"`
}

func (c *Console) serveOverview(ctx context.Context, s *socket, requests <-chan request) error {
	ticker := time.NewTicker(stateEvery)
	defer ticker.Stop()
	var recordings []summary
	var waiting []inbox.Item
	var listed time.Time
	for last := (overview{}); ; {
		if time.Since(listed) >= listEvery {
			if now := c.endedRecordings(s.who.rights); !reflect.DeepEqual(now, recordings) {
				s.send("recordings", now)
				recordings = now
			}
			listed = time.Now()
		}
		if now := c.overview(s.who.rights); !reflect.DeepEqual(now, last) {
			s.send("overview", now)
			last = now
		}
		if now := c.waitingFor(s.who.rights); !slices.EqualFunc(now, waiting, func(a, b inbox.Item) bool { return a.ID == b.ID }) {
			s.send("inbox", cardsOf(now))
			waiting = now
		}
		select {
		case <-ticker.C:
		case r := <-requests:
			if err := c.answer(s.who.rights, r); err != nil {
				s.send("notice", "Not sent: "+err.Error()+".")
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *Console) overview(who rights) overview {
	o := overview{
		Owner: who.Owner, Version: version.Number, MaxSessions: c.sessions.Max(), Pool: c.sessions.Pool(),
		Program: c.program, Open: who.open, Sessions: c.journal.summaries(who.sees), AllSessions: len(c.sessions.All()), Plugins: []pluginState{},
	}
	if who.shared() {
		o.Program = filepath.Base(o.Program)
	}
	if c.recorder != nil {
		if problem := c.recorder.Problem(); problem != nil && who.shared() { // it may name another token's session
			o.Warning = "the host could not write a recording; its log says why"
		} else if problem != nil {
			o.Warning = problem.Error()
		}
	}
	agents := c.sessions.Token(who.Owner).Agents
	for _, p := range c.catalog.Statuses() {
		if agents != nil && !c.catalog.Snapshot().Offers(p.Name, agents) {
			continue
		}
		if who.shared() { // the lines after the first quote its stderr, which may tell of another token's work
			p.LastError, _, _ = strings.Cut(p.LastError, "\n")
		}
		o.Plugins = append(o.Plugins, pluginState{p.Name, p.Scope, p.State, p.Tools, p.Restarts, p.LastError, p.Warnings})
	}
	return o
}
