// Package reports presents loopcheck's results to people and to CI systems.
//
// Each kind of result has a function that builds a [Document]. [Verify] gives
// the report of a run of claims, and [WorstCase] the plot of one claim.
package reports

import "github.com/loopcheck/loopcheck/internal/doc"

// A Document is a report. Its methods WriteText, WriteMarkdown and WriteHTML
// write it for a terminal, for a CI run's page and as a self-contained page.
type Document = doc.Document

// A Command is a program and its arguments, such as Command{"go", "run", "."}.
type Command = doc.Command

// TextOptions are the color and the width of terminal text.
type TextOptions = doc.TextOptions
