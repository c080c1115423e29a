package attraction_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

var (
	curved = attraction.Constants{C1: 0.5, C2: 2, C3: 2, C4: 3, Epsilon: 1, Delta1: 0.01, Delta2: 0.03, Radius: 2}
	loss   = attraction.LossConstants{M: 2, L1: 1, L2: 0.5, L3: 3, L4: 2, Sensitivity: 0.25, Radius: 4}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func with[T any](value T, change func(*T)) T {
	change(&value)
	return value
}

func TestValuesWorkedByHand(t *testing.T) {
	envelope := must(attraction.Theorem1(curved, 0.5, 1))
	sharp := must(attraction.SharpTheorem1(curved, 1))
	corollary := must(attraction.Corollary1(loss, 1, 1))
	update := attraction.Monotone{Modulus: 3, Lipschitz: 5}
	aligned := attraction.Neighborhood{Isolated: true}
	for name, tc := range map[string]struct{ got, want float64 }{
		"V below":            {must(curved.RiskRange(2)).Lower, 2},
		"V above":            {must(curved.RiskRange(2)).Upper, 8},
		"G below":            {must(curved.GradientRange(2)).Lower, 3.99},
		"G above":            {must(curved.GradientRange(2)).Upper, 6.01},
		"g":                  {must(curved.PerturbationBound(2)), 2.03},
		"admissible start":   {curved.AdmissibleStart(), 1},
		"delta limit":        {must(attraction.DeltaLimit(curved, 0.5)), 1. / 16},
		"transient":          {envelope.At(4), 2 / math.Sqrt(math.E)},
		"ultimate":           {envelope.At(100), 0.96},
		"crossover":          {envelope.Transient(envelope.Crossover()), 0.96},
		"start within limit": {must(attraction.Theorem1(curved, 0.5, 0.1)).Crossover(), 0},
		"sharp":              {sharp.At(16. / 7), 0.08 + 1.92/math.E},
		"prop 3 below":       {must(loss.RiskRange(2)).Lower, 2},
		"prop 3 above":       {must(loss.RiskRange(2)).Upper, 8},
		"prop 4 below":       {must(loss.GradientRange(2)).Lower, 2.5},
		"prop 4 above":       {must(loss.GradientRange(2)).Upper, 7.5},
		"corollary start":    {must(loss.AdmissibleStart()), 2},
		"corollary rate":     {corollary.Transient(16. / 9), 2 / math.E},
		"corollary ultimate": {corollary.Ultimate, 2 * 6.5 / 2.25},
		"sharp corollary":    {must(attraction.SharpCorollary1(loss, 3)).At(2), 3 * math.Exp(-3)},
		"separation":         {must(attraction.Separation(2, 3, 0.5)), 3 * math.E},
		"uniqueness":         {must(attraction.Separation(1e9, 0, 1e9)), 0},
		"alignment":          {attraction.Alignment([]float64{3, 1}, []float64{-1, 0}), 2},
		"aligned risk":       {must(attraction.AlignedRisk(aligned, 7)), 7},
		"update":             {must(update.Distance(0.2, 1, 10)), math.Sqrt(0.8) + 2},
		"update squared":     {must(update.MeanSquare(0.2, 2, 10)), 3.6},
		"tight example":      {attraction.TightExampleDistance(2, 1), 2 / math.E},
		"as printed":         {attraction.TightExampleDistanceAsPrinted(2, 0.5), 2 / math.E},
		"Bernoulli radius":   {attraction.BernoulliRadiusAsPrinted(), 0.4 / math.Sqrt(3.56)},
	} {
		assert.InDelta(t, tc.want, tc.got, 1e-12, name)
	}
}

func TestPrintedTheorem1AdmitsTooLargeADelta(t *testing.T) {
	c := attraction.Constants{C1: 0.05, C2: 0.05, C3: 0.1, C4: 0.1, Epsilon: 0.001, Delta2: 0.25, Radius: 1}
	assert.InDelta(t, 0.296013289036545, must(attraction.DeltaLimitAsPrinted(c, 0.1)), 1e-12)
	assert.InDelta(t, 0.0296013289036545, must(attraction.DeltaLimit(c, 0.1)), 1e-12)
	assert.InDelta(t, 8.44556677890011, must(attraction.Theorem1AsPrinted(c, 0.1, 0)).Ultimate, 1e-12)
	require.EqualError(t, failure(attraction.Theorem1(c, 0.1, 0)),
		"hypothesis not met: need kappa mu <= r, but delta = 0.25, its limit = 0.0296013")
}

func TestUnmetHypothesesAreNamed(t *testing.T) {
	type (
		constants = attraction.Constants
		losses    = attraction.LossConstants
	)
	flat := with(curved, func(c *constants) { c.C1 = 0 })
	pushed := with(curved, func(c *constants) { c.Epsilon = 2 })
	sensitive := with(loss, func(l *losses) { l.Sensitivity = 2 })
	steep := with(curved, func(c *constants) { c.C3, c.C4 = 1e200, 1e200 })
	for condition, errs := range map[string][]error{
		"c1 > 0":      {flat.Validate(), failure(attraction.Theorem1AsPrinted(flat, 0.5, 0)), failure(flat.RiskRange(1))},
		"c3 > 0":      {with(curved, func(c *constants) { c.C3 = math.NaN() }).Validate()},
		"c1 <= c2":    {with(curved, func(c *constants) { c.C1 = 3 }).Validate()},
		"delta2 >= 0": {with(curved, func(c *constants) { c.Delta2 = -1 }).Validate()},
		"s <= r": {
			failure(curved.GradientRange(3)), failure(curved.PerturbationBound(math.NaN())),
			failure(loss.RiskRange(5)), failure(loss.GradientRange(5)),
		},
		"eps < c3^2/c4":         {failure(attraction.Theorem1(pushed, 0.5, 0))},
		"the rate to be finite": {failure(attraction.Theorem1(steep, 0.5, 0)), failure(attraction.SharpTheorem1(steep, 0))},
		"eps < c3,":             {failure(attraction.SharpTheorem1(pushed, 0))},
		"kappa mu0 < r":         {failure(attraction.SharpTheorem1(with(curved, func(c *constants) { c.Delta2 = 1 }), 0))},
		"0 < theta < 1":         {failure(attraction.Theorem1(curved, 1, 0))},
		"s0 <= r/kappa": {
			failure(attraction.Theorem1(curved, 0.5, 1.01)), failure(attraction.SharpTheorem1(curved, 1.01)),
			failure(attraction.Corollary1(loss, 1, 2.01)),
		},
		"m > e L4":                   {failure(attraction.Corollary1(sensitive, 1, 0)), failure(attraction.SharpCorollary1(sensitive, 0))},
		"m > 2 L1 L2":                {failure(attraction.Corollary1(with(loss, func(l *losses) { l.L2 = 1 }), 1, 0))},
		"L2 to be finite":            {failure(with(loss, func(l *losses) { l.L2 = math.Inf(1) }).RiskRange(1))},
		"t >= 0":                     {failure(attraction.Separation(1, 1, -1))},
		"a <= L":                     {failure(attraction.Monotone{Modulus: 2, Lipschitz: 1}.Distance(1, 1, 1))},
		"h > 0":                      {failure(attraction.Monotone{Modulus: 1, Lipschitz: 1}.MeanSquare(0, 1, 1))},
		"one critical point":         {attraction.Proposition2(attraction.Component{Compact: true, Minimizers: 1, CriticalPoints: 2})},
		"one local minimizer":        {attraction.Proposition2AsPrinted(attraction.Component{Minimizers: 2})},
		"an isolated critical point": {failure(attraction.AlignedRisk(attraction.Neighborhood{}, 1))},
		"|g|^2 <= -<F,g>":            {attraction.Theorem2(attraction.Neighborhood{LeastAlignment: -1, Isolated: true})},
	} {
		for _, err := range errs {
			require.ErrorIs(t, err, theory.ErrHypothesis, condition)
			require.ErrorContains(t, err, "need "+condition)
		}
	}
}

func TestBernoulliAlignedIsEquation13(t *testing.T) {
	for _, x := range []float64{0.1, 0.45, 0.55, 0.9} {
		for _, p := range []float64{0.02, 0.5, 0.95} {
			want := attraction.Alignment([]float64{x - p}, []float64{(0.5 - x) * 0.7}) >= 0
			assert.Equal(t, want, attraction.BernoulliAligned(x, p, 0.7))
			assert.Equal(t, !want, attraction.BernoulliAlignedAsPrinted(x, p, 0.7))
		}
	}
}

func TestBasinsAssignStarts(t *testing.T) {
	rgd, prm := attraction.BernoulliBasins()
	assert.Equal(t, []float64{1, 0}, []float64{rgd.Attractor(0.3), prm.Attractor(0.3)})
	printed, _ := attraction.AdversarialBasins(false)
	flipped, _ := attraction.AdversarialBasins(true)
	assert.InDeltaSlice(t, []float64{-0.893927, 0.340299}, []float64{printed.Attractor(-3), flipped.Attractor(-3)}, 1e-6)
	assert.True(t, math.IsNaN(rgd.Attractor(math.NaN())))
	assert.True(t, math.IsNaN(attraction.Basins{}.Attractor(0)))
}

func TestAlignmentOfUnequalLengthsIsUndefined(t *testing.T) {
	assert.True(t, math.IsNaN(attraction.Alignment([]float64{1}, []float64{1, 2})))
}
