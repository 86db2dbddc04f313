package tree

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/windows/uia"
)

// Tree implements desk.Tree.
type Tree struct{}

// IsFileChooser is false, since the system's own dialog has a tree.
func (Tree) IsFileChooser(desk.Window) bool { return false }

// Read implements desk.Tree.
func (Tree) Read(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) (*desk.Reading, error) {
	r := &reader{
		asker: asker{ctx: ctx, limit: uia.CallLimit}, opts: opts, uiaLimit: uia.ReadLimit,
		reading: &desk.Reading{Window: w, Popups: scene.Popups}, operators: operators{},
		elements: map[string]bool{}, seen: map[win32.HWND]bool{}, holders: map[*desk.Node]holder{},
	}
	if opts.Impatient {
		r.limit, r.uiaLimit = desk.BriefWait, uia.ReadLimit/2 // a large tree is silent until all of it comes
	}
	r.reading.Controls = controls{of: r.operators}
	r.readRoot(w)
	for _, popup := range scene.Popups {
		if popup.PID == w.PID && scene.OwnsPopups(w) && r.err == nil {
			r.readRoot(popup)
		}
	}
	switch {
	case errors.Is(r.err, win32.ErrDenied):
		return nil, fmt.Errorf("%w: %w", desk.ErrNoTree, r.err)
	case r.err != nil:
		return nil, r.err
	case !win32.HWND(w.ID).Exists():
		return nil, desk.ErrWindowGone
	case r.reading.Find(saysSomething) != nil:
		return r.reading, nil
	case r.hasTimedOut():
		return nil, desk.ErrNotResponding
	}
	return nil, desk.ErrNoTree
}

func saysSomething(n *desk.Node) bool {
	return n.Parent != nil && (n.Role != desk.RolePanel || n.Name != "")
}

// hasTimedOut reports whether UI Automation has been given up on. The classic controls are still read.
func (r *reader) hasTimedOut() bool { return errors.Is(r.reading.Interrupted, desk.ErrNotResponding) }

// ReadRef implements desk.Tree.
func (t Tree) ReadRef(ctx context.Context, scene *desk.Scene, ref string, opts desk.ReadOptions) (*desk.Reading, error) {
	var failure error
	for _, w := range scene.Windows {
		if !strings.HasPrefix(ref, refPrefix(w)) {
			continue
		}
		for opts := opts; ; opts.Offscreen = true {
			reading, err := t.Read(ctx, scene, w, opts)
			if err == nil && reading.ByRef(ref) != nil {
				return reading, nil
			}
			if err != nil && !errors.Is(err, desk.ErrNoTree) && !errors.Is(err, desk.ErrWindowGone) {
				failure = err
			}
			if err != nil || opts.Offscreen || !reading.Lacks(desk.ScrolledAway) {
				break
			}
		}
	}
	if failure != nil {
		return nil, failure
	}
	return nil, desk.StaleRef(ref)
}

// refPrefix begins the refs of a window, and so tells which windows to read for one.
func refPrefix(w desk.Window) string { return "w" + desk.RefDigest(2, w.ID, w.PID) }

// A reader is one reading under way.
type reader struct {
	asker
	opts     desk.ReadOptions
	uiaLimit time.Duration

	reading   *desk.Reading
	operators operators
	seen      map[win32.HWND]bool
	elements  map[string]bool       // by runtime id
	holders   map[*desk.Node]holder // by the items' parent
	inPopup   bool                  // of the root that is being read
}

func (r *reader) readRoot(w desk.Window) {
	h := win32.HWND(w.ID)
	r.inPopup, r.seen[h] = w.Popup, true
	r.send(h, win32.WM_NULL, 0, 0) // a frozen program is found out before UI Automation waits for it
	switch class := h.Class(); {
	case class == "#32768":
		r.readPopupMenu(h)
	case readerOf(h) != nil:
		r.readControl(nil, h)
	default:
		root := r.add(nil, desk.RoleFrame, control{h: h}, h)
		root.Name = w.Title
		control{h: h}.update(&r.asker, root)
		r.readMenuBar(root, h)
		r.readInside(root, h)
	}
}

// add makes a node. What identifies it must do so within the window, and not come to mean another.
func (r *reader) add(parent *desk.Node, role desk.Role, o desk.Controls, identity ...any) *desk.Node {
	w := r.reading.Window
	n := &desk.Node{ID: fmt.Sprintln(identity...), Role: role, Parent: parent, Traits: &classicTraits, Listed: true, Popup: r.inPopup}
	n.Ref = refPrefix(w) + desk.RefDigest(6, w.ID, w.PID, n.ID)
	r.operators[n.ID] = o
	if parent == nil {
		r.reading.Roots = append(r.reading.Roots, n)
	} else {
		parent.Children = append(parent.Children, n)
	}
	return n
}

// dropIfUnseen takes back the node that was last added if it is out of view, and that is not asked for.
func (r *reader) dropIfUnseen(n *desk.Node) (dropped bool) {
	if !n.Offscreen || r.opts.Offscreen || n.States.Has(desk.Focused) {
		return false
	}
	n.Parent.Children = n.Parent.Children[:len(n.Parent.Children)-1]
	r.leaveOut(n.Parent, 1, desk.ScrolledAway)
	return true
}

func (r *reader) leaveOut(parent *desk.Node, count int, why desk.GapReason) {
	if count <= 0 {
		return
	}
	if parent.More == 0 {
		r.reading.Gaps = append(r.reading.Gaps, desk.Gap{Node: parent, Reason: why})
	}
	parent.More += count
}

// place sets where a node is. What lies outside clip is out of view.
func place(n *desk.Node, box, clip image.Rectangle) {
	n.Box, n.Clip, n.Offscreen = box, clip, !box.Overlaps(clip)
}

func setState(n *desk.Node, states desk.States, on bool) {
	if n.States &^= states; on {
		n.States |= states
	}
}

const (
	shown   = desk.Showing | desk.Visible
	enabled = desk.Enabled | desk.Sensitive
)
