// Loopcheck attacks convergence bounds for learning with decision-dependent
// distributions, and tells whether and from where a retraining loop converges.
//
// Run loopcheck --help for its commands.
package main

import "github.com/loopcheck/loopcheck/cli"

func main() { cli.Main() }
