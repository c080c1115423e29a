// Package transport measures how far apart two finite distributions are.
package transport

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// W1 returns the Wasserstein-1 distance between two distributions on the
// same atoms, by successive shortest paths. A general simplex solver stumbles
// on the ties that round weights produce; this does not. The result is NaN if
// the atoms are so far apart that their distances overflow.
func W1(atoms [][]float64, from, to []float64) float64 {
	n := len(atoms)
	excess := make([]float64, n)
	vec.Sub(excess, from, to)
	cost, flow := dense.New(n, n), dense.New(n, n)
	for i, a := range atoms {
		difference := make([]float64, len(a))
		for j, b := range atoms {
			vec.Sub(difference, a, b)
			cost.Row(i)[j] = math.Sqrt(dense.Dot(difference, difference))
		}
	}
	if !numeric.Finite(vec.Sum(cost.Data)) { // no path would be cheapest
		return math.NaN()
	}
	for {
		source, sink := slices.IndexFunc(excess, positive), slices.IndexFunc(excess, negative)
		if source < 0 || sink < 0 {
			return dense.Dot(cost.Data, flow.Data)
		}
		previous := cheapestPaths(cost, flow, source)
		amount := min(excess[source], -excess[sink])
		for j := sink; j != source; j = previous[j] {
			if opposite := flow.Row(j)[previous[j]]; opposite > 0 {
				amount = min(amount, opposite)
			}
		}
		for j := sink; j != source; j = previous[j] {
			if i := previous[j]; flow.Row(j)[i] > 0 {
				flow.Row(j)[i] -= amount
			} else {
				flow.Row(i)[j] += amount
			}
		}
		excess[source] -= amount
		excess[sink] += amount
	}
}

func positive(v float64) bool { return v > 0 }
func negative(v float64) bool { return v < 0 }

// cheapestPaths returns each atom's predecessor on the cheapest path from
// source, where moving against the flow refunds its cost (Bellman–Ford).
func cheapestPaths(cost, flow dense.Matrix, source int) []int {
	n := cost.Rows
	previous, price := make([]int, n), make([]float64, n)
	vec.Fill(price, math.Inf(1))
	price[source] = 0
	rounding := float64(1e-13 * slices.Max(cost.Data)) // lest a cycle of cost zero look profitable
	for improved := true; improved; {
		improved = false
		for i := range n {
			for j, c := range cost.Row(i) {
				if flow.Row(j)[i] > 0 {
					c = -c
				}
				if price[i]+c < price[j]-rounding {
					price[j], previous[j], improved = price[i]+c, i, true
				}
			}
		}
	}
	return previous
}
