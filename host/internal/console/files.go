package console

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"math"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/internal/archive"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// filesOf returns the caller that reaches the files of the session which r names. It takes the rights of a take-over.
func (c *Console) filesOf(r *http.Request, who rights) (router.Caller, error) {
	id := session.ID{Owner: r.URL.Query().Get("owner"), Name: r.URL.Query().Get("id")}
	if s := c.sessions.Find(id); s == nil || !who.sees(id) || s.CurrentDesktop() == nil {
		return router.Caller{}, errors.New("there is no such session with a desktop")
	}
	caller := who.caller()
	caller.Owner, caller.Session = id.Owner, id.Name
	return caller, c.router.Permit(who.caller(), manifest.Screen|manifest.Input)
}

// serveUpload puts the request's body into a desktop's home directory, and answers with its path there.
func (c *Console) serveUpload(w http.ResponseWriter, r *http.Request, who rights) error {
	caller, err := c.filesOf(r, who)
	if err != nil {
		return err
	}
	name := r.URL.Query().Get("name")
	if name != path.Base(name) || strings.Trim(name, "./") == "" || r.ContentLength < 0 {
		return errors.New("an upload needs a file's name and its length")
	}
	files, packer := io.Pipe()
	packed := make(chan struct{})
	go func() {
		defer close(packed)
		packer.CloseWithError(packFile(packer, r.Body, r.ContentLength))
	}()
	destination, err := c.router.Upload(r.Context(), caller, "~", name, files)
	_ = files.Close()
	<-packed // the body is not to be read after the handler has returned
	if err == nil {
		c.log.Info("uploaded a file", "session", caller.Session, "owner", caller.Owner, "by", who.name())
		_, _ = io.WriteString(w, destination)
	}
	return err
}

func packFile(w io.Writer, contents io.Reader, size int64) error {
	out := tar.NewWriter(w)
	if err := out.WriteHeader(&tar.Header{Name: archive.Top, Size: size, Mode: 0o644, ModTime: time.Now()}); err != nil {
		return err
	}
	if _, err := io.Copy(out, contents); err != nil {
		return err
	}
	return out.Close()
}

// serveDownload answers with a desktop's file, or with a zip file of a folder.
func (c *Console) serveDownload(w http.ResponseWriter, r *http.Request, who rights) error {
	caller, err := c.filesOf(r, who)
	if err != nil {
		return err
	}
	stream, sender := io.Pipe()
	defer stream.Close()
	source := r.URL.Query().Get("path")
	go func() { sender.CloseWithError(c.router.Download(r.Context(), caller, source, sender)) }()
	files := archive.NewReader(archive.NewTar(stream), math.MaxInt64) // Download has bounded them
	top, err := files.Next()
	if err != nil {
		return err
	}
	c.log.Info("downloading a file", "session", caller.Session, "owner", caller.Owner, "by", who.name())
	if top.Typeflag == tar.TypeDir {
		w.Header().Set("Content-Type", "application/zip")
		err = writeZip(w, files)
	} else {
		w.Header().Set("Content-Type", "application/octet-stream") // to be saved, and never run on this origin
		_, err = io.Copy(w, files)
	}
	if err != nil {
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil
}

// writeZip leaves links out, which could lead anywhere on the machine that unpacks them.
func writeZip(w io.Writer, files *archive.Reader) error {
	out := zip.NewWriter(w)
	for {
		entry, err := files.Next()
		if errors.Is(err, io.EOF) {
			return out.Close()
		} else if err != nil {
			return err
		}
		// To Windows a backslash is a separator.
		name := strings.ReplaceAll(strings.TrimPrefix(entry.Name, archive.Top+"/"), `\`, "_")
		switch entry.Typeflag {
		case tar.TypeSymlink:
			continue
		case tar.TypeDir:
			name += "/"
		}
		member, err := out.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: entry.ModTime})
		if err == nil {
			_, err = io.Copy(member, files)
		}
		if err != nil {
			return err
		}
	}
}
