package changes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tablefit/analyzer"
)

// CloudFormation's types of resource.
const (
	TemplateTable          = "AWS::DynamoDB::Table"
	TemplateGlobalTable    = "AWS::DynamoDB::GlobalTable"
	TemplateSimpleTable    = "AWS::Serverless::SimpleTable"
	TemplateKeyspacesTable = "AWS::Cassandra::Table"
	TemplateTarget         = "AWS::ApplicationAutoScaling::ScalableTarget"
	TemplatePolicy         = "AWS::ApplicationAutoScaling::ScalingPolicy"
)

// keyParameter stands where only the owner knows the value. It accepts no name for a key,
// so a resource that is pasted whole fails to deploy instead of replacing the table.
const keyParameter = "KeepYourOwn"

// CloudFormation writes the settings that the procedure ends with, as a template to merge
// into the one that owns the table.
func (p Procedure) CloudFormation() string { return p.alone().CloudFormation() }

// CloudFormation writes one template, with a resource for each type that a table may have.
func (b Batch) CloudFormation() string {
	if len(b) == 0 {
		return ""
	}
	taken := identifiers{}
	taken.unique(keyParameter)
	var sections []string
	deployable := false
	for _, p := range b {
		c := p.change
		cfn := cloudFormation{c, labeller{taken: taken}}
		cfn.Label = cfn.newID(Role{}, c.logicalID(len(b) == 1))
		sections = append(sections, prefixed("# ", b.snippetHeading(p, c.cloudFormationAdvice())...))
		for _, declared := range cfn.declarations() {
			sections, deployable = append(sections, declared.write("# ")), deployable || declared.lacks == ""
		}
	}
	opening := prefixed("# ", append(b.overview(), "",
		"Merge the properties of a table's resource into your own, and keep the rest of it.",
		`Lines marked "yours" only hold the place of yours. A new key, type or logical ID replaces the table.`)...)
	resources := strings.Join(where(sections, func(section string) bool { return section != "" }), "\n")
	if !deployable {
		return opening + "\n" + resources
	}
	return opening + toYAML(
		member{"AWSTemplateFormatVersion", text("2010-09-09")},
		member{"Parameters", object(member{keyParameter, object(
			member{"Type", text("String")},
			member{"AllowedPattern", literal("^$")},
			member{"Description", text("Stands for what your template already says. Do not copy it.")},
		)})},
	) + "Resources:\n" + prefixed("  ", resources)
}

func toYAML(members ...member) string { return YAML(object(members...), 2) }

// YAML writes a tree with so many spaces to a level.
func YAML(value *yaml.Node, indent int) string {
	var written strings.Builder
	encoder := yaml.NewEncoder(&written)
	encoder.SetIndent(indent)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Sprintf("changes: a tree of printable text did not encode: %v", err))
	}
	return written.String()
}

type cloudFormation struct {
	change
	labeller
}

func (cfn cloudFormation) newID(role Role, stem string) string {
	return strings.ReplaceAll(cfn.labelOf(role, stem), "_", "")
}

// usableID is a logical ID that leaves room for the name of an index after it.
var usableID = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,99}$`)

func (c change) logicalID(alone bool) string {
	switch {
	case usableID.MatchString(c.stack.LogicalID):
		return c.stack.LogicalID
	case alone:
		return "Table"
	default:
		return pascalCase(identifier("table", c.table.Name))
	}
}

// declarations offers every type that may declare the table, since nothing in AWS tells which does.
func (cfn cloudFormation) declarations() []declaration {
	declare := func(kind string, advice ...string) declaration {
		var members []member
		for _, resource := range cfn.resources(kind) {
			members = append(members, member{resource.Label, resource.Body})
		}
		if len(members) > 1 {
			advice = append(advice,
				"Add the scaling resources, with your table's logical ID where they refer to "+cfn.Label+".",
				"If you have one for the same dimension, keep its logical ID and merge into it.")
		}
		return declaration{advice: advice, code: toYAML(members...), lacks: cfn.beyondTemplate(kind)}
	}
	global := func(lead string) declaration {
		return declare(TemplateGlobalTable, append([]string{lead}, cfn.seedAdvice()...)...)
	}
	switch {
	case cfn.table.Service == analyzer.Keyspaces && cfn.needsScalableTargets():
		return []declaration{
			declare(TemplateKeyspacesTable, "If yours has AutoScalingSpecifications, use the AWS CLI commands instead."),
		}
	case cfn.table.Service == analyzer.Keyspaces:
		return []declaration{declare(TemplateKeyspacesTable)}
	case cfn.replicated():
		return []declaration{
			global("This is for an AWS::DynamoDB::GlobalTable. For any other type, use the AWS CLI commands."),
		}
	}
	lead := "If yours is an AWS::DynamoDB::Table:"
	if len(cfn.to.Indexes) == 0 {
		lead = "If yours is an AWS::DynamoDB::Table (for an AWS::Serverless::SimpleTable, leave out BillingMode):"
	}
	table := declare(TemplateTable, lead)
	cfn.Label = cfn.newID(Role{}, cfn.Label+"AsGlobalTable")
	return []declaration{table, global("If yours is an AWS::DynamoDB::GlobalTable, as CDK's TableV2 is even in one region:")}
}

// resources are a table of one type, and the scaling resources that go with it.
func (cfn cloudFormation) resources(kind string) []Resource {
	table := Resource{Role: Role{Type: kind}, Label: cfn.Label}
	switch kind {
	case TemplateGlobalTable:
		table.Body = cfn.globalTableResource()
		return []Resource{table}
	case TemplateKeyspacesTable:
		if table.Body = cfn.cassandraTableResource(); !cfn.needsScalableTargets() {
			return []Resource{table}
		}
	case TemplateSimpleTable:
		table.Body = resource(kind, cfn.templateThroughput(analyzer.Part{}))
	default:
		table.Body = cfn.tableResource()
	}
	return append([]Resource{table}, cfn.scalingResources()...)
}

// beyondTemplate names the part of the change that a type of resource cannot hold, if there is one.
func (c change) beyondTemplate(kind string) string {
	switch {
	case kind == TemplateGlobalTable:
		return c.beyondGlobalTable()
	case kind == TemplateKeyspacesTable && !c.needsScalableTargets():
		return c.suspension()
	case kind != TemplateKeyspacesTable && c.replicated():
		return "the settings of replicas"
	case kind == TemplateSimpleTable && (len(c.classChanges())+len(c.partsToPrewarm()) > 0 ||
		c.to.Mode == analyzer.OnDemand && c.to.OnDemandMax != c.from.OnDemandMax):
		return "a class, warm throughput or an on-demand maximum"
	default:
		return ""
	}
}

// templateThroughput is sent for reads and writes together. So while either has to be sent, the other
// must carry the traffic of any hour.
func (c change) templateThroughput(part analyzer.Part) member {
	sent := c.switches() || c.has(func(d dimension) bool { return d.Part == part && d.setsExactly() })
	return provisionedThroughput(perDirection(func(direction analyzer.Direction) node {
		d := c.dimension(part, direction)
		return moving(!sent && d.scales(), number(c.declared(d)))
	}))
}

// needsScalableTargets is true of a Keyspaces table with a schedule, for which its own resource has no room.
func (c change) needsScalableTargets() bool { return c.has(dimension.scheduled) }

func (c change) cloudFormationAdvice() []string {
	var advice []string
	if c.switches() && c.to.Mode == analyzer.OnDemand {
		advice = append(advice, "Delete all provisioned throughput and auto scaling, for indexes and replicas too.")
	} else if c.switches() && c.table.Service == analyzer.DynamoDB {
		advice = append(advice, "Delete any on-demand throughput properties.")
	}
	return append(advice, c.updateAdvice()...)
}

func resource(kind string, properties ...member) node {
	// Properties that were left out would be taken out of the owner's resource, with its name and keys.
	all := cmp.Or(object(properties...), &yaml.Node{Kind: yaml.MappingNode})
	return object(member{"Type", text(kind)}, member{"Properties", all})
}

func ref(name string) node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!Ref", Value: name}
}

// yours is a placeholder, on one line so that the comment covers all of it.
func yours(value node) node {
	value.LineComment = Yours
	if value.Kind != yaml.ScalarNode {
		value.Style = yaml.FlowStyle
	}
	return value
}

// literal is a name that neither YAML nor CloudFormation takes for anything else. YAML 1.1
// reads a bare "yes" as true, and CloudFormation looks up "{{resolve:...}}" in any string.
func literal(name string) node {
	value := text(strings.ReplaceAll(name, "{{resolve:", "{{resolve_"))
	value.Style = yaml.DoubleQuotedStyle
	return value
}

func keySchema() member {
	return member{
		"KeySchema", yours(list(object(member{"AttributeName", ref(keyParameter)}, member{"KeyType", text("HASH")}))),
	}
}

func dynamoDBPlaceholders() []member {
	return []member{
		keySchema(),
		{"AttributeDefinitions",
			yours(list(object(member{"AttributeName", ref(keyParameter)}, member{"AttributeType", text("S")})))},
	}
}

func indexProperties(name string, settings ...member) node {
	return object(slices.Concat([]member{
		{"IndexName", literal(name)}, keySchema(), {"Projection", yours(object(member{"ProjectionType", text("ALL")}))},
	}, settings)...)
}

func (c change) classProperty(part analyzer.Part) member {
	return member{"TableClass", when(c.showsClass(part), text(classOf(c.to, part)))}
}

func (c change) tableResource() node {
	throughput := func(index string) []member {
		part := analyzer.Part{Index: index}
		return []member{
			c.templateThroughput(part), onDemandThroughput(c.to.Of(part).OnDemandMax),
			warmThroughput(c.warmTarget(part)),
		}
	}
	return resource(TemplateTable, slices.Concat(
		dynamoDBPlaceholders(),
		[]member{{"BillingMode", text(billingMode(c.to.Mode))}, c.classProperty(analyzer.Part{})},
		throughput(""),
		[]member{{"GlobalSecondaryIndexes", listOf(c.homeParts()[1:], func(part analyzer.Part) node {
			return indexProperties(part.Index, throughput(part.Index)...)
		})}},
	)...)
}

func (cfn cloudFormation) scalingResources() []Resource {
	var resources []Resource
	c := cfn.change
	for _, d := range where(c.dimensions(), dimension.scales) {
		stem := cfn.Label + pascalCase(d.label())
		if cfn.Label == "Table" && d.Index != "" {
			stem = pascalCase(d.label())
		}
		id := cfn.newID(d.role(TemplateTarget), stem+"Target")
		target := resource(TemplateTarget,
			member{"ServiceNamespace", text(c.namespace())},
			member{"ResourceId", cfn.resourceIDProperty(d.Part)},
			member{"ScalableDimension", text(c.scalableDimension(d))},
			member{"MinCapacity", number(d.to.Min)},
			member{"MaxCapacity", number(d.to.Max)},
			member{
				"SuspendedState", when(d.to.NoScaleOut, object(member{"DynamicScalingOutSuspended", boolean(true)})),
			},
			member{"ScheduledActions", listOf(d.to.Schedule, func(action analyzer.ScheduledAction) node {
				return object(
					member{"ScheduledActionName", literal(action.Name)},
					member{"Schedule", literal(expression(action))},
					member{"Timezone", literal(zoneOf(action))},
					member{"StartTime", when(!action.Start.IsZero(), literal(timestamp(action.Start)))},
					member{"EndTime", when(!action.End.IsZero(), literal(timestamp(action.End)))},
					member{"ScalableTargetAction", bounds(action)},
				)
			})},
		)
		if c.table.Service == analyzer.Keyspaces {
			target.Content = append(target.Content, text("DependsOn"), text(cfn.Label))
		}
		resources = append(resources, Resource{Role: d.role(TemplateTarget), Label: id, Body: target})
		if role := d.role(TemplatePolicy); d.to.Target > 0 {
			policy := cfn.newID(role, stem+"Policy")
			resources = append(resources, Resource{Role: role, Label: policy, Body: resource(TemplatePolicy,
				member{"PolicyName", literal(d.to.PolicyName)},
				member{"PolicyType", text("TargetTrackingScaling")},
				member{"ScalingTargetId", ref(id)},
				member{"TargetTrackingScalingPolicyConfiguration", c.trackingWithMetric(d)},
			)})
		}
	}
	return resources
}

// resourceIDProperty refers to a DynamoDB table, whose name CloudFormation may have chosen.
func (cfn cloudFormation) resourceIDProperty(part analyzer.Part) node {
	if cfn.table.Service == analyzer.Keyspaces {
		return literal(cfn.resourceID(part))
	}
	path := []node{text("table"), ref(cfn.Label)}
	if part.Index != "" {
		path = append(path, text("index"), literal(part.Index))
	}
	joined := list(text("/"), list(path...))
	joined.Tag, joined.Style = "!Join", yaml.FlowStyle
	return joined
}
