package router

import (
	"context"

	"github.com/deskhost/deskhost/host/internal/session"
)

// NoteKind is what a note tells of.
type NoteKind int

// The kinds of note.
const (
	TaskGiven NoteKind = iota // with the task's words
	ModelSaid                 // with the model's
	TakenOver
	HandedBack
)

// Note is something that happened in a session and is no call.
type Note struct {
	Kind    NoteKind
	Session session.ID
	Parent  uint64 // the call within which it happened, or 0
	Text    string
	By      string // the person
}

// ObserveNotes adds an observer, which must not block. It is called before the first call is served.
func (r *Router) ObserveNotes(observer func(Note)) {
	r.noteObservers = append(r.noteObservers, observer)
}

func (r *Router) note(n Note) {
	for _, observer := range r.noteObservers {
		observer(n)
	}
}

// Note passes words on to the observers. ctx must descend from the work's Context.
func (w *Work) Note(ctx context.Context, kind NoteKind, text string) {
	w.router.note(Note{Kind: kind, Session: w.session.ID, Parent: parentOf(ctx), Text: text})
}
