package certificate

import (
	"errors"
	"fmt"
	"math/big"
)

// A Difference is Plus − Minus. Most rows are never used, so it is not worked out.
type Difference struct{ Plus, Minus *Vector }

// A Product is Weight·⟨Left, Right⟩.
type Product struct {
	Weight      *big.Rat
	Left, Right Difference
}

// A Value is Weight times one of a program's values.
type Value struct {
	Weight *big.Rat
	Index  int
}

// A Form is a sum of inner products and of values.
type Form struct {
	Products []Product
	Values   []Value
}

func product(weight *big.Rat, a, b *Vector) Product {
	return Product{weight, Difference{a, origin}, Difference{b, origin}}
}

// add adds weight times g to f.
func (f *Form) add(weight *big.Rat, g Form) {
	if weight.Sign() == 0 {
		return
	}
	for _, p := range g.Products {
		f.Products = append(f.Products, Product{times(weight, p.Weight), p.Left, p.Right})
	}
	for _, v := range g.Values {
		f.Values = append(f.Values, Value{times(weight, v.Weight), v.Index})
	}
}

func times(a, b *big.Rat) *big.Rat {
	switch one {
	case a:
		return b
	case b:
		return a
	}
	return new(big.Rat).Mul(a, b)
}

// A Row says that Form + Constant is at least 0 in every run on a problem of the class.
type Row struct {
	Form
	Constant *big.Rat // nil is 0
	Equality bool     // it is exactly 0
	// Distant marks a row between samples that lie far apart, which few proofs need.
	Distant bool

	kind    string
	i, j, k int
}

// Name identifies the row within its program.
func (r Row) Name() string { return fmt.Sprintf("%s %d %d %d", r.kind, r.i, r.j, r.k) }

// A Role says what an unknown stands for.
type Role string

// The roles of vectors, and then of values. The package comment has the normal form.
// The [Variance] and the [Unit] are values too, and their own roles.
const (
	State   Role = "x" // the start, or a register
	Slope   Role = "u" // of H
	Shift   Role = "d"
	Support Role = "s" // a subgradient of R
	Noise   Role = "w"
	Height  Role = "phi" // H − |u|²/2
	Penalty Role = "R"
)

// An Unknown is a basis vector or a value.
type Unknown struct {
	Role Role
	Pass int // in which it arose; 0 is the start
}

// A Program is what is known of a run. Its unknowns are the inner products of
// the basis vectors, and values that are not negative. With noise, all of them
// are expectations.
type Program struct {
	Vectors, Values []Unknown
	Rows            []Row

	coincidences []int // which of the calls' arguments were equal
}

// Multipliers are the weights of rows, by name. A row that is left out has weight 0.
type Multipliers map[string]*big.Rat

// ErrInvalid is matched by the error for a certificate that does not prove what it states.
var ErrInvalid = errors.New("the certificate is not valid")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// weights lists the multipliers in the order of the rows.
func (p *Program) weights(multipliers Multipliers) ([]*big.Rat, error) {
	weights, found := make([]*big.Rat, len(p.Rows)), 0
	for i, row := range p.Rows {
		if weights[i] = multipliers[row.Name()]; weights[i] != nil {
			found++
		}
	}
	if found != len(multipliers) {
		return nil, invalid("%d of its multipliers belong to no constraint", len(multipliers)-found)
	}
	return weights, nil
}
