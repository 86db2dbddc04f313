package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// menuGap outlasts the half second in which GTK takes a release for the end of the click that opened a menu.
// On Wayland it may miss the real one.
const menuGap = 600 * time.Millisecond

// selectMenuOnScreen serves a backend that knows of no popups. The text that a click has brought up stands for the menu.
func (s *Session) selectMenuOnScreen(ctx context.Context, w desk.Window, path []string) (e *Element, err error) {
	var before []*ui.Item
	var clicked time.Time
	isNew := func(it *ui.Item) bool {
		return it.Node.Parent != nil && !slices.ContainsFunc(before, func(old *ui.Item) bool {
			return old.Node.Name == it.Node.Name && old.Node.Box.Overlaps(it.Node.Box)
		})
	}
	for i, name := range path {
		var all, found []*ui.Item
		_, err := until.True(ctx, EffectTimeout, func() (bool, error) {
			t, err := s.Reader.ReadOrRecognize(ctx, &desk.Scene{Windows: []desk.Window{w}}, w, desk.ReadOptions{NoWait: true})
			if err != nil {
				return false, err
			}
			all, found = ui.Items(t), ui.Filter(ui.Find([]*ui.Tree{t}, name, ""), isNew)
			return len(found) > 0 || i == 0, nil
		})
		if i == 0 && len(found) > 1 {
			found = found[:1] // a menu bar is above whatever else has the name
		}
		if err == nil && len(found) != 1 {
			err = fmt.Errorf("OCR finds %s named %s; it reads %s", ui.Count(len(found), "menu item"), ui.Quote(name, ui.MaxName), ui.List(ui.Filter(all, isNew), 20))
		}
		if err == nil {
			err = until.Sleep(ctx, menuGap-time.Since(clicked))
		}
		if err == nil {
			before, e = all, s.Reader.Element(found[0])
			err, clicked = s.Click(ctx, e), time.Now()
		}
		if err != nil && i > 0 {
			return nil, errors.Join(err, errors.New("a menu may still be open; take a screenshot"))
		} else if err != nil {
			return nil, err
		}
	}
	s.noteItem(ctx, e.Item)
	return e, nil
}
