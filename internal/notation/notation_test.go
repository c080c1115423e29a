package notation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":               "",
		"x_t":            "x[t]",
		"x_{t+1} − x":    "x[t+1] − x",
		"ρ^t d_0":        "ρ<t> d[0]",
		"c_3^2":          "c[3]<2>",
		"e^(−(a+b)t)/2":  "e<−(a+b)t>/2",
		"10^-3.5.":       "10<-3.5>.",
		"x^* and x^+":    "x<*> and x<+>",
		"f_x̄(x)":        "f[x̄](x)",
		"prox_{ηr}":      "prox[ηr]",
		"min_y":          "min[y]",
		"x_avg":          "x[avg]",
		"dist2_0":        "dist2[0]",
		"gamma_beta":     "gamma_beta",
		"_x":             "_x",
		"x_":             "x_",
		"x^ 2":           "x^ 2",
		"x_{unclosed":    "x_{unclosed",
		"x_{}":           "x_{}",
		"<script> ]]> |": "<script> ]]> |",
	} {
		var got strings.Builder
		for _, span := range Parse(text) {
			brackets := map[Level][2]string{Subscript: {"[", "]"}, Superscript: {"<", ">"}}[span.Level]
			got.WriteString(brackets[0] + span.Text + brackets[1])
		}
		assert.Equal(t, want, got.String(), text)
	}
}
