package changes_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/test/tools"
)

// lookalikes has indexes whose names differ only in what an identifier cannot hold.
func lookalikes() changes.Plan {
	names := []string{"by-user", "by.user", "ByUser", "by_user_2", "---", strings.Repeat("x", 255)}
	advised := provisioned(fixed(5), fixed(5))
	for _, name := range names {
		advised.Indexes = append(advised.Indexes, index(name, scaled(5, 100, 70, 5), fixed(5)))
	}
	return changes.For(advise(orders, onDemand(names...), advised))
}

func everyProcedure() map[string]changes.Procedure {
	procedures := map[string]changes.Procedure{"lookalikes": lookalikes().Apply}
	for name, advice := range examples() {
		plan := changes.For(advice)
		procedures[name], procedures[name+"-back"] = plan.Apply, plan.Back
	}
	return procedures
}

func TestCfnLintAcceptsEveryTemplate(t *testing.T) {
	lint := exec.Command(tools.Need(t, "cfn-lint"))
	lint.Dir = t.TempDir()
	procedures := everyProcedure()
	for name := range awkwardNames() {
		// Only a table's name can be anything: an index's comes from AWS.
		advice := examples()["to-provisioned"]
		advice.Name = name
		procedures[fmt.Sprint("name-", len(procedures))] = changes.For(advice).Apply
	}
	apply, back := changes.ForAll(slices.Collect(maps.Values(examples())))
	templates := map[string]string{"all": apply.CloudFormation(), "all-back": back.CloudFormation()}
	for name, procedure := range procedures {
		templates[name] = procedure.CloudFormation()
	}
	for name, template := range templates {
		if len(flatten(t, template)) == 0 {
			continue
		}
		if err := os.WriteFile(filepath.Join(lint.Dir, name+".yaml"), []byte(template), 0o600); err != nil {
			t.Fatal(err)
		}
		lint.Args = append(lint.Args, name+".yaml")
	}
	if output, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}

// flatten reads a template into paths such as "Table.Properties.BillingMode".
func flatten(t *testing.T, template string) map[string]string {
	t.Helper()
	var document struct {
		Resources yaml.Node `yaml:"Resources"`
	}
	if err := yaml.Unmarshal([]byte(template), &document); err != nil {
		t.Fatalf("%v:\n%s", err, template)
	}
	values := map[string]string{}
	var walk func(path string, node *yaml.Node)
	walk = func(path string, node *yaml.Node) {
		switch node.Kind {
		case yaml.MappingNode:
			for pair := range slices.Chunk(node.Content, 2) {
				walk(path+"."+pair[0].Value, pair[1])
			}
		case yaml.SequenceNode:
			for i, item := range node.Content {
				walk(fmt.Sprint(path, ".", i), item)
			}
		default:
			if _, twice := values[path[1:]]; twice {
				t.Errorf("%s is declared twice", path)
			}
			values[path[1:]] = node.Value
		}
	}
	if !document.Resources.IsZero() {
		walk("", &document.Resources)
	}
	return values
}

func expectValues(t *testing.T, got, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got[path] != value {
			t.Errorf("%s is %q, want %q", path, got[path], value)
		}
	}
}

func TestCloudFormationHoldsTheAdvisedSettings(t *testing.T) {
	const table = "Table.Properties."
	for name, want := range map[string]map[string]string{
		"to-provisioned": {
			table + "BillingMode": "PROVISIONED",
			table + "TableName":   "",
			table + "GlobalSecondaryIndexes.0.ProvisionedThroughput.WriteCapacityUnits":             "20",
			table + "OnDemandThroughput.MaxReadRequestUnits":                                        "",
			"TableReadTarget.Properties.ScheduledActions.0.ScalableTargetAction.MinCapacity":        "6200",
			"IndexByUserReadTarget.Properties.ScalableDimension":                                    "dynamodb:index:ReadCapacityUnits",
			"IndexByUserReadPolicy.Properties.TargetTrackingScalingPolicyConfiguration.TargetValue": "60",
			"TableWriteTarget.Type": "",
		},
		"to-on-demand": {table + "BillingMode": "PAY_PER_REQUEST", table + "ProvisionedThroughput.ReadCapacityUnits": "", "TableReadTarget.Type": ""},
		"prewarm": {
			table + "WarmThroughput.ReadUnitsPerSecond": "30000", table + "OnDemandThroughput.MaxWriteRequestUnits": "3000",
			table + "TableClass": "STANDARD_INFREQUENT_ACCESS",
		},
		"global-unscheduled": {
			table + "WriteProvisionedThroughputSettings.WriteCapacityAutoScalingSettings.SeedCapacity":         "150",
			table + "Replicas.0.ReadProvisionedThroughputSettings.ReadCapacityAutoScalingSettings.MinCapacity": "650",
			table + "Replicas.1.GlobalSecondaryIndexes.0.ReadProvisionedThroughputSettings.ReadCapacityUnits":  "5",
		},
		"keyspaces-to-provisioned": {
			"TableReadTarget.Properties.ResourceId": "keyspace/shop/table/Events", "TableReadTarget.Properties.MinCapacity": "650",
			table + "AutoScalingSpecifications.ReadCapacityAutoScaling.MinimumUnits": "",
		},
		"keyspaces-to-provisioned-back": {table + "BillingMode.Mode": "ON_DEMAND"},
		"keyspaces-rescale": {
			table + "AutoScalingSpecifications.ReadCapacityAutoScaling.MinimumUnits":         "400",
			table + "AutoScalingSpecifications.WriteCapacityAutoScaling.AutoScalingDisabled": "true",
		},
	} {
		t.Run(name, func(t *testing.T) { expectValues(t, flatten(t, everyProcedure()[name].CloudFormation()), want) })
	}
}

// parseHCL reads a snippet into paths such as "aws_dynamodb_table.table_orders.billing_mode".
// An expression that refers to something is kept as its source.
func parseHCL(t *testing.T, snippet string) map[string]string {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(snippet), "snippet.tf", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatalf("%v:\n%s", problems, snippet)
	}
	values := map[string]string{}
	var walk func(path string, body *hclsyntax.Body)
	walk = func(path string, body *hclsyntax.Body) {
		for name, attribute := range body.Attributes {
			values[path+name] = string(attribute.Expr.Range().SliceBytes([]byte(snippet)))
			if value, problems := attribute.Expr.Value(nil); !problems.HasErrors() && value.Type() == cty.String {
				values[path+name] = value.AsString()
			}
			for _, reference := range attribute.Expr.Variables() {
				if root := reference.RootName(); name != "ignore_changes" && !strings.HasPrefix(root, "aws_") {
					t.Errorf("%s%s refers to %s", path, name, root)
				}
			}
		}
		for _, block := range body.Blocks {
			walk(path+block.Type+".", block.Body)
		}
	}
	declared := map[string]bool{}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		address := strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource.")
		if declared[address] || !hclsyntax.ValidIdentifier(block.Labels[1]) {
			t.Errorf("%s is declared twice or is no identifier", address)
		}
		declared[address] = true
		walk(address+".", block.Body)
	}
	return values
}

func TestTerraformCoversIndexesAndDoesNotResetCapacity(t *testing.T) {
	const table, target = "aws_dynamodb_table.table_orders.", "aws_appautoscaling_target.table_orders_"
	wants := map[string]map[string]string{
		"to-provisioned": {
			// Under ignore_changes, the provider would switch at 1 unit.
			table + "lifecycle.ignore_changes":              "[warm_throughput]",
			table + "write_capacity":                        "40",
			target + "read.lifecycle.ignore_changes":        "[min_capacity]",
			target + "index_by_user_read.resource_id":       `"table/${aws_dynamodb_table.table_orders.name}/index/by-user"`,
			table + "global_secondary_index.write_capacity": "20",
			"aws_appautoscaling_policy.table_orders_index_by_user_read_policy.target_tracking_scaling_policy_configuration.target_value": "60",
			"aws_appautoscaling_scheduled_action.table_orders_read_tablefit_read_54a41a51.scalable_target_action.min_capacity":           "6200",
			table + "name": "",
		},
		"to-on-demand": {table + "billing_mode": "PAY_PER_REQUEST", table + "read_capacity": "", target + "read.min_capacity": ""},
		"rescale": {
			table + "lifecycle.ignore_changes": "[read_capacity, warm_throughput]", table + "global_secondary_index.read_capacity": "200",
			"aws_appautoscaling_policy.table_orders_read_policy.name": "our policy",
		},
		"prewarm":               {table + "on_demand_throughput.max_read_request_units": "36000"},
		"global-to-provisioned": {target + "eu_west_1_write.region": "eu-west-1", target + "eu_west_1_write.min_capacity": "100"},
		"keyspaces-rescale": {
			"aws_keyspaces_table.table_shop_events.lifecycle.ignore_changes":      "[capacity_specification[0].read_capacity_units]",
			"aws_appautoscaling_target.table_shop_events_read.scalable_dimension": "cassandra:table:ReadCapacityUnits",
		},
	}
	for name, procedure := range everyProcedure() {
		t.Run(name, func(t *testing.T) { expectValues(t, parseHCL(t, procedure.Terraform()), wants[name]) })
	}
}

func TestTerraformRemovesAMaximumThatLeavingItOutWouldKeep(t *testing.T) {
	capped := edited(onDemand(), func(s *settings) { s.OnDemandMax.Read = 50 })
	if snippet := changes.For(advise(orders, capped, onDemand())).Apply.Terraform(); !strings.Contains(snippet,
		"max_read_request_units = -1") {
		t.Error(snippet)
	}
}

func TestNoTerraformSnippetLetsWarmThroughputReplaceTheTable(t *testing.T) {
	for name, procedure := range everyProcedure() {
		values := parseHCL(t, procedure.Terraform())
		for path := range values {
			if strings.Contains(path, ".warm_throughput.") {
				t.Errorf("%s declares %s", name, path)
			}
			resource, isTable := strings.CutSuffix(path, ".billing_mode")
			if isTable && !strings.Contains(values[resource+".lifecycle.ignore_changes"], "warm_throughput") {
				t.Errorf("%s does not ignore the warm throughput of %s", name, resource)
			}
		}
	}
	if snippet := example("prewarm").Apply.Terraform(); !strings.Contains(snippet, "cannot set warm throughput safely. Use the AWS CLI") {
		t.Errorf("the snippet does not say how to prewarm:\n%s", snippet)
	}
}

func TestNoTemplateSetsAPropertyThatReplacesTheTable(t *testing.T) {
	// These are the resource schemas' createOnlyProperties and conditionalCreateOnlyProperties.
	replacing := regexp.MustCompile(`^Table\w*\.Properties\.(TableName|KeyspaceName|ImportSourceSpecification|` +
		`LocalSecondaryIndexes|ClientSideTimestampsEnabled|KeySchema|PartitionKeyColumns|ClusteringKeyColumns)`)
	for name, procedure := range everyProcedure() {
		template := procedure.CloudFormation()
		if len(flatten(t, template)) == 0 {
			continue
		}
		if !strings.Contains(template, `AllowedPattern: "^$"`) {
			t.Errorf("%s can be deployed whole:\n%s", name, template)
		}
		for path, value := range flatten(t, template) {
			describesKey := strings.HasSuffix(path, "Type")
			if replacing.MatchString(path) && !describesKey && value != "KeepYourOwn" {
				t.Errorf("%s sets %s to %q", name, path, value)
			}
		}
	}
}

func TestNamesStayTextInSnippets(t *testing.T) {
	for name, want := range awkwardNames() {
		back := changes.For(withName(name)).Back
		template := flatten(t, back.CloudFormation())
		if got := template["Table.Properties.GlobalSecondaryIndexes.0.IndexName"]; got != want {
			t.Errorf("CloudFormation has %q for %q", got, name)
		}
		names := 0
		for path, got := range parseHCL(t, back.Terraform()) {
			if strings.HasSuffix(path, ".name") && got == want {
				names++
			}
		}
		if names != 3 {
			t.Errorf("want %q for the index, the policy and the action in:\n%s", want, back.Terraform())
		}
	}
	for path, value := range flatten(t, changes.For(withName("{{resolve:ssm:secret}}")).Back.CloudFormation()) {
		if strings.Contains(value, "{{resolve:") {
			t.Errorf("CloudFormation would look up %s", path)
		}
	}
	flatten(t, lookalikes().Apply.CloudFormation())
}

func TestOneRegionTableIsOfferedAsAGlobalTableWhoseWritesScale(t *testing.T) {
	advice := advise(orders, onDemand("by-user"),
		provisioned(scaled(650, 9000, 85, 700), fixed(40), index("by-user", fixed(7), fixed(20))))
	const global, writes = "TableAsGlobalTable.Properties.", "WriteProvisionedThroughputSettings.WriteCapacityAutoScalingSettings."
	expectValues(t, flatten(t, changes.For(advice).Apply.CloudFormation()), map[string]string{
		"Table.Type": "AWS::DynamoDB::Table", "Table.Properties.ProvisionedThroughput.WriteCapacityUnits": "40",
		"TableAsGlobalTable.Type":    "AWS::DynamoDB::GlobalTable",
		global + "Replicas.0.Region": "us-east-1", global + "Replicas.1.Region": "",
		global + writes + "MinCapacity": "40", global + writes + "MaxCapacity": "40", global + writes + "SeedCapacity": "40",
		global + "GlobalSecondaryIndexes.0." + writes + "MaxCapacity":                                      "20",
		global + "Replicas.0.GlobalSecondaryIndexes.0.ReadProvisionedThroughputSettings.ReadCapacityUnits": "7",
		// A stream is needed only to replicate.
		global + "StreamSpecification.StreamViewType": "",
	})
}

// live is a snippet without its comments.
func live(snippet string) string {
	return strings.TrimSpace(regexp.MustCompile(`(?m)^\s*(#|//|--|import ).*$`).ReplaceAllString(snippet, ""))
}

func TestNoFormAppliesJustPartOfAChange(t *testing.T) {
	global, keyspaces := example("global-to-provisioned").Apply, example("keyspaces-to-provisioned").Apply
	for name, snippet := range map[string]string{
		"a schedule in a GlobalTable":         global.CloudFormation(),
		"a schedule in a TableV2":             global.CDK(),
		"a schedule in CQL":                   keyspaces.CQL(),
		"multi-Region scaling in Terraform":   example("keyspaces-multi-region").Apply.Terraform(),
		"one replica's class in its resource": example("global-rescale").Apply.Terraform(),
	} {
		if live(snippet) != "" || !strings.Contains(snippet, "AWS CLI commands") {
			t.Errorf("%s:\n%s", name, snippet)
		}
	}
	template := example("to-provisioned").Apply.CloudFormation()
	if strings.Contains(live(template), "GlobalTable") || !strings.Contains(template, "#   Type: AWS::DynamoDB::GlobalTable") {
		t.Errorf("want the GlobalTable only as a comment:\n%s", template)
	}
}

func TestDeclaredCapacityCarriesThePeakWheneverItIsDeployed(t *testing.T) {
	for _, table := range []analyzer.TableID{orders, events} {
		reads := existing(scaled(5, 9000, 70, 30))
		advice := advise(table, provisioned(reads, fixed(900)), provisioned(reads, fixed(60)))
		advice.Stats.Read = &analyzer.Stats{Peak: 2500}
		apply := changes.For(advice).Apply
		if !strings.Contains(apply.CloudFormation(), "ReadCapacityUnits: 2500") ||
			!strings.Contains(apply.CDK()+apply.CQL(), map[bool]string{true: "readCapacity: 2500", false: "units': 2500"}[table == orders]) {
			t.Errorf("reads would be cut to the 30 of the scan:\n%s%s%s", apply.CloudFormation(), apply.CDK(), apply.CQL())
		}
	}
}
