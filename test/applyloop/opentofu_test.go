package applyloop_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/internal/source/iac"
	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

// ownersTables are declared with the labels that the snippet uses, as if it had been merged into them.
// They and the advice stay within the quotas that moto reports.
const ownersTables = `
resource "aws_dynamodb_table" "table_nightly" {
  billing_mode = "PAY_PER_REQUEST"
}

resource "aws_dynamodb_table" "table_oversized" {
  read_capacity  = 3000
  write_capacity = 4000

  global_secondary_index {
    name           = "by-user"
    read_capacity  = 2000
    write_capacity = 4000
  }
}

resource "aws_dynamodb_table" "table_sale" {
  read_capacity  = 9000
  write_capacity = 300
}

resource "aws_appautoscaling_target" "table_sale_read" {
  service_namespace  = "dynamodb"
  resource_id        = "table/${aws_dynamodb_table.table_sale.name}"
  scalable_dimension = "dynamodb:table:ReadCapacityUnits"
  min_capacity       = 9000
  max_capacity       = 30000
}
`

var tableBlock = regexp.MustCompile(`(?m)^resource "aws_dynamodb_table" "table_(\w+)" \{\n`)

// withKeys adds what the owner keeps: each table's name and keys.
func withKeys(configuration string) string {
	return strings.ReplaceAll(tableBlock.ReplaceAllString(configuration, `${0}name = "$1"
hash_key = "id"
attribute {
  name = "id"
  type = "S"
}
`), "global_secondary_index {\n", "global_secondary_index {\nhash_key = \"id\"\nprojection_type = \"ALL\"\n")
}

// planned gives the actions of a plan, such as "update" or "delete create", by address.
func planned(t *testing.T, tofu tools.OpenTofu, configuration string) (planJSON string, actions map[string]string) {
	t.Helper()
	planJSON, err := tofu.Plan(configuration)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, configuration)
	}
	var plan struct {
		Resources []struct {
			Address string
			Change  struct{ Actions []string }
		} `json:"resource_changes"`
	}
	readJSON(t, planJSON, &plan)
	actions = map[string]string{}
	for _, resource := range plan.Resources {
		if action := strings.Join(resource.Change.Actions, " "); action != "no-op" {
			actions[resource.Address] = action
		}
	}
	return planJSON, actions
}

func readJSON[T any](t *testing.T, path string, into *T) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// adviseOnOwnersTables gives them traffic, and scans them.
func adviseOnOwnersTables(t *testing.T, account account) []advice.Recommendation {
	t.Helper()
	steady := fakeaws.Steady
	var tables []advice.Recommendation
	for name, flows := range map[string][]fakeaws.Traffic{
		"nightly":   {traffic(spikes(500, 5000, 24*time.Hour, 30*time.Minute), steady(200))},
		"oversized": {traffic(steady(900), steady(200)), traffic(steady(300), steady(200))},
		"sale":      {traffic(steady(900), steady(200))},
	} {
		account.Put(scenario{mode: analyzer.OnDemand, traffic: flows}.build(name))
		advised := account.advise(t, name, nil)
		if name == "sale" {
			// A new range for a target that exists, with actions that have a zone and dates.
			advised.Verdict, advised.Recommended = advice.Change, advised.Current.Clone()
			advised.Recommended.Read = capacity{Min: 2000, Max: 30_000, Target: 70, Schedule: sale(9500, 2000)}
		}
		tables = append(tables, advised)
	}
	return tables
}

func TestOpenTofuTakesTheSnippetWithoutReplacingATableAndThenPlansNothing(t *testing.T) {
	t.Parallel()
	tools.Need(t, "tofu")
	account := startAccount(t)
	tofu := tools.StartOpenTofu(t, account.URL)
	tofu.Apply(withKeys(ownersTables))
	tables := adviseOnOwnersTables(t, account)
	batch, _ := changes.ForAll(tables)
	snippet := batch.Terraform()

	planJSON, actions := planned(t, tofu, withKeys(snippet))
	for address, action := range actions {
		if action != "create" && action != "update" || strings.HasPrefix(address, "aws_dynamodb_table.") && action != "update" {
			t.Errorf("%s plans to %s %s", planJSON, action, address)
		}
	}
	checks := checked(t, account.Server, planJSON)
	for _, table := range tables {
		wantCheck(t, checks[table.Name], iac.Update, advice.Pass)
	}
	tofu.ApplyPlan()
	for _, table := range tables {
		found := account.advise(t, table.Name, nil).Current
		if diff := cmp.Diff(table.Recommended, found, asAdvised); diff != "" {
			t.Errorf("%s after applying (-advised +found):\n%s", table.Name, diff)
		}
	}

	// AWS raises warm throughput by itself.
	if _, err := account.tables.UpdateTable(t.Context(), &dynamodb.UpdateTableInput{
		TableName:      aws.String("sale"),
		WarmThroughput: &types.WarmThroughput{ReadUnitsPerSecond: aws.Int64(50_000), WriteUnitsPerSecond: aws.Int64(9000)},
	}); err != nil {
		t.Fatal(err)
	}
	if _, actions := planned(t, tofu, withKeys(snippet)); len(actions) > 0 {
		t.Errorf("after applying, the plan is still %v", actions)
	}

	// This shows that the provider saw the rise, and what the snippet guards against.
	const block = "resource \"aws_dynamodb_table\" \"table_sale\" {\n"
	unguarded := strings.NewReplacer(", warm_throughput]", "]",
		block, block+"warm_throughput {\nread_units_per_second = 12000\nwrite_units_per_second = 4000\n}\n").Replace(snippet)
	planJSON, actions = planned(t, tofu, withKeys(unguarded))
	wantCheck(t, checked(t, account.Server, planJSON)["sale"], iac.Replace, advice.Fail)
	if !slices.Contains(strings.Fields(actions["aws_dynamodb_table.table_sale"]), "delete") {
		t.Errorf("a declared warm throughput should have replaced the table, but the plan is %v", actions)
	}
}
