package gen

import (
	"cmp"

	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/check"
)

// Terms is a set of the parts of a [Regularizer]. Zero is no regularizer.
type Terms uint

// The parts of a regularizer.
const (
	Ridge Terms = 1 << iota
	L1
	Box
	Ball
)

// A Space is a set of instances. The zero value holds every noise, every regularizer
// and every family but [General], in 1 to 8 dimensions, with κ ≤ 10⁴ and ρ < 1.
//
// Each list gives options to draw from. The first is the one that a
// counterexample simplifies toward, and one that is repeated is drawn more often.
type Space struct {
	Families     []Family
	Noises       []Noise
	Regularizers []Terms // the logistic family adds a ball to any of them

	MaxDim   int     // 0 for 8
	MaxKappa float64 // 0 for 10⁴; the logistic family draws κ ≥ 1.01 regardless
	MaxRidge float64 // as a multiple of α; 0 for 100

	// RhoBelow returns the limit on ρ, given the ridge over α; nil for 1. The
	// limit is approached to within 0.1%. See [Below].
	RhoBelow func(ridge float64) float64

	// The quadratic and non-quadratic families have σ² = 0 in a quarter of the
	// cases: Noiseless makes that all of them, and Noisy none.
	Noiseless, Noisy bool
	// Lookahead sets [Instance.Lookahead], as claims about accelerated methods must.
	Lookahead bool
	// Kinked gives the non-quadratic family losses with several curvatures, and
	// feedback that is not linear.
	Kinked bool
	// Travel, unless it is 0, is ηL times the steps that matter. Kinked losses are then
	// often steep on just the part that so many steps fail to reach.
	Travel float64
	// Dim, unless it is 0, is the dimension that [Space.Shape] gives.
	Dim int
}

// Below returns a [Space.RhoBelow] that does not depend on the ridge.
func Below(limit float64) func(ridge float64) float64 {
	return func(float64) float64 { return limit }
}

var (
	allFamilies = []Family{Quadratic, Reweighted, NonQuadratic, Logistic}
	allNoises   = []Noise{Gaussian, Rademacher, Uniform, Laplace, Student, Discrete}
	// No regularizer comes first and often, since most bounds are tight without one.
	allRegularizers = []Terms{0, 0, 0, 0, Ridge, Ridge, L1, Box, Ball, L1 | Ridge, Ridge | Box, Ridge | Ball, L1 | Box, L1 | Ridge | Ball}
)

// Generator returns [Space.Draw] as a rapid generator.
func (s Space) Generator() *rapid.Generator[Instance] {
	return check.Family[Instance](s.Draw).Generator()
}

// Draw is a [check.Family] of the instances in the space. Its α and distance
// each span six decades, and the other scalars several around those.
func (s Space) Draw(d *check.Draw) Instance {
	in := Instance{Family: pick(d, "family", s.Families, allFamilies), Dim: s.drawDim(d, 1)}
	in.Alpha, in.Kappa = d.Log("alpha", 1e-3, 1e3), 1
	maxKappa, length := cmp.Or(s.MaxKappa, 1e4), 1.0
	switch {
	case in.Family == Logistic:
		in.Kappa = d.Log("kappa", 1.01, max(maxKappa, 1.01))
		length = 1 / in.featureBound() // the logistic function bends over this length
	case in.Dim > 1 || in.Family == NonQuadratic:
		in.Kappa = d.Log("kappa", 1, maxKappa)
	}

	switch {
	case rarely(d, "start at the equilibrium", 24):
	case in.Family == Logistic:
		in.Distance = d.Log("distance", length/30, 3*length)
	default:
		in.Distance = d.Log("distance", 1e-3, 1e3)
	}
	length = cmp.Or(in.Distance, length)
	force := in.Alpha * length

	noisy := in.Family == Reweighted || in.Family != Logistic && !s.Noiseless && (s.Noisy || d.Int("noisy", 0, 3) > 0)
	if noisy {
		in.Sigma2 = d.Log("sigma2", 1e-4*force*force, 1e4*force*force)
	}

	terms := pick(d, "regularizer", s.Regularizers, allRegularizers)
	if in.Family == Logistic {
		terms &^= Ball // drawn with the shape, since it depends on ρ
	}
	term := func(part Terms, name string, lo, hi float64) float64 {
		if terms&part == 0 {
			return 0
		}
		return d.Log(name, lo, hi)
	}
	maxRidge := cmp.Or(s.MaxRidge, 100)
	in.Regularizer = Regularizer{
		Ridge: term(Ridge, "ridge", min(0.01, maxRidge)*in.Alpha, maxRidge*in.Alpha),
		L1:    term(L1, "l1", force/100, 10*force),
		Box:   term(Box, "box", length/4, 10*length),
		Ball:  term(Ball, "ball", length/4, 10*length),
	}

	limit := 1.0
	if s.RhoBelow != nil {
		limit = s.RhoBelow(in.Ridge / in.Alpha)
	}
	in.Rho = d.Range("rho", 0, 0.999*limit)
	return s.drawShape(d, in)
}

// Shape draws an instance of the given family that has the given scalars, and
// reads of the space only its Noises, MaxDim, Dim, Lookahead, Kinked and Travel. A quadratic loss with
// κ > 1 gets at least two dimensions. The logistic family ignores Sigma2, and
// draws a ball if there is none. [Instance.Validate] refuses scalars that the
// family cannot have.
func (s Space) Shape(d *check.Draw, family Family, scalars Scalars) Instance {
	if s.Dim > 0 {
		return s.drawShape(d, Instance{Family: family, Dim: s.Dim, Scalars: scalars})
	}
	minDim := 1
	if scalars.Kappa != 1 && (family == Quadratic || family == General || family == Reweighted) {
		minDim = 2
	}
	return s.drawShape(d, Instance{Family: family, Dim: s.drawDim(d, minDim), Scalars: scalars})
}

// drawDim favors few dimensions, where cases are cheap and corners are near.
func (s Space) drawDim(d *check.Draw, least int) int {
	dim := check.Pick(d, "dim", 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8)
	if dim == 8 && s.MaxDim > 8 {
		dim = d.Int("large dim", 8, s.MaxDim)
	}
	return max(min(dim, cmp.Or(s.MaxDim, 8)), least)
}

func (s Space) drawShape(d *check.Draw, in Instance) Instance {
	if in.Distance != 0 {
		in.Heading = vector(d, "heading", in.Dim, 1)
	}
	if in.Family == Logistic {
		in.Sigma2, in.Lookahead = 0, s.Lookahead
		in.drawExamples(d)
		return in
	}
	in.Anchor = vector(d, "anchor", in.Dim, check.Pick(d, "anchor reach", 2.0, 2, 30)*in.Length())
	if in.Kappa > 1 {
		in.drawCurvature(d)
	}
	if in.Family == NonQuadratic && s.Kinked {
		in.drawKinks(d, s.Travel)
	} else if in.Family == NonQuadratic {
		in.Huber = d.Bool("huber")
		in.Sharpness = d.Log("sharpness", 0.1/in.Length(), 100/in.Length())
		in.Bend = vector(d, "bend", in.Dim, in.Length())
	}
	if in.Family == General {
		in.drawOutcomeTerms(d)
	}
	if in.Family == Reweighted {
		in.drawReweighting(d)
		return in
	}
	if in.Rho != 0 {
		in.drawFeedback(d)
	}
	if in.Sigma2+in.NoiseGrowth != 0 {
		in.drawNoise(d, pick(d, "noise", s.Noises, allNoises))
	}
	return in
}

func (in *Instance) drawCurvature(d *check.Draw) {
	in.Axes = vector(d, "axes", in.Dim-1, 180)
	if in.Family != NonQuadratic {
		in.Spectrum = logs(d, "spectrum", in.Dim-2, 1, in.Kappa)
	}
}

// drawOutcomeTerms simplifies toward pricing, where B = αI and Q = 0.
func (in *Instance) drawOutcomeTerms(d *check.Draw) {
	in.Tilt = vector(d, "tilt", in.Dim, check.Pick(d, "tilt reach", 2.0, 2, 30)*in.Length())
	if d.Bool("weakly coupled") {
		in.Couplings = logs(d, "couplings", in.Dim, 0.01, 1)
	}
	if d.Bool("curved in z") {
		in.OutcomeSpectrum = omitZero(d.Vector("outcome spectrum", in.Dim, 0, 4))
		in.OutcomeAxes = vector(d, "outcome axes", in.Dim-1, 180)
	}
}

func (in *Instance) drawFeedback(d *check.Draw) {
	const (
		following = iota
		opposing
		rotating
		general
	)
	switch check.Pick(d, "feedback", following, opposing, rotating, general, general) {
	case opposing:
		in.Gains = filled(in.Dim, -1)
	case rotating:
		in.Turns = vector(d, "turns", in.Dim-1, 180)
	case general:
		in.Gains = vector(d, "gains", in.Dim, 1)
		in.Turns = vector(d, "turns", in.Dim-1, 90) // signs of the gains give the other half
	}
}

func (in *Instance) drawNoise(d *check.Draw, law Noise) {
	in.Noise = law
	switch {
	case law == Discrete:
		in.drawAtoms(d)
		in.Weights = logs(d, "weights", len(in.Atoms), 0.01, 1)
	case in.Dim > 1:
		in.Spread = omitZero(d.Vector("spread", in.Dim, 0, 1))
	}
}

// drawAtoms keeps the atoms apart by giving each its own range on the first axis.
func (in *Instance) drawAtoms(d *check.Draw) {
	in.Atoms = make([][]float64, d.Int("atoms", 2, 5))
	cell := 2 / float64(len(in.Atoms))
	for j := range in.Atoms {
		from := -1 + cell*float64(j)
		in.Atoms[j] = append([]float64{d.Range("first coordinates", from, from+0.9*cell)}, d.Vector("coordinates", in.Dim-1, -1, 1)...)
	}
}

// drawReweighting keeps the two laws apart: each lacks an atom of the other.
func (in *Instance) drawReweighting(d *check.Draw) {
	in.drawAtoms(d)
	in.Weights = append(logs(d, "weights", len(in.Atoms)-1, 0.01, 1), 0)
	in.Reweights = append([]float64{0}, logs(d, "reweights", len(in.Atoms)-1, 0.01, 1)...)
	in.Slope = vector(d, "slope", in.Dim, 1)
	in.Share = d.Range("share", 0, 1)
}

func (in *Instance) drawExamples(d *check.Draw) {
	in.drawAtoms(d)
	for range in.Atoms {
		in.Labels = append(in.Labels, check.Pick(d, "labels", 1.0, -1))
	}
	if in.Ball != 0 || !(in.Kappa > 1) {
		return
	}
	// On a larger ball the move sR alone would be longer than B.
	fits := 0.99 * in.featureBound() / (in.Alpha * in.reach() * max(in.Rho-in.Kappa+1, 0))
	radius := min(10*cmp.Or(in.Distance, 1/in.featureBound()), fits)
	in.Ball = d.Log("ball", radius/40, radius)
}

// pick draws one of the options or, if there are none, of the defaults.
func pick[T any](d *check.Draw, name string, options, defaults []T) T {
	if len(options) == 0 {
		options = defaults
	}
	return check.Pick(d, name, options...)
}

// rarely is true one time in n, and simplifies toward false.
func rarely(d *check.Draw, name string, n int) bool { return d.Int(name, 1, n) == n }

// vector draws n values from [−size, size].
func vector(d *check.Draw, name string, n int, size float64) []float64 {
	return omitZero(d.Vector(name, n, -size, size))
}

func logs(d *check.Draw, name string, n int, lo, hi float64) []float64 {
	var values []float64
	for range n {
		values = append(values, d.Log(name, lo, hi))
	}
	return values
}

// omitZero keeps a zero vector out of a printed instance.
func omitZero(v []float64) []float64 {
	if largest(v) == 0 {
		return nil
	}
	return v
}
