// Package e2e_test runs the function as Lambda does, against an AWS that we did not write where there is one.
package e2e_test

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tablefit/internal/advisor"
	"tablefit/test/tools"
)

// function is the URL at which the emulator takes invocations.
type function string

// build makes the function's package as sam build does, for this machine alone.
func build(t *testing.T) string {
	t.Helper()
	// go test knows nothing of what make compiles, and would reuse a pass after that has changed. It does
	// keep track of the folders that a test reads.
	for _, folder := range []string{"advice", "analyzer", "functions", "human", "internal", "recommender"} {
		if err := filepath.WalkDir("../../"+folder, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	artifacts := t.TempDir()
	command := exec.CommandContext(t.Context(), tools.Need(t, "make"), "-C", "../..", "build-AdvisorFunction",
		"ARTIFACTS_DIR="+artifacts, "ARCHITECTURES="+tools.LambdaArchitecture(t))
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return artifacts
}

func start(t *testing.T, emulator, artifacts string, environ []string) function {
	t.Helper()
	address := tools.FreeAddress(t)
	// Without both addresses the emulator listens on every interface.
	command := exec.CommandContext(t.Context(), emulator, "--runtime-interface-emulator-address", address,
		"--runtime-api-address", tools.FreeAddress(t), filepath.Join(artifacts, "bootstrap"))
	command.Dir, command.Env = artifacts, environ
	// The emulator stops the function only if it is given the chance.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	tools.Serve(t, command, address)
	return function("http://" + address + "/2015-03-31/functions/function/invocations")
}

// outcome is a response or an error. The emulator answers 200 to both.
type outcome struct {
	advisor.Response
	Error string `json:"errorMessage"`
}

func (f function) invoke(t *testing.T, event string) outcome {
	t.Helper()
	response, err := http.Post(string(f), "application/json", strings.NewReader(event))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	var result outcome
	if err := json.Unmarshal(body, &result); err != nil {
		t.Fatalf("%s: %v in %s", event, err, body)
	}
	return result
}
