package cli

import (
	"fmt"
	"html"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"tablefit/test/fakeaws"
)

// deployedStack has the physical id of each logical one.
type deployedStack struct {
	template  string
	resources map[string]string
}

// stacks answers as CloudFormation does.
type stacks map[string]deployedStack

func (s stacks) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	action, name := r.FormValue("Action"), r.FormValue("StackName")
	var listed, names strings.Builder
	for owner, stack := range s {
		fmt.Fprintf(&names, "<member><StackName>%s</StackName></member>", owner)
		for logical, physical := range stack.resources {
			if owner == name || physical == r.FormValue("PhysicalResourceId") {
				name = owner
				kind := "AWS::DynamoDB::Table"
				if logical == "Topic" {
					kind = "AWS::SNS::Topic"
				}
				fmt.Fprintf(&listed, "<member><StackName>%s</StackName><LogicalResourceId>%s</LogicalResourceId>"+
					"<PhysicalResourceId>%s</PhysicalResourceId><ResourceType>%s</ResourceType></member>",
					owner, logical, physical, kind)
			}
		}
	}
	members := listed.String()
	stack, found := s[name]
	if !found && name != "" || action == "DescribeStackResources" && members == "" {
		http.Error(w, "<ErrorResponse><Error><Code>ValidationError</Code><Message>Stack does not exist</Message>"+
			"</Error></ErrorResponse>", http.StatusBadRequest)
		return
	}
	status := "UPDATE_COMPLETE"
	if stack.template == "" {
		status = "REVIEW_IN_PROGRESS"
	}
	fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse>", action, map[string]string{
		"DescribeStacks":         "<Stacks><member><StackName>" + name + "</StackName><StackStatus>" + status + "</StackStatus></member></Stacks>",
		"DescribeStackResources": "<StackResources>" + members + "</StackResources>",
		"ListStackResources":     "<StackResourceSummaries>" + members + "</StackResourceSummaries>",
		"ListStacks":             "<StackSummaries>" + names.String() + "</StackSummaries>",
		"ListExports":            "<Exports><member><Name>shared-reads</Name><Value>50</Value></member></Exports>",
		"GetTemplate":            "<TemplateBody>" + html.EscapeString(stack.template) + "</TemplateBody>",
	}[action])
}

const resources = "Resources:\n  Topic: {Type: AWS::SNS::Topic}\n"

func declared(logicalID, name, reads string) string {
	return fmt.Sprintf("  %s: {Type: AWS::DynamoDB::Table, Properties: {TableName: %s, "+
		"KeySchema: [{AttributeName: id, KeyType: HASH}], "+
		"ProvisionedThroughput: {ReadCapacityUnits: %s, WriteCapacityUnits: 1}}}\n", logicalID, name, reads)
}

const generatedName = "!Ref AWS::NoValue"

func synthesised(t *testing.T, region, template string) string {
	t.Helper()
	dir := t.TempDir()
	written(t, dir, "manifest.json", `{"artifacts": {"Shop": {"environment": "aws://unknown-account/`+region+`",
		"properties": {"templateFile": "Shop.template.json"}}}}`)
	return written(t, dir, "Shop.template.json", template)
}

func TestTemplateFindsItsStackWithoutBeingTold(t *testing.T) {
	orders, carts := declared("Orders", "orders", "200"), declared("Carts", generatedName, "200")
	tables := []fakeaws.Table{fixedTable("orders", 200), fixedTable("Shop-Carts-1X", 200)}
	for i, logicalID := range []string{"Orders", "Carts"} {
		tables[i].Tags = map[string]string{
			"aws:cloudformation:stack-name": "Shop", "aws:cloudformation:logical-id": logicalID,
		}
	}
	fake := fakeaws.Start(t, fakeaws.World{Tables: tables})
	fake.Mount("cloudformation", stacks{
		"Shop": {resources + orders + carts, map[string]string{"Orders": "orders", "Carts": "Shop-Carts-1X"}},
	})
	snapshot := filepath.Join(t.TempDir(), "fleet.snapshot")
	if code, output := runOn(t, fake, "scan", "--save", snapshot); code != exitComplete {
		t.Fatal(output)
	}
	plain := func(template string) string { return written(t, t.TempDir(), "shop.yaml", resources+template) }
	for _, from := range [][]string{nil, {"--from", snapshot}} {
		expect := func(code int, words, path string) {
			t.Helper()
			wantCheck(t, fake, code, words, append(from, path)...)
		}
		expect(exitComplete, "no change", plain(orders+carts))
		expect(exitCheckFailed, "Shop-Carts-1X: fail", plain(orders))
		expect(exitCheckFailed, "throttled 50%", plain(orders+declared("Carts", generatedName, "50")))
		expect(exitCheckFailed, "renamed to orders-2", synthesised(t, "unknown-region",
			resources+declared("Orders", "orders-2", "200")+carts))
		expect(exitCheckFailed, "2 tables fail", synthesised(t, "unknown-region", resources))
	}
	wantCheck(t, fake, exitFailed, "it replaces orders", "--from", snapshot, plain(declared("Orders", "orders-2", "200")))

	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "DescribeStackResources"})
	wantCheck(t, fake, exitFailed, "CloudFormation could not be asked", plain(orders))
	wantCheck(t, fake, exitFailed, "Shop-Carts-1X: unknown", plain(orders))
}

func TestSynthesisedTemplateIsCheckedWhereItIsDeployed(t *testing.T) {
	orders, carts := fixedTable("orders", 200), fixedTable("carts", 200)
	orders.Region, carts.Schema.Keys = "eu-west-1", "user"
	fake := fakeaws.Start(t, fakeaws.World{Tables: []fakeaws.Table{orders, carts}})
	fake.Mount("cloudformation", stacks{})
	wantCheck(t, fake, exitCheckFailed, "throttled 50%",
		synthesised(t, "eu-west-1", resources+declared("Orders", "orders", "50")))
	wantCheck(t, fake, exitCheckFailed, "change to its keys",
		synthesised(t, "us-east-1", resources+declared("Carts", "carts", "200")))

	first := synthesised(t, "us-east-1", resources+declared("Orders", generatedName, "200"))
	wantCheck(t, fake, exitComplete, "not deployed yet", first, "--stack=Shop")
	wantCheck(t, fake, exitFailed, "no stack is named", first, "--stack=Shp")
}

func TestNestedStackIsNotPassedUnread(t *testing.T) {
	const child = "Parameters: {Reads: {Type: Number, Default: 200}}\n" + resources
	nesting := func(location, reads string) string {
		return resources + "  Data: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: '" + location +
			"', Parameters: {Reads: " + reads + "}}}\n"
	}
	const remote = "https://example.com/data.yaml"
	fake := fakeaws.Start(t, fakeaws.World{Tables: []fakeaws.Table{fixedTable("orders", 200)}})
	fake.Mount("cloudformation", stacks{
		"Shop":      {nesting(remote, "200"), map[string]string{"Data": "Shop-Data"}},
		"Shop-Data": {child + declared("Orders", "orders", "!Ref Reads"), map[string]string{"Orders": "orders"}},
	})
	dir := t.TempDir()
	nested := written(t, dir, "data.yaml", child+declared("Orders", "orders", "!Ref Reads"))
	parent := func(template string) string { return written(t, dir, "shop.yaml", template) }

	wantCheck(t, fake, exitCheckFailed, "throttled 50%", parent(nesting("data.yaml", "50")))
	wantCheck(t, fake, exitCheckFailed, "check: 1 table fails ", nested, parent(nesting("./data.yaml", "50")))
	wantCheck(t, fake, exitFailed, "ReadCapacityUnits", parent(nesting("data.yaml", "!ImportValue n")))
	wantCheck(t, fake, exitFailed, "not a local file", parent(nesting(remote, "200")))
	wantCheck(t, fake, exitComplete, "no change", parent(nesting(remote, "200")), "--stack=Shop")
	wantCheck(t, fake, exitFailed, "not a local file", parent(nesting(remote, "50")), "--stack=Shop")
	wantCheck(t, fake, exitCheckFailed, "It deletes the table", parent(resources), "--stack=Shop")
	wantCheck(t, fake, exitFailed, "nests more than", parent(nesting("shop.yaml", "1")))
}

func TestDeployedStackIsReadAsGetTemplateGivesIt(t *testing.T) {
	keyed := func(key, reads string) string {
		return resources + strings.Replace(declared("Orders", "orders", reads), "Name: id", "Name: "+key, 1)
	}
	orders := fixedTable("orders", 200)
	orders.Schema.Keys = "número"
	fake := fakeaws.Start(t, fakeaws.World{Tables: []fakeaws.Table{orders}})
	fake.Mount("cloudformation", stacks{
		"Shop":   {"Description: ? new\n" + keyed(`"n?mero"`, "200"), map[string]string{"Orders": "orders"}},
		"Review": {},
	})
	file := func(template string) string { return written(t, t.TempDir(), "shop.yaml", template) }
	wantCheck(t, fake, exitComplete, "no change", file(keyed("número", "200")), "--stack=Shop")
	wantCheck(t, fake, exitComplete, "orders: pass", file(keyed("número", "201")), "--stack=Shop")
	wantCheck(t, fake, exitCheckFailed, "change to its keys", file(keyed("nùmero", "201")), "--stack=Shop")
	wantCheck(t, fake, exitCheckFailed, "50% of reads", file(keyed("número", "!ImportValue shared-reads")), "--stack=Shop")

	generated := file(resources + declared("Carts", generatedName, "5"))
	wantCheck(t, fake, exitComplete, "1 table passes", generated, "--stack=Review")
	wantCheck(t, fake, exitComplete, "not deployed yet", generated, "--stack=Warehouse")
}

func TestEndlessListOfResourcesEnds(t *testing.T) {
	fake := fakeaws.Start(t, fakeaws.World{})
	var page atomic.Int64
	fake.Mount("cloudformation", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult><NextToken>%d</NextToken></%[1]sResult></%[1]sResponse>",
			r.FormValue("Action"), page.Add(1))
	}))
	wantCheck(t, fake, exitFailed, "more than 100 pages", written(t, t.TempDir(), "shop.yaml", resources), "--stack=Shop")
}
