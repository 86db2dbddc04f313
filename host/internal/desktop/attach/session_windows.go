package attach

import (
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/serve"
)

// attach has nothing to watch: the host ends with the user's session.
func (p provider) attach() (desktop.Desktop, error) {
	place, err := serve.Session(p.view)
	if err != nil {
		return nil, err
	}
	return newAttached(place), nil
}
