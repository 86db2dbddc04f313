// Package console is the host's web page: every desktop live, the steps of live and recorded sessions, and take-over.
//
// The page signs in with a token or a link's code, and gets a key. It then opens one WebSocket
// for the overview, and one for each screen that it shows; the first message on each holds the key.
// No cookie is used, since a browser sends those to every port of a machine.
package console

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/drain"
	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

//go:embed web/*.html web/*.css web/*.js web/*.svg
var web embed.FS

var pages = template.Must(template.ParseFS(web, "web/*.html"))

// policy lets the page load its own files and nothing else, and lets no string become markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Console serves the page and its sockets.
type Console struct {
	router    *router.Router
	sessions  *session.Manager
	catalog   *catalog.Catalog
	recorder  *record.Recorder // nil if nothing is recorded
	program   string
	log       hclog.Logger
	journal   *journal
	passes    passes
	sockets   drain.Gate
	socketsOf sync.Map // an *atomic.Int32 for each name that has signed in
}

// New returns a console. Give Observe to the router, after the recorder's. program is how the page's examples name the command.
func New(r *router.Router, sessions *session.Manager, plugins *catalog.Catalog, recorder *record.Recorder, program string, log hclog.Logger) *Console {
	return &Console{router: r, sessions: sessions, catalog: plugins, recorder: recorder, program: program, log: log, journal: newJournal(sessions, recorder)}
}

// Observe notes the start or the end of a call.
func (c *Console) Observe(e router.Event) { c.journal.observe(e) }

// Close ends the sockets, and returns once every desktop has been handed back.
func (c *Console) Close() { <-c.sockets.Cancel(errors.New("the host is shutting down")) }

// Handler serves /console and all below it.
func (c *Console) Handler(guard *access.Guard) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /console", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = pages.ExecuteTemplate(w, "index.html", nil)
	})
	mux.Handle("GET /console/{$}", http.RedirectHandler("/console", http.StatusFound))
	mux.HandleFunc("GET /console/{file}", func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, r.PathValue("file")) })
	mux.HandleFunc("POST /console/sign-in", func(w http.ResponseWriter, r *http.Request) { c.signIn(w, r, guard) })
	mux.HandleFunc("POST /console/sign-out", func(w http.ResponseWriter, r *http.Request) {
		for key := range strings.FieldsSeq(access.Bearer(r)) { // a browser that has signed in twice has two
			c.passes.revoke(key)
		}
		w.WriteHeader(http.StatusNoContent)
	})
	mux.Handle("GET /console/recordings/{id}/pictures/{name}", c.signedIn(c.servePicture))
	mux.Handle("GET /console/recordings/{id}/export", c.signedIn(c.serveExport))
	mux.Handle("PUT /console/files", c.signedIn(c.serveUpload))
	mux.Handle("GET /console/files", c.signedIn(c.serveDownload))
	mux.HandleFunc("GET /console/socket", c.serveSocket)
	return guard.SameSite(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		mux.ServeHTTP(w, r)
	}))
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	// Not from the system's table, which on some machines calls a script text/plain.
	kind := map[string]string{".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}[path.Ext(name)]
	data, err := web.ReadFile("web/" + name)
	if err != nil || kind == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = w.Write(data)
}

// end ends a session at the wish of who.
func (c *Console) end(ctx context.Context, s *session.Session, who *pass) {
	if s.Err() == nil { // else its id may be another session's by now
		c.log.Info("ending a session", "session", s.ID.Name, "owner", s.ID.Owner, "by", who.name())
		c.sessions.Evict(ctx, s.ID, "from the console")
	}
}
