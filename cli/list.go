package cli

import (
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/reports"
)

type listCommand struct {
	Patterns []string `arg:"" optional:"" name:"pattern" help:"Globs on claim ids (default: all)."`
	jsonFlag
}

type listing struct {
	Format int         `json:"format"`
	Claims []described `json:"claims"`
}

// described is a claim as list and explain print it.
type described struct {
	check.Info
	Faults []check.FaultInfo `json:"faults,omitempty"`
}

func describe(claim check.Checker) described {
	return described{claim.Describe(), claim.PlantedFaults()}
}

func (c *listCommand) Run(s *session) error {
	claims, err := check.Select(s.claims, c.Patterns...)
	if err != nil {
		return err
	}
	result := listing{Format: check.Format}
	for _, claim := range claims {
		result.Claims = append(result.Claims, describe(claim))
	}
	return show(s, c.jsonFlag, result, reports.List(claims))
}
