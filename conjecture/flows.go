package conjecture

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	landscapes "github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory"
)

var flowNames = vocabulary{
	measured:  []string{"s"},
	constants: []string{"s0", "c1", "c2", "c3", "c4", "eps", "delta", "r"},
	initial:   map[string]string{"s": "s0"},
	noise:     "delta",
	reserved:  []string{"s", "s0", "c1", "c2", "c3", "c4", "eps", "delta", "r"},
	aliases:   map[string]string{"epsilon": "eps", "ε": "eps", "δ": "delta", "s_0": "s0"},
}

// flows is a conjecture about the distance of a flow from a minimizer.
type flows struct {
	definition
	kind      flow.Kind
	statement *statement
	space     *space
}

// A flowCase is one instance of such a conjecture: constants, and a landscape
// for which they are valid.
type flowCase struct {
	C1    float64 `json:"c1"`
	C2    float64 `json:"c2"`
	C3    float64 `json:"c3"`
	C4    float64 `json:"c4"`
	Delta float64 `json:"delta"`
	landscapes.Landscape
	Parameters map[string]float64 `json:"parameters,omitempty"`
}

func newFlows(d definition) (*flows, error) {
	switch {
	case d.Average != "":
		return nil, faultIn("average", "a flow has no average")
	case len(d.Regularizers) > 0:
		return nil, faultIn("regularizers", "a flow has no regularizer")
	case d.Form != nil || d.Schedule+d.Batch+d.InnerSteps != "":
		return nil, faultIn("family", "a flow takes no steps, so it has no method of your own, schedule, batch or inner_steps")
	}
	method, err := choose("method", cmp.Or(d.Method, flow.RGD.String()), []string{flow.RGD.String(), flow.PRM.String()})
	if err != nil {
		return nil, err
	}
	f := &flows{definition: d}
	if method == flow.PRM.String() {
		f.kind = flow.PRM
	}
	if f.statement, err = newStatement(d.Parameters, flowNames); err != nil {
		return nil, err
	}
	if err := f.statement.read(d); err != nil {
		return nil, err
	}
	f.space = newSpace(f.statement, f.plan())
	return f, nil
}

func (f *flows) claim(s *space) check.Checker { return newClaim(f.info(), s, f.draw, f.run) }

func (*flows) moved(instance json.RawMessage, name string, value float64) (json.RawMessage, error) {
	var c flowCase
	if err := json.Unmarshal(instance, &c); err != nil {
		return nil, err
	}
	c.Parameters[name] = value
	return json.Marshal(c)
}

func (f *flows) info() check.Info {
	return f.definition.info("the "+strings.ToUpper(f.kind.String())+" flow from a start in the ball", check.Numeric,
		"The flow is integrated on landscapes for which the constants of Assumption 1 and equation 12 are valid.")
}

const spiral = "_spiral"

// plan keeps most draws near constants that are tight for a wave, or for a
// spiral, whose gradient is both flatter and steeper than its height suggests.
func (f *flows) plan() plan {
	const twisted, c1, c2, c3, r = 0, 1, 2, 3, 5 // positions among the parameters
	ratio := func(of int) func([]float64) float64 { return func(p []float64) float64 { return p[of] } }
	p := plan{
		parameters: []region.Parameter{
			{Name: spiral, Max: 1, Whole: true, Usual: [2]float64{0.1, 1}, Wide: [2]float64{0.1, 1}},
			positive("c1", [2]float64{0.02, 5}, [2]float64{1e-3, 1e3}, nil),
			positive("c2", [2]float64{1, 15}, [2]float64{1, 300}, ratio(c1)),
			positive("c3", [2]float64{0.9, 1}, [2]float64{0.03, 30}, func(p []float64) float64 { return 2 * p[c1] / (1 + 5*p[twisted]) }),
			positive("c4", [2]float64{1, 1.1}, [2]float64{0.03, 30}, func(p []float64) float64 { return 2 * p[c2] * (1 + p[twisted]) }),
			positive("r", [2]float64{0.1, 10}, [2]float64{1e-3, 1e3}, nil),
			nonnegative("eps", [2]float64{0.01, 1.5}, [2]float64{1e-4, 10}, ratio(c3)),
			nonnegative("delta", [2]float64{0.01, 1.5}, [2]float64{1e-4, 10}, func(p []float64) float64 { return p[c3] * p[r] }),
			nonnegative("s0", [2]float64{0.01, 1}, [2]float64{1e-4, 1}, ratio(r)),
		},
		// Some curvature must fit between the lower and the upper constants.
		conditions: []string{"s0 <= r", "c1 <= c2", "c3 - delta/r <= 2*c2", "2*c1 <= c4 + delta/r", "c3 - delta/r <= c4 + delta/r"},
		corners:    []string{"delta == 0", "c1 == c2"},
	}
	if f.statement.assumes(step) {
		p.parameters = append(p.parameters, nonnegative(step, [2]float64{0.1, 30}, [2]float64{0.01, 1000}, func(p []float64) float64 { return 1 / p[c3] }))
	}
	return p
}

func (f *flows) draw(d *check.Draw, s *space) flowCase {
	all := s.draw(d)
	v, free := s.own(all)
	c := flowCase{C1: v["c1"], C2: v["c2"], C3: v["c3"], C4: v["c4"], Delta: v["delta"], Parameters: free}
	c.Radius, c.Epsilon, c.Slack = v["r"], v["eps"], c.Delta
	if v[spiral] == 0 || !c.fitSpiral(d) {
		c.fitWave(d)
	}
	dim := len(c.Center)
	c.Start = landscapes.Arrow{Length: v["s0"], Heading: d.Vector("heading", dim, -1, 1)}
	c.Push = landscapes.Arrow{Length: check.Pick(d, "push", c.Delta, c.Delta, 0), Heading: c.Start.Heading}
	if d.Bool("uneven") {
		c.Inward = d.Bool("inward")
		c.Push.Heading = d.Vector("push heading", dim, -1, 1)
		c.Deflection = d.Vector("deflection", dim-1, -math.Pi, math.Pi)
		c.Saturation = d.Range("saturation", 0, 4/c.Radius)
		c.Wavenumber = d.Vector("wavenumber", dim, -4/c.Radius, 4/c.Radius)
	}
	slowest := 2 * c.Surface.Constants().C1
	longest := check.Pick(d, "long run", 20.0, 20, 20, 20, 20, 3000)
	c.Horizon = s.horizon(all, d.Log("horizon", 5/slowest, longest/slowest), d.Bool("run on"))
	return c
}

// gradients returns the range of |∇PR|/s that the constants allow throughout the ball.
func (c *flowCase) gradients() (least, most float64) {
	return c.C3 - c.Delta/c.Radius, c.C4 + c.Delta/c.Radius
}

func (c *flowCase) fitWave(d *check.Draw) {
	least, most := c.gradients()
	least = max(least, 2*c.C1)
	most = max(min(most, 2*c.C2), least)
	dim := check.Pick(d, "dimension", 1, 2, 2, 3)
	c.Center = make([]float64, dim)
	rippled := d.Int("rippled", 0, 2) == 2
	for range dim {
		curvature := check.Pick(d, "curvature kind", least, most, d.Range("curvature", least, most))
		if rippled {
			curvature = (least + most) / 2
			c.Ripples = append(c.Ripples, d.Range("ripple", curvature-most, most-curvature))
			c.Frequencies = append(c.Frequencies, d.Log("frequency", 0.5/c.Radius, 30/c.Radius))
		}
		c.Curvatures = append(c.Curvatures, curvature)
	}
}

// fitSpiral takes the most twisted and then the deepest spiral that the
// constants allow, and reports whether there is one; see [landscapes.Surface.Constants].
func (c *flowCase) fitSpiral(d *check.Draw) bool {
	least, most := c.gradients()
	valley := 2 * c.C1
	j := valley / max(least, valley/8)
	depth := min((c.C2-c.C1)/(c.C2+c.C1), (most-valley)/(most+valley*j/2), 0.95)
	if j*j < 5 || !(depth > 0) {
		return false
	}
	c.Center = make([]float64, 2)
	twist := math.Floor(100*math.Sqrt(j*j-5)) / 100 // less twist keeps the constants valid
	c.Spiral = &landscapes.Spiral{Scale: valley / (1 - depth), Depth: depth, Twist: check.Pick(d, "twist", twist, -twist)}
	return true
}

// valid reports an instance, edited by hand, for which the constants do not hold.
func (c *flowCase) valid() error {
	own, room := c.Constants(), c.Delta/c.Radius
	atMost := func(a, b float64) bool { return a <= b+1e-12*(math.Abs(b)+room) }
	return errors.Join(
		theory.Require(c.C1 > 0 && atMost(c.C1, own.C1) && atMost(own.C2, c.C2) && atMost(c.C3, own.C3) && atMost(own.C4, c.C4) &&
			atMost(max(own.Delta1, own.Delta2), c.Delta), "constants that are valid for the landscape"),
		theory.Require(c.Start.Length >= 0 && atMost(c.Start.Length, c.Radius), "a start in the ball"),
	)
}

// kind names the landscape, for a reader.
func (c *flowCase) kind() string {
	switch {
	case c.Spiral != nil:
		return "spiral"
	case len(c.Ripples) > 0:
		return "rippled"
	}
	return "quadratic"
}

// regime sets apart the cases in which one term of an ultimate bound stands alone.
func (c *flowCase) regime() string {
	switch {
	case c.Delta == 0:
		return "no push"
	case c.Start.Length == 0:
		return "only push"
	}
	return ""
}

func (f *flows) run(p *check.Pass, c flowCase) error {
	if err := c.valid(); err != nil {
		return err
	}
	j := f.statement.newJudge(p)
	for name, value := range map[string]float64{
		"s0": c.Start.Length, "c1": c.C1, "c2": c.C2, "c3": c.C3, "c4": c.C4, "eps": c.Epsilon, "delta": c.Delta, "r": c.Radius,
	} {
		j.set(name, value, 1e-14*value)
	}
	if err := j.admit(c.Parameters); err != nil {
		return err
	}
	p.Regime(c.regime())
	p.Reached(len(c.Center), 0, c.kind(), "")
	if err := c.follow(j, f.kind); err != nil {
		return err
	}
	return j.outcome(c.Horizon)
}
