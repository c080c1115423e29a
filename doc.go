// Package loopcheck verifies and benchmarks learning with decision-dependent
// distributions, where the data responds to the decision that is deployed.
//
// Most of it needs no Go: the command in cmd/loopcheck reads methods, claims and
// problems from small TOML files. This package holds no code. From Go, start
// with the package for what you came to do.
//
// To test a bound of your own, state it as a [check.Claim]. Run it under go test
// with [checktest.Run], or give it the whole command with [cli.Main].
// [gen.Space] draws problems that meet the usual hypotheses. The folder
// examples/ownclaim is a complete program to copy.
//
// To run a method, describe the problem as a [sim.Problem] and call
// [sim.Simulate]. On a quadratic problem, [exact.Simulate] gives the expected
// errors with no sampling. examples/ownmethod holds a new method to a bound.
//
// To evaluate a published bound or schedule, call the functions of [theory].
// [props.All] lists the built-in claims, which attack them.
//
// To count the samples that a method needs, use a [bench.Workload] in a Go
// benchmark. To plot or report a run of claims, use [reports.WorstCase] and
// [reports.Verify].
//
// [check.Claim]: https://pkg.go.dev/github.com/loopcheck/loopcheck/check#Claim
// [checktest.Run]: https://pkg.go.dev/github.com/loopcheck/loopcheck/check/checktest#Run
// [cli.Main]: https://pkg.go.dev/github.com/loopcheck/loopcheck/cli#Main
// [gen.Space]: https://pkg.go.dev/github.com/loopcheck/loopcheck/props/gen#Space
// [sim.Problem]: https://pkg.go.dev/github.com/loopcheck/loopcheck/sim#Problem
// [sim.Simulate]: https://pkg.go.dev/github.com/loopcheck/loopcheck/sim#Simulate
// [exact.Simulate]: https://pkg.go.dev/github.com/loopcheck/loopcheck/sim/exact#Simulate
// [theory]: https://pkg.go.dev/github.com/loopcheck/loopcheck/theory
// [props.All]: https://pkg.go.dev/github.com/loopcheck/loopcheck/props#All
// [bench.Workload]: https://pkg.go.dev/github.com/loopcheck/loopcheck/bench#Workload
// [reports.WorstCase]: https://pkg.go.dev/github.com/loopcheck/loopcheck/reports#WorstCase
// [reports.Verify]: https://pkg.go.dev/github.com/loopcheck/loopcheck/reports#Verify
package loopcheck
