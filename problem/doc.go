// Package problem reads the files that users bring into values: problems,
// data sets and traces. The formats are defined in docs/formats.md.
//
// Every error names the file, the place in it and the cause.
package problem
