// Package certified holds the claims whose left side is a worst case over the
// whole class of problems, with a certificate that was checked in exact arithmetic.
package certified

import (
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/prove"
	"github.com/loopcheck/loopcheck/sim"
)

// Claims returns this package's claims.
func Claims() []check.Checker {
	return slices.Concat(catalogRates(), []check.Checker{gapContraction(), acceleratedStability(), nesterovStability()})
}

// A point is a method and the constants of a class, with α = 1. Each number is
// taken as the decimal that it is written as.
type point struct {
	Method      string  `json:"method"`
	Kappa       float64 `json:"kappa"`
	Rho         float64 `json:"rho"`
	EtaL        float64 `json:"eta_L"`
	Sigma2      float64 `json:"sigma2,omitempty"`
	Regularized bool    `json:"regularized,omitempty"`
}

// question asks for the rate at the point.
func (at point) question() (prove.Question, error) {
	method, err := sim.FindMethod(at.Method)
	if err != nil {
		return prove.Question{}, err
	}
	text := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
	set := map[string]string{"kappa": text(at.Kappa), "rho": text(at.Rho), "eta": text(at.EtaL) + "/L", "sigma2": text(at.Sigma2)}
	return prove.Request{Method: method, Set: set, Regularized: at.Regularized}.Question()
}

const source = "loopcheck, by performance estimation"
