package desk

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"
)

const (
	// StallLimit is how long an application may leave typed keys unread.
	StallLimit = 20 * time.Second
	// BriefWait is how long an application is waited for when all can go on without it.
	BriefWait = 2 * time.Second
)

// ErrFocusMoved is wrapped by the error that stops keys which would reach another window. The error names that window.
var ErrFocusMoved = errors.New("the keyboard has gone")

// Input is a desktop's keyboard and pointer. Every method but Lock and Clicks needs the lock.
// A method returns once the desktop has taken its events, which an application may read later.
// Keys never overtake a click.
type Input interface {
	// Lock waits for the sole right to send input, among all callers and processes.
	// It releases what a process that died has left down.
	Lock(ctx context.Context) (unlock func(), err error)
	// Flush returns once earlier input has been passed to the applications, and a change of
	// focus that it caused has been announced.
	Flush(ctx context.Context) error
	// CatchUp is Flush, and then gives the active application up to BriefWait to read the input.
	CatchUp(ctx context.Context) error
	// ReleaseAll releases the keys and buttons that are down, whichever process pressed them.
	ReleaseAll() error
	// Clicks returns the log of all clicks on the desktop, whoever made them. It begins at the first call.
	Clicks() *ClickLog

	Pointer
	Keyboard
}

// Pointer is the mouse's half of Input.
type Pointer interface {
	Position() (image.Point, error)
	Move(to image.Point) error
	Click(at image.Point, b Button, count int) error
	// ButtonDown presses a button where the pointer is, and leaves it down.
	ButtonDown(b Button) error
	ButtonUp(b Button) error
	// Wheel turns the wheel by notches to the right and down.
	Wheel(at image.Point, dx, dy int) error
	// Drag presses the left button at from, moves in steps, and releases it at to. It calls wait
	// after each step. A drag that is cut short ends back at from, so that nothing is dropped half way.
	Drag(ctx context.Context, from, to image.Point, wait func(context.Context, DragStage) error) error
}

// Keyboard is the keys' half of Input.
type Keyboard interface {
	// OnLayout reports whether every character of text has a key. Type takes other
	// text only for a window with CanPing; for the rest, paste it.
	OnLayout(text string) (bool, error)
	// Type types text that NormalizeText has passed, and returns how many characters were sent.
	// It keeps pace with into, the window that has the keyboard, but does not wait for it to read the last keys.
	// Before each space, tab and line break, which could press a dialog's button, it does CheckFocus,
	// and stops with ErrFocusMoved. With the zero Window it checks nothing.
	Type(ctx context.Context, into Window, text string) (sent int, err error)
	// TypeAhead is Type without the wait before spaces.
	TypeAhead(ctx context.Context, into Window, text string) (sent int, err error)
	// CheckFocus lets w read its input, and fails with ErrFocusMoved if keys would then go elsewhere.
	CheckFocus(ctx context.Context, w Window) error
	// Press presses and releases each chord, in whichever window has the keyboard.
	Press(ctx context.Context, chords []Chord) (sent int, err error)
	// PressFor holds a chord down for a time. It is released on a cancel too.
	PressFor(ctx context.Context, chord Chord, d time.Duration) error
	// Hold keeps modifiers down until the pointer input that do sends has arrived.
	Hold(ctx context.Context, modifiers Chord, do func() error) error
	// KeyDown and KeyUp relay a person's own keyboard. Only modifiers stay down, so that a
	// slow link cannot set off auto-repeat: relay the repeats as more KeyDowns.
	KeyDown(ctx context.Context, k Key) error
	KeyUp(ctx context.Context, k Key) error
	// RestoreLayout undoes what KeyDown has changed to type characters that are on no key.
	// The applications must have read those keys, or the characters are lost.
	RestoreLayout() error
}

// A Button is a pointer button, numbered as in X11.
type Button byte

// The buttons. The numbers between Right and Back are the wheel's.
const (
	Left    Button = 1
	Middle  Button = 2
	Right   Button = 3
	Back    Button = 8
	Forward Button = 9
)

// ParseButton returns the button with a name; "" is the left one.
func ParseButton(name string) (Button, error) {
	switch name {
	case "", "left":
		return Left, nil
	case "middle":
		return Middle, nil
	case "right":
		return Right, nil
	case "back":
		return Back, nil
	case "forward":
		return Forward, nil
	}
	return 0, fmt.Errorf("no button is named %.40q; use left, middle, right, back or forward", name)
}

// A DragStage is the part of a drag that has just been sent.
type DragStage int

// The stages, in order.
const (
	DragPressed DragStage = iota
	DragStarted           // the pointer is past every toolkit's threshold for a drag
	DragMoved
	DragArrived
)
