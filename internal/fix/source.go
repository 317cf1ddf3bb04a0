package fix

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"tablefit/internal/source/iac"
)

// Source is what a checked template or plan was written in. A plan's is read once, when it is first needed.
type Source struct {
	path   string
	ofPlan func() *planCode
	known  map[string]*iac.Origins
}

// SourceOf takes the path of a template or a plan.
func SourceOf(path string) *Source {
	read := sync.OnceValue(func() *planCode { return readPlanCode(path) })
	return &Source{path: path, ofPlan: read, known: map[string]*iac.Origins{}}
}

// Origins is an iac.Code. It takes every instance of a block together.
func (s *Source) Origins(address string, part ...string) *iac.Origins {
	id := fmt.Sprint(address, part)
	if _, asked := s.known[id]; !asked {
		s.known[id] = s.ofPlan().origins(strings.Split(address, "."), part)
	}
	return s.known[id]
}

// Locator gives the file and the line of each address in a template or a plan, or "" for one that is not found.
func (s *Source) Locator() func(address string) string {
	all := &files{byPath: map[string]*file{}}
	if f, _ := all.read(s.path); f != nil && isTemplate(f) { // One that cannot be read has no lines.
		f.name = filepath.ToSlash(s.path)
		root, _ := readYAML(f)
		return func(address string) string {
			if resource := root.get("Resources", address); resource != nil {
				return resource.member.String()
			}
			return ""
		}
	}
	c := s.ofPlan()
	return func(address string) (position string) {
		steps := strings.Split(iac.WithoutKeys(address), ".")
		// For a module from elsewhere, its call is the nearest line.
		for m := c.root; m != nil && len(steps) >= 2; steps = steps[2:] {
			found := m.blocks("resource", steps[0], steps[1])
			if steps[0] == "module" {
				found = m.blocks("module", steps[1])
			}
			if len(found) == 0 {
				break
			}
			position, m = found[0].position(), c.source(m, found[0])
		}
		return position
	}
}

// planCode is the Terraform code that a plan was made from.
type planCode struct {
	*configuration
	root *module
	// installed are the folders that init has given the module calls, by their names joined with dots.
	installed map[string]string
}

// readPlanCode looks beside the plan, which names no files, and then in the working folder.
func readPlanCode(plan string) *planCode {
	base, _ := realPath(".") // Without it, names are absolute.
	code := &planCode{installed: map[string]string{}, configuration: &configuration{
		files: &files{byPath: map[string]*file{}, base: base}, modules: map[string]*module{},
	}}
	if code.root = code.module(filepath.Dir(plan)); len(code.root.files) == 0 {
		code.root = code.module(".")
	}
	var manifest struct{ Modules []struct{ Key, Dir string } }
	content, _ := os.ReadFile(filepath.Join(code.root.folder, ".terraform", "modules", "modules.json"))
	_ = json.Unmarshal(content, &manifest) // Without it, only local modules are found.
	for _, call := range manifest.Modules {
		code.installed[call.Key] = filepath.Join(code.root.folder, call.Dir)
	}
	return code
}
