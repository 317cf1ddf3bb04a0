package changes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"tablefit/analyzer"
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
		"Merge a table's block into your own resource, and keep its label, name, keys and all else.")
	if len(b.of(analyzer.DynamoDB)) > 0 {
		opening = append(opening,
			"Keep warm_throughput in ignore_changes, and delete any warm_throughput block, in indexes too.",
			"AWS raises that value by itself, and a lower one can make the provider replace the table.")
	}
	sections, taken := []string{prefixed("# ", opening...)}, identifiers{}
	for _, p := range b {
		tf := terraform{change: p.change, file: hclwrite.NewEmptyFile(), taken: taken}
		tf.label = taken.unique(identifier("table", tf.table.Name))
		if tf.table.Service == analyzer.Keyspaces {
			tf.keyspacesTable()
		} else {
			tf.dynamoDBTable()
		}
		if !tf.multiRegionKeyspaces() {
			tf.scaling()
		}
		sections = append(sections, declaration{
			advice: b.snippetHeading(p, tf.advice()), code: string(tf.file.Bytes()), lacks: tf.lacks(),
		}.write("# "))
	}
	return strings.Join(sections, "\n")
}

type terraform struct {
	change
	file  *hclwrite.File
	label string
	taken identifiers
}

func (tf terraform) advice() []string {
	var advice []string
	if len(tf.file.Body().Blocks()) > 1 {
		advice = append(advice,
			"Add the other blocks, with your resource's label in place of "+tf.label+" where they refer to it.",
			"If you have one for the same dimension, or an action of the same name, keep its label and merge into it.")
	}
	if tf.switches() && tf.to.Mode == analyzer.OnDemand {
		advice = append(advice,
			"Delete all read and write capacity, from ignore_changes too, and the aws_appautoscaling resources.")
	} else if tf.switches() && tf.table.Service == analyzer.DynamoDB {
		advice = append(advice, "Delete any on_demand_throughput blocks.")
	}
	if tf.switches() && tf.to.Mode == analyzer.Provisioned && len(tf.to.Replicas) > 0 && !tf.multiRegionKeyspaces() {
		advice = append(advice, "At the switch, AWS may give the replicas scaling policies, and a metric can have only one.",
			"Run the AWS CLI commands first. They replace those policies with ones of the names used here.")
	}
	if !tf.switches() && tf.to.Mode == analyzer.Provisioned {
		advice = append(advice, "Ignore changes to exactly the capacity listed here, and to no other.")
	}
	if len(tf.partsToPrewarm()) > 0 {
		advice = append(advice, "The provider cannot set warm throughput safely. Use the AWS CLI commands for that.")
	}
	return advice
}

func (tf terraform) lacks() string {
	if tf.multiRegionKeyspaces() && tf.to.Mode == analyzer.Provisioned {
		return "a multi-Region table's auto scaling or a replica's reads"
	}
	differs := func(part analyzer.Part) bool {
		home := analyzer.Part{Index: part.Index}
		return classOf(tf.to, part) != classOf(tf.to, home) || tf.to.Of(part).OnDemandMax != tf.to.Of(home).OnDemandMax
	}
	if slices.ContainsFunc(tf.parts(), differs) {
		return "one replica's class or on-demand maximum"
	}
	return ""
}

func (tf terraform) block(kind, resourceType, label string) *hclwrite.Body {
	tf.file.Body().AppendNewline()
	return tf.file.Body().AppendNewBlock(kind, []string{resourceType, label}).Body()
}

// ignoresIndexes reports whether Terraform has to leave the index blocks alone. They form
// a set, so it cannot ignore the capacity of just one.
func (tf terraform) ignoresIndexes() bool {
	return slices.ContainsFunc(tf.dimensions(), func(d dimension) bool {
		return d.Index != "" && d.Replica == "" && hasTarget(d.to)
	})
}

// ignored lists the table's own capacity that scaling moves, in a format such as "%s_capacity".
func (tf terraform) ignored(format string) []string {
	var attributes []string
	for _, direction := range analyzer.Directions {
		if hasTarget(tf.to.Get(direction)) {
			attributes = append(attributes, strings.Replace(format, "%s", string(direction), 1))
		}
	}
	return attributes
}

func (tf terraform) dynamoDBTable() {
	table := tf.block("resource", "aws_dynamodb_table", tf.label)
	setText(table, "billing_mode", billingMode(tf.to.Mode))
	if tf.showsClass(analyzer.Part{}) {
		setText(table, "table_class", classOf(tf.to, analyzer.Part{}))
	}
	for _, part := range tf.homeParts() {
		body := table
		if part.Index != "" {
			body = nested(table, "global_secondary_index")
			setText(body, "name", part.Index)
		}
		setPair(body, "%s_capacity", tf.declared(part))
		if caps := tf.maximums(part); caps != (analyzer.PerDirection[int]{}) {
			setPair(nested(body, "on_demand_throughput"), "max_%s_request_units", caps)
		}
	}

	ignored := tf.ignored("%s_capacity")
	if tf.ignoresIndexes() {
		ignored = append(ignored, "global_secondary_index")
	}
	// Any rise in capacity or traffic raises warm throughput. Providers from before July 2026
	// replace a table whose declared value is then the lower one.
	lifecycle := ignoreChanges(table, append(ignored, "warm_throughput"))
	if len(ignored) == 0 || !tf.switches() {
		return
	}
	// A switch under ignore_changes has no capacity to send, and the provider sends 1.
	precondition := nested(lifecycle, "precondition")
	setCode(precondition, "condition", "data.aws_dynamodb_table."+tf.label+`.billing_mode != "PAY_PER_REQUEST"`)
	setText(precondition, "error_message",
		"Apply once with only ignore_changes = [warm_throughput] in this block, then add the rest. "+
			"With capacity ignored, the switch would provision 1 unit.")
	setText(tf.block("data", "aws_dynamodb_table", tf.label), "name", tf.table.Name)
}

// maximums has -1 for one that is removed, since the provider sends nothing for one that is left out.
func (tf terraform) maximums(part analyzer.Part) analyzer.PerDirection[int] {
	caps := tf.to.Of(part).OnDemandMax
	for _, direction := range analyzer.Directions {
		if tf.to.Mode == analyzer.OnDemand && caps.Get(direction) == 0 && tf.from.Of(part).OnDemandMax.Get(direction) > 0 {
			*caps.At(direction) = -1
		}
	}
	return caps
}

func (tf terraform) keyspacesTable() {
	table := tf.block("resource", "aws_keyspaces_table", tf.label)
	capacity := table.AppendNewBlock("capacity_specification", nil).Body()
	setText(capacity, "throughput_mode", billingMode(tf.to.Mode))
	setPair(capacity, "%s_capacity_units", tf.declared(analyzer.Part{}))
	lifecycle := ignoreChanges(table, tf.ignored("capacity_specification[0].%s_capacity_units"))
	if lifecycle != nil && tf.switches() {
		comment(lifecycle, "Apply once without this block, then add it. With it, the switch has no capacity to send.")
	}
}

func nested(parent *hclwrite.Body, kind string) *hclwrite.Body {
	parent.AppendNewline()
	return parent.AppendNewBlock(kind, nil).Body()
}

// ignoreChanges returns the lifecycle block, or nil if there is nothing to ignore.
func ignoreChanges(resource *hclwrite.Body, attributes []string) *hclwrite.Body {
	if len(attributes) == 0 {
		return nil
	}
	lifecycle := nested(resource, "lifecycle")
	setCode(lifecycle, "ignore_changes", "["+strings.Join(attributes, ", ")+"]")
	return lifecycle
}

func setText(body *hclwrite.Body, name, value string) {
	body.SetAttributeValue(name, cty.StringVal(value))
}

func setNumber[N int | float64](body *hclwrite.Body, name string, value N) {
	if value != 0 {
		body.SetAttributeValue(name, cty.NumberFloatVal(float64(value)))
	}
}

func setPair(body *hclwrite.Body, format string, units analyzer.PerDirection[int]) {
	for _, direction := range analyzer.Directions {
		setNumber(body, strings.Replace(format, "%s", string(direction), 1), units.Get(direction))
	}
}

// setCode is for expressions, which must hold no name that has not been escaped.
func setCode(body *hclwrite.Body, name, code string) {
	body.SetAttributeRaw(name, hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(code)}})
}

func comment(body *hclwrite.Body, remark string) {
	body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte("# " + remark + "\n")}})
}
