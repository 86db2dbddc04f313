package vnc

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
	"github.com/deskhost/deskhost/plugins/internal/vnc/rfb"
)

// Neither an application nor a window manager can be asked whether it has caught up, so each is given time.
const (
	focusTime = 80 * time.Millisecond // after a click, to move the keyboard
	readTime  = 25 * time.Millisecond // after any input
	// clickGap keeps two clicks from sharing a timestamp, for which Chromium counts no double click.
	clickGap = 10 * time.Millisecond
)

var errUnplaced = errors.New("a VNC server does not tell where the pointer is, and it has not been moved yet; give x and y")

// input is desk.Input.
type input struct {
	relay *relay.Client
	news  *follower

	turn    chan struct{} // held by the caller in this process that has the lock, or waits for it; guards the rest
	grant   relay.Grant
	devices *relay.Devices // of grant
}

func (in *input) Lock(ctx context.Context) (unlock func(), err error) {
	select {
	case in.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	unlock = func() {
		in.relay.Unlock()
		<-in.turn
	}
	granted := make(chan error)
	go func() {
		var err error
		in.grant, err = in.relay.Lock()
		in.devices = &in.grant.Devices
		select {
		case granted <- err:
		case <-ctx.Done():
			unlock()
		}
	}()
	select {
	case err := <-granted:
		if err != nil {
			<-in.turn
			return nil, err
		}
		return unlock, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("wait for other input to end: %w", context.Cause(ctx))
	}
}

// send returns once the server has read the events.
func (in *input) send(events ...rfb.Event) error {
	return in.deliver(relay.Input{Events: events, Confirm: true})
}

func (in *input) deliver(batch relay.Input) error {
	clicked := false
	for _, e := range batch.Events {
		clicked = in.devices.Note(e) != 0 || clicked
	}
	err := in.relay.Send(batch)
	if clicked {
		in.devices.ClickedAt = time.Now() // as the relay does with its own copy
	}
	return err
}

// Flush has only a click to wait for, since the other events were confirmed as they were sent.
func (in *input) Flush(ctx context.Context) error {
	return until.Sleep(ctx, min(time.Until(in.devices.ClickedAt.Add(focusTime)), focusTime))
}

// awaitClick comes before keys. It waits longer than Flush, as keys that overtake a click go into another field.
func (in *input) awaitClick(ctx context.Context) error {
	return until.Sleep(ctx, in.devices.KeyDelay())
}

func (in *input) CatchUp(ctx context.Context) error {
	if err := until.Sleep(ctx, readTime); err != nil {
		return err
	}
	return in.Flush(ctx)
}

func (in *input) ReleaseAll() error { return in.send(in.devices.Releases(in.devices.Pointer)...) }

// Clicks has only those that the host sent: a server does not tell of others.
func (in *input) Clicks() *desk.ClickLog {
	in.news.start()
	return &in.news.clicks
}

func (in *input) Position() (image.Point, error) {
	if !in.devices.Placed {
		return image.Point{}, errUnplaced
	}
	return in.devices.Pointer, nil
}

func (in *input) Move(to image.Point) error {
	return in.send(rfb.Event{At: to, Buttons: in.devices.Buttons})
}

func bitOf(b desk.Button) (byte, error) {
	if b > desk.Back {
		return 0, fmt.Errorf("the forward button is %w on a VNC desktop; press alt+Right", desk.ErrUnsupported)
	}
	return 1 << (b - 1), nil
}

// tap moves to a place with a button up, and there presses and releases it.
func (in *input) tap(at image.Point, bit byte) []rfb.Event {
	others := in.devices.Buttons &^ bit
	return []rfb.Event{{At: at, Buttons: others}, {At: at, Buttons: others | bit}, {At: at, Buttons: others}}
}

func (in *input) Click(at image.Point, b desk.Button, count int) error {
	bit, err := bitOf(b)
	for i := 1; i <= count && err == nil; i++ {
		// On a slow link, a confirmation between two clicks would part them.
		if err = in.deliver(relay.Input{Events: in.tap(at, bit), Confirm: i == count}); i < count {
			time.Sleep(clickGap)
		}
	}
	return err
}

func (in *input) ButtonDown(b desk.Button) error { return in.setButton(b, true) }
func (in *input) ButtonUp(b desk.Button) error   { return in.setButton(b, false) }

func (in *input) setButton(b desk.Button, down bool) error {
	at, errPlace := in.Position()
	bit, errButton := bitOf(b)
	if err := errors.Join(errPlace, errButton); err != nil {
		return err
	}
	e := rfb.Event{At: at, Buttons: in.devices.Buttons &^ bit}
	if down {
		e.Buttons |= bit
	}
	return in.send(e)
}

func (in *input) Wheel(at image.Point, dx, dy int) error {
	const up, down, left, right = 1 << 3, 1 << 4, 1 << 5, 1 << 6
	events := []rfb.Event{{At: at, Buttons: in.devices.Buttons}}
	for _, way := range []struct {
		bit     byte
		notches int
	}{{left, -dx}, {right, dx}, {up, -dy}, {down, dy}} {
		for range way.notches {
			events = append(events, in.tap(at, way.bit)[1:]...)
		}
	}
	return in.send(events...)
}

func (in *input) Drag(ctx context.Context, from, to image.Point, wait func(context.Context, desk.DragStage) error) (err error) {
	const left = 1
	if err := in.send(in.tap(from, left)[:2]...); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = in.Move(from), in.ButtonUp(desk.Left) // if the link has broken, the relay does this on the next
		}
	}()
	for _, step := range desk.DragPath(from, to) {
		if err := in.Move(step.At); err != nil {
			return err
		}
		if err := errors.Join(wait(ctx, step.Stage), ctx.Err()); err != nil {
			return err
		}
	}
	return in.ButtonUp(desk.Left)
}
