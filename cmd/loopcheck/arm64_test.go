//go:build qemu

// These tests build for arm64, which takes a minute, and need qemu-aarch64:
//
//	make arm64

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/loopcheck/loopcheck/"
	root   = "../.."
)

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	printed, err := command.CombinedOutput()
	require.NoError(t, err, "%s: %.2000s", command, printed)
	return string(printed)
}

func build(t *testing.T, architecture string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"build", "-trimpath"}, arguments...)...)
	command.Env = append(os.Environ(), "GOARCH="+architecture)
	return output(t, command)
}

// simulators are the packages that compute what simulate prints.
var simulators = []string{
	"problem", "sim", "sim/exact", "sim/symbolic", "theory",
	"internal/dense", "internal/formula", "internal/guarantee", "internal/linear", "internal/random",
	"internal/schedule", "internal/spectrum", "internal/typedrisk", "internal/vec",
}

// The compiler may fuse a*b + c into one rounding on arm64. See package vec.
func TestNoProductIsFusedUnasked(t *testing.T) {
	arguments := []string{"-gcflags=-S"}
	for _, name := range simulators {
		arguments = append(arguments, module+name)
	}
	fused := regexp.MustCompile(`\(`+module+`(\S+):(\d+)\)\s+FN?M(ADD|SUB)D\s`).FindAllStringSubmatch(build(t, "arm64", arguments...), -1)
	require.NotEmpty(t, fused, "the listing should show every math.FMA")
	exempt := regexp.MustCompile(`math\.FMA\(|complex\(`) // complex numbers serve spectral radii alone
	var unasked []string
	for _, place := range fused {
		source, err := os.ReadFile(filepath.Join(root, place[1]))
		require.NoError(t, err)
		number, _ := strconv.Atoi(place[2])
		if line := strings.Split(string(source), "\n")[number-1]; !exempt.MatchString(line) {
			unasked = append(unasked, fmt.Sprintf("%s:%d: %s", place[1], number, strings.TrimSpace(line)))
		}
	}
	slices.Sort(unasked)
	if len(unasked) > 0 {
		t.Errorf("write float64(a*b) + c, or math.FMA(a, b, c), in\n%s", strings.Join(slices.Compact(unasked), "\n"))
	}
}

// denseQuadratic has no entry that is zero or short.
func denseQuadratic(dim int) string {
	random := rand.New(rand.NewPCG(1, 1))
	matrix := func(diagonal float64) string {
		rows := make([][]string, dim)
		for i := range rows {
			rows[i] = make([]string, dim)
			for j := range i {
				rows[i][j] = fmt.Sprint(random.NormFloat64() / float64(4*dim))
				rows[j][i] = rows[i][j]
			}
			rows[i][i] = fmt.Sprint(diagonal * (1 + random.Float64()))
		}
		return strings.ReplaceAll(fmt.Sprint(rows), " ", ",")
	}
	return fmt.Sprintf("[quadratic]\nhessian = %s\nfeedback = %s\ncovariance = %s\nmean = [%s]\n",
		matrix(1), matrix(0.01), matrix(1), strings.Repeat("0.7,", dim))
}

func TestSimulationsHaveTheSameBits(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	native, emulated := filepath.Join(folder, "amd64"), filepath.Join(folder, "arm64")
	build(t, "amd64", "-o", native)
	build(t, "arm64", "-o", emulated)

	const waves = "[formula]\noutcome = 'normal(sin(y) + erf(y)/3 + cos(y)/5, 1)'\ndomain = [-2, 2]\n"
	general := []string{"sg", "sg --average", "sg --schedule 0.3/t^0.75", "rgd", "prox-point", "repeated-minimization", "stochastic-prox-point", "inexact-rm"}
	for problem, methods := range map[string][]string{
		filepath.Join(root, "examples/credit.toml"):                                  append(general, "clipped", "sg --step 0.1 --start 0,0,0,0,0"),
		write("dense.toml", denseQuadratic(20)):                                      append(general, "asg", "clipped", "sg --exact", "nesterov", "perfgd", "sg --schedule decaying"),
		write("ball.toml", denseQuadratic(20)+"[regularizer]\nl1 = 0.1\nball = 2\n"): append(general, "ftrl --average"),
		write("smooth.toml", waves+"loss = '(x - z)^2 + atan(x)/3 + log1p(x^2)/9'"):  {"sg", "rgd"},
		write("kinked.toml", waves+"loss = 'x^2 + max(z - x, 0)^2'"):                 {"sg"},
	} {
		for _, method := range methods {
			if !strings.Contains(method, "--exact") {
				method += " --replicas 20"
			}
			arguments := append([]string{"simulate", problem, "--out", filepath.Join(folder, "out")},
				strings.Fields("--json --steps 20 --seed 1 --method "+method)...)
			run := func(command ...string) []string {
				printed := output(t, exec.CommandContext(t.Context(), command[0], slices.Concat(command[1:], arguments)...))
				trace, err := os.ReadFile(filepath.Join(folder, "out", "trace.csv"))
				require.NoError(t, err)
				return strings.Split(printed+string(trace), "\n")
			}
			want, got := run(native), run("qemu-aarch64", emulated)
			require.Len(t, got, len(want))
			for i := range want {
				if !assert.Equal(t, want[i], got[i], "%s --method %s, line %d", filepath.Base(problem), method, i+1) {
					break
				}
			}
		}
	}
}
