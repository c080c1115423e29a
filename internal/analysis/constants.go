package analysis

import (
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/theory"
)

// Constants are those of [theory.Constants], with how each was obtained. Alpha
// and Rho leave out the regularizer, whose ridge is Lambda.
type Constants struct {
	Alpha     number.Float `json:"alpha"`
	L         number.Float `json:"L"`
	GammaBeta number.Float `json:"gamma_beta"`
	Rho       number.Float `json:"rho"`
	Sigma2    number.Float `json:"sigma2"`
	Lambda    number.Float `json:"lambda"`

	Basis map[string]Basis `json:"basis"` // by the names above
	How   string           `json:"how"`
}

func (s *subject) completeConstants() theory.Constants {
	if s.equilibrium == nil {
		return s.Complete(s.facts, s.start)
	}
	// A fit to data can be far flatter at its equilibrium than on the way there.
	return s.Complete(s.facts, s.start, s.equilibrium)
}

func (s *subject) reportConstants() Constants {
	c := s.constants()
	report := Constants{
		Alpha: number.Float(c.Alpha), L: number.Float(c.L), GammaBeta: number.Float(c.GammaBeta),
		Rho: number.Undefined(), Sigma2: number.Float(c.Sigma2), Lambda: number.Float(c.Lambda),
		Basis: map[string]Basis{"rho": Basis(s.facts.BasisOf("alpha", "gamma_beta")), "lambda": Exact}, How: s.facts.How,
	}
	for _, name := range []string{"alpha", "L", "gamma_beta", "sigma2"} {
		report.Basis[name] = Basis(s.facts.BasisOf(name))
	}
	if c.Alpha > 0 {
		report.Rho = number.Float(c.Rho())
	}
	return report
}
