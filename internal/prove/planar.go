package prove

import (
	"math"
	"math/big"
	"math/cmplx"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/props/gen"
)

// A planar problem is a quadratic in the complex plane: its gradient at x, while
// y is deployed, is curvature·x − γβ·e^(i·turn)·y. These are often the worst of
// the class, and cost microseconds to run.
type planar struct{ curvature, turn float64 }

// A plane runs a model's method on planar problems.
type plane struct {
	alpha, l, gammaBeta, ridge float64

	model  *certificate.Model
	passes []floatPass
}

type floatPass struct {
	linear.Tableau[float64]
	batch float64
}

func newPlane(m *certificate.Model, steps int) (*plane, error) {
	p := &plane{alpha: float(m.Alpha), l: float(m.L), gammaBeta: float(m.GammaBeta), ridge: float(m.Ridge), model: m}
	if m.Stationary {
		steps = min(steps, 1)
	}
	row := func(exact []*big.Rat) (row []float64) {
		for _, weight := range exact {
			row = append(row, float(weight))
		}
		return row
	}
	for t := 1; t <= steps; t++ {
		exact, err := m.Pass(t)
		if err != nil {
			return nil, err
		}
		pass := floatPass{batch: float(exact.Batch)}
		for _, c := range exact.Calls {
			pass.Calls = append(pass.Calls, linear.Call[float64]{Op: c.Op, At: row(c.At), Deployed: row(c.Deployed), Step: float(c.Step), Sampled: c.Sampled})
		}
		for _, next := range exact.Next {
			pass.Next = append(pass.Next, row(next))
		}
		p.passes = append(p.passes, pass)
	}
	return p, nil
}

func (p *plane) start() []complex128 {
	registers := make([]complex128, len(p.model.Form.Registers))
	for i, register := range p.model.Form.Registers {
		if !register.Zero {
			registers[i] = 1
		}
	}
	return registers
}

// advance replaces the registers by those after pass t. The call with the given
// index, if any, gets noise of variance 1.
func (p *plane) advance(q planar, t int, registers []complex128, noisy int) {
	pass := p.passes[min(t, len(p.passes))-1]
	known := append(make([]complex128, 0, 16), registers...)
	sum := func(weights []float64) (sum complex128) {
		for i, w := range weights[:min(len(weights), len(known))] {
			sum += complex(w*real(known[i]), w*imag(known[i]))
		}
		return sum
	}
	feedback, h := cmplx.Rect(p.gammaBeta, q.turn), complex(q.curvature, 0)
	for i, call := range pass.Calls {
		var answer complex128
		switch x, y := sum(call.At), sum(call.Deployed); {
		case call.Op == linear.Gradient:
			if answer = h*x - feedback*y; i == noisy {
				answer += complex(1/sqrt(pass.batch), 0)
			}
		case call.Op == linear.Prox:
			answer = x / complex(1+call.Step*p.ridge, 0)
		case call.Op == linear.Leader:
			answer = -x / complex(p.ridge, 0)
		case call.At == nil:
			answer = feedback * y / (h + complex(p.ridge, 0))
		default:
			pull := complex(1/call.Step, 0)
			answer = (pull*x + feedback*y) / (pull + h + complex(p.ridge, 0))
		}
		known = append(known, answer)
	}
	for i, next := range pass.Next {
		registers[i] = sum(next)
	}
}

func square(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func sqrt(v float64) float64 { return math.Sqrt(v) }

// moments returns each register's expected square at steps 0, 1, ….
func (p *plane) moments(q planar, steps int, dist2, variance float64) [][]float64 {
	// The registers are a sum of independent parts: the start's, and each noise's.
	parts, weights := [][]complex128{p.start()}, []float64{dist2}
	moments := make([][]float64, steps+1)
	for t := range moments {
		if t > 0 {
			for _, part := range parts {
				p.advance(q, t, part, -1)
			}
			for i, call := range p.passes[0].Calls {
				if call.Sampled && variance > 0 {
					parts, weights = append(parts, make([]complex128, len(parts[0]))), append(weights, variance)
					p.advance(q, t, parts[len(parts)-1], i)
				}
			}
		}
		moments[t] = make([]float64, len(parts[0]))
		for k, part := range parts {
			for i, z := range part {
				moments[t][i] += weights[k] * square(z)
			}
		}
	}
	return moments
}

// lengths estimates how far from the equilibrium the worst run is at each step.
func (p *plane) lengths(steps int, dist2, variance float64) []float64 {
	lengths := make([]float64, steps+1)
	p.each(2, 3, func(q planar) {
		for t, squares := range p.moments(q, steps, dist2, variance) {
			for i, register := range p.model.Form.Registers {
				if !register.Zero && squares[i] > lengths[t]*lengths[t] {
					lengths[t] = min(sqrt(squares[i]), 1e100)
				}
			}
		}
	})
	if lengths[0] == 0 {
		if lengths[0] = lengths[min(1, steps)]; lengths[0] == 0 {
			lengths[0] = 1
		}
	}
	for t := 1; t <= steps; t++ { // a quadratic may be solved at once where others are not
		lengths[t] = max(lengths[t], lengths[t-1]/100, 1e-100)
	}
	return lengths
}

// rate returns the factor by which each step of a long run multiplies dist2.
// Squaring the step over and over sees only what the start excites and the
// output shows, which the step's eigenvalues do not.
func (p *plane) rate(q planar) float64 {
	const squarings = 40
	start := p.start()
	n := len(start)
	power, next := make([]complex128, n*n), make([]complex128, n*n) // by columns
	for j := range n {
		power[j*n+j] = 1
		p.advance(q, 1, power[j*n:][:n], -1)
	}
	logarithm := 0.0
	for k := range squarings {
		largest := 0.0
		for _, z := range power {
			largest = max(largest, square(z))
		}
		if !(largest > 0) {
			return 0
		}
		logarithm += math.Ldexp(math.Log(largest), -k)
		for i := range next {
			var sum complex128
			for m := range n {
				sum += power[m*n+i%n] * power[i/n*n+m]
			}
			next[i] = complex(real(sum)/largest, imag(sum)/largest)
		}
		power, next = next, power
	}
	var output complex128
	for j, z := range start {
		output += power[j*n] * z
	}
	return math.Exp(logarithm + math.Ldexp(math.Log(square(output)), -squarings))
}

// each visits a grid of planar problems.
func (p *plane) each(curvatures, turns int, visit func(planar)) {
	if p.l == p.alpha {
		curvatures = 1
	}
	if p.gammaBeta == 0 {
		turns = 1
	}
	for i := range curvatures {
		for j := range turns {
			visit(planar{p.alpha + (p.l-p.alpha)*float64(i)/float64(max(curvatures-1, 1)), math.Pi * float64(j) / float64(max(turns-1, 1))})
		}
	}
}

// worst returns the planar problem with about the highest score.
func (p *plane) worst(score func(planar) float64) (worst planar, highest float64) {
	const curvatures, turns = 9, 25
	worst, highest = planar{p.alpha, 0}, math.Inf(-1)
	try := func(q planar) {
		// A tie goes to the plainer problem, which came first.
		if s := score(q); s*(1-1e-11) > highest {
			worst, highest = q, s
		}
	}
	p.each(curvatures, turns, try)
	for share := 0.5; share > 1e-5; share /= 2 {
		for _, side := range []float64{-share, share} {
			if p.gammaBeta > 0 {
				try(planar{worst.curvature, worst.turn + side*math.Pi/(turns-1)})
			}
			try(planar{min(max(worst.curvature+side*(p.l-p.alpha)/(curvatures-1), p.alpha), p.l), worst.turn})
		}
	}
	return worst, highest
}

// instance returns a planar problem as an instance with the class's constants.
// Its Hessian has the eigenvalues α and L too, on axes that the run never leaves
// zero on unless they are its own.
func (q planar) instance(in gen.Instance) gen.Instance {
	relative := min(max(q.curvature/in.Alpha, 1), in.Kappa)
	in.Family, in.Dim, in.Heading = gen.Quadratic, 4, []float64{0, 1, 0, 0}
	in.Spectrum, in.Turns = []float64{relative, relative}, []float64{0, q.turn * 180 / math.Pi, 0}
	if straight := q.turn == 0 || q.turn == math.Pi; straight && (relative == 1 || relative == in.Kappa) {
		in.Dim, in.Spectrum, in.Turns, in.Heading = 2, nil, []float64{q.turn * 180 / math.Pi}, []float64{1, 0}
		if relative > 1 {
			in.Heading = []float64{0, 1}
		}
	}
	if in.Sigma2 > 0 {
		in.Noise, in.Spread = gen.Gaussian, in.Heading
	}
	return in
}
