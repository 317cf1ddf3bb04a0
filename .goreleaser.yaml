version: 2
project_name: tablefit

env:
  - CGO_ENABLED=0

before:
  hooks:
    - rm -rf build/release
    - mkdir -p build/release/completions
    - sh -c 'for shell in bash zsh fish powershell; do
      go run -trimpath ./cmd/tablefit completion $shell > build/release/completions/tablefit.$shell || exit; done'
    - mv build/release/completions/tablefit.powershell build/release/completions/tablefit.ps1
    # The functions are built as sam build builds them, but for either architecture and with nobody's own prices.
    - env ARCHITECTURES="arm64 x86_64" make build-AdvisorFunction ARTIFACTS_DIR=build/release/advisor PRICES=
    - env ARCHITECTURES="arm64 x86_64" make build-SlackFunction ARTIFACTS_DIR=build/release/slack
    - env ARCHITECTURES="arm64 x86_64" make build-WatchFunction ARTIFACTS_DIR=build/release/watch

builds:
  - main: ./cmd/tablefit
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: command
    name_template: "tablefit-{{ .Os }}-{{ .Arch }}"
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - {src: build/release/completions/*, dst: completions, strip_parent: true}
  - id: advisor
    name_template: tablefit-AdvisorFunction
    meta: true
    formats: [zip]
    files: [LICENSE, {src: build/release/advisor/*, strip_parent: true}]
  - id: slack
    name_template: tablefit-SlackFunction
    meta: true
    formats: [zip]
    files: [LICENSE, {src: build/release/slack/*, strip_parent: true}]
  - id: watch
    name_template: tablefit-WatchFunction
    meta: true
    formats: [zip]
    files: [LICENSE, {src: build/release/watch/*, strip_parent: true}]

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true

release:
  prerelease: auto
  header: CHANGELOG.md, in each archive of the command, says what changed and how to upgrade.
