// Package metrics tells Prometheus what the host is doing, and a supervisor whether it is well.
package metrics

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

// maxTools bounds the values of the tool label, since a mounted server may make up names without end.
const maxTools = 500

// Metrics counts calls, and reads the rest when it is asked. No label holds anything that a caller chose.
type Metrics struct {
	http.Handler // serves Prometheus's formats

	calls, errors *prometheus.CounterVec
	durations     *prometheus.HistogramVec
	running       prometheus.Gauge

	mu    sync.Mutex
	tools map[string]struct{}
}

// New returns the metrics of a host. Give Observe to its router.
func New(sessions *session.Manager, plugins *catalog.Catalog, droppedLines func() uint64) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newState(sessions, plugins))
	with := promauto.With(registry)
	with.NewCounterFunc(prometheus.CounterOpts{Name: "deskhost_log_lines_dropped_total", Help: "Log lines dropped because stderr was not read."},
		func() float64 { return float64(droppedLines()) })
	return &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		calls:   with.NewCounterVec(prometheus.CounterOpts{Name: "deskhost_calls_total", Help: "Calls that have ended."}, []string{"tool", "outcome"}),
		errors:  with.NewCounterVec(prometheus.CounterOpts{Name: "deskhost_call_errors_total", Help: "Calls that ended in anything but success."}, []string{"tool"}),
		running: with.NewGauge(prometheus.GaugeOpts{Name: "deskhost_calls_running", Help: "Calls that are running or waiting."}),
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "deskhost_call_duration_seconds", Help: "Time from accepting a call to its result.",
			Buckets: []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 120, 600},
		}, []string{"tool"}),
		tools: map[string]struct{}{},
	}
}

// Observe counts the start or the end of a call.
func (m *Metrics) Observe(e router.Event) {
	if e.Outcome == router.Running {
		m.running.Inc()
		return
	}
	tool := m.label(e.Tool)
	m.calls.WithLabelValues(tool, string(e.Outcome)).Inc()
	if errors := m.errors.WithLabelValues(tool); e.Outcome != router.Succeeded { // the series starts at 0
		errors.Inc()
	}
	if e.Outcome != router.Refused { // which never started
		m.running.Dec()
		m.durations.WithLabelValues(tool).Observe(e.Duration.Seconds())
	}
}

func (m *Metrics) label(tool string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.tools[tool]; !known && len(m.tools) >= maxTools {
		return "other"
	}
	m.tools[tool] = struct{}{}
	return tool
}

// Health answers 200 until stopping is closed, and then 503, so that a balancer sends no more work.
func Health(stopping <-chan struct{}) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		select {
		case <-stopping:
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
}
