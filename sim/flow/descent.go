package flow

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Descent is the noisy discrete update
//
//	x⁺ = x − h(F(x) + η),
//
// equation 3 of Dong, Zhang and Ratliff. Under [PRM], F + g takes the place of F.
type Descent struct {
	Risk Risk
	Kind Kind
	Step float64 // h

	// η is the sum of two parts, both optional. One is normal, with this standard
	// deviation in each coordinate.
	Deviation float64
	// Noise stores the other, a draw at x, in dst. It must be safe for concurrent use.
	Noise func(dst, x []float64, rng *rand.Rand)

	Seed    uint64
	Workers int // by default one for each core

	// Until, if set, ends a run at the first step that reaches a point for which it
	// returns true. It must be safe for concurrent use and not keep x.
	Until func(x []float64) bool
}

// Ends takes the given number of steps from each start, on all cores and with
// independent noise. To get replicas, repeat a start. An end's Time is h times
// the steps taken, and a run that overflows ends with [ErrBlowUp]. The results
// depend on the seed, but not on the number of workers.
func (d Descent) Ends(ctx context.Context, starts [][]float64, steps int) ([]End, error) {
	if err := check(d.Risk, d.Kind, starts); err != nil {
		return nil, err
	}
	switch {
	case d.Step <= 0 || !numeric.Finite(d.Step):
		return nil, fmt.Errorf("the step must be finite and positive, but is %g", d.Step)
	case d.Deviation < 0 || !numeric.Finite(d.Deviation):
		return nil, fmt.Errorf("the deviation must be finite and not negative, but is %g", d.Deviation)
	case steps < 0:
		return nil, fmt.Errorf("the number of steps must not be negative, but is %d", steps)
	}
	blocks := slices.Collect(slices.Chunk(starts, MaxLanes))
	ends := make([]End, len(starts))
	err := parallel.For(ctx, len(blocks), d.Workers, func(ctx context.Context, _, k int) error {
		return d.newWalk(k, blocks[k], ends[k*MaxLanes:][:len(blocks[k])]).run(ctx, steps)
	})
	if err != nil {
		return nil, err
	}
	return ends, nil
}

// A walk is one block of runs of a descent.
type walk struct {
	Descent
	velocity    func(dst, x []float64)
	stream      *random.Stream
	rng         *rand.Rand
	x, move     []float64 // blocks
	normals     []float64
	point, draw []float64 // one column
	ends        []End     // X is nil while the run goes on
}

func (d Descent) newWalk(index int, starts [][]float64, ends []End) *walk {
	dim, stream := d.Risk.Dim(), random.New(d.Seed, uint64(index))
	size := dim * len(starts)
	w := &walk{
		Descent: d, velocity: Velocity(d.Risk, d.Kind), stream: stream, rng: rand.New(stream),
		x: make([]float64, size), move: make([]float64, size), normals: make([]float64, size),
		point: make([]float64, dim), draw: make([]float64, dim), ends: ends,
	}
	for j, start := range starts {
		for i, v := range start {
			w.x[i*len(starts)+j] = v
		}
	}
	return w
}

func (w *walk) run(ctx context.Context, steps int) error {
	for taken, running := 0, len(w.ends); ; taken++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Looking at each run costs more than a step, and one sum shows any overflow.
		if w.Until != nil || taken == steps || !numeric.Finite(vec.Sum(w.x)) {
			running -= w.retire(taken, taken == steps)
		}
		if running == 0 {
			return nil
		}
		w.step()
	}
}

func (w *walk) step() {
	w.velocity(w.move, w.x)
	if w.Deviation > 0 {
		w.stream.Normals(w.normals)
		vec.AddScaled(w.move, w.move, -w.Deviation, w.normals)
	}
	if w.Noise != nil {
		for j := range w.ends {
			if w.ends[j].X != nil {
				continue
			}
			w.Noise(w.draw, w.column(j), w.rng)
			for i, v := range w.draw {
				w.move[i*len(w.ends)+j] -= v
			}
		}
	}
	vec.AddScaled(w.x, w.x, w.Step, w.move)
}

// retire records the runs that end after the steps taken, and returns how many.
func (w *walk) retire(taken int, all bool) (count int) {
	for j := range w.ends {
		if w.ends[j].X != nil {
			continue
		}
		end := End{X: w.column(j), Time: float64(taken) * w.Step}
		if !numeric.AllFinite(end.X...) {
			end.Err = ErrBlowUp
		}
		if all || end.Err != nil || (w.Until != nil && w.Until(end.X)) {
			end.X = slices.Clone(end.X)
			w.ends[j] = end
			count++
		}
	}
	return count
}

func (w *walk) column(j int) []float64 {
	for i := range w.point {
		w.point[i] = w.x[i*len(w.ends)+j]
	}
	return w.point
}
