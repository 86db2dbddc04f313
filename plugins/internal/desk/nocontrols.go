package desk

import (
	"context"
	"image"
)

// NoControls are the Controls of a tree that can only be read. Its elements are operated with the
// pointer and keys alone. Embed it to support some of the methods.
type NoControls struct{}

// Refresh leaves n as it was read.
func (NoControls) Refresh(context.Context, *Node) error { return nil }

func (NoControls) Name(context.Context, *Node) (string, error)      { return "", ErrUnsupported }
func (NoControls) URL(context.Context, *Node) (string, error)       { return "", ErrUnsupported }
func (NoControls) HasSubmenu(context.Context, *Node) (bool, error)  { return false, ErrUnsupported }
func (NoControls) Focus(context.Context, *Node) error               { return ErrUnsupported }
func (NoControls) ScrollIntoView(context.Context, *Node) error      { return ErrUnsupported }
func (NoControls) Text(context.Context, *Node, bool) (Text, error)  { return Text{}, ErrUnsupported }
func (NoControls) Insert(context.Context, *Node, string) error      { return ErrUnsupported }
func (NoControls) SetText(context.Context, *Node, string) error     { return ErrUnsupported }
func (NoControls) SelectAll(context.Context, *Node) error           { return ErrUnsupported }
func (NoControls) Select(context.Context, *Node, int, int) error    { return ErrUnsupported }
func (NoControls) Number(context.Context, *Node) (float64, error)   { return 0, ErrUnsupported }
func (NoControls) SetNumber(context.Context, *Node, float64) error  { return ErrUnsupported }
func (NoControls) Options(context.Context, *Node) ([]Option, error) { return nil, ErrUnsupported }
func (NoControls) Choose(context.Context, *Node, Option) error      { return ErrUnsupported }
func (NoControls) Cell(*Node, image.Point) (*Node, error)           { return nil, ErrUnsupported }

func (NoControls) Locate(context.Context, *Node) (image.Rectangle, error) {
	return image.Rectangle{}, ErrUnsupported
}

// HitTest is not supported.
func (NoControls) HitTest(context.Context, *Node, image.Point) (*Node, error) {
	return nil, ErrUnsupported
}

// ScrollTo is not supported.
func (NoControls) ScrollTo(context.Context, *Node, image.Point) error { return ErrUnsupported }

// Labels is not supported.
func (NoControls) Labels(context.Context, *Node) ([]*Node, error) { return nil, ErrUnsupported }

// Activate is not supported.
func (NoControls) Activate(context.Context, *Node) error { return ErrUnsupported }

// IsBlankInput is not supported.
func (NoControls) IsBlankInput(context.Context, *Node) (bool, error) { return false, ErrUnsupported }

// KeepRef has nothing to do.
func (NoControls) KeepRef(context.Context, *Node) error { return nil }

func (NoControls) PrepareCaret(context.Context, *Node, bool) func() error {
	return func() error { return ErrUnsupported }
}

func (NoControls) Range(context.Context, *Node) (least, most float64, err error) {
	return 0, 0, ErrUnsupported
}

func (NoControls) CellText(context.Context, *Node, bool) (string, error) { return "", ErrUnsupported }
