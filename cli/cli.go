// Package cli is the loopcheck command: its flags and exit codes.
//
// To build a binary that checks your own claims, pass them to [Main].
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/gate"
	"github.com/loopcheck/loopcheck/props"
	"github.com/loopcheck/loopcheck/sim"
)

// Exit statuses.
const (
	exitOK          = 0
	exitFinding     = 1
	exitNoVerdict   = 2 // also bad input
	exitInterrupted = 130
)

const description = `Attack convergence bounds for learning with decision-dependent distributions,
and find out whether, and from where, a retraining loop converges.

Exit status: 0, all is well; 1, a finding; 2, bad input or no verdict; 130, interrupted.`

type commands struct {
	Verify  verifyCommand  `cmd:"" group:"Claims" help:"Attack claims with fuzzed instances."`
	Prove   proveCommand   `cmd:"" group:"Claims" help:"Find a method's worst case over a whole class, with a certificate."`
	List    listCommand    `cmd:"" group:"Claims" help:"List the claims."`
	Explain explainCommand `cmd:"" group:"Claims" help:"Show a claim's statement, hypotheses, source and evidence."`
	Replay  replayCommand  `cmd:"" group:"Claims" help:"Run a saved counterexample again, or check a certificate."`
	Merge   mergeCommand   `cmd:"" group:"Claims" help:"Join the shards of a run."`

	Fit      fitCommand      `cmd:"" group:"Your problem" help:"Tell from a log of deployments whether retraining converges."`
	Analyze  analyzeCommand  `cmd:"" group:"Your problem" help:"Tell what theory says of a problem, before you deploy."`
	Simulate simulateCommand `cmd:"" group:"Your problem" help:"Run a method on a problem, beside its bound."`
	Basins   basinsCommand   `cmd:"" group:"Your problem" help:"Certify from which starts retraining reaches which outcome."`
	Audit    auditCommand    `cmd:"" group:"Your problem" help:"Check iterates logged by any program against the bounds."`

	Bench   benchCommand   `cmd:"" group:"Benchmarks and figures" help:"Print each method's sample counts in Go benchmark format."`
	Compare compareCommand `cmd:"" group:"Benchmarks and figures" help:"Compare two benchmark files, and fail on a regression."`
	Figures figuresCommand `cmd:"" group:"Benchmarks and figures" help:"Recompute the figures of the sources."`

	Version kong.VersionFlag `help:"Print the version."`
}

// Main runs the command on the process's arguments and exits. The given claims
// are its catalog; with none, the built-in ones are. To have both, pass
// append(props.All(), yours...).
func Main(claims ...check.Checker) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		signal.Ignore(syscall.SIGHUP) // a closing terminal may send two
		stop()                        // any other second signal ends the process at once
	})
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr, claims...))
}

// Run is [Main] without the process: it returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, claims ...check.Checker) int {
	if len(claims) == 0 {
		claims = props.All()
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	answered := false // by --help or --version
	parser := kong.Must(&commands{},
		kong.Name("loopcheck"),
		kong.Description(description),
		kong.Vars{
			"version":   "loopcheck " + version(),
			"methods":   strings.Join(sim.MethodNames(), ", "),
			"alpha":     fmt.Sprint(gate.DefaultLimits.Alpha),
			"threshold": fmt.Sprint(gate.DefaultLimits.Threshold),
		},
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { answered = true }),
		kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
	)
	command, err := parser.Parse(args)
	if answered {
		return exitOK
	}
	if mistake, ok := errors.AsType[*kong.ParseError](err); ok {
		_, _ = openOutput(mistake.Context) // the mistake is the error to report
		return complain(stderr, fmt.Errorf("%w (see loopcheck --help)", err))
	}
	status, err := runCommand(ctx, command, claims)
	switch {
	case ctx.Err() != nil && (err == nil || errors.Is(err, ctx.Err())):
		complain(stderr, errors.New("interrupted"))
		return exitInterrupted
	case err != nil:
		return complain(stderr, err)
	}
	return status
}

func complain(stderr io.Writer, err error) int {
	_, _ = fmt.Fprintln(stderr, "loopcheck:", err) // there is nowhere left to report a failure
	return exitNoVerdict
}

// version returns the version of loopcheck's module, also inside a user's binary.
func version() string {
	const module = "github.com/loopcheck/loopcheck"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
