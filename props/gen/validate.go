package gen

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/theory"
)

// Limits on an instance that was written by hand, far above anything drawn.
const (
	maxDim   = 64
	maxAtoms = 64
)

// Validate reports what keeps an instance from being built. Numbers that no
// problem of the family has, such as α = 0, match [theory.ErrHypothesis]. A
// malformed instance, such as one with a vector of the wrong length, does not.
func (in Instance) Validate() error {
	if in.Dim < 1 || in.Dim > maxDim {
		return fmt.Errorf("dim is %d, want 1 to %d", in.Dim, maxDim)
	}
	return cmp.Or(
		in.validateLengths(),
		in.Constants().Validate(),
		within("distance", 0, math.MaxFloat64, in.Distance),
		within("l1, box and ball", 0, math.MaxFloat64, in.L1, in.Box, in.Ball),
		within("offset", -math.MaxFloat64, math.MaxFloat64, in.Offset),
		within("spectrum", 1, in.Kappa, in.Spectrum...),
		within("couplings", 1e-6, 1e6, in.Couplings...),
		within("outcome_spectrum", 0, 1e6, in.OutcomeSpectrum...),
		theory.Require(0 <= in.Memory && in.Memory < 1, "0 <= memory < 1", theory.Is("memory", in.Memory)),
		within("noise_growth", 0, math.MaxFloat64, in.NoiseGrowth),
		theory.Require(in.NoiseGrowth == 0 || len(in.Atoms) == 0, "no atoms where the noise grows"),
		theory.Require(len(in.Knots)+len(in.Folds) == 0 || in.Family == NonQuadratic, "knots and folds only in the non-quadratic family"),
		theory.Require(slices.IsSorted(in.Folds), "folds that ascend"),
		in.validateFamily(),
	)
}

func (in Instance) validateLengths() error {
	if len(in.Atoms) > maxAtoms {
		return fmt.Errorf("there are %d atoms, want at most %d", len(in.Atoms), maxAtoms)
	}
	if max(len(in.Knots), len(in.Folds)) > maxAtoms {
		return fmt.Errorf("there are more than %d knots or folds", maxAtoms)
	}
	for _, atom := range in.Atoms {
		if err := required("an atom", atom, in.Dim); err != nil {
			return err
		}
	}
	return cmp.Or(
		optional("heading", in.Heading, in.Dim), optional("anchor", in.Anchor, in.Dim),
		optional("spectrum", in.Spectrum, max(in.Dim-2, 0)), optional("axes", in.Axes, in.Dim-1),
		optional("gains", in.Gains, in.Dim), optional("turns", in.Turns, in.Dim-1),
		optional("spread", in.Spread, in.Dim), optional("slope", in.Slope, in.Dim),
		optional("bend", in.Bend, in.Dim), optional("origin", in.Origin, in.Dim),
		optional("couplings", in.Couplings, in.Dim), optional("tilt", in.Tilt, in.Dim),
		optional("outcome_spectrum", in.OutcomeSpectrum, in.Dim), optional("outcome_axes", in.OutcomeAxes, in.Dim-1),
	)
}

func (in Instance) validateFamily() error {
	scalarHessian := theory.Require(in.Dim > 1 || in.Kappa == 1, "kappa = 1 for a quadratic in one dimension",
		theory.Is("kappa", in.Kappa))
	switch in.Family {
	case Quadratic, General:
		return cmp.Or(in.validateNoise(), scalarHessian)
	case Reweighted:
		return cmp.Or(
			in.validateWeights("weights", in.Weights), in.validateWeights("reweights", in.Reweights),
			within("share", 0, 1, in.Share), scalarHessian,
			theory.Require(in.Sigma2 > 0, "sigma2 > 0 in the reweighted family", theory.Is("sigma2", in.Sigma2)),
		)
	case NonQuadratic:
		return cmp.Or(in.validateNoise(), theory.Require(in.Sharpness > 0, "sharpness > 0", theory.Is("sharpness", in.Sharpness)))
	case Interpolated:
		return in.validateInterpolant()
	case Logistic:
		if in.Sigma2 != 0 || in.Offset != 0 || len(in.Anchor)+len(in.Origin) > 0 {
			return fmt.Errorf("the %s family takes no sigma2, anchor, origin or offset", in.Family)
		}
		return cmp.Or(
			required("labels", in.Labels, max(len(in.Atoms), 1)),
			theory.Require(in.Kappa > 1, "kappa > 1 in the logistic family", theory.Is("kappa", in.Kappa)),
			theory.Require(in.Ball > 0, "a ball in the logistic family"),
		)
	}
	return fmt.Errorf("the family is %q, want one of %q", in.Family, append(slices.Clip(allFamilies), General, Interpolated))
}

func (in Instance) validateNoise() error {
	if in.Noise == Discrete {
		return in.validateWeights("weights", in.Weights)
	}
	if in.Noise != "" && !slices.Contains(allNoises, in.Noise) {
		return fmt.Errorf("the noise is %q, want one of %q", in.Noise, allNoises)
	}
	return nil
}

func (in Instance) validateWeights(name string, weights []float64) error {
	if err := required(name, weights, max(len(in.Atoms), 2)); err != nil {
		return err
	}
	if len(in.Atoms) < 2 || slices.Min(weights) < 0 || slices.Max(weights) == 0 {
		return fmt.Errorf("%s is %v for %d atoms, want 2 atoms or more and weights that are not negative or all 0",
			name, weights, len(in.Atoms))
	}
	return nil
}

func within(name string, lo, hi float64, values ...float64) error {
	for _, v := range values {
		if !(lo <= v && v <= hi) {
			return theory.Require(false, fmt.Sprintf("%s in [%.6g, %.6g]", name, lo, hi), theory.Is("one value", v))
		}
	}
	return nil
}

func required(name string, v []float64, length int) error {
	if len(v) != length {
		return fmt.Errorf("%s has length %d, want %d", name, len(v), length)
	}
	for _, entry := range v {
		if !numeric.Finite(entry) {
			return fmt.Errorf("%s holds %g, want finite numbers", name, entry)
		}
	}
	return nil
}

func optional(name string, v []float64, length int) error {
	if len(v) == 0 {
		return nil
	}
	return required(name, v, length)
}
