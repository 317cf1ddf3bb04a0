package fix

import (
	"path/filepath"
	"strings"

	"tablefit/internal/source/iac"
)

// Locator gives the file and the line of each address in a template or a plan, or "" for one that is not found.
func Locator(path string) func(address string) string {
	all := &files{byPath: map[string]*file{}}
	if f, _ := all.read(path); f != nil && isTemplate(f) { // One that cannot be read has no lines.
		f.name = filepath.ToSlash(path)
		root, _ := readYAML(f)
		return func(address string) string {
			if resource := root.get("Resources", address); resource != nil {
				return resource.member.String()
			}
			return ""
		}
	}
	c := readPlanCode(path)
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
