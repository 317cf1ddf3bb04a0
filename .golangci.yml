version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - fatcontext
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        analyzer:
          list-mode: strict
          files: ["**/analyzer/**", "!$test"]
          allow: [$gostd, github.com/montanaflynn/stats, github.com/netresearch/go-cron, tablefit/analyzer]
        recommender:
          list-mode: strict
          files: ["**/recommender/**", "!$test"]
          allow:
            - $gostd
            - github.com/dustin/go-humanize
            - github.com/montanaflynn/stats
            - golang.org/x/text
            - tablefit/advice
            - tablefit/analyzer
            - tablefit/human
            - tablefit/recommender
        no-io:
          list-mode: lax
          files: ["**/analyzer/**", "**/recommender/**", "!$test"]
          deny:
            - {pkg: os, desc: advice reads no file or environment}
            - {pkg: io/fs, desc: advice reads no file}
            - {pkg: io/ioutil, desc: advice reads no file}
            - {pkg: path/filepath, desc: advice reads no file}
            - {pkg: syscall, desc: advice makes no system call}
            - {pkg: flag, desc: settings are passed in}
            - {pkg: net, desc: advice makes no network call}
            - {pkg: log, desc: advice returns what it has to say}
            - {pkg: math/rand, desc: advice is deterministic}
            - {pkg: crypto/rand, desc: advice is deterministic}
        # test/deploy checks what the functions import indirectly.
        no-terminal:
          list-mode: lax
          files:
            - "!$test"
            - "!**/cmd/tablefit/**"
            - "!**/internal/cli/**"
            - "!**/internal/output/render/*.go"
            - "!**/internal/output/terminal/**"
          deny:
            - {pkg: charm.land, desc: &lambda terminal libraries stay out of the Lambda binaries}
            - {pkg: github.com/charmbracelet, desc: *lambda}
            - {pkg: github.com/muesli, desc: *lambda}
            - {pkg: github.com/schollz/progressbar, desc: *lambda}
            - {pkg: github.com/spf13/cobra, desc: *lambda}
            - {pkg: golang.org/x/term, desc: *lambda}
            - {pkg: tablefit/internal/cli, desc: *lambda}
            - {pkg: tablefit/internal/output/render$, desc: *lambda}
            - {pkg: tablefit/internal/output/terminal, desc: *lambda}
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: the clock is passed in
        - pattern: ^time\.(Local|LoadLocation|Time\.Local)$
          msg: time zones come from the environment and from files, so they are passed in
        - pattern: ^(fmt\.(Print|Scan)(f|ln)?|print|println)$
          msg: advice returns what it has to say
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: dot-imports
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(analyzer|recommender)/
      - linters: [forbidigo, noctx]
        path: _test\.go$

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tablefit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
