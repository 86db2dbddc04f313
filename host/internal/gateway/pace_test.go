package gateway

import (
	"testing"
	"time"

	"github.com/deskhost/deskhost/internal/fakeclock"
)

func TestATokenIsHeldBackOnlyWhileAnotherIsAtWork(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		b := newBudget()
		waits := func(owner string, requests int) bool {
			began := time.Now()
			for range requests {
				if err := b.awaitTurn(t.Context(), owner, requestCost); err != nil {
					t.Fatal(err)
				}
			}
			return time.Since(began) > 0
		}
		const flood = allowance/requestCost + 10
		if waits("hog", flood) || waits("other", 1) || !waits("hog", flood) || waits("other", 100) {
			t.Error("the wrong token waited")
		}
		if time.Sleep(recently); waits("hog", 2*flood) {
			t.Error("a token waited after the other had stopped")
		}
	})
}
