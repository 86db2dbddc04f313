package act

import "context"

// A Driver operates a kind of element that its tree alone does not serve well. Package apps has them.
// Every function but Handles may be nil, and then the usual way is taken.
type Driver struct {
	Handles func(e *Element) bool
	// TakesText means that its elements take text although they do not say that they are editable.
	TakesText bool

	// Uncover clears away what would take a click that is meant for e.
	Uncover func(ctx context.Context, s *Session, e *Element) error
	// ScrollIntoView need only start the scrolling.
	ScrollIntoView func(ctx context.Context, s *Session, e *Element) error
	Focus          func(ctx context.Context, s *Session, e *Element) error
	SetValue       func(ctx context.Context, s *Session, e *Element, value string) (readBack string, err error)

	// WantsTyping is asked about every field, whatever Handles says. If it is true, Type takes over the whole call.
	WantsTyping func(s *Session, f *Field, in Typing) bool
	Type        func(ctx context.Context, s *Session, f *Field, in Typing) (done string, err error)
}

// driverOf is the zero Driver for an element that has none.
func (a *Actor) driverOf(e *Element) Driver {
	for _, d := range a.drivers {
		if d.Handles(e) {
			return d
		}
	}
	return Driver{}
}
