package desk

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"
)

var (
	// ErrWindowGone means that a window has closed.
	ErrWindowGone = errors.New("the window has closed; see list_windows")
	// ErrStalled is wrapped by Ping's error when an application does not answer in time.
	ErrStalled = errors.New("does not respond")
	// ErrTimeout is what Await returns when its time is up.
	ErrTimeout = errors.New("timed out")
)

// Windows is a desktop's top-level windows. A backend that knows of none, such as a
// shared screen, lists the whole screen as one.
type Windows interface {
	// List returns the applications' windows from the bottom of the stack to the
	// top, minimized ones included and popups not.
	List() ([]Window, error)
	// Popups returns the open menus, tooltips and drop-down lists, bottom to top.
	Popups() ([]Window, error)
	// Get reads one window afresh. It fails with ErrWindowGone.
	Get(id WindowID) (Window, error)
	// Active returns the window that the window manager has given the focus, if there is one.
	Active() (w Window, ok bool, err error)
	// KeyWindow returns the window that keys go to. That is the active one, except where
	// the keyboard follows the pointer, or another window has grabbed it.
	KeyWindow() (w Window, ok bool, err error)
	// At returns the window or popup that a click at p would reach.
	At(p image.Point) (w Window, ok bool, err error)

	// Activate restores and raises a window, gives it the keyboard, and returns the
	// window that then is active: id itself, or the modal dialog that blocks it.
	Activate(ctx context.Context, id WindowID) (Window, error)
	// MoveResize asks for a window's Bounds to be bounds. Like Maximize and Minimize,
	// it returns the window as it then is, which may differ from what was asked.
	MoveResize(ctx context.Context, id WindowID, bounds image.Rectangle) (Window, error)
	Maximize(ctx context.Context, id WindowID) (Window, error)
	Minimize(ctx context.Context, id WindowID) (Window, error)
	// Close does what a window's close button does. If the application opens a dialog
	// instead, that is returned. With neither a dialog nor an error, the window is gone.
	Close(ctx context.Context, id WindowID) (dialog *Window, err error)

	// Await asks done now, whenever the windows may have changed, and a few dozen times a
	// second, until it says true or fails. After the timeout it returns ErrTimeout.
	Await(ctx context.Context, timeout time.Duration, done func() (bool, error)) error
	// Sync returns once the window manager has dealt with all that was sent to it.
	Sync(ctx context.Context) error
	// Ping returns once w's application has read all input sent to it, and fails with
	// ErrStalled after limit. For a window that has closed, or is without CanPing, it returns nil.
	Ping(ctx context.Context, w Window, limit time.Duration) error
}

// WholeScreen is the Type of the window that stands for the screen, in a backend that knows of no others.
const WholeScreen = "screen"

// WindowID tells a window from the others that are open. No window has 0.
type WindowID uint32

// Window is a top-level window at one moment.
type Window struct {
	ID       WindowID
	Title    string
	App      string // such as "Mousepad"
	Instance string // another name of the application, such as "mousepad"
	PID      int    // 0 if the window does not say

	// Bounds is what a person sees: with the window manager's frame, and
	// without the shadow that some windows draw around themselves.
	Bounds image.Rectangle
	// Client is what the application draws: without the frame, and with that shadow.
	Client image.Rectangle
	// Content is what both share.
	Content image.Rectangle

	Active, Minimized, Maximized, Modal bool

	Visible      bool     // neither minimized nor on another workspace
	Popup        bool     // a menu, tooltip or list that bypasses the window manager
	Type         string   // "normal", "dialog", "dock", "tooltip", "splash", "notification", ...
	TransientFor WindowID // the window that this one belongs to, or 0
	CanPing      bool     // its application can confirm that it has read its input
}

// Is reports whether two readings are of one window. The next program to start gets the ids of one that has ended.
func (w Window) Is(other Window) bool { return w.ID == other.ID && w.PID == other.PID }

// SeemsTerminal reports whether the window's application is named as terminals are.
func (w Window) SeemsTerminal() bool { return strings.Contains(strings.ToLower(w.App), "term") }

// Ref is the window's id as tools print it and Find takes it.
func (w Window) Ref() string { return fmt.Sprintf("0x%x", uint32(w.ID)) }

// String names the window in a message.
func (w Window) String() string { return fmt.Sprintf("%.300q (id %s)", w.Title, w.Ref()) }
