package inspect

import (
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// ResolveIn is Resolve in a snapshot that has just been taken, which saves a read. It returns nil
// unless the snapshot settles the matter. The element gets the snapshot's nodes, and the snapshot a copy.
func (r *Reader) ResolveIn(s *ui.Snapshot, t ui.Target, uses ...ui.Use) *Element {
	if s.Scene == nil || t.Check() != nil || t.IsPoint() || t.Nth != "" {
		return nil
	}
	w, err := s.Scene.Pick(t.Window)
	if err != nil || len(s.Scene.ModalsOf(w)) > 0 {
		return nil
	}
	tree := s.Look(w).Tree
	if tree == nil || tree.Interrupted != nil || tree.Lacks(desk.StillLoading) {
		return nil
	}
	if tree.Find((*desk.Node).IsSheet) != nil { // a search by name leaves out its cells
		return nil
	}
	it := onlyMatch(tree, t, uses)
	if it == nil {
		return nil
	}
	s.Detach(w)
	return r.Element(it)
}

func onlyMatch(tree *ui.Tree, t ui.Target, uses []ui.Use) *ui.Item {
	if t.Ref != "" {
		if it := tree.ByRef(ui.BareRef(t.Ref)); it != nil && t.Confirm(it) == nil {
			return it
		}
		return nil
	}
	if t.Name == "" && t.Role == "" {
		return nil
	}
	found := ui.FindFor([]*ui.Tree{tree}, t, uses...)
	if len(found) != 1 || mayLabelUnseen(found[0], uses) {
		return nil
	}
	return found[0]
}
