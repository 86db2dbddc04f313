package uia

import (
	"context"
	"math"
	"runtime"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// use runs work on one of e's patterns. It fails with desk.ErrUnsupported if e lacks that.
func use[T any](ctx context.Context, e *Element, p pattern, work func(win32.Object) (T, error)) (T, error) {
	return call(ctx, e.program, CallLimit, func(context.Context, client) (zero T, _ error) {
		defer runtime.KeepAlive(e)
		object, err := e.object.Get(elementGetCurrentPatternAs, p.id, win32.GUID(p.iface))
		if err != nil {
			return zero, err
		}
		if object == 0 {
			return zero, desk.ErrUnsupported
		}
		defer object.Release()
		return work(object)
	})
}

// ScrollIntoView has the element's container show it.
func (e *Element) ScrollIntoView(ctx context.Context) error {
	_, err := use(ctx, e, scrollItemPattern, func(o win32.Object) (any, error) { return nil, o.Call(scrollItemScrollIntoView) })
	return err
}

// SetNumber moves a slider or the like.
func (e *Element) SetNumber(ctx context.Context, v float64) error {
	if runtime.GOARCH != "amd64" { // only there does Go also put arguments into the registers for floats
		return desk.ErrUnsupported
	}
	_, err := use(ctx, e, rangeValuePattern, func(o win32.Object) (any, error) { return nil, o.Call(rangeValueSetValue, math.Float64bits(v)) })
	return err
}

// A Document is the text of an element with HasText.
type Document struct {
	Text string
	// If HasCaret, these are the starts of Text that end where the selection begins and ends.
	ToStart, ToEnd string
	HasCaret       bool
}

// Document reads up to most characters of the element's text.
func (e *Element) Document(ctx context.Context, most int) (Document, error) {
	return use(ctx, e, textPattern, func(text win32.Object) (d Document, err error) {
		if d.Text, err = textUpTo(text, 0, 0, most); err != nil {
			return d, err
		}
		ranges, _ := text.Get(textGetSelection)
		if ranges == 0 {
			return d, nil
		}
		defer ranges.Release()
		selection, _ := ranges.Get(arrayGetElement, 0)
		if selection == 0 {
			return d, nil
		}
		defer selection.Release()
		if d.ToStart, err = textUpTo(text, selection, endpointStart, most); err == nil {
			d.ToEnd, err = textUpTo(text, selection, endpointEnd, most)
		}
		d.HasCaret = err == nil
		return d, nil
	})
}

// textUpTo reads from the start of a text to an endpoint of a range in it, or without a range to its end.
func textUpTo(text, mark win32.Object, endpoint, most int) (string, error) {
	whole, err := text.Get(textDocumentRange)
	if err != nil || whole == 0 {
		return "", orStale(err)
	}
	defer whole.Release()
	if mark != 0 {
		if err := whole.Call(rangeMoveEndpointByRange, endpointEnd, mark, endpoint); err != nil {
			return "", err
		}
	}
	var content win32.BSTR
	err = whole.Call(rangeGetText, most, &content)
	defer content.Free()
	return content.String(), err
}
