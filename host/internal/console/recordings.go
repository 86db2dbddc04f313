package console

import (
	"context"
	"errors"
	"net/http"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// listedRecordings bounds the recordings in one browser's overview.
const listedRecordings = 1000

func sessionOf(info record.Info) session.ID { return session.ID{Owner: info.Owner, Name: info.Session} }

// summaryOf stands in for the journal's, which has forgotten the session or never knew it.
func summaryOf(info record.Info) summary {
	s := summary{
		Info:  session.Info{ID: info.Session, Owner: info.Owner, CreatedAt: seconds(info.Started), LastActivity: seconds(info.Started)},
		Steps: info.Steps, Failures: info.Failures, Reason: shorten(info.Reason, maxError), Recording: info.ID,
	}
	if !info.Live() {
		s.EndedAt = seconds(info.Ended)
	}
	return s
}

// endedRecordings returns the newest that who may see. A directory that cannot be read has none; the recorder reports that.
func (c *Console) endedRecordings(who rights) []summary {
	found := []summary{}
	if c.recorder == nil {
		return found
	}
	infos, _ := c.recorder.Store().List()
	for _, info := range infos {
		if !info.Live() && who.sees(sessionOf(info)) && len(found) < listedRecordings {
			found = append(found, summaryOf(info))
		}
	}
	return found
}

// folderOf returns the folder of a recording that who may see. Another token's looks like none.
func (c *Console) folderOf(who rights, id string) (string, error) {
	if c.recorder == nil {
		return "", record.ErrNotFound
	}
	folder, err := c.recorder.Store().Folder(id)
	if err != nil {
		return "", err
	}
	info, err := record.ReadInfo(folder)
	if err != nil && who.operator {
		return "", err
	} else if err != nil || !who.sees(sessionOf(info)) {
		return "", record.ErrNotFound
	}
	return folder, nil
}

func (c *Console) openRecording(who rights, id string) (*record.Recording, error) {
	folder, err := c.folderOf(who, id)
	if err != nil {
		return nil, err
	}
	return record.Open(folder)
}

func (c *Console) seesScreens(who rights) bool {
	return c.router.Permit(who.caller(), manifest.Screen) == nil
}

// signedIn serves a request that carries a browser's key. serve returns an error only if it has written nothing.
func (c *Console) signedIn(serve func(http.ResponseWriter, *http.Request, rights) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		who := c.passes.find(access.Bearer(r), false)
		if who == nil {
			http.Error(w, "Sign in first.", http.StatusUnauthorized)
			return
		}
		if !access.Admit(w, r, who.name()) {
			return
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(who.life, cancel)()
		if err := serve(w, r.WithContext(ctx), who.rights); errors.Is(err, record.ErrNotFound) {
			http.Error(w, "It is not there, or has been deleted.", http.StatusNotFound)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}

func (c *Console) servePicture(w http.ResponseWriter, r *http.Request, who rights) error {
	folder, err := c.folderOf(who, r.PathValue("id"))
	if err != nil {
		return err
	}
	picture, err := record.ReadPicture(folder, r.PathValue("name"))
	if err != nil || !c.seesScreens(who) {
		return record.ErrNotFound
	}
	w.Header().Set("Content-Type", picture.MIME)
	_, _ = w.Write(picture.Data)
	return nil
}

func (c *Console) serveExport(w http.ResponseWriter, r *http.Request, who rights) error {
	if c.recorder != nil {
		c.recorder.Flush(r.Context())
	}
	recording, err := c.openRecording(who, r.PathValue("id"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream") // to be saved, and never run on this origin
	if export(w, recording, c.seesScreens(who)) != nil {
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil
}
