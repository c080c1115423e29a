package check

// Info says what a claim states and what stands behind it.
//
// Formulas are Unicode text in which _ and ^ start a subscript or superscript
// of one character or one {group}: "|x_t − x̄| ≤ ρ^t |x_0 − x̄|".
type Info struct {
	ID         string   `json:"id"`
	Title      string   `json:"title,omitempty"`      // one plain phrase: "retraining nears the equilibrium geometrically"
	Statement  string   `json:"statement,omitempty"`  // the conclusion, one formula a line
	Hypotheses []string `json:"hypotheses,omitempty"` // one condition each
	Source     string   `json:"source,omitempty"`     // authors and theorem
	Note       string   `json:"note,omitempty"`       // prose: how it is checked; if it is false, the first sentence says why
	Origin     Origin   `json:"origin,omitempty"`
	Evidence   Evidence `json:"evidence"`

	// False marks a statement that the search is expected to refute.
	False bool `json:"expected_false,omitempty"`
	// CorrectedBy is the id of the claim that holds in a false one's place.
	CorrectedBy string `json:"corrected_by,omitempty"`

	// Tight names the bounds that some instance nearly attains. Each gets a
	// planted fault: the same bound made 10% stronger.
	Tight []string `json:"tight,omitempty"`

	// Definition is the text that a claim read from a file was built from. Its
	// counterexamples carry it, so that they replay without the file.
	Definition string `json:"definition,omitempty"`
}

// Origin says whose statement, and whose constants, a claim checks.
type Origin string

// The origins of a claim. A user's own claim may leave it empty.
const (
	Printed     Origin = "printed"     // as a source prints it
	Corrected   Origin = "corrected"   // a source's statement, amended by loopcheck
	Derived     Origin = "derived"     // loopcheck's own, and not refereed
	Conjectured Origin = "conjectured" // a user's
)

// Evidence says how the two sides of a claim's comparisons are obtained.
type Evidence string

// The kinds of evidence, from strongest to weakest.
const (
	Exact   Evidence = "exact"   // closed form, moment recursion or finite sum
	Numeric Evidence = "numeric" // an integrator or iterative solver
	Sampled Evidence = "sampled" // a betting test, within [FalseAlarmRate]
)

// Tolerance returns the relative error allowed to a comparison.
func (e Evidence) Tolerance() float64 {
	if e == Exact {
		return 1e-9
	}
	return 1e-6
}

// FaultKind says what a planted fault breaks.
type FaultKind string

// The kinds of fault.
const (
	BoundFault     FaultKind = "bound"
	AlgorithmFault FaultKind = "algorithm"
	SamplerFault   FaultKind = "sampler"
)

// FaultInfo describes a planted fault.
type FaultInfo struct {
	ID    string    `json:"id"` // the claim's id, a colon and the fault's name
	Claim string    `json:"claim"`
	Kind  FaultKind `json:"kind"`
	Title string    `json:"title"`
}
