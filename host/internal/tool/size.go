package tool

import (
	"fmt"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// maxValues bounds the arguments that the host checks and converts. Each value costs a few hundred bytes, however short it is.
const maxValues = 250_000

var errTooManyValues = fmt.Errorf("the arguments hold more values than the limit of %d; send them in several calls", maxValues)

// countValues counts the items and members in a JSON text without decoding it. An empty array or object counts as having one.
func countValues(text []byte) int { return mcpwire.OutlineOf(text).Values }

// hasTooManyValues does not read a text that is too short to hold so many.
func hasTooManyValues(text []byte) bool {
	return len(text) > maxValues && countValues(text) > maxValues
}
