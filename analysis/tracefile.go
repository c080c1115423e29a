package analysis

import (
	"bufio"
	"context"
	"io"
	"strconv"

	"github.com/loopcheck/loopcheck/sim"
)

// maxTraced is about the most numbers that a trace of several runs holds.
const maxTraced = 1_000_000

// TracedRuns returns how many runs [Simulation.WriteTrace] writes: all of the
// simulation's if they come to a million numbers or fewer, and at least one.
func (r *Simulation) TracedRuns() int {
	return max(1, min(r.Replicas, maxTraced/((r.iterates.Steps+1)*len(r.iterates.Start))))
}

// WriteTrace writes iterates, never their averages, as a CSV file that
// [problem.LoadTrace] reads back without loss. If it cannot hold all of the
// simulation's runs, or the simulation was exact, its runs are sampled anew.
func (r *Simulation) WriteTrace(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	line := []byte("run,t")
	for i := range r.iterates.Start {
		line = strconv.AppendInt(append(line, ",x"...), int64(i+1), 10)
	}
	_, _ = out.Write(append(line, '\n'))
	write := func(run, t int, x []float64) {
		line = strconv.AppendInt(line[:0], int64(run), 10)
		line = strconv.AppendInt(append(line, ','), int64(t), 10)
		for _, v := range x {
			line = strconv.AppendFloat(append(line, ','), v, 'e', 16, 64)
		}
		line = append(line, '\n')
		_, _ = out.Write(line)
	}

	for _, point := range r.only {
		write(1, point.T, point.Mean)
	}
	if r.only == nil {
		run := r.iterates
		run.Replicas, run.Paths = r.TracedRuns(), true
		result, err := sim.Simulate(ctx, run)
		if err != nil {
			return err
		}
		for k, replica := range result.Replicas {
			for t, x := range replica.Path {
				write(k+1, t, x)
			}
		}
	}
	return out.Flush()
}
