package certificate

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// Limits on one program.
const (
	MaxSteps   = 150
	MaxVectors = 200
	maxBits    = 1 << 15 // of a point's denominator
)

// ErrTooLarge is matched by the error for a program past the limits.
var ErrTooLarge = errors.New("the proof is too large")

// A Level says how much of the class a program describes.
type Level string

// The levels, from the widest. Only the first two contain the whole class.
const (
	// Star compares each deployment's gradient with the equilibrium's alone.
	Star Level = "star"
	// Grid compares every two deployments at every point.
	Grid Level = "grid"
	// Additive is the subclass in which a deployment only tilts the loss. Its
	// solutions are real problems.
	Additive Level = "additive"
)

// A point is a vector of the real run: a combination of the basis, plus multiples
// of the equilibrium x̄ and of the slope g = ∇f_x̄(x̄), which the normal form has moved to 0.
type point struct {
	*Vector
	offset *Vector // the multiples of x̄ and of g
	// mix writes the point in terms of the answers to the method's calls, for
	// Jensen's inequality. It is 0 in a run that needs none.
	mix *Vector
}

var equilibrium, slope = unit(0), unit(1)

// A Sample is a point at which a function's slope and value are unknowns.
type Sample struct {
	At, Slope *Vector // Slope is nil where only the value is known
	Value     int     // -1 at the equilibrium, where it is 0, and for the shift
}

// A sampled function lists its samples in order. The first is the equilibrium.
type sampled struct {
	samples []Sample
	index   map[*Vector]int
}

func newSampled() *sampled {
	return &sampled{[]Sample{{origin, origin, -1}}, map[*Vector]int{origin: 0}}
}

func (f *sampled) at(x *Vector) (Sample, bool) {
	i, ok := f.index[x]
	return f.samples[i], ok
}

func (f *sampled) add(s Sample) Sample {
	f.index[s.At] = len(f.samples)
	f.samples = append(f.samples, s)
	return s
}

// A run carries out a method on unknowns. Vectors that serve as arguments are
// interned, so that equal ones are the same pointer.
type run struct {
	*Model
	Program

	level     Level
	noisy     bool
	anyNoise  bool // its variance has no limit
	mixes     bool
	pass      int
	err       error
	interned  map[string]int // places in arguments
	arguments []*Vector

	ages     []int // of each basis vector: the last noise that it depends on
	deployed []*Vector
	losses   map[*Vector]*sampled // H_y by y; only the grid has more than H
	shifts   *sampled             // d by y
	star     map[[2]*Vector]*Vector
	penalty  *sampled
	proxes   map[proxKey]*Vector
	answers  []*Vector // for mixes; nil for a gradient

	noises    int
	sharedW   *Vector // in place of fresh noise, ± this, as the bits of signs say
	signs     int
	constants map[Quantity]int

	window window // what the calls so far have used
}

type proxKey struct {
	v    *Vector
	step string
}

func (m *Model) newRun(level Level, noisy, gaps bool) *run {
	r := &run{
		Model: m, level: level, noisy: noisy, mixes: gaps && m.Regularized, interned: map[string]int{origin.key(): 0}, arguments: []*Vector{origin},
		deployed: []*Vector{origin}, losses: map[*Vector]*sampled{origin: newSampled()}, shifts: newSampled(), penalty: newSampled(),
		star: map[[2]*Vector]*Vector{}, proxes: map[proxKey]*Vector{}, constants: map[Quantity]int{},
	}
	if level != Star && level != Grid && level != Additive {
		r.fail(fmt.Errorf("there is no level %q", level))
	}
	return r
}

func (r *run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *run) intern(v *Vector) *Vector {
	if v.denominator.BitLen() > maxBits {
		r.fail(fmt.Errorf("%w: its fractions have more than %d bits; use shorter numbers or fewer steps", ErrTooLarge, maxBits))
	}
	key := v.key()
	place, seen := r.interned[key]
	if !seen {
		place, r.interned[key], r.arguments = len(r.arguments), len(r.arguments), append(r.arguments, v)
	}
	r.coincidences = append(r.coincidences, place)
	return r.arguments[place]
}

// newVector returns a new basis vector that is a function of the arguments.
func (r *run) newVector(role Role, arguments ...*Vector) *Vector {
	if len(r.Vectors) == MaxVectors {
		r.fail(fmt.Errorf("%w: it needs more than %d vectors, of which a gradient step takes up to four", ErrTooLarge, MaxVectors))
	}
	age := 0
	for _, v := range arguments {
		for i := range v.numerators {
			if v.numerators[i].Sign() != 0 {
				age = max(age, r.ages[i])
			}
		}
	}
	r.ages, r.Vectors = append(r.ages, age), append(r.Vectors, Unknown{role, r.pass})
	return unit(len(r.ages) - 1)
}

func (r *run) newValue(role Role) int {
	r.Values = append(r.Values, Unknown{role, r.pass})
	return len(r.Values) - 1
}

// answer returns the point x̄ + v, or the gradient g + v.
func (r *run) answer(v, offset *Vector) point {
	if !r.mixes {
		return point{v, offset, origin}
	}
	if r.answers = append(r.answers, nil); offset == equilibrium {
		r.answers[len(r.answers)-1] = v
	}
	return point{v, offset, unit(len(r.answers) - 1)}
}

// start returns the registers at the start x̄ + x0.
func (r *run) start(x0 *Vector) []point {
	registers := slices.Repeat([]point{r.answer(r.intern(x0), equilibrium)}, len(r.Form.Registers))
	for i, register := range r.Form.Registers {
		if register.Zero {
			registers[i] = point{origin, origin, origin}
		}
	}
	return registers
}

// normal returns p in the normal form, which is right only if p has the given offset.
func (r *run) normal(p point, offset *Vector, use string) *Vector {
	switch wrong := combine(multiple{one, p.offset}, multiple{minusOne, offset}); {
	case wrong.isZero():
	case wrong.numerators[0].Sign() != 0:
		r.fail(notCovered("in pass %d, %s depends on where the origin is, as with weight decay or a state that starts at 0; "+
			"the error then grows with the equilibrium's distance from the origin", r.pass, use))
	case r.hasSlope():
		r.fail(notCovered("in pass %d, %s depends on the gradient at the equilibrium, which a regularizer or ridge leaves unbounded; "+
			"the weights of the gradients must add up to the step of the prox that follows", r.pass, use))
	}
	return r.intern(p.Vector)
}

// advance returns the registers after the next pass.
func (r *run) advance(registers []point) []point {
	if r.pass++; r.err != nil {
		return registers
	}
	pass, err := r.Pass(r.pass)
	if err != nil {
		r.fail(err)
		return registers
	}
	known := slices.Clone(registers)
	for i, call := range pass.Calls {
		r.window.suffix = fmt.Sprintf("%d.%d", r.pass, i+1)
		if known = append(known, r.call(call, known, pass.Batch)); r.err != nil {
			return registers
		}
	}
	next := make([]point, len(registers))
	for i, row := range pass.Next {
		next[i] = sum(row, known)
	}
	return next
}

func sum(weights []*big.Rat, points []point) point {
	var vectors, offsets, mixes []multiple
	last := point{origin, origin, origin}
	for i, p := range points {
		if w := weights[i]; w.Sign() != 0 {
			vectors, offsets, mixes = append(vectors, multiple{w, p.Vector}), append(offsets, multiple{w, p.offset}), append(mixes, multiple{w, p.mix})
			last = p
		}
	}
	if len(vectors) == 0 || len(vectors) == 1 && vectors[0].weight.Cmp(one) == 0 {
		return last
	}
	return point{combine(vectors...), combine(offsets...), combine(mixes...)}
}
