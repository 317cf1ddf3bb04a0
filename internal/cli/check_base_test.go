package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tablefit/analyzer"
	"tablefit/test/fakeaws"
)

const cartsName = "Shop-Carts-1A2B3C4D5E6F"

// checkOffline saves a snapshot of tables keyed by id, and returns a check of it that must ask AWS nothing.
func checkOffline(t *testing.T, owners stacks, tables ...fakeaws.Table) func(code int, words string, arguments ...string) {
	t.Helper()
	for i := range tables {
		tables[i].Schema.Keys = "id"
	}
	fake := fakeaws.Start(t, fakeaws.World{Tables: tables})
	if fake.Mount("cloudformation", owners); owners == nil {
		fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "ListStacks"})
	}
	snapshot := filepath.Join(t.TempDir(), "fleet.snapshot")
	if code, output := runOn(t, fake, "scan", "--save", snapshot); code != exitComplete {
		t.Fatal(output)
	}
	calls := len(fake.Calls())
	return func(code int, words string, arguments ...string) {
		t.Helper()
		got, output := runOn(t, fake, append([]string{"check", "--from", snapshot}, arguments...)...)
		if got != code || !strings.Contains(strings.Join(strings.Fields(output), " "), words) {
			t.Errorf("exit %d, want %d with %q: %s", got, code, words, output)
		}
		if len(fake.Calls()) > calls {
			t.Error("it called AWS")
		}
	}
}

func alone(t *testing.T, template string) string {
	t.Helper()
	return written(t, t.TempDir(), "shop.yaml", template)
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		written(t, dir, name, content)
	}
	return dir
}

// edit gives the arguments that compare a template with an edited copy.
func edit(t *testing.T, template string, oldNew ...string) []string {
	t.Helper()
	edited := strings.NewReplacer(oldNew...).Replace(template)
	if edited == template {
		t.Fatalf("the template has none of %q", oldNew)
	}
	return []string{alone(t, edited), "--base", alone(t, template)}
}

func TestBaseLeavesOutWhatIsLeftAloneAndNothingElse(t *testing.T) {
	check := checkOffline(t, nil, fixedTable("orders", 900), fixedTable(cartsName, 200))
	orders, carts := declared("Orders", "orders", "200"), declared("Carts", generatedName, "200")
	lost := declared("Lost", `!Sub "${AWS::StackName}-x"`, "!ImportValue reads")
	all := resources + orders + carts + lost
	check(exitComplete, "no change", edit(t, all, "SNS::Topic", "SQS::Queue")...)
	check(exitComplete, "no change", edit(t, all, "KeySchema", "Tags: [{Key: a, Value: b}], KeySchema")...)
	check(exitComplete, "1 table passes", edit(t, all, carts, carts+declared("New", generatedName, "5"))...)
	check(exitComplete, cartsName+": pass", edit(t, all, carts, declared("Carts", generatedName, "201"))...)
	check(exitComplete, "1 table passes", alone(t, resources+carts), "--base", alone(t, ""))

	check(exitCheckFailed, "50% of reads", edit(t, all, carts, declared("Carts", generatedName, "50"))...)
	check(exitCheckFailed, cartsName+": fail", edit(t, all, carts, "")...)
	check(exitCheckFailed, cartsName+": fail", edit(t, all, "  Carts:", "  Baskets:")...)
	check(exitCheckFailed, cartsName+": fail", edit(t, all, carts, declared("Carts", "carts", "200"))...)
	check(exitCheckFailed, "renamed to sales", edit(t, all, "TableName: orders", "TableName: sales")...)
	check(exitCheckFailed, "orders: fail", edit(t, all, "TableName: orders, ", "")...)
	check(exitFailed, "Shop-x: unknown", edit(t, all, lost, "")...)
	check(exitFailed, "Add --parameter reads=VALUE", edit(t, all, "!ImportValue reads, WriteCapacityUnits: 1",
		"!ImportValue reads, WriteCapacityUnits: 2")...)
}

func TestDefaultsHideNoChange(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("dev-orders", 200), fixedTable("prod-orders", 300))
	staged := `Parameters: {Stage: {Type: String, Default: dev}}
Mappings: {Size: {dev: {Reads: 200, Memory: 128}, prod: {Reads: 300, Memory: 512}}}
Conditions: {Live: !Equals [!Ref Stage, prod]}
` + resources + declared("Orders", `!Sub "${Stage}-orders"`, "!FindInMap [Size, !Ref Stage, Reads]") +
		"  Audit: {Type: AWS::Serverless::SimpleTable, Condition: Live}\n"
	check(exitComplete, "no change", edit(t, staged, "Memory: 512", "Memory: 1024")...)
	gutted := edit(t, staged, "Reads: 300", "Reads: 50")
	check(exitFailed, "other parameters than the default Stage=dev", gutted...)
	check(exitCheckFailed, "prod-orders: fail", append(gutted, "--parameter", "Stage=prod")...)
	check(exitComplete, "no change", append(gutted, "--parameter", "Stage=dev")...)
	check(exitFailed, "Audit changes only for", edit(t, staged, "AWS::Serverless::SimpleTable", "AWS::SNS::Topic")...)
	check(exitComplete, "assumes the default Stage=dev", edit(t, staged, "Reads: 200", "Reads: 201")...)
	check(exitComplete, "under the default Stage=dev", alone(t, staged))
	for _, file := range []string{
		`[{"ParameterKey": "Stage", "ParameterValue": "prod"}, {"ParameterKey": "Kept", "UsePreviousValue": true}]`,
		`{"Parameters": {"Stage": "prod"}, "Tags": {"Stage": "dev"}}`, "template-file-path: x\nparameters:\n  Stage: prod",
		`["Stage=prod"]`, "# live\r\nStage=prod\r\n", "\ufeff{\"Stage\": \"prod\"}",
		"[default.deploy.parameters]\nparameter_overrides = \"Stage=\\\"prod\\\" Other=1\"",
	} {
		check(exitCheckFailed, "prod-orders: fail", append(gutted, "--parameter-file", alone(t, file))...)
	}
	check(exitFailed, "must be a list of", append(gutted, "--parameter-file", alone(t, staged))...)

	check(exitUsage, "did you mean Stage", append(gutted, "--parameter-file", alone(t, "stage: prod"))...)
	check(exitFailed, "it is empty", append(gutted, "--parameter-file", alone(t, ""))...)

	sized := "Parameters: {Reads: {Type: Number}}\n" + resources + declared("Orders", "dev-orders", "!Ref Reads")
	check(exitCheckFailed, "50% of reads", alone(t, sized), "--base", alone(t, sized), "--parameter", "Reads=50")
}

func TestNewParameterThatCanDeleteATableIsAskedFor(t *testing.T) {
	check := checkOffline(t, nil, fixedTable("orders", 200))
	const added = "Parameters: {Stage: {Default: dev}, Reads: {Default: 200}}\n" +
		"Conditions: {Dev: !Equals [!Ref Stage, dev]}\nResources:"
	template := resources + declared("Orders", "orders", "200")
	check(exitComplete, "no change", edit(t, template, "Resources:", added, "200", "!Ref Reads")...)
	optional := edit(t, template, "Resources:", added, "Properties:", "Condition: Dev, Properties:")
	check(exitFailed, "other parameters than the default Stage=dev", optional...)
	check(exitComplete, "no change", append(optional, "--parameter", "Stage=dev")...)
	check(exitCheckFailed, "It deletes the table", append(optional, "--parameter", "Stage=prod")...)
}

func TestTemplateIsNotItsOwnBase(t *testing.T) {
	check := checkOffline(t, nil, fixedTable("orders", 200))
	gutted := alone(t, resources+declared("Orders", "orders", "1"))
	dir := filepath.Dir(gutted)
	for _, pair := range [][2]string{{gutted, gutted}, {gutted, dir}, {dir, dir}} {
		check(exitUsage, "shop.yaml itself", pair[0], "--base", pair[1])
	}
}

func TestTableIsNewOnlyIfNoOtherCanBeItsOldSelf(t *testing.T) {
	renamed := alone(t, resources+declared("Orders", "sales", "200"))
	generated := alone(t, resources+declared("Orders", generatedName, "200"))
	unasked := checkOffline(t, nil, fixedTable("orders", 200))
	unasked(exitFailed, "replaces orders", renamed)
	unasked(exitFailed, "generates its name", generated)

	unowned := checkOffline(t, stacks{}, fixedTable("orders", 200))
	unowned(exitComplete, "1 table passes", renamed)
	unowned(exitComplete, "1 table passes", generated)
	unowned(exitCheckFailed, "at least 3 characters", alone(t, resources+declared("Orders", "ab", "5")))

	owned := checkOffline(t, stacks{"Shop": {resources, map[string]string{"Orders": "orders"}}}, fixedTable("orders", 200))
	owned(exitFailed, "replaces orders", renamed)
	owned(exitCheckFailed, "renamed to sales", renamed, "--parameter", "AWS::StackName=Shop")
	owned(exitFailed, "did not make up orders", generated, "--parameter", "AWS::StackName=Shop")
	owned(exitCheckFailed, "It deletes the table", alone(t, resources), "--parameter", "AWS::StackName=Shop")
}

func TestWhatMayChangeATableOutOfSightIsUnknownUnlessItIsLeftAlone(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	const code = "\n  F: {Type: AWS::Lambda::Function, Properties: {Code: {ZipFile: 'dynamodb.%s()'}}}"
	const custom = "  X: {Type: Custom::Job, Properties: {ServiceToken: !GetAtt F.Arn}}" + code
	const withRole = "  X: {Type: Custom::Job, Properties: {ServiceToken: !GetAtt F.Arn, TableName: orders}}\n" +
		"  F: {Type: AWS::Lambda::Function, Properties: {Role: !GetAtt R.Arn}}\n  R: {Type: AWS::IAM::Role, Properties: {"
	for _, unread := range []string{
		"  X: {Type: Acme::Data::Store::MODULE}",
		"  X: {Type: AWS::DynamoDb::Table}",
		"  X: {Type: AWS::DyanmoDB::Table, Properties: {KeySchema: []}}",
		"  X: {type: AWS::DynamoDB::Table}",
		"  X: {Type: AWS::CloudFormation::StackSet}",
		"  X: {Type: AWS::AutoScalingPlans::ScalingPlan, Properties: {ScalingInstructions: [{ServiceNamespace: dynamodb}]}}",
		`  X: {Type: Custom::AWS, Properties: {Update: '{"service":"DynamoDB","action":"updateTable"}'}}`,
		strings.Replace(custom, "%s", "delete_table", 1),
		"  X: {Type: AWS::DynamoDB::GlobalTable, Properties: {TableName: copy, GlobalTableSourceArn: a}}",
		"  X: {Type: AWS::Scheduler::Schedule, Properties: {Target: {Arn: 'arn:aws:scheduler:::aws-sdk:dynamodb:updateTable'}}}",
		"  X: {Type: AWS::SSM::Document, Properties: {Content: {mainSteps: [inputs: {Service: dynamodb, Api: DeleteTable}]}}}",
		"  X: {Type: AWS::SSM::Association, Properties: {Name: AWS-ChangeDDBRWCapacityMode}}",
		"  X: {Type: AWS::Serverless::StateMachine, Properties: {Definition: {Resource: 'aws-sdk:keyspaces:deleteTable'}}}",
		"  X: {Type: AWS::CodeBuild::Project, Properties: {Source: {BuildSpec: aws dynamodb --region a update-table}}}",
		"  X: {Type: AWS::Lambda::Function, Properties: {Code: {ZipFile: 'new DynamoDB().send(new DeleteTableCommand())'}}}",
		"  X: {Type: Custom::Capacity, Properties: {ServiceToken: !ImportValue fn, TableName: orders}}",
		"  X: {Type: Custom::Job, Properties: {ServiceToken: !GetAtt Fn.Arn, TableName: orders}}\n" +
			"  Fn: {Type: AWS::Lambda::Function, Properties: {Role: !ImportValue role}}",
		"  X: {Type: Custom::Trigger, Properties: {HandlerArn: !Ref F, InvocationType: Event, ServiceToken: !Ref F2}}\n" +
			"  F2: {Type: AWS::Lambda::Function}\n  F: {Type: AWS::Lambda::Function, DependsOn: [P]}\n" +
			"  P: {Type: AWS::IAM::Policy, Properties: {Action: 'dynamodb:UpdateTable'}}",
		withRole + "ManagedPolicyArns: [AdministratorAccess]}}",
		withRole + "Path: /}}\n  P: {Type: AWS::IAM::Policy, Properties: {Roles: [!Ref R], Action: 'dynamodb:UpdateTable'}}",
		"  Fn::Transform: {Name: AWS::Include, Parameters: {Location: 's3://a/b'}}",
		"  Fn::ForEach::X: [N, !GetAtt Topic.Names, {'T${N}': {Type: AWS::Serverless::SimpleTable}}]",
		"Transform: Macro",
	} {
		with := alone(t, resources+unread)
		check(exitFailed, "unknown", with)
		check(exitFailed, "unknown", with, "--base", alone(t, resources))
		check(exitFailed, "unknown", alone(t, resources), "--base", with)
		check(exitComplete, "no change", with, "--base", alone(t, "Description: other\n"+resources+unread))
	}
	included := resources + "  X: !Rain::Include table.yaml"
	check(exitFailed, "rain pkg", alone(t, included), "--base", alone(t, included))
	check(exitComplete, "no change", alone(t, resources+strings.Replace(custom, "%s", "put_item", 1)))
	for _, harmless := range []string{
		"{Type: AWS::SQS::Queue, Properties: {A: 1, A: 2}}",
		"{Type: AWS::IAM::Policy, Properties: {Action: ['dynamodb:DeleteTable', 'dynamodb:*']}}",
		"{Type: AWS::Events::Rule, Properties: {EventPattern: {source: [aws.dynamodb], eventName: [DeleteTable]}}}",
		"{Type: AWS::Serverless::Function, Properties: {Handler: app.update_table, Policies: [DynamoDBCrudPolicy]}}",
		"{Type: AWS::Serverless::StateMachine, Properties: {Definition: {UpdateTable: 'dynamodb:updateItem'}}}",
		"{Type: AWS::CloudWatch::Alarm, Properties: {AlarmDescription: run aws dynamodb update-table}}",
		"{Type: AWS::IAM::Role, Properties: {RoleName: dynamodb-restore-table-role}}",
		"{Type: AWS::CodeBuild::Project, Properties: {A: 'aws dynamodb create-table --endpoint-url http://localhost:8000'}}",
		"{Type: Datadog::Monitors::Monitor, Properties: {Query: aws.dynamodb.throttled_requests}}",
		strings.TrimPrefix(withRole, "  X: ") + "Action: 'dynamodb:PutItem'}}",
		"{Type: Custom::LogRetention, Properties: {ServiceToken: a, Of: !Ref F}}\n" +
			"  F: {Type: AWS::Serverless::Function, Properties: {Policies: [AmazonDynamoDBFullAccess]}}",
	} {
		check(exitComplete, "no change", alone(t, resources+"  X: "+harmless))
	}
	check(exitFailed, "keyspace K is deleted",
		alone(t, resources), "--base", alone(t, resources+"  K: {Type: AWS::Cassandra::Keyspace}"))
}

func TestLoopsPseudoParametersAndFlowStyleAreRead(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("shop-a-us-east-1", 200), fixedTable("shop-b-us-east-1", 200))
	looped := "{Resources: {Fn::ForEach::Tables: [N, [a, b], {" +
		strings.TrimSpace(declared(`"T${N}"`, `!Sub "${AWS::StackName}-${N}-${AWS::Region}"`, "200")) + "}]}}"
	shortened := edit(t, looped, "[a, b]", "[a]")
	check(exitFailed, "Add --parameter AWS::StackName=NAME", shortened...)
	check(exitCheckFailed, "shop-b-us-east-1: fail", append(shortened, "--parameter", "AWS::StackName=shop")...)
}

func TestAmplifyTableIsATable(t *testing.T) {
	orders := fixedTable("Todo-x1-NONE", 200)
	check := checkOffline(t, stacks{"App": {resources, map[string]string{"Todo": orders.Name}}}, orders)
	const table = `  Todo: {Type: Custom::AmplifyDynamoDBTable, Properties: {ServiceToken: a,
    tableName: !Join ["", [Todo-, !GetAtt Api.ApiId, -NONE]], keySchema: [{attributeName: id, keyType: HASH}],
    provisionedThroughput: {readCapacityUnits: 200, writeCapacityUnits: 1}}}`
	check(exitComplete, "no change", alone(t, resources+table))
	check(exitCheckFailed, "50% of reads", edit(t, resources+table, "200", "50")...)
	check(exitCheckFailed, "change to its keys", edit(t, resources+table, ": id", ": key")...)
	check(exitCheckFailed, "It deletes the table", edit(t, resources+table, table, "")...)
	check(exitFailed, "written another way", edit(t, resources+table, "Api.ApiId", "Other.ApiId")...)
}

func TestScalingInATemplateOfItsOwnIsCompared(t *testing.T) {
	orders := fixedTable("orders", 200)
	orders.Settings.Read = analyzer.Capacity{Min: 200, Max: 900, Target: 70, Units: 200, PolicyName: "reads"}
	check := checkOffline(t, stacks{}, orders)
	const target = `  Target: {Type: AWS::ApplicationAutoScaling::ScalableTarget, Properties: {ResourceId: table/orders,
    ScalableDimension: "dynamodb:table:ReadCapacityUnits", MinCapacity: 200, MaxCapacity: 900}}
`
	const policy = `  Policy: {Type: AWS::ApplicationAutoScaling::ScalingPolicy, Properties: {PolicyName: reads,
    ScalingTargetId: !Ref Target, TargetTrackingScalingPolicyConfiguration: {TargetValue: 70}}}
`
	all := resources + target + policy
	check(exitComplete, "→ fixed at 200", edit(t, all, target+policy, "")...)
	renamed := edit(t, all, "Name: reads", "Name: other")
	check(exitCheckFailed, "second policy beside reads", renamed...)
	check(exitCheckFailed, "second policy beside reads", renamed[0])
	check(exitCheckFailed, "allows only one", alone(t, all+strings.Replace(policy, "Policy:", "Second:", 1)))
	check(exitFailed, "Keep the logical ID", edit(t, all, "  Policy:", "  Moved:")...)
}

func TestUpdatesThatCloudFormationRejectsFail(t *testing.T) {
	global := fakeaws.Simple("orders", fakeaws.Steady(100), nil)
	global.Settings.Replicas = []analyzer.Replica{{Region: "eu-west-1", Regional: global.Settings.Regional}}
	global.Traffic[analyzer.Part{Replica: "eu-west-1"}] = global.Traffic[analyzer.Part{}]
	check := checkOffline(t, stacks{}, global)
	const table = resources + `  Orders:
    Type: AWS::DynamoDB::GlobalTable
    Properties:
      TableName: orders
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      BillingMode: PAY_PER_REQUEST
      Replicas: [{Region: us-east-1}, {Region: eu-west-1}]
`
	const provisioned = "PROVISIONED\n      WriteProvisionedThroughputSettings: {WriteCapacityAutoScalingSettings: " +
		"{MinCapacity: 5, MaxCapacity: 9, TargetTrackingScalingPolicyConfiguration: {TargetValue: 70}}}"
	for words, change := range map[string][]string{
		"needs SeedCapacity":    {"PAY_PER_REQUEST", provisioned},
		"delete one replica":    {"eu-west-1}", "eu-west-1}, {Region: us-west-1}, {Region: us-west-2}"},
		"its stack's region":    {"{Region: us-east-1}, ", ""},
		"cannot be replaced":    {": id", ": key"},
		"has to be on-demand":   {"PAY_PER_REQUEST", provisioned + "\n      VectorIndexes: [{IndexName: near}]"},
		`TableName "orders\n"`:  {"TableName: orders", "TableName: >\n        orders"},
		`IndexName "by person"`: {"      Replicas", "      GlobalSecondaryIndexes: [{IndexName: by person}]\n      Replicas"},
	} {
		arguments := edit(t, table, change...)
		check(exitCheckFailed, words, slices.Concat(arguments, []string{"--region=us-east-1"})...)
		check(exitCheckFailed, words, arguments[0], "--region=us-east-1")
	}
	typed := table + "      AttributeDefinitions: [{AttributeName: user, AttributeType: S}]"
	check(exitCheckFailed, "its attribute types", edit(t, typed, "Type: S}", "Type: N}")...)
	// The CDK's Table has lost its last replica.
	check(exitCheckFailed, "replica in eu-west-1", "--region=us-east-1", alone(t, resources+
		"  CDKMetadata: {Type: AWS::CDK::Metadata}\n"+
		"  Orders: {Type: AWS::DynamoDB::Table, Properties: {TableName: orders, BillingMode: PAY_PER_REQUEST}}"))
}

func TestFoldersAreComparedFileByFile(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200), fixedTable("Shop-Data-X1Y2Z3-Carts-1A2B3C4D5E6F", 200))
	const nesting = resources + "  Data: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: data/carts.yaml}}"
	orders := resources + declared("Orders", "orders", "200")
	app := func(shop, reads, orders string) string {
		return folder(t, map[string]string{
			"shop.yaml": shop, "data/carts.yaml": resources + declared("Carts", generatedName, reads),
			"orders.yml": orders, "package.json": "{}", "node_modules/x.yaml": "Resources: [",
		})
	}
	base := app(nesting, "200", orders)
	check(exitComplete, "no change", app(nesting, "200", orders), "--base", base)
	check(exitCheckFailed, "1 table fails", app(nesting, "50", orders), "--base", base)
	check(exitCheckFailed, "1 table fails", filepath.Join(app(nesting, "50", orders), "shop.yaml"), "--base", base)
	check(exitCheckFailed, "orders: fail", app(nesting, "200", "a: b"), "--base", base)
	check(exitCheckFailed, "It deletes the table", filepath.Join(app(resources, "200", orders), "shop.yaml"), "--base", base)
	check(exitCheckFailed, "It deletes the table", app(resources, "200", orders), "--base", base)
	check(exitUsage, "takes a folder", base, "--base", alone(t, orders))
	check(exitFailed, "holds no template", t.TempDir())

	// A base beside the template leads to the same nested file.
	cut := app(nesting, "50", orders)
	check(exitCheckFailed, "50% of reads", filepath.Join(cut, "shop.yaml"), "--base", written(t, cut, "old.yaml", nesting))
}
