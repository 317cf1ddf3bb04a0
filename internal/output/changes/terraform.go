package changes

import (
	"fmt"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/internal/output/difference"
	"tablefit/internal/source/awsname"
)

// Terraform's types of resource.
const (
	TerraformTable          = "aws_dynamodb_table"
	TerraformKeyspacesTable = "aws_keyspaces_table"
	TerraformTarget         = "aws_appautoscaling_target"
	TerraformPolicy         = "aws_appautoscaling_policy"
	TerraformAction         = "aws_appautoscaling_scheduled_action"
)

// Terraform writes the settings that the procedure ends with, for version 6.13 or later of the
// AWS provider. The table's block has no name, keys or warm throughput: a wrong value for any
// of them would replace the table.
func (p Procedure) Terraform() string { return p.alone().Terraform() }

// Terraform writes one configuration, in which every label is unique.
func (b Batch) Terraform() string {
	if len(b) == 0 {
		return ""
	}
	opening := append(b.overview(), "",
		"Merge a table's block into your own resource, and keep its label, name, keys and all else.",
		"Ignore changes to exactly the capacity listed here, and to no other.")
	if len(b.of(analyzer.DynamoDB)) > 0 {
		opening = append(opening,
			"Keep warm_throughput in ignore_changes, and delete any warm_throughput block, in indexes too.",
			"AWS raises that value by itself, and a lower one can make the provider replace the table.")
	}
	sections, taken := []string{prefixed("# ", opening...)}, identifiers{}
	for _, p := range b {
		tf := terraform{p.change, labeller{Code{Label: taken.unique(identifier("table", p.change.table.Name))}, taken}}
		resources, code := tf.resources(), ""
		if tf.table.Service == analyzer.DynamoDB {
			resources[0].Ignored = append(resources[0].Ignored, "warm_throughput")
		}
		for _, resource := range resources {
			code += "\n" + HCL(resource.Block())
		}
		sections = append(sections, declaration{
			advice: b.snippetHeading(p, tf.advice(len(resources) > 1)), code: code, lacks: tf.beyondTerraform(),
		}.write("# "))
	}
	return strings.Join(sections, "\n")
}

type terraform struct {
	change
	labeller
}

func (tf terraform) advice(scales bool) []string {
	var advice []string
	if scales {
		advice = append(advice,
			"Add the other blocks, with your resource's label in place of "+tf.Label+" where they refer to it.",
			"If you have one for the same dimension, or an action of the same name, keep its label and merge into it.")
	}
	if tf.switches() && tf.to.Mode == analyzer.OnDemand {
		advice = append(advice, "Delete all read and write capacity, and the aws_appautoscaling resources.")
	} else if tf.switches() && tf.table.Service == analyzer.DynamoDB {
		advice = append(advice, "Delete any on_demand_throughput blocks.")
	}
	if tf.goesProvisioned() && tf.replicated() && !tf.multiRegionKeyspaces() {
		advice = append(advice, "At the switch, AWS may give the replicas scaling policies, and a metric can have only one.",
			"Run the AWS CLI commands first. They replace those policies with ones of the names used here.")
	}
	if len(tf.partsToPrewarm()) > 0 {
		advice = append(advice, "The provider cannot set warm throughput safely. Use the AWS CLI commands for that.")
	}
	return append(advice, tf.afterwards()...)
}

// afterwards names what can be ignored only once it has been sent. Terraform does not send an ignored value.
func (tf terraform) afterwards() []string {
	var notes []string
	if scaled := tf.scaledAttributes(); tf.switches() && len(scaled) > 0 {
		notes = append(notes, "Once this is applied, add "+strings.Join(scaled, ", ")+" to the table's ignore_changes, "+
			"or each later apply resets its capacity. Do not add them sooner: the switch would provision 1 unit.")
	}
	for _, d := range tf.dimensions() {
		if _, sent := d.scheduledBounds(); len(sent) > 0 {
			notes = append(notes, fmt.Sprintf("Once this is applied, add %s to ignore_changes of the target for %s, "+
				"or each later apply undoes its scheduled actions.", strings.Join(sent, ", "), d))
		}
	}
	return notes
}

func (c change) beyondTerraform() string {
	if c.multiRegionKeyspaces() && c.to.Mode == analyzer.Provisioned {
		return "a multi-Region table's auto scaling or a replica's reads"
	}
	differs := func(part analyzer.Part) bool {
		home := analyzer.Part{Index: part.Index}
		return classOf(c.to, part) != classOf(c.to, home) || c.to.Of(part).OnDemandMax != c.to.Of(home).OnDemandMax
	}
	if slices.ContainsFunc(c.parts(), differs) {
		return "one replica's class or on-demand maximum"
	}
	return ""
}

// beyondTerraformEdit adds what a snippet leaves to its reader.
func (c change) beyondTerraformEdit() string {
	switch {
	case len(c.partsToPrewarm()) > 0:
		return "warm throughput without the risk of replacing the table"
	case c.replicated() && (c.switches() || c.to.Mode == analyzer.Provisioned):
		// DynamoDB makes scaling policies of its own for replicas, which clash with declared ones.
		return "a global table's provisioned capacity safely"
	default:
		return c.beyondTerraform()
	}
}

// scalesIndexes reports whether Terraform has to leave the index blocks alone. They form
// a set, so it cannot ignore the capacity of just one.
func (c change) scalesIndexes() bool {
	return c.has(func(d dimension) bool {
		return d.Index != "" && d.Replica == "" && d.scales()
	})
}

// scaledAttributes are those of the table's resource that auto scaling moves.
func (tf terraform) scaledAttributes() []string {
	format := "%s_capacity"
	if tf.table.Service == analyzer.Keyspaces {
		format = "capacity_specification[0].%s_capacity_units"
	}
	var attributes []string
	for _, direction := range analyzer.Directions {
		if hasTarget(tf.to.Get(direction)) {
			attributes = append(attributes, fmt.Sprintf(format, direction))
		}
	}
	if tf.scalesIndexes() {
		attributes = append(attributes, "global_secondary_index")
	}
	return attributes
}

// both has a member for reads and one for writes, with keys in a format such as "%s_capacity".
func both(format string, value func(analyzer.Direction) node) []member {
	return []member{
		{fmt.Sprintf(format, analyzer.Read), value(analyzer.Read)},
		{fmt.Sprintf(format, analyzer.Write), value(analyzer.Write)},
	}
}

func (c change) terraformCapacity(format string, part analyzer.Part) []member {
	return both(format, func(direction analyzer.Direction) node {
		d := c.dimension(part, direction)
		return moving(d.scales() && !c.switches(), number(c.declared(d)))
	})
}

func (c change) terraformMaximum(part analyzer.Part) node {
	return object(both("max_%s_request_units", func(direction analyzer.Direction) node {
		// The provider sends nothing for one that is left out.
		if c.to.Mode == analyzer.OnDemand && c.dropsMaximum(c.dimension(part, direction)) {
			return number(noMaximum)
		}
		return number(c.to.Of(part).OnDemandMax.Get(direction))
	})...)
}

func (c change) terraformMode() []member {
	return []member{
		{"billing_mode", text(billingMode(c.to.Mode))}, {"table_class", c.classProperty(analyzer.Part{}).value},
	}
}

func (tf terraform) resources() []Resource {
	home := analyzer.Part{}
	table := Resource{Role: Role{Type: TerraformTable}, Label: tf.Label}
	throughput := func(part analyzer.Part) []member {
		return append(tf.terraformCapacity("%s_capacity", part),
			member{"on_demand_throughput", tf.terraformMaximum(part)})
	}
	if tf.table.Service == analyzer.Keyspaces {
		mode := []member{{"throughput_mode", text(billingMode(tf.to.Mode))}}
		table.Type, table.Body = TerraformKeyspacesTable, object(member{
			"capacity_specification", object(append(mode, tf.terraformCapacity("%s_capacity_units", home)...)...),
		})
	} else {
		table.Body = object(slices.Concat(tf.terraformMode(), throughput(home), []member{{
			"global_secondary_index", listOf(tf.homeParts()[1:], func(part analyzer.Part) node {
				return object(append([]member{{"name", text(part.Index)}}, throughput(part)...)...)
			}),
		}})...)
	}
	if !tf.switches() {
		table.Ignored = tf.scaledAttributes()
	}
	resources := []Resource{table}
	for _, d := range tf.dimensions() {
		// New fixed capacity that the table's block cannot send is held by a target instead.
		pinned := d.Replica != "" && d.direction == analyzer.Read ||
			d.Index != "" && d.Replica == "" && tf.scalesIndexes() && !tf.switches()
		if tf.to.Mode == analyzer.Provisioned && !tf.multiRegionKeyspaces() &&
			(d.scales() || pinned && d.rescaled()) {
			resources = append(resources, tf.scaling(d)...)
		}
	}
	return resources
}

// scheduledBounds are the bounds of a target that its actions rewrite. Those that this change
// has to send to a target that exists cannot be ignored yet.
func (d dimension) scheduledBounds() (ignored, sent []string) {
	add := func(attribute string, changes bool, sets func(analyzer.ScheduledAction) bool) {
		if scheduled := slices.ContainsFunc(d.to.Schedule, sets); scheduled && changes && hasTarget(d.from) {
			sent = append(sent, attribute)
		} else if scheduled {
			ignored = append(ignored, attribute)
		}
	}
	add("min_capacity", d.from.Min != d.to.Min, func(a analyzer.ScheduledAction) bool { return a.Min > 0 })
	add("max_capacity", d.from.Max != d.to.Max, func(a analyzer.ScheduledAction) bool { return a.Max > 0 })
	return ignored, sent
}

func (tf terraform) scaling(d dimension) []Resource {
	region := member{"region", when(d.Replica != "", text(d.Replica))}
	label := tf.labelOf(d.role(TerraformTarget), tf.Label+"_"+d.label())
	ignored, _ := d.scheduledBounds()
	resources := []Resource{{Role: d.role(TerraformTarget), Label: label, Ignored: ignored, Body: object(region,
		member{"service_namespace", text(tf.namespace())},
		member{"resource_id", tf.resourceIDExpression(d.Part)},
		member{"scalable_dimension", text(tf.scalableDimension(d))},
		member{"min_capacity", number(d.to.Min)},
		member{"max_capacity", number(d.to.Max)},
		member{"suspended_state", object(
			member{"dynamic_scaling_in_suspended", when(difference.InSuspension(d.from, d.to), boolean(false))},
			member{"dynamic_scaling_out_suspended",
				when(d.to.NoScaleOut || d.from.NoScaleOut, boolean(d.to.NoScaleOut))},
		)},
	)}}
	attach := func(role Role, own, name string, settings ...member) {
		members := []member{region, {"name", text(name)}}
		for _, attribute := range []string{"service_namespace", "resource_id", "scalable_dimension"} {
			members = append(members, member{attribute, Expression(TerraformTarget + "." + label + "." + attribute)})
		}
		resources = append(resources, Resource{Role: role, Label: own, Body: object(append(members, settings...)...)})
	}
	if role := d.role(TerraformPolicy); d.to.Target > 0 {
		attach(role, tf.labelOf(role, label+"_policy"), d.to.PolicyName,
			member{"policy_type", text("TargetTrackingScaling")},
			member{"target_tracking_scaling_policy_configuration", object(append(d.terraformTracking(),
				member{"disable_scale_in", when(d.to.NoScaleIn, boolean(true))},
				member{"predefined_metric_specification",
					object(member{"predefined_metric_type", text(tf.metricType(d))})},
			)...)})
	}
	var previous node
	for _, action := range d.to.Schedule {
		role := d.role(TerraformAction)
		role.Action = action.Name
		// A label that followed the order would move to another action, and Terraform would replace both.
		own := tf.labelOf(role, identifier(label, action.Name))
		attach(role, own, action.Name,
			member{"schedule", text(expression(action))},
			member{"timezone", text(zoneOf(action))},
			member{"start_time", when(!action.Start.IsZero(), text(timestamp(action.Start)))},
			member{"end_time", when(!action.End.IsZero(), text(timestamp(action.End)))},
			// AWS refuses concurrent changes to one target's actions.
			member{"depends_on", previous},
			member{"scalable_target_action",
				object(member{"min_capacity", number(action.Min)}, member{"max_capacity", number(action.Max)})})
		previous = Expression("[" + TerraformAction + "." + own + "]")
	}
	return resources
}

// terraformTracking spells out a cooldown that ends, since a module may have a default for it.
func (d dimension) terraformTracking() []member {
	cooldown := func(from, to int) node { return when(from+to > 0, whole(to)) }
	return []member{
		{"target_value", number(d.to.Target)},
		{"scale_in_cooldown", cooldown(d.from.ScaleInSeconds, d.to.ScaleInSeconds)},
		{"scale_out_cooldown", cooldown(d.from.ScaleOutSeconds, d.to.ScaleOutSeconds)},
	}
}

// resourceIDExpression refers to the table's resource, so that scaling waits for the table.
func (tf terraform) resourceIDExpression(part analyzer.Part) node {
	if tf.table.Service == analyzer.Keyspaces {
		return Expression(fmt.Sprintf(`"keyspace/${%[1]s.keyspace_name}/table/${%[1]s.table_name}"`,
			TerraformKeyspacesTable+"."+tf.Label))
	}
	return Expression(`"table/${` + TerraformTable + "." + tf.Label + ".name}" +
		strings.TrimPrefix(hclString(awsname.IndexSuffix(part.Index)), `"`))
}
