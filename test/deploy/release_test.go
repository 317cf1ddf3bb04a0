package deploy_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tablefit/internal/report"
	"tablefit/test/tools"
)

// checkDemo runs a binary far from the checkout, where it has only what was compiled in.
func checkDemo(t *testing.T, binary string) {
	t.Helper()
	var demo report.Report
	if err := json.Unmarshal([]byte(run(t, t.TempDir(), nil, binary, "demo", "--format", "json")), &demo); err != nil {
		t.Fatal(err)
	}
	if !demo.Demo || demo.Totals.Change == 0 {
		t.Errorf("want a demo with advice, got demo=%t and %+v", demo.Demo, demo.Totals)
	}
	if page := run(t, t.TempDir(), nil, binary, "demo", "--format", "html"); !strings.Contains(page, "</html>") {
		t.Errorf("the HTML report is %.200q", page)
	}
}

func TestReleaseRunsOutsideTheCheckout(t *testing.T) {
	makeProgram, tar, shasum := tools.Need(t, "make"), tools.Need(t, "tar"), tools.Need(t, "shasum")
	tools.Need(t, "zip")
	dist, platform := t.TempDir(), runtime.GOOS+"-"+runtime.GOARCH
	architecture := tools.LambdaArchitecture(t)
	// The release's own compiler flags would rebuild the SDK. The end-to-end test uses those.
	run(t, root, nil, makeProgram, "dist", "DIST="+dist, "VERSION=v9.8.7", "PLATFORMS="+platform, "ARCHITECTURES="+architecture,
		"GO_BUILD=go build -buildvcs=false", "CGO_ENABLED="+os.Getenv("CGO_ENABLED"))

	if checked := run(t, dist, nil, shasum, "-a", "256", "-c", "SHA256SUMS"); strings.Count(checked, ": OK") != 3 {
		t.Errorf("want checksums of the command and two functions, got:\n%s", checked)
	}
	for _, id := range []string{"AdvisorFunction", "SlackFunction"} {
		archive, err := zip.OpenReader(filepath.Join(dist, "tablefit-"+id+".zip"))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"bootstrap", "bootstrap-" + architecture} {
			if info, err := fs.Stat(archive, name); err != nil || info.Mode().Perm()&0o005 != 0o005 {
				t.Errorf("Lambda could not run %s from the zip of %s: %v, %v", name, id, info, err)
			}
		}
		archive.Close()
	}

	installed := t.TempDir()
	run(t, installed, nil, tar, "-xzf", filepath.Join(dist, "tablefit-"+platform+".tar.gz"))
	binary := filepath.Join(installed, "tablefit")
	if version := run(t, installed, nil, binary, "--version"); !strings.Contains(version, "v9.8.7") {
		t.Errorf("--version prints %q", version)
	}
	checkDemo(t, binary)
}

// This tests the last commit, so it also finds a file that the build needs and git ignores.
func TestGoInstallFromACloneRunsWithoutIt(t *testing.T) {
	git := tools.Need(t, "git")
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	clone, installed := filepath.Join(t.TempDir(), "tablefit"), t.TempDir()
	run(t, installed, nil, git, "clone", "--quiet", "--depth=1", "file://"+filepath.ToSlash(checkout), clone)
	run(t, clone, []string{"GOBIN=" + installed}, "go", "install", "./cmd/tablefit")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	checkDemo(t, filepath.Join(installed, "tablefit"))
}
