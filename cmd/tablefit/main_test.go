package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tablefit": main})
}

// TestScripts runs the real command, as its own process, through each script in testdata.
func TestScripts(t *testing.T) {
	realTrace, err := filepath.Abs("../../../shared/traces/short-microsoft-mongodb.csv")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REAL_TRACE", realTrace)
			startAWS(env)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "realtrace" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			_, err := os.Stat(realTrace)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "field": field, "steady": steady, "nodrafts": noDrafts, "aws": steerAWS,
		},
	})
}

// exits CODE ARGS... runs tablefit and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("tablefit", args[1:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// field FILE PATH VALUE checks a value in a JSON file. In the path, a dot steps into an
// object or an array, and # is an array's length.
func field(ts *testscript.TestScript, _ bool, args []string) {
	value := json.RawMessage(ts.ReadFile(args[0]))
	for step := range strings.SplitSeq(args[1], ".") {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		if json.Unmarshal(value, &object) != nil {
			ts.Check(json.Unmarshal(value, &array))
			object = map[string]json.RawMessage{"#": json.RawMessage(strconv.Itoa(len(array)))}
			for i, item := range array {
				object[strconv.Itoa(i)] = item
			}
		}
		if value = object[step]; value == nil {
			ts.Fatalf("%s has no %q", args[1], step)
		}
	}
	if got := strings.Trim(string(value), `"`); got != args[2] {
		ts.Fatalf("%s is %s, want %s", args[1], got, args[2])
	}
}

// steady FILE DAYS HEADER writes five-minute sums of 500 and 100 units a second, from
// 1 March 2027, with times that have no zone.
func steady(ts *testscript.TestScript, _ bool, args []string) {
	days, err := strconv.Atoi(args[1])
	ts.Check(err)
	lines := []string{args[2]}
	start := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for moment := start; moment.Before(start.AddDate(0, 0, days)); moment = moment.Add(5 * time.Minute) {
		lines = append(lines, moment.Format(time.DateTime)+",150000,30000")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Join(lines, "\n")), 0o600))
}

// nodrafts checks that no half-written file is left, and "! nodrafts" waits for one.
func noDrafts(ts *testscript.TestScript, negated bool, _ []string) {
	drafts := func() []string {
		found, err := filepath.Glob(ts.MkAbs(".tablefit-*"))
		ts.Check(err)
		return found
	}
	if negated {
		await(ts, "a draft", func() bool { return len(drafts()) > 0 })
	} else if left := drafts(); len(left) > 0 {
		ts.Fatalf("left behind: %v", left)
	}
}

func await(ts *testscript.TestScript, what string, happened func() bool) {
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}
