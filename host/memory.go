package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// usualMemory is the size past which the heap may no longer double between collections.
const usualMemory = 320 << 20

// limitGarbage keeps the collector's soft limit a little above what is in use, so that a host which needs more does not thrash.
// It leaves a GOMEMLIMIT alone.
func limitGarbage(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for {
		metrics.Read(samples)
		inUse := int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
		debug.SetMemoryLimit(max(usualMemory, inUse+inUse/4))
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}
