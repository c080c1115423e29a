package prove

import (
	"context"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/props/gen"
)

// A trial is a question about a generated method, and a problem of its class.
type trial struct {
	Question Question
	Instance gen.Instance
}

func tenths(t *rapid.T, name string, low, high int64) *big.Rat {
	return big.NewRat(rapid.Int64Range(low, high).Draw(t, name), 10)
}

func drawMethod(t *rapid.T) linear.Definition {
	mixed := func(name string) string { return fmt.Sprintf("(x + %s*(x - p))", tenths(t, name, -10, 10).RatString()) }
	at, deployed, base := mixed("at"), mixed("deployed"), mixed("base")
	gradient := fmt.Sprintf("grad(%s, %s)", at, deployed)
	next := rapid.SampledFrom([]string{
		fmt.Sprintf("prox(%s - eta*%s, eta)", base, gradient),
		fmt.Sprintf("prox(%s - eta/t*%s, eta/t)", base, gradient),
		fmt.Sprintf("prox(x - eta*grad(prox(%s - eta*%s, eta), %s), eta)", base, gradient, deployed),
		fmt.Sprintf("retrain(%s, %s, eta)", deployed, base),
		fmt.Sprintf("retrain(%s)", deployed),
	}).Draw(t, "next")
	d := linear.Definition{Name: "generated", State: map[string]string{"x": "x0", "p": "x0"}, Update: []string{"n = " + next, "p = x", "x = n"}}
	if rapid.Bool().Draw(t, "averaged") {
		d.State["a"], d.Output, d.Update = "x0", "a", append(d.Update, "a = a + (x - a)/t")
	}
	return d
}

var trials = rapid.Custom(func(t *rapid.T) trial {
	quantity := rapid.SampledFrom([]certificate.Quantity{certificate.Dist2, certificate.Gap})
	alpha := tenths(t, "alpha", 1, 30)
	l := new(big.Rat).Mul(alpha, tenths(t, "kappa", 10, 200))
	q := Question{Steps: rapid.IntRange(1, 3).Draw(t, "steps"), Of: quantity.Draw(t, "of"), From: quantity.Draw(t, "from"), Start: one, quick: true}
	q.Setting = certificate.Setting{Method: drawMethod(t), Regularized: rapid.Bool().Draw(t, "regularized"), Values: map[string]*big.Rat{
		"alpha": alpha, "L": l, "gamma_beta": new(big.Rat).Mul(alpha, tenths(t, "rho", 0, 15)), "eta": new(big.Rat).Quo(tenths(t, "eta L", 1, 22), l),
		"ridge": new(big.Rat).Mul(alpha, tenths(t, "ridge", 0, 3)), "sigma2": new(big.Rat),
	}}
	if rapid.Bool().Draw(t, "noisy") {
		q.Values["sigma2"].Mul(l, l)
		if strings.Count(q.Method.Update[0], "grad") > 1 && q.Steps == 2 {
			q.Steps = 1 // the witness for four noisy gradients takes a second
		}
	}
	m, err := q.Compile()
	require.NoError(t, err)

	pair := func(name string, size float64) []float64 {
		return rapid.SliceOfN(rapid.Map(rapid.IntRange(-10, 10), func(n int) float64 { return size * float64(n) / 10 }), 2, 2).Draw(t, name)
	}
	in := classInstance(m)
	in.Family, in.Dim, in.Distance, in.Origin = gen.Quadratic, 2, 1, []float64{7, -3}
	in.Anchor, in.Heading, in.Gains, in.Turns = pair("anchor", 5), pair("heading", 1), pair("gains", 1), pair("turns", 180)[:1]
	if rapid.Bool().Draw(t, "quadratic") {
		in.Sigma2, in.Spread = float(q.variance(m)), pair("spread", 1)
		return trial{q, in}
	}
	in.Family, in.Huber, in.Sharpness, in.Bend = gen.NonQuadratic, true, 4, pair("bend", 1)
	if q.Regularized {
		in.L1, in.Box = float(tenths(t, "l1", 0, 20)), float(tenths(t, "box", 0, 30))
	}
	return trial{q, in}
})

// exceeds returns how a simulated problem exceeds the bound that is certified from
// the rows as the fault leaves them, or "" if none does.
func (c trial) exceeds(ctx context.Context, t require.TestingT, fault func(*certificate.Row)) string {
	q := c.Question
	m, err := q.Compile()
	require.NoError(t, err)
	search, err := m.Search(q.horizon(m))
	require.NoError(t, err)
	for i := range search.Rows {
		fault(&search.Rows[i])
	}
	p, err := poseSearch(m, q.horizon(m), search)
	require.NoError(t, err)
	b, err := p.solve(ctx)
	require.NoError(t, err)
	if b.upper == nil {
		return "no bound was certified"
	}
	a, err := Ask(ctx, q)
	require.NoError(t, err)
	moved := a.Witness.Instance
	moved.Origin = make([]float64, moved.Dim)
	moved.Origin[0] = 7
	for i, in := range []gen.Instance{c.Instance, moved} {
		w, err := q.attained(ctx, m, in)
		require.NoError(t, err)
		require.NotNil(t, w)
		if i > 0 {
			require.InDelta(t, float64(a.Lower), w.Value(), 1e-6*w.Value()+1e-12, "the witness attains its bound wherever its equilibrium is")
		}
		if w.Value() > float(b.upper)*(1+1e-7)+1e-12 {
			return fmt.Sprintf("%g exceeds %g", w.Value(), float(b.upper))
		}
	}
	return ""
}

func TestNoSimulatedProblemExceedsACertifiedBound(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		require.Empty(t, trials.Draw(t, "trial").exceeds(ctx, t, func(*certificate.Row) {}))
	})
}

func TestPlantedFaultsInTheRowsAreCaught(t *testing.T) {
	scale := func(factor *big.Rat, r *certificate.Row) {
		r.Products[0].Weight = new(big.Rat).Mul(factor, r.Products[0].Weight)
	}
	for _, fault := range []struct {
		name, kind string
		plant      func(*certificate.Row)
	}{
		{"a wrong sign in smoothness", "smooth", func(r *certificate.Row) {
			if len(r.Values) > 1 {
				scale(big.NewRat(-1, 1), r)
			}
		}},
		{"a wrong sign in convexity", "convex", func(r *certificate.Row) {
			if len(r.Values) > 1 {
				scale(big.NewRat(-1, 1), r)
			}
		}},
		{"too small a Lipschitz constant", "lipschitz", func(r *certificate.Row) {
			sum := certificate.Product{Weight: big.NewRat(-1, 100), Left: r.Products[0].Right, Right: r.Products[0].Right}
			r.Products = append(r.Products, sum)
		}},
		{"too small a variance", "variance", func(r *certificate.Row) { scale(big.NewRat(11, 10), r) }},
		{"too small a start", "given 0", func(r *certificate.Row) { r.Constant = big.NewRat(999, 1000) }},
	} {
		t.Run(fault.name, func(t *testing.T) {
			for seed := range 200 {
				finding := trials.Example(seed).exceeds(t.Context(), t, func(r *certificate.Row) {
					if strings.HasPrefix(r.Name(), fault.kind) {
						fault.plant(r)
					}
				})
				if strings.Contains(finding, "exceeds") {
					return
				}
			}
			t.Error("the fault survived")
		})
	}
}

func ask(t *testing.T, r Request) *Answer {
	t.Helper()
	q, err := r.Question()
	require.NoError(t, err)
	a, err := Ask(t.Context(), q)
	require.NoError(t, err)
	return a
}

func TestEachGradientHasItsOwnNoise(t *testing.T) {
	// Were the noise shared, the difference would be 0.
	r := typed(t, "L=1,eta=1,sigma2=2", "x = x - eta*mean_grad(x) + grad(x) - grad(x)")
	r.Steps = 1
	assert.InEpsilon(t, 4, float64(ask(t, r).Upper), 1e-6)
}

func TestAMethodThatDivergesHasNoFloor(t *testing.T) {
	a := ask(t, builtIn(t, "sg", "L=10,eta=1/4,sigma2=1"))
	assert.InEpsilon(t, 2.25, float64(a.Upper), 1e-6)
	assert.False(t, a.Floor.Defined())
}
