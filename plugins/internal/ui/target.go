package ui

import (
	"errors"
	"fmt"
	"strings"
)

// Target names an element in a tool's arguments.
type Target struct {
	Ref    string `json:"ref,omitempty" jsonschema:"from ui_detection"`
	Name   string `json:"name,omitempty" jsonschema:"or the element's name"`
	Role   string `json:"role,omitempty"`
	Window string `json:"window,omitempty" jsonschema:"id or part of title"`
	X      *int   `json:"x,omitempty"`
	Y      *int   `json:"y,omitempty"`
}

// IsZero reports whether nothing was given.
func (t Target) IsZero() bool { return t == Target{} }

// IsPoint reports whether the target is x and y.
func (t Target) IsPoint() bool { return t.X != nil && t.Y != nil }

// Check refuses a target that is half given, or given in two ways.
func (t Target) Check() error {
	switch {
	case (t.X == nil) != (t.Y == nil):
		return errors.New("give both x and y")
	case t.IsPoint() && (t.Ref != "" || t.Name != "" || t.Role != ""):
		return errors.New("give one target: ref, or name, or x and y")
	}
	return nil
}

// IsWindow reports whether the target names a window and nothing in it.
func (t Target) IsWindow() bool { return t.Window != "" && t == Target{Window: t.Window} }

// String words the target's role and name for a message.
func (t Target) String() string {
	kind := "element"
	if t.Role != "" {
		kind = strings.Trim(Quote(t.Role, 40), `"`)
	}
	if t.Name == "" {
		return kind
	}
	return kind + " named " + Quote(t.Name, MaxName)
}

// Confirm fails if the item that the target's ref leads to does not have its name and role.
func (t Target) Confirm(it *Item) error {
	hasName := t.Name == "" || Named([]*Item{it}, t.Name) != nil
	if hasName && RoleMatches(t.Role, it.Role) {
		return nil
	}
	return fmt.Errorf("the ref is %s, which is not %s; give one target: ref, or name", it, t)
}

// Hint says what a target that matches nothing in the trees may have been meant for.
func (t Target) Hint(trees []*Tree) string {
	listed := map[string]bool{}
	candidates := Filter(Items(trees...), func(it *Item) bool {
		isNew := !listed[it.Ref]
		listed[it.Ref] = true
		return isNew
	})
	if near := Closest(candidates, t.Name); len(near) > 0 {
		return "closest: " + List(near, 5)
	}
	if alike := Filter(candidates, func(it *Item) bool { return t.Role != "" && RoleMatches(t.Role, it.Role) }); len(alike) > 0 {
		return "it has " + List(alike, 8)
	}
	return "see ui_detection"
}
