package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/gate"
	"github.com/loopcheck/loopcheck/internal/outdir"
)

const (
	// benchmarkFile is where a night's folder holds the output of go test -bench.
	benchmarkFile = "bench.txt"
	mostNights    = 90
)

// LoadNight reads what a run left in a folder: its result, and bench.txt.
// Either may be absent.
func LoadNight(dir string) (night Night, err error) {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return !errors.Is(err, fs.ErrNotExist)
	}
	night.Label = filepath.Base(dir)
	if has(outdir.Result) {
		if night.Result, err = check.LoadResult(dir); err != nil {
			return Night{}, err
		}
	}
	if has(benchmarkFile) {
		night.Benchmarks, err = gate.ReadFile(filepath.Join(dir, benchmarkFile))
	}
	return night, err
}

// LoadNights reads the subfolders of history that hold a run, in order of name
// and at most the last 90. It leaves out the folder tonight.
func LoadNights(history, tonight string) ([]Night, error) {
	entries, err := os.ReadDir(history)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(filepath.Clean(tonight)) == filepath.Clean(history) {
		return nil, nil // tonight is the first, and will make the folder
	} else if err != nil {
		return nil, fmt.Errorf("history: %w", err)
	}
	current, _ := os.Stat(tonight) // if it does not exist, it is no entry either
	var nights []Night
	for i := len(entries) - 1; i >= 0 && len(nights) < mostNights; i-- {
		dir := filepath.Join(history, entries[i].Name())
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || os.SameFile(info, current) {
			continue
		}
		night, err := LoadNight(dir)
		if err != nil {
			return nil, err
		}
		if night.Result != nil || night.Benchmarks != nil {
			nights = slices.Insert(nights, 0, night)
		}
	}
	return nights, nil
}
