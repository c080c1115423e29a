package check

import "context"

const (
	tightFactor = 0.9
	// faultBatches is the search that a fault must survive to be reported. It
	// does not follow the run's length, so a short run finds no false survivors.
	faultBatches = 16
)

// A FaultResult says whether, and how soon, a planted fault was caught.
type FaultResult struct {
	FaultInfo
	CaughtBy Optional `json:"caught_by"` // the claim's id; empty for a survivor
	Cases    int      `json:"cases"`     // cases run, the climb's included
	Message  string   `json:"message,omitempty"`
}

// PlantedFaults describes the claim's faults, those of its tight bounds first.
func (c *Claim[I]) PlantedFaults() []FaultInfo {
	var faults []FaultInfo
	for _, bound := range c.Tight {
		faults = append(faults, FaultInfo{c.ID + ":stronger-" + slug(bound), c.ID, BoundFault, "the bound on " + bound + " made 10% stronger"})
	}
	for _, f := range c.Faults {
		faults = append(faults, FaultInfo{c.ID + ":" + f.Name, c.ID, f.Kind, f.Title})
	}
	return faults
}

// hunt searches for a violation under the fault with the given index in PlantedFaults.
func (c *Claim[I]) hunt(ctx context.Context, fault int, seed uint64) FaultResult {
	result := FaultResult{FaultInfo: c.PlantedFaults()[fault]}
	for index := range faultBatches {
		s := c.newSearch(batch{seed: seed, index: index, cases: BatchSize, tighten: 1})
		s.tolerant = true
		if fault < len(c.Tight) {
			s.batch.tighten, s.only = tightFactor, c.Tight[fault]
		} else {
			s.run = c.Faults[fault-len(c.Tight)].Run
		}
		s.explore(ctx)
		result.Cases += s.trials
		if s.failure != nil {
			result.CaughtBy, result.Message = Optional(c.ID), s.failure.message()
			break
		}
	}
	return result
}
