// Package progress lets long work say how far it is, to whoever is watching
// its context. With nobody watching, a report costs one look-up.
package progress

import (
	"context"
	"math"
	"sync"
)

// A Meter holds the latest report. Its zero value has none.
type Meter struct {
	mu    sync.Mutex
	stage string
	done  float64
	known bool
}

type key struct{}

// Watch returns a context whose reports go to the meter.
func (m *Meter) Watch(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, m) }

// Read returns the stage under way, and its finished share if that is known.
func (m *Meter) Read() (stage string, done float64, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stage, m.done, m.known
}

// Stage says what the work has turned to, in a few words.
func Stage(ctx context.Context, stage string) { Report(ctx, stage, math.NaN()) }

// Report says what share of a stage is finished, from 0 to 1.
func Report(ctx context.Context, stage string, done float64) {
	if m, ok := ctx.Value(key{}).(*Meter); ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.stage, m.done, m.known = stage, min(max(done, 0), 1), !math.IsNaN(done)
	}
}
