package changes

import (
	"fmt"
	"strings"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
)

// CDK writes the settings that the procedure ends with as TypeScript, and is "" for Keyspaces.
func (p Procedure) CDK() string { return p.alone().CDK() }

// CDK writes a module of properties for the constructs that the owner has. It creates no table
// and holds no ID, name or key of one, so it cannot replace any. It leaves out Keyspaces tables.
func (b Batch) CDK() string {
	if b = b.of(analyzer.DynamoDB); len(b) == 0 {
		return ""
	}
	var sections []string
	taken := identifiers{}
	for _, p := range b {
		name := taken.unique(identifier("table", p.change.table.Name))
		sections = append(sections, prefixed("// ", b.snippetHeading(p, p.change.updateAdvice())...))
		if !p.change.replicated() {
			sections = append(sections, cdk{p.change}.tableV1(name, taken).write("// "))
		}
		sections = append(sections, cdk{p.change}.tableV2(taken.unique(name+"_v2"), taken).write("// "))
	}
	body := strings.Join(where(sections, func(section string) bool { return section != "" }), "\n")

	var written strings.Builder
	written.WriteString(prefixed("// ", append(b.overview(), "",
		"Spread these after your own properties, or copy the values, for the construct that you have.",
		"Keep its class, ID, name and keys: a change to any of them replaces the table.")...))
	for _, module := range [][2]string{
		{"cdk", ""}, {"appscaling", "/aws-applicationautoscaling"}, {"dynamodb", "/aws-dynamodb"},
	} {
		if strings.Contains(body, module[0]+".") {
			fmt.Fprintf(&written, "import * as %s from \"aws-cdk-lib%s\";\n", module[0], module[1])
		}
	}
	return written.String() + "\n" + body
}

type cdk struct{ change }

func tsName(label string) string {
	name := pascalCase(label)
	return strings.ToLower(name[:1]) + name[1:]
}

// export declares properties of a type, or nothing if there are none.
func export(label string, value node, kind string) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("export const %s = %s satisfies %s;\n", tsName(label), toTypeScript(value), kind)
}

// byName makes an object with a property for each part.
func byName(parts []analyzer.Part, name func(analyzer.Part) string, properties func(analyzer.Part) []member) node {
	var members []member
	for _, part := range parts {
		members = append(members, member{name(part), object(properties(part)...)})
	}
	return object(members...)
}

func indexName(part analyzer.Part) string { return part.Index }

func (c cdk) class(part analyzer.Part) member {
	// A replica without a class of its own takes the table's.
	shown := c.showsClass(part) || c.showsClass(analyzer.Part{})
	return member{"tableClass", when(shown, code("dynamodb.TableClass."+classOf(c.to, part)))}
}

func (c cdk) warm(part analyzer.Part) member {
	return member{"warmThroughput", camelCase(warmThroughput(c.warmTarget(part)).value)}
}

// ifProvisioned gives a property of provisioned mode. A switch to on-demand clears the owner's.
func (c cdk) ifProvisioned(key string, value node) member {
	if c.to.Mode == analyzer.OnDemand {
		return member{key, when(c.switches(), code("undefined"))}
	}
	return member{key, value}
}

func (c cdk) maximum(part analyzer.Part, direction analyzer.Direction) member {
	units := number(c.to.Of(part).OnDemandMax.Get(direction))
	if c.dropsMaximum(c.dimension(part, direction)) {
		// It has to overwrite the owner's, even with nothing.
		units = code("undefined")
	}
	return member{"max" + human.Sentence(string(direction)) + "RequestUnits", units}
}

func (c cdk) tableV1(label string, taken identifiers) declaration {
	throughput := func(part analyzer.Part) []member {
		return []member{
			c.ifProvisioned("readCapacity", number(c.declared(c.dimension(part, analyzer.Read)))),
			c.ifProvisioned("writeCapacity", number(c.declared(c.dimension(part, analyzer.Write)))),
			c.maximum(part, analyzer.Read), c.maximum(part, analyzer.Write), c.warm(part),
		}
	}
	home := analyzer.Part{}
	mode := member{"billingMode", code("dynamodb.BillingMode." + billingMode(c.to.Mode))}
	declared := declaration{advice: []string{"If yours is a dynamodb.Table:"}, lacks: c.suspension()}
	declared.code = export(label, object(append([]member{mode, c.class(home)}, throughput(home)...)...),
		"Partial<dynamodb.TableProps>") +
		export(taken.unique(label+"_indexes"), byName(c.indexesIn(home), indexName, throughput),
			"Record<string, Partial<dynamodb.GlobalSecondaryIndexProps>>")

	var statements []string
	for _, d := range where(c.dimensions(), dimension.scales) {
		statements = append(statements, scalingStatements(d, tsName(taken.unique(label+"_"+d.label())))...)
	}
	if len(statements) > 0 {
		scale := tsName(taken.unique("scale_" + label))
		declared.advice = append(declared.advice,
			"Call "+scale+" once the indexes are added, in place of your own autoScale calls.")
		declared.code += block("export function "+scale+"(table: dynamodb.Table) {", statements, "}\n")
	} else if c.has(dimension.dropsTarget) {
		declared.advice = append(declared.advice, "Delete your autoScale calls.")
	}
	return declared
}

func scalingStatements(d dimension, variable string) []string {
	limits := object(member{"minCapacity", number(d.to.Min)}, member{"maxCapacity", number(d.to.Max)})
	capacity := human.Sentence(string(d.direction)) + "Capacity"
	target := call("table.autoScale"+capacity, limits)
	if d.Index != "" {
		target = call("table.autoScaleGlobalSecondaryIndex"+capacity, text(d.Index), limits)
	}
	statements := []string{"const " + variable + " = " + toTypeScript(target) + ";"}
	add := func(method string, arguments ...node) {
		statements = append(statements, toTypeScript(call(variable+"."+method, arguments...))+";")
	}
	seconds := func(n int) node { return when(n > 0, call("cdk.Duration.seconds", number(n))) }
	date := func(t time.Time) node { return when(!t.IsZero(), call("new Date", text(timestamp(t)))) }
	if d.to.Target > 0 {
		add("scaleOnUtilization", object(
			member{"policyName", text(d.to.PolicyName)}, member{"targetUtilizationPercent", number(d.to.Target)},
			member{"scaleInCooldown", seconds(d.to.ScaleInSeconds)},
			member{"scaleOutCooldown", seconds(d.to.ScaleOutSeconds)},
			member{"disableScaleIn", when(d.to.NoScaleIn, boolean(true))},
		))
	}
	for _, action := range d.to.Schedule {
		add("scaleOnSchedule", text(action.Name), object(
			member{"schedule", call("appscaling.Schedule.expression", text(expression(action)))},
			member{"timeZone", when(zoneOf(action) != "UTC", call("cdk.TimeZone.of", text(zoneOf(action))))},
			member{"startTime", date(action.Start)}, member{"endTime", date(action.End)},
			member{"minCapacity", number(action.Min)}, member{"maxCapacity", number(action.Max)},
		))
	}
	return statements
}

func (c cdk) tableV2(label string, taken identifiers) declaration {
	reads := func(part analyzer.Part) member {
		return c.ifProvisioned("readCapacity", c.capacity(c.dimension(part, analyzer.Read)))
	}
	writes := func(part analyzer.Part) member {
		return c.ifProvisioned("writeCapacity", c.capacity(c.globalWrites(part)))
	}
	regional := func(part analyzer.Part) []member { return []member{reads(part), c.maximum(part, analyzer.Read)} }
	index := func(part analyzer.Part) []member {
		return append(regional(part), writes(part), c.maximum(part, analyzer.Write), c.warm(part))
	}
	replica := func(part analyzer.Part) []member {
		return append(regional(part), c.class(part),
			member{"globalSecondaryIndexOptions", byName(c.indexesIn(part), indexName, regional)})
	}
	home := analyzer.Part{}
	billing := call("dynamodb.Billing.provisioned", object(reads(home), writes(home)))
	if c.to.Mode == analyzer.OnDemand {
		billing = call("dynamodb.Billing.onDemand",
			object(c.maximum(home, analyzer.Read), c.maximum(home, analyzer.Write)))
	}

	declared := declaration{advice: []string{"If yours is a dynamodb.TableV2:"}, lacks: c.beyondGlobalTable()}
	if c.replicated() {
		declared.advice[0] = "This is for a dynamodb.TableV2 whose stack is in " + c.table.Region +
			". For any other, use the AWS CLI commands."
	}
	declared.advice = append(declared.advice, c.seedAdvice()...)
	if c.has(func(d dimension) bool {
		return d.to.Target > 0 && (d.to.NoScaleIn || d.to.ScaleInSeconds+d.to.ScaleOutSeconds > 0)
	}) {
		declared.advice = append(declared.advice,
			"TableV2 has no properties for cooldowns or scale-in: keep the overrides that set them.")
	}
	declared.code = export(label, object(member{"billing", billing}, c.class(home), c.warm(home)),
		"Partial<dynamodb.TablePropsV2>") +
		export(taken.unique(label+"_indexes"), byName(c.indexesIn(home), indexName, index),
			"Record<string, Partial<dynamodb.GlobalSecondaryIndexPropsV2>>") +
		export(taken.unique(label+"_replicas"), byName(c.copiesOf("")[1:], c.table.RegionOf, replica),
			"Record<string, Partial<dynamodb.ReplicaTableProps>>")
	return declared
}

func (c cdk) capacity(d dimension) node {
	if d.to.Target == 0 {
		return call("dynamodb.Capacity.fixed", number(d.to.Standing()))
	}
	return call("dynamodb.Capacity.autoscaled", object(
		member{"minCapacity", number(d.to.Min)}, member{"maxCapacity", number(d.to.Max)},
		member{"targetUtilizationPercent", number(d.to.Target)},
		member{"seedCapacity", when(c.switches(), number(c.forAnyHour(d)))},
	))
}
