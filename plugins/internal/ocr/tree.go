// Package ocr is a desk.Tree made from pixels, for windows that have no other. It finds text with
// tesseract, and guesses fields and buttons from the boxes around that. All of it may be wrong.
package ocr

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"os/exec"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// traits are those of every node here.
var traits = &desk.Traits{Name: "ocr", FromPixels: true, InReadingOrder: true}

// Tree reads windows from the screen. It is safe for concurrent use.
type Tree struct {
	screen  desk.Screen
	windows desk.Windows
	reader  reader
}

// New returns the tree of a desktop. It looks for tesseract at each read.
func New(screen desk.Screen, windows desk.Windows) *Tree {
	return &Tree{screen: screen, windows: windows}
}

// Read reads what shows of a window and of its popups. Without tesseract it fails with desk.ErrNoTree.
func (t *Tree) Read(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) (*desk.Reading, error) {
	if _, err := exec.LookPath(Program); err != nil {
		return nil, fmt.Errorf("%w, and OCR needs the package tesseract-ocr", desk.ErrNoTree)
	}
	if !w.Visible {
		return nil, fmt.Errorf("%w, and OCR cannot read it while it is minimized", desk.ErrNoTree)
	}
	r := &desk.Reading{Window: w, Popups: scene.Popups}
	r.Controls = controls{tree: t, reading: r, opts: opts}
	above := scene.Windows[slices.IndexFunc(scene.Windows, w.Is)+1:]
	areas := opts.Areas
	if areas == nil && !opts.PopupsOnly {
		areas = []image.Rectangle{w.Content}
	}
	if err := t.addRoot(ctx, r, w, areas, opts.Except, slices.Concat(above, scene.Popups)); err != nil {
		return nil, err
	}
	for i, popup := range scene.Popups {
		isOwn := scene.OwnsPopups(w) && (popup.PID == 0 || popup.PID == w.PID)
		if !isOwn || opts.Areas != nil {
			continue
		}
		if err := t.addRoot(ctx, r, popup, []image.Rectangle{popup.Content}, opts.Except, scene.Popups[i+1:]); err != nil {
			return nil, err
		}
	}
	giveRefs(r, len(opts.Except) > 0)
	return r, nil
}

// addRoot reads areas of a window or a popup, but for some parts, and what the windows above cover.
func (t *Tree) addRoot(ctx context.Context, r *desk.Reading, w desk.Window, areas, except []image.Rectangle, above []desk.Window) error {
	view, err := t.screen.View()
	if err != nil {
		return err
	}
	root := &desk.Node{Role: desk.RoleFrame, Box: w.Content}
	for _, whole := range areas {
		area := whole.Intersect(image.Rectangle{Max: view.Screen})
		var covers []image.Rectangle
		for _, other := range above {
			if other.Visible && other.Bounds.Overlaps(area) {
				covers = append(covers, other.Bounds.Intersect(area).Sub(area.Min))
			}
		}
		if len(covers) > 0 || area != whole {
			r.Gaps = append(r.Gaps, desk.Gap{Node: root, Reason: desk.Covered})
		}
		if area.Empty() {
			continue
		}
		for _, part := range except {
			if part.Overlaps(area) {
				covers = append(covers, part.Intersect(area).Sub(area.Min))
			}
		}
		nodes, err := t.readArea(ctx, area, covers, w.Popup)
		if err != nil {
			return err
		}
		for _, n := range nodes {
			n.Parent, n.Box = root, n.Box.Add(area.Min)
		}
		root.Children = append(root.Children, nodes...)
	}
	for n := range root.All() {
		n.Traits, n.Clip, n.Popup = traits, w.Content, w.Popup
		n.States |= desk.Enabled | desk.Sensitive | desk.Showing | desk.Visible
	}
	r.Roots = append(r.Roots, root)
	return nil
}

// readArea returns nodes that are placed from the area's corner, as covers are.
func (t *Tree) readArea(ctx context.Context, area image.Rectangle, covers []image.Rectangle, isPopup bool) ([]*desk.Node, error) {
	picture := pixels.New(area.Size())
	err := t.screen.Grab(ctx, area, func(f pixels.Frame) error {
		copy(picture.Pix, f.Pix)
		return nil
	})
	if err != nil {
		return nil, err
	}
	ink, panels := separate(picture)
	for _, cover := range covers {
		draw.Draw(ink, cover, image.Black, image.Point{}, draw.Src)
		panels = slices.DeleteFunc(panels, cover.Overlaps)
	}
	phrases, err := t.reader.read(ctx, ink, panels)
	if err != nil {
		return nil, err
	}
	if isPopup {
		return menuItems(phrases), nil
	}
	return widgets(phrases, panels, area.Size()), nil
}

// ReadRef reads the window that a ref is in. The ref holds while its text and the rest of its line read the same.
func (t *Tree) ReadRef(ctx context.Context, scene *desk.Scene, ref string, opts desk.ReadOptions) (*desk.Reading, error) {
	at := slices.IndexFunc(scene.Windows, func(w desk.Window) bool { return strings.HasPrefix(ref, desk.PixelRef(w)) })
	if at < 0 {
		return nil, desk.StaleRef(ref)
	}
	return t.Read(ctx, scene, scene.Windows[at], opts)
}

// IsFileChooser is false: pixels do not tell.
func (t *Tree) IsFileChooser(desk.Window) bool { return false }

// controls can only look again.
type controls struct {
	desk.NoControls
	tree    *Tree
	reading *desk.Reading
	opts    desk.ReadOptions
}

// Refresh finds n on the screen as that is now, so that no click goes to where a text used to be.
func (c controls) Refresh(ctx context.Context, n *desk.Node) error {
	scene, err := desk.ReadScene(c.tree.windows)
	if err != nil {
		return err
	}
	now, err := c.tree.Read(ctx, scene, c.reading.Window, c.opts)
	if err != nil {
		return err
	}
	if same := now.ByRef(n.Ref); same != nil {
		n.Box, n.Clip, n.Text = same.Box, same.Clip, same.Text
	} else {
		n.States |= desk.Defunct
	}
	return nil
}
