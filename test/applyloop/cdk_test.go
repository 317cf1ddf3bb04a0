package applyloop_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/check"
	"tablefit/internal/output/changes"
	"tablefit/internal/source/iac"
	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

// ownersApp declares its tables with an on-demand maximum. Each stack comes as it was, and with the change.
const ownersApp = `
import * as cdk from "aws-cdk-lib";
import * as dynamodb from "aws-cdk-lib/aws-dynamodb";
import * as change from "./apply";
import * as back from "./back";

const app = new cdk.App();
const stack = (name: string) => new cdk.Stack(app, name, { env: { account: "123456789012", region: "us-east-1" } });
const partitionKey = { name: "id", type: dynamodb.AttributeType.STRING };
const index = { indexName: "by-user", partitionKey };

function table(name: string, props: Partial<dynamodb.TableProps>, indexProps: object) {
  const table = new dynamodb.Table(stack(name), "Orders", {
    tableName: "orders", partitionKey, billingMode: dynamodb.BillingMode.PAY_PER_REQUEST, maxReadRequestUnits: 900, ...props,
  });
  table.addGlobalSecondaryIndex({ ...index, ...indexProps });
  return table;
}
table("TableBefore", {}, {});
change.scaleTableOrders(table("Table", change.tableOrders, change.tableOrdersIndexes["by-user"]));
table("TableBack", { ...change.tableOrders, ...back.tableOrders },
  { ...change.tableOrdersIndexes["by-user"], ...back.tableOrdersIndexes["by-user"] });

function tableV2(name: string, tableName: string, props: Partial<dynamodb.TablePropsV2>, indexProps: object) {
  return new dynamodb.TableV2(stack(name), "Orders", {
    tableName, partitionKey, globalSecondaryIndexes: [{ ...index, ...indexProps }], ...props,
  });
}
tableV2("TableV2Before", "carts", {}, {});
tableV2("TableV2", "carts", change.tableCartsV2, change.tableCartsV2Indexes["by-user"]);
tableV2("Global", "users", change.tableUsersV2, change.tableUsersV2Indexes["by-user"])
  .addReplica({ region: "eu-west-1", ...change.tableUsersV2Replicas["eu-west-1"] });

const odd = new dynamodb.Table(stack("Names"), "Odd", { partitionKey, ...change.tableOdd });
for (const [indexName, props] of Object.entries(change.tableOddIndexes)) {
  odd.addGlobalSecondaryIndex({ indexName, partitionKey, ...props });
}
change.scaleTableOdd(odd);
app.synth();
`

const oddName = "a\"b'`${c}\\ */ </script>"

func cdkAdvice() []advice.Recommendation {
	scaled := capacity{Min: 650, Max: 40_000, Target: 85, Units: 700}
	settings := func(read capacity, index string) analyzer.Settings {
		return analyzer.Settings{Mode: analyzer.Provisioned, Regional: analyzer.Regional{
			Throughput: throughput(read, analyzer.Fixed(300)),
			Indexes:    []analyzer.Index{{Name: index, Throughput: throughput(scaled, analyzer.Fixed(320))}},
		}}
	}
	start := time.Date(2031, time.March, 3, 0, 0, 0, 0, time.UTC)
	sale, odd := scaled, scaled
	sale.ScaleInSeconds, sale.Schedule = 60, []action{{
		Name: "sale", Cron: "cron(0 8 * * ? *)", Timezone: "Europe/Paris", Start: start, End: start.AddDate(0, 0, 5), Min: 20_000,
	}}
	odd.PolicyName, odd.Schedule = oddName, []action{{Name: oddName, At: start, Min: 900}}
	orders, global := settings(sale, "by-user"), settings(scaled, "by-user")
	orders.Class, orders.Warm.Read = analyzer.StandardIA, 35_000
	global.Replicas = []analyzer.Replica{{Region: "eu-west-1", Regional: settings(analyzer.Fixed(77), "by-user").Regional}}

	var tables []advice.Recommendation
	for name, advised := range map[string]analyzer.Settings{
		"orders": orders, "carts": settings(scaled, "by-user"), "users": global, "odd\n*/\u2028\"'": settings(odd, "__proto__"),
	} {
		current := advised.InMode(analyzer.OnDemand)
		current.Class, current.Warm.Read = analyzer.Standard, 0
		if name == "orders" {
			current.OnDemandMax.Read = 900
		}
		tables = append(tables, advice.Recommendation{
			TableID: analyzer.TableID{Service: analyzer.DynamoDB, Account: tools.Account, Region: tools.Region, Name: name},
			Verdict: advice.Change, Current: current, Recommended: advised,
		})
	}
	return tables
}

type template struct {
	Resources map[string]struct {
		Type       string
		Properties map[string]json.RawMessage
	}
}

// identity is whatever would replace the table if it changed.
func (t template) identity() string {
	for id, resource := range t.Resources {
		if strings.HasPrefix(resource.Type, "AWS::DynamoDB::") {
			return fmt.Sprintf("%s %s %s %s", id, resource.Type, resource.Properties["TableName"], resource.Properties["KeySchema"])
		}
	}
	return ""
}

func TestCDKCodeTypeChecksAndSynthesisesTheAdviceOntoTheSameTable(t *testing.T) {
	t.Parallel()
	apply, back := changes.ForAll(cdkAdvice())
	assembly := tools.Synthesise(t, map[string]string{"app.ts": ownersApp, "apply.ts": apply.CDK(), "back.ts": back.CDK()})
	templateOf := func(stack string) (read template) {
		readJSON(t, filepath.Join(assembly, stack+".template.json"), &read)
		return read
	}
	for _, stack := range []string{"Table", "TableV2"} {
		if before, after := templateOf(stack+"Before").identity(), templateOf(stack).identity(); before == "" || before != after {
			t.Errorf("%s would be replaced by %s", before, after)
		}
	}

	// The same traffic is more than the way back's on-demand maximum lets through.
	server := fakeaws.Start(t, fakeaws.World{})
	for _, name := range []string{"orders", "carts"} {
		flows := []fakeaws.Traffic{
			traffic(fakeaws.Steady(1100), fakeaws.Steady(150)), traffic(fakeaws.Steady(600), fakeaws.Steady(150)),
		}
		server.Put(scenario{mode: analyzer.OnDemand, traffic: flows}.build(name))
	}
	checkOf := func(stack, table string) check.Table {
		return checked(t, server, filepath.Join(assembly, stack+".template.json"))[table]
	}
	wantCheck(t, checkOf("Table", "orders"), iac.Update, advice.Pass)
	wantCheck(t, checkOf("TableV2", "carts"), iac.Update, advice.Pass)
	wantCheck(t, checkOf("TableBack", "orders"), iac.Update, advice.Fail)

	oddJSON, _ := json.Marshal(oddName) // A string always encodes.
	for stack, test := range map[string]struct{ has, lacks []string }{
		"Table": {[]string{
			`"ProvisionedThroughput":{"ReadCapacityUnits":20000,"WriteCapacityUnits":300}`, `"WriteCapacityUnits":320`,
			`"TableClass":"STANDARD_INFREQUENT_ACCESS"`, `"ReadUnitsPerSecond":35000`, `"dynamodb:index:ReadCapacityUnits"`,
			`"MinCapacity":650`, `"ScaleInCooldown":60,"TargetValue":85`, `"ScheduledActionName":"sale"`,
			`"StartTime":"2031-03-03T00:00:00Z"`, `"EndTime":"2031-03-08T00:00:00Z"`, `"Timezone":"Europe/Paris"`,
		}, []string{"PAY_PER_REQUEST", "OnDemandThroughput"}},
		"TableBack": {[]string{`"PAY_PER_REQUEST"`, `"MaxReadRequestUnits":900`}, []string{"ProvisionedThroughput", "INFREQUENT"}},
		"TableV2": {[]string{
			`"MaxCapacity":300,"MinCapacity":300,"SeedCapacity":300`, `"MaxCapacity":320,"MinCapacity":320`,
			`"MaxCapacity":40000,"MinCapacity":650,"SeedCapacity":700`,
		}, []string{"PAY_PER_REQUEST"}},
		"Global": {[]string{`"ReadProvisionedThroughputSettings":{"ReadCapacityUnits":77},"Region":"eu-west-1"`}, nil},
		"Names": {[]string{
			`"IndexName":"__proto__"`, `"PolicyName":` + string(oddJSON), `"ScheduledActionName":` + string(oddJSON),
		}, nil},
	} {
		compact, err := json.Marshal(templateOf(stack))
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range test.has {
			if !strings.Contains(string(compact), want) {
				t.Errorf("%s lacks %s:\n%s", stack, want, compact)
			}
		}
		for _, unwanted := range test.lacks {
			if strings.Contains(string(compact), unwanted) {
				t.Errorf("%s has %s:\n%s", stack, unwanted, compact)
			}
		}
	}
}
