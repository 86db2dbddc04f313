package act

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

// Keys in a result's _meta, each for a Resolved.
const (
	TargetKey = "deskhost/target"
	DropKey   = "deskhost/drop" // the end of a drag
)

// NotReadyKey is true in a failed action's _meta if its target was missing, disabled or covered.
// Nothing was pressed or typed then, so a replay may try again.
const NotReadyKey = "deskhost/not-ready"

// notReady marks err as a failure to get at the target.
func notReady(ctx context.Context, err error) error {
	sdk.SetMeta(ctx, NotReadyKey, true)
	return err
}

// Resolved is what an action was aimed at. What is not known is left out: finding it out is never
// worth another read of a tree. It is set as soon as it is known, so a failed action has it too.
type Resolved struct {
	Role     string `json:"role,omitempty"`
	Name     string `json:"name,omitempty"`
	Window   string `json:"window,omitempty"` // its title
	App      string `json:"app,omitempty"`
	X        *int   `json:"x,omitempty"` // in the view, as tools take it
	Y        *int   `json:"y,omitempty"`
	Password bool   `json:"password,omitempty"` // a field that the action touched is masked
	// Unchecked says that keys were sent without a look at the field that got them, which may be masked.
	Unchecked bool `json:"unchecked,omitempty"`
	// Where Count elements of the window have this role and name, Index says which it is, from 1 in reading order.
	Index int `json:"index,omitempty"`
	Count int `json:"count,omitempty"`
}

func (s *Session) note(ctx context.Context, target Resolved) {
	s.target, s.watch.aimedAt = target, target.Role
	sdk.SetMeta(ctx, TargetKey, target)
}

// Target is what the action has been aimed at so far.
func (s *Session) Target() Resolved { return s.target }

// NoteWindow makes a window the action's target.
func (s *Session) NoteWindow(ctx context.Context, w desk.Window) {
	s.note(ctx, Resolved{Window: w.Title, App: w.App})
}

func (s *Session) noteItem(ctx context.Context, it *ui.Item) {
	w := it.Tree.Window
	target := Resolved{Role: it.Role, Name: it.Name, Window: w.Title, App: w.App, Password: it.Password}
	// The way to a ref is only a part of its window's tree.
	if whole := s.watch.treeOf(w); whole != nil && it.Ref != "" {
		it = cmp.Or(whole.ByRef(it.Ref), it)
	}
	alike := ui.Filter(ui.Items(it.Tree), func(other *ui.Item) bool { return other.Role == it.Role && other.Name == it.Name })
	if len(alike) > 1 {
		target.Index, target.Count = slices.Index(alike, it)+1, len(alike)
	}
	s.note(ctx, target)
}

func (s *Session) notePoint(ctx context.Context, p Spot) {
	target := s.target
	target.X, target.Y = &p.View.X, &p.View.Y
	s.note(ctx, target)
}

func (s *Session) notePassword(ctx context.Context) {
	target := s.target
	target.Password = true
	s.note(ctx, target)
}

func (s *Session) noteUnchecked(ctx context.Context) {
	target := s.target
	target.Unchecked = true
	s.note(ctx, target)
}

// NoteUnobservedKeys marks keys that the caller has chosen as unchecked, if no tree is read around the action.
func (s *Session) NoteUnobservedKeys(ctx context.Context) {
	if s.watch.before == nil {
		s.noteUnchecked(ctx)
	}
}

// noteField makes the field that is typed into the target, and keeps the point at which it was clicked.
func (s *Session) noteField(ctx context.Context, f *Field) {
	x, y := s.target.X, s.target.Y
	if f.Element != nil {
		s.noteItem(ctx, f.Element.Item)
	} else {
		s.NoteWindow(ctx, f.Window)
	}
	s.target.X, s.target.Y = x, y
	s.note(ctx, s.target)
}

// noteUnder makes the control at a point of a window the target, if the observation has read it.
func (s *Session) noteUnder(ctx context.Context, w desk.Window, p image.Point) {
	s.NoteWindow(ctx, w)
	if t := s.watch.treeOf(w); t != nil {
		if it := t.At(p, false); it.Node.IsControl() || it.Entry != nil {
			s.noteItem(ctx, it)
		}
	}
}

// noteFocus makes the focus of a window the target, if the observation has read it.
func (s *Session) noteFocus(ctx context.Context, w desk.Window) {
	s.NoteWindow(ctx, w)
	if t := s.watch.treeOf(w); t != nil && t.Focus() != nil {
		s.noteItem(ctx, t.Focus())
	}
}
