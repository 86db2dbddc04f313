package router

import (
	"context"
	"fmt"
	"io"

	"github.com/deskhost/deskhost/host/internal/snapshot"
)

// Upload unpacks an archive of something called name to target in the caller's desktop, as cp would,
// and returns where it went. The session and its desktop are made if need be.
func (r *Router) Upload(ctx context.Context, c Caller, target, name string, files io.Reader) (string, error) {
	w, err := r.Begin(ctx, c)
	if err != nil {
		return "", err
	}
	defer w.End()
	d, err := w.desktop(w.ctx, func(string) {})
	if err != nil {
		return "", err
	}
	return snapshot.Upload(w.ctx, d, w.session.Block(), target, name, files)
}

// Download writes the file or folder at path in the caller's desktop to files, as an archive.
func (r *Router) Download(ctx context.Context, c Caller, path string, files io.Writer) error {
	id := c.SessionID()
	none := fmt.Errorf("there is no session %.100q with a desktop; see `host admin session list`", id.Name)
	if _, saved := r.sessions.Saved(id.Owner)[id.Name]; !saved && r.sessions.Find(id) == nil {
		return none
	}
	w, err := r.Begin(ctx, c)
	if err != nil {
		return err
	}
	defer w.End()
	if !w.session.HasState() {
		return none
	}
	d, err := w.desktop(w.ctx, func(string) {})
	if err != nil {
		return err
	}
	return snapshot.Download(w.ctx, d, w.session.Block(), path, files)
}
