// Package action_test runs the GitHub Action's scripts, with stand-ins for tablefit and gh.
package action_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tablefit/internal/output/checkoutline"
	"tablefit/test/tools"
)

const (
	tablefitStub = "#!/bin/sh\nprintf '%s\\n' \"$@\" >arguments\nprintf %s \"$RESULT\"\nexit \"$CODE\"\n"
	commentsStub = `#!/bin/sh
[ -z "$GH_FAILS" ] || exit 1
if [ "$2" = --paginate ]; then printf %s "$IDS"; else { echo "$4 $5"; cat; } >posted; fi
`
	// releasesStub has one release, v1.2.3, of the commit abc.
	releasesStub = `#!/bin/bash
case "$*" in
"release download --repo o/tablefit "*" v1.2.3")
	echo released >tablefit && tar -czf tablefit-linux-arm64.tar.gz tablefit
	sha256sum tablefit-linux-arm64.tar.gz >"$SUMS"
	printf %s "$DAMAGE" >>tablefit-linux-arm64.tar.gz ;;
*/commits/abc*) echo abc ;;
*/commits/*) echo other ;;
*/tags*) [ "$COMMIT" != abc ] || printf 'v1\nv1.2.3\n' ;;
*) exit 1 ;;
esac
`
)

// run gives a script's exit code, and a reader of the files that it left.
func run(t *testing.T, name string, stubs map[string]string, environ ...string) (int, func(file string) string) {
	t.Helper()
	bash, dir := tools.Need(t, "bash"), t.TempDir()
	script, err := filepath.Abs("../../" + name)
	if err != nil {
		t.Fatal(err)
	} else if stubs[name] != "" {
		script = name
	}
	for file, content := range stubs {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	shell := exec.CommandContext(t.Context(), bash, script)
	shell.Dir, shell.Env = dir, append(slices.Clone(environ), "PATH="+dir+":"+os.Getenv("PATH"), "RUNNER_TEMP="+dir,
		"GITHUB_OUTPUT="+filepath.Join(dir, "output"), "GITHUB_STEP_SUMMARY=summary")
	output, _ := shell.CombinedOutput()
	t.Logf("%s", output)
	return shell.ProcessState.ExitCode(), func(file string) string {
		content, _ := os.ReadFile(filepath.Join(dir, file))
		return string(content)
	}
}

func runCheck(t *testing.T, environ ...string) (int, func(file string) string) {
	t.Helper()
	return run(t, "action.sh", map[string]string{"tablefit": tablefitStub, "gh": commentsStub}, append(environ,
		"FILES=my plan.json\n\n  $(echo x)\n", "COMMENT_ID=a-->b", "GH_TOKEN=dummy", "PULL_REQUEST=7",
		"GITHUB_REPOSITORY=o/r")...)
}

func TestActionKeepsOneCommentAndExitsAsTheCheckDid(t *testing.T) {
	const (
		marker   = "<!-- tablefit check: a___b -->\n"
		post     = "POST repos/o/r/issues/7/comments\n" + marker
		patch    = "PATCH repos/o/r/issues/comments/41\n" + marker
		noChange = "### Capacity check: " + checkoutline.NoChange + "\n\nA note."
	)
	for name, c := range map[string]struct {
		environ []string
		code    int
		posted  string
	}{
		"first":         {[]string{"CODE=0", "RESULT=ok"}, 0, post + "ok\n"},
		"again":         {[]string{"CODE=3", "RESULT=no", "IDS=41"}, 3, patch + "no\n"},
		"no change":     {[]string{"CODE=0", "RESULT=" + noChange}, 0, ""},
		"change undone": {[]string{"CODE=0", "RESULT=" + noChange, "IDS=41"}, 0, patch + noChange + "\n"},
		"crashed": {[]string{"CODE=1", "IDS=41"}, 1,
			patch + "### The capacity check could not run\n\nThe job's log says why.\n"},
		"fork": {[]string{"CODE=3", "RESULT=no", "GH_FAILS=1"}, 3, ""},
	} {
		code, written := runCheck(t, c.environ...)
		if code != c.code || written("posted") != c.posted || !strings.HasPrefix(written("summary"), marker) {
			t.Errorf("%s: exit code %d, posted %q, summary %q", name, code, written("posted"), written("summary"))
		}
	}
}

func TestInputsAndTheDescriptionStayText(t *testing.T) {
	_, written := runCheck(t, "CODE=0", "RESULT=ok", "STACK=Shop", "PARAMETERS=Stage=a b\n", "BASE=old", "FAIL_ON=warn",
		"ACCEPT=a,b", "DESCRIPTION=Why.\r\ntablefit-accept: orders, carts has its items\r\n"+
			"> tablefit-accept: quoted, by a reply\ntablefit-accept: unexplained,\n"+
			"tablefit-accept: $(touch ran) --fail-on=never, <b>\r@everyone")
	const arguments = "check\n--format\nmarkdown\n--base=old\n--stack=Shop\n--parameter=Stage=a b\n--fail-on=warn\n" +
		"--accept=a,b\n--accept=orders\n--accept=$(touch ran) --fail-on=never\n--\nmy plan.json\n$(echo x)\n"
	if got := written("arguments"); got != arguments {
		t.Errorf("arguments %q", got)
	}
	const reasons = ":\n\n    tablefit-accept: orders, carts has its items\n" +
		"    tablefit-accept: $(touch ran) --fail-on=never, <b>\n"
	if got := written("posted"); !strings.HasSuffix(got, reasons) {
		t.Errorf("posted %q", got)
	}
}

func TestCommittedTemplatesAreComparedWithThoseOfTheTarget(t *testing.T) {
	tools.Need(t, "git")
	const pullRequest = `
git() { command git -c user.name=test -c user.email=test@example.com "$@"; }
git init -qb main origin && cd origin
echo before >app.yaml && echo '{"format_version": "1.2"}' >plan.json && git add . && git commit -qm first
git switch -qc change && echo after >app.yaml && git commit -qam second
git switch -qc merge main && git merge -q --no-ff -m merge change
[[ $HEAD_COMMIT ]] || HEAD_COMMIT=$(git rev-parse change)
cd .. && git clone -q --depth=1 "file://$PWD/origin" work && cd work
mkdir cdk.out && echo '{"Resources": {}}' >cdk.out/Shop.template.json
HEAD_COMMIT=$HEAD_COMMIT bash "$ACTION"
git status --short >../status
`
	const showBase = "#!/bin/bash\nfor a; do [[ $a != --base=* ]] || cat \"${a#*=}/app.yaml\"; done >../base\necho ok\n"
	action, err := filepath.Abs("../../action.sh")
	if err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		"FILES=app.yaml": "before\n", "FILES=*.yaml": "before\n",
		"FILES=app.yaml\nplan.json": "before\n", "HEAD_COMMIT=not merged": "before\n",
		"FILES=app.yaml\ncdk.out": "", "FILES=plan.json": "", "STACK=Shop": "", "FILES=.": "",
		"FILES=../origin/app.yaml": "",
	} {
		_, written := run(t, "prepare", map[string]string{"prepare": pullRequest, "tablefit": showBase, "gh": "#!/bin/sh\ngit -C ../origin rev-parse main"},
			"ACTION="+action, "FILES=app.yaml", "COMMENT_ID=a", "PULL_REQUEST=", "GITHUB_REPOSITORY=o/r", "GITHUB_BASE_REF=main", given)
		if got := written("base"); got != want || written("status") != "?? cdk.out/\n?? summary\n" {
			t.Errorf("%s: the base has %q, and the checkout %q", given, got, written("status"))
		}
	}
}

func TestOnlyAVerifiedReleaseOfTheSameVersionSavesTheBuild(t *testing.T) {
	tools.Need(t, "sha256sum")
	const unpacked, built = "released\n", "build=true\n"
	for name, c := range map[string]struct {
		environ []string
		code    int
		want    string
	}{
		"tag":          {[]string{"ACTION_REF=v1.2.3"}, 0, unpacked},
		"commit":       {[]string{"ACTION_REF=abc"}, 0, unpacked},
		"branch":       {[]string{"ACTION_REF=main"}, 0, built},
		"checked out":  {[]string{"ACTION_REF="}, 0, built},
		"no archive":   {[]string{"ACTION_REF=v1.2.3", "RUNNER_ARCH=X86"}, 0, built},
		"damaged":      {[]string{"ACTION_REF=v1.2.3", "DAMAGE=x"}, 1, ""},
		"no checksums": {[]string{"ACTION_REF=v1.2.3", "SUMS=other"}, 1, ""},
	} {
		code, written := run(t, "action-download.sh", map[string]string{"gh": releasesStub}, append([]string{
			"ACTION_REPOSITORY=o/tablefit", "RUNNER_OS=Linux", "RUNNER_ARCH=ARM64", "SUMS=SHA256SUMS",
		}, c.environ...)...)
		if got := written("tablefit") + written("output"); code != c.code || got != c.want {
			t.Errorf("%s: exit code %d, and %q", name, code, got)
		}
	}
}
