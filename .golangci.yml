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
      # Imports go one way: each row of the table in docs/architecture.md is denied those above it.
      rules:
        reports:
          files: ["${base-path}/reports/**", "${base-path}/internal/doc/**", "!$test"]
          deny: [
            &cli { pkg: github.com/loopcheck/loopcheck/cli, desc: a higher layer },
          ]
        commands:
          files: ["${base-path}/internal/analysis/**", "${base-path}/internal/audit/**", "${base-path}/internal/fit/**", "!$test"]
          deny: [
            *cli,
            &reports { pkg: github.com/loopcheck/loopcheck/reports, desc: a higher layer },
            &doc { pkg: github.com/loopcheck/loopcheck/internal/doc, desc: a higher layer },
          ]
        catalog:
          files: ["${base-path}/props/**", "!$test"]
          deny: [
            *cli, *reports, *doc,
            &analysis { pkg: github.com/loopcheck/loopcheck/internal/analysis, desc: a higher layer },
            &audit { pkg: github.com/loopcheck/loopcheck/internal/audit, desc: a higher layer },
            &fit { pkg: github.com/loopcheck/loopcheck/internal/fit, desc: a higher layer },
          ]
        conjecture:
          files: ["${base-path}/conjecture/**", "!$test"]
          list-mode: lax
          allow: [github.com/loopcheck/loopcheck/props/gen]
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit,
            &props { pkg: github.com/loopcheck/loopcheck/props, desc: a higher layer },
          ]
        judges:
          files: ["${base-path}/internal/prove/**", "${base-path}/internal/expect/**", "!$test"]
          list-mode: lax
          allow: [github.com/loopcheck/loopcheck/props/gen]
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit, *props,
            &conjecture { pkg: github.com/loopcheck/loopcheck/conjecture, desc: a higher layer },
          ]
        generators:
          files: ["${base-path}/props/gen/**", "${base-path}/internal/flows/**", "!$test"]
          list-mode: lax
          allow: [github.com/loopcheck/loopcheck/props/gen]
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit, *props, *conjecture,
            &prove { pkg: github.com/loopcheck/loopcheck/internal/prove, desc: a higher layer },
            &expect { pkg: github.com/loopcheck/loopcheck/internal/expect, desc: a higher layer },
          ]
        check:
          files: ["${base-path}/check/**", "!$test"]
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit, *props, *conjecture, *prove, *expect,
            &flows { pkg: github.com/loopcheck/loopcheck/internal/flows, desc: a higher layer },
            { pkg: github.com/loopcheck/loopcheck/sim, desc: the search knows no method },
          ]
        problem:
          files: ["${base-path}/problem/**", "${base-path}/basin/**", "${base-path}/bench/**", "!$test"]
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit, *props, *conjecture, *prove, *expect, *flows,
            &check { pkg: github.com/loopcheck/loopcheck/check, desc: a higher layer },
            &rapid { pkg: pgregory.net/rapid, desc: only claims and generators use rapid },
          ]
        sim:
          files: ["${base-path}/sim/**", "${base-path}/internal/guarantee/**", "${base-path}/internal/schedule/**", "!$test"]
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit, *props, *conjecture, *prove, *expect, *flows, *check,
            &problem { pkg: github.com/loopcheck/loopcheck/problem, desc: a higher layer },
            &basin { pkg: github.com/loopcheck/loopcheck/basin, desc: a higher layer },
            &bench { pkg: github.com/loopcheck/loopcheck/bench, desc: a higher layer },
            *rapid,
          ]
        theory:
          files: ["${base-path}/theory/**", "${base-path}/internal/linear/**", "${base-path}/internal/certificate/**", "!$test"]
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit, *props, *conjecture, *prove, *expect, *flows, *check, *problem, *basin, *bench,
            &sim { pkg: github.com/loopcheck/loopcheck/sim, desc: a higher layer },
            &guarantee { pkg: github.com/loopcheck/loopcheck/internal/guarantee, desc: a higher layer },
            &schedule { pkg: github.com/loopcheck/loopcheck/internal/schedule, desc: a higher layer },
            *rapid,
            { pkg: github.com/loopcheck/loopcheck/internal/sdp, desc: a proof must not trust the solver },
          ]
        internal:
          files:
            - "${base-path}/internal/**"
            - "!${base-path}/internal/{doc,analysis,audit,fit,prove,expect,flows,guarantee,schedule,linear,certificate}/**"
            - "!$test"
          deny: [
            *cli, *reports, *doc, *analysis, *audit, *fit, *props, *conjecture, *prove, *expect, *flows, *check, *problem, *basin, *bench, *sim, *guarantee, *schedule,
            &theory { pkg: github.com/loopcheck/loopcheck/theory, desc: a higher layer },
            &linear { pkg: github.com/loopcheck/loopcheck/internal/linear, desc: a higher layer },
            &certificate { pkg: github.com/loopcheck/loopcheck/internal/certificate, desc: a higher layer },
            *rapid,
          ]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags: [browser]
