package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// chooseSeveral selects, in a list that takes several, the options that a value names and no others.
func (s *Session) chooseSeveral(ctx context.Context, e *Element, value string) (string, error) {
	readOptions := func() ([]*ui.Item, error) {
		list, err := e.Reread(ctx, desk.ReadOptions{Offscreen: true})
		if err != nil {
			return nil, err
		}
		return ui.Filter(slices.Collect(list.All()), func(it *ui.Item) bool { return it.Role == "option" }), nil
	}
	options, err := readOptions()
	if err != nil {
		return "", err
	}
	wanted, err := namedOptions(e, options, value)
	if err != nil {
		return "", err
	}
	for _, option := range options {
		if isSelected(option) != slices.Contains(wanted, option) {
			if err := s.toggleOption(ctx, s.Reader.Element(option)); err != nil {
				return "", err
			}
		}
	}
	var shows string
	holds := func() (string, bool, error) {
		now, err := readOptions()
		shows = joinNames(ui.Filter(now, isSelected))
		return shows, shows == joinNames(wanted), err
	}
	taken := func() (bool, error) {
		_, ok, err := holds()
		return ok, err
	}
	if err := Await(ctx, taken, func() error { return fmt.Errorf("%s has %s selected", e, ui.Quote(shows, ui.MaxValue)) }); err != nil {
		return "", err
	}
	return shows, Confirm(ctx, e, holds)
}

func isSelected(it *ui.Item) bool { return it.Node.States.Has(desk.Selected | desk.Checked) }

func joinNames(items []*ui.Item) string {
	var names []string
	for _, it := range items {
		names = append(names, it.Name)
	}
	return strings.Join(names, ", ")
}

// namedOptions takes value for one name, or else for several with line breaks or commas between. It keeps the list's order.
func namedOptions(e *Element, options []*ui.Item, value string) ([]*ui.Item, error) {
	if found := ui.Named(options, value); len(found) > 0 {
		return found[:1], nil
	}
	separator := ','
	if strings.Contains(value, "\n") {
		separator = '\n'
	}
	var wanted []*ui.Item
	for _, name := range strings.FieldsFunc(value, func(r rune) bool { return r == separator }) {
		found := ui.Named(options, name)
		if len(found) == 0 {
			return nil, NoOption(e, strings.TrimSpace(name), options)
		}
		wanted = append(wanted, found[0])
	}
	return ui.Filter(options, func(it *ui.Item) bool { return slices.Contains(wanted, it) }), nil
}

func (s *Session) toggleOption(ctx context.Context, option *Element) error {
	p, err := s.Reach(ctx, option)
	if errors.Is(err, errNoPoint) { // a browser may be slow to tell how far its own list has scrolled
		return option.Explain(option.Controls().Activate(ctx, option.Node))
	} else if err != nil {
		return err
	}
	ctrl, _ := desk.ParseModifiers([]string{"ctrl"})
	return s.Input.Hold(ctx, ctrl, func() error { return s.ClickPoint(p, desk.Left, 1) })
}
