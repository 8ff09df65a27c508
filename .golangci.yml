version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - exptostd
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # Powers are written as in the formulas. The other exceptions are the linter's defaults.
      checks: [all, -QF1005, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    gocognit:
      min-complexity: 30
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^rand\.(Float|Int|Uint|NormFloat|ExpFloat|Perm|Shuffle|N$)
          pkg: ^math/rand
          msg: the global generator makes runs unrepeatable
    testifylint:
      # Results that must repeat exactly are compared exactly.
      disable: [float-compare, require-error]
    # Imports point up this list: internal, problems, archive, surrogate,
    # algorithm (its contracts, then its parts, then proposer, then sapeo and pal, then catalog,
    # then study, then explain), bbob and studyreport, cmd. Tests may import further down.
    depguard:
      rules:
        leaves:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          allow: [github.com/sapeo-go/sapeo/internal]
          deny:
            - {pkg: github.com/sapeo-go/sapeo, desc: internal packages are leaves}
        problems:
          files: ["${base-path}/problems/**", "!$test"]
          deny:
            - &archive {pkg: github.com/sapeo-go/sapeo/archive, desc: &up imports point up the layers}
            - &surrogate {pkg: github.com/sapeo-go/sapeo/surrogate, desc: *up}
            - &algorithm {pkg: github.com/sapeo-go/sapeo/algorithm, desc: *up}
        archive:
          files: ["${base-path}/archive/**", "!$test"]
          deny: [*surrogate, *algorithm]
        surrogate:
          files: ["${base-path}/surrogate/**", "!$test"]
          deny: [*algorithm]
        contract:
          files: ["${base-path}/algorithm/*.go", "!$test"]
          deny:
            - {pkg: github.com/sapeo-go/sapeo/algorithm/, desc: *up}
        parts:
          files: ["${base-path}/algorithm/{bounds,dominance,spec,threshold}/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sapeo-go/sapeo/algorithm/bounds
            - github.com/sapeo-go/sapeo/algorithm/dominance
            - github.com/sapeo-go/sapeo/algorithm/internal/improvement
            - github.com/sapeo-go/sapeo/algorithm/internal/option
          deny:
            - {pkg: github.com/sapeo-go/sapeo/algorithm/, desc: *up}
        hosts:
          files: ["${base-path}/algorithm/{host,cmaes,es,frontier,internal,nsga2,oneplusone,random,smsemoa}/**", "!$test"]
          deny:
            - {pkg: github.com/sapeo-go/sapeo/surrogate, desc: hosts know nothing of models}
            - {pkg: github.com/sapeo-go/sapeo/algorithm/proposer, desc: *up}
            - &sapeo {pkg: github.com/sapeo-go/sapeo/algorithm/sapeo, desc: *up}
            - &pal {pkg: github.com/sapeo-go/sapeo/algorithm/pal, desc: *up}
            - &catalog {pkg: github.com/sapeo-go/sapeo/algorithm/catalog, desc: *up}
            - &study {pkg: github.com/sapeo-go/sapeo/algorithm/study, desc: *up}
        proposer:
          files: ["${base-path}/algorithm/proposer/**", "!$test"]
          deny: [*sapeo, *pal, *catalog, *study]
        sapeo:
          files: ["${base-path}/algorithm/sapeo/**", "!$test"]
          deny: [*pal, *catalog, *study]
        pal:
          files: ["${base-path}/algorithm/pal/**", "!$test"]
          deny: [*catalog, *study]
        catalog:
          files: ["${base-path}/algorithm/catalog/**", "!$test"]
          deny: [*study]
        optimisers:
          files: ["${base-path}/{problems,archive,surrogate,algorithm}/**", "!$test"]
          deny:
            - {pkg: github.com/sapeo-go/sapeo/bbob, desc: an optimiser knows nothing of the benchmark}
            - {pkg: github.com/sapeo-go/sapeo/internal/page, desc: the optimisers link no plotting code}
            - {pkg: github.com/sapeo-go/sapeo/studyreport, desc: *up}
        suites:
          files: ["${base-path}/bbob/*.go", "!$test"]
          deny:
            - {pkg: github.com/sapeo-go/sapeo/bbob/, desc: *up}
            - {pkg: github.com/sapeo-go/sapeo/internal/page, desc: the suites link no plotting code}
        library:
          files: ["!${base-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: &command only the command may link this}
            - {pkg: github.com/vbauerster/mpb, desc: *command}
            - {pkg: github.com/nats-io, desc: *command}
            - {pkg: github.com/xuri/excelize, desc: *command}
        plots:
          files: ["!${base-path}/internal/page/**"]
          deny:
            - {pkg: gonum.org/v1/plot, desc: draw with internal/page}
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gocognit, unparam]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sapeo-go/sapeo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
