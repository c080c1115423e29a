// Package curvature measures, about a minimizer x* of the performative risk,
// the constants that Dong, Zhang and Ratliff assume. With s = |x − x*|, they are
// the extremes over a ball of
//
//	V/s² (c1, c2),  |G|/s (c3, c4),  (|g| − δ)/s (ε),  where δ = |g(x*)|.
//
// They come from samples and a local search, so they are estimates.
package curvature

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
)

// A Landscape is a compiled performative risk with a perturbation of its
// gradient. It is safe for concurrent use.
type Landscape struct {
	dim    int
	values *formula.Program // PR, G and g
	slopes *formula.Program // the Jacobians of G and g
}

// NewLandscape compiles a risk and a perturbation g, both formulas of the inputs.
func NewLandscape(inputs []string, risk *formula.Expr, perturbation []*formula.Expr) *Landscape {
	fields := slices.Concat(typedrisk.Gradient(risk, inputs), perturbation)
	var slopes []*formula.Expr
	for _, component := range fields {
		slopes = append(slopes, typedrisk.Gradient(component, inputs)...)
	}
	return &Landscape{
		dim:    len(inputs),
		values: formula.Compile(inputs, append([]*formula.Expr{risk}, fields...)...),
		slopes: formula.Compile(inputs, slopes...),
	}
}
