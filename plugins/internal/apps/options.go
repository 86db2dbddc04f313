package apps

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

const (
	// steadyTime is how long a list must stay the same before an option in it is clicked.
	steadyTime = 120 * time.Millisecond
	// leastOption is the height in pixels below which an option is taken to be growing, however long a busy browser says the same.
	leastOption = 8
	// fillTime is how long a list must stay the same before it is taken to be complete.
	fillTime = 600 * time.Millisecond
	// fetchTime is fillTime for a list that may be fetched for what was typed.
	fetchTime = 2 * time.Second
	// scanTime bounds the scrolling through a list that has only the rows in view.
	scanTime = 25 * time.Second
)

// An optionList is the list of a drop-down that is being opened. It is told by what has come
// up, since pages differ in how they tie it to its field, and some draw options as plain text.
type optionList struct {
	*dropDown
	old     map[string]bool // what showed before, by key
	wasOpen bool

	shown []*ui.Item // at the last look
	seen  []*ui.Item // at any
	cut   bool       // its end was not reached
}

func key(it *ui.Item) string { return it.Node.ID + " " + it.Name }

func newOptionList(d *dropDown, before *ui.Tree) *optionList {
	l := &optionList{dropDown: d, old: map[string]bool{}, wasOpen: d.Node.States.Has(desk.Expanded)}
	for it := range before.Root.All() {
		l.old[key(it)] = true
	}
	return l
}

// isBeside reports whether a box is where a list of the drop-down would be.
func (l *optionList) isBeside(box image.Rectangle) bool {
	const reach, indent = 600, 80
	return box.Overlaps(image.Rect(l.face.Min.X-indent, l.face.Min.Y-reach, l.face.Max.X+indent, l.face.Max.Y+reach))
}

func hasOptionRole(it *ui.Item) bool {
	return it.Is("option", "treeitem", "menuitem", "menuitemradio", "menuitemcheckbox")
}

// optionsAmong prefers what calls itself an option to plain text.
func (l *optionList) optionsAmong(items []*ui.Item) []*ui.Item {
	items = ui.Filter(items, func(it *ui.Item) bool { return it.Name != "" && it.Node.Traits.Scripted })
	isNew := func(it *ui.Item) bool { return !l.old[key(it)] }
	for _, fits := range []func(*ui.Item) bool{
		func(it *ui.Item) bool { return hasOptionRole(it) && isNew(it) },
		func(it *ui.Item) bool { return hasOptionRole(it) && l.wasOpen && l.isBeside(it.Node.Box) },
		func(it *ui.Item) bool {
			isPlain := it.Is("text", "listitem", "cell") && !isAnnouncement(it.Node)
			isOffFace := !desk.Centre(it.Node.Box).In(l.face) && (it.Node.Offscreen || l.isBeside(it.Node.Box))
			return isPlain && isOffFace && (isNew(it) || l.wasOpen)
		},
	} {
		if found := ui.Filter(items, fits); len(found) > 0 {
			return found
		}
	}
	return nil
}

// look reads what the list shows, and reports whether that has changed.
func (l *optionList) look(ctx context.Context) (changed bool, err error) {
	t, err := l.session.Reader.ReadNow(ctx, l.Tree.Window.ID, desk.ReadOptions{Boxes: true})
	if err != nil {
		return false, err
	}
	shown := l.optionsAmong(ui.Items(t))
	changed = !slices.EqualFunc(shown, l.shown, func(a, b *ui.Item) bool { return key(a) == key(b) && a.Node.Box == b.Node.Box })
	l.shown = shown
	l.note(shown)
	return changed, nil
}

func (l *optionList) note(options []*ui.Item) {
	for _, it := range options {
		if !slices.ContainsFunc(l.seen, func(old *ui.Item) bool { return old.Name == it.Name }) {
			l.seen = append(l.seen, it)
		}
	}
}

// isOpen reports whether an option that was in the list still shows.
func (l *optionList) isOpen(ctx context.Context) (bool, error) {
	seen := l.seen
	_, err := l.look(ctx)
	l.seen = seen
	return slices.ContainsFunc(l.shown, func(it *ui.Item) bool {
		return slices.ContainsFunc(seen, func(old *ui.Item) bool { return key(old) == key(it) })
	}), err
}

func (l *optionList) named(options []*ui.Item) *ui.Item {
	if found := ui.Named(options, l.value); len(found) > 0 {
		return found[0]
	}
	return nil
}

// watch looks until the list is steady and shows the option, or has stayed the same for patience.
func (l *optionList) watch(ctx context.Context, patience func() time.Duration) (found *ui.Item, err error) {
	since := time.Now()
	_, err = until.True(ctx, 2*act.EffectTimeout, func() (bool, error) {
		asked := time.Now()
		changed, err := l.look(ctx)
		if changed {
			since = time.Now()
		}
		if found = l.named(l.shown); found != nil {
			if isUnfolding := found.Node.Box.Dy() < leastOption; isUnfolding {
				return asked.Sub(since) > fetchTime, err
			}
			return asked.Sub(since) > steadyTime, err
		}
		return asked.Sub(since) > patience(), err
	})
	return found, err
}

// search returns nil if the list has no such option.
func (l *optionList) search(ctx context.Context) (*ui.Item, error) {
	found, err := l.watch(ctx, func() time.Duration {
		switch {
		case l.IsEditable():
			return fetchTime
		case len(l.shown) == 0:
			return act.EffectTimeout
		}
		return fillTime
	})
	if l.IsEditable() {
		l.seen = slices.Clone(l.shown) // not what was offered for the first letters
	}
	if found != nil || err != nil || len(l.shown) < 2 {
		return found, err
	}
	if found, err = l.searchOutOfView(ctx); found != nil || err != nil {
		return found, err
	}
	return l.scan(ctx)
}

// click clicks an option that search has found, or the one of that name that has taken its place.
func (l *optionList) click(ctx context.Context, option *ui.Item) error {
	first := true
	return l.session.ClickAnew(ctx, func() (_ *act.Element, err error) {
		if !first {
			option, err = l.search(ctx)
		}
		switch first = false; {
		case err != nil:
			return nil, err
		case option == nil:
			return nil, l.noOption()
		}
		return l.session.Reader.Element(option), nil
	})
}

// container is the least that holds all the options that show.
func (l *optionList) container() *desk.Node {
	n := l.shown[0].Node
	if list := n.Closest(desk.RoleListBox, desk.RoleTree, desk.RoleMenu); list != nil {
		return list
	}
	for !l.shown[len(l.shown)-1].Node.Within(n) {
		n = n.Parent
	}
	return n
}

func (l *optionList) searchOutOfView(ctx context.Context) (*ui.Item, error) {
	n := l.container()
	if !hasOptionRole(l.shown[0]) {
		return nil, nil // plain text is told from the rest of the page only where it shows
	}
	whole, err := l.session.Reader.Element(&ui.Item{Tree: l.shown[0].Tree, Node: n, Ref: n.Ref}).Reread(ctx, desk.ReadOptions{Offscreen: true})
	if errors.Is(err, desk.ErrStale) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	options := ui.Filter(slices.Collect(whole.All()), hasOptionRole)
	l.note(options)
	return l.named(options), nil
}

// scan turns the wheel over the list, down to its end and then up to its start.
func (l *optionList) scan(ctx context.Context) (*ui.Item, error) {
	const notch, fewest = 130, 5 // the most pixels that one notch scrolls; a shorter list has no more rows
	if len(l.shown) < fewest {
		return nil, nil
	}
	deadline := time.Now().Add(scanTime)
	for _, direction := range []int{1, -1} {
		for len(l.shown) > 0 {
			if l.cut = time.Now().After(deadline); l.cut {
				return nil, nil
			}
			first, middle, last := l.shown[0], l.shown[len(l.shown)/2], l.shown[len(l.shown)-1]
			notches := max(1, (last.Node.Box.Max.Y-first.Node.Box.Min.Y)/notch)
			if err := l.session.Input.Wheel(desk.Centre(middle.Node.Box), 0, direction*notches); err != nil {
				return nil, err
			}
			atEnd := func() bool {
				return len(l.shown) == 0 || l.shown[0].Name == first.Name && l.shown[len(l.shown)-1].Name == last.Name
			}
			found, err := l.watch(ctx, func() time.Duration {
				if atEnd() {
					return fillTime
				}
				return 0
			})
			if found != nil || err != nil {
				return found, err
			}
			if atEnd() {
				break
			}
		}
	}
	return nil, nil
}

func (l *optionList) noOption() error {
	value := ui.Quote(l.value, ui.MaxName)
	switch {
	case l.cut:
		return fmt.Errorf("%s has no option %s among the first %d, and the rest were not searched; click it and scroll", l, value, len(l.seen))
	case len(l.seen) > 0:
		return act.NoOption(l.Element, l.value, l.seen)
	case l.IsEditable():
		return fmt.Errorf("%s offers no option for %s, and does not keep the text", l, value)
	}
	return fmt.Errorf("%s was clicked, and shows no options; use screenshot", l)
}
