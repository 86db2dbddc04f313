package browsertest

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
)

//go:embed remote.js
var remoteScript []byte

// Site serves a directory of pages, and runs scripts in the one that a browser shows. That is how
// a test learns a page's state without the tools under test.
//
// It is also the browser's proxy, and refuses what is meant for other hosts.
type Site struct {
	files fs.FS

	mu      sync.Mutex
	pages   []*page // the last is the one that shows
	foreign []string
}

// A page is one visit. It has a number, so that the page before it cannot answer in its place.
type page struct {
	number  int
	scripts chan string
	results chan []byte
}

// NewSite serves files.
func NewSite(files fs.FS) *Site { return &Site{files: files} }

// visit returns the address of a new page, to which scripts go from now on. name may have a fragment.
func (s *Site) visit(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	number := len(s.pages)
	s.pages = append(s.pages, &page{number: number, scripts: make(chan string), results: make(chan []byte, 1)})
	name, fragment, _ := strings.Cut(name, "#")
	return strings.TrimSuffix(fmt.Sprintf("/%s?visit=%d#%s", name, number, fragment), "#")
}

func (s *Site) current() *page {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pages[len(s.pages)-1]
}

// Foreign lists the other hosts that the browser has asked for.
func (s *Site) Foreign() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.foreign
}

// run returns, as JSON, the value of an expression in the page.
func (p *page) run(ctx context.Context, script string) (json.RawMessage, error) {
	select {
	case p.scripts <- script:
	case <-ctx.Done():
		return nil, fmt.Errorf("the page does not ask for scripts: %w", ctx.Err())
	}
	var result struct {
		Value json.RawMessage
		Error string
	}
	select {
	case body := <-p.results:
		if err := json.Unmarshal(body, &result); err != nil || result.Error == "" {
			return result.Value, err
		}
		return nil, errors.New(result.Error)
	case <-ctx.Done():
		return nil, fmt.Errorf("the page does not answer: %w", ctx.Err())
	}
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		s.mu.Lock()
		s.foreign = append(s.foreign, r.Host)
		s.mu.Unlock()
		w.WriteHeader(http.StatusForbidden)
	case r.URL.Path == "/remote/script", r.URL.Path == "/remote/result":
		s.serveRemote(w, r)
	case path.Ext(r.URL.Path) == ".html" && r.URL.Query().Has("visit"):
		html, err := fs.ReadFile(s.files, r.URL.Path[1:])
		if err != nil {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(bytes.Join([][]byte{html, []byte("<script>"), remoteScript, []byte("</script>")}, nil))
	default:
		http.FileServerFS(s.files).ServeHTTP(w, r)
	}
}

func (s *Site) serveRemote(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.URL.Query().Get("visit"))
	s.mu.Lock()
	p := s.pages[number]
	s.mu.Unlock()
	if r.URL.Path == "/remote/result" {
		body, _ := io.ReadAll(r.Body)
		p.results <- body
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	select {
	case script := <-p.scripts:
		_, _ = io.WriteString(w, script)
	case <-r.Context().Done():
	}
}
