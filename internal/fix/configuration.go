package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var (
	// unread are files that add to a module or override it, in ways that are not followed here.
	unread    = regexp.MustCompile(`\.(tf|tofu|auto\.tfvars)\.json$|^terraform\.tfvars\.json$|(^|_)override\.(tf|tofu)$`)
	automatic = regexp.MustCompile(`^terraform\.tfvars$|\.auto\.tfvars$`)
)

// module is a folder of Terraform files.
type module struct {
	folder      string
	files, vars []*file
	// doubt says why none of its tables may be edited, if that is so.
	doubt string
}

type block struct {
	*file
	*hclsyntax.Block
}

func (b block) position() string { return spanOf(b.file, b.Range()).String() }

// blocks are those of a type whose labels begin with the given ones. The type "" gives all.
func (m *module) blocks(kind string, labels ...string) []block {
	var found []block
	for _, f := range m.files {
		for _, b := range f.body.Blocks {
			if kind == "" || b.Type == kind && len(b.Labels) >= len(labels) &&
				slices.Equal(b.Labels[:len(labels)], labels) {
				found = append(found, block{f, b})
			}
		}
	}
	return found
}

// parse keeps what it could read of a faulty file.
func (f *file) parse() error {
	parsed, problems := hclsyntax.ParseConfig([]byte(f.text), f.name, hcl.InitialPos)
	f.body = parsed.Body.(*hclsyntax.Body)
	for _, b := range f.body.Blocks {
		if labels := map[string]int{"resource": 2, "module": 1, "variable": 1}; len(b.Labels) < labels[b.Type] {
			f.body = &hclsyntax.Body{}
			return fmt.Errorf("%s lacks a label", block{f, b}.position())
		}
	}
	if problems.HasErrors() {
		// The parser's own message can quote the input.
		return fmt.Errorf("%s:%d is not valid Terraform", f.name, problems[0].Subject.Start.Line)
	}
	return nil
}

// configuration is all the Terraform code that was found.
type configuration struct {
	*files
	plan    Plan
	modules map[string]*module
	roots   []*module
	// varFiles are those that count only when they are named.
	varFiles []*file
	err      error
}

func readConfiguration(all *files, plan Plan) *configuration {
	c := &configuration{files: all, plan: plan, modules: map[string]*module{}}
	var given []*module
	for _, f := range all.sorted() {
		if name := filepath.Base(f.path); strings.HasSuffix(name, ".tfvars") && !automatic.MatchString(name) {
			c.err, c.varFiles = errors.Join(c.err, f.parse()), append(c.varFiles, f)
		} else if terraformFile.MatchString(name) {
			given = append(given, c.module(filepath.Dir(filepath.Join(all.base, f.name))))
		}
	}
	called := map[*module]bool{}
	for _, m := range given {
		if slices.Contains(c.roots, m) {
			continue
		}
		c.roots = append(c.roots, m)
		for _, call := range m.blocks("module") {
			called[c.source(m, call)] = true
		}
	}
	c.roots = slices.DeleteFunc(c.roots, func(m *module) bool { return called[m] || len(m.files) == 0 })
	for _, f := range c.varFiles {
		c.assign(f)
	}
	return c
}

// assign gives a file of variables to the nearest root above it, or else to each that declares what it sets.
func (c *configuration) assign(f *file) {
	var owners []*module
	for _, m := range c.roots {
		if within(m.folder, f.path) {
			owners = []*module{m}
		}
	}
	if owners == nil {
		owners = c.roots
	}
	for _, m := range owners {
		declared := func(name string) bool { return len(m.blocks("variable", name)) > 0 }
		if !slices.Contains(m.vars, f) && slices.ContainsFunc(slices.Collect(maps.Keys(f.body.Attributes)), declared) {
			m.vars, f.readers = append(m.vars, f), append(f.readers, m)
		}
	}
}

// module reads a whole folder, even if only some of it was given.
func (c *configuration) module(folder string) *module {
	folder, err := realPath(folder)
	if m := c.modules[folder]; m != nil || err != nil {
		return cmp.Or(m, &module{})
	}
	m := &module{folder: folder}
	c.modules[folder] = m
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		// OpenTofu takes main.tofu in place of main.tf.
		_, noTofu := os.Stat(filepath.Join(folder, strings.TrimSuffix(name, ".tf")+".tofu"))
		if unread.MatchString(name) || noTofu == nil && strings.HasSuffix(name, ".tf") {
			if content, err := os.ReadFile(filepath.Join(folder, name)); err != nil || !onlyBackend(name, content) {
				m.doubt = name + " may override it"
			}
			continue
		}
		if !terraformFile.MatchString(name) || strings.HasSuffix(name, ".json") || name[0] == '.' {
			continue
		}
		f, readErr := c.read(filepath.Join(folder, name))
		if err = errors.Join(err, readErr); f == nil {
			continue
		}
		switch err = errors.Join(err, f.parse()); {
		case !strings.HasSuffix(name, ".tfvars"):
			m.files = append(m.files, f)
		case name == "terraform.tfvars":
			m.vars = slices.Insert(m.vars, 0, f)
		case automatic.MatchString(name):
			m.vars = append(m.vars, f)
		default:
			c.varFiles = append(c.varFiles, f)
		}
	}
	if err != nil {
		m.doubt, c.err = "a file beside it cannot be read", errors.Join(c.err, err)
	}
	return m
}

// onlyBackend reports whether an override has nothing but a terraform block, as those that pipelines write do.
func onlyBackend(name string, content []byte) bool {
	f := file{name: name, text: string(content)}
	return strings.Contains(name, "override.") && f.parse() == nil &&
		!slices.ContainsFunc(f.body.Blocks, func(b *hclsyntax.Block) bool { return b.Type != "terraform" })
}

// source is the module that a call names by a local path, or nil.
func (c *configuration) source(caller *module, call block) *module {
	path := instance{scope: &scope{module: caller, memo: map[string]cty.Value{}}, block: call}.string("source")
	if !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
		return nil
	}
	return c.module(filepath.Join(caller.folder, path))
}

// deployments has a scope for each file of variables that has to be named, and one for none.
func (c *configuration) deployments(root *module) []*scope {
	always := slices.DeleteFunc(slices.Clone(root.vars), func(f *file) bool {
		return !automatic.MatchString(filepath.Base(f.path))
	})
	var scopes []*scope
	add := func(name string, varFiles []*file) {
		scopes = append(scopes, &scope{module: root, varFiles: varFiles, trail: []string{name},
			memo: map[string]cty.Value{}})
	}
	for _, f := range root.vars {
		if !slices.Contains(always, f) {
			add(f.path, append(slices.Clone(always), f))
		}
	}
	add("", always)
	variables := root.blocks("variable")
	if c.plan.Tables == nil || len(variables) != len(c.plan.Variables) ||
		slices.ContainsFunc(variables, func(b block) bool {
			_, planned := c.plan.Variables[b.Labels[0]]
			return !planned
		}) {
		return scopes
	}
	// The plan is that of the first deployment whose own file agrees with it.
	at := slices.IndexFunc(scopes, func(s *scope) bool {
		return s.trail[0] == "" || !slices.ContainsFunc(variables, func(b block) bool {
			d, found := s.define("var", b.Labels[0])
			return found && d.depth == 0 && !alike(c.plan.Variables[b.Labels[0]], d.evaluate())
		})
	})
	planned, overridden := scopes[at], map[string]cty.Value{}
	for name, value := range c.plan.Variables {
		if !alike(value, planned.lookUp("var", name)) {
			overridden[name] = value
		}
	}
	planned.overridden, planned.memo = overridden, map[string]cty.Value{}
	return scopes
}
