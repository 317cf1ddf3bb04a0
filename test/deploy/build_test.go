package deploy_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tablefit/test/tools"
)

// run returns what a program wrote to stdout, and fails the test if the program does.
func run(t *testing.T, dir string, environ []string, program string, arguments ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), environ...), &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, stdout, &stderr)
	}
	return string(stdout)
}

func TestFunctionsHoldNoTerminalOrTestLibrary(t *testing.T) {
	packages := run(t, root, []string{"GOOS=linux"}, "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./functions/...")
	const goCmp = "github.com/google/go-cmp/"
	unwanted := []string{
		"charm.land/", "github.com/charmbracelet/", "github.com/muesli/", "github.com/schollz/", "github.com/spf13/", "golang.org/x/term",
		"testing", "net/http/httptest", "tablefit/test/", "github.com/chromedp/", goCmp, "github.com/rogpeppe/", "pgregory.net/",
		"tablefit/internal/source/iac", "tablefit/internal/fix", "github.com/hashicorp/terraform-json",
	}
	hasZones := false
	for line := range strings.Lines(packages) {
		importer, imports, _ := strings.Cut(line, " ")
		hasZones = hasZones || importer == "time/tzdata"
		for name := range strings.FieldsSeq(imports) {
			// hclwrite, which writes the HTML report's Terraform, itself uses go-cmp outside its tests.
			if strings.HasPrefix(name, goCmp) && (importer == "github.com/hashicorp/hcl/v2/hclwrite" || strings.HasPrefix(importer, goCmp)) {
				continue
			}
			if slices.ContainsFunc(unwanted, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
				t.Errorf("%s brings %s into a Lambda function", importer, name)
			}
		}
	}
	if !hasZones {
		t.Error("the advisor does not carry time/tzdata")
	}
}

func TestPackagesDoNotLinkWhatTheyHaveNoUseFor(t *testing.T) {
	for importer, unwanted := range map[string]string{
		"./functions/slack":         "tablefit/recommender",
		"./internal/delivery/state": "tablefit/internal/delivery/digest",
	} {
		if slices.Contains(strings.Fields(run(t, root, nil, "go", "list", "-deps", importer)), unwanted) {
			t.Errorf("%s links %s", importer, unwanted)
		}
	}
}

// stubbed puts a shell script on PATH in place of a program.
func stubbed(t *testing.T, program, script string) []string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	return []string{"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH")}
}

// compilerStub spares these tests from compiling the SDK for every target. What it builds
// prints the target that it was built for.
const compilerStub = `while [ "$1" != -o ]; do shift; done
mkdir -p "$(dirname "$2")"
printf '#!/bin/sh\necho %s\n' "$GOOS/$GOARCH $3" > "$2"
chmod +x "$2"
`

func TestAPlainBuildHoldsOnlyTheDefaultArchitectureAndSaysHowToGetTheOther(t *testing.T) {
	artifacts := t.TempDir()
	run(t, root, append(stubbed(t, "go", compilerStub), "ARTIFACTS_DIR="+artifacts), tools.Need(t, "make"), "build-AdvisorFunction")
	want := filepath.Join(artifacts, "bootstrap-"+newStack(t, mainTemplate, nil).values["Architecture"])
	if binaries, _ := filepath.Glob(filepath.Join(artifacts, "bootstrap-*")); !slices.Equal(binaries, []string{want}) {
		t.Errorf("the build holds %v, want %s", binaries, want)
	}
	said := run(t, artifacts, stubbed(t, "uname", "echo x86_64"), "sh", "-c", "! ./bootstrap 2>&1")
	if !strings.Contains(said, `ARCHITECTURES="arm64 x86_64" sam build`) {
		t.Errorf("on the other architecture it says %q", said)
	}
}

func TestOneBuildCanServeEitherArchitecture(t *testing.T) {
	makeProgram := tools.Need(t, "make")
	s := newStack(t, mainTemplate, nil)
	machines := map[string]struct{ uname, target string }{
		"arm64": {"aarch64", "linux/arm64"}, "x86_64": {"x86_64", "linux/amd64"},
	}
	packages := map[string]string{
		"AdvisorFunction": "./functions/advisor", "SlackFunction": "./functions/slack",
		"WatchFunction": "./functions/watch",
	}
	for id, declared := range s.Resources {
		if declared.Type != "AWS::Serverless::Function" {
			continue
		}
		artifacts := filepath.Join(t.TempDir(), "a folder with spaces")
		environ := append(stubbed(t, "go", compilerStub), "ARTIFACTS_DIR="+artifacts, "ARCHITECTURES=arm64 x86_64")
		run(t, root, environ, makeProgram, "build-"+id)
		for _, architecture := range s.Parameters["Architecture"].AllowedValues {
			machine := machines[architecture]
			got := run(t, artifacts, stubbed(t, "uname", "echo "+machine.uname), filepath.Join(artifacts, "bootstrap"))
			if want := machine.target + " " + packages[id] + "\n"; got != want {
				t.Errorf("%s on %s runs %q, want %q", id, architecture, got, want)
			}
		}
	}
}

func TestLambdaCanReadAllOfAPackageThatWasBuiltInPrivate(t *testing.T) {
	makeProgram := tools.Need(t, "make")
	source, artifacts := t.TempDir(), t.TempDir()
	if err := os.CopyFS(filepath.Join(source, "functions"), os.DirFS(filepath.Join(root, "functions"))); err != nil {
		t.Fatal(err)
	}
	prices := newStack(t, mainTemplate, nil).Parameters["PricesFile"].AllowedValues[1]
	for file, content := range map[string][]byte{"Makefile": readFile(t, "Makefile"), prices: []byte("own rates")} {
		if err := os.WriteFile(filepath.Join(source, file), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run(t, source, append(stubbed(t, "go", compilerStub), "ARTIFACTS_DIR="+artifacts), "sh", "-c", `umask 077; "$0" build-AdvisorFunction`, makeProgram)
	for name, want := range map[string]os.FileMode{prices: 0o644, "bootstrap": 0o755, "bootstrap-arm64": 0o755} {
		info, err := os.Stat(filepath.Join(artifacts, name))
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode() != want {
			t.Errorf("%s has the mode %v, want %v", name, info.Mode(), want)
		}
	}
}
