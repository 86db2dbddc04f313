package screenshot

import (
	"hash/maphash"
	"image"
	"sync"

	"github.com/deskhost/deskhost/plugins/internal/shot"
	"github.com/deskhost/deskhost/sdk"
)

// maxRemembered bounds the history. Forgetting only sends a picture once more.
const maxRemembered = 1024

// history knows which picture each caller last got of each area, for if_changed.
// It compares encoded files: an unchanged screen is encoded from the strip
// cache for next to nothing, and a file is a tenth of the pixels to hash.
type history struct {
	mu   sync.Mutex
	seed maphash.Seed
	last map[historyKey]uint64
}

type historyKey struct {
	caller sdk.Caller
	area   image.Rectangle
}

// record notes that caller gets picture, and reports whether it had just that before.
func (h *history) record(caller sdk.Caller, picture shot.Shot) (repeated bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last == nil || len(h.last) >= maxRemembered {
		h.seed, h.last = maphash.MakeSeed(), map[historyKey]uint64{}
	}
	key, sum := historyKey{caller, picture.Area}, maphash.Bytes(h.seed, picture.Data)
	before, known := h.last[key]
	h.last[key] = sum
	return known && before == sum
}
