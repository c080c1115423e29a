package problem

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

const examplePrefix = "example:"

//go:embed builtin/*.toml
var builtin embed.FS

// Examples returns the names under which [Load] knows the built-in problems,
// such as "example:bernoulli".
func Examples() []string {
	files, _ := fs.ReadDir(builtin, "builtin") // the compiler has checked that it exists
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = examplePrefix + strings.TrimSuffix(file.Name(), ".toml")
	}
	return names
}

func loadExample(name string) (*Problem, error) {
	source, err := builtin.ReadFile("builtin/" + strings.ToLower(name) + ".toml")
	if err != nil {
		return nil, fmt.Errorf("there is no %s%s; the examples are %s", examplePrefix, name, strings.Join(Examples(), ", "))
	}
	return Parse(examplePrefix+name, source)
}
