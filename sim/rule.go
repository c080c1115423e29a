package sim

import (
	"context"
	"errors"
)

// A Rule is a stochastic method written for one replica. [PerReplica] makes it
// a [Method].
type Rule interface {
	// Update changes s.X in place by a step of size eta, given an outcome z
	// drawn from D(s.X). Whatever else it leaves in s is there at the replica's
	// next step.
	Update(p Problem, s *State, z []float64, eta float64)
}

// A LookaheadRule samples somewhere other than its iterate.
type LookaheadRule interface {
	Rule
	// Query returns the decision to sample at.
	Query(s *State, eta float64) []float64
}

// A RuleFunc is a function that serves as a [Rule], and as a [Method].
type RuleFunc func(p Problem, s *State, z []float64, eta float64)

// Update implements [Rule].
func (f RuleFunc) Update(p Problem, s *State, z []float64, eta float64) { f(p, s, z, eta) }

// Start implements [Method].
func (f RuleFunc) Start(p Problem, s *State) (Stepper, error) { return PerReplica(f).Start(p, s) }

// PerReplica returns the method that applies a rule to each replica in turn.
func PerReplica(rule Rule) Method { return ruleMethod{rule} }

type ruleMethod struct{ rule Rule }

func (m ruleMethod) Start(p Problem, s *State) (Stepper, error) {
	if f, isFunc := m.rule.(RuleFunc); m.rule == nil || isFunc && f == nil {
		return nil, errors.New("the rule is missing")
	}
	decision, outcome := p.Map.Dims()
	r := &ruleStepper{
		rule: m.rule, problem: p, dim: decision, block: s, zs: newLane(outcome, s.Width),
		replicas: make([]State, s.Width), query: make([]float64, len(s.X)),
	}
	for k := range r.replicas {
		r.replicas[k] = s.replica(k)
	}
	return r, nil
}

type ruleStepper struct {
	rule     Rule
	problem  Problem
	dim      int
	block    *State
	replicas []State
	zs       lane
	query    []float64
	queryErr error // left for Update to return
}

func (r *ruleStepper) Query(eta float64) []float64 {
	rule, ok := r.rule.(LookaheadRule)
	if !ok {
		return r.block.X
	}
	for k := range r.replicas {
		at := rule.Query(&r.replicas[k], eta)
		if r.queryErr = checkLength("the rule's query", len(at), r.dim); r.queryErr != nil {
			break
		}
		lane{at, r.block.Width}.write(r.query, k)
	}
	return r.query
}

func (r *ruleStepper) Update(_ context.Context, z []float64, eta float64) error {
	if r.queryErr != nil {
		return r.queryErr
	}
	for k := range r.replicas {
		replica := &r.replicas[k]
		r.rule.Update(r.problem, replica, r.zs.read(z, k), eta)
		if err := checkLength("the iterate that the rule left", len(replica.X), r.dim); err != nil {
			return err
		}
		replica.Steps++
		r.publish(&r.block.X, replica.X, k)
		r.publish(&r.block.V, replica.V, k)
		r.publish(&r.block.Memory, replica.Memory, k)
	}
	return nil
}

// publish copies part of replica k's state to the block, where callers read it.
func (r *ruleStepper) publish(block *[]float64, part []float64, k int) {
	if missing := len(part)*r.block.Width - len(*block); missing > 0 {
		*block = append(*block, make([]float64, missing)...)
	}
	lane{part, r.block.Width}.write(*block, k)
}
