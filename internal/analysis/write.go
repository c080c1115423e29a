package analysis

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"strconv"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/sim"
)

// WriteJSON writes the document with one step to a line. Unlike encoding it at
// once, that takes no memory in proportion to the steps.
func (r *Simulation) WriteJSON(w io.Writer) error {
	head := *r
	head.Steps = []Step{}
	var encoded bytes.Buffer
	if err := outdir.EncodeJSON(&encoded, head); err != nil {
		return err
	}
	text := encoded.Bytes()
	end := bytes.LastIndexByte(text, ']') // Steps is the last field
	out := bufio.NewWriter(w)             // it keeps its first error for Flush
	_, _ = out.Write(text[:end])
	var line []byte
	if err := r.log.each(nil, func(s Step) {
		if line = line[:0]; s.T > 0 {
			line = append(line, ',')
		}
		line = s.appendJSON(append(line, "\n    "...))
		_, _ = out.Write(line)
	}); err != nil {
		return err
	}
	_, _ = out.WriteString("\n  " + string(text[end:]))
	return out.Flush()
}

// appendJSON encodes the step without reflection, which would take most of a long run's time.
func (s *Step) appendJSON(line []byte) []byte {
	line = strconv.AppendInt(append(line, `{"t":`...), int64(s.T), 10)
	line = append(line, `,"mean":[`...)
	for _, v := range s.Mean {
		line = append(number.Float(v).Append(line), ',')
	}
	line = s.Dist2.Append(append(line[:len(line)-1], `],"dist2":`...))
	line = s.Gap.Append(append(line, `,"gap":`...))
	line = s.Dist2Bound.Append(append(line, `,"dist2_bound":`...))
	line = s.GapBound.Append(append(line, `,"gap_bound":`...))
	line = s.Dist2Opt.Append(append(line, `,"dist2_opt":`...))
	line = s.ExcessRisk.Append(append(line, `,"excess_risk":`...))
	return append(strconv.AppendInt(append(line, `,"samples":`...), int64(s.Samples), 10), '}')
}

// maxTraced is about the most numbers that a trace holds beyond its first run.
const maxTraced = 1_000_000

// Traced returns how many runs [Simulation.WriteTrace] writes, and the steps of
// each but the first, which is always whole. Where the simulation does not fit,
// runs are cut short before they become too few for an audit.
func (r *Simulation) Traced() (runs, steps int) {
	dim := len(r.iterates.Start)
	runs = min(r.Replicas, max(EnoughRuns, maxTraced/((r.iterates.Steps+1)*dim)))
	if runs == 1 {
		return 1, r.iterates.Steps
	}
	return runs, min(r.iterates.Steps, max(maxTraced/(runs*dim)-1, 1))
}

// WriteTrace writes iterates, never their averages, as a CSV file that
// the audit reads back without loss. If it cannot hold all of the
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

	if r.logged {
		return cmp.Or(r.log.each(nil, func(s Step) { write(1, s.T, s.Mean) }), out.Flush())
	}
	written := 0
	for _, run := range r.tracedRuns() {
		if run.Paths = run.Replicas > 1; !run.Paths { // a single run may be of any length
			written++
			run.Mean, run.Drain = true, func(points []sim.Point) error {
				for _, point := range points {
					write(written, point.T, point.Mean)
				}
				return nil
			}
		}
		result, err := sim.Simulate(ctx, run)
		if err != nil {
			return err
		}
		for _, replica := range result.Replicas {
			written++
			for t, x := range replica.Path {
				write(written, t, x)
			}
		}
	}
	return out.Flush()
}

// tracedRuns returns the simulations whose paths make up the trace.
func (r *Simulation) tracedRuns() []sim.Run {
	rest := r.iterates
	first := rest
	if rest.Replicas, rest.Steps = r.Traced(); rest.Steps == first.Steps {
		return []sim.Run{rest}
	}
	first.Replicas, rest.Replicas, rest.Seed = 1, rest.Replicas-1, rest.Seed+1
	return []sim.Run{first, rest}
}
