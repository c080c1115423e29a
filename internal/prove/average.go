package prove

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// averaged returns the setting with the claim's average, if it has one, as the output.
func (c Claim) averaged(s certificate.Setting) (certificate.Setting, error) {
	if !c.Options.Average && c.Options.Weight == nil {
		return s, nil
	}
	weight, err := c.averagingWeight(s)
	name, iterate := "average", cmp.Or(s.Method.Output, "x")
	for mentions(s.Method, name) || s.Values[name] != nil {
		name += "_"
	}
	s.Method.State = maps.Clone(s.Method.State)
	s.Method.State[name], s.Method.Output = "x0", name
	s.Method.Update = append(slices.Clip(s.Method.Update), name+" = "+name+" + "+weight+"*("+iterate+" - "+name+")")
	return s, err
}

// averagingWeight returns the formula of the weight that the simulator chooses.
func (c Claim) averagingWeight(s certificate.Setting) (string, error) {
	unknown := errors.New("the weights of the average are not known exactly")
	k := theory.Constants{Alpha: float(s.Values["alpha"]), L: float(s.Values["L"]), GammaBeta: float(s.Values["gamma_beta"]), Lambda: float(s.Values["ridge"])}
	options := c.Options
	options.Constants, options.Set = &k, map[string]float64{}
	for _, name := range c.Set {
		options.Set[name] = float(s.Values[name])
	}
	problem := sim.ChasingTheMean(0) // which gives the method only its dimension
	if c.Method.Form().Regularizes() {
		problem.Regularizer = sim.Penalty{Ridge: k.Lambda}
	}
	method, err := c.Method.New(problem, options)
	if err != nil {
		return "", err
	}
	switch w := sim.Describe(method).Weight.(type) {
	case sim.RunningMean:
		if w.From == 0 || w.From == 1 {
			return []string{"1/(t + 1)", "1/t"}[w.From], nil
		}
	case sim.Geometric: // that of [theory.AveragingWeight]
		modulus, text := k.Lambda, "ridge"
		if c.Method.Form().Calls(linear.Retrain) {
			modulus, text = k.Alpha+k.Lambda, "alpha + ridge"
		}
		eta := 0.5 / k.L
		if want := (k.Alpha + k.Lambda - 2*k.GammaBeta) * eta / (1 + (modulus-k.GammaBeta)*eta); want > 1e-9*eta*k.Alpha && math.Abs(w(eta)/want-1) < 1e-6 {
			return "min(1, (alpha + ridge - 2*gamma_beta)/(max(1/eta, L) + " + text + " - gamma_beta))", nil
		}
	}
	return "", unknown
}
