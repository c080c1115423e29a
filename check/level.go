package check

// FalseAlarmRate bounds the chance that any sampled test of a run, however
// long, reports a true claim as violated.
const FalseAlarmRate = 1e-6

const maxClaims = 1000 // share FalseAlarmRate equally

// share returns the k-th of a sequence of weights, from k = 1, that adds up to 1.
func share(k int) float64 { return 1 / (float64(k) * float64(k+1)) }

// caseLevel returns the false-alarm rate of a claim's k-th case.
func caseLevel(k int) float64 { return FalseAlarmRate / maxClaims * share(k) }

func (p *Pass) nextLevel() float64 {
	p.tests++
	return p.level * share(p.tests)
}
