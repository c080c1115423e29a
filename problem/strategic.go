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

// A response says how the rows of a strategic problem move.
type response struct {
	uniform bool      // all alike, rather than each by its chance of being rejected
	columns []string  // that move
	classes [2]string // negative and positive
	wanted  int       // the index of the class that rows move toward
	moves   []bool    // for each coordinate
	sources []int     // for each feature, the column that it comes from
}

func (p *Problem) readStrategic(top tomlfile.Section) error {
	s := top.Table(string(Strategic), "data", "label", "positive", "features", "categorical", "strategic",
		"sensitivity", "response", "wanted", "ridge", "penalize_intercept", "max_negatives")
	s.Require("data", "label", "features", "strategic", "sensitivity", "ridge")
	selected := readSelection(s)
	strategic := readSubset(s, "strategic", selected.features)
	response := strings.ToLower(s.Text("response"))
	s.Check(!s.Has("response") || response == "rejected" || response == "uniform", "response", `is %.40q, but must be "rejected" or "uniform"`, response)
	p.response.uniform, p.Sensitivity = response == "uniform", readNonnegative(s, "sensitivity")
	p.Loss = sim.Logistic{Ridge: readNonnegative(s, "ridge"), FreeIntercept: !s.Bool("penalize_intercept", false)}
	if s.Err() != nil {
		return s.Err()
	}

	data, examples, err := loadDataset(selected)
	if errors.Is(err, fs.ErrNotExist) {
		return s.Errorf("data", "%w", err)
	} else if err != nil {
		return err
	}
	r := &p.response
	p.Data, r.classes, r.moves = data, examples.classes, make([]bool, len(examples.columns)+1)
	r.sources = examples.columns
	for i, column := range r.sources {
		r.moves[i] = strategic[column]
	}
	for i, name := range selected.features {
		if strategic[i] {
			r.columns = append(r.columns, name)
		}
	}
	if s.Has("wanted") {
		wanted := s.Text("wanted")
		r.wanted = slices.IndexFunc(r.classes[:], func(class string) bool { return sameLabel(class, wanted) })
		if s.Check(r.wanted >= 0, "wanted", "is %.40q, but the classes are %.40q and %.40q", wanted, r.classes[0], r.classes[1]); s.Err() != nil {
			return s.Err()
		}
	}
	rows, err := sim.NewStrategic(examples.features, examples.labels, p.shift())
	if err != nil {
		return err
	}
	if p.Map = rows; !r.uniform {
		p.Map = rows.ByScore(1 - r.wanted)
	}
	return nil
}

// readSubset says which of the features a key lists.
func readSubset(s tomlfile.Section, key string, features []string) []bool {
	chosen := make([]bool, len(features))
	for _, name := range s.Texts(key) {
		i := slices.Index(features, name)
		if i < 0 {
			i = slices.IndexFunc(features, func(feature string) bool { return strings.EqualFold(feature, name) })
		}
		if i < 0 {
			s.Check(false, key, "%q is not among the features%s", name, text.Suggest(name, features))
			break
		}
		chosen[i] = true
	}
	return chosen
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
	selected.categorical = readSubset(s, "categorical", selected.features)
	s.Check(selected.maxNegatives > 0, "max_negatives", "must be at least 1, but is %d", selected.maxNegatives)
	return selected
}

// shift returns how far the rows of a strategic problem move against each of the
// deployed weights, for each unit of it.
func (p *Problem) shift() []float64 {
	shift := make([]float64, len(p.response.moves))
	for i, moves := range p.response.moves {
		if moves {
			shift[i] = p.Sensitivity * float64(1-2*p.response.wanted)
		}
	}
	return shift
}

// describeLoop says in a sentence who moves, toward which class, and what the
// trainer penalizes.
func (p *Problem) describeLoop() string {
	r := p.response
	moving := fmt.Sprintf("Rows change %s to be classed %q, ", text.List(r.columns), r.classes[r.wanted])
	switch {
	case r.columns == nil:
		moving = "No row moves"
	case r.uniform:
		moving += "all by the same amount"
	default:
		moving += fmt.Sprintf("each in proportion to its predicted chance of %q", r.classes[1-r.wanted])
	}
	penalty, _ := p.Penalty()
	loss, _ := p.Loss.(sim.Logistic)
	penalized := "the weights, but not the intercept"
	switch {
	case penalty.L1+penalty.Ridge > 0, loss.Ridge > 0 && !loss.FreeIntercept:
		penalized = "the weights and the intercept"
	case loss.Ridge == 0:
		penalized = "nothing"
	}
	return moving + "; the trainer penalizes " + penalized + "."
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
