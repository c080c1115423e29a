package bench

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A Workload is a method, a target accuracy and a planar problem with α = 1: a
// quadratic loss of curvatures 1 and κ, whose data follow the decision with
// strength ρ and add gradient noise of variance σ². The start is 0 and the
// equilibrium (1, 1/√κ).
type Workload struct {
	Method string `json:"method"` // one of [sim.MethodNames], or the path of a method file
	// Regularized adds an l1 penalty and a box. The steps are then not linear, so
	// the count comes from running the method itself.
	Regularized bool    `json:"regularized"`
	Kappa       float64 `json:"kappa"`
	Rho         float64 `json:"rho"`
	Sigma       float64 `json:"sigma"`
	Epsilon     float64 `json:"eps"`
}

// Name returns the workload's name as a sub-benchmark, made of key=value parts.
func (w Workload) Name() string {
	regularizer := "none"
	if w.Regularized {
		regularizer = "l1-box"
	}
	method := strings.Join(strings.Fields(strings.TrimSuffix(filepath.Base(w.Method), filepath.Ext(w.Method))), "_")
	return fmt.Sprintf("method=%s/regularizer=%s/kappa=%g/rho=%g/sigma=%g/eps=%g",
		method, regularizer, w.Kappa, w.Rho, w.Sigma, w.Epsilon)
}

// A grid lists the values of each parameter.
type grid struct {
	regularized                    bool
	kappas, rhos, sigmas, epsilons []float64
}

// Sampling costs time in proportion to the count, so its grid is the smaller.
var grids = []grid{
	{false, []float64{1, 10, 100}, []float64{0.1, 0.3, 0.9}, []float64{0, 1}, []float64{0.01, 0.0001}},
	{true, []float64{1, 10}, []float64{0.1, 0.3}, []float64{0, 1}, []float64{0.01, 0.001}},
}

func (g grid) workloads(method string) (all []Workload) {
	for _, kappa := range g.kappas {
		for _, rho := range g.rhos {
			for _, sigma := range g.sigmas {
				for _, epsilon := range g.epsilons {
					all = append(all, Workload{method, g.regularized, kappa, rho, sigma, epsilon})
				}
			}
		}
	}
	return all
}

// Workloads returns the methods, or else all built-in ones, at each point of the
// grid where they are defined and their guarantee, if they have one, applies.
func Workloads(methods ...string) (all []Workload) {
	if len(methods) == 0 {
		methods = sim.MethodNames()
	}
	for _, method := range methods {
		for _, g := range grids {
			all = append(all, slices.DeleteFunc(g.workloads(method), Workload.pointless)...)
		}
	}
	return all
}

// pointless reports whether a workload is not defined, is too dear or repeats another. One
// that fails for any other reason stays, so that measuring it reports the error.
func (w Workload) pointless() bool {
	e, err := w.Experiment()
	if err != nil {
		return errors.Is(err, theory.ErrHypothesis)
	}
	if _, seeks := e.Run.Method.(sim.Seeker); seeks && w.Epsilon < 0.01 { // which would take most of the time
		return true
	}
	return w.Sigma > 0 && sim.Deterministic(e.Run.Method) || !w.Regularized && w.Method == "clipped"
}

// Select returns the workloads that match a pattern, or an error if none does.
// The pattern's parts, separated by slashes, are globs. Each must match some
// key=value part of the name, or just its value: "sg", "method=*sg/kappa=100". The
// empty pattern matches all. The methods are those of [Workloads].
func Select(pattern string, methods ...string) ([]Workload, error) {
	for _, method := range methods {
		if _, err := sim.FindMethod(method); err != nil {
			return nil, err
		}
		if len(Workloads(method)) == 0 {
			_, err := Workload{Method: method, Kappa: 1, Epsilon: 1}.Experiment()
			return nil, fmt.Errorf("%s is defined for no workload: %w", method, err)
		}
	}
	selected := Workloads(methods...)
	for glob := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return r == '/' }) {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("the pattern %q: %w", pattern, err)
		}
		example := selected[0].Name()
		if selected = slices.DeleteFunc(selected, func(w Workload) bool { return !w.matches(glob) }); len(selected) == 0 {
			return nil, fmt.Errorf("no workload matches the pattern %q; names look like %s", pattern, example)
		}
	}
	return selected, nil
}

func (w Workload) matches(glob string) bool {
	names := strings.Split(benchmarkName+"/"+w.Name(), "/")
	for _, part := range names[1:] {
		_, value, _ := strings.Cut(part, "=")
		names = append(names, value)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		matched, _ := path.Match(glob, name) // Select has checked the syntax
		return matched
	})
}
