package screenshot

import (
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/shot"
	"github.com/deskhost/deskhost/sdk"
)

func TestEachCallerHasItsOwnLastPicture(t *testing.T) {
	var h history
	before, after := shot.Shot{Data: []byte("before")}, shot.Shot{Data: []byte("after")}
	callers := []sdk.Caller{{Session: "a", Agent: "host"}, {Session: "a", Agent: "app"}, {Session: "b", Agent: "app"}}
	for _, picture := range []shot.Shot{before, after, before} {
		for _, caller := range callers {
			if h.record(caller, picture) || !h.record(caller, picture) {
				t.Errorf("for %v, %q must be new once, and then repeated", caller, picture.Data)
			}
		}
	}
}
