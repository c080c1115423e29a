package main

import (
	"testing"

	"github.com/loopcheck/loopcheck/check/checktest"
)

func TestClaim(t *testing.T) { checktest.Run(t, nearOptimum) }

func TestFaults(t *testing.T) { checktest.Faults(t, nearOptimum) }
