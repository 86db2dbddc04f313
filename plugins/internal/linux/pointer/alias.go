package pointer

import "github.com/deskhost/deskhost/plugins/internal/desk"

// Names that have moved to package desk.
type Stage = desk.DragStage

const (
	Left  = desk.Left
	Moved = desk.DragMoved
)

var ParseButton = desk.ParseButton
