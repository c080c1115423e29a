package audit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

// A program is a training script on a quadratic problem, written without package
// sim, with room for bugs.
type program struct {
	hessian, feedback, root [][]float64 // the noise is root times a standard normal; nil for none
	start                   []float64
	box                     float64 // 0 for none

	step, momentum   float64
	nesterov, cosine bool
	batch            int
	runs, steps      int

	store  func(float64) float64 // rounds the iterates that it keeps; nil for float64
	log    func(float64) float64 // rounds only what it prints
	format string

	stepFactor, bias           float64 // the factor is 0 if there is no such bug
	biasFrom, jumpAt           int
	staleGradient, staleSample bool
	sharedNoise, reusedNoise   bool
	noProjection, lateSizes    bool
}

// chasing is stochastic gradient on example:chasing-the-mean.
func chasing() program {
	return program{
		hessian: [][]float64{{2, 0}, {0, 2}}, feedback: [][]float64{{0, 0.5}, {0.5, 0}}, root: [][]float64{{1, 0}, {0, 1}},
		start: []float64{3, -2}, step: 0.1, batch: 1, runs: 1000, steps: 20, format: "%.9g",
	}
}

func times(m [][]float64, x []float64) []float64 {
	product := make([]float64, len(x))
	for i, row := range m {
		product[i] = floats.Dot(row, x)
	}
	return product
}

func apply(round func(float64) float64, v float64) float64 {
	if round == nil {
		return v
	}
	return round(v)
}

func single(v float64) float64 { return float64(float32(v)) }

// keepBits rounds to a significand, as of float16 (11 bits) or bfloat16 (8).
func keepBits(bits, leastExponent int) func(float64) float64 {
	return func(v float64) float64 {
		_, exponent := math.Frexp(v)
		unit := math.Ldexp(1, max(exponent-bits, leastExponent))
		return math.RoundToEven(v/unit) * unit
	}
}

func (p program) size(t int) float64 {
	if p.cosine {
		return p.step * (1 + math.Cos(math.Pi*float64(t)/float64(p.steps))) / 2
	}
	return p.step
}

func (p program) trace(seed uint64) string {
	random, dim, content := rand.New(rand.NewPCG(seed, 0)), len(p.start), []byte("run,t,lr")
	for i := range dim {
		content = fmt.Appendf(content, ",x%d", i+1)
	}
	for run := range p.runs {
		x, before, v, normal := slices.Clone(p.start), p.start, make([]float64, dim), make([]float64, dim)
		for t := range p.steps + 1 {
			eta, logged := p.size(t), p.size(t)
			if p.lateSizes {
				logged = p.size(t - 1)
			}
			content = fmt.Appendf(content, "\n%d,%d,%.6g", run, t, logged)
			for _, value := range x {
				content = fmt.Appendf(content, ","+p.format, apply(p.log, value))
			}
			for i := 0; i < dim && (!p.reusedNoise || t%2 == 0); i++ {
				if normal[i] = random.NormFloat64() / math.Sqrt(float64(p.batch)); p.sharedNoise {
					normal[i] = normal[0]
				}
			}
			at, deployed := x, x
			if p.staleGradient {
				at = before
			}
			if p.staleGradient || p.staleSample {
				deployed = before
			}
			z := floats.AddTo(make([]float64, dim), times(p.feedback, deployed), times(p.root, normal))
			if t >= p.biasFrom {
				z[0] += p.bias
			}
			g := times(p.hessian, floats.SubTo(z, at, z))
			before, x = x, slices.Clone(x)
			if p.stepFactor != 0 {
				eta *= p.stepFactor
			}
			for i := range x {
				if v[i] = p.momentum*v[i] + g[i]; p.nesterov {
					x[i] -= eta * (g[i] + p.momentum*v[i])
				} else {
					x[i] -= eta * v[i]
				}
				if t+1 == p.jumpAt && run == 0 {
					x[i] = 30 * p.start[i]
				}
				if p.box > 0 && !p.noProjection {
					x[i] = min(max(x[i], -p.box), p.box)
				}
				x[i] = apply(p.store, x[i])
			}
		}
	}
	return string(content) + "\n"
}

// problem returns the problem that the program is meant to solve.
func (p program) problem(t require.TestingT) *problem.Problem {
	matrix := func(m [][]float64) string { return strings.ReplaceAll(fmt.Sprint(m), " ", ", ") }
	source := "[quadratic]\nhessian = " + matrix(p.hessian) + "\nfeedback = " + matrix(p.feedback)
	if p.root != nil {
		var covariance [][]float64
		for _, row := range p.root {
			covariance = append(covariance, times(p.root, row))
		}
		source += "\ncovariance = " + matrix(covariance)
	}
	if p.box > 0 {
		source += fmt.Sprint("\n[regularizer]\nbox = ", p.box)
	}
	return parse(t, source)
}

// options name the method that the program is meant to run, with the logged step sizes.
func (p program) options() Options {
	setup := analysis.Setup{Method: "sg", Batch: fmt.Sprint(p.batch)}
	if p.momentum != 0 {
		setup.Method, setup.Set = "../../examples/momentum.toml", map[string]string{"mu": fmt.Sprint(p.momentum)}
		if p.nesterov {
			setup.Set["nesterov"] = "1"
		}
	}
	return Options{Setup: setup}
}

// audit holds the trace of a program, bugs and all, against what p is meant to do.
func (p program) audit(t *testing.T, buggy program) *Result {
	t.Helper()
	return auditText(t, p.problem(t), buggy.trace(*seed), p.options())
}

func parse(t require.TestingT, source string) *problem.Problem {
	p, err := problem.Parse("test.toml", []byte(source))
	require.NoError(t, err)
	return p
}

func writeTemp(tb testing.TB, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "t.csv")
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func auditText(t *testing.T, p *problem.Problem, content string, options Options) *Result {
	t.Helper()
	result, err := Run(t.Context(), p, writeTemp(t, content), options)
	require.NoError(t, err)
	return result
}

func checkOf(t *testing.T, result *Result, id string) Check {
	t.Helper()
	i := slices.IndexFunc(result.Checks, func(c Check) bool { return c.ID == id })
	require.NotEqual(t, -1, i, "no %s among %+v", id, result.Checks)
	return result.Checks[i]
}
