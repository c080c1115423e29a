package reports

import (
	"fmt"
	"strings"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/problem"
)

func datasetFacts(data *problem.Dataset) doc.Facts {
	facts := doc.Facts{
		{"Data", data.Path},
		{"Rows", fmt.Sprintf("%s read, %s dropped for a missing cell, %s used, %s of them positive",
			doc.Count(data.Read), doc.Count(data.Dropped), doc.Count(data.Used), doc.Count(data.Positives))},
		{"Loop", data.Loop},
	}
	for _, group := range data.Collinear {
		facts = append(facts, doc.Fact{"Collinear", strings.Join(group, ", ") + ". Without a ridge, their weights are one choice among many that fit as well."})
	}
	return facts
}

// decision formats a point, with the name of each weight if it belongs to a data set.
func decision(data *problem.Dataset, x []float64) string {
	if data == nil {
		return doc.Vector(x)
	}
	weights := data.Coordinates()
	for i := range weights {
		weights[i] += " " + doc.Number(x[i])
	}
	return strings.Join(weights, ", ")
}
