package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// OpenTofu is a working directory with the AWS provider, which calls only the test's endpoint.
type OpenTofu struct {
	t testing.TB
	// Dir holds the configuration, as main.tf.
	Dir     string
	plugins string
	environ []string
}

const providerConfiguration = `terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  max_retries                 = 1
}
`

// StartOpenTofu initialises the directory without the network.
func StartOpenTofu(t testing.TB, endpoint string) OpenTofu {
	t.Helper()
	plugins := NeedBeside(t, "tofu", "../plugins")
	tofu := OpenTofu{t: t, Dir: t.TempDir(), plugins: plugins}
	tofu.environ = append(Environ(endpoint),
		"HOME="+tofu.Dir, "TF_CLI_CONFIG_FILE="+os.DevNull, "TF_CLI_ARGS=-no-color")
	writeFile(t, filepath.Join(tofu.Dir, "provider.tf"), providerConfiguration)
	tofu.must("init", "-plugin-dir="+plugins)
	return tofu
}

// Plan plans a configuration, and returns the path of the plan as JSON.
func (o OpenTofu) Plan(configuration string) (string, error) {
	o.t.Helper()
	writeFile(o.t, filepath.Join(o.Dir, "main.tf"), configuration)
	if _, err := output(o.command("plan", "-input=false", "-out=plan")); err != nil {
		return "", err
	}
	path := filepath.Join(o.t.TempDir(), "plan.json")
	writeFile(o.t, path, o.must("show", "-json", "plan"))
	return path, nil
}

// ApplyPlan applies the last plan.
func (o OpenTofu) ApplyPlan() {
	o.t.Helper()
	o.must("apply", "-input=false", "plan")
}

// Apply applies a configuration at once.
func (o OpenTofu) Apply(configuration string) {
	o.t.Helper()
	writeFile(o.t, filepath.Join(o.Dir, "main.tf"), configuration)
	if strings.Contains(configuration, `module "`) {
		o.must("init", "-plugin-dir="+o.plugins)
	}
	o.must("apply", "-input=false", "-auto-approve")
}

func (o OpenTofu) command(arguments ...string) *exec.Cmd {
	command := exec.CommandContext(o.t.Context(), "tofu", arguments...)
	command.Dir, command.Env = o.Dir, o.environ
	return command
}

func (o OpenTofu) must(arguments ...string) string {
	o.t.Helper()
	printed, err := output(o.command(arguments...))
	if err != nil {
		o.t.Fatal(err)
	}
	return printed
}

// output runs a command. Its error holds all that the command wrote.
func output(command *exec.Cmd) (string, error) {
	var complaints strings.Builder
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", command, err, printed, complaints.String())
	}
	return string(printed), nil
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
