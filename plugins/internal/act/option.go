package act

import (
	"cmp"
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

// maxOptions bounds the paging through a list that has only the rows in view.
const maxOptions = 30000

// chooseInCombo picks an option by name. A box that can be typed in also takes any other text.
func (s *Session) chooseInCombo(ctx context.Context, e *Element, value string) (string, error) {
	if e.IsEditable() && e.Traits().CombosAreText {
		return s.SetText(ctx, e, value)
	}
	options, err := e.Controls().Options(ctx, e.Node)
	if err != nil && !errors.Is(err, desk.ErrUnsupported) {
		return "", e.Explain(err)
	}
	items := make([]*ui.Item, len(options))
	for i, o := range options {
		items[i] = &ui.Item{Name: o.Name, Node: &desk.Node{Role: desk.RoleMenuItem}}
	}
	found := ui.Named(items, value)
	isOption := len(found) > 0 && found[0].Name == value
	switch {
	case e.IsEditable() && !isOption:
		return s.SetText(ctx, e, value)
	case len(options) == 0:
		value, err = s.chooseByClick(ctx, e, value)
	case len(found) == 0:
		return "", NoOption(e, value, items)
	case found[0].Name == e.Value:
		return e.Value, nil
	default:
		value, err = s.chooseListed(ctx, e, options[slices.Index(items, found[0])])
	}
	if err != nil {
		return "", err
	}
	got, err := awaitChoice(ctx, e, value)
	if err != nil {
		s.releaseList(ctx, e)
	}
	return got, err
}

// releaseList serves desk.Traits.ListsKeepClicks after a choice that has failed. A click on the box closes
// its list, and does no more while a modal dialog blocks the window. Escape might close that dialog.
func (s *Session) releaseList(ctx context.Context, e *Element) {
	scene, err := s.Reader.Scene()
	if err != nil || !e.Traits().ListsKeepClicks || len(scene.ModalsOf(e.Tree.Window)) == 0 || e.Refresh(ctx) != nil {
		return
	}
	for _, p := range aims(e.Node, e.Node.Box) {
		if _, covered := s.checkWindow(e, p); covered == nil {
			_ = s.clickAt(ctx, p) // the failure is told either way
			return
		}
	}
}

func awaitChoice(ctx context.Context, e *Element, value string) (got string, err error) {
	shows := func() (bool, error) {
		now, err := e.Reread(ctx, desk.ReadOptions{NoCells: true})
		if err == nil {
			got = now.Value
		}
		return desk.Fold(got) == desk.Fold(value), err
	}
	err = Await(ctx, shows, func() error {
		return fmt.Errorf("%s did not take %s: it shows %s", e, ui.Quote(value, ui.MaxName), ui.Quote(got, ui.MaxValue))
	})
	if err != nil {
		return "", err
	}
	return got, Confirm(ctx, e, func() (string, bool, error) {
		ok, err := shows()
		return got, ok, err
	})
}

// NoOption is the error for a value that is none of the options.
func NoOption(e *Element, value string, options []*ui.Item) error {
	near := ui.Closest(options, value)
	options = append(near, ui.Filter(options, func(it *ui.Item) bool { return !slices.Contains(near, it) })...)
	const most = 20
	names := quoteNames(options, most)
	if len(options) > most {
		names += fmt.Sprintf(", and %d more", len(options)-most)
	}
	return fmt.Errorf("%s has no option %s; it has %s", e, ui.Quote(value, ui.MaxName), names)
}

func quoteNames(items []*ui.Item, most int) string {
	var names []string
	for _, it := range items[:min(len(items), most)] {
		names = append(names, ui.Quote(it.Name, 60))
	}
	return strings.Join(names, ", ")
}

// chooseListed chooses an option that the closed box has listed, and returns its name.
func (s *Session) chooseListed(ctx context.Context, e *Element, o desk.Option) (string, error) {
	switch e.Traits().Choosing {
	case desk.ChooseByClick:
		return s.chooseByClick(ctx, e, o.Name)
	case desk.ChooseByKeys:
		return o.Name, s.chooseByKeys(ctx, e, o)
	case desk.ChooseInView:
		if _, err := s.Reach(ctx, e); err != nil {
			return "", err
		}
	}
	choose := func() error { return e.Controls().Choose(ctx, e.Node, o) }
	isChosen := func() (bool, error) {
		now, err := e.Reread(ctx, desk.ReadOptions{NoCells: true})
		return err == nil && desk.Fold(now.Value) == desk.Fold(o.Name), err
	}
	switch err := s.setBesideLine(ctx, e, choose, isChosen); {
	case errors.Is(err, desk.ErrUnsupported):
		return s.chooseByClick(ctx, e, o.Name)
	case errors.Is(err, desk.ErrDisabled):
		return "", fmt.Errorf("that option of %s %w", e, err)
	default:
		return o.Name, e.Explain(err)
	}
}

// dropDown clicks a combo box, and waits for its list.
func (s *Session) dropDown(ctx context.Context, e *Element) error {
	if err := s.Click(ctx, e); err != nil {
		return err
	}
	notOpen := func() error { return fmt.Errorf("%s was clicked, and its list did not open; nothing was chosen", e) }
	return Await(ctx, func() (bool, error) { return hasOpenList(ctx, e) }, notOpen)
}

func hasOpenList(ctx context.Context, e *Element) (bool, error) {
	err := e.Refresh(ctx)
	return len(e.Tree.Popups) > 0, err
}

// chooseByKeys sends keys only to a list that is open: otherwise Return would confirm the dialog.
func (s *Session) chooseByKeys(ctx context.Context, e *Element, o desk.Option) error {
	if err := s.dropDown(ctx, e); err != nil {
		return err
	}
	if err := s.stepTo(ctx, e, o); err != nil {
		return errors.Join(err, s.CloseMenus(ctx))
	}
	if open, err := hasOpenList(ctx, e); !open || err != nil {
		return cmp.Or(err, fmt.Errorf("the list of %s closed before anything was chosen", e))
	}
	return s.PressKeys(ctx, "Return")
}

// stepTo moves the cursor of an open list. Keys skip separators and disabled options, which are
// not told, so it may have to come back.
func (s *Session) stepTo(ctx context.Context, e *Element, o desk.Option) error {
	keys := "Home" + strings.Repeat(" Down", o.Index)
	for range o.Index + 1 {
		if err := s.PressKeys(ctx, keys); err != nil {
			return err
		}
		options, err := e.Controls().Options(ctx, e.Node)
		if err != nil {
			return e.Explain(err)
		}
		at := slices.IndexFunc(options, func(each desk.Option) bool { return each.Current })
		if at >= 0 && options[at].Index == o.Index {
			return nil
		}
		if keys = "Up"; at < 0 || options[at].Index < o.Index {
			break
		}
	}
	return fmt.Errorf("the option %s of %s %w", ui.Quote(o.Name, ui.MaxName), e, desk.ErrDisabled)
}

// chooseByClick opens the list and clicks the option, whose own name it returns.
func (s *Session) chooseByClick(ctx context.Context, e *Element, value string) (string, error) {
	if err := s.Click(ctx, e); err != nil {
		return "", err
	}
	list := &openList{session: s, combo: e, want: value}
	err := list.search(ctx)
	switch {
	case err != nil:
	case list.found != nil:
		if err = s.Click(ctx, s.Reader.Element(list.found)); err == nil {
			return list.found.Name, nil
		}
	case len(list.seen) > 0:
		err = NoOption(e, value, list.seen)
	default:
		err = fmt.Errorf("%s does not tell its options; click it and use screenshot", e)
	}
	return "", errors.Join(err, s.CloseMenus(ctx))
}

// An openList is the search for an option in a combo box that was clicked.
type openList struct {
	session *Session
	combo   *Element
	want    string

	seen  []*ui.Item
	found *ui.Item
}

func (l *openList) search(ctx context.Context) error {
	look := func() (bool, error) { return l.look(ctx) }
	opened, err := until.True(ctx, EffectTimeout, look)
	if !opened || !l.combo.Traits().LazyLists {
		return err
	}
	// The first key may just move the focus within the rows in view.
	for _, key := range []string{"Home", "Page_Down"} {
		for idle := 0; idle < 2 && l.found == nil && len(l.seen) < maxOptions; {
			if err := l.session.PressKeys(ctx, key); err != nil {
				return err
			}
			moved, err := until.True(ctx, time.Second/2, look)
			if err != nil {
				return err
			}
			if idle++; moved {
				idle = 0
			}
		}
	}
	return nil
}

// look reports whether the list shows the option, or has filled with some that it did not show before.
func (l *openList) look(ctx context.Context) (bool, error) {
	t, err := l.session.Reader.ReadNow(ctx, l.combo.Tree.Window.ID, desk.ReadOptions{Offscreen: true, NoCells: true})
	if err != nil {
		return false, err
	}
	shown := ui.Filter(ui.Items(t), isOpenOption)
	fresh := ui.Filter(shown, func(it *ui.Item) bool {
		return !slices.ContainsFunc(l.seen, func(old *ui.Item) bool { return old.Name == it.Name })
	})
	l.seen = append(l.seen, fresh...)
	if found := ui.Named(shown, l.want); len(found) > 0 {
		l.found = found[0]
		return true, nil
	}
	return len(fresh) > 0 && !l.combo.Traits().InlineMenus, nil
}

func isOpenOption(it *ui.Item) bool {
	inPopup := it.Node.Popup && it.Entry == nil
	inline := it.Role == "option" && it.Node.Traits.InlineMenus
	return it.Name != "" && (inPopup || inline)
}

// chooseInList selects the row, tab or radio button that has a name.
func (s *Session) chooseInList(ctx context.Context, e *Element, value string) (string, error) {
	if e.Node.States.Has(desk.Multiselectable) && e.Role == "listbox" && e.Traits().Scripted {
		return s.chooseSeveral(ctx, e, value)
	}
	found, err := findInList(ctx, e, value)
	if err != nil {
		return "", err
	}
	choice := s.Reader.Element(found)
	chosen := func() (bool, error) {
		err := choice.Refresh(ctx)
		n := choice.Node
		inSelectedRow := n.Parent.Is(desk.RoleTableRow, desk.RoleTableCell) && n.Parent.States.Has(desk.Selected)
		return inSelectedRow || n.States.Has(desk.Selected) || n.IsChecked(), err
	}
	if ok, err := chosen(); ok || err != nil {
		return choice.Name, err
	}
	if err := s.Click(ctx, choice); err != nil {
		return "", err
	}
	if err := Await(ctx, chosen, func() error { return fmt.Errorf("%s was clicked, and is not selected", choice) }); err != nil {
		return "", err
	}
	return choice.Name, Confirm(ctx, choice, func() (string, bool, error) {
		ok, err := chosen()
		return "not selected", ok, err
	})
}

// findInList looks at what is in view, and only then at what is not.
func findInList(ctx context.Context, e *Element, value string) (*ui.Item, error) {
	var most []*ui.Item
	for _, offscreen := range []bool{false, true} {
		list, err := e.Reread(ctx, desk.ReadOptions{Offscreen: offscreen, Search: value})
		if err != nil {
			return nil, err
		}
		options := ui.Filter(slices.Collect(list.All()), func(it *ui.Item) bool {
			return it.Name != "" && it.Is("option", "listitem", "cell", "treeitem", "tab", "radio")
		})
		switch found := ui.Named(options, value); {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return nil, fmt.Errorf("%d options of %s match: %s; click one by its ref", len(found), e, ui.List(found, 12))
		case len(options) > len(most):
			most = options
		}
	}
	if len(most) == 0 {
		return nil, NoValue(e)
	}
	return nil, NoOption(e, value, most)
}
