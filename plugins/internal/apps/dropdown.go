package apps

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// dropDownDriver chooses in a drop-down that a page's script builds. Text in such a field is no choice
// yet, its list may be anywhere in the page, and its value may show beside the field and not in it.
func dropDownDriver() act.Driver {
	return act.Driver{Handles: func(e *act.Element) bool { return e.OffersChoices() }, SetValue: choose}
}

// A dropDown is one attempt to choose.
type dropDown struct {
	session *act.Session
	*act.Element
	value string

	face   image.Rectangle // where it is drawn while it is closed
	showed []string        // what it said there before
}

func choose(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	if e.IsEditable() && (value == "" || strings.Contains(value, "\n")) {
		return s.SetText(ctx, e, value)
	}
	d := &dropDown{session: s, Element: e, value: value}
	if _, err := s.Reach(ctx, e); err != nil {
		return "", err
	}
	before, err := d.find(ctx)
	if err != nil {
		return "", err
	}
	d.face, d.showed = faceOf(before.Node).Box, faceTexts(before)
	if isTyped := e.IsEditable() && sameText(before.Value, value); !isTyped && containsText(d.showed, value) {
		return value, nil // a second click would take it out of a list of several
	}
	list := newOptionList(d, before.Tree)
	if err := d.open(ctx); err != nil {
		return "", err
	}
	option, err := list.search(ctx)
	switch {
	case err != nil:
		return "", err
	case option == nil && e.IsEditable():
		return d.keepText(ctx, list)
	case option == nil:
		return "", errors.Join(list.noOption(), d.close(ctx, list))
	case option.Node.IsDisabled():
		return "", errors.Join(fmt.Errorf("that option of %s %w", e, desk.ErrDisabled), d.close(ctx, list))
	}
	return d.pick(ctx, list, option)
}

func (d *dropDown) open(ctx context.Context) error {
	switch {
	case d.IsEditable():
		return d.session.Retype(ctx, d.Element, d.value)
	case d.Node.States.Has(desk.Expanded):
		return nil
	}
	return d.session.Click(ctx, d.Element)
}

// find reads the drop-down again. A list that hides the rest of the page from screen readers has the
// browser make new objects for it afterwards, so it may have to be found by its name and place.
func (d *dropDown) find(ctx context.Context) (*ui.Item, error) {
	it, err := d.Reread(ctx, desk.ReadOptions{Boxes: true})
	if !errors.Is(err, desk.ErrStale) {
		return it, err
	}
	t, readErr := d.session.Reader.ReadNow(ctx, d.Tree.Window.ID, desk.ReadOptions{Boxes: true})
	if readErr != nil {
		return nil, readErr
	}
	same := ui.Filter(ui.Items(t), func(it *ui.Item) bool {
		return it.Role == d.Role && it.OffersChoices() && (it.Name == d.Name || it.Role == "button")
	})
	if len(same) > 1 || d.Role == "button" {
		same = ui.Filter(same, func(it *ui.Item) bool { return faceOf(it.Node).Box.Overlaps(d.face) })
	}
	if len(same) != 1 {
		return nil, err
	}
	d.Element = d.session.Reader.Element(same[0])
	return same[0], nil
}

// faceOf is the most around a field that is still that field to the eye.
func faceOf(field *desk.Node) *desk.Node {
	const tallest = 100 // a few lines of chosen tags
	face := field
	for above := field.Parent; above.Traits.Scripted && above.Box.Dy() <= tallest; above = above.Parent {
		if above.Find(func(n *desk.Node) bool { return n.IsField() && !n.Within(field) && !n.Is(desk.RoleListBox) }) != nil {
			break
		}
		face = above
	}
	return face
}

// faceTexts is the value of a drop-down, and the texts and tags that are drawn on it.
func faceTexts(combo *ui.Item) []string {
	face, texts := faceOf(combo.Node), []string{combo.Value}
	if combo.Role == "button" { // whose name is its value, with or without its label
		for _, label := range combo.Aliases {
			texts = append(texts, strings.TrimSpace(strings.Replace(combo.Name, label, "", 1)))
		}
		texts = append(texts, combo.Name)
	}
	for it := range combo.Tree.Root.All() {
		isDrawn := it.Node.Within(face) && desk.Centre(it.Node.Box).In(face.Box) && !isAnnouncement(it.Node)
		if isDrawn && it.Is("text", "group", "button", "listitem") && it.Name != combo.Name {
			texts = append(texts, it.Name)
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// isAnnouncement reports whether n is said to screen readers, as "Pear, selected" is.
func isAnnouncement(n *desk.Node) bool {
	return n.Closest(desk.RoleLog, desk.RoleStatusBar, desk.RoleNotification, desk.RoleAlert) != nil
}

func sameText(a, b string) bool { return desk.Fold(a) == desk.Fold(b) }

func containsText(texts []string, text string) bool {
	return slices.ContainsFunc(texts, func(each string) bool { return sameText(each, text) })
}

// pick clicks an option, and waits until the drop-down shows it.
func (d *dropDown) pick(ctx context.Context, list *optionList, option *ui.Item) (string, error) {
	isAmongSeveral := func(n *desk.Node) bool {
		box := n.Closest(desk.RoleListBox)
		return box != nil && box.States.Has(desk.Multiselectable) && n.States.Has(desk.Selected)
	}
	wasChosen := isAmongSeveral(option.Node) && slices.ContainsFunc(d.showed, func(text string) bool { return containsText(strings.Split(text, ","), option.Name) })
	if !wasChosen {
		if err := list.click(ctx, option); err != nil {
			return "", errors.Join(err, d.close(ctx, list))
		}
	}
	if err := d.close(ctx, list); err != nil {
		return "", err
	}
	var shows []string
	holds := func() (string, bool, error) {
		it, err := d.find(ctx)
		if err != nil {
			return "", false, err
		}
		if shows = faceTexts(it); len(shows) == 0 { // as all does that a dialog has just hidden
			if err := d.RefreshShown(ctx); err != nil {
				return "", false, err
			}
		}
		text, ok := d.showsOption(shows, option, wasChosen)
		return text, ok, nil
	}
	var text string
	var lastErr error
	ok, err := until.True(ctx, act.EffectTimeout, func() (ok bool, _ error) {
		if text, ok, lastErr = holds(); errors.Is(lastErr, desk.ErrStale) {
			return false, nil // the list may still hide it
		}
		return ok, lastErr
	})
	switch {
	case err != nil:
		return "", err
	case lastErr != nil:
		return "", act.Unverified("it went away when its option was clicked")
	case !ok && len(shows) > 0 && !slices.Equal(shows, d.showed):
		return "", act.Unverified("its option was clicked, and it now shows " + ui.Quote(text, ui.MaxValue))
	case !ok:
		return "", fmt.Errorf("%s did not take %s: it shows %s", d, ui.Quote(option.Name, ui.MaxName), ui.Quote(text, ui.MaxValue))
	}
	return text, act.Confirm(ctx, d.Element, holds)
}

// showsOption returns the text that stands for an option, or else all that shows. A new text
// may be a part of the option's, or hold it among others.
func (d *dropDown) showsOption(shows []string, option *ui.Item, wasChosen bool) (string, bool) {
	for _, text := range shows {
		if sameText(text, option.Name) || sameText(text, d.value) {
			return text, true
		}
	}
	name := desk.Fold(option.Name)
	for _, text := range shows {
		isNew := wasChosen || !slices.Contains(d.showed, text)
		if folded := desk.Fold(text); isNew && (strings.Contains(folded, name) || strings.Contains(name, folded)) {
			return text, true
		}
	}
	return strings.Join(shows, " "), false
}

// keepText serves a field that offers no such option. It may take any text, or drop it when it is left.
func (d *dropDown) keepText(ctx context.Context, list *optionList) (string, error) {
	if err := act.Leave(ctx, d.Element); err != nil {
		return "", err
	}
	if err := act.AwaitRedraw(ctx, d.Element); err != nil {
		return "", err
	}
	it, err := d.find(ctx)
	if err != nil {
		return "", err
	}
	switch {
	case !containsText(faceTexts(it), d.value):
		return "", list.noOption()
	case it.Node.States.Has(desk.Expanded) || it.IsFocused():
		return "", act.Unverified("it holds the text, but offers no such option and could not be left")
	}
	return d.value, nil
}

// close shuts a list that does not close by itself. Escape is never pressed without one: it would close a dialog.
func (d *dropDown) close(ctx context.Context, list *optionList) error {
	const closingTime = 700 * time.Millisecond
	isClosed := func() (bool, error) {
		open, err := list.isOpen(ctx)
		return !open, err
	}
	closed, err := until.True(ctx, closingTime, isClosed)
	switch {
	case err != nil:
		return err
	case d.IsEditable():
		if err = act.Leave(ctx, d.Element); errors.Is(err, desk.ErrStale) || errors.Is(err, desk.ErrUnsupported) {
			return nil // the choice has led to another page
		}
		return err
	case closed:
		return nil
	}
	return d.session.PressKeys(ctx, "Escape")
}
