package audit

import (
	"cmp"
	"flag"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain makes the property repeatable and short, unless flags say otherwise.
func TestMain(m *testing.M) {
	if err := cmp.Or(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40")); err != nil {
		panic(err)
	}
	m.Run()
}

// drawProgram returns a correct program whose problem has curvatures between 0.7
// and 2.3, and whose steps are stable.
func drawProgram(t *rapid.T) program {
	dim := rapid.IntRange(1, 4).Draw(t, "dim")
	tenths := func(name string, least, most int) float64 {
		return float64(rapid.IntRange(least, most).Draw(t, name)) / 10
	}
	signed := func(name string, least, most int) float64 {
		return tenths(name, least, most) * rapid.SampledFrom([]float64{1, -1}).Draw(t, "sign")
	}
	p := program{
		step: tenths("step", 5, 20) / 10, cosine: rapid.Bool().Draw(t, "cosine"), batch: 1, runs: 1, steps: 40,
		momentum: rapid.SampledFrom([]float64{0, 0.5, 0.8}).Draw(t, "momentum"), nesterov: rapid.Bool().Draw(t, "nesterov"),
		format: rapid.SampledFrom([]string{"%v", "%.9g", "%.6f", "%.4e"}).Draw(t, "format"),
	}
	noisy, noise := rapid.Bool().Draw(t, "noisy"), tenths("noise", 1, 5)
	for i := range dim {
		hessian, feedback, root := make([]float64, dim), make([]float64, dim), make([]float64, dim)
		for j := range i {
			hessian[j], root[j] = tenths("coupling", -1, 1), noise*tenths("correlation", -3, 3)
			p.hessian[j][i] = hessian[j]
		}
		hessian[i], feedback[(i+1)%dim], root[i] = tenths("curvature", 10, 20), signed("feedback", 3, 4), noise
		p.hessian, p.feedback, p.start = append(p.hessian, hessian), append(p.feedback, feedback), append(p.start, signed("start", 60, 80))
		if noisy {
			p.root = append(p.root, root)
		}
	}
	if noisy {
		p.batch, p.steps = rapid.SampledFrom([]int{1, 4}).Draw(t, "batch"), 10
		p.runs = 200
	}
	if rapid.Bool().Draw(t, "float32") {
		p.store = single
	}
	if rapid.Bool().Draw(t, "box") {
		p.box = 8
	}
	return p
}

// bugs plant a fault in a program, and report whether it can have that fault. In
// loud noise, staleness moves a step by less than the 10/√N deviations that N steps reveal.
var bugs = []struct {
	name  string
	plant func(*program) bool
}{
	{"a step 10% too long", func(p *program) bool { p.stepFactor = 1.1; return true }},
	{"a step 10% too short", func(p *program) bool { p.stepFactor = 0.9; return true }},
	{"a stale gradient", func(p *program) bool { p.staleGradient = true; return p.root == nil || p.root[0][0] < 5*p.step }},
	{"a stale sample", func(p *program) bool { p.staleSample = true; return p.root == nil || p.root[0][0] < 0.15 }},
	{"momentum 0.1 too high", func(p *program) bool { p.momentum += 0.1; return true }},
	{"the other momentum", func(p *program) bool { p.nesterov = !p.nesterov; return p.momentum > 0 }},
	{"late step sizes", func(p *program) bool { p.lateSizes = true; return p.cosine }},
	{"a bias", func(p *program) bool { p.bias = 0.3; return true }},
	{"a bias in the last steps", func(p *program) bool { p.bias, p.biasFrom = 1, p.steps-3; return true }},
	{"one wild step", func(p *program) bool { p.jumpAt = 5; return p.box == 0 || p.root == nil }},
	{"twice the batch", func(p *program) bool { p.batch *= 2; return p.root != nil }},
	{"half the batch", func(p *program) bool { p.batch /= 2; return p.root != nil && p.batch > 0 }},
	{"one draw for all coordinates", func(p *program) bool { p.sharedNoise = true; return len(p.root) > 1 }},
	{"one draw for two steps", func(p *program) bool { p.reusedNoise = true; return p.root != nil }},
}

func TestGeneratedProgramsPassAndTheirBugsAreCaught(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	rapid.Check(t, func(rt *rapid.T) {
		meant, seed := drawProgram(rt), rapid.Uint64Range(0, math.MaxUint16).Draw(rt, "seed")
		audit := func(p program) *Result {
			require.NoError(rt, os.WriteFile(path, []byte(p.trace(seed)), 0o600))
			result, err := Run(t.Context(), meant.problem(rt), path, meant.options())
			require.NoError(rt, err)
			return result
		}
		result := audit(meant)
		require.Equal(rt, Held, result.Status, result.Why)
		// A noisy trace costs more, so it gets a third of the bugs.
		third := rapid.IntRange(0, 2).Draw(rt, "third")
		for i, bug := range bugs {
			if buggy := meant; bug.plant(&buggy) && (meant.root == nil || i%3 == third) {
				require.Equal(rt, Violated, audit(buggy).Status, bug.name)
			}
		}
	})
}
