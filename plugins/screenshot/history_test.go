package screenshot

import (
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/sdk"
)

func TestEachCallerHasItsOwnLastPicture(t *testing.T) {
	var h history
	before, after := capture.Shot{Data: []byte("before")}, capture.Shot{Data: []byte("after")}
	callers := []sdk.Caller{{Session: "a", Agent: "host"}, {Session: "a", Agent: "app"}, {Session: "b", Agent: "app"}}
	for _, shot := range []capture.Shot{before, after, before} {
		for _, caller := range callers {
			if h.record(caller, shot) || !h.record(caller, shot) {
				t.Errorf("for %v, %q must be new once, and then repeated", caller, shot.Data)
			}
		}
	}
}
