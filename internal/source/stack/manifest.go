package stack

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"

	"tablefit/analyzer"
	"tablefit/internal/source/iac"
)

var cdkEnvironment = regexp.MustCompile(`^aws://(?:(\d{12})|[^/]*)/(.*)$`)

// synthesised are the stacks that the CDK wrote into a folder, by the name of their template.
func synthesised(folder string) map[string]iac.Options {
	var manifest struct {
		Artifacts map[string]struct {
			Environment string
			Properties  struct{ TemplateFile, StackName string }
		}
	}
	// Most templates have none, and a manifest.json may be another tool's.
	content, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	if err != nil || json.Unmarshal(content, &manifest) != nil {
		return nil
	}
	stacks := map[string]iac.Options{}
	for id, artifact := range manifest.Artifacts {
		if place := cdkEnvironment.FindStringSubmatch(artifact.Environment); place != nil {
			stack := iac.Options{StackName: cmp.Or(artifact.Properties.StackName, id), Account: place[1]}
			if analyzer.IsRegion(place[2]) {
				stack.Region = place[2]
			}
			stacks[artifact.Properties.TemplateFile] = stack
		}
	}
	return stacks
}

// withManifest adds the name, account and region that the CDK wrote beside a template. Otherwise the tables
// of a stack for another region would look new.
func withManifest(path string, options iac.Options) iac.Options {
	stack := synthesised(filepath.Dir(path))[filepath.Base(path)]
	options.StackName = stack.StackName
	options.Account, options.Region = cmp.Or(stack.Account, options.Account), cmp.Or(stack.Region, options.Region)
	return options
}

// relocates reports whether the CDK's manifests give two templates another stack name, account or region.
func relocates(base, path string) bool {
	was, now := withManifest(base, iac.Options{}), withManifest(path, iac.Options{})
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(was.StackName, now.StackName) || differ(was.Account, now.Account) || differ(was.Region, now.Region)
}

// NameOf is the name that the CDK gives a template's stack, or else empty.
func NameOf(path string) string {
	return withManifest(path, iac.Options{}).StackName
}
