package iac_test

import (
	"fmt"
	"strings"
	"testing"

	"tablefit/analyzer"
	"tablefit/internal/source/iac"
)

// updated is a plan that changes some attributes of the table t.
func updated(before, after, unknown string) string {
	return planOf([3]string{tfTable, "update",
		fmt.Sprintf(`"before":{"name":"t",%s},"after":{"name":"t",%s},"after_unknown":{%s}`, before, after, unknown)})
}

// verdicts says of each table that changes whether it is rebuilt in part, at fault or in doubt.
func verdicts(t *testing.T, plan string) string {
	t.Helper()
	var found []string
	for _, table := range read(t, plan, options) {
		table = table.Against(analyzer.Table{Settings: provisioned(named(auto(5, 50, 70, 5), "live"), fixed(5))})
		for _, cause := range table.Rebuilds {
			found = append(found, cause)
		}
		if len(table.Faults) > 0 {
			found = append(found, "fault")
		} else if len(table.Unknown)+len(table.Doubts) > 0 {
			found = append(found, "doubt")
		}
	}
	return strings.Join(found, " ")
}

// Version 6.46 of the provider was seen to delete the index or replica for each of these keys, modes and warm values.
func TestUpdateThatDeletesAnIndexOrAReplicaIsSeen(t *testing.T) {
	replica := func(rest string) string { return `"replica":[{"region_name":"eu-west-1",` + rest + `}]` }
	index := func(rest string) string { return `"global_secondary_index":[{"name":"i","hash_key":"a",` + rest + `}]` }
	warm := func(reads, writes string) string {
		return index(`"warm_throughput":[{"read_units_per_second":` + reads + `,"write_units_per_second":` + writes + `}]`)
	}
	const lateKey, backedUp = `"replica":[{"kms_key_arn":true}]`, `"point_in_time_recovery":true`
	for name, c := range map[string][4]string{
		"other key":      {replica(`"kms_key_arn":"a"`), replica(`"kms_key_arn":"b"`), "", "kms_key_arn"},
		"first key":      {replica(`"kms_key_arn":""`), replica(`"kms_key_arn":"b"`), "", "kms_key_arn"},
		"key left out":   {replica(`"kms_key_arn":"a"`), replica(backedUp), lateKey, "kms_key_arn"},
		"perhaps a key":  {replica(`"kms_key_arn":""`), replica(backedUp), lateKey, "doubt"},
		"same key":       {replica(`"kms_key_arn":"a"`), replica(`"kms_key_arn":"a",` + backedUp), "", ""},
		"strong":         {replica(`"consistency_mode":"EVENTUAL"`), replica(`"consistency_mode":"STRONG"`), "", "consistency_mode"},
		"newer provider": {replica(`"consistency_mode":""`), replica(`"consistency_mode":"EVENTUAL"`), "", ""},
		"projection":     {index(`"projection_type":"ALL"`), index(`"projection_type":"KEYS_ONLY"`), "", "projection"},
		"late sort key":  {index(`"range_key":""`), index(`"range_key":null`), `"global_secondary_index":[{"range_key":true}]`, "doubt"},
		"key schema":     {index(`"range_key":""`), index(`"key_schema":[{"attribute_name":"a","key_type":"HASH"}]`), "", ""},
		"colder":         {warm("13000", "5000"), warm("12500", "5000"), "", "warm_throughput"},
		"half warm":      {warm("13000", "5000"), warm("14000", "null"), "", "warm_throughput"},
		"warmer":         {warm("13000", "5000"), warm("14000", "5000"), "", ""},
		"warm left out":  {warm("13000", "5000"), index(`"range_key":""`), "", ""},
		"new attribute":  {`"tier":"a"`, `"tier":"b"`, "", "doubt"},
		"new in replica": {replica(`"tier":"a"`), replica(backedUp), "", "doubt"},
		"new, but unset": {`"tier":null`, `"tier":false,"tags":{"a":"b"}`, "", ""},
		"new, but kept":  {`"tier":"a"`, `"tier":"a","read_capacity":9`, "", ""},
	} {
		equal(t, name, verdicts(t, updated(c[0], c[1], c[2])), c[3])
	}
}

func TestMaximumTakenOutOfTheCodeStays(t *testing.T) {
	const capped = `"billing_mode":"PAY_PER_REQUEST","on_demand_throughput":[{"max_read_request_units":50}]`
	tables := read(t, updated(capped, `"billing_mode":"PAY_PER_REQUEST","on_demand_throughput":[]`, ""), options)
	equal(t, "action", tables[0].Action, iac.Unchanged)
}

func TestSecondPolicyOnAMetricIsAFault(t *testing.T) {
	policy := func(action, before, after string) [3]string {
		side := func(name string) string {
			if name == "" {
				return "null"
			}
			return `{"name":"` + name + `","resource_id":"table/t","scalable_dimension":"dynamodb:table:ReadCapacityUnits",
				"target_tracking_scaling_policy_configuration":[{"target_value":70}]}`
		}
		return [3]string{"aws_appautoscaling_policy", action, `"before":` + side(before) + `,"after":` + side(after)}
	}
	renamed := planOf(policy("both", "live", "new"))
	for name, c := range map[string][2]string{
		"beside the plan's":   {planOf(policy("create", "", "new"), policy("no-op", "live", "live")), "fault"},
		"beside the table's":  {planOf(policy("create", "", "new")), "fault"},
		"over the table's":    {planOf(policy("create", "", "live")), ""},
		"deleted first":       {edited(t, renamed, `"both"`, `"delete","create"`), ""},
		"created first":       {edited(t, renamed, `"both"`, `"create","delete"`), "fault"},
		"in an unknown order": {planOf(policy("create", "", "new"), policy("delete", "live", "")), "doubt"},
	} {
		equal(t, name, verdicts(t, c[0]), c[1])
	}
}

func TestResourceThatMayHoldATableIsInDoubt(t *testing.T) {
	const stack, control = "aws_cloudformation_stack", "aws_cloudcontrolapi_resource"
	const topic, table = `"Resources: {A: {Type: AWS::SNS::Topic}}"`, `"Resources: {A: {Type: AWS::DynamoDB::Table}}"`
	for _, c := range [][4]string{
		{"aws_dynamodb_global_table", "delete", `"before":{"name":"t"}`, "doubt"},
		{"aws_dynamodb_vector_index", "create", `"after":{"table_name":"t"}`, "doubt"},
		{"aws_dynamodb_table_item", "delete", `"before":{"table_name":"t"}`, ""},
		{"aws_autoscalingplans_scaling_plan", "delete", `"before":{"scaling_instruction":[{"service_namespace":"dynamodb"}]}`, "doubt"},
		{"aws_autoscalingplans_scaling_plan", "delete", `"before":{"scaling_instruction":[{"service_namespace":"ecs"}]}`, ""},
		{stack, "create", `"after":{"template_body":` + topic + `}`, ""},
		{stack, "create", `"after":{"template_url":"u"},"after_unknown":{"template_body":true}`, "doubt"},
		{stack, "update", `"before":{"template_body":` + table + `},"after":{"template_body":` + topic + `}`, "doubt"},
		{stack, "update", `"before":{"template_body":` + table + `},"after":{"template_body":` + table + `,"tags":{"a":"b"}}`, ""},
		{stack, "update", `"before":{"template_url":"u","template_body":` + topic + `},
			"after":{"template_url":"v","template_body":` + topic + `}`, "doubt"},
		{stack + "_set_instance", "delete", `"before":{"stack_set_name":"s"}`, "doubt"},
		{"aws_servicecatalog_provisioned_product", "delete", `"before":{"name":"p"}`, "doubt"},
		{control, "create", `"after":{"type_name":"AWS::DynamoDB::Table","desired_state":"{}"}`, "doubt"},
		{control, "create", `"after":{"type_name":"AWS::ApplicationAutoScaling::ScalableTarget"},
			"after_unknown":{"desired_state":true}`, "doubt"},
		{control, "create", `"after":{"type_name":"AWS::SNS::Topic","desired_state":"{}"}`, ""},
		{"kubernetes_manifest", "delete", `"before":{"manifest":{"apiVersion":"dynamodb.services.k8s.aws/v1"}}`, "doubt"},
		{"aws_keyspaces_keyspace", "update", `"before":{"name":"k"},"after":{"name":"k","tags":{"a":"b"}}`, ""},
		{"aws_keyspaces_keyspace", "update", `"before":{"name":"k"},
			"after":{"name":"k","replication_specification":[{"region_list":["eu-west-1"]}]}`, "doubt"},
		{"aws_iam_policy", "create", `"after":{"policy":"dynamodb:DeleteTable"}`, ""},
		{"aws_ssm_document", "create", `"after":{"content":"Service: dynamodb\nApi: DeleteTable"}`, "doubt"},
		{"aws_scheduler_schedule", "delete", `"before":{"target":[{"arn":"aws-sdk:dynamodb:updateTable"}]}`, "doubt"},
		{"aws_lambda_invocation", "create", `"after":{"input":"arn:aws:dynamodb:::table/t"}`, "doubt"},
		{"aws_lambda_invocation", "create", `"after":{"input":"{}"}`, ""},
		{"aws_iam_role", "create", `"after":{"name":"dynamodb-delete-table"}`, ""},
	} {
		equal(t, c[0]+" "+c[2], verdicts(t, planOf([3]string{c[0], c[1], c[2]})), c[3])
	}
	const provisioner = `{"format_version":"1.2","resource_changes":[{"type":"null_resource","name":"n",
		"change":{"actions":["create"]}}],"configuration":{"root_module":{"resources":[{"type":"null_resource","name":"n",
		"provisioners":[{"expressions":{"command":{"constant_value":"aws dynamodb %s"}}}]}]}}}`
	equal(t, "update-table", verdicts(t, fmt.Sprintf(provisioner, "update-table")), "doubt")
	const action = `{"format_version":"1.2","resource_changes":[],
		"action_invocations":[{"type":"aws_lambda_invoke","config_values":{"payload":"%s"}}]}`
	equal(t, "action on a table", verdicts(t, fmt.Sprintf(action, "TableName")), "doubt")
	equal(t, "other action", verdicts(t, fmt.Sprintf(action, "Bucket")), "")
	equal(t, "put-item", verdicts(t, fmt.Sprintf(provisioner, "put-item")), "")
}

func TestBlockThatAwaitsAnotherResourceIsNotTakenForADefault(t *testing.T) {
	const plan = `{"format_version":"1.2","planned_values":{},"relevant_attributes":[%s],"resource_changes":[
		{"address":"random_integer.n","type":"random_integer","name":"n",
			"change":{"actions":["create"],"after":{},"after_unknown":{"result":true}}},
		{"address":"aws_dynamodb_table.t","type":"aws_dynamodb_table","name":"t","change":{"actions":["create"],
			"after":{"name":"t","billing_mode":"PAY_PER_REQUEST"%s},"after_unknown":{%s}}}],
		"configuration":{"root_module":{"resources":[{"address":"random_integer.n"},
			{"type":"aws_dynamodb_table","name":"t","expressions":{"tags":{"references":[%s]}}}]}}}`
	const (
		used, block = `{"resource":"random_integer.n","attribute":["result"]}`, `"warm_throughput":true`
		half, other = `,"on_demand_throughput":[{"max_write_request_units":5}]`,
			`"on_demand_throughput":[{"max_read_request_units":true}]`
	)
	for name, c := range map[string][5]string{
		"block left out":      {"", "", block, "", ""},
		"used out of sight":   {used, "", block, "", "doubt"},
		"used for a tag":      {used, "", block, `"random_integer.n.result","random_integer.n"`, ""},
		"setting left out":    {"", half, other, "", ""},
		"setting that awaits": {used, half, other, "", "doubt"},
	} {
		equal(t, name, verdicts(t, fmt.Sprintf(plan, c[0], c[1], c[2], c[3])), c[4])
	}
}

func TestPlanIsFoundAmidALogUnlessThatReportsAnError(t *testing.T) {
	plan := fixture(t, "change.plan.json")
	for _, logged := range []string{
		"tofu show -json plan\n" + plan + "\nmake[1]: Leaving directory '/infra'\n", "09:00:00.000 STDOUT tofu: " + plan,
	} {
		equal(t, logged[:20], summary(read(t, logged, options)), summary(read(t, plan, options)))
	}
	for logged, want := range map[string]string{
		"09:00 ERROR [db] failed\n" + plan: "reports an error", "log\n" + plan + plan: "more follows",
	} {
		if _, err := iac.Read("code", strings.NewReader(logged), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
