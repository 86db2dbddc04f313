package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// ErrEmptyPath is the error for a menu path without items.
var ErrEmptyPath = errors.New(`path is empty; give the menu and the item, such as ["File", "Save"]`)

// SelectMenu clicks through a path of menu items, and returns the last. The path begins in the menu
// bar, in a menu that is open, or with the button that opens one. On failure the menus are closed.
func (s *Session) SelectMenu(ctx context.Context, window string, path []string) (*Element, error) {
	if len(path) == 0 {
		return nil, ErrEmptyPath
	}
	if err := s.Input.CatchUp(ctx); err != nil {
		return nil, err
	}
	scene, err := s.Reader.Scene()
	if err != nil {
		return nil, err
	}
	w, err := scene.Pick(window)
	if err != nil {
		return nil, err
	}
	s.NoteWindow(ctx, w)
	if w.Type == desk.WholeScreen {
		return s.selectMenuOnScreen(ctx, w, path)
	}
	first, err := s.firstMenuItem(ctx, w, path[0])
	if errors.Is(err, desk.ErrNoTree) {
		return s.selectMenuInPixels(ctx, w, path)
	}
	if err != nil {
		return nil, err
	}
	last, err := s.clickThrough(ctx, s.Reader.Element(first), path[1:])
	if err != nil {
		return nil, errors.Join(err, s.CloseMenus(ctx))
	}
	return last, nil
}

func (s *Session) clickThrough(ctx context.Context, e *Element, names []string) (*Element, error) {
	for _, name := range names {
		next, err := s.nextMenuItem(ctx, e, name)
		if err != nil {
			return nil, err
		}
		e = s.Reader.Element(next)
	}
	s.noteItem(ctx, e.Item)
	return e, s.Click(ctx, e)
}

func (s *Session) readMenus(ctx context.Context, w desk.Window) (*ui.Tree, error) {
	t, err := s.Reader.ReadNow(ctx, w.ID, desk.ReadOptions{NoCells: true})
	if err != nil {
		return nil, err
	}
	return t, t.Interrupted
}

func inMenu(it *ui.Item) bool {
	if it.Name == "" || !it.Node.IsControl() {
		return false
	}
	return it.Node.Popup || strings.HasPrefix(it.Role, "menuitem") && !inMenuBar(it)
}

func inMenuBar(it *ui.Item) bool { return it.Parent != nil && it.Parent.Role == "menubar" }

func (s *Session) firstMenuItem(ctx context.Context, w desk.Window, name string) (*ui.Item, error) {
	t, err := s.readMenus(ctx, w)
	if err != nil {
		return nil, err
	}
	if open := ui.Filter(ui.Items(t), inMenu); len(open) > 0 && len(t.Popups) > 0 {
		isInBar := len(ui.Named(ui.Filter(ui.Items(t), inMenuBar), name)) > 0
		if found := ui.Named(open, name); len(found) > 0 && !isInBar {
			return found[0], nil
		}
		if err := s.CloseMenus(ctx); err != nil {
			return nil, err
		}
		if t, err = s.readMenus(ctx, w); err != nil {
			return nil, err
		}
	}
	return menuNamed(t, name)
}

// menuNamed is the entry of the menu bar, or else the button, that has a name.
func menuNamed(t *ui.Tree, name string) (*ui.Item, error) {
	bar := ui.Filter(ui.Items(t), inMenuBar)
	buttons := ui.Filter(ui.Items(t), func(it *ui.Item) bool { return it.Role == "button" && it.Name != "" })
	for _, candidates := range [][]*ui.Item{bar, buttons} {
		switch found := ui.Narrow(ui.Named(candidates, name), ui.InPage); {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return nil, fmt.Errorf("%d menus match %s: %s; click one, then give the rest of the path", len(found), ui.Quote(name, ui.MaxName), ui.List(found, 12))
		}
	}
	if len(bar) > 0 {
		return nil, noMenuItem(name, "the menu bar of "+t.Window.String(), bar)
	}
	if len(buttons) == 0 {
		return nil, fmt.Errorf("the tree of window %s has no menu bar and no buttons; if a screenshot shows a menu, use x and y, or press_keys", t.Window)
	}
	return nil, fmt.Errorf("window %s has no menu bar and no button %s; begin the path with the button that opens the menu: %s",
		t.Window, ui.Quote(name, ui.MaxName), ui.List(buttons, 15))
}

// nextMenuItem opens parent's menu, and finds an item among those that this brought up.
func (s *Session) nextMenuItem(ctx context.Context, parent *Element, name string) (*ui.Item, error) {
	if isCommand(ctx, parent) {
		return nil, fmt.Errorf("%s has no submenu; end the path with it", parent)
	}
	before := map[string]bool{}
	for _, it := range ui.Filter(ui.Items(parent.Tree), inMenu) {
		before[it.Ref] = !it.Node.Parent.Within(parent.Node)
	}
	if err := s.Click(ctx, parent); err != nil {
		return nil, err
	}
	var items, found []*ui.Item
	var opened time.Time
	clicked := time.Now()
	isNew := func(it *ui.Item) bool { return inMenu(it) && !before[it.Ref] }
	isInNewPopup := func(it *ui.Item) bool { // the parent's tree is from before the click
		return inMenu(it) && isInPopup(it, slices.DeleteFunc(slices.Clone(it.Tree.Popups), func(w desk.Window) bool {
			return slices.ContainsFunc(parent.Tree.Popups, w.Is)
		}))
	}
	_, err := until.True(ctx, EffectTimeout, func() (bool, error) {
		t, err := s.readMenus(ctx, parent.Tree.Window)
		if err != nil {
			return false, err
		}
		items = ui.Filter(ui.Items(t), isNew)
		if found = ui.Named(items, name); len(found) == 0 && time.Since(clicked) > time.Second/2 { // a tree may trail the screen
			untold, err := s.Reader.UntoldInPopups(ctx, t)
			if err != nil {
				return false, err
			}
			if untold = ui.Filter(untold, isInNewPopup); len(items) == 0 {
				items = untold
			}
			found = ui.Named(untold, name)
		}
		if len(items) == 0 {
			return false, nil
		}
		if opened.IsZero() {
			opened = time.Now()
		}
		// A menu may fill, and get its window, a moment after it opens.
		ready := len(found) > 0 && isPlaced(found[0])
		return ready || time.Since(opened) > time.Second/2, nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0:
		return found[0], nil
	case len(items) == 0:
		return nil, fmt.Errorf("%s was clicked, and opened no menu", parent)
	}
	return nil, noMenuItem(name, "menu "+ui.Quote(parent.Name, ui.MaxName), items)
}

// isPlaced reports whether a menu's item is on the screen where it says.
func isPlaced(it *ui.Item) bool {
	n := it.Node
	if n.Traits.InlineMenus || n.Traits.SubmenusInPlace && !n.Popup {
		return true
	}
	return isInPopup(it, it.Tree.Popups)
}

func isInPopup(it *ui.Item, popups []desk.Window) bool {
	return slices.ContainsFunc(popups, func(w desk.Window) bool { return desk.Centre(it.Node.Box).In(w.Client) })
}

// isCommand reports whether an item is known to open no submenu. A path that is too long must not run it.
func isCommand(ctx context.Context, e *Element) bool {
	if !e.Node.Is(desk.RoleMenuItem) {
		return e.Node.Is(desk.RoleCheckMenuItem, desk.RoleRadioMenuItem)
	}
	has, err := e.Controls().HasSubmenu(ctx, e.Node)
	return err == nil && !has
}

func noMenuItem(name, where string, items []*ui.Item) error {
	hint := ""
	if near := ui.Closest(items, name); len(near) > 0 {
		hint = "; closest: " + quoteNames(near, 1)
	}
	return fmt.Errorf("no item %s in %s%s; it has %s", ui.Quote(name, ui.MaxName), where, hint, quoteNames(items, 40))
}

// CloseMenus presses Escape for as long as that closes popups, and never when none is open: then it
// would close a dialog.
func (s *Session) CloseMenus(ctx context.Context) error {
	for {
		open, err := desk.OpenPopups(s.Windows)
		if err != nil || len(open) == 0 {
			return err
		}
		if err := s.PressKeys(ctx, "Escape"); err != nil {
			return err
		}
		fewer, err := until.True(ctx, EffectTimeout/2, func() (bool, error) {
			now, err := desk.OpenPopups(s.Windows)
			return len(now) < len(open), err
		})
		if !fewer {
			return err
		}
	}
}
