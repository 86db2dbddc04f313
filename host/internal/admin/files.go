package admin

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

// Files cross the socket as an archive in the body, so their size has no limit here.

// errorTrailer carries the failure of a download, which may come after it has begun.
const errorTrailer = "Deskhost-Error"

// Place is a path in a session's desktop. The owner is needed only if several have a session of that name.
type Place struct {
	Session session.ID
	Path    string
}

func (p Place) url(name string) string {
	query := url.Values{"owner": {p.Session.Owner}, "session": {p.Session.Name}, "path": {p.Path}, "name": {name}}
	return "http://admin/files?" + query.Encode()
}

// Upload sends an archive of something called name, and returns where in the desktop that went.
func (c *Client) Upload(ctx context.Context, to Place, name string, files io.Reader) (destination string, err error) {
	resp, err := c.send(ctx, http.MethodPut, to.url(name), files)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	err = json.NewDecoder(resp.Body).Decode(&destination)
	return destination, err
}

// Download has read take an archive of what is at a place.
func (c *Client) Download(ctx context.Context, from Place, read func(io.Reader) error) error {
	resp, err := c.send(ctx, http.MethodGet, from.url(""), nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	err = read(resp.Body)
	if failure, _ := url.QueryUnescape(resp.Trailer.Get(errorTrailer)); failure != "" {
		return errors.New(failure)
	}
	return err
}

func (s *Server) callerOf(query url.Values) (router.Caller, error) {
	id, _, err := s.findSession(session.ID{Owner: query.Get("owner"), Name: query.Get("session")})
	return router.Caller{Owner: id.Owner, Session: id.Name, Operator: true, Via: "command"}, err
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	caller, err := s.callerOf(query)
	var destination string
	if err == nil {
		destination, err = s.Router.Upload(r.Context(), caller, query.Get("path"), query.Get("name"), r.Body)
	}
	answer(w, destination, err)
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	w.Header().Set("Trailer", errorTrailer)
	caller, err := s.callerOf(query)
	if err == nil {
		err = s.Router.Download(r.Context(), caller, query.Get("path"), w)
	}
	if err != nil {
		w.Header().Set(errorTrailer, url.QueryEscape(err.Error()))
	}
}
