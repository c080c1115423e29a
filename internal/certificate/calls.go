package certificate

import (
	"math/big"

	"github.com/loopcheck/loopcheck/internal/linear"
)

func negative(x *big.Rat) *big.Rat { return new(big.Rat).Neg(x) }

// call returns the answer to one of the method's calls.
func (r *run) call(call linear.Call[*big.Rat], known []point, batch *big.Rat) point {
	var at point
	y := origin
	if call.At != nil {
		at = sum(call.At, known)
	}
	if call.Deployed != nil {
		if y = r.normal(sum(call.Deployed, known), equilibrium, "the deployed decision"); r.GammaBeta.Sign() == 0 {
			y = origin
		}
	}
	switch call.Op {
	case linear.Gradient:
		x, w := r.normal(at, equilibrium, "the point of a gradient"), origin
		u, d := r.loss(y, x), r.shift(y, x)
		r.window.addSample(u, Slope, Height, r.Spread.Sign() != 0)
		r.window.addVector(d, Shift, r.GammaBeta.Sign() != 0)
		if call.Sampled && r.noisy {
			w = r.noise(batch)
		}
		return r.answer(combine(multiple{r.Alpha, x}, multiple{r.Spread, u.Slope}, multiple{negative(r.GammaBeta), d}, multiple{one, w}), slope)
	case linear.Prox:
		if !r.hasSlope() {
			return at
		}
		v := r.normal(at, combine(multiple{one, equilibrium}, multiple{negative(call.Step), slope}), "the argument of prox")
		return r.prox(v, new(big.Rat).Inv(call.Step))
	case linear.Leader:
		if r.Ridge.Sign() == 0 {
			r.fail(notCovered("leader has no single answer without a ridge"))
			return at
		}
		return r.prox(r.normal(at, slope, "the argument of leader"), nil)
	case linear.Retrain:
		if call.Sampled && r.noisy {
			r.fail(notCovered("the noise of a fit to a sample depends on the fit itself; only sigma2 = 0 is covered"))
		}
		if call.At == nil {
			return r.retrain(y, origin, new(big.Rat))
		}
		return r.retrain(y, r.normal(at, equilibrium, "the center of retrain"), new(big.Rat).Inv(call.Step))
	}
	r.fail(notCovered("the method makes a call that is not known"))
	return at
}

// function returns the samples of H_y.
func (r *run) function(y *Vector) *sampled {
	if r.level != Grid {
		y = origin
	}
	if r.losses[y] == nil {
		r.losses[y], r.deployed = newSampled(), append(r.deployed, y)
	}
	return r.losses[y]
}

// loss samples H_y at x.
func (r *run) loss(y, x *Vector) Sample {
	h := r.function(y)
	if sample, ok := h.at(x); ok || r.Spread.Sign() == 0 {
		return sample
	}
	if r.level != Grid {
		y = origin
	}
	return h.add(Sample{x, r.newVector(Slope, y, x), r.newValue(Height)})
}

// shift returns d for a gradient at x while y is deployed.
func (r *run) shift(y, x *Vector) *Vector {
	if y == origin {
		return origin
	}
	if r.level == Star {
		key := [2]*Vector{y, x}
		if r.star[key] == nil {
			r.star[key] = r.shifts.add(Sample{y, r.newVector(Shift, y, x), -1}).Slope
		}
		return r.star[key]
	}
	sample, ok := r.shifts.at(y)
	if !ok {
		sample = r.shifts.add(Sample{y, r.newVector(Shift, y), -1})
	}
	return sample.Slope
}

// noise returns the noise of a gradient on a fresh batch.
func (r *run) noise(batch *big.Rat) *Vector {
	if r.noises++; r.sharedW != nil {
		return combine(multiple{big.NewRat(int64(1-2*(r.signs>>(r.noises-1)&1)), 1), r.sharedW})
	}
	w := r.newVector(Noise)
	r.ages[len(r.ages)-1] = r.noises
	if !r.anyNoise {
		r.limitVariance(w, batch)
	}
	r.window.addVector(w, Noise, true)
	return w
}

// prox minimizes r + k|· − v|²/2, or with a nil k, r + ⟨v, ·⟩.
func (r *run) prox(v *Vector, k *big.Rat) point {
	key, pull, curvature := proxKey{v: v}, minusOne, r.Ridge
	if k != nil {
		key.step, pull, curvature = k.RatString(), k, new(big.Rat).Add(k, r.Ridge)
	}
	if r.proxes[key] == nil {
		s := origin
		if r.Regularized && v != origin {
			s = r.newVector(Support, v)
		}
		r.proxes[key] = r.minimizer(curvature, s, multiple{pull, v})
	}
	return r.minimized(r.proxes[key])
}

// retrain minimizes f_y + r + k|· − v|²/2.
func (r *run) retrain(y, v *Vector, k *big.Rat) point {
	curvature := new(big.Rat).Add(k, r.Alpha)
	if curvature.Add(curvature, r.Ridge).Sign() == 0 {
		r.fail(notCovered("retraining has no single answer unless alpha or the ridge is positive"))
		return point{}
	}
	unknown := func(role Role, matters bool) *Vector {
		if !matters || y == origin && v == origin {
			return origin
		}
		return r.newVector(role, y, v)
	}
	u, s := unknown(Slope, r.Spread.Sign() != 0), unknown(Support, r.Regularized)
	var d *Vector
	if r.level != Star || y == origin {
		d = r.shift(y, nil)
	} else {
		d = r.shifts.add(Sample{y, unknown(Shift, true), -1}).Slope
	}
	x := r.minimizer(curvature, s, multiple{k, v}, multiple{negative(r.Spread), u}, multiple{r.GammaBeta, d})
	if h := r.function(y); u != origin {
		h.add(Sample{x, u, r.newValue(Height)})
	}
	if r.level == Star {
		r.star[[2]*Vector{y, x}] = d
	}
	r.window.addSample(r.loss(y, x), Slope, Height, r.Spread.Sign() != 0)
	r.window.addVector(d, Shift, r.GammaBeta.Sign() != 0)
	return r.minimized(x)
}

// minimizer solves curvature·x + L·s = the sum of the forces, where s is a
// subgradient of R at x.
func (r *run) minimizer(curvature *big.Rat, s *Vector, forces ...multiple) *Vector {
	force := combine(append(forces, multiple{negative(r.penaltyScale), s})...)
	x := r.intern(combine(multiple{new(big.Rat).Inv(curvature), force}))
	if s != origin {
		r.penalty.add(Sample{x, s, r.newValue(Penalty)})
	}
	return x
}

func (r *run) minimized(x *Vector) point {
	sample, _ := r.penalty.at(x)
	r.window.addSample(sample, Support, Penalty, r.Regularized)
	return r.answer(x, equilibrium)
}
