package field

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Hypotheses of the methods that seek the optimum.
const (
	convexRisk = "the Hessian of PR has its eigenvalues in [m, M], with m > 0, and x* is its minimizer"
	slopeInZ   = "p(x) = Jx + Qμ + c is the mean gradient in z, where J = QA − Bᵀ"
)

// A search is a general quadratic on which a method seeks the optimum.
type search struct {
	gen.Instance

	Delta float64 `json:"delta"`
	// Pace is the step size, as a share of the longest that the claim allows.
	Pace float64 `json:"pace,omitempty"`
	// Errors are those of the mean outcome, one for each deployment.
	Errors [][]float64 `json:"errors,omitempty"`
	Steps  int         `json:"steps,omitempty"`
	// Replicas is the fewest that a sampled claim draws.
	Replicas int `json:"replicas,omitempty"`
}

// drawSearch draws ρ < 1/2, which makes PR convex, in three cases of four.
func drawSearch(d *check.Draw, space gen.Space) search {
	space.Families, space.MaxDim, space.MaxKappa = []gen.Family{gen.General}, 3, 30
	space.RhoBelow = gen.Below(check.Pick(d, "limit on rho", 0.5, 0.5, 0.5, 2))
	s := search{Instance: space.Draw(d)}
	s.Delta = d.Log("delta", s.Length()/30, 3*s.Length())
	return s
}

// drawErrors draws those of so many deployments, which are all zero in one case of four.
func (s *search) drawErrors(d *check.Draw, deployments int) {
	scale := 0.0
	if d.Int("erring", 0, 3) > 0 {
		scale = d.Log("size of the errors", s.Delta/100, s.Delta)
	}
	for range deployments {
		errors := d.Vector("errors", s.Dim, -1, 1)
		s.Errors = append(s.Errors, floats.ScaleTo(errors, scale, errors))
	}
}

// A terrain is a search, built, with the matrices of its claims.
type terrain struct {
	search
	*gen.Setup
	response

	optimum gen.Optimum
}

// A response says how the outcomes of a general quadratic, and its loss in them, follow the decision.
type response struct {
	outcomes sim.Location
	q, j     dense.Matrix
	slopes   func(g, x, z []float64)
}

func responseOf(p sim.Problem) response {
	loss := p.Loss.(sim.Quadratic).Expanded()
	r := response{outcomes: p.Map.(sim.Location), q: dense.FromRows(loss.OutcomeHessian), slopes: loss.OutcomeGradients()}
	r.j = r.q.Times(dense.FromRows(r.outcomes.Feedback))
	r.j.AddBlock(0, 0, -1, dense.FromRows(loss.Coupling).Transposed())
	return r
}

func (s search) terrain(hypotheses ...error) (*terrain, error) {
	if slices.ContainsFunc(s.Errors, func(e []float64) bool { return len(e) != s.Dim }) {
		return nil, fmt.Errorf("each of the errors must have length %d", s.Dim)
	}
	setup, err := s.Build()
	if err := cmp.Or(err, theory.Require(s.Family == gen.General && s.NoiseGrowth+s.L1+s.Ridge == 0, "a general quadratic, with at most a box or ball"),
		cmp.Or(hypotheses...)); err != nil {
		return nil, err
	}
	t := &terrain{search: s, Setup: setup, response: responseOf(setup.Problem)}
	t.optimum, err = setup.Optimum()
	return t, err
}

// meanAt returns the mean outcome of a deployment.
func (r response) meanAt(y []float64) []float64 {
	z := make([]float64, len(r.outcomes.Mean))
	r.outcomes.MeanAt(z, y)
	return z
}

// slopeAt returns p(x).
func (r response) slopeAt(x []float64) []float64 {
	p := make([]float64, len(r.outcomes.Mean))
	r.slopes(p, x, r.meanAt(x))
	return p
}

// optimumFloor is the absolute error of a distance from the optimum.
func (t *terrain) optimumFloor() float64 {
	apart := floats.Distance(t.optimum.X, t.Equilibrium, 2)
	return 100 * (t.DistanceFloor() + check.Rounding(apart)) * max(t.optimum.Most, t.Constants.L) / t.optimum.Least
}

// A walker is one replica of a method, whose outcomes a claim supplies.
type walker struct {
	sim.Stepper
	*sim.State
}

func startWalker(p sim.Problem, m sim.Method, x []float64) (walker, error) {
	state := &sim.State{Width: 1, X: slices.Clone(x), Random: sim.NewStream(0, 0)}
	stepper, err := m.Start(p, state)
	return walker{stepper, state}, err
}

// deploy takes a step whose mean outcome has the given error. It returns what was deployed.
func (t *terrain) deploy(w walker, eta float64, miss []float64) ([]float64, error) {
	y := slices.Clone(w.Query(eta))
	z := t.meanAt(y)
	floats.Add(z, miss)
	return y, w.Update(context.Background(), z, eta)
}
