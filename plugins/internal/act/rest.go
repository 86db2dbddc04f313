package act

import (
	"context"
	"image"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/until"
)

const (
	// restTime is how long a box must stay put after scrolling, which may be animated.
	restTime = 50 * time.Millisecond
	// fadeTime outlasts the transition with which a menu or an overlay comes or goes.
	fadeTime = 1500 * time.Millisecond
)

// A motion follows a box from one reading to the next.
type motion struct {
	box   image.Rectangle
	since time.Time
}

func follow(box image.Rectangle) *motion { return &motion{box, time.Now()} }

// restsAt takes the next reading, and reports whether the box has stayed there for restTime.
func (m *motion) restsAt(box image.Rectangle) bool {
	if box != m.box {
		*m = *follow(box)
	}
	return time.Since(m.since) >= restTime
}

// awaitRest returns once an element has stopped moving.
func awaitRest(ctx context.Context, e *Element) error {
	m := follow(e.Node.Box)
	_, err := until.True(ctx, fadeTime, func() (bool, error) {
		err := e.Refresh(ctx)
		return m.restsAt(e.Node.Box), err
	})
	return err
}
