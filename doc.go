// Package loopcheck verifies and benchmarks learning with decision-dependent
// distributions, where the data responds to the decision that is deployed.
//
// Most of it needs no Go: the command in cmd/loopcheck reads methods, claims and
// problems from small TOML files. Only the command proves rates, analyzes loops,
// fits logs and audits traces; give it --json to read its answers from a program.
//
// This package holds no code. From Go, start with the package for what you came
// to do. docs/architecture.md shows how they fit together.
//
// To test a bound of your own, state it as a [check.Claim]. Run it under go test
// with [checktest.Run], or give it the whole command with [cli.Main].
// [gen.Space] draws problems that meet the usual hypotheses. The folder
// examples/ownclaim is a complete program to copy. [conjecture.Load] reads a
// claim file.
//
// To run a method, describe the problem as a [sim.Problem] and call
// [sim.Simulate]. On a quadratic problem, [exact.Simulate] gives the expected
// errors with no sampling. examples/ownmethod holds a new method to a bound.
// [problem.Load] reads a problem file, and [basin.Analyze] proves which starts
// lead to which outcome.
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
// [conjecture.Load]: https://pkg.go.dev/github.com/loopcheck/loopcheck/conjecture#Load
// [sim.Problem]: https://pkg.go.dev/github.com/loopcheck/loopcheck/sim#Problem
// [sim.Simulate]: https://pkg.go.dev/github.com/loopcheck/loopcheck/sim#Simulate
// [exact.Simulate]: https://pkg.go.dev/github.com/loopcheck/loopcheck/sim/exact#Simulate
// [problem.Load]: https://pkg.go.dev/github.com/loopcheck/loopcheck/problem#Load
// [basin.Analyze]: https://pkg.go.dev/github.com/loopcheck/loopcheck/basin#Analyze
// [theory]: https://pkg.go.dev/github.com/loopcheck/loopcheck/theory
// [props.All]: https://pkg.go.dev/github.com/loopcheck/loopcheck/props#All
// [bench.Workload]: https://pkg.go.dev/github.com/loopcheck/loopcheck/bench#Workload
// [reports.WorstCase]: https://pkg.go.dev/github.com/loopcheck/loopcheck/reports#WorstCase
// [reports.Verify]: https://pkg.go.dev/github.com/loopcheck/loopcheck/reports#Verify
package loopcheck
