package regions

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/symbolic"
	"github.com/loopcheck/loopcheck/theory"
)

// wells is a flow with several attractors. It is Speed times a field of order
// one in the coordinates u = x/Scale − Shift, on the domain −Below ≤ u ≤ Above.
type wells struct {
	Line  []crossing `json:"line,omitempty"`  // from left to right, alternately attracting and repelling
	Space []axis     `json:"space,omitempty"` // two or more coordinates, in place of a line

	Scales []float64 `json:"scales"` // one for each coordinate
	Shift  float64   `json:"shift"`
	Speed  float64   `json:"speed"`
	Below  float64   `json:"below"`
	Above  float64   `json:"above"`
	Effort float64   `json:"effort"` // of the certifier, which must be sound at any
}

// A crossing is a place where the field on the line changes sign. The field is
// the product of a factor for each.
type crossing struct {
	Gap   float64 `json:"gap"` // from the one before, or for the first, from u = −1
	Shape string  `json:"shape"`
}

// shapes are the factors, as formulas with the sign of their argument.
var shapes = map[string]string{
	"linear": "%[1]s",
	"steep":  "tanh(50*%[1]s)",
	"wavy":   "(%[1]s + sin(9*%[1]s)/10)",
	"kink":   "(%[1]s + abs(%[1]s)/2)",
	"pieces": "(%[1]s < 0 ? %[1]s : expm1(%[1]s))",
	"flat":   "%[1]s^3",
	"jump":   "sign(%[1]s)",
	"pole":   "(1/%[1]s)",
}

// An axis gives one component of a field in space, with v the next coordinate:
//
//	u′ = Gain·tanh u − u + Bias + Coupling·v + Product·uv + Kink·|v| + Cubic·u³.
type axis struct {
	Gain     float64 `json:"gain"`
	Bias     float64 `json:"bias"`
	Coupling float64 `json:"coupling"`
	Product  float64 `json:"product"`
	Kink     float64 `json:"kink"`
	Cubic    float64 `json:"cubic"`
}

func drawWells(d *check.Draw) wells {
	// A case in space costs as much as dozens on the line.
	dim := check.Pick(d, "dimension", append(slices.Repeat([]int{1}, 94), 2, 2, 2, 2, 2, 3)...)
	w := wells{Shift: d.Range("shift", -20, 20), Speed: d.Log("speed", 1e-4, 1e4), Effort: 1}
	for range dim {
		w.Scales = append(w.Scales, d.Log("scale", 1e-3, 1e3))
	}
	if dim == 1 {
		w.Below, w.Above = d.Range("below", 1, 2), d.Range("above", 0, 3)
		for range d.Int("crossings", 2, 4) {
			shape := check.Pick(d, "shape", "linear", "linear", "steep", "wavy", "kink", "pieces", "flat", "jump", "pole")
			w.Line = append(w.Line, crossing{d.Log("gap", 1e-3, 1), shape})
		}
		return w
	}
	w.Below, w.Above, w.Effort = d.Range("below", 2.5, 5), d.Range("above", 2.5, 5), d.Log("effort", 0.004, 0.02)
	if dim > 2 {
		w.Effort /= 4
	}
	for range dim {
		a := axis{Gain: d.Range("gain", 0, 2.5), Bias: d.Range("bias", -0.3, 0.3), Coupling: d.Range("coupling", -1, 1)}
		switch check.Pick(d, "term", "none", "product", "kink", "cubic") {
		case "product":
			a.Product = d.Range("product", -0.5, 0.5)
		case "kink":
			a.Kink = d.Range("kink", -0.5, 0.5)
		case "cubic":
			a.Cubic = d.Range("cubic", -0.2, 0.1)
		}
		w.Space = append(w.Space, a)
	}
	return w
}

func (w wells) validate() error {
	dim := len(w.Scales)
	err := cmp.Or(
		theory.Require(dim == 1 && len(w.Line) > 0 && w.Space == nil || dim > 1 && dim <= 4 && len(w.Space) == dim && w.Line == nil,
			"a line with one scale, or two to four axes with one each"),
		theory.Require(dim > 0 && slices.Min(w.Scales) > 0 && w.Speed > 0, "positive scales and speed"),
		theory.Require(w.Below+w.Above > 0, "-below < above"),
		theory.Require(0 < w.Effort && w.Effort <= 10, "0 < effort <= 10", theory.Is("effort", w.Effort)),
	)
	for _, c := range w.Line {
		err = cmp.Or(err, theory.Require(c.Gap > 0 && shapes[c.Shape] != "", "positive gaps and known shapes"))
	}
	return err
}

// place returns the i-th coordinate of x for that of u.
func (w wells) place(i int, u float64) float64 { return (u + w.Shift) * w.Scales[i] }

// crossings returns the values of u at which the field on the line changes sign.
func (w wells) crossings() []float64 {
	places, u := make([]float64, len(w.Line)), -1.0
	for i, c := range w.Line {
		u += c.Gap
		places[i] = u
	}
	return places
}

// definition writes the risk −⟨x, f(y)⟩, whose RGD flow is x′ = f(x).
func (w wells) definition() (d symbolic.Definition) {
	u := func(i int) string {
		i %= len(w.Scales)
		return fmt.Sprintf("(y%d/%v - (%v))", i+1, w.Scales[i], w.Shift)
	}
	var fields, terms []string
	if w.Line != nil {
		factors := []string{fmt.Sprint(math.Pow(-1, float64(len(w.Line))))} // positive left of the first crossing
		for i, at := range w.crossings() {
			factors = append(factors, fmt.Sprintf(shapes[w.Line[i].Shape], fmt.Sprintf("(%s - (%v))", u(0), at)))
		}
		fields = append(fields, strings.Join(factors, "*"))
	}
	for i, a := range w.Space {
		summands := []string{fmt.Sprintf("%v - %s", a.Bias, u(i))}
		forms := []string{"tanh" + u(i), u(i + 1), u(i) + "*" + u(i+1), "abs" + u(i+1), u(i) + "^3"}
		for k, coefficient := range []float64{a.Gain, a.Coupling, a.Product, a.Kink, a.Cubic} {
			if coefficient != 0 {
				summands = append(summands, fmt.Sprintf("(%v)*%s", coefficient, forms[k]))
			}
		}
		fields = append(fields, strings.Join(summands, " + "))
	}
	for i, field := range fields {
		terms = append(terms, fmt.Sprintf("-x%d*%v*(%s)", i+1, w.Speed*w.Scales[i], field))
		d.Domain = append(d.Domain, [2]float64{w.place(i, -w.Below), w.place(i, w.Above)})
	}
	d.Risk = strings.Join(terms, " ")
	return d
}
