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
	Nth    string `json:"nth,omitempty" jsonschema:"2/5 is the second of exactly five matches"`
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
	case t.Nth != "" && (t.Ref != "" || t.Name+t.Role == ""):
		return errors.New("nth goes with name or role")
	case t.Nth != "":
		_, _, err := t.place()
		return err
	}
	return nil
}

// place reads Nth.
func (t Target) place() (index, count int, err error) {
	if _, err := fmt.Sscanf(t.Nth+"\n", "%d/%d\n", &index, &count); err != nil || index < 1 || index > count {
		return 0, 0, errors.New(`nth must be such as "2/5": the second of five matches`)
	}
	return index, count, nil
}

// PickNth returns the one of the matches that Nth names. It fails if there are more or fewer than Nth says,
// since the place would then mean another element. Without a name, only the nameless count.
func (t Target) PickNth(matches []*Item) (*Item, error) {
	index, count, err := t.place()
	if err != nil {
		return nil, err
	}
	if t.Name == "" {
		matches = Filter(matches, func(it *Item) bool { return it.Name == "" })
	}
	if len(matches) != count {
		return nil, fmt.Errorf("%d elements match %s, not the %d that nth says: %s", len(matches), t, count, List(matches, 12))
	}
	return matches[index-1], nil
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
