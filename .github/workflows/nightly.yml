name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # A fresh number for each run, which grows from night to night.
  SEED: ${{ github.run_id }}
  NIGHT: ${{ github.run_id }}

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make nightly-shard SHARD=${{ matrix.index }}/${{ strategy.job-total }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.index }}
          path: out/shards
          overwrite: true

  bench:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for yesterday's commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make nightly-bench
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: bench
          path: out/nights
          overwrite: true
      - if: ${{ !cancelled() }}
        run: make summary REPORT=out/compare >> "$GITHUB_STEP_SUMMARY"

  merge:
    needs: [shard, bench]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Restore earlier nights
        uses: actions/cache/restore@v5
        with:
          path: out/nights
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nights-
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: out/shards
      - uses: actions/download-artifact@v8
        with:
          pattern: bench # unlike a name, a pattern may match nothing
          merge-multiple: true
          path: out/nights
      - run: make nightly-merge
      - if: ${{ !cancelled() }}
        run: make summary >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: out/nights/${{ github.run_id }}
          overwrite: true
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: out/nights
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}
