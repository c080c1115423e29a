package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Noise is the random part of a [Location] map. Its coordinates have mean 0
// and, except for [Discrete], are independent with variance 1.
type Noise interface {
	// Fill sets every replica of the block e to an independent draw.
	Fill(e []float64, width int, random *Stream)
}

// Gaussian noise is standard normal.
type Gaussian struct{}

// Fill implements [Noise].
func (Gaussian) Fill(e []float64, _ int, random *Stream) { random.Normals(e) }

// Rademacher noise is −1 or 1.
type Rademacher struct{}

// Fill implements [Noise].
func (Rademacher) Fill(e []float64, _ int, random *Stream) {
	for part := range slices.Chunk(e, 64) {
		bits := random.Uint64()
		for i := range part {
			part[i] = float64(int(bits>>i&1)*2 - 1)
		}
	}
}

// Uniform noise is uniform on [−√3, √3].
type Uniform struct{}

// Fill implements [Noise].
func (Uniform) Fill(e []float64, _ int, random *Stream) {
	random.Uniforms(e)
	vec.Linear(e, 2*math.Sqrt(3), e, -math.Sqrt(3))
}

// Laplace noise has density exp(−√2|e|)/√2.
type Laplace struct{}

// Fill implements [Noise].
func (Laplace) Fill(e []float64, _ int, random *Stream) {
	var buffer [256]float64
	for part := range slices.Chunk(e, len(buffer)) {
		// The difference of two exponential draws is the log of a ratio.
		other := buffer[:len(part)]
		random.Uniforms(part)
		random.Uniforms(other)
		vec.Linear(part, -1, part, 1)
		vec.Linear(other, -1, other, 1)
		vec.Div(part, part, other)
	}
	vec.Log(e, e)
	vec.Scale(e, 1/math.Sqrt2, e)
}

// Student noise is Student's t, scaled to variance 1.
type Student struct {
	Degrees float64 // of freedom, above 2
}

// Fill implements [Noise], by Bailey's polar method.
func (n Student) Fill(e []float64, _ int, random *Stream) {
	var buffer [256]float64
	for len(e) > 0 {
		// Keep the points (u, v) that fall in the unit disc; w is u² + v².
		count := min(len(e), len(buffer))
		u, w := e[:count], buffer[:count]
		random.Uniforms(u)
		random.Uniforms(w)
		kept := 0
		for i := range u {
			first := float64(2*u[i]) - 1
			if length2 := square(first) + square(w[i]); 0 < length2 && length2 < 1 {
				u[kept], w[kept] = first/math.Sqrt(length2), length2
				kept++
			}
		}
		u, w, e = u[:kept], w[:kept], e[kept:]
		vec.Log(w, w)
		vec.Scale(w, -2/n.Degrees, w)
		vec.Exp(w, w)
		vec.Linear(w, n.Degrees-2, w, 2-n.Degrees)
		vec.Sqrt(w, w)
		vec.Mul(u, u, w)
	}
}

func (n Student) validate(_, _ int) error {
	if !(n.Degrees > 2 && n.Degrees <= 1e9) {
		return fmt.Errorf("the noise has %g degrees of freedom, want more than 2 and at most 1e9", n.Degrees)
	}
	return nil
}

// Discrete noise is one of finitely many vectors, less their mean.
type Discrete struct {
	Atoms   [][]float64
	Weights []float64 // probabilities, one an atom
}

// Fill implements [Noise].
func (n Discrete) Fill(e []float64, width int, random *Stream) {
	draws := row(e, width, 0) // each is read before it is overwritten
	random.Uniforms(draws)
	for k, u := range draws {
		lane{n.Atoms[pick(n.Weights, u)], width}.write(e, k)
	}
	for i := range len(e) / width {
		vec.Linear(row(e, width, i), 1, row(e, width, i), -meanOf(n.Atoms, n.Weights, i))
	}
}

func (n Discrete) validate(_, length int) error {
	return cmp.Or(
		checkMatrix("the noise's atoms", n.Atoms, len(n.Atoms), length),
		checkProbabilities("the noise's weights", n.Weights, len(n.Atoms)),
	)
}

// noiseSupport lists the draws of a noise with the given length, or returns nil.
func noiseSupport(noise Noise, length int) []Atom {
	const maxSigns = 12
	var atoms []Atom
	switch n := noise.(type) {
	case Discrete:
		for j, atom := range n.Atoms {
			centered := make([]float64, length)
			for i, v := range atom {
				centered[i] = v - meanOf(n.Atoms, n.Weights, i)
			}
			atoms = append(atoms, Atom{n.Weights[j], centered})
		}
	case Rademacher:
		if length > maxSigns {
			return nil
		}
		all := dense.New(1<<length, length)
		for bits, signs := range all.ToRows() {
			for i := range signs {
				signs[i] = float64(bits>>i&1*2 - 1)
			}
			atoms = append(atoms, Atom{1 / float64(all.Rows), signs})
		}
	}
	return atoms
}

// pick returns the index that a uniform draw u selects. An atom of weight zero
// is never picked, even when rounding leaves the total just under u.
func pick(weights []float64, u float64) int {
	picked := 0
	for j, w := range weights {
		if w > 0 {
			picked = j
		}
		if u -= w; u < 0 {
			break
		}
	}
	return picked
}

// meanOf returns coordinate i of the weighted mean of the atoms.
func meanOf(atoms [][]float64, weights []float64, i int) float64 {
	sum := 0.0
	for j, atom := range atoms {
		sum += float64(weights[j] * atom[i])
	}
	return sum
}

func covarianceOf(atoms [][]float64, weights []float64) dense.Matrix {
	n := columns(atoms)
	covariance, mean, centered := dense.New(n, n), make([]float64, n), make([]float64, n)
	for i := range mean {
		mean[i] = meanOf(atoms, weights, i)
	}
	for j, atom := range atoms {
		vec.Sub(centered, atom, mean)
		covariance.AddOuter(weights[j], centered)
	}
	return covariance
}
