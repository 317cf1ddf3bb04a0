package fix

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/difference"
	"tablefit/internal/source/iac"
)

var (
	hasResources = regexp.MustCompile(`(?m)(^|\r)["']?Resources["']?:|"Resources"\s*:`)
	tableType    = regexp.MustCompile(`AWS::(DynamoDB::(Global)?Table|Serverless::SimpleTable|Cassandra::Table)`)
)

// templateTable is a table in a CloudFormation or SAM template.
type templateTable struct {
	*file
	// declared is the table as the template had it before any edit.
	declared iac.Table
	template iac.File
	options  Options
}

func isTemplate(f *file) bool {
	return !terraformFile.MatchString(f.path) && !programFile.MatchString(f.path) &&
		hasResources.MatchString(f.text) && tableType.MatchString(f.text)
}

func findInTemplate(f *file, options Options) ([]declaration, error) {
	template, err := iac.Read(f.name, strings.NewReader(f.text), iac.Options{Parameters: options.Parameters})
	var found []declaration
	for _, table := range template.Tables {
		if table.DeclaresTable() {
			found = append(found, templateTable{f, table, template, options})
		}
	}
	return found, err
}

func (t templateTable) kind() string { return t.declared.Type }

func (t templateTable) position() string {
	root, err := readYAML(t.file)
	if resource := root.get("Resources", t.declared.Address); err == nil && resource != nil {
		return resource.member.String()
	}
	return t.name
}

// optionsFor are those under which the template would have made a table.
func (t templateTable) optionsFor(id analyzer.TableID, stack analyzer.Stack) iac.Options {
	options := iac.Options{
		Region: id.Region, Account: id.Account, Now: t.options.Now, Parameters: t.options.Parameters, StackName: stack.Name,
	}
	if stack.LogicalID != "" {
		options.PhysicalIDs = map[string]string{stack.LogicalID: iac.Table{TableID: id}.PhysicalID()}
		options.SomePhysicalIDs = true
	}
	return options
}

// matches goes by the name, or where that is not literal, by the logical ID in the table's tags.
func (t templateTable) matches(table analyzer.Table) bool {
	stack := table.Stack().Name
	return (t.options.Stack == "" || stack == "" || stack == t.options.Stack) && t.resembles(table)
}

func (t templateTable) resembling() func(analyzer.Table) bool { return t.resembles }

// resembles is true of a table that any stack may have made from the template.
func (t templateTable) resembles(table analyzer.Table) bool {
	stack := table.Stack()
	if table.Service != t.declared.Service || stack.LogicalID != "" && stack.LogicalID != t.declared.Address {
		return false
	}
	if table.Name == t.declared.Name {
		return true
	}
	if stack.LogicalID == "" {
		return false
	}
	root, _ := readYAML(t.file) // Without it, the name does not look literal, and the edit is refused.
	return root.get("Resources", t.declared.Address, "Properties", "TableName").string() == ""
}

func (t templateTable) in(template iac.File) (iac.Table, bool) {
	at := slices.IndexFunc(template.Tables, func(table iac.Table) bool { return table.Address == t.declared.Address })
	if at < 0 {
		return iac.Table{}, false
	}
	return template.Tables[at], true
}

func (t templateTable) read(table advice.Recommendation) (iac.File, iac.Table, error) {
	template, err := iac.Read(t.name, strings.NewReader(t.text), t.optionsFor(table.TableID, table.Stack))
	declared, found := t.in(template)
	if err == nil && !found {
		err = errors.New("a condition leaves it out of the template")
	}
	return template, declared, err
}

func (t templateTable) edit(e *editor, table advice.Recommendation, procedure changes.Procedure) {
	root, err := readYAML(t.file)
	_, declared, readErr := t.read(table)
	if err = errors.Join(err, readErr); err != nil {
		e.refuse("%w", err)
		return
	}
	resources := root.get("Resources")
	own := resources.get(declared.Address)
	switch {
	case own == nil:
		e.refuse("a function or a YAML alias declares it")
		return
	case own.get("Metadata", "aws:cdk:path") != nil || resources.get("CDKMetadata") != nil ||
		root.get("Parameters", "BootstrapVersion") != nil || strings.Contains(t.path, "cdk.out"):
		e.refuse("the CDK writes this template; --changes cdk gives the code")
	case declared.Name != table.Name && t.options.Stack == "" && declared.Name != "":
		e.refuse("the template names it %s; give its parameters with --parameter, or add --stack", declared.Name)
	// Another template may well have a table of the same logical ID.
	case t.declared.Name != table.Name && t.options.Stack == "" && !t.gives(declared, table, table.Current) &&
		!t.gives(declared, table, table.Recommended):
		e.refuse("only its logical ID matches, and the settings differ; add --stack %s if this is its template",
			table.Stack.Name)
	case t.kind() == changes.TemplateKeyspacesTable && (len(declared.Scalers()) > 0 || schedules(table)):
		e.refuse("an AWS::Cassandra::Table cannot hold scheduled actions or separate scaling resources")
	}
	t.resolveParameters(root, resources, table.Region)
	// Each stack keeps its own values of parameters, and shares the rest.
	resources.share(e.sibling)

	code := changes.Code{Type: t.kind(), Label: declared.Address, Labels: map[changes.Role]string{}}
	for _, p := range slices.Concat(resources.members, membersOf(root.get("Parameters"))) {
		code.Taken = append(code.Taken, p.key)
	}
	attached, last := map[changes.Role]*place{}, own
	for _, scaling := range declared.Scalers() {
		role := changes.Role{Type: scaling.Type, Part: analyzer.Part{Index: scaling.Index}, Direction: scaling.Direction}
		if resources.get(scaling.Address) == nil {
			e.refuse("a function or a YAML alias declares %s", scaling.Address)
			return
		}
		attached[role], code.Labels[role] = resources.get(scaling.Address), scaling.Address
	}
	edit := procedure.In(code)
	added, removed := e.mergeResources(edit, own, attached)
	for _, p := range removed {
		e.needed = append(e.needed, &reference{name: p.key, uses: usesOf(p.key, root, p)})
	}
	e.dropUnusedParameters(root)
	for _, p := range attached {
		if p.start > last.start && !slices.Contains(removed, p) {
			last = p
		}
	}
	for _, resource := range added {
		if condition := own.get("Condition"); condition != nil {
			resource.Body.Content = slices.Insert(resource.Body.Content, 2, text("Condition"), text(condition.string()))
		}
		e.add(resources, resource.Label, resource.Body)
		e.added[len(e.added)-1].after = last
	}
}

// dropUnusedParameters removes those whose last use goes, which cfn-lint would warn of.
func (e *editor) dropUnusedParameters(root *place) {
	stays := func(use span) bool {
		return !slices.ContainsFunc(e.removed, func(p *place) bool { return p.member.holds(use) })
	}
	if root.get("Metadata", "AWS::CloudFormation::Interface") != nil {
		return
	}
	for _, parameter := range membersOf(root.get("Parameters")) {
		if uses := usesOf(parameter.key, root, parameter); len(uses) > 0 && !slices.ContainsFunc(uses, stays) {
			e.remove(parameter)
			e.notes = append(e.notes, "The parameter "+parameter.key+" is gone, so stop passing it.")
		}
	}
}

func membersOf(p *place) []*place {
	if p == nil {
		return nil
	}
	return p.members
}

// resolveParameters lets each Ref under a place lead to its parameter's default.
func (t templateTable) resolveParameters(root, p *place, region string) {
	for _, member := range p.members {
		t.resolveParameters(root, member, region)
	}
	name := p.get("Ref").string()
	if p.shape == computed && strings.HasSuffix(strings.TrimSpace(t.text[p.member.start:p.start]), "!Ref") {
		name = strings.Trim(p.text(), `"'`)
	}
	if name == "AWS::Region" {
		p.value = &region
	}
	parameter := root.get("Parameters", name)
	if parameter == nil || name == "" {
		return
	}
	fallback := parameter.get("Default")
	if given, found := t.options.Parameters[name]; found && given != fallback.string() {
		p.value = &given
		return
	}
	if fallback == nil || strings.HasPrefix(parameter.get("Type").string(), "AWS::SSM") {
		return
	}
	p.value = fallback.value
	p.follow = func() *place {
		target := *fallback
		target.via = &reference{from: p, name: name, uses: usesOf(name, root, parameter)}
		target.accepts = func(value string) bool { return allows(parameter, value) }
		return &target
	}
}

// usesOf finds a parameter or a resource by its name, wherever a value may mean it.
func usesOf(name string, root, definition *place) []span {
	mention := regexp.MustCompile(`^["']?` + regexp.QuoteMeta(name) + `(\.[\w.]+)?["']?$|\$\{` +
		regexp.QuoteMeta(name) + `[.}]`)
	var uses []span
	var visit func(*place)
	visit = func(p *place) {
		// The console's layout of parameters uses no value.
		if p == definition || p.key == "AWS::CloudFormation::Interface" {
			return
		}
		if written := p.span; len(p.members) == 0 {
			if written.start == written.end {
				written = p.member
			}
			if mention.MatchString(written.text()) {
				uses = append(uses, written)
			}
		}
		for _, member := range p.members {
			visit(member)
		}
	}
	visit(root)
	return uses
}

func allows(parameter *place, value string) bool {
	number, _ := strconv.ParseFloat(value, 64) // Only a number has bounds.
	lowest, noLowest := strconv.ParseFloat(parameter.get("MinValue").string(), 64)
	highest, noHighest := strconv.ParseFloat(parameter.get("MaxValue").string(), 64)
	choices, pattern := membersOf(parameter.get("AllowedValues")), parameter.get("AllowedPattern")
	fits, _ := regexp.MatchString("^(?:"+pattern.string()+")$", value) // A pattern that Go cannot read does not fit.
	return (noLowest != nil || number >= lowest) && (noHighest != nil || number <= highest) &&
		(pattern == nil || fits) &&
		(choices == nil || slices.ContainsFunc(choices,
			func(choice *place) bool { return equal(choice.string(), value) }))
}

// finish reads the edited template as check does, so that a second reader has to agree with the edit.
func (t templateTable) finish(e *editor, table advice.Recommendation, _ changes.Procedure) {
	template, _, err := t.read(table)
	deployed, deployedErr := t.template.With(t.optionsFor(table.TableID, table.Stack))
	if err = errors.Join(err, deployedErr); err != nil {
		e.refuse("%w", err)
		return
	}
	declared, _ := t.in(iac.File{Tables: template.Over(deployed)})
	if unknown := slices.DeleteFunc(declared.Unknown, func(path string) bool {
		return strings.HasSuffix(path, "TableName") || strings.HasSuffix(path, "KeyspaceName")
	}); len(unknown) > 0 {
		e.refuse("%s cannot be worked out; --parameter may settle it", unknown[0])
	} else if was, _ := t.in(deployed); declared.Action == iac.Replace || declared.Name != was.Name {
		e.refuse("the edit would replace the table")
	} else if faults := slices.Concat(declared.Rejections, declared.Faults); len(faults) > 0 {
		e.refuse("check would fail the edited template: %s", strings.TrimSuffix(faults[0], "."))
	} else if !t.gives(declared, table, table.Recommended) {
		e.refuse("deploying the edited template would not give the advised settings")
	}
}

// gives reports whether deploying a declaration would leave the table with some settings.
func (templateTable) gives(declared iac.Table, table advice.Recommendation, wanted analyzer.Settings) bool {
	got := declared.Apply(analyzer.Table{TableID: table.TableID, Settings: table.Current}).Settings
	if got.Mode != wanted.Mode || len(got.Parts()) != len(wanted.Parts()) {
		return false
	}
	return !slices.ContainsFunc(wanted.Parts(), func(part analyzer.Part) bool {
		if got.Of(part) == nil || difference.InClass(got, wanted, part.Replica) {
			return true
		}
		return slices.ContainsFunc(analyzer.Directions[:], func(direction analyzer.Direction) bool {
			has, wants := *got.Of(part), *wanted.Of(part)
			// A switch raises warm throughput by itself, and a policy on a range of one value decides nothing.
			has.Warm = wants.Warm
			// No template says that a policy is put again.
			wants.At(direction).PutAgain = false
			if c := has.At(direction); c.Min == c.Max {
				c.Target = wants.Get(direction).Target
			}
			return len(difference.Kinds(has, wants, direction)) > 0
		})
	})
}
