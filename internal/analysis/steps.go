package analysis

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A Step holds the expectations after T steps.
type Step struct {
	T     int          `json:"t"`
	Mean  []float64    `json:"mean"`
	Dist2 number.Float `json:"dist2"`
	Gap   number.Float `json:"gap"`

	Dist2Bound number.Float `json:"dist2_bound"`
	GapBound   number.Float `json:"gap_bound"`

	// A stored result may lack these. [Simulation.WriteJSON] always writes them.
	Dist2Opt   number.Float `json:"dist2_opt,omitzero"`
	ExcessRisk number.Float `json:"excess_risk,omitzero"`
	Samples    int          `json:"samples,omitzero"` // drawn so far by one run
}

// tighten lowers the step's bound on a quantity.
func (s *Step) tighten(of theory.Quantity, value float64) {
	least := &s.Dist2Bound
	if of == theory.Gap {
		least = &s.GapBound
	}
	if !math.IsNaN(value) && !(float64(*least) <= value) {
		*least = number.Float(value)
	}
}

// A stepLog holds every step of a run: the latest in memory, and those before
// them in a temporary file.
type stepLog struct {
	count  int
	last   []float64 // the mean of the last step
	curves []quantityCurve

	latest []byte
	file   *os.File
}

type quantityCurve struct {
	of theory.Quantity
	at theory.Curve
}

// add is a [sim.Run]'s Drain.
func (l *stepLog) add(points []sim.Point) (err error) {
	const inMemory = 1 << 20
	if len(l.latest) > inMemory {
		if l.file == nil {
			if l.file, err = os.CreateTemp("", "loopcheck-steps-"); err == nil {
				_ = os.Remove(l.file.Name()) // where the system allows it, so that no crash leaves it behind
			}
		}
		if err == nil {
			_, err = l.file.Write(l.latest)
		}
		if l.latest = l.latest[:0]; err != nil {
			return fmt.Errorf("keeping the steps of a long run: %w", err)
		}
	}
	put := func(values ...float64) {
		for _, v := range values {
			l.latest = binary.LittleEndian.AppendUint64(l.latest, math.Float64bits(v))
		}
	}
	for _, p := range points {
		optimal := [2]float64{math.NaN(), math.NaN()}
		copy(optimal[:], p.Values)
		put(p.Dist2, p.Gap, optimal[0], optimal[1], float64(p.Samples))
		put(p.Mean...)
		l.count, l.last = l.count+1, p.Mean
	}
	return nil
}

// each calls f with the steps that are wanted, in order. It reuses their means.
func (l *stepLog) each(wanted func(t int) bool, f func(Step)) error {
	var stored io.Reader = bytes.NewReader(l.latest)
	if l.file != nil {
		stored = bufio.NewReader(io.MultiReader(io.NewSectionReader(l.file, 0, math.MaxInt64), stored))
	}
	values := make([]float64, 5+len(l.last))
	encoded := make([]byte, 8*len(values))
	for t := range l.count {
		if _, err := io.ReadFull(stored, encoded); err != nil {
			return fmt.Errorf("reading back the steps of a long run: %w", err)
		}
		if wanted != nil && !wanted(t) {
			continue
		}
		for i := range values {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(encoded[8*i:]))
		}
		step := Step{
			T: t, Mean: values[5:], Dist2: number.Float(values[0]), Gap: number.Float(values[1]), Dist2Bound: number.Undefined(), GapBound: number.Undefined(),
			Dist2Opt: number.Float(values[2]), ExcessRisk: number.Float(values[3]), Samples: int(values[4]),
		}
		for _, c := range l.curves {
			step.tighten(c.of, c.at(t))
		}
		f(step)
	}
	return nil
}

// sample returns all the steps of a short run. Of a long one it keeps both ends,
// the round numbers, and short bursts, in which an oscillation still shows.
func (l *stepLog) sample() (steps []Step, err error) {
	const ends, bursts, burst = longestPeriod + 2, 2000, 4
	stride := max(l.count/bursts, burst)
	err = l.each(func(t int) bool {
		leading := t
		for leading >= 10 && leading%10 == 0 {
			leading /= 10
		}
		return l.count <= 10_001 || t < ends || t >= l.count-ends || t%stride < burst || leading < 10
	}, func(s Step) {
		s.Mean = slices.Clone(s.Mean)
		steps = append(steps, s)
	})
	return steps, err
}

// reset empties the log, and gives up its file.
func (l *stepLog) reset() {
	if l.file != nil {
		_, _ = l.file.Close(), os.Remove(l.file.Name()) // nothing in it is needed any more
	}
	*l = stepLog{}
}
