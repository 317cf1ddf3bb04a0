package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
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
func (f *templateFlags) allParameters() (map[string]string, error) {
	all := map[string]string{}
	for _, path := range f.parameterFiles {
		read, err := stack.ReadParameters(path)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, read)
	}
	maps.Copy(all, f.parameters)
	return all, nil
}

// code is a file to check. Its path is empty for a template that only the base has.
type code struct {
	path, base, stack string
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// listCode opens folders, and pairs each file with its base.
func (f *templateFlags) listCode(patterns []string) (all []code, err error) {
	hasBases := isFolder(f.base)
	for _, path := range expandPatterns(patterns) {
		inner := []code{{path: filepath.Clean(path), base: f.base}}
		switch _, missing := os.Stat(path); {
		case isFolder(path):
			if inner, err = f.listFolder(inner[0].path, hasBases); err != nil {
				return nil, err
			}
		case hasBases && missing != nil && stack.Gone(path, f.base) != nil:
			inner = nil
		case hasBases:
			inner[0].base = stack.BaseOf(inner[0].path, f.base)
			// A shell has left out of a pattern the files that are gone.
			if len(f.stacks) == 0 {
				patterns = append(slices.Clip(patterns), filepath.Join(filepath.Dir(path), "*"+filepath.Ext(path)))
			}
		}
		all = append(all, inner...)
	}
	if hasBases {
		all = f.withGone(all, patterns)
	}
	slices.SortFunc(all, func(a, b code) int { return strings.Compare(a.path+a.base, b.path+b.base) })
	if all = slices.CompactFunc(all, func(a, b code) bool { return a.path == b.path && a.path != "" }); f.base != "" &&
		!hasBases && len(all) > 1 {
		return nil, usagef("with several templates, --base takes a folder that holds them as they were")
	}
	return f.withStacks(all)
}

// withGone adds the templates that only the base has, each as the earlier version of a new one if it has only moved.
func (f *templateFlags) withGone(all []code, patterns []string) []code {
	var gone []string
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
		gone = append(gone, stack.Gone(pattern, f.base)...)
	}
	for _, file := range all {
		gone = append(gone, file.base)
	}
	all = slices.DeleteFunc(all, func(file code) bool { return file.path == "" })
	for _, base := range gone {
		if base == "" || slices.ContainsFunc(all, func(file code) bool { return file.base == base }) {
			continue
		}
		at := slices.IndexFunc(all, func(file code) bool { return file.base == "" && stack.Moved(file.path, base) })
		if at < 0 {
			at, all = len(all), append(all, code{})
		}
		all[at].base = base
	}
	return all
}

func (f *templateFlags) listFolder(folder string, hasBases bool) (all []code, err error) {
	names, err := stack.In(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", folder, err)
	}
	// The base is either that folder as it was, or a checkout that has it.
	earlier, before := f.base, []string(nil)
	if within := filepath.Join(f.base, folder); isFolder(within) && filepath.IsLocal(folder) {
		earlier = within
	}
	if hasBases {
		if before, err = stack.In(earlier); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", earlier, err)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, before)))) {
		var file code
		if slices.Contains(names, name) {
			file.path = filepath.Join(folder, name)
		}
		if slices.Contains(before, name) {
			file.base = filepath.Join(earlier, name)
		} else if !hasBases {
			file.base = f.base
		}
		// The base may lie within the folder, and be found there too.
		base, end := filepath.Clean(f.base), string(filepath.Separator)
		if f.base == "" || base == folder || !strings.HasPrefix(file.path+end, base+end) {
			all = append(all, file)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no template and no plan", folder)
	}
	return all, nil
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
				return file.path == filepath.Clean(path) || filepath.Base(file.path) == path
			}
			return len(all) == 1 || stack.NameOf(file.path) == name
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
	if templates.Parameters, err = r.allParameters(); err != nil {
		return nil, err
	}
	tables, notes := make([][]iac.Table, len(files)), make([][]string, len(files))
	hasTemplate := false
	for i, file := range files {
		template, err := r.readCode(file, templates.Parameters)
		if tables[i] = template.Tables; err == nil && template.Kind == iac.Template {
			tables[i], err = templates.Tables(ctx, template, r.codeOptions(templates.Parameters))
			hasTemplate, notes[i], templates.Notes = true, templates.Notes, nil
		}
		if err != nil {
			return nil, err
		}
	}
	if !hasTemplate && r.given() {
		return nil, usagef("%s is a plan, which takes no --base, --stack or --parameter", paths[0])
	}
	if err := r.checkNames(templates.Parameters, slices.Concat(templates.Names, stack.PseudoParameters)); err != nil {
		return nil, err
	}
	var changes []check.Change
	for i, file := range files {
		// A folder or a pattern also has nested stacks, which their parents have covered.
		if slices.Contains(templates.Nested, file.path) || file.path == "" && slices.Contains(templates.Nested, file.base) {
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
	options.Code = fix.CodeOf(file.path)
	switch template.Stack = file.stack; file.path {
	case "":
		template.File = stack.Empty(file.base)
	case standardStream:
		template.File, err = iac.Read("standard input", r.stdin, options)
	default:
		template.File, err = iac.ReadFile(file.path, options)
	}
	switch {
	case err != nil || template.Kind != iac.Template || r.base == "":
	case file.base == "":
		template.Base = stack.Empty(r.base)
	// With a parameter, that shows what the parameter changes. Without, it would pass whatever the template says.
	case stack.SameFile(file.base, file.path) && len(parameters) == 0:
		err = usagef("--base leads to %s itself: give it the template as it was before the change", file.path)
	default:
		template.Base, err = stack.ReadBase(file.base, options)
	}
	return template, err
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
