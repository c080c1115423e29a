// Package bench measures sample complexity: how many samples and deployments a
// method needs until its expected error stays under ε, and how that compares
// with the N(ε) that theory guarantees.
//
// A [Workload] names a method and a synthetic problem. Its [Count] comes from
// exact moments where the steps are linear, and otherwise from fixed random
// streams, so one run is enough and equal code gives equal counts on any machine.
// [Write] prints counts as Go benchmark results, which benchstat and package
// gate read.
//
// The package's tests hold the same workloads as BenchmarkSampleComplexity,
// beside the benchmarks of speed.
package bench
