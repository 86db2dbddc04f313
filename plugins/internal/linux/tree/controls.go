package tree

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// controls are the desk.Controls of one reading.
type controls struct {
	reading *desk.Reading
	screen  desk.Screen
	app     *atspi.App
	profile *toolkit.Profile
	scale   float64

	sawPage   bool   // a web page's tree was there
	inputLine string // path of the field in a spreadsheet's formula bar
}

func (c *controls) currentLayout() toolkit.Layout {
	return toolkit.Layout{Window: c.reading.Window, Popups: c.reading.Popups, Scale: c.scale}
}

// batch runs the questions that queue asks, and those that follow from them.
func (c *controls) batch(ctx context.Context, queue func(q *atspi.Batch)) error {
	q, err := c.app.Open(ctx, atspi.Enduring)
	if err == nil {
		defer q.Close()
		queue(q)
		err = q.Wait()
	}
	if errors.Is(err, atspi.ErrExited) {
		return desk.ErrStale
	}
	return err
}

// get asks one question.
func get[T any](ctx context.Context, c *controls, path string, question atspi.Question[T]) (value T, err error) {
	answered := false
	err = c.batch(ctx, func(q *atspi.Batch) {
		atspi.Ask(q, path, question, func(v T) { value, answered = v, true })
	})
	if err == nil && !answered {
		err = desk.ErrUnsupported
	}
	return value, err
}

// tell is get for a command, whose answer of false is a refusal.
func (c *controls) tell(ctx context.Context, path string, command atspi.Question[bool]) error {
	ok, err := get(ctx, c, path, command)
	switch {
	case errors.Is(err, desk.ErrNotResponding):
		return desk.OutcomeUnknown(err)
	case err == nil && !ok:
		return desk.ErrUnsupported
	}
	return err
}

// Refresh takes one round trip.
func (c *controls) Refresh(ctx context.Context, n *desk.Node) error {
	if n.IsSheetCell() { // whose object is made anew for each question
		cell, err := get(ctx, c, n.Parent.ID, atspi.Cell(n.Place.Y, n.Place.X))
		if err != nil && !errors.Is(err, desk.ErrUnsupported) {
			return err
		}
		if cell.Path == "" {
			return desk.ErrStale
		}
		n.ID = cell.Path
	}
	nodes := n.Lineage()
	err := c.batch(ctx, func(q *atspi.Batch) {
		for _, each := range nodes {
			c.askPlace(q, each)
		}
	})
	if err != nil {
		return err
	}
	layout := c.currentLayout()
	for _, each := range nodes {
		layout.Interpret(each)
	}
	return nil
}

func (c *controls) Name(ctx context.Context, n *desk.Node) (string, error) {
	return get(ctx, c, n.ID, atspi.Name())
}

func (c *controls) URL(ctx context.Context, page *desk.Node) (string, error) {
	if body, err := get(ctx, c, page.ID, atspi.Attributes()); err == nil && toolkit.IsErrorPage(body) {
		return "about:neterror", nil
	}
	attributes, err := get(ctx, c, page.ID, atspi.DocumentAttributes())
	return cmp.Or(attributes["URI"], attributes["DocURL"]), err
}

func (c *controls) HasSubmenu(ctx context.Context, n *desk.Node) (bool, error) {
	if c.profile.UntoldSubmenus {
		return false, desk.ErrUnsupported
	}
	if n.States.Has(desk.HasPopup | desk.Expandable) {
		return true, nil
	}
	count, err := get(ctx, c, n.ID, atspi.ChildCount())
	return count > 0, err
}

func (c *controls) IsBlankInput(ctx context.Context, n *desk.Node) (bool, error) {
	var tag, text string
	err := c.batch(ctx, func(q *atspi.Batch) {
		atspi.Ask(q, n.ID, atspi.Attributes(), func(a map[string]string) { tag = a["tag"] })
		atspi.Ask(q, n.ID, atspi.Text(0, -1), func(s string) { text = s })
	})
	return tag == "input" && text == "", err
}

func (c *controls) Focus(ctx context.Context, n *desk.Node) error {
	return c.tell(ctx, n.ID, atspi.GrabFocus())
}

func (c *controls) Number(ctx context.Context, n *desk.Node) (float64, error) {
	return get(ctx, c, n.ID, atspi.Number())
}

func (c *controls) Range(ctx context.Context, n *desk.Node) (least, most float64, err error) {
	err = c.batch(ctx, func(q *atspi.Batch) {
		atspi.Ask(q, n.ID, atspi.Minimum(), func(v float64) { least = v })
		atspi.Ask(q, n.ID, atspi.Maximum(), func(v float64) { most = v })
	})
	return least, most, err
}

func (c *controls) SetNumber(ctx context.Context, n *desk.Node, v float64) error {
	return c.tell(ctx, n.ID, atspi.SetNumber(v))
}

// runAction runs an object's action. Their order differs between toolkits and widgets, so none is
// ever chosen by number.
func (c *controls) runAction(ctx context.Context, path, action string) error {
	index := map[string]int{}
	err := c.batch(ctx, func(q *atspi.Batch) {
		atspi.Ask(q, path, atspi.ActionCount(), func(count int) {
			for i := range min(count, 200) {
				atspi.Ask(q, path, atspi.ActionName(i), func(name string) { index[strings.ToLower(name)] = i })
			}
		})
	})
	if err != nil {
		return err
	}
	if i, ok := index[action]; ok {
		return c.tell(ctx, path, atspi.DoAction(i))
	}
	return desk.ErrUnsupported
}
