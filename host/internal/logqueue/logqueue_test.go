package logqueue

import (
	"bufio"
	"fmt"
	"io"
	"testing"
)

func TestEveryEntryIsWrittenInOrderOrCounted(t *testing.T) {
	r, w := io.Pipe()
	defer r.Close()
	q := New(w, func(dropped uint64) []byte { return fmt.Appendf(nil, "dropped %d\n", dropped) })
	const entries = 5000
	for i := range entries { // nobody reads yet
		fmt.Fprintf(q, "entry %01000d\n", i)
	}
	if q.Dropped() == 0 {
		t.Fatal("the queue has no bound")
	}
	next, noticed := 0, 0
	for lines := bufio.NewScanner(r); next < entries && lines.Scan(); {
		var kind string
		var n int
		if _, err := fmt.Sscanf(lines.Text(), "%s %d", &kind, &n); err != nil || kind == "entry" && n != next {
			t.Fatalf("got %s %d (%v) in place of entry %d", kind, n, err, next)
		}
		if kind == "dropped" {
			next, noticed = next+n, noticed+n
		} else {
			next++
		}
	}
	if next != entries || uint64(noticed) != q.Dropped() {
		t.Errorf("%d entries are accounted for; %d were reported and %d counted as dropped", next, noticed, q.Dropped())
	}
}
