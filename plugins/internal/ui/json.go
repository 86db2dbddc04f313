package ui

import "github.com/deskhost/deskhost/plugins/internal/desk"

// JSONItem is an item as programs read it.
type JSONItem struct {
	Ref    string   `json:"ref"`
	Role   string   `json:"role"`
	Name   string   `json:"name,omitempty"`
	Value  string   `json:"value,omitempty"`
	States []string `json:"states,omitempty"`
	// Bounds is the part that is in view, as x, y, width and height.
	Bounds   [4]int     `json:"bounds,omitzero"`
	Note     string     `json:"note,omitempty"`
	Children []JSONItem `json:"children,omitempty"`
}

// JSON returns it and all below it, with bounds in the coordinates of view.
func (it *Item) JSON(view desk.View) JSONItem {
	j := JSONItem{Ref: it.Ref, Role: it.Role, Name: it.Name, Value: it.Value, States: it.states(), Note: it.Note}
	box := it.box()
	if !it.Node.Clip.Empty() {
		box = box.Intersect(it.Node.Clip)
	}
	if !box.Empty() && !it.Node.Offscreen {
		j.Bounds = view.Bounds(box)
	}
	for _, child := range it.Children {
		j.Children = append(j.Children, child.JSON(view))
	}
	return j
}
