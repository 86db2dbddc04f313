package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// option is one choice of a combo box, read while its list is closed.
type option struct {
	path    string
	index   int
	grouped bool
}

// chooseInCombo picks an option by name. A box that can be typed in also takes any other text.
func (e *Element) chooseInCombo(ctx context.Context, value string) (string, error) {
	if e.item.node.web && e.Editable {
		return e.setText(ctx, value, false)
	}
	names, options, err := e.closedOptions(ctx)
	if err != nil {
		return "", err
	}
	found := named(names, value)
	switch {
	case e.Editable && (len(found) == 0 || found[0].item.name != value || e.Toolkit == Qt):
		return e.setText(ctx, value, false)
	case len(found) == 0 && len(names) > 0:
		return "", e.noOption(value, names)
	case len(found) > 0:
		value = found[0].item.name
		if e.item.value == value {
			return value, nil
		}
		err = e.selectClosed(ctx, options[slices.Index(names, found[0])])
	}
	if len(found) == 0 || errors.Is(err, ErrUnsupported) {
		value, err = e.selectOpen(ctx, value)
	}
	if err != nil {
		return "", err
	}
	var got string
	ok, err := poll(ctx, effectTimeout, func() (bool, error) {
		m, err := e.reread(ctx, walkOptions{noCells: true})
		if err == nil {
			got = m.item.value
		}
		return fold(got) == fold(value), err
	})
	if err == nil && !ok {
		err = fmt.Errorf("%s did not take %s: it shows %s", e, quote(value, maxName), quote(got, maxValue))
	}
	return got, err
}

func (e *Element) noOption(value string, options []match) error {
	if near := closest(options, value); len(near) > 0 {
		options = append(near, slices.DeleteFunc(slices.Clone(options), func(m match) bool { return slices.Contains(near, m) })...)
	}
	const most = 20
	var names []string
	for _, m := range options[:min(len(options), most)] {
		names = append(names, quote(m.item.name, 60))
	}
	if len(options) > most {
		names = append(names, fmt.Sprintf("and %d more", len(options)-most))
	}
	return fmt.Errorf("%s has no option %s; it has %s", e, quote(value, maxName), strings.Join(names, ", "))
}

// closedOptions lists the options where the toolkit tells them without the list being opened.
func (e *Element) closedOptions(ctx context.Context) (names []match, options []option, err error) {
	err = e.with(ctx, func(q *atspi.Batch) error {
		var look func(path string, index, depth int)
		look = func(path string, index, depth int) {
			atspi.Ask(q, path, atspi.GetRole(), func(role atspi.Role) {
				if n := (&node{role: role}); depth > 1 && n.is(atspi.RoleMenuItem, atspi.RoleListItem) {
					atspi.Ask(q, path, atspi.Name(), func(name string) {
						names = append(names, match{e.tree, &item{node: n, name: strings.TrimSpace(name)}})
						options = append(options, option{path, index, depth > 2})
					})
				} else if depth == 0 || n.is(atspi.RoleMenu, atspi.RoleList, atspi.RolePanel) && depth < 3 {
					atspi.Ask(q, path, atspi.Children(), func(children []atspi.Object) {
						for i, child := range children {
							look(child.Path, i, depth+1)
						}
					})
				}
			})
		}
		look(e.item.node.path, 0, 0)
		return q.Wait()
	})
	return names, options, err
}

func (e *Element) selectClosed(ctx context.Context, o option) error {
	switch e.Toolkit {
	case GTK3, Office:
		return e.tell(ctx, e.item.node.path, atspi.SelectChild(o.index))
	case Chromium:
		if _, err := e.Reach(ctx); err != nil {
			return err
		}
		if states, err := get(ctx, e, o.path, atspi.GetStates()); err == nil && !states.Has(atspi.Enabled) {
			return fmt.Errorf("that option of %s is disabled", e)
		}
		if o.grouped {
			return ErrUnsupported // the former choice would still say that it is selected
		}
		return e.do(ctx, o.path, "select")
	case Qt:
		// Keys reach an option that its open list has scrolled out of view.
		if err := e.click(ctx); err != nil {
			return err
		}
		if _, err := poll(ctx, effectTimeout, func() (bool, error) { return len(e.tree.popups) > 0, e.refresh(ctx) }); err != nil {
			return err
		}
		return e.d.hands.Press(ctx, "Home "+strings.Repeat("Down ", o.index)+"Return")
	}
	return ErrUnsupported
}

// selectOpen opens the list and clicks the option, whose own name it returns.
func (e *Element) selectOpen(ctx context.Context, value string) (string, error) {
	if err := e.click(ctx); err != nil {
		return "", err
	}
	var options, found []match
	// look reports whether the list shows options that it did not show before.
	look := func() (bool, error) {
		s, err := e.d.scene()
		if err != nil {
			return false, err
		}
		t, err := e.d.read(ctx, s, e.tree.window, walkOptions{offscreen: true, noCells: true})
		if err != nil {
			return false, err
		}
		shown := filter(everything(t), func(it *item) bool {
			return it.name != "" && (it.node.popup && it.entry == nil || it.role == "option" && it.node.web)
		})
		fresh := filter(shown, func(it *item) bool {
			return !slices.ContainsFunc(options, func(m match) bool { return m.item.name == it.name })
		})
		found, options = named(shown, value), append(options, fresh...)
		return len(found) > 0 || len(fresh) > 0 && !e.item.node.web, nil
	}
	more, err := poll(ctx, effectTimeout, look)
	if e.Toolkit == GTK4 {
		// Its lists have only the rows in view. The first key may just move the focus within those.
		for _, key := range []string{"Home", "Page_Down"} {
			for idle := 0; more && err == nil && len(found) == 0 && idle < 2 && len(options) < maxNodes; idle++ {
				var moved bool
				if err = e.d.hands.Press(ctx, key); err == nil {
					moved, err = poll(ctx, time.Second/2, look)
				}
				if moved {
					idle = -1
				}
			}
		}
	}
	if err == nil && len(found) > 0 {
		if err = e.d.element(found[0]).click(ctx); err == nil {
			return found[0].item.name, nil
		}
	} else if err == nil && len(options) > 0 {
		err = e.noOption(value, options)
	} else if err == nil {
		err = fmt.Errorf("%s does not tell its options; click it and use screenshot", e)
	}
	return "", errors.Join(err, e.d.closeMenus(ctx))
}

// chooseInList selects the row, tab or radio button that has a name.
func (e *Element) chooseInList(ctx context.Context, value string) (string, error) {
	var options, found []match
	for _, offscreen := range []bool{false, true} {
		m, err := e.reread(ctx, walkOptions{offscreen: offscreen, want: value})
		if err != nil {
			return "", err
		}
		var below []match
		for it := range m.item.all() {
			if it.name != "" && oneOf(it.role, "option", "listitem", "cell", "treeitem", "tab", "radio") {
				below = append(below, match{m.tree, it})
			}
		}
		if found = named(below, value); len(options) < len(below) {
			options = below
		}
		if len(found) > 0 {
			break
		}
	}
	switch {
	case len(options) == 0:
		return "", fmt.Errorf("%s has no value to set; use click or type_text", e)
	case len(found) == 0:
		return "", e.noOption(value, options)
	case len(found) > 1:
		return "", fmt.Errorf("%d options of %s match: %s; click one by its ref", len(found), e, list(found, 12))
	}
	choice := e.d.element(found[0])
	chosen := func() (bool, error) {
		err := choice.refresh(ctx)
		n := choice.item.node
		return e.tree.selected(n) || isChecked(n) || n.parent.is(atspi.RoleTableRow, atspi.RoleTableCell) && e.tree.selected(n.parent), err
	}
	ok, err := chosen()
	if err == nil && !ok {
		if err = choice.click(ctx); err == nil {
			ok, err = poll(ctx, effectTimeout, chosen)
		}
	}
	if err == nil && !ok {
		err = fmt.Errorf("%s was clicked, and is not selected", choice)
	}
	return choice.Name, err
}
