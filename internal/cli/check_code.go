package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tablefit/analyzer"
	"tablefit/internal/check"
	"tablefit/internal/config"
	"tablefit/internal/fix"
	"tablefit/internal/scan"
	"tablefit/internal/source/iac"
	"tablefit/internal/source/snapshot"
	"tablefit/internal/source/stack"
)

// templateFlags say what a template does not.
type templateFlags struct {
	base           string
	stacks         []string
	parameters     map[string]string
	parameterFiles []string
}

func (f *templateFlags) addTemplates(group flagGroup) {
	group.text(&f.base, "base", "FILE", "the template as it was, or a folder of them; tables left alone are not reported")
	group.add("stack", "the deployed stack, for its generated names, its parameters and what the template removes; "+
		"with several templates, repeat it as FILE=NAME",
		flagValue{placeholder: "NAME", set: func(text string) error {
			f.stacks = append(f.stacks, text)
			return nil
		}})
	addFile := func(path string) error {
		if path = strings.TrimPrefix(path, "file://"); path == "" {
			return errors.New("name a file")
		}
		f.parameterFiles = append(f.parameterFiles, path)
		return nil
	}
	group.add("parameter", "the new value of a parameter, an import or "+stack.NameParameter+"; may be repeated",
		flagValue{placeholder: "KEY=VALUE", set: func(text string) error {
			if strings.HasPrefix(text, "file://") {
				return addFile(text)
			}
			return addParameter(f.parameters, text)
		}})
	group.add("parameter-file", "parameters as the AWS CLI, CodePipeline, Git sync or samconfig.toml has them",
		flagValue{placeholder: "FILE", set: addFile})
}

func addParameter(parameters map[string]string, text string) error {
	key, value, found := strings.Cut(text, "=")
	if _, repeated := parameters[key]; !found || repeated {
		return errors.New("give each parameter once, as KEY=VALUE")
	}
	parameters[key] = value
	return nil
}

func (f *templateFlags) given() bool {
	return f.base != "" || len(f.stacks)+len(f.parameters)+len(f.parameterFiles) > 0
}

// allParameters lets a later file outrank an earlier one, and --parameter both.
func (f *templateFlags) allParameters(files []string) (map[string]string, error) {
	all := map[string]string{}
	for _, path := range files {
		read, err := stack.ReadParameters(path)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, read)
	}
	maps.Copy(all, f.parameters)
	return all, nil
}

// baseParameters takes each file from the base, if that has it.
func (f *templateFlags) baseParameters(beside code) (all map[string]string, assumed bool) {
	files := slices.Clone(f.parameterFiles)
	for i, path := range files {
		earlier := beside.Earlier(path, f.base)
		if _, err := stack.ReadParameters(earlier); err == nil && stack.IsFolder(f.base) {
			files[i] = earlier
		} else {
			assumed = true
		}
	}
	for key := range f.parameters {
		assumed = assumed || !slices.Contains(stack.PseudoParameters, key)
	}
	all, _ = f.allParameters(files) // Each has been read already.
	return all, assumed
}

// code is a file to check, with the name of its deployed stack.
type code struct {
	stack.Pair
	stack string
}

func (f *templateFlags) listCode(patterns []string) (all []code, err error) {
	pairs, err := stack.Pairs(patterns, f.base)
	if err != nil {
		return nil, err
	}
	if f.base != "" && !stack.IsFolder(f.base) && len(pairs) > 1 {
		return nil, usagef("with several templates, --base takes a folder that holds them as they were")
	}
	for _, pair := range pairs {
		all = append(all, code{Pair: pair})
	}
	return f.withStacks(all)
}

// withStacks gives each --stack to its template. Names alone choose among the stacks of a CDK app.
func (f *templateFlags) withStacks(all []code) ([]code, error) {
	chooses := false
	for _, given := range f.stacks {
		path, name, paired := strings.Cut(given, "=")
		if !paired {
			name, chooses = given, true
		}
		at := slices.IndexFunc(all, func(file code) bool {
			if paired {
				return file.Path == filepath.Clean(path) || filepath.Base(file.Path) == path
			}
			return len(all) == 1 || stack.NameOf(file.Path) == name
		})
		if at < 0 || all[at].stack != "" {
			return nil, usagef("--stack %s goes with one template: with several, give each as FILE=NAME", given)
		}
		all[at].stack = name
	}
	return slices.DeleteFunc(all, func(file code) bool { return chooses && file.stack == "" }), nil
}

func (r *checkRun) codeChanges(ctx context.Context, paths []string) ([]check.Change, error) {
	files, err := r.listCode(paths)
	if err != nil {
		return nil, err
	}
	templates := stack.Comparer{
		AWS: r.aws, Live: len(r.from) == 0, Saved: sync.OnceValue(func() stack.Fleet { return r.savedFleet(ctx) }),
	}
	if templates.Parameters, err = r.allParameters(r.parameterFiles); err != nil {
		return nil, err
	}
	templates.BaseParameters, templates.Assumed = r.baseParameters(files[0])
	tables, notes := make([][]iac.Table, len(files)), make([][]string, len(files))
	hasTemplate := false
	for i, file := range files {
		template, err := r.readCode(file, templates.Parameters)
		if err != nil && !file.Named && !errors.As(err, new(usageError)) {
			tables[i] = unreadable(file, err)
			continue
		}
		if tables[i] = template.Tables; err == nil && template.Kind == iac.Template {
			tables[i], err = templates.Tables(ctx, template, r.codeOptions(templates.Parameters))
			hasTemplate, notes[i], templates.Notes = true, templates.Notes, nil
		}
		if err != nil {
			return nil, err
		}
	}
	// A checkout serves as the base of whatever files there are.
	if !hasTemplate && r.given() && !stack.IsFolder(r.base) {
		return nil, usagef("%s is a plan, which takes no --base, --stack or --parameter", paths[0])
	}
	if err := r.checkNames(templates.Parameters, slices.Concat(templates.Names, stack.PseudoParameters)); err != nil {
		return nil, err
	}
	var changes []check.Change
	for i, file := range files {
		// A folder or a pattern also has nested stacks, which their parents have covered.
		if slices.Contains(templates.Nested, file.Path) || file.Path == "" && slices.Contains(templates.Nested, file.Base) {
			continue
		}
		r.notes = append(r.notes, notes[i]...)
		for _, table := range tables[i] {
			if table.Action != iac.Unchanged {
				changes = append(changes, check.Change{Table: table})
			}
		}
	}
	return changes, nil
}

// unreadable takes a file that was found in a folder, which may be another tool's or a test's.
func unreadable(file code, err error) []iac.Table {
	if file.Unchanged() {
		return nil
	}
	if base, _ := iac.ReadFile(file.Base, iac.Options{}); base.Kind == iac.Plan && file.Path == "" ||
		base.Kind != iac.Template && errors.Is(err, iac.ErrNeither) {
		return nil
	}
	return []iac.Table{iac.Doubted(cmp.Or(file.Path, file.Base), "tablefit "+err.Error()+".")}
}

// checkNames lets a file have parameters of other templates, unless one looks like a name that is left without a value.
func (r *checkRun) checkNames(given map[string]string, names []string) error {
	open := slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, has := given[name]; return has })
	for _, key := range slices.Sorted(maps.Keys(given)) {
		_, typed := r.parameters[key]
		if hint := config.Suggest(key, open); !slices.Contains(names, key) && (typed || hint != "") {
			return usagef("--parameter: no template has a parameter %q%s", key, hint)
		}
	}
	return nil
}

func (r *checkRun) codeOptions(parameters map[string]string) iac.Options {
	return iac.Options{
		Region: cmp.Or(parameters["AWS::Region"], r.region), Account: cmp.Or(parameters["AWS::AccountId"], r.account),
		Now: r.now, Parameters: parameters,
	}
}

func (r *checkRun) readCode(file code, parameters map[string]string) (template stack.Template, err error) {
	options := r.codeOptions(parameters)
	options.Code = r.sourceOf(file.Path).Origins
	switch template.Stack, template.Moved = file.stack, file.Moved; file.Path {
	case "":
		template.File = stack.Empty(file.Base)
	case standardStream:
		template.File, err = iac.Read("standard input", r.stdin, options)
	default:
		template.File, err = iac.ReadFile(file.Path, options)
	}
	switch {
	case err != nil || template.Kind != iac.Template || r.base == "":
	case file.Base == "" && file.Path == standardStream:
		err = usagef("with standard input, --base takes the template as it was, and not a folder")
	case file.Base == "":
		template.Base = stack.Empty(r.base)
	// With a parameter, that shows what the parameter changes. Without, it would pass whatever the template says.
	case stack.SameFile(file.Base, file.Path) && len(parameters) == 0:
		err = usagef("--base leads to %s itself: give it the template as it was before the change", file.Path)
	default:
		// The change may be the one that mends it.
		if template.Base, err = stack.ReadBase(file.Base, options); err != nil && stack.IsFolder(r.base) && file.Path != "" {
			r.notes = append(r.notes, template.Name+" is checked without its base: "+err.Error()+".")
			template.Base, err = iac.File{}, nil
		}
	}
	return template, err
}

func (r *checkRun) sourceOf(path string) *fix.Source {
	if r.sources[path] == nil {
		r.sources[path] = fix.SourceOf(path)
	}
	return r.sources[path]
}

// locate finds the line of each checked table.
func (r *checkRun) locate(tables []check.Table) {
	locators := map[string]func(string) string{}
	for i, table := range tables {
		if table.File == "" {
			continue
		}
		if locators[table.File] == nil {
			locators[table.File] = r.sourceOf(table.File).Locator()
		}
		tables[i].Position = locators[table.File](table.Address)
	}
}

// savedFleet describes the tables of a snapshot that can be read twice. Its faults show when it is read for traffic.
func (r *checkRun) savedFleet(ctx context.Context) (fleet stack.Fleet) {
	if len(r.from) != 1 {
		return fleet
	}
	info, err := os.Stat(r.from[0])
	if err != nil || !info.Mode().IsRegular() {
		return fleet
	}
	file, err := os.Open(r.from[0])
	if err != nil {
		return fleet
	}
	content := snapshot.File{Reader: bufio.NewReader(file), Closer: file, Whole: file, Size: info.Size()}
	if replay, err := snapshot.Open(r.from[0], content); err == nil {
		replay.Names = []string{}
		replay.Passed = func(o analyzer.Observation) { fleet.Tables = append(fleet.Tables, o.Table) }
		seen, err := scan.Collect(ctx, replay, scan.Options{})
		fleet.Complete = err == nil && !replay.Partial && len(seen.Errors) == 0
		// A table that was skipped is not new, and may show its stack by its name.
		for _, skipped := range seen.Skipped {
			if table := (analyzer.Table{TableID: skipped.TableID}); table.Stack().Name != "" {
				fleet.Tables = append(fleet.Tables, table)
			}
		}
	}
	return fleet
}
