package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// SelectMenu clicks through a path of menu items, and returns the last. The path begins in the menu
// bar, in a menu that is open, or with the button that opens one. On failure the menus are closed.
func (d *Desktop) SelectMenu(ctx context.Context, window string, path []string) (*Element, error) {
	if len(path) == 0 {
		return nil, errors.New(`path is empty; give the items in order, such as ["File", "Save"]`)
	}
	s, err := d.scene()
	if err != nil {
		return nil, err
	}
	w, err := s.pick(window)
	if err != nil {
		return nil, err
	}
	e, err := d.firstMenuItem(ctx, w, path[0])
	if err != nil {
		return nil, err
	}
	for _, name := range path[1:] {
		if e, err = d.nextMenuItem(ctx, w, e, name); err != nil {
			break
		}
	}
	if err == nil {
		err = e.click(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, d.closeMenus(ctx))
	}
	return e, nil
}

func (d *Desktop) readMenus(ctx context.Context, w x11.Window) (*tree, error) {
	s, err := d.scene()
	if err != nil {
		return nil, err
	}
	if w, err = s.x.Window(w.ID); err != nil {
		return nil, err
	}
	t, err := d.read(ctx, s, w, walkOptions{noCells: true})
	if err == nil {
		err = t.partial
	}
	return t, err
}

func inMenu(it *item) bool {
	return it.name != "" && isControl(it.node) && (it.node.popup || strings.HasPrefix(it.role, "menuitem") && !inMenuBar(it))
}

func inMenuBar(it *item) bool { return it.parent != nil && it.parent.role == "menubar" }

func (d *Desktop) firstMenuItem(ctx context.Context, w x11.Window, name string) (*Element, error) {
	t, err := d.readMenus(ctx, w)
	if err != nil {
		return nil, err
	}
	all := everything(t)
	if open := filter(all, inMenu); len(open) > 0 && len(t.popups) > 0 {
		if found := named(open, name); len(found) > 0 && len(named(filter(all, inMenuBar), name)) == 0 {
			return d.element(found[0]), nil
		}
		if err := d.closeMenus(ctx); err != nil {
			return nil, err
		}
		if t, err = d.readMenus(ctx, w); err != nil {
			return nil, err
		}
		all = everything(t)
	}
	bar, buttons := filter(all, inMenuBar), filter(all, func(it *item) bool { return it.role == "button" && it.name != "" })
	for _, candidates := range [][]match{bar, buttons} {
		if found := named(candidates, name); len(found) == 1 {
			return d.element(found[0]), nil
		} else if len(found) > 1 {
			return nil, fmt.Errorf("%d menus match %s: %s; click one, then give the rest of the path", len(found), quote(name, maxName), list(found, 12))
		}
	}
	if len(bar) > 0 {
		return nil, noMenuItem(name, "the menu bar of "+w.String(), bar)
	}
	return nil, fmt.Errorf("window %s has no menu bar and no button %s; begin the path with the button that opens the menu: %s",
		w, quote(name, maxName), list(buttons, 15))
}

// nextMenuItem opens parent's menu, and finds an item among those that this brought up.
func (d *Desktop) nextMenuItem(ctx context.Context, w x11.Window, parent *Element, name string) (*Element, error) {
	before := map[string]bool{}
	for _, m := range filter(everything(parent.tree), inMenu) {
		before[m.item.ref] = !slices.Contains(m.item.node.parent.lineage(), parent.item.node)
	}
	if leaf := parent.item.node; leaf.is(atspi.RoleCheckMenuItem, atspi.RoleRadioMenuItem) || leaf.is(atspi.RoleMenuItem) && !parent.opensMenu(ctx) {
		return nil, fmt.Errorf("%s has no submenu; end the path with it", parent)
	}
	if err := parent.click(ctx); err != nil {
		return nil, err
	}
	var items, found []match
	var opened time.Time
	_, err := poll(ctx, effectTimeout, func() (bool, error) {
		t, err := d.readMenus(ctx, w)
		if err != nil {
			return false, err
		}
		items = filter(everything(t), func(it *item) bool { return inMenu(it) && !before[it.ref] })
		if found = named(items, name); len(items) > 0 && opened.IsZero() {
			opened = time.Now()
		}
		// A menu may fill, and get its window, a moment after it opens.
		placed := len(found) > 0 && (found[0].item.node.web || t.popupAt(found[0].item.node) || t.toolkit == GTK3 && !found[0].item.node.popup)
		return placed || len(items) > 0 && time.Since(opened) > time.Second/2, nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0:
		return d.element(found[0]), nil
	case len(items) == 0:
		return nil, fmt.Errorf("%s was clicked, and opened no menu", parent)
	}
	return nil, noMenuItem(name, "menu "+quote(parent.Name, maxName), items)
}

func (t *tree) popupAt(n *node) bool {
	return slices.ContainsFunc(t.popups, func(w x11.Window) bool { return centre(n.box).In(w.Client) })
}

// opensMenu tells a submenu's item from a command, which a path that is too long must not run.
func (e *Element) opensMenu(ctx context.Context) bool {
	n := e.item.node
	if e.Toolkit == GTK4 || n.states.Has(atspi.HasPopup|atspi.Expandable) {
		return true // GTK 4.8 does not tell
	}
	count, err := get(ctx, e, n.path, atspi.ChildCount())
	return err != nil || count > 0
}

func noMenuItem(name, where string, items []match) error {
	var names []string
	for _, m := range items[:min(len(items), 40)] {
		names = append(names, quote(m.item.name, 60))
	}
	hint := ""
	if near := closest(items, name); len(near) > 0 {
		hint = "; closest: " + quote(near[0].item.name, 60)
	}
	return fmt.Errorf("no item %s in %s%s; it has %s", quote(name, maxName), where, hint, strings.Join(names, ", "))
}

// closeMenus presses Escape for as long as that closes popups, and never when none is open: then it
// would close a dialog.
func (d *Desktop) closeMenus(ctx context.Context) error {
	x, err := d.display.Conn()
	if err != nil {
		return err
	}
	for {
		open, err := openPopups(x)
		if err != nil || len(open) == 0 {
			return err
		}
		if err := d.hands.Press(ctx, "Escape"); err != nil {
			return err
		}
		fewer, err := poll(ctx, effectTimeout/2, func() (bool, error) {
			now, err := openPopups(x)
			return len(now) < len(open), err
		})
		if !fewer {
			return err
		}
	}
}
