# verify and test need only Go and make. Pass flags to verify in ARGS:
#     make verify ARGS="'thm1-*' --tighten 0.9"

LOOPCHECK := out/bin/loopcheck
TOOL      := go tool -modfile=tools.mod
BASELINE  := bench/testdata/baseline.txt
MODULES   := . internal/kernelgen reports/browser

export CGO_ENABLED := 0

.PHONY: verify test build race test-browser arm64 lint docs generate ci
.PHONY: bench counts baseline bench-compare peers dist
.PHONY: nightly nightly-shard nightly-bench nightly-merge summary

verify: build
	@$(LOOPCHECK) verify $(ARGS)

test:
	go test ./...

build:
	@go build -o $(LOOPCHECK) ./cmd/loopcheck

race:
	CGO_ENABLED=1 go test -race ./...

# Needs Chromium and Firefox, on PATH or in LOOPCHECK_CHROMIUM and LOOPCHECK_FIREFOX.
test-browser:
	go test -C reports/browser -tags browser -count=1 .

# Needs qemu-aarch64.
arm64:
	go test -tags qemu -count=1 ./cmd/loopcheck

lint:
	linter=$$($(TOOL) -n golangci-lint) && for module in $(MODULES); do \
		(cd $$module && $$linter run ./... && go vet -tags browser ./... && go mod tidy -diff) || exit; \
	done
	GOARCH=arm64 go vet ./...
	$(TOOL) actionlint

docs:
	go test ./props -run TestCatalogPageIsFresh -update

generate:
	go generate ./...

ci: lint test verify counts
	go test -tags purego ./internal/... ./sim/... ./bench/...

# Benchmarks. TIMINGS is a go test -bench pattern; RUNS is how often each runs.

TIMINGS ?= Peer
RUNS    ?= 10

bench: build
	@mkdir -p out/bench
	$(LOOPCHECK) bench > out/bench/bench.txt
	go test ./bench -run '^$$' -bench '$(TIMINGS)' -benchtime 200ms -count $(RUNS) >> out/bench/bench.txt
	$(TOOL) benchstat out/bench/bench.txt

# Gates the sample counts, which are the same on any machine.
counts: build
	@mkdir -p out/bench
	$(LOOPCHECK) bench > out/bench/counts.txt
	$(LOOPCHECK) compare $(BASELINE) out/bench/counts.txt

baseline: build
	@mkdir -p out/bench
	$(LOOPCHECK) bench > out/bench/counts.txt
	mv out/bench/counts.txt $(BASELINE)

bench-compare: build
	@test -n '$(BASE)' || { echo 'usage: make bench-compare BASE=<git ref>' >&2; exit 2; }
	scripts/interleave.sh '$(BASE)' '$(TIMINGS)' $(RUNS) out/bench
	$(TOOL) benchstat out/bench/old.txt out/bench/new.txt
	$(LOOPCHECK) compare out/bench/old.txt out/bench/new.txt

# Needs a Python with the packages of peers/requirements.txt.
PYTHON ?= python3

peers:
	@$(PYTHON) peers/compare.py $(ARGS)

# The long run; see docs/nightly.md. The shards of one run share SEED and NIGHT.

BUDGET  ?= 20m
SHARD   ?= 1/1
HISTORY ?= out/nights
STARTED := $(shell date -u +%Y%m%d%H%M%S)
SEED    ?= $(STARTED)
NIGHT   ?= $(STARTED)
SHARDS   = out/shards/$(NIGHT)

# Each part runs even if an earlier one fails, so that there is always a report.
nightly:
	@$(MAKE) --no-print-directory -j1 -k nightly-bench nightly-shard nightly-merge SEED=$(SEED) NIGHT=$(NIGHT)

nightly-shard: build
	$(LOOPCHECK) verify --seed $(SEED) --budget $(BUDGET) --faults --shard $(SHARD) --out $(SHARDS)/$(subst /,-of-,$(SHARD)) $(ARGS)

# Compares with the last commit that is a day old, or with this one if there is none.
nightly-bench: BASE ?= $(or $(shell git rev-list -1 --before=yesterday HEAD),HEAD)
nightly-bench:
	@mkdir -p $(HISTORY)/$(NIGHT) && rm -f out/bench/new.txt
	$(MAKE) --no-print-directory bench-compare BASE='$(BASE)'; status=$$?; \
	cp out/bench/new.txt $(HISTORY)/$(NIGHT)/bench.txt && exit $$status

nightly-merge: build
	$(LOOPCHECK) merge $(SHARDS)/* --history $(HISTORY) --out $(HISTORY)/$(NIGHT)

REPORT ?= $(HISTORY)/$(NIGHT)

summary:
	@cat $(REPORT)/summary.md

PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

dist:
	@for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		binary=dist/loopcheck-$$GOOS-$$GOARCH$$(go env GOEXE); \
		go build -trimpath -buildvcs=auto -ldflags='-s -w' -o $$binary ./cmd/loopcheck || exit; \
		echo $$binary; \
	done
