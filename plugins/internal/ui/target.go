package ui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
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

// Resolve finds the one live element that t names.
func (d *Desktop) Resolve(ctx context.Context, t Target) (*Element, error) {
	m, err := d.resolve(ctx, t)
	if err != nil {
		return nil, err
	}
	return d.element(m), nil
}

func (d *Desktop) resolve(ctx context.Context, t Target) (match, error) {
	if err := t.Check(); err != nil {
		return match{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	s, err := d.scene()
	if err != nil {
		return match{}, err
	}
	switch {
	case t.Ref != "":
		m, err := d.byRef(ctx, s, t.Ref, walkOptions{noCells: true})
		if err == nil && (t.Name != "" && named([]match{m}, t.Name) == nil || !roleMatches(t.Role, m.item.role)) {
			err = fmt.Errorf("the ref is %s, which is not %s; give one target: ref, or name", m.item, t.describe())
		}
		return m, err
	case t.IsPoint():
		return d.byPoint(ctx, s, image.Pt(*t.X, *t.Y))
	}
	w, err := s.pick(t.Window)
	if err != nil {
		return match{}, err
	}
	if w.Minimized && d.hands.Click != nil {
		if _, err = s.x.Activate(ctx, w.ID); err == nil {
			w, err = s.x.Window(w.ID)
		}
		if err != nil {
			return match{}, err
		}
	}
	return d.byName(ctx, s, w, t)
}

func (t Target) describe() string {
	kind := "element"
	if t.Role != "" {
		kind = strings.Trim(quote(t.Role, 40), `"`)
	}
	if t.Name == "" {
		return kind
	}
	return kind + " named " + quote(t.Name, maxName)
}

// byName looks at what is in view, and only then at what is not.
func (d *Desktop) byName(ctx context.Context, s *scene, w x11.Window, t Target) (match, error) {
	opts := walkOptions{want: t.Name, noCells: true}
	if place, ok := parseAddress(t.Name); ok {
		opts.cell = &place
	}
	var seen []*tree
	for _, opts.offscreen = range []bool{false, true} {
		trees, err := d.readWithDialogs(ctx, s, w, opts)
		if err != nil {
			return match{}, err
		}
		if last := trees[len(trees)-1]; t.Name == "" && t.Role == "" {
			return match{last, last.root}, nil
		}
		for _, each := range trees {
			if each.partial != nil { // a second match may be in the part that is missing
				return match{}, fmt.Errorf("window %s: %w, or has too much to search; try again, or use a ref", w, each.partial)
			}
		}
		switch found := find(trees, t.Name, t.Role); {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return match{}, fmt.Errorf("%d elements match %s: %s; give the ref of one", len(found), t.describe(), list(found, 12))
		}
		seen = append(trees, seen...)
	}
	return match{}, d.notFound(ctx, s, w, t, seen)
}

func (d *Desktop) notFound(ctx context.Context, s *scene, w x11.Window, t Target, seen []*tree) error {
	missing := fmt.Sprintf("no %s in window %s", t.describe(), w)
	if t.Window == "" {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		others := slices.DeleteFunc(slices.Clone(s.windows), func(o x11.Window) bool { return o.ID == w.ID })
		for _, r := range d.readAll(ctx, s, others, walkOptions{hurry: true, noCells: true}) {
			if r.tree != nil {
				if found := find([]*tree{r.tree}, t.Name, t.Role); len(found) > 0 {
					return fmt.Errorf("%s; window %s has %s", missing, r.window, list(found, 3))
				}
			}
		}
	}
	listed := map[string]bool{}
	candidates := filter(everything(seen...), func(it *item) bool {
		defer func() { listed[it.ref] = true }()
		return !listed[it.ref]
	})
	if near := closest(candidates, t.Name); len(near) > 0 {
		return fmt.Errorf("%s; closest: %s", missing, list(near, 5))
	}
	if alike := filter(candidates, func(it *item) bool { return t.Role != "" && roleMatches(t.Role, it.role) }); len(alike) > 0 {
		return fmt.Errorf("%s; it has %s", missing, list(alike, 8))
	}
	return fmt.Errorf("%s; see ui_detection", missing)
}

// byPoint finds the smallest element at a point of the view.
func (d *Desktop) byPoint(ctx context.Context, s *scene, inView image.Point) (match, error) {
	view, err := s.x.View()
	if err != nil {
		return match{}, err
	}
	p, err := view.ToScreen(inView)
	if err != nil {
		return match{}, err
	}
	w, ok, err := s.x.WindowAt(p)
	if err != nil {
		return match{}, err
	}
	if !ok {
		return match{}, fmt.Errorf("there is no window at %d,%d", inView.X, inView.Y)
	}
	inPopup := w.Popup
	if inPopup {
		if w, err = s.pick(""); err != nil {
			return match{}, err
		}
	}
	t, err := d.read(ctx, s, w, walkOptions{bounds: true, pointed: &p})
	if err != nil {
		return match{}, err
	}
	best := t.root
	for it := range t.root.all() {
		if n := it.node; n.popup == inPopup && p.In(n.box.Intersect(n.clip)) && (best == t.root || area(n.box) <= area(best.node.box)) {
			best = it
		}
	}
	return match{t, best}, nil
}
