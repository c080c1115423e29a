package exact

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/theory"
)

// A vector is an affine function of the state's errors and of a pass's noise. It
// is a sum of whole parts of the state, of whole copies of the center, and of a
// move. Adding and subtracting keep the three apart, so that a move too small to
// show beside the iterate keeps its digits.
type vector struct {
	parts   []float64
	centers float64
	move    dense.Matrix // a column for each entry of the state, one for the constant, and then the noise's
	size    float64      // of the terms that the constant is a sum of
}

// A pass runs a method's instructions on such vectors.
type pass struct {
	model
	*linear.Evaluator

	center   []float64
	size     int // of the state; also the constant's column
	vectors  []vector
	deployed *vector // the state's own deployed decision, if it has one
	draws    int     // so far in this pass

	history

	at, slope vector // scratch
}

func newPass(m model, method *linear.Bound, center []float64, parts int) *pass {
	p := &pass{model: m, Evaluator: method.NewEvaluator(), center: center, size: parts * m.dim}
	columns := p.size + 1 + method.Draws()*m.noise.Rows
	newVector := func() vector { return vector{parts: make([]float64, parts), move: dense.New(m.dim, columns)} }
	p.at, p.slope, p.seen, p.pooled = newVector(), newVector(), newVector(), newVector()
	for range len(method.Registers) + len(method.Code) + 1 {
		p.vectors = append(p.vectors, newVector())
	}
	for r, register := range method.Registers {
		if p.vectors[r].parts[r] = 1; !register.Zero {
			p.vectors[r].centers = 1
		}
	}
	return p
}

// deployFrom makes every call respond to a part of the state.
func (p *pass) deployFrom(part int) {
	p.deployed = &p.vectors[len(p.vectors)-1]
	p.deployed.parts[part], p.deployed.centers = 1, 1
}

func (v *vector) clear() {
	clear(v.parts)
	clear(v.move.Data)
	v.centers, v.size = 0, 0
}

// add adds weight·w to v.
func (p *pass) add(v *vector, weight float64, w *vector) {
	if math.Abs(weight) != 1 {
		p.addMove(v, weight, w, 0)
		return
	}
	for i, whole := range w.parts {
		v.parts[i] += float64(weight * whole)
	}
	v.centers, v.size = v.centers+float64(weight*w.centers), v.size+w.size
	v.move.AddBlock(0, 0, weight, w.move)
}

// addMove adds weight·(w − centers·center) to v's move.
func (p *pass) addMove(v *vector, weight float64, w *vector, centers float64) {
	v.move.AddBlock(0, 0, weight, w.move)
	v.size += float64(math.Abs(weight) * w.size)
	for part, whole := range w.parts {
		for i := 0; i < p.dim && whole != 0; i++ {
			v.move.Row(i)[part*p.dim+i] += float64(weight * whole)
		}
	}
	p.addConstant(v, weight*(w.centers-centers), p.center)
}

func (p *pass) addConstant(v *vector, weight float64, constant []float64) {
	for i := 0; i < p.dim && weight != 0; i++ {
		term := float64(weight * constant[i])
		v.move.Row(i)[p.size] += term
		v.size += math.Abs(term)
	}
}

// addProduct adds m·(w − centers·center) to v's move.
func (p *pass) addProduct(v *vector, m dense.Matrix, w *vector, centers float64) {
	p.at.clear()
	p.addMove(&p.at, 1, w, centers)
	v.move.AddProduct(m, p.at.move)
	for i := 0; i < len(m.Data) && p.at.size != 0; i++ {
		v.size += math.Abs(float64(m.Data[i] * p.at.size))
	}
}

// run computes the vectors of pass t = 1, 2, ….
func (p *pass) run(t int, eta float64) error {
	if err := p.At(t, eta); err != nil {
		return err
	}
	p.draws, p.pooling = 0, min(t, p.window)
	for i := range p.Code {
		in, result := &p.Code[i], &p.vectors[len(p.Registers)+i]
		result.clear()
		switch in.Op {
		case linear.Sum:
			for _, term := range in.Terms {
				p.add(result, p.Values[term.Weight], &p.vectors[term.Vector])
			}
		case linear.Gradient:
			p.addGradient(result, in, p.hessian, &p.vectors[in.At])
			p.addConstant(result, -1, p.pull)
		case linear.Prox:
			p.add(result, 1, &p.vectors[in.At])
			if step := p.Values[in.Step]; p.ridge > 0 {
				length := step / (1 + float64(step*p.ridge))
				p.addMove(result, -length*p.ridge, &p.vectors[in.At], 1)
				p.addConstant(result, -length, p.pull)
			}
		case linear.Leader:
			result.centers = 1
			p.addMove(result, -1/p.ridge, &p.vectors[in.At], 0)
			p.addConstant(result, -1/p.ridge, p.pull)
		case linear.Retrain:
			if err := p.retrain(result, in); err != nil {
				return err
			}
		}
	}
	return nil
}

// addGradient adds curvature·(x − center) − B(A(y − center) + ξ) + drift to v.
func (p *pass) addGradient(v *vector, in *linear.Instruction, curvature dense.Matrix, x *vector) {
	y := p.deployed
	if y == nil {
		y = &p.vectors[in.Deployed]
	}
	p.addProduct(v, curvature, x, 1)
	p.addProduct(v, p.response, p.respond(y, in), 1)
	p.addConstant(v, 1, p.drift.Data)
	if in.Sampled {
		for i := range p.noise.Rows {
			v.move.Row(i)[p.size+1+p.draws*p.dim+i] = -1
		}
		p.draws++
	}
}

// retrain takes one Newton step from the anchor, or else from the center.
func (p *pass) retrain(result *vector, in *linear.Instruction) error {
	h := p.curvature.Clone()
	if in.At == linear.None {
		result.centers = 1
	} else {
		p.add(result, 1, &p.vectors[in.At])
		h.AddDiagonal(1 / p.Values[in.Step])
	}
	gain, invertible := h.Inverse()
	if !invertible || !h.Cholesky() {
		return theory.Require(false, "a unique minimizer in each step: alpha + ridge + 1/eta > 0")
	}
	p.slope.clear()
	p.addGradient(&p.slope, in, p.curvature, result)
	p.addProduct(result, gain.Scaled(-1), &p.slope, 0)
	return nil
}

// change adds to the rows of a part of the state weight times the change in
// register r. A constant that cancels to within rounding at an equilibrium is
// left out, so that errors decay to zero and not to the center's last digit.
func (p *pass) change(rows dense.Matrix, part int, weight float64, r int) {
	p.slope.clear()
	p.add(&p.slope, 1, &p.vectors[p.Next[r]])
	p.add(&p.slope, -1, &p.vectors[r])
	p.at.clear()
	p.addMove(&p.at, 1, &p.slope, 0)
	for i := 0; i < p.dim && p.balanced; i++ {
		if constant := &p.at.move.Row(i)[p.size]; math.Abs(*constant) <= 0x1p-48*p.at.size {
			*constant = 0
		}
	}
	rows.AddBlock(part*p.dim, 0, weight, p.at.move)
}
