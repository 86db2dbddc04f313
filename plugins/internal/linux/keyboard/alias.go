package keyboard

import "github.com/deskhost/deskhost/plugins/internal/desk"

// Names that have moved to package desk.
type Chord = desk.Chord

const (
	Return = desk.Return
	Insert = desk.Insert
	Shift  = desk.Shift
	Alt    = desk.Alt
)

var (
	Parse          = desk.ParseKeys
	ParseModifiers = desk.ParseModifiers
	Normalize      = desk.NormalizeText
)
