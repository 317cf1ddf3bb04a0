package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// hidingPlan makes a table in the module m while terraform_data.n is awaited. It is the same whether the table has no
// warm_throughput, or a dynamic block that waits.
const hidingPlan = `{"format_version": "1.2", "planned_values": {},
	"relevant_attributes": [{"resource": "terraform_data.n", "attribute": ["output"]}], "resource_changes": [
	{"address": "terraform_data.n", "type": "terraform_data", "name": "n",
		"change": {"actions": ["create"], "after": {"input": [1]}, "after_unknown": {"output": true}}},
	{"address": "module.m[0].aws_dynamodb_table.t", "module_address": "module.m[0]", "type": "aws_dynamodb_table",
		"name": "t", "change": {"actions": ["create"],
		"after": {"name": "new", "billing_mode": "PAY_PER_REQUEST"}, "after_unknown": {"warm_throughput": true}}}]}`

func TestCodeBesideAPlanShowsWhetherABlockAwaitsAnotherResource(t *testing.T) {
	check := checkOffline(t, nil, fixedTable("orders", 200))
	const root = `resource "terraform_data" "n" {}
		locals {
			tables = { a = { key = terraform_data.n.output, sizes = [] } }
			loop   = local.loop.again
		}
		module "late" { source = "./late" }
		module "m" {
			source   = "example/table/aws"
			for_each = { for name, table in local.tables : name => table }
			warm     = %s
		}`
	files := map[string]string{
		"backend_override.tf":             "terraform {}",
		"plan.json":                       hidingPlan,
		"late/main.tf":                    "output \"now\" { value = [] }\noutput \"later\" { value = [uuid()] }",
		".terraform/modules/modules.json": `{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}`,
		".terraform/modules/m/main.tf": `resource "aws_dynamodb_table" "t" {
			dynamic "warm_throughput" { for_each = length(var.warm) > 0 ? [var.warm] : [] }
		}`,
	}
	for input, waits := range map[string]bool{
		"terraform_data.n.output": true, "terraform_data.n.input": false, "terraform_data.n": true,
		"each.value.key": true, "each.value.sizes": false, "each.key": false, "local.tables[each.key].key": true,
		`lookup(each.value, "key", [])`: true, `lookup(each.value, "sizes", [])`: false,
		"merge({}, each.value).sizes": false, "try(each.value, {}).sizes": true,
		`"${each.value.key}x" == "" ? [] : [1]`: true, "[for i in terraform_data.n.output : 1]": true,
		"flatten([(concat([local.tables.a]))])[*].sizes": false, "values(local.tables)[*].key": true,
		"module.late.later": true, "module.late.now": false, "var.given": false, "local.loop": false,
	} {
		files["main.tf"] = fmt.Sprintf(root, input)
		t.Log(input)
		if plan := filepath.Join(folder(t, files), "plan.json"); waits {
			check(exitFailed, "aws_dynamodb_table.t.warm_throughput", plan)
		} else {
			check(exitComplete, "1 table passes", plan)
		}
	}
	delete(files, ".terraform/modules/m/main.tf")
	check(exitComplete, "Warning: A plan hides dynamic blocks", filepath.Join(folder(t, files), "plan.json"))
	nameless := strings.NewReplacer(`"name": "new", `, "", `"warm_throughput": true`, `"warm_throughput": true, "name": true`)
	check(exitComplete, "1 table passes", alone(t, nameless.Replace(hidingPlan)))
}

func TestCodeBesideAPlanShowsWhatAProvisionerRuns(t *testing.T) {
	check := checkOffline(t, nil, fixedTable("orders", 200))
	const plan = `{"format_version": "1.2", "variables": {"verb": {"value": "aws dynamodb delete-table"}},
		"resource_changes": [{"address": "null_resource.n", "type": "null_resource", "name": "n",
			"change": {"actions": ["create"]}}],
		"configuration": {"root_module": {"resources": [{"type": "null_resource", "name": "n",
			"provisioners": [{"expressions": {"command": {"references": ["path.module"]}}}]}]}}}`
	check(exitComplete, "Warning: The plan hides what it runs", alone(t, plan))
	for command, code := range map[string]int{
		`"aws dynamodb delete-table --table-name ${local.name}"`: exitFailed, "var.verb": exitFailed,
		`"./migrate.sh ${aws_dynamodb_table.t.name}"`:                     exitFailed,
		`"aws dynamodb put-item --table-name ${aws_dynamodb_table.t.id}"`: exitComplete,
		`"${path.module}/scale.sh orders"`:                                exitFailed, `join(" ", ["aws", "dynamodb", "delete-table"])`: exitFailed,
		`"python seed.py ${aws_dynamodb_table.t.name}"`: exitComplete, `"echo ${aws_dynamodb_table.t.name}"`: exitComplete,
		`"aws cloudformation delete-stack"`: exitFailed,
		`"pip install pynamodb"`:            exitComplete,
		`"cd ${path.module} && npm ci"`:     exitComplete,
	} {
		dir := folder(t, map[string]string{"plan.json": plan, "seed.py": "dynamodb.put_item()",
			"scale.sh": "aws dynamodb \\\n  update-table", "main.tf": `resource "aws_dynamodb_table" "t" {}
			resource "null_resource" "n" {
				provisioner "local-exec" { command = ` + command + ` }
			}`})
		check(code, map[int]string{exitFailed: "null_resource.n: unknown", exitComplete: "no change"}[code],
			filepath.Join(dir, "plan.json"))
	}
}
