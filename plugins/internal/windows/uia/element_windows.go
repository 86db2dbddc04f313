package uia

import (
	"context"
	"image"
	"math"
	"runtime"
	"time"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Bounds of one reading, which also end the walk of a provider whose tree has a loop.
const (
	maxElements = 10_000
	maxDepth    = 100
)

// Properties are an element's at one moment. One that the element lacks is missing.
type Properties map[Property]any

// Text returns a property that is a string.
func (p Properties) Text(id Property) string {
	text, _ := p[id].(string)
	return text
}

// Int returns a property that is a whole number.
func (p Properties) Int(id Property) int {
	number, _ := p[id].(int)
	return number
}

// Box is where the element is on the screen.
func (p Properties) Box() image.Rectangle {
	r, _ := p[BoundingRectangle].([]float64) // left, top, width, height
	if len(r) != 4 || !(r[2] > 0 && r[3] > 0) || !(math.Abs(r[0])+math.Abs(r[1])+r[2]+r[3] < 1e9) {
		return image.Rectangle{}
	}
	return image.Rect(int(r[0]), int(r[1]), int(r[0]+r[2]), int(r[1]+r[3]))
}

// An Element is released some time after it is collected.
type Element struct {
	Properties
	Children []*Element
	Cut      bool // some children were left out

	object  win32.Object
	program *program
}

// Read reads a window's element with all that is below it, as far as people see and operate that.
func Read(ctx context.Context, w win32.HWND, limit time.Duration) (*Element, error) {
	p := programOf(w)
	return call(ctx, p, limit, func(ctx context.Context, c client) (*Element, error) {
		live, err := c.automation.Get(automationElementFromHandle, w)
		if err != nil || live == 0 {
			return nil, orStale(err)
		}
		defer live.Release()
		request := c.subtree
		if request == 0 {
			request = c.single
		}
		cached, err := live.Get(elementBuildUpdatedCache, request)
		if err != nil || cached == 0 {
			return nil, orStale(err)
		}
		root := p.adopt(cached)
		return root, (&walk{client: c}).below(ctx, root, 0)
	})
}

func orStale(err error) error {
	if err == nil {
		return desk.ErrStale
	}
	return err
}

func (p *program) adopt(cached win32.Object) *Element {
	e := &Element{Properties: propertiesOf(cached), object: cached, program: p}
	runtime.AddCleanup(e, p.discard, cached)
	return e
}

func propertiesOf(cached win32.Object) Properties {
	p := Properties{}
	for _, id := range properties {
		const withoutDefault = true
		var v win32.Variant
		if cached.Call(elementGetCachedPropertyValueEx, id, withoutDefault, &v) != nil {
			continue
		}
		if value := v.Take(); value != nil {
			p[id] = value
		}
	}
	return p
}

type walk struct {
	client
	count int
}

func (w *walk) below(ctx context.Context, e *Element, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	children, err := w.childrenOf(e)
	if err != nil || children == 0 {
		return err
	}
	defer children.Release()
	var length int32
	if err := children.Call(arrayLength, &length); err != nil {
		return err
	}
	for i := range length {
		if w.count++; w.count > maxElements || depth == maxDepth {
			e.Cut = true
			break
		}
		object, err := children.Get(arrayGetElement, i)
		if err != nil || object == 0 {
			return orStale(err)
		}
		child := e.program.adopt(object)
		e.Children = append(e.Children, child)
		if err := w.below(ctx, child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) childrenOf(e *Element) (array win32.Object, err error) {
	defer runtime.KeepAlive(e)
	if w.subtree != 0 {
		return e.object.Get(elementGetCachedChildren)
	}
	return e.object.Get(elementFindAllBuildCache, scopeChildren, w.controlView, w.single)
}

// Current reads the element's properties again.
func (e *Element) Current(ctx context.Context) (Properties, error) {
	return call(ctx, e.program, CallLimit, func(_ context.Context, c client) (Properties, error) {
		defer runtime.KeepAlive(e)
		cached, err := e.object.Get(elementBuildUpdatedCache, c.single)
		if err != nil || cached == 0 {
			return nil, orStale(err)
		}
		defer cached.Release()
		return propertiesOf(cached), nil
	})
}

// Focus asks for the keyboard.
func (e *Element) Focus(ctx context.Context) error {
	_, err := call(ctx, e.program, CallLimit, func(context.Context, client) (any, error) {
		defer runtime.KeepAlive(e)
		return nil, e.object.Call(elementSetFocus)
	})
	return err
}
