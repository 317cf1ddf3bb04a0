package fix

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/iac"
)

// deepestCall ends modules that call themselves.
const deepestCall = 10

// terraformTable is a table that Terraform declares, as a resource or through a module.
type terraformTable struct {
	// instance is as the code stood when the table was found. Use now for how it stands.
	instance
	id analyzer.TableID
	// wasVariant and wasScaled describe a module's call before any edit.
	wasVariant string
	wasScaled  bool
	// sharers counts the tables that each end of a trail leads to.
	sharers map[string]int
	// sibling is the editor's.
	sibling string
}

func (c *configuration) declarations() []declaration {
	var found []declaration
	sharers := map[string]int{}
	for _, root := range c.roots {
		var named []terraformTable
		for _, s := range c.deployments(root) {
			for _, t := range c.tablesIn(s, "", s.overridden != nil) {
				// Beside files of variables, the defaults alone count only if they name another table.
				if s.trail[0] != "" {
					named = append(named, t)
				} else if s.overridden == nil && slices.ContainsFunc(named, func(other terraformTable) bool {
					return other.key(1) == t.key(1) && (t.id.Name == "" || t.id.Name == other.id.Name)
				}) {
					continue
				}
				for depth := range len(t.trail) + 1 {
					sharers[t.key(depth)]++
				}
				t.sharers, t.wasVariant = sharers, t.variant()
				t.wasScaled = t.string("autoscaling_enabled") == "true" || t.string("enable_autoscaler") == "true"
				found = append(found, t)
			}
		}
	}
	return found
}

func (in instance) address() string {
	return strings.TrimPrefix(in.Type+"."+strings.Join(in.Labels, "."), "resource.")
}

func (in instance) step() string { return in.folder + " " + in.address() }

func (t terraformTable) key(depth int) string {
	return strings.Join(append(slices.Clone(t.trail[depth:]), t.step()), "\n")
}

func (s *scope) enter(call instance, m *module) *scope {
	return &scope{module: m, call: &call, trail: append(slices.Clone(s.trail), call.step()),
		memo: map[string]cty.Value{}}
}

func (c *configuration) tablesIn(s *scope, prefix string, planned bool) []terraformTable {
	var tables []terraformTable
	for _, b := range slices.Concat(s.blocks("resource", changes.TerraformTable),
		s.blocks("resource", changes.TerraformKeyspacesTable), s.blocks("module")) {
		for _, in := range s.instances(b) {
			t := terraformTable{instance: in,
				id: analyzer.TableID{Service: analyzer.DynamoDB, Region: in.region()}}
			if child := c.source(s.module, b); b.Type == "module" && child != nil && t.kind() == "" {
				if len(s.trail) < deepestCall {
					tables = append(tables, c.tablesIn(s.enter(in, child), prefix+in.address()+".", planned)...)
				}
				continue
			}
			if t.id.Name = in.tableName(); t.kind() == changes.TerraformKeyspacesTable {
				t.id.Service = analyzer.Keyspaces
			}
			var fromPlan []terraformTable
			for _, table := range c.plan.Tables {
				address := iac.WithoutKeys(table.Address) + "."
				if planned && table.DeclaresTable() && table.Name != "" &&
					strings.HasPrefix(address, prefix+in.address()+".") {
					fromPlan = append(fromPlan, terraformTable{instance: in, id: table.TableID})
				}
			}
			if len(fromPlan) > 0 && (t.id.Name == "" || len(fromPlan) == 1) {
				tables = append(tables, fromPlan...)
			} else if t.kind() != "" {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

// kind is empty for a module whose inputs are not known.
func (in instance) kind() string {
	if in.Type == "module" {
		return moduleAt(in.string("source"))
	}
	return in.Labels[0]
}

func (in instance) tableName() string {
	switch in.kind() {
	case changes.TerraformTable, changes.CommunityModule:
		return in.string("name")
	case changes.CloudPosseModule:
		return in.cloudPosseName()
	case changes.TerraformKeyspacesTable:
		if keyspace, table := in.string("keyspace_name"), in.string("table_name"); keyspace != "" && table != "" {
			return keyspace + "." + table
		}
	}
	return ""
}

// region is empty unless the code surely names it.
func (in instance) region() string {
	if _, given := in.attribute("region"); given {
		return in.string("region")
	}
	if _, passed := in.attribute("providers"); passed {
		return ""
	}
	provider, chosen := in.attribute("provider")
	for _, b := range in.blocks("provider", "aws") {
		configured := instance{scope: in.scope, block: b}
		if alias := configured.string("alias"); !chosen && alias == "" ||
			chosen && spanOf(in.file, provider.Range()).text() == "aws."+alias {
			return configured.string("region")
		}
	}
	if in.call == nil || chosen {
		return ""
	}
	return in.call.region()
}

// exported has the attributes by which scaling resources refer to a table or a target.
func (s *scope) exported(kind, label string) cty.Value {
	found := s.blocks("resource", kind, label)
	if kind == "module" {
		found = s.blocks(kind, label)
	}
	if len(found) != 1 {
		return cty.DynamicVal
	}
	instances := s.instances(found[0])
	if _, keyed := found[0].Body.Attributes["for_each"]; keyed || len(instances) != 1 {
		return cty.DynamicVal
	}
	in, attributes := instances[0], map[string]cty.Value{}
	for _, name := range []string{"name", "keyspace_name", "table_name", "resource_id", "scalable_dimension"} {
		attributes[name] = in.value(name)
	}
	// What the table is called matters less than that two references to it match.
	if kind == changes.TerraformTable || isModule(in.kind()) {
		for _, name := range []string{"name", "id", "dynamodb_table_id", "table_name", "table_id"} {
			attributes[name] = cty.StringVal(cmp.Or(in.tableName(), in.address()))
		}
	} else if kind == "module" {
		return cty.DynamicVal
	}
	if in.each != nil {
		return cty.TupleVal([]cty.Value{cty.ObjectVal(attributes)})
	}
	return cty.ObjectVal(attributes)
}

func (t terraformTable) matches(table analyzer.Table) bool {
	fits := func(declared, actual string) bool { return declared == "" || actual == "" || declared == actual }
	inReplica := slices.ContainsFunc(table.Settings.Replicas,
		func(r analyzer.Replica) bool { return r.Region == t.id.Region })
	return t.id.Name == table.Name && t.id.Service == table.Service && table.Stack().Name == "" &&
		(fits(t.id.Region, table.Region) || inReplica) && fits(t.id.Account, table.Account)
}

// resembling goes by the names that another workspace, or another value of one variable, would give.
func (t terraformTable) resembling() func(analyzer.Table) bool {
	root := t.scope
	for root.call != nil {
		root = root.call.scope
	}
	names := []string{t.varying("terraform.workspace").tableName()}
	for _, variable := range root.blocks("variable") {
		names = append(names, t.varying("var."+variable.Labels[0]).tableName())
	}
	// A name that is all variable would fit every table.
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == anyValue || !strings.Contains(name, anyValue)
	})
	pattern := regexp.MustCompile("^(" + strings.NewReplacer(anyValue, ".+", "\n", "|").
		Replace(regexp.QuoteMeta(strings.Join(names, "\n"))) + ")$")
	return func(other analyzer.Table) bool {
		return other.Service == t.id.Service && other.Stack().Name == "" && pattern.MatchString(other.Name)
	}
}

func (t terraformTable) position() string { return t.now().position() }

// now finds the block again in the text as edited so far.
func (in instance) now() instance { return in.varying("") }

func (in instance) varying(input string) instance {
	s := *in.scope
	if s.memo, s.varied = map[string]cty.Value{}, input; s.call != nil {
		s.call = new(s.call.varying(input))
	}
	in.scope, in.block = &s, s.blocks(in.Type, in.Labels...)[0]
	return in
}

func (in instance) repetition() string {
	for at := &in; at != nil; at = at.call {
		if at.repeated {
			return "is shared through a count or a for_each"
		}
	}
	return ""
}

func (t terraformTable) shared(depth int) string {
	switch why := t.repetition(); {
	case why != "":
		return why
	case t.sharers[t.key(depth)] > 1:
		return "is shared by several tables, through a module or files of variables"
	case depth > 0:
		return t.sibling
	default:
		return ""
	}
}

func (t terraformTable) edit(e *editor, table advice.Recommendation, procedure changes.Procedure) {
	for in := &t.instance; in != nil; in = in.call {
		if in.doubt != "" {
			e.refuse("%s", in.doubt)
			return
		}
	}
	if t.kind() == "" {
		e.refuse("the inputs of this module are not known")
		return
	}
	in := t.now()
	t.sibling = e.sibling
	own, label := in.place(t.shared), in.Labels[len(in.Labels)-1]
	code := changes.Code{Type: t.kind(), Label: label, Labels: map[changes.Role]string{}}
	attached := map[changes.Role]*place{}
	for _, b := range in.blocks("resource") {
		if !strings.HasPrefix(b.Labels[0], "aws_appautoscaling_") {
			continue
		}
		code.Taken = append(code.Taken, b.Labels[1])
		for _, scaling := range in.instances(b) {
			role, found := scaling.roleFor(table, cmp.Or(in.tableName(), in.address()))
			if !found {
				continue
			}
			if attached[role] != nil || isModule(t.kind()) ||
				followsCapacity.MatchString(spanOf(b.file, b.Range()).text()) {
				e.refuse("%s scales it in a way that is not followed", b.position())
			}
			shared := func(depth int) string { return cmp.Or(scaling.repetition(), t.shared(depth)) }
			attached[role], code.Labels[role] = scaling.place(shared), b.Labels[1]
			if scaling.each != nil {
				code.Labels[role] += "[0]"
			}
		}
	}
	if in.each != nil && in.Type == "resource" {
		code.Label += "[0]"
	}
	e.spellsOut = isModule(t.kind())
	added, removed := e.mergeResources(procedure.In(code), own, attached)
	for _, resource := range added {
		t.addResource(e, own, resource)
	}
	for role, p := range attached {
		if label := strings.TrimSuffix(code.Labels[role], "[0]"); slices.Contains(removed, p) {
			e.needed = append(e.needed, &reference{name: role.Type + "." + label, uses: in.uses(role.Type, label)})
		}
	}
}

// followsCapacity finds a range that is worked out from the table's own capacity.
var followsCapacity = regexp.MustCompile(`aws_dynamodb_table\.[^\s"]+_capacity`)

// roleFor tells what a scaling resource does for a table, whose name the code may not give.
func (in instance) roleFor(table advice.Recommendation, declaredName string) (changes.Role, bool) {
	for _, part := range table.Current.Parts() {
		for _, direction := range analyzer.Directions {
			id := table.TableID
			id.Name = declaredName
			resource := in.string("resource_id")
			if part.Replica == "" && cmp.Or(in.region(), id.Region) == id.Region &&
				(resource == awsname.ResourceID(id, part.Index) ||
					resource == awsname.ResourceID(table.TableID, part.Index)) &&
				in.string("scalable_dimension") == awsname.ScalableDimension(id.Service, part.Index, direction) {
				role := changes.Role{Type: in.kind(), Part: part, Direction: direction}
				if role.Type == changes.TerraformAction {
					role.Action = in.string("name")
				}
				return role, true
			}
		}
	}
	return changes.Role{}, false
}

// addResource puts a scaling resource after the table, with the same provider and region.
func (t terraformTable) addResource(e *editor, own *place, resource changes.Resource) {
	if t.each != nil {
		e.refuse("new scaling resources would need the count or for_each at %s", own.member)
	}
	for _, key := range []string{"region", "provider"} {
		if p := own.get(key); p != nil {
			resource.Body.Content = slices.Insert(resource.Body.Content, 0, text(key), changes.Expression(p.text()))
		}
	}
	block := resource.Block()
	e.add(own.parent, block.Content[0].Value, block.Content[1])
}

var capacityAttribute = regexp.MustCompile(`_capacity|^global_secondary_index$|^capacity_specification$`)

// mergeIgnored makes Terraform ignore what auto scaling moves, and send all that the change sets.
func (e *editor) mergeIgnored(p *place, was, want changes.Resource) {
	lifecycle, missing := p.get("lifecycle"), slices.Clone(want.Ignored)
	ignored := lifecycle.get("ignore_changes")
	changed := slices.DeleteFunc(keysOf(want.Body, was.Body), func(key string) bool {
		return was.Body != nil && same(field(was.Body, key), field(want.Body, key))
	})
	if ignored != nil && ignored.shape != list {
		if len(changed) > 0 {
			e.refuse("%s ignores all changes", ignored.member)
		}
		return
	}
	// AWS raises warm throughput with capacity, and some providers then replace a table that declares less.
	if p.get("warm_throughput") != nil {
		missing = append(missing, "warm_throughput")
	}
	for _, item := range membersOf(ignored) {
		name := strings.Trim(item.text(), `"`)
		key := name[:strings.IndexAny(name+".", ".[")]
		switch {
		case slices.Contains(missing, name):
			missing = slices.DeleteFunc(missing, func(other string) bool { return other == name })
		case !slices.Contains(changed, key):
		case capacityAttribute.MatchString(name):
			e.remove(item)
		default:
			e.refuse("%s ignores changes to %s", item.member, name)
		}
	}
	whole := changes.Expression("[" + strings.Join(missing, ", ") + "]")
	switch {
	case len(missing) == 0:
	case lifecycle == nil:
		e.add(p, "lifecycle", object("ignore_changes", whole))
	case ignored == nil:
		e.add(lifecycle, "ignore_changes", whole)
	default:
		for _, name := range missing {
			e.add(ignored, "", changes.Expression(name))
		}
	}
}

// finish holds the new values to their variables' rules, and sees to what a module needs beside its call.
func (t terraformTable) finish(e *editor, table advice.Recommendation, procedure changes.Procedure) {
	now := t.now()
	for in := &now; in != nil; in = in.call {
		for _, variable := range in.blocks("variable") {
			for _, rule := range variable.Body.Blocks {
				rule := instance{scope: in.scope, block: block{variable.file, rule}}
				if rule.string("condition") == "false" {
					e.refuse("the validation at %s does not allow the new value", rule.position())
				}
			}
		}
	}
	if t.sibling = e.sibling; isModule(t.kind()) {
		t.finishModule(e, table, procedure)
	}
}
