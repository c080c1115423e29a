// Package formula parses, differentiates and evaluates typed mathematics.
//
// [Parse] turns text into an [Expr], an immutable graph of operations.
// [Expr.Derivative] and [Expr.Substitute] make new graphs that share the old
// one's nodes, so a derivative is at most a few times the size of its
// function. [Compile] flattens graphs into a [Program], which an [Evaluator]
// runs at a point or over a block of points.
//
// # Soundness
//
// A Program can also be run over intervals, to prove something about the
// formula as typed. Three rules make that possible.
//
//   - Simplification never rounds and never widens a domain: 0.1 + 0.2, x/x
//     and 0*log(x) all stay as they are.
//   - A constant that a float64 cannot hold, such as 0.1, is marked inexact.
//   - Where a function may jump, its derivative has a [Jump] term. So wherever
//     a function and its derivative both have finite enclosures over a box,
//     the mean value inequality holds there.
//
// A derivative may be defined where its function is not, as 1/x is for log(x).
package formula
