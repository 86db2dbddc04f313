// Package fakeclock runs tests on the clock of testing/synctest, safely under the race detector.
package fakeclock

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
)

// oneAtATime keeps one test from restoring GOMAXPROCS under another.
var oneAtATime sync.Mutex

// Test is synctest.Test, on one thread if the race detector is on.
//
// Go 1.26 fires a bubble's timer that is already due on the thread that looks at it, and gives all
// the bubble's timers one context in the detector, without a lock. Two at once corrupt it, and the
// process dies of SIGSEGV or "ThreadSanitizer: CHECK failed" (go.dev/issue/78156). The detector
// judges by synchronization, not by overlap in time, so it finds races on one thread too.
func Test(t *testing.T, test func(*testing.T)) {
	t.Helper()
	if raceDetector {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	}
	synctest.Test(t, test) //nolint:forbidigo // the one place for it
}
