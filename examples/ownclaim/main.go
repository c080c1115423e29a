// Ownclaim is a loopcheck command whose catalog is one claim of its own.
package main

import "github.com/loopcheck/loopcheck/cli"

func main() { cli.Main(nearOptimum) }
