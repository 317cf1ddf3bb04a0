package fix

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/internal/source/iac"
)

// moduleSource is a known module in a registry or on GitHub, or a copy in a folder of its repository's name.
var moduleSource = regexp.MustCompile(`(^|[/:])(?:` +
	`(terraform-aws-modules/dynamodb-table/aws|terraform-aws-dynamodb-table)|` +
	`(cloudposse/dynamodb/aws|cloudposse/terraform-aws-dynamodb))(\.git)?/?(\?.*)?$`)

func moduleAt(source string) string {
	switch match := moduleSource.FindStringSubmatch(source); {
	case match == nil:
		return ""
	case match[2] != "":
		return changes.CommunityModule
	default:
		return changes.CloudPosseModule
	}
}

func isModule(kind string) bool {
	return kind == changes.CommunityModule || kind == changes.CloudPosseModule
}

// cloudPosseName is the given name, or else the label's ID in its default form.
func (in instance) cloudPosseName() string {
	if !in.value("table_name").IsNull() {
		return in.string("table_name")
	}
	for _, input := range []string{"context", "delimiter", "label_order", "label_value_case", "id_length_limit",
		"tenant"} {
		if !in.value(input).IsNull() {
			return ""
		}
	}
	parts := []cty.Value{in.value("namespace"), in.value("environment"), in.value("stage"), in.value("name")}
	if attributes := in.value("attributes"); attributes.IsKnown() && !attributes.IsNull() &&
		attributes.CanIterateElements() {
		parts = append(parts, attributes.AsValueSlice()...)
	} else {
		parts = append(parts, attributes)
	}
	var words []string
	for _, part := range parts {
		if textOf(part) == nil {
			return ""
		}
		words = append(words, strings.ToLower(notInLabel.ReplaceAllString(stringOf(part), "")))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "-")
}

var notInLabel = regexp.MustCompile(`[^-a-zA-Z0-9]`)

// variant is which of its three resources the community module makes the table with, or "" if that is not known.
func (in instance) variant() string {
	scaled, ignoresIndexes := in.value("autoscaling_enabled"), in.value("ignore_changes_global_secondary_index")
	switch {
	case textOf(scaled) == nil || textOf(ignoresIndexes) == nil:
		return ""
	case stringOf(scaled) != "true":
		return "this"
	case stringOf(ignoresIndexes) != "true":
		return "autoscaled"
	default:
		return "autoscaled_gsi_ignore"
	}
}

// finishModule keeps a module from replacing the table, and from starting it at 1 unit.
func (t terraformTable) finishModule(e *editor, table advice.Recommendation, procedure changes.Procedure) {
	in := t.now()
	own, ignoresCapacity := in.place(t.shared), true
	if !t.wasScaled && !e.switches && hasCapacity(table.Current,
		func(c analyzer.Capacity) bool { return !c.IsFixed() }) {
		e.refuse("its auto scaling is not declared in the module")
	}
	if from, to := t.wasVariant, in.variant(); t.kind() == changes.CommunityModule {
		if ignoresCapacity = to != "this"; to == "" {
			e.refuse("whether the module scales it cannot be worked out")
		} else if from != to {
			t.move(e, own, from, to)
		}
	}
	if !ignoresCapacity || !e.switches || table.Recommended.Mode != analyzer.Provisioned {
		return
	}
	// The provider has no capacity to send while the module ignores it, and sends 1. No input avoids that.
	if own.get("providers") != nil {
		e.refuse("the module would switch it at 1 unit")
	}
	guard := object("name", text(table.Name))
	if region := own.get("region"); region != nil {
		guard.Content = append(guard.Content, text("region"), changes.Expression(region.text()))
	}
	stop := object("condition", changes.Expression(`self.billing_mode != "PAY_PER_REQUEST"`))
	stop.Content = append(stop.Content, text("error_message"), text("The module would switch this table at 1 unit. "+
		"Switch it first with this command, and delete this block once applied: "+
		strings.Join(strings.Fields(strings.ReplaceAll(procedure.Switch(), "\\\n", "")), " ")))
	guard.Content = append(guard.Content, text("lifecycle"), object("postcondition", stop))
	if label := in.Labels[0] + "_switched"; len(in.blocks("data", changes.TerraformTable, label)) == 0 {
		e.add(own.parent, `data "`+changes.TerraformTable+`" "`+label+`"`, guard)
	}
	e.switchFirst = true
}

// move tells Terraform that the module's new resource is the old table.
func (t terraformTable) move(e *editor, own *place, from, to string) {
	if t.each != nil {
		e.refuse("a moved block would need the count or for_each at %s", own.member)
	}
	address := func(variant string) string { return t.address() + "." + changes.TerraformTable + "." + variant }
	in := t.now()
	for _, b := range in.blocks("moved") {
		// An earlier move out of the new resource would make a cycle.
		earlier := instance{scope: in.scope, block: b}.place(t.shared)
		if source := earlier.get("from"); source != nil &&
			iac.WithoutKeys(source.text()) == address(to) {
			e.remove(earlier)
		}
	}
	moved := &yaml.Node{Kind: yaml.MappingNode, Content: []node{
		text("from"), changes.Expression(address(from) + "[0]"), text("to"), changes.Expression(address(to) + "[0]"),
	}}
	e.add(own.parent, "moved", moved)
	e.moved = true
}
