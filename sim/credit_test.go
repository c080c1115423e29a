package sim_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim"
)

type creditIterates struct {
	Eta   float64
	First [][]float64 `json:"first_iterates"`
}

type creditReference struct {
	Data struct {
		Mean      []float64
		Deviation []float64 `json:"population_sd"`
		Negatives int       `json:"first_negatives_kept"`
	}
	Strategic []int `json:"strategic_indices_0based"`
	Configs   []struct {
		Name      string
		Lambda    float64
		Penalized bool      `json:"bias_penalized"`
		Static    []float64 `json:"static_solution"`
		Cases     []struct {
			Eps         float64
			Equilibrium []float64
			Objective   float64          `json:"equilibrium_objective"`
			ProxPoint   []creditIterates `json:"proximal_point"`
			Retraining  creditIterates   `json:"repeated_minimization"`
		}
	}
}

// loadCredit prepares the rows as the reference values did.
func loadCredit(t *testing.T) (creditReference, *sim.Strategic) {
	document := sharedtest.Read(t, "reference/credit.json")
	var reference creditReference
	require.NoError(t, json.Unmarshal(document, &reference))
	file := sharedtest.Read(t, "data/credit_data.csv")
	records, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	require.NoError(t, err)

	var features [][]float64
	var labels []float64
	negatives := 0
	for _, record := range records[1:] {
		var values []float64 // the label, then the features
		for _, cell := range record[1:] {
			if v, err := strconv.ParseFloat(cell, 64); err == nil {
				values = append(values, v)
			}
		}
		if len(values) < len(record)-1 || values[0] == 0 && negatives == reference.Data.Negatives {
			continue
		}
		negatives += 1 - int(values[0])
		for j, mean := range reference.Data.Mean {
			values[j+1] = (values[j+1] - mean) / reference.Data.Deviation[j]
		}
		features, labels = append(features, append(values[1:], 1)), append(labels, values[0])
	}
	data, err := sim.NewStrategic(features, labels, make([]float64, len(features[0])))
	require.NoError(t, err)
	return reference, data
}

func TestCreditReference(t *testing.T) {
	reference, unmoved := loadCredit(t)
	for _, config := range reference.Configs {
		p := sim.Problem{Loss: sim.Logistic{Ridge: config.Lambda, FreeIntercept: !config.Penalized}, Map: unmoved}
		static, err := p.Retrain(t.Context(), make([]float64, p.Dim()))
		require.NoError(t, err)
		assert.InDeltaSlice(t, config.Static, static, 1e-11, config.Name)

		for _, c := range config.Cases {
			shift := make([]float64, p.Dim())
			for _, j := range reference.Strategic {
				shift[j] = c.Eps
			}
			p.Map, err = unmoved.WithShift(shift)
			require.NoError(t, err)
			equilibrium, err := p.Equilibrium(t.Context(), static)
			require.NoError(t, err, "%s at %g", config.Name, c.Eps)
			assert.InDeltaSlice(t, c.Equilibrium, equilibrium, 1e-9, "%s at %g", config.Name, c.Eps)
			risk, err := p.Population()
			require.NoError(t, err)
			assert.InDelta(t, c.Objective, risk.Value(equilibrium, equilibrium), 1e-10)

			check := func(m sim.Method, want creditIterates) {
				result, err := sim.Simulate(t.Context(), sim.Run{
					Problem: p, Method: m, Schedule: sim.Constant(want.Eta), Start: static, Steps: len(want.First), Mean: true,
				})
				require.NoError(t, err)
				for k, x := range want.First {
					assert.InDeltaSlice(t, x, result.Points[k+1].Mean, 1e-9, "%s at %g: %T, step %d", config.Name, c.Eps, m, k+1)
				}
			}
			check(sim.RepeatedMinimization{}, c.Retraining)
			for _, want := range c.ProxPoint {
				check(sim.ProxPoint{}, want)
			}
		}
	}
}
