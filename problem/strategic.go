package problem

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/internal/tomlfile"
	"github.com/loopcheck/loopcheck/sim"
)

func (p *Problem) readStrategic(top tomlfile.Section) error {
	s := top.Table(string(Strategic), "data", "label", "positive", "features", "strategic",
		"sensitivity", "ridge", "penalize_intercept", "max_negatives")
	s.Require("data", "label", "features", "strategic", "sensitivity", "ridge")
	selected := readSelection(s)
	p.strategic = make([]bool, len(selected.features)+1)
	for _, name := range s.Texts("strategic") {
		i := slices.Index(selected.features, name)
		if i < 0 {
			i = slices.IndexFunc(selected.features, func(feature string) bool { return strings.EqualFold(feature, name) })
		}
		if i < 0 {
			return cmp.Or(s.Err(), s.Errorf("strategic", "%q is not among the features%s", name, text.Suggest(name, selected.features)))
		}
		p.strategic[i] = true
	}
	p.Sensitivity = readNonnegative(s, "sensitivity")
	p.Loss = sim.Logistic{Ridge: readNonnegative(s, "ridge"), FreeIntercept: !s.Bool("penalize_intercept", true)}
	if s.Err() != nil {
		return s.Err()
	}

	data, examples, err := loadDataset(selected)
	if errors.Is(err, fs.ErrNotExist) {
		return s.Errorf("data", "%w", err)
	} else if err != nil {
		return err
	}
	p.Data = data
	p.Map, err = sim.NewStrategic(examples.features, examples.labels, p.shift())
	return err
}

func readSelection(s tomlfile.Section) selection {
	selected := selection{
		path: s.Text("data"), label: s.Text("label"), positive: cmp.Or(s.Text("positive"), "1"),
		features: s.Texts("features"), maxNegatives: s.Integer("max_negatives", math.MaxInt32),
	}
	s.Check(selected.path != "", "data", "must name a file")
	s.Check(selected.label != "", "label", "must name a column")
	if !filepath.IsAbs(selected.path) {
		// A relative path typed on Windows should open anywhere.
		selected.path = filepath.Join(filepath.Dir(s.Path()), strings.ReplaceAll(selected.path, `\`, "/"))
	}
	count := len(selected.features)
	s.Check(0 < count && count < maxDimension, "features", "lists %d columns, but must list 1 to %d", count, maxDimension-1)
	for i, name := range selected.features[:min(count, maxDimension)] {
		s.Check(name != selected.label, "features", "%q is the label", name)
		s.Check(slices.Index(selected.features, name) == i, "features", "%q is listed twice", name)
	}
	s.Check(selected.maxNegatives > 0, "max_negatives", "must be at least 1, but is %d", selected.maxNegatives)
	return selected
}

// shift returns how far the rows of a strategic problem move along each
// coordinate, for each unit of the deployed decision.
func (p *Problem) shift() []float64 {
	shift := make([]float64, len(p.strategic))
	for i, moves := range p.strategic {
		if moves {
			shift[i] = p.Sensitivity
		}
	}
	return shift
}

// WithSensitivity returns a strategic problem with another sensitivity. The two
// share their data.
func (p *Problem) WithSensitivity(sensitivity float64) (*Problem, error) {
	rows, ok := p.Map.(*sim.Strategic)
	if !ok {
		return nil, errors.New(p.Name + ": only a strategic problem has a sensitivity")
	}
	if !(0 <= sensitivity && sensitivity <= maxMagnitude) {
		return nil, fmt.Errorf("the sensitivity is %g, but must be from 0 to %g", sensitivity, maxMagnitude)
	}
	changed := *p
	changed.Sensitivity = sensitivity
	var err error
	changed.Map, err = rows.WithShift(changed.shift())
	return &changed, err
}
