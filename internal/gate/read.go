package gate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/text"
)

const maxFileSize = 64 * text.MiB

// A File holds the measurements in the output of go test -bench.
type File struct {
	Path   string
	Series []Series // in order of first appearance
	units  benchfmt.UnitMetadataMap
	failed string // the place and text of the first failure that go test reported
}

// A Series is every run of one benchmark in one unit.
type Series struct {
	Package string
	Name    string // without "Benchmark", with any GOMAXPROCS suffix
	Unit    string // in base units: "sec/op", not "ns/op"
	CPU     string
	Values  []float64 // the finite ones
	flaw    string    // the place of the first that is not
}

// ReadFile reads a benchmark file. A malformed result line is an error, and so
// is a file with no results.
func ReadFile(path string) (*File, error) {
	content, err := text.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parse(path, content)
}

// A line such as "Benchmarking the cache" is prose, although the reader takes it
// for a malformed result. With a count and a number, any name is a result's.
var (
	prose   = regexp.MustCompile(`(?m)^Benchmark[\p{Ll}:].*$`)
	counted = regexp.MustCompile(`^\S+\s+\d+\s+([-+.\d]|(?i:nan|inf)\b)`)
)

func dropProse(line []byte) []byte {
	if counted.Match(line) {
		return line
	}
	return nil
}

// failure matches what go test prints for a test, a benchmark or a package that failed.
var failure = regexp.MustCompile(`(?m)^(--- FAIL: |FAIL\t).{0,200}`)

func parse(path string, content []byte) (*File, error) {
	file := &File{Path: path}
	if at := failure.FindIndex(content); at != nil {
		line := 1 + bytes.Count(content[:at[0]], []byte("\n"))
		file.failed = fmt.Sprintf("%s:%d: go test failed: %s", path, line, bytes.Join(bytes.Fields(content[at[0]:at[1]]), []byte(" ")))
	}
	index := map[key]int{}
	reader := benchfmt.NewReader(bytes.NewReader(prose.ReplaceAllFunc(content, dropProse)), path)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return nil, fmt.Errorf("%w (did the benchmark fail, or print to standard output?)", record)
		case *benchfmt.Result:
			file.add(record, index)
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	if len(file.Series) == 0 {
		return nil, errors.New(cmp.Or(file.failed, path+": no benchmark results; it should hold the output of go test -bench, without -json"))
	}
	file.units = reader.Units()
	return file, nil
}

type key struct{ pkg, name, unit string }

func (f *File) add(result *benchfmt.Result, index map[key]int) {
	config := func(key string) string { return strings.TrimSpace(result.GetConfig(key)) }
	for _, v := range result.Values {
		_, unit := benchunit.Tidy(1, v.Unit) // the reader leaves the unit of a zero as it was
		k := key{config("pkg"), result.Name.String(), unit}
		i, seen := index[k]
		if !seen {
			i, index[k] = len(f.Series), len(f.Series)
			f.Series = append(f.Series, Series{Package: k.pkg, Name: k.name, Unit: unit, CPU: config("cpu")})
		}
		s := &f.Series[i]
		if numeric.Finite(v.Value) {
			s.Values = append(s.Values, v.Value)
		} else if s.flaw == "" {
			_, line := result.Pos()
			s.flaw = fmt.Sprintf("%s:%d: Benchmark%s measured %v %s", f.Path, line, result.Name, v.Value, v.Unit)
		}
	}
}

// Exact reports whether values in the unit are deterministic counts: those
// declared by a line "Unit NAME assume=exact", and samples and deployments
// unless they are declared otherwise.
func (f *File) Exact(unit string) bool {
	if declared := f.units.Get(unit, "assume"); declared != nil {
		return declared.Value == "exact"
	}
	return slices.Contains([]string{"samples", "deployments"}, strings.TrimSuffix(unit, "/op"))
}

// Timing reports whether the unit is a time or a speed.
func Timing(unit string) bool { return isDuration(unit) || isRate(unit) }

func isDuration(unit string) bool {
	numerator, _, _ := strings.Cut(unit, "/")
	return slices.Contains([]string{"sec", "s", "ms", "us", "µs", "μs", "ns"}, numerator[strings.LastIndex(numerator, "-")+1:])
}

func isRate(unit string) bool {
	return strings.HasSuffix(unit, "/s") || strings.HasSuffix(unit, "/sec")
}
