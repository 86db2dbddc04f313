package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// smallestCanvas is the size from which a canvas is worth the second that OCR takes.
var smallestCanvas = image.Pt(150, 60)

// ReadOrRecognize is Read, with OCR for a window that has no tree.
func (r *Reader) ReadOrRecognize(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) (*ui.Tree, error) {
	t, err := r.Read(ctx, scene, w, opts)
	if !errors.Is(err, desk.ErrNoTree) || r.Backend.OCR == nil || r.IsFileChooser(w) {
		return t, err
	}
	return r.recognize(ctx, scene, w, opts)
}

// recognize reads a window by OCR. For a caller that is about to act, it first uncovers the window.
func (r *Reader) recognize(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) (t *ui.Tree, err error) {
	mustRaise := r.Restores && !scene.IsOnTop(w) && len(scene.ModalsOf(w)) == 0
	if mustRaise {
		if w, err = r.Backend.Windows.Activate(ctx, w.ID); err != nil {
			return nil, err
		}
	}
	// A search that has found nothing at first sight may have come before the window was drawn.
	if mustRaise || r.Restores && opts.Offscreen {
		if _, err := settle.Still(ctx, r.Backend); err != nil {
			return nil, err
		}
		if scene, err = r.Scene(); err != nil {
			return nil, err
		}
	}
	reading, err := r.Backend.OCR.Read(ctx, scene, w, opts)
	if errors.Is(err, desk.ErrNoTree) {
		return nil, noTree(w, err)
	} else if err != nil {
		return nil, fmt.Errorf("window %s: %w", w, err)
	}
	return ui.Present(reading), nil
}

// withCanvases adds to trees what OCR finds in the parts that their applications draw by themselves.
func (r *Reader) withCanvases(ctx context.Context, scene *desk.Scene, trees ...*ui.Tree) []*ui.Tree {
	for _, t := range trees {
		if areas := r.canvasesOf(ctx, scene, t); len(areas) > 0 {
			trees = append(trees, r.readDrawn(ctx, scene, t.Window, desk.ReadOptions{Areas: areas})...)
		}
		if t.HasUntoldPopup() {
			trees = append(trees, r.readPopups(ctx, scene, t)...)
		}
	}
	return trees
}

// readPopups is readDrawn for the text in open popups that no element accounts for.
func (r *Reader) readPopups(ctx context.Context, scene *desk.Scene, t *ui.Tree) []*ui.Tree {
	told, ok := t.Told(true)
	if len(t.Popups) == 0 || !ok && !t.HasUntoldPopup() {
		return nil
	}
	return r.readDrawn(ctx, scene, t.Window, desk.ReadOptions{PopupsOnly: true, Except: told})
}

// UntoldInPopups lists what OCR finds in the open popups, and a tree lacks.
func (r *Reader) UntoldInPopups(ctx context.Context, t *ui.Tree) ([]*ui.Item, error) {
	scene, err := r.Scene()
	if err != nil {
		return nil, err
	}
	return ui.Items(r.readPopups(ctx, scene, t)...), nil
}

// withUntold adds all other text that no element accounts for. A search that has found nothing has the time for that.
func (r *Reader) withUntold(ctx context.Context, scene *desk.Scene, trees []*ui.Tree) []*ui.Tree {
	for _, t := range trees {
		trees = append(trees, r.readUntold(ctx, scene, t, t.Window.Content)...)
	}
	return trees
}

// readUntold is readDrawn for the text in an area that no element accounts for.
func (r *Reader) readUntold(ctx context.Context, scene *desk.Scene, t *ui.Tree, area image.Rectangle) []*ui.Tree {
	told, ok := t.Told(false)
	if !ok || area.Empty() {
		return nil
	}
	inPlace := &Reader{Backend: r.Backend} // a guess is no reason to raise a window
	untold := inPlace.readDrawn(ctx, scene, t.Window, desk.ReadOptions{Areas: []image.Rectangle{area}, Except: told})
	if area == t.Window.Content && !t.HasUntoldPopup() { // withCanvases reads that
		untold = append(untold, inPlace.readPopups(ctx, scene, t)...)
	}
	return untold
}

// readDrawn is one tree of what OCR finds in parts of a window, or none. That is an extra, so a failure is no error.
func (r *Reader) readDrawn(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) []*ui.Tree {
	if r.Backend.OCR == nil {
		return nil
	}
	drawn, err := r.recognize(ctx, scene, w, opts)
	if err != nil || len(drawn.Root.Children) == 0 {
		return nil
	}
	return []*ui.Tree{drawn}
}

func (r *Reader) canvasesOf(ctx context.Context, scene *desk.Scene, t *ui.Tree) (areas []image.Rectangle) {
	first := t.Find((*desk.Node).IsCanvas)
	if first == nil || r.Backend.OCR == nil {
		return nil
	}
	if first.Traits.BoxesOnDemand {
		var err error
		if t, err = r.Read(ctx, scene, t.Window, desk.ReadOptions{Boxes: true, NoCells: true}); err != nil {
			return nil
		}
	}
	for n := range t.Roots[0].All() {
		if shown := n.Box.Intersect(n.Clip); n.IsCanvas() && shown.Dx() >= smallestCanvas.X && shown.Dy() >= smallestCanvas.Y {
			areas = append(areas, shown)
		}
	}
	return areas
}

// byPixelRef returns nil, and no error, for a ref that OCR has not given.
func (r *Reader) byPixelRef(ctx context.Context, scene *desk.Scene, ref string) (*ui.Item, error) {
	at := slices.IndexFunc(scene.Windows, func(w desk.Window) bool { return strings.HasPrefix(ref, desk.PixelRef(w)) })
	if at < 0 {
		return nil, nil
	}
	t, err := r.ReadOrRecognize(ctx, scene, scene.Windows[at], desk.ReadOptions{NoCells: true, NoWait: true})
	if err != nil {
		return nil, err
	}
	find := func(trees []*ui.Tree) (found *ui.Item) {
		for _, each := range trees {
			found = cmp.Or(found, each.ByRef(ref))
		}
		return found
	}
	if it := find(r.withCanvases(ctx, scene, t)); it != nil {
		return it, nil
	}
	if it := find(r.readUntold(ctx, scene, t, t.Window.Content)); it != nil {
		return it, nil
	}
	return nil, desk.StaleRef(ref)
}

// lookAtPixels adds to looks what OCR finds. It reads one window at a time, as that keeps a core busy.
func (r *Reader) lookAtPixels(ctx context.Context, scene *desk.Scene, looks []ui.Look) (more []ui.Look) {
	for _, look := range looks {
		if errors.Is(look.Err, desk.ErrNoTree) && r.Backend.OCR != nil && !look.IsFileChooser {
			look.Tree, look.Err = r.recognize(ctx, scene, look.Window, desk.ReadOptions{})
		}
		more = append(more, look)
		if look.Tree == nil {
			continue
		}
		for _, drawn := range r.withCanvases(ctx, scene, look.Tree)[1:] {
			more = append(more, ui.Look{Window: look.Window, Tree: drawn})
		}
	}
	return more
}

// lookAtUntold is what OCR finds in the parts of windows of which their trees say nothing.
func (r *Reader) lookAtUntold(ctx context.Context, scene *desk.Scene, looks []ui.Look) (untold []ui.Look) {
	for _, look := range looks {
		if look.Tree == nil {
			continue
		}
		for _, drawn := range r.readUntold(ctx, scene, look.Tree, look.Window.Content) {
			untold = append(untold, ui.Look{Window: look.Window, Tree: drawn})
		}
	}
	return untold
}

// withDrawnText is the text of an element, and then what OCR reads in it beyond that.
func (r *Reader) withDrawnText(ctx context.Context, it *ui.Item) string {
	text := ui.PlainText(it)
	scene, err := r.Scene()
	if err != nil {
		return text
	}
	var drawn []*ui.Tree
	if it == it.Tree.Root || it.Node.Find((*desk.Node).IsCanvas) != nil {
		drawn = r.withCanvases(ctx, scene, it.Tree)[1:]
	}
	n := it.Node
	if n.Box.Empty() && n.Is(desk.RoleDocumentWeb) { // a web view that tells nothing of its page
		n = n.Parent
	}
	area := n.Box.Intersect(n.Clip).Intersect(it.Tree.Window.Content)
	for _, untold := range r.readUntold(ctx, scene, it.Tree, area) {
		if untold.DropTold(text); len(untold.Root.Children) > 0 {
			drawn = append(drawn, untold)
		}
	}
	for _, each := range drawn {
		text += "\n" + ui.PlainText(each.Root)
	}
	return text
}
