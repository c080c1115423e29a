package linear

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/tomlfile"
)

// Load reads a method file.
func Load(path string) (*Form, error) {
	top, err := tomlfile.Read(path, "method")
	if err != nil {
		return nil, err
	}
	return Read(top)
}

// Read compiles the [method] table of a file. Its formulas may also use the
// further names. An error gives the line and column of the mistake.
func Read(top tomlfile.Section, further ...string) (*Form, error) {
	top.Require("method")
	table := top.Table("method", "name", "state", "update", "output", "parameters")
	table.Require("state", "update")
	sections := map[string]tomlfile.Section{"state": table.Table("state"), "parameters": table.Table("parameters")}
	d := Definition{
		Name: cmp.Or(table.Text("name"), "my-method"), Output: table.Text("output"),
		State: texts(sections["state"]), Parameters: texts(sections["parameters"]),
	}
	for line := range strings.Lines(strings.Join(table.Texts("update"), "\n")) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line != "" {
			d.Update = append(d.Update, line)
		}
	}
	if err := top.Err(); err != nil {
		return nil, err
	}
	form, err := d.Compile(further...)
	wrong, ok := errors.AsType[*Error](err)
	if !ok {
		return form, err
	}
	key := wrong.Key
	if section, inner, nested := strings.Cut(key, "."); nested {
		table, key = sections[section], inner
	}
	if at, ok := errors.AsType[*formula.Error](wrong.Err); ok {
		return nil, table.ErrorWithin(key, at.Text, at.Column, at)
	}
	return nil, table.Errorf(key, "%w", wrong.Err)
}

func texts(table tomlfile.Section) map[string]string {
	values := map[string]string{}
	for _, key := range table.Keys() {
		values[key] = table.Text(key)
	}
	return values
}

// String returns the text of the method's file.
func (d Definition) String() string {
	table := func(values map[string]string) string {
		var entries []string
		for _, name := range slices.Sorted(maps.Keys(values)) {
			entries = append(entries, name+" = "+strconv.Quote(values[name]))
		}
		return "{ " + strings.Join(entries, ", ") + " }"
	}
	var file strings.Builder
	fmt.Fprintf(&file, "[method]\nname       = %q\nstate      = %s\nupdate     = [\n", d.Name, table(d.State))
	for _, line := range d.Update {
		fmt.Fprintf(&file, "  %q,\n", line)
	}
	fmt.Fprintf(&file, "]\noutput     = %q\n", cmp.Or(d.Output, "x"))
	if len(d.Parameters) > 0 {
		fmt.Fprintf(&file, "parameters = %s\n", table(d.Parameters))
	}
	return file.String()
}
