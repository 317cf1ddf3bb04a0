package iac_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/internal/source/iac"
)

const cdkOrders = "OrdersA9B65338"

func cdkReads(units int) capacity {
	reads := named(auto(20, 200, 60, units), "ShopOrdersReadScalingTargetTracking860DA585")
	reads.Schedule = []analyzer.ScheduledAction{{Name: "morning", Cron: "cron(0 8 * * ? *)", Min: 100}}
	return reads
}

func TestCDKTablesAreReadWithTheirScaling(t *testing.T) {
	tables := read(t, fixture(t, "cdk.template.json"), options)
	equal(t, "tables", summary(tables), []string{
		"OrdersA9B65338 /us-east-1/ declared ?OrdersA9B65338.TableName",
		"Sessions8896A56D /us-east-1/sessions declared",
		"CartsEE95721F /us-east-1/carts declared",
	})
	writes := auto(5, 50, 70, 25)
	byUser := index("by-user", fixed(7), writes)
	for name, want := range map[string]analyzer.Settings{
		cdkOrders:  provisioned(cdkReads(20), fixed(10), index("by-user", fixed(3), auto(4, 40, 0, 4))),
		"sessions": replicated(onDemand(), "eu-west-1", onDemand()),
		"carts": replicated(provisioned(fixed(15), writes, byUser),
			"eu-west-1", provisioned(auto(2, 30, 70, 15), writes, byUser)),
	} {
		equal(t, name, fresh(find(t, tables, name)), iac.Proposal{Settings: want})
	}
}

func TestTemplateLeavesScaledCapacityWhereItStands(t *testing.T) {
	deployed := options
	deployed.PhysicalIDs = map[string]string{cdkOrders: "Shop-Orders-1X"}
	orders := find(t, read(t, fixture(t, "cdk.template.json"), deployed), "Shop-Orders-1X")
	equal(t, "unknown", orders.Unknown, nil)
	// Something outside the template scales the writes.
	current := provisioned(cdkReads(150), auto(10, 90, 70, 10), index("by-user", fixed(3), auto(4, 40, 0, 4)))
	equal(t, "proposal", over(orders, current), iac.Proposal{
		Settings: current, Resets: []iac.Reset{{Direction: analyzer.Read, From: 150, To: 20, IfEdited: true}},
	})

	deployed.PhysicalIDs["Gone"] = "table/Shop-Orders-1X|dynamodb:table:WriteCapacityUnits|dynamodb"
	orders = find(t, read(t, fixture(t, "cdk.template.json"), deployed), "Shop-Orders-1X")
	equal(t, "writes without the stack's target", over(orders, current).Settings.Write, fixed(10))
}

func TestWhatATemplateNoLongerListsIsRemoved(t *testing.T) {
	tables := read(t, fixture(t, "cdk.template.json"), options)
	one := provisioned(fixed(1), fixed(1), index("by-user", fixed(1), fixed(1)), index("old", fixed(1), fixed(1)))
	equal(t, "removed", over(find(t, tables, "carts"), replicated(one, "us-west-2", one)).Removed,
		[]analyzer.Part{{Index: "old"}, {Replica: "us-west-2"}})

	reads := cdkReads(20)
	reads.Schedule = append(reads.Schedule, analyzer.ScheduledAction{Name: "night", Cron: "rate(1 day)", Min: 1})
	equal(t, "reads", over(find(t, tables, cdkOrders), provisioned(reads, fixed(10))).Settings.Read, cdkReads(20))
}

func TestFunctionsFollowTheParameters(t *testing.T) {
	given := options
	given.Account = "123456789012"
	tables := read(t, fixture(t, "sam.yaml"), given)
	equal(t, "tables", summary(tables), []string{
		"Orders 123456789012/us-east-1/prod-orders-us-east-1 declared",
		"Simple 123456789012/us-east-1/prod-simple declared",
		"Events 123456789012/us-east-1/shop.events declared",
	})
	equal(t, "orders", fresh(tables[0]).Settings,
		provisioned(fixed(300), auto(10, 90, 62.5, 20), index("by-user", fixed(300), fixed(7))))
	equal(t, "simple", fresh(tables[1]).Settings, onDemand())
	writes := auto(5, 50, 60, 9)
	equal(t, "events", fresh(tables[2]).Settings,
		replicated(provisioned(fixed(8), writes), "eu-west-1", provisioned(fixed(2), writes)))

	given.Parameters = map[string]string{"Stage": "test"}
	small := provisioned(fixed(3), fixed(20))
	small.Class = analyzer.StandardIA
	tables = read(t, fixture(t, "sam.yaml"), given)
	equal(t, "orders in test", fresh(find(t, tables, "test-orders-us-east-1")).Settings, small)
}

const oneTable = `
Parameters:
  Secret: {Type: Number, NoEcho: "true", Default: 77}
  Stored: {Type: "AWS::SSM::Parameter::Value<String>", Default: "77"}
  Open: {Type: Number}
Conditions:
  Maybe: !Equals [!Ref Open, 1]
  Circular: !Not [!Condition Circular]
Resources:
  T:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: orders
      ProvisionedThroughput:
        WriteCapacityUnits: 6
        ReadCapacityUnits: `

func TestUnknownValueIsNamedAndChangesNothing(t *testing.T) {
	for _, units := range []string{
		"!Ref Secret", "!Ref Stored", "!Ref Open", "!ImportValue units",
		`"{{resolve:ssm:units}}"`, "!GetAtt Other.Units",
		`!Join ["", ["{{resolve", ":ssm:units}}"]]`, "!If [Maybe, 1, 2]", "!If [Circular, 1, 2]", `!Sub "1${Secret}"`,
		"!FindInMap [No, Such, Map]", "!Select [3, [1]]",
	} {
		table := read(t, oneTable+units, options)[0]
		equal(t, units, table.Unknown, []string{"T.ProvisionedThroughput.ReadCapacityUnits"})
		equal(t, units, over(table, provisioned(fixed(5), fixed(5))).Settings, provisioned(fixed(5), fixed(6)))
	}
}

func TestCodeThatMayHideATableIsUnknown(t *testing.T) {
	for addition, want := range map[string]string{
		"    Condition: Maybe":                      "T.Condition",
		"      Fn::Transform: {Name: AWS::Include}": "T",

		"  P:\n    Type: AWS::ApplicationAutoScaling::ScalingPolicy\n" +
			"    Properties: {ScalingTargetId: !Ref Open}": "P.ScalingTargetId",
	} {
		tables := read(t, oneTable+"5\n"+addition, options)
		equal(t, addition, tables[len(tables)-1].Unknown, []string{want})
	}
}

func TestSettingsThatAWSRejectsArePassedOn(t *testing.T) {
	for properties, want := range map[string]capacity{
		"-5": fixed(-5), "!Ref AWS::NoValue": fixed(0), "5\n      BillingMode: PAY_PER_REQUEST": fixed(5),
	} {
		table := read(t, oneTable+properties, options)[0]
		equal(t, properties, over(table, provisioned(fixed(9), fixed(9))).Settings.Read, want)
	}
}

func TestGlobalsApplyToASimpleTable(t *testing.T) {
	table := read(t, `
Globals: {SimpleTable: {ProvisionedThroughput: {ReadCapacityUnits: 2, WriteCapacityUnits: 3}}}
Resources:
  T: {Type: AWS::Serverless::SimpleTable, Properties: {ProvisionedThroughput: {ReadCapacityUnits: 4}}}
`, options)[0]
	equal(t, "settings", fresh(table).Settings, provisioned(fixed(4), fixed(3)))
}

func TestOurOwnSnippetsReadBackAsTheAdvice(t *testing.T) {
	scheduled := auto(20, 200, 60, 20)
	scheduled.Schedule = []analyzer.ScheduledAction{
		{Name: "a", Cron: "cron(0 8 * * ? *)", Timezone: "Asia/Tokyo", Min: 90},
		{Name: "b", At: time.Date(2031, time.March, 3, 9, 0, 0, 0, time.UTC), Min: 150, Max: 300},
	}
	// The snippet for a switch starts capacity at the daily action's minimum.
	opened := scheduled
	opened.Units = 90
	writes := auto(5, 50, 70, 5)
	capped := onDemand()
	capped.OnDemandMax.Read, capped.Class = 900, analyzer.StandardIA
	for name, c := range map[string]struct {
		service  analyzer.Service
		from, to analyzer.Settings
	}{
		"scaled": {
			analyzer.DynamoDB, provisioned(fixed(9), fixed(9), index("i", fixed(9), fixed(9))),
			provisioned(scheduled, fixed(4), index("i", fixed(2), auto(10, 50, 70, 10))),
		},
		"on-demand": {analyzer.DynamoDB, provisioned(writes, fixed(9)), capped},
		"global": {
			analyzer.DynamoDB, replicated(onDemand(), "eu-west-1", onDemand()),
			replicated(provisioned(fixed(3), writes), "eu-west-1", provisioned(auto(7, 70, 50, 7), writes)),
		},
		"keyspaces":           {analyzer.Keyspaces, onDemand(), provisioned(fixed(3), writes)},
		"scheduled keyspaces": {analyzer.Keyspaces, onDemand(), provisioned(opened, fixed(3))},
	} {
		id := analyzer.TableID{Service: c.service, Region: "us-east-1", Name: "shop.events"}
		advised := advice.Recommendation{
			TableID: id, Verdict: advice.Change, Current: c.from, Recommended: c.to,
		}
		deployed := options
		deployed.Parameters = map[string]string{"KeepYourOwn": "shop"}
		deployed.PhysicalIDs = map[string]string{"Table": "shop.events"}
		if c.service == analyzer.Keyspaces {
			deployed.PhysicalIDs["Table"] = "shop|events"
		}
		tables := read(t, changes.For(advised).Apply.CloudFormation(), deployed)
		tables = slices.DeleteFunc(tables, func(table iac.Table) bool { return table.Address == "TableAsGlobalTable" })
		equal(t, name, summary(tables), []string{"Table /us-east-1/shop.events declared"})
		got := over(tables[0], c.from).Settings
		for _, part := range got.Parts() {
			got.Of(part).Read.PolicyName, got.Of(part).Write.PolicyName = "", ""
		}
		equal(t, name, got, c.to)
	}
}

func TestScalingThatIsMistypedIsRefused(t *testing.T) {
	const scaled = oneTable + `5
  Target:
    Type: AWS::ApplicationAutoScaling::ScalableTarget
    Properties: {ResourceId: table/orders, ScalableDimension: "dynamodb:table:ReadCapacityUnits"}
  Policy:
    Type: AWS::ApplicationAutoScaling::ScalingPolicy
    Properties:
      ScalingTargetId: !Ref Target
      TargetTrackingScalingPolicyConfiguration:
        PredefinedMetricSpecification: {PredefinedMetricType: DynamoDBReadCapacityUtilization}
        TargetValue: 70`
	equal(t, "in a Windows code page", len(read(t, "# Caf\xe9\n"+scaled, options)), 1)
	for _, c := range [][3]string{
		{"DynamoDBRead", "DynamoDBWrite", "must be DynamoDBReadCapacityUtilization"},
		{":table:", ":index:", "for an index"},
		{": 70", ":", `TargetValue" must be given`},
	} {
		_, err := iac.Read("code", strings.NewReader(edited(t, scaled, c[0], c[1])), options)
		if !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s gave %v", c[1], err)
		}
	}
}
