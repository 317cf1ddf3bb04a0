package changes_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/test/tools"
)

// stub stands in for the AWS CLI and the clock, while a real shell runs the commands.
type stub struct {
	shell string
	now   time.Time
	// answers are cases of a shell `case "$*"`, tried before the usual answers.
	answers string
}

const stubFunctions = `
sleep() { :; }
date() { echo %d; }
aws() {
  printf '%%s\t' "$@" >>calls; echo >>calls
  case "$*" in
    %s
    'sts '*) echo 123456789012 ;;
    *CapacityUnits\]) echo 100 400 ;;
    *Suspended) echo False ;;
    *Mode) echo %s ;;
    *' describe-table '* | *' get-table '*) echo ACTIVE ;;
  esac
}
`

// call is the arguments that the AWS CLI was given.
type call []string

func (c call) operation() string { return c[1] }

func (c call) option(name string) string {
	for i, word := range c {
		if value, found := strings.CutPrefix(word, "--"+name+"="); found {
			return value
		}
		if word == "--"+name {
			return c[i+1]
		}
	}
	return ""
}

func (c call) reads() bool {
	return strings.HasPrefix(c.operation(), "describe-") || strings.HasPrefix(c.operation(), "get-")
}

type outcome struct {
	calls  []call
	output string
	failed bool
	// files are what the commands left in their directory.
	files []string
}

// script is a procedure or a batch.
type script interface{ Shell() string }

func (s stub) run(t testing.TB, procedure script) outcome {
	t.Helper()
	now := cmp.Or(s.now, time.Date(2031, time.January, 1, 12, 0, 0, 0, time.UTC))
	shell := exec.Command(tools.Need(t, cmp.Or(s.shell, "sh")))
	shell.Dir = t.TempDir()
	// The table is in the mode that the commands would take it out of.
	mode := map[bool]string{true: "PROVISIONED", false: "PAY_PER_REQUEST"}[strings.Contains(procedure.Shell(), "Switch to on-demand")]
	shell.Stdin = strings.NewReader(fmt.Sprintf(stubFunctions, now.Unix(), s.answers, mode) + procedure.Shell())
	output, err := shell.CombinedOutput()
	result := outcome{output: string(output), failed: err != nil}

	log, _ := os.ReadFile(filepath.Join(shell.Dir, "calls")) // It is absent if nothing was called.
	for line := range bytes.Lines(log) {
		result.calls = append(result.calls, strings.Split(strings.TrimSuffix(string(line), "\t\n"), "\t"))
	}
	entries, err := os.ReadDir(shell.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.Name() != "calls" {
			result.files = append(result.files, entry.Name())
		}
	}
	return result
}

func (s stub) succeed(t testing.TB, procedure script) outcome {
	t.Helper()
	result := s.run(t, procedure)
	if result.failed {
		t.Fatalf("the commands failed:\n%s\n%s", result.output, procedure.Shell())
	}
	return result
}

// changes lists the calls that change something, without the options that all of them
// repeat, and without JSON's quotation marks.
func (o outcome) changes() []string {
	var lines []string
	for _, c := range o.calls {
		if c.reads() {
			continue
		}
		words := []string{c.operation()}
		for pair := range slices.Chunk(c[2:], 2) {
			switch pair[0] {
			case "--table-name", "--keyspace-name", "--service-namespace", "--policy-type", "--timezone":
			case "--region":
				if pair[1] != "us-east-1" {
					words = append(words, "in "+pair[1])
				}
			case "--scheduled-action-name":
				if !strings.HasPrefix(pair[1], "tablefit-") {
					words = append(words, pair[1])
				}
			case "--scalable-dimension":
				words = append(words, strings.TrimSuffix(pair[1][strings.LastIndex(pair[1], ":")+1:], "CapacityUnits"))
			default:
				words = append(words, strings.ReplaceAll(pair[1], `"`, ""))
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}
