package certificate

import (
	"go/build"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/internal/linear"
)

func number(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

// setting returns a method with α = 1, L = 10, γβ = 3/10 and η = 1/10. Each further
// state or value is given as name=text.
func setting(states, values string, update ...string) Setting {
	s := Setting{Method: linear.Definition{Name: "m", State: map[string]string{}, Update: update}, Values: map[string]*big.Rat{}}
	for state := range strings.FieldsSeq("x=x0 " + states) {
		name, first, _ := strings.Cut(state, "=")
		s.Method.State[name] = first
	}
	for value := range strings.FieldsSeq("alpha=1 L=10 gamma_beta=3/10 eta=1/10 " + values) {
		name, text, _ := strings.Cut(value, "=")
		s.Values[name] = number(text)
	}
	return s
}

func regularized(s Setting) Setting {
	s.Regularized = true
	return s
}

func horizon(of Quantity, steps int, given ...Quantity) Horizon {
	h := Horizon{Of: []Measure{{one, of, steps}}, Level: Star}
	for _, q := range append(given, Dist2) {
		h.Given = append(h.Given, Limit{[]Measure{{one, q, 0}}, one})
	}
	return h
}

func search(s Setting, h Horizon) (*Search, error) {
	m, err := s.Compile()
	if err != nil {
		return nil, err
	}
	return m.Search(h)
}

const step = "x = prox(x - eta*grad(x), eta)"

func TestWhatWouldMakeAProofFalseIsRefused(t *testing.T) {
	buffered := []string{"m = m/2 + grad(x)/2", "x = prox(x - eta*m, eta)"}
	for name, c := range map[string]struct {
		Setting
		Horizon
		want string
	}{
		"weight decay":          {setting("", "", "x = 0.9*x - eta*grad(x)"), horizon(Dist2, 1), "the output depends on where the origin is"},
		"a previous iterate, 0": {setting("p=0", "", "n = x + (x - p)/2 - eta*grad(x)", "p = x", "x = n"), horizon(Dist2, 2), "the origin"},
		"a deployment at 0":     {setting("p=0", "", "x = x - eta*grad(x, p)", "p = x"), horizon(Dist2, 1), "the deployed decision"},
		"a buffer and a ridge":  {setting("m=0", "ridge=1", buffered...), horizon(Dist2, 3), "the gradient at the equilibrium"},
		"a buffer and a prox":   {regularized(setting("m=0", "", buffered...)), horizon(Dist2, 3), "the argument of prox"},
		"a step past the prox":  {regularized(setting("", "", step, "x = x - eta*grad(x)")), horizon(Dist2, 1), "the output depends on the gradient"},
		"a fit to a sample":     {setting("", "", "x = refit(x, x, eta)"), horizon(Dist2, 1, Variance), "the noise of a fit"},
		"a flat retraining":     {setting("", "alpha=0", "x = retrain(x)"), horizon(Dist2, 1), "no single answer"},
		"a leader, no ridge":    {setting("", "", "x = leader(grad(x))"), horizon(Dist2, 1), "no single answer"},
		"a regularizer unused":  {regularized(setting("", "", "x = x - eta*grad(x)")), horizon(Dist2, 1), "neither prox nor retrain"},
		"a gap outside":         {regularized(setting("", "", "x = 2*prox(x - eta*grad(x), eta) - x")), horizon(Gap, 1), "infinite"},
		"a gradient's size":     {regularized(setting("", "", step)), horizon(Grad2, 1), "has no bound"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := search(c.Setting, c.Horizon)
			require.ErrorIs(t, err, ErrNotCovered)
			assert.ErrorContains(t, err, c.want)
		})
	}
	_, err := search(setting("m=0", "", buffered...), horizon(Dist2, 3))
	assert.NoError(t, err, "without a regularizer, the gradient at the equilibrium is 0")
}

func TestAStepThatIsNotPositiveIsRefused(t *testing.T) {
	for _, update := range []string{"x = prox(x + eta*grad(x), -eta)", "x = retrain(x, x, 0*eta)"} {
		_, err := search(regularized(setting("", "", update)), horizon(Dist2, 1))
		assert.ErrorContains(t, err, "a positive step")
	}
}

func TestARateIsRefusedIfTheOriginSurfacesOnlyLater(t *testing.T) {
	delayed := setting("a=0 b=0 c=0", "", "n = x - eta*grad(x) + c/10", "c = b", "b = a", "a = x", "x = n")
	_, err := search(delayed, horizon(Dist2, 3))
	require.NoError(t, err)

	m, err := delayed.Compile()
	require.NoError(t, err)
	_, err = m.Conditions(Descent{Of: Dist2, Level: Star})
	assert.ErrorContains(t, err, "the state a depends on where the origin is")
}

func TestARateIsRefusedIfPassesDiffer(t *testing.T) {
	scheduled, batched := setting("", "", step), setting("", "", step)
	scheduled.Schedule, batched.Batch = "t < 100 ? 1/L : 1", "t"
	for _, s := range []Setting{scheduled, batched, setting("", "", "x = x - grad(x)/t")} {
		m, err := s.Compile()
		require.NoError(t, err)
		_, err = m.Conditions(Descent{Of: Dist2, Level: Star})
		assert.ErrorIs(t, err, ErrNotCovered)
	}
}

func TestTwoGradientsAtOnePointShareAllButTheirNoise(t *testing.T) {
	s, err := search(setting("", "", "x = x - eta*grad(x) - eta*grad(x)"), horizon(Dist2, 1, Variance))
	require.NoError(t, err)
	assert.Equal(t, []Unknown{{State, 0}, {Slope, 1}, {Shift, 1}, {Noise, 1}, {Noise, 1}}, s.Vectors)
}

func TestAFloorNeedsARateBelowOne(t *testing.T) {
	for _, rate := range []string{"1", "5/4"} {
		_, err := Descent{Weight: one, Rate: number(rate), Noise: one}.Floor()
		assert.ErrorIs(t, err, ErrInvalid)
	}
}

// Retraining has |x⁺| ≤ ρ|x|, which takes only the Lipschitz row at κ = 1.
func retraining() *Certificate {
	return &Certificate{
		Setting: setting("", "L=1", "x = retrain(x)"), Upper: number("9/100"),
		Horizons: []HorizonProof{{horizon(Dist2, 1), Multipliers{"given 0 0 0": number("9/100"), "lipschitz 1 0 0": number("9/100")}}},
	}
}

func TestACertificateIsCheckedToTheLastDigit(t *testing.T) {
	exact, err := retraining().Check()
	require.NoError(t, err)
	assert.True(t, exact)

	less := number("0.0899999999999999999999999999999999999999")
	for name, tamper := range map[string]func(*Certificate){
		"a lower bound":        func(c *Certificate) { c.Upper = less },
		"a smaller multiplier": func(c *Certificate) { c.Horizons[0].Multipliers["lipschitz 1 0 0"] = less },
		"both smaller":         func(c *Certificate) { c.Upper, c.Horizons[0].Multipliers["given 0 0 0"] = less, less },
		"a negative one":       func(c *Certificate) { c.Horizons[0].Multipliers["given 0 0 0"] = minusOne },
		"an unknown row":       func(c *Certificate) { c.Horizons[0].Multipliers["smooth 0 1 0"] = one },
		"more feedback":        func(c *Certificate) { c.Values["gamma_beta"] = number("0.3000000000000000000000001") },
		"a wider class":        func(c *Certificate) { c.Values["L"] = number("2") },
		"another step":         func(c *Certificate) { c.Horizons[0].Of[0].Step = 0 },
		"the subclass":         func(c *Certificate) { c.Horizons[0].Level = Additive },
		"no proof":             func(c *Certificate) { c.Horizons = nil },
		"no bound":             func(c *Certificate) { c.Upper = nil },
		"a floor unproved":     func(c *Certificate) { c.Floor = one },
		"an empty rate":        func(c *Certificate) { c.Rate = &DescentProof{Descent: Descent{Of: Dist2, Level: Star}} },
		"a weight of 0": func(c *Certificate) {
			c.Rate = &DescentProof{Descent{Of: Dist2, Level: Star, Weight: new(big.Rat), Rate: new(big.Rat)}, make([]Multipliers, 2)}
		},
	} {
		c := retraining()
		tamper(c)
		_, err := c.Check()
		assert.ErrorIs(t, err, ErrInvalid, name)
	}
}

func TestLimitsAreMetAtOnce(t *testing.T) {
	grid := horizon(Dist2, 100)
	grid.Level = Grid
	for _, h := range []Horizon{horizon(Dist2, 1e9), horizon(Dist2, MaxSteps), horizon(Dist2, 40, Variance), grid} {
		_, err := search(setting("", "", step), h)
		assert.ErrorIs(t, err, ErrTooLarge)
	}
}

// A sum of k squares in more than k dimensions is singular, so lowering its
// diagonal by 1 in some 2^200 makes it indefinite.
func TestSemidefinitenessIsDecidedExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 6).Draw(t, "n")
		squares := rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(-9, 9), n, n), 0, n-1).Draw(t, "squares")
		shift := rapid.UintRange(0, 200).Draw(t, "shift")
		matrix := func(diagonal *big.Int) [][]big.Int {
			z := make([][]big.Int, n)
			for i := range z {
				z[i] = make([]big.Int, i+1)
				for j := range z[i] {
					for _, v := range squares {
						z[i][j].Add(&z[i][j], new(big.Int).Lsh(big.NewInt(v[i]*v[j]), shift))
					}
				}
				z[i][i].Add(&z[i][i], diagonal)
			}
			return z
		}
		assert.True(t, nearSquare(matrix(new(big.Int).Lsh(big.NewInt(1), shift))))
		assert.True(t, eliminate(matrix(big.NewInt(0))))
		assert.False(t, nearSquare(matrix(big.NewInt(-1))))
		assert.False(t, eliminate(matrix(big.NewInt(-1))))
	})
}

func TestTheCheckerImportsNoSolver(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	for _, path := range pkg.Imports {
		if _, own, ok := strings.Cut(path, "/loopcheck/"); ok {
			assert.Contains(t, []string{"internal/dense", "internal/formula", "internal/linear"}, own)
		}
	}
}
