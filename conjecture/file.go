package conjecture

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/tomlfile"
)

var claimTables = []string{"claim", "method", "regularizer"}

// Load reads a claim file.
func Load(path string) (*Conjecture, error) {
	top, err := tomlfile.Read(path, claimTables...)
	if err != nil {
		return nil, err
	}
	return readClaim(top, false)
}

// Parse reads a claim file from UTF-8 text. The path names it in errors, and a
// method file is found relative to it.
func Parse(path, source string) (*Conjecture, error) { return parse(path, source, false) }

// Restore reads the claim file that a counterexample carries. The name stands
// for it in errors.
func Restore(name string, stored check.Counterexample) (*Conjecture, error) {
	return parse(name, stored.Definition, true)
}

func parse(path, source string, stored bool) (*Conjecture, error) {
	top, err := tomlfile.Parse(path, []byte(source), claimTables...)
	if err != nil {
		return nil, err
	}
	return readClaim(top, stored)
}

func readClaim(top tomlfile.Section, stored bool) (*Conjecture, error) {
	top.Require("claim")
	top.Check(!top.Has("regularizer"), "regularizer",
		`a claim lists the terms to search in [claim], as in regularizers = ["ridge"], and restricts their sizes in assume`)
	s := top.Table("claim", "id", "title", "family", "method", "schedule", "batch", "inner_steps", "average", "regularizers", "parameters", "assume", "bound")
	s.Require("id", "bound")
	d := definition{
		ID: s.Text("id"), Title: s.Text("title"), Family: s.Text("family"), Method: s.Text("method"),
		Schedule: s.Text("schedule"), Batch: s.Text("batch"), InnerSteps: s.Text("inner_steps"), Average: strings.ToLower(s.Text("average")),
		Regularizers: s.Texts("regularizers"), Parameters: map[string][2]float64{},
		Assume: s.Texts("assume"), Bound: s.Text("bound"), Text: top.Source(), Stored: stored,
	}
	s.Check(slices.Contains([]string{"", "false", theoryAverage, plainMean}, d.Average), "average", `expected true, false or "mean"`)
	if d.Average == "false" {
		d.Average = ""
	}
	parameters := s.Table("parameters")
	for _, name := range parameters.Keys() {
		ends := parameters.Vector(name)
		parameters.Check(len(ends) == 1 || len(ends) == 2, name, "expected a number, or a range such as [0, 1]")
		if len(ends) > 0 {
			d.Parameters[name] = [2]float64{ends[0], ends[len(ends)-1]}
		}
	}
	s.Check(stored || !s.Has("method") || !top.Has("method"), "method", "the file also has a [method] table; keep one of the two")
	if s.Err() != nil {
		return nil, s.Err()
	}
	if err := d.readMethod(top, s); err != nil {
		return nil, err
	}
	c, err := compile(d)
	if fault, ok := errors.AsType[*fieldError](err); ok {
		if name, ok := strings.CutPrefix(fault.field, "parameters."); ok {
			return nil, parameters.Errorf(name, "%w", fault.err)
		}
		return nil, s.Errorf(fault.field, "%w", fault.err)
	}
	return c, err
}

// readMethod compiles the file's [method] table, or the method file that it names.
func (d *definition) readMethod(top, claim tomlfile.Section) (err error) {
	if top.Has("method") {
		d.Form, err = d.readForm(top)
		return err
	}
	if !strings.ContainsAny(d.Method, `./\`) {
		return nil
	}
	claim.Check(!d.Stored, "method", "a counterexample must carry its method as a [method] table")
	if claim.Err() != nil {
		return claim.Err()
	}
	path := strings.ReplaceAll(d.Method, `\`, "/") // one typed on Windows should open anywhere
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(top.Path()), path)
	}
	file, err := tomlfile.Read(path, "method")
	if err != nil {
		return claim.Errorf("method", "%w", err)
	}
	if d.Form, err = d.readForm(file); err == nil {
		d.Text += "\n\n" + d.Form.String()
	}
	return err
}

// readForm offers a method T and the claim's parameters, unless it has its own of those names.
func (d *definition) readForm(file tomlfile.Section) (*linear.Form, error) {
	table := file.Table("method")
	own := slices.Concat(table.Table("parameters").Keys(), table.Table("state").Keys(), linear.Constants, []string{step, "eta"})
	offered := slices.Compact(slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(d.Parameters)), horizon))))
	return linear.Read(file, slices.DeleteFunc(offered, func(name string) bool { return slices.Contains(own, name) })...)
}
