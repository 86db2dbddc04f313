package metrics

import (
	"fmt"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/deskhost/deskhost/host/internal/router"
)

func TestToolLabelIsBounded(t *testing.T) {
	m := New(nil, nil, nil)
	for i := range 2 * maxTools {
		m.Observe(router.Event{Tool: fmt.Sprint("action::t", i), Outcome: router.Refused})
	}
	series := make(chan prometheus.Metric, 2*maxTools)
	m.calls.Collect(series)
	if len(series) != maxTools+1 || m.label("action::t0") != "action::t0" || m.label("action::new") != "other" {
		t.Errorf("%d tools made %d series", 2*maxTools, len(series))
	}
}
