#!/bin/sh
# Usage: interleave.sh BASE PATTERN RUNS OUT
#
# Benchmarks the commit BASE into OUT/old.txt and the working tree into
# OUT/new.txt. The two take turns, and take turns at going first, so that a
# machine that drifts slows both alike.
set -eu
base=$1 pattern=$2 runs=$3 out=$4

commit=$(git rev-parse --verify --quiet "$base^{commit}") || { echo "BASE=$base is not a commit" >&2; exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

mkdir "$work/base"
git archive "$commit" | tar -x -C "$work/base"
go test -C "$work/base" -trimpath -c -o "$work/old.test" ./bench
go test -trimpath -c -o "$work/new.test" ./bench

measure() {
	"$work/$1.test" -test.run '^$' -test.bench "$2" -test.benchtime 200ms >>"$work/$1.txt" ||
		{ tail "$work/$1.txt" >&2; exit 2; }
}

first=old second=new
measure old SampleComplexity # counts are exact, so one run is enough
measure new SampleComplexity
while [ "$runs" -gt 0 ]; do
	measure "$first" "$pattern"
	measure "$second" "$pattern"
	swap=$first first=$second second=$swap runs=$((runs - 1))
done

mkdir -p "$out"
mv "$work/old.txt" "$work/new.txt" "$out"
