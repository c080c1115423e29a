package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/parallel"
)

// DefaultCases is the number of valid cases asked of each fuzzed claim.
const DefaultCases = 1000

// Config describes a run. The zero value is a default run on seed 0.
type Config struct {
	Seed    uint64
	Cases   int           // valid cases for each fuzzed claim; 0 for DefaultCases
	Budget  time.Duration // in place of Cases: start rounds of batches for this long
	Workers int           // 0 for all cores
	Shard   Shard         // zero for the whole run
	Tighten float64       // multiplies every bound; 0 for 1
	Faults  bool          // also run each claim against its planted faults

	// Corpus holds stored instances to replay first. Those of other claims are ignored.
	Corpus []Counterexample
	// Progress, if set, is told the finished share of the run, one call at a time.
	Progress func(done float64)
}

func (c Config) validate() error {
	switch {
	case c.Cases < 0 || c.Budget < 0 || c.Workers < 0:
		return errors.New("cases, budget and workers cannot be negative")
	case c.Cases > 0 && c.Budget > 0:
		return errors.New("give either a number of cases or a time budget, not both")
	case !(c.Tighten >= 0) || math.IsInf(c.Tighten, 0):
		return fmt.Errorf("the factor on the bounds is %v, not a positive number", c.Tighten)
	}
	return c.Shard.validate()
}

// Verify checks the claims. A violation is part of the result; an error means
// that the claims or the configuration are malformed. If ctx ends, the result
// holds the batches that were finished and is marked incomplete. A case that is
// still running a second later is not waited for, and ends on its own goroutine.
func Verify(ctx context.Context, claims []Checker, config Config) (*Result, error) {
	if err := cmp.Or(config.validate(), Validate(claims)); err != nil {
		return nil, err
	}
	r := newRun(claims, config)
	next, stop := iter.Pull(r.jobs())
	work := func() {
		for ctx.Err() == nil {
			r.mu.Lock()
			job, ok := next()
			r.mu.Unlock()
			if !ok {
				return
			}
			job(ctx)
		}
	}
	_, _ = parallel.Await(ctx, func() (struct{}, error) { // whose only error is that of ctx
		var workers sync.WaitGroup
		for range min(cmp.Or(config.Workers, runtime.GOMAXPROCS(0)), maxWorkers) {
			workers.Go(work)
		}
		workers.Wait()
		return struct{}{}, nil
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	stop()
	return r.finish(ctx.Err() != nil), nil
}

const maxWorkers = 4096

// A run is the state that the workers of one call to Verify share.
type run struct {
	claims []Checker
	config Config
	start  time.Time

	mu     sync.Mutex
	result Result
	done   float64 // the share of the jobs that has been handed out
	// found holds each claim's failure as it was before simplifying, which an interruption may cut off.
	found    []ClaimResult
	finished bool // the result is the caller's now
}

func newRun(claims []Checker, config Config) *run {
	r := &run{claims: claims, config: config, found: make([]ClaimResult, len(claims)), start: time.Now(), result: Result{
		Format: Format, Seed: config.Seed, Tighten: cmp.Or(config.Tighten, 1),
		Budgeted: config.Budget > 0, Shard: config.Shard,
		Claims: make([]ClaimResult, len(claims)),
	}}
	if !r.result.Budgeted {
		r.result.Cases = cmp.Or(config.Cases, DefaultCases)
	}
	if config.Faults {
		r.result.Faults = []FaultResult{}
	}
	for i, c := range claims {
		r.result.Claims[i] = ClaimResult{Info: c.Describe(), Fuzzed: c.Fuzzed(), WorstRatio: number.Undefined()}
	}
	return r
}

type job func(context.Context)

// jobs yields this shard's work, a batch of every claim at a time, so that a
// run cut short has treated them alike. It is pulled with r.mu held.
func (r *run) jobs() iter.Seq[job] {
	first, stride := max(r.config.Shard.Index-1, 0), max(r.config.Shard.Count, 1)
	return func(yield func(job) bool) {
		for n, hunt := range r.faultJobs() {
			if n%stride == first && !yield(hunt) {
				return
			}
		}
		for index, open := first, true; open && r.admit(index, index == first); index += stride {
			open = false
			for i, claim := range r.claims {
				if index > 0 && !claim.Fuzzed() || r.result.Claims[i].Failure != nil {
					continue
				}
				open = true
				r.done = (float64(index) + float64(stride*i)/float64(len(r.claims))) * BatchSize / float64(r.result.Cases)
				if !yield(r.batchJob(i, index)) {
					return
				}
			}
		}
	}
}

// admit reports whether the batch with the given index is part of the run.
// Under a time budget, this is what decides the number of cases.
func (r *run) admit(index int, first bool) bool {
	if r.result.Budgeted && (first || time.Since(r.start) < r.config.Budget) {
		r.result.Cases = (index + 1) * BatchSize
	}
	return index*BatchSize < r.result.Cases
}

func (r *run) batchJob(i, index int) job {
	b := batch{seed: r.config.Seed, index: index, cases: min(BatchSize, r.result.Cases-index*BatchSize), tighten: r.result.Tighten}
	b.found = func(failed ClaimResult) { r.record(func() { r.found[i] = failed }) }
	if index == 0 {
		id := r.claims[i].Describe().ID
		b.corpus = slices.DeleteFunc(slices.Clone(r.config.Corpus), func(c Counterexample) bool { return c.Claim != id })
	}
	return func(ctx context.Context) {
		result := r.claims[i].runBatch(ctx, b)
		if ctx.Err() == nil || result.Failure != nil {
			r.record(func() { r.result.Claims[i] = combine(r.result.Claims[i], result) })
		}
	}
}

func (r *run) faultJobs() []job {
	if !r.config.Faults {
		return nil
	}
	var jobs []job
	for _, claim := range r.claims {
		for fault := range claim.PlantedFaults() {
			jobs = append(jobs, func(ctx context.Context) {
				if result := claim.hunt(ctx, fault, r.config.Seed); ctx.Err() == nil {
					r.record(func() { r.result.Faults = append(r.result.Faults, result) })
				}
			})
		}
	}
	return jobs
}

func (r *run) record(update func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return
	}
	update()
	if r.config.Progress == nil {
		return
	}
	if r.result.Budgeted {
		r.done = float64(time.Since(r.start)) / float64(r.config.Budget)
	}
	r.config.Progress(min(r.done, 1))
}

func (r *run) finish(interrupted bool) *Result {
	r.finished, r.result.Incomplete = true, interrupted
	for i, failed := range r.found {
		if failed.Failure != nil && r.result.Claims[i].Failure == nil {
			r.result.Claims[i] = failed
		}
	}
	r.result.conclude()
	return &r.result
}

// conclude decides the statuses and puts the faults in a fixed order.
func (r *Result) conclude() {
	for i := range r.Claims {
		r.Claims[i].decide(r.Cases)
	}
	slices.SortFunc(r.Faults, func(a, b FaultResult) int { return cmp.Compare(a.ID, b.ID) })
}
