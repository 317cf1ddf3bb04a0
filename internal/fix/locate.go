package fix

import (
	"path/filepath"
	"strings"
)

// Locator gives the file and the line of each address in a template or a plan, or "" for one that is not found.
// A plan names no files, so its code is looked for beside it, and then in the working folder.
func Locator(path string) func(address string) string {
	base, _ := realPath(".") // Without it, names are absolute.
	all := &files{byPath: map[string]*file{}, base: base}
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
	c := &configuration{files: all, modules: map[string]*module{}}
	root := c.module(filepath.Dir(path))
	if len(root.files) == 0 {
		root = c.module(".")
	}
	return func(address string) (position string) {
		steps := strings.Split(instanceKeys.ReplaceAllString(address, ""), ".")
		// For a module from elsewhere, its call is the nearest line.
		for m := root; m != nil && len(steps) >= 2; steps = steps[2:] {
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
