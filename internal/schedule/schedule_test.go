package schedule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/schedule"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

func apply(t *testing.T, step, inner, batch string) (sim.Run, error) {
	parse := func(text string) *formula.Expr {
		e, err := formula.Parse(text, formula.NewScope("t", "j", "alpha", "L"))
		require.NoError(t, err)
		return e
	}
	run := sim.Run{Method: sim.Inexact{Inner: sim.SG{}}}
	err := schedule.New(parse(step), parse(inner), parse(batch)).Apply(&run, map[string]float64{"alpha": 2})
	return run, err
}

func TestConstantsStayConstant(t *testing.T) {
	run, err := apply(t, "1/alpha", "0.1*30", "2.5")
	require.NoError(t, err)
	assert.Equal(t, sim.Run{Method: sim.Inexact{Inner: sim.SG{}, Steps: 3}, Schedule: sim.Constant(0.5), Batch: 3}, run)
}

func TestStepsCountFromOne(t *testing.T) {
	run, err := apply(t, "t/(alpha*j)", "t^2", "10*t")
	require.NoError(t, err)
	stage, err := run.StageFrom(2)
	require.NoError(t, err)
	assert.Equal(t, sim.Stage{Stage: theory.Stage{Step: 1.5, Deployments: 1, Inner: 9}, Batch: 30}, sim.Stage{Stage: stage.Stage, Batch: stage.Batch})
	assert.Equal(t, 0.375, stage.Within(3))
}

func TestValuesOutOfRangeAreRefused(t *testing.T) {
	for _, formulas := range [][3]string{{"1/L", "1", "1"}, {"1", "0", "1"}, {"1", "1", "-1"}, {"1", "1", "1e30"}} {
		_, err := apply(t, formulas[0], formulas[1], formulas[2])
		require.ErrorIs(t, err, theory.ErrHypothesis, formulas)
	}
	for _, formulas := range [][3]string{{"2 - t", "1", "1"}, {"1", "2 - t", "1"}, {"1", "1", "2 - t"}} {
		run, err := apply(t, formulas[0], formulas[1], formulas[2])
		require.NoError(t, err)
		_, err = run.StageFrom(1)
		require.ErrorIs(t, err, theory.ErrHypothesis, formulas)
	}
}
