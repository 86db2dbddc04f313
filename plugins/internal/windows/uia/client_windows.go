package uia

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	// CallLimit bounds a question about one element, and ReadLimit the reading of a window.
	CallLimit = 5 * time.Second
	ReadLimit = 20 * time.Second
)

// client lasts as long as the process.
type client struct {
	automation, controlView win32.Object
	// Requests for the properties of one element, and of all below it too. Wine has no subtree, which is then 0.
	single, subtree win32.Object
}

var connect = sync.OnceValues(func() (c client, err error) {
	// While one thread is in the multithreaded apartment, all threads that are in no other are too.
	joined := make(chan error)
	go func() {
		runtime.LockOSThread()
		joined <- windows.CoInitializeEx(0, windows.COINIT_MULTITHREADED)
		select {}
	}()
	if err := <-joined; err != nil {
		return c, err
	}
	if err := win32.Check(win32.CoCreateInstance.Call(win32.GUID(classAutomation8), nil, windows.CLSCTX_INPROC_SERVER, win32.GUID(interfaceAutomation2), &c.automation)); err != nil {
		return c, err
	}
	// These free the thread of a call that has been given up.
	_ = c.automation.Call(automationPutConnectionTimeout, CallLimit.Milliseconds())
	_ = c.automation.Call(automationPutTransactionTimeout, ReadLimit.Milliseconds())
	if c.controlView, err = c.automation.Get(automationControlViewCondition); err != nil {
		return c, err
	}
	for _, request := range []*win32.Object{&c.single, &c.subtree} {
		if *request, err = c.automation.Get(automationCreateCacheRequest); err != nil {
			return c, err
		}
		for _, p := range properties {
			_ = request.Call(requestAddProperty, p) // one that is unknown reads as unsupported
		}
	}
	if c.subtree.Call(requestPutTreeScope, scopeSubtree) != nil {
		c.subtree.Release()
		c.subtree = 0
	}
	return c, nil
})

// Failures of UIAutomationCoreApi.h, and of a provider's process.
const (
	notEnabled   win32.HRESULT = 0x80040200
	notAvailable win32.HRESULT = 0x80040201
	notSupported win32.HRESULT = 0x80040204
	timedOut     win32.HRESULT = 0x80131505
	invalid      win32.HRESULT = 0x80131509
	disconnected win32.HRESULT = 0x80010108
	serverGone   win32.HRESULT = 0x800706BA
)

// call runs work under a deadline, and gives its failure as one of desk's.
func call[T any](ctx context.Context, p *program, limit time.Duration, work func(context.Context, client) (T, error)) (T, error) {
	abandoned, abandon := context.WithCancel(ctx)
	defer abandon()
	value, err := win32.OnThread(ctx, limit, func() (zero T, _ error) {
		c, err := connect()
		if err != nil {
			return zero, fmt.Errorf("starting UI Automation: %w", err)
		}
		done, err := p.take(abandoned)
		if err != nil {
			return zero, err
		}
		defer done()
		return work(abandoned, c)
	})
	switch code, _ := errors.AsType[win32.HRESULT](err); {
	case code == timedOut, errors.Is(err, win32.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		err = desk.ErrNotResponding
	case code == notAvailable, code == disconnected, code == serverGone:
		err = desk.ErrStale
	case code == notEnabled:
		err = desk.ErrDisabled
	case code == notSupported, code == invalid, code == win32.E_NOTIMPL, code == win32.E_NOINTERFACE:
		err = desk.ErrUnsupported
	}
	return value, err
}

// HasProvider reports whether a window describes itself, so that its child windows may not be all that is in it.
func HasProvider(ctx context.Context, w win32.HWND, limit time.Duration) (bool, error) {
	return call(ctx, programOf(w), limit, func(context.Context, client) (bool, error) { return win32.UiaHasServerSideProvider.OK(w), nil })
}
