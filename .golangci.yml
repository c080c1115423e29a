version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    misspell:
      locale: US
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports go one way; see docs/architecture.md. Each layer is denied those above it.
      rules:
        reports:
          files: ["${base-path}/reports/**", "!$test"]
          deny:
            - &cli { pkg: github.com/loopcheck/loopcheck/cli, desc: a higher layer }
        analysis:
          files: ["${base-path}/internal/analysis/**", "${base-path}/internal/audit/**", "${base-path}/internal/fit/**", "!$test"]
          deny:
            - *cli
            - &reports { pkg: github.com/loopcheck/loopcheck/reports, desc: a higher layer }
        problem:
          files: ["${base-path}/problem/**", "!$test"]
          deny:
            - *cli
            - *reports
            - &analysis { pkg: github.com/loopcheck/loopcheck/internal/analysis, desc: a higher layer }
        props:
          files: ["${base-path}/props/**", "!$test"]
          deny:
            - *cli
            - *reports
            - *analysis
            - &problem { pkg: github.com/loopcheck/loopcheck/problem, desc: a higher layer }
        bench:
          files: ["${base-path}/bench/**", "!$test"]
          list-mode: lax
          allow: [github.com/loopcheck/loopcheck/props/gen]
          deny:
            - *cli
            - *reports
            - *analysis
            - *problem
            - &props { pkg: github.com/loopcheck/loopcheck/props, desc: a higher layer }
        generators:
          files: ["${base-path}/props/gen/**", "${base-path}/internal/flows/**", "!$test"]
          list-mode: lax
          allow: [github.com/loopcheck/loopcheck/props/gen]
          deny:
            - *props
            - &bench { pkg: github.com/loopcheck/loopcheck/bench, desc: a higher layer }
            - &basin { pkg: github.com/loopcheck/loopcheck/basin, desc: not a lower layer }
        basin:
          files: ["${base-path}/basin/**", "!$test"]
          deny: [*cli, *reports, *analysis, *problem, *props, *bench]
        sim:
          files: ["${base-path}/sim/**", "!$test"]
          deny:
            - *cli
            - *reports
            - *analysis
            - *problem
            - *props
            - *bench
            - *basin
            - &check { pkg: github.com/loopcheck/loopcheck/check, desc: it brings in rapid }
            - &rapid { pkg: pgregory.net/rapid, desc: only claims and generators use rapid }
        check:
          files: ["${base-path}/check/**", "!$test"]
          deny:
            - *cli
            - *reports
            - *analysis
            - *problem
            - *props
            - *bench
            - *basin
            - &sim { pkg: github.com/loopcheck/loopcheck/sim, desc: a higher layer }
        theory:
          files: ["${base-path}/theory/**", "!$test"]
          deny: [*cli, *reports, *analysis, *problem, *props, *bench, *basin, *sim, *check, *rapid]
        internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/analysis/**", "!${base-path}/internal/audit/**", "!${base-path}/internal/fit/**", "!${base-path}/internal/doc/**", "!${base-path}/internal/flows/**", "!${base-path}/internal/expect/**", "!$test"]
          deny:
            - *cli
            - *reports
            - *analysis
            - *problem
            - *props
            - *bench
            - *basin
            - *sim
            - *check
            - { pkg: github.com/loopcheck/loopcheck/theory, desc: a higher layer }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags: [browser]
