package desk

import "image"

const (
	dragThreshold = 16 // pixels; Qt asks for 10, GTK for 8
	dragSteps     = 8
)

// A DragStep is one move of a drag.
type DragStep struct {
	At    image.Point
	Stage DragStage
}

// DragPath returns the moves that every toolkit takes for a drag, once the button is down at from.
func DragPath(from, to image.Point) []DragStep {
	d := to.Sub(from)
	length := max(d.X, -d.X, d.Y, -d.Y, 1)
	along := func(pixels int) image.Point { return from.Add(d.Mul(pixels).Div(length)) }
	start := min(dragThreshold, length/2)
	// The first move stays on the source: some toolkits look there for what is dragged.
	steps := []DragStep{{from, DragPressed}, {along(start / 3), DragMoved}, {along(start), DragStarted}}
	for i := 1; i < dragSteps; i++ {
		steps = append(steps, DragStep{along(start + (length-start)*i/dragSteps), DragMoved})
	}
	// A target is entered by one move and asked about the drop on the next.
	return append(steps, DragStep{along(max(length-2, start)), DragArrived}, DragStep{to, DragArrived})
}
