package conjecture

// The tests state most conjectures as values.
type Definition = definition

var New = compile

const (
	MaxParameters  = maxParameters
	MaxComparisons = maxComparisons
)
