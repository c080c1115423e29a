package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/tomlfile"
	"github.com/loopcheck/loopcheck/sim"
)

func (p *Problem) readRegularizer(top tomlfile.Section) error {
	if !top.Has("regularizer") {
		return nil
	}
	s := top.Table("regularizer", "l1", "ridge", "box", "ball", "center")
	center := readPoint(s, "center", p.Dim())
	r := sim.Penalty{L1: readNonnegative(s, "l1"), Ridge: readNonnegative(s, "ridge"), Radius: s.Number("ball", 0), Origin: center, Center: center}
	s.Check(r.Radius > 0 || !s.Has("ball"), "ball", "the radius must be above 0, but is %g", r.Radius)
	for _, side := range readBox(s, p.Dim()) {
		r.Lower, r.Upper = append(r.Lower, side[0]), append(r.Upper, side[1])
	}
	if s.Err() != nil {
		return s.Err()
	}
	p.Regularizer = r
	if err := p.Validate(); err != nil {
		return s.Errorf("", "%w", err)
	}
	return nil
}

// readBox reads a half-width, one range for all coordinates, or a range for each.
func readBox(s tomlfile.Section, dim int) [][2]float64 {
	rows := s.Limits("box", "a half-width, or ranges such as [[0, 1], [-3, inf]]")
	if len(rows) == 1 && len(rows[0]) == 1 {
		half := rows[0][0]
		s.Check(half > 0, "box", "the half-width must be above 0, but is %g", half)
		return slices.Repeat([][2]float64{{-half, half}}, dim)
	}
	sides := readRanges(s, "box", rows)
	if len(sides) == 1 {
		s.Check(sides[0][0] < sides[0][1], "box", "[%g, %[1]g] is a range of one point; for a half-width, write box = %[1]g", sides[0][0])
		return slices.Repeat(sides, dim)
	}
	s.Check(sides == nil || len(sides) == dim, "box", "has %d ranges, but a decision has %d coordinates", len(sides), dim)
	return sides
}

func readRanges(s tomlfile.Section, key string, rows [][]float64) [][2]float64 {
	var sides [][2]float64
	for i, row := range rows {
		if len(row) != 2 || row[0] > row[1] || math.IsInf(row[0], 1) || math.IsInf(row[1], -1) {
			s.Check(false, key, "range %d is %.80s, but must be [low, high]", i+1, fmt.Sprint(row))
			return nil
		}
		checkMagnitudes(s, key, row...)
		sides = append(sides, [2]float64(row))
	}
	return sides
}

type regularizerTable struct {
	L1     float64      `toml:"l1,omitempty"`
	Ridge  float64      `toml:"ridge,omitempty"`
	Box    [][2]float64 `toml:"box,omitempty"`
	Ball   float64      `toml:"ball,omitempty"`
	Center []float64    `toml:"center,omitempty"`
}

// formatRegularizer returns nil if r is zero.
func formatRegularizer(r sim.Penalty, dim int) (*regularizerTable, error) {
	if r.Linear() && r.Ridge == 0 {
		return nil, nil
	}
	table := &regularizerTable{L1: r.L1, Ridge: r.Ridge, Ball: r.Radius, Center: r.Origin}
	if r.Radius > 0 {
		table.Center = r.Center
	}
	at := func(v []float64, i int, fallback float64) float64 {
		if len(v) == 0 {
			return fallback
		}
		return v[i]
	}
	for i := range dim {
		if r.L1+r.Ridge > 0 && at(r.Origin, i, 0) != at(table.Center, i, 0) {
			return nil, errors.New("in a problem file, the ball, l1 and ridge share one center")
		}
		if len(r.Lower)+len(r.Upper) > 0 {
			lower, upper := at(r.Lower, i, math.Inf(-1)), at(r.Upper, i, math.Inf(1))
			table.Box = append(table.Box, [2]float64{lower, upper})
		}
	}
	return table, nil
}
