package outdir

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// The fixed names in an output folder.
const (
	Result  = "result.json"
	Page    = "report.html"
	Summary = "summary.md"
	JUnit   = "junit.xml"

	// previous holds the earlier run's result until this run has stored its own.
	previous = "previous-result.json"
	lock     = ".loopcheck-lock"
)

// A Folder is where one run leaves its result. It never replaces an input of
// the run, and runs that share a folder take turns to write their files.
type Folder struct {
	Dir string

	names  []string
	inputs []string
	unlock func() // nil until the folder is held
}

// NewFolder describes a folder that will get a result, a page, a summary and
// the other named files. It touches nothing.
func NewFolder(dir string, names ...string) *Folder {
	return &Folder{Dir: dir, names: append(names, Result, Page, Summary, previous)}
}

// Protect names files that the run reads, and reports one that it would replace.
func (f *Folder) Protect(inputs ...string) error {
	f.inputs = append(f.inputs, inputs...)
	for _, name := range f.names {
		if err := f.replaceable(name); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) replaceable(name string) error {
	path := filepath.Join(f.Dir, name)
	existing, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // nothing there can be lost
	}
	if existing.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	}
	for _, input := range f.inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("will not replace %s, which this run reads: choose another place for the output", path)
		}
	}
	return nil
}

// Open begins a run. It checks that the folder can be written, so that a long
// run fails before its work, and withdraws the earlier run's verdict, so that
// none is left standing if this run fails or is killed.
func (f *Folder) Open() error {
	if err := probe(f.Dir); err != nil {
		return cannotWrite(f.Dir, err)
	}
	if len(f.verdicts()) == 0 {
		return nil
	}
	defer f.release()
	return f.Hold()
}

// probe tries to make a file in dir or, so that a run that fails leaves no empty
// folder, in the nearest one above it that exists.
func probe(dir string) error {
	draft, err := os.CreateTemp(dir, ".draft-")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return probe(parent)
	}
	if err != nil {
		return err
	}
	return cmp.Or(draft.Close(), os.Remove(draft.Name()))
}

// Hold keeps other runs out until Close, and withdraws what they have left.
func (f *Folder) Hold() error {
	if f.unlock != nil {
		return nil
	}
	if err := os.MkdirAll(f.Dir, 0o777); err != nil {
		return cannotWrite(f.Dir, err)
	}
	var err error
	if f.unlock, err = lockedfile.MutexAt(filepath.Join(f.Dir, lock)).Lock(); err != nil {
		f.unlock = func() {} // some cluster file systems have no locks, and the result matters more
	}
	for _, path := range f.verdicts() {
		if filepath.Base(path) == Result {
			err = os.Rename(path, filepath.Join(f.Dir, previous))
		} else {
			err = os.Remove(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return cannotWrite(path, err)
		}
	}
	return nil
}

// verdicts returns the paths of the files, now in the folder, that state an outcome.
func (f *Folder) verdicts() (paths []string) {
	for _, name := range []string{Page, Summary, JUnit, Result} {
		path := filepath.Join(f.Dir, name)
		if _, err := os.Lstat(path); err == nil && slices.Contains(f.names, name) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Write holds the folder, and writes a file in it as the function [Write] does.
// Once the folder is held, several goroutines may write at once.
func (f *Folder) Write(name string, fill func(io.Writer) error) (string, error) {
	if err := f.replaceable(name); err != nil {
		return "", err
	}
	if err := f.Hold(); err != nil {
		return "", err
	}
	return Write(f.Dir, name, fill)
}

// Close ends the run's turn. It drops the earlier result if there is a new one.
func (f *Folder) Close() {
	if _, err := os.Stat(filepath.Join(f.Dir, Result)); err == nil && f.unlock != nil {
		_ = os.Remove(filepath.Join(f.Dir, previous)) // there may be none
	}
	f.release()
}

func (f *Folder) release() {
	if f.unlock != nil {
		f.unlock()
		f.unlock = nil
	}
}
