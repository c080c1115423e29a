package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/prove"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/reports"
)

type replayCommand struct {
	File    string `arg:"" name:"counterexample" help:"A file that verify saved. Its numbers may be edited. Or a certificate from prove."`
	Claim   string `placeholder:"FILE" help:"Judge it by this claim file, in place of the conjecture stored with it."`
	Problem string `placeholder:"FILE" help:"Write a conjecture's counterexample as a problem file for simulate."`
	jsonFlag
}

func (*replayCommand) Help() string {
	return "Exits 1 while the instance still fails, and 0 once it passes. For a certificate, exits 1 unless it is valid."
}

func (c *replayCommand) Run(s *session) error {
	if proof, err := prove.LoadCertificate(c.File); err != nil {
		return err
	} else if proof != nil {
		return c.replayCertificate(s, proof)
	}
	stored, err := check.LoadCounterexample(c.File)
	if err != nil {
		return err
	}
	claim, err := c.claim(s.claims, stored)
	if err != nil {
		return err
	}
	replayed, err := parallel.Await(s.ctx, func() (check.Replayed, error) { return check.Replay(claim, *stored) })
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	document := reports.Replay(*stored, replayed)
	if c.Problem != "" {
		// The numbers or the claim may have changed since, and with them the failing step.
		simulate, err := c.writeProblem(cmp.Or(replayed.Failure, stored))
		if err != nil {
			return err
		}
		document.Add(doc.Paragraph("To watch it:"), simulate)
	}
	switch {
	case replayed.Failure == nil:
	case replayed.Failure.Violation == nil:
		s.status = exitNoVerdict
	default:
		s.status = exitFinding
	}
	return show(s, c.jsonFlag, replayed, document)
}

func (c *replayCommand) claim(catalog []check.Checker, stored *check.Counterexample) (check.Checker, error) {
	claim, err := check.Find(catalog, stored.Claim)
	switch {
	case c.Claim != "":
		return claimOf(conjecture.Load(c.Claim))
	case stored.Definition != "" && (err != nil || claim.Describe().Definition != stored.Definition):
		return claimOf(conjecture.Restore(c.File+": definition", *stored))
	case err != nil:
		return nil, fmt.Errorf("%s: %w (a claim of your own in Go replays under its own program or test)", c.File, err)
	}
	return claim, nil
}

func (c *replayCommand) writeProblem(stored *check.Counterexample) (doc.Command, error) {
	reproduction, err := conjecture.Reproduce(*stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.File, err)
	}
	path, err := writeOwn(c.Problem, reproduction.Problem)
	method := reproduction.Method
	if err == nil && reproduction.MethodFile != "" {
		method, err = writeOwn(strings.TrimSuffix(c.Problem, ".toml")+"-method.toml", []byte(reproduction.MethodFile))
	}
	return slices.Concat(program(), doc.Command{"simulate", path, "--method", method}, reproduction.Arguments), err
}

// writeOwn writes a file, unless there is one that replay did not write.
func writeOwn(path string, content []byte) (string, error) {
	const heading = "# Written by loopcheck replay.\n"
	if existing, err := text.Read(path, text.MiB); !errors.Is(err, fs.ErrNotExist) && !bytes.HasPrefix(existing, []byte(heading)) {
		return "", fmt.Errorf("will not replace %s, which replay did not write", path)
	}
	return outdir.Write(filepath.Dir(path), filepath.Base(path), outdir.Bytes(append([]byte(heading), content...)))
}
