package x11

import "github.com/deskhost/deskhost/plugins/internal/desk"

// Names that have moved to package desk.
type (
	Window = desk.Window
	View   = desk.View
)

var (
	ErrWindowGone = desk.ErrWindowGone
	ErrTimeout    = desk.ErrTimeout
	ErrNoWindow   = desk.ErrNoWindow
	Pick          = desk.Pick
	Match         = desk.Match
)

// Find is desk.Find.
func (c *Conn) Find(query string) (Window, error) {
	windows, err := c.Windows()
	if err != nil {
		return Window{}, err
	}
	return Pick(windows, query)
}
