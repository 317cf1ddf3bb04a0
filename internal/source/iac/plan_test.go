package iac_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/source/iac"
)

func TestPlanTellsWhatHappensToEachTable(t *testing.T) {
	var got []string
	for _, table := range read(t, fixture(t, "change.plan.json"), iac.Options{}) {
		if table.Account != "123456789012" || table.Region != "us-east-1" {
			t.Errorf("%s is in %s, %s", table.Name, table.Account, table.Region)
		}
		got = append(got, fmt.Sprint(table.Name, " ", table.Action, " ", table.Unknown))
	}
	equal(t, "tables", got, []string{
		"deleted delete []", "rekeyed replace []", "renamed delete []", "forgotten unchanged []", "imported update []",
		"indexed update []", "late update [aws_dynamodb_table.late.read_capacity]", "moved unchanged []",
		"renamed-2 create []", "reset update []", "switched update []", "tagged unchanged []", "unscaled update []",
		"carts unchanged []", "orders update []", "elsewhere update []",
	})
}

func TestPlanChangesOnlyWhatItSends(t *testing.T) {
	tables := read(t, fixture(t, "change.plan.json"), options)
	capped := onDemand()
	capped.OnDemandMax.Read = 900
	for name, c := range map[string]struct {
		current analyzer.Settings
		want    iac.Proposal
	}{
		"orders": {
			provisioned(auto(10, 100, 70, 80), auto(1, 9, 40, 6)),
			iac.Proposal{Settings: provisioned(named(auto(10, 100, 50, 80), "reads"), auto(1, 9, 40, 6))},
		},
		"reset": {provisioned(auto(10, 1000, 70, 400), fixed(5)), iac.Proposal{
			Settings: provisioned(auto(10, 1000, 70, 10), fixed(5)),
			Resets:   []iac.Reset{{Direction: analyzer.Read, From: 400, To: 10}},
		}},
		"unscaled": {
			provisioned(auto(10, 100, 70, 30), fixed(5)), iac.Proposal{Settings: provisioned(fixed(30), fixed(5))},
		},
		"switched": {provisioned(auto(7, 70, 70, 7), fixed(8)), iac.Proposal{Settings: capped}},
		"late":     {provisioned(fixed(5), fixed(5)), iac.Proposal{Settings: provisioned(fixed(5), fixed(5))}},
		"deleted":  {onDemand(), iac.Proposal{}},
		"indexed": {
			provisioned(fixed(5), fixed(5), index("dropped", fixed(1), fixed(1)), index("foreign", fixed(9), fixed(9)),
				index("kept", auto(3, 30, 70, 3), fixed(4)), index("raised", fixed(6), fixed(6)),
				index("rebuilt", fixed(2), fixed(2))),
			iac.Proposal{
				Settings: provisioned(fixed(5), fixed(5), index("foreign", fixed(9), fixed(9)),
					index("kept", auto(3, 30, 70, 3), fixed(4)), index("raised", fixed(60), fixed(6)),
					index("rebuilt", fixed(2), fixed(2))),
				Removed: []analyzer.Part{{Index: "dropped"}, {Index: "rebuilt"}},
			},
		},
		"elsewhere": {provisioned(fixed(1), fixed(1)), iac.Proposal{
			Settings: provisioned(fixed(1), fixed(1)), Missing: []analyzer.Part{{Index: "by-user"}},
		}},
	} {
		untouched := c.current.Clone()
		equal(t, name, over(find(t, tables, name), c.current), c.want)
		equal(t, name+"'s current settings", c.current, untouched)
	}
}

func TestNewTablesGetTheScalingThatRefersToThem(t *testing.T) {
	tables := read(t, fixture(t, "new.plan.json"), iac.Options{Now: options.Now})
	equal(t, "tables", summary(tables), []string{
		"aws_dynamodb_table.generated /us-east-1/ create",
		"aws_dynamodb_table.global /us-west-2/global create",
		"aws_dynamodb_table.secret /us-east-1/ create",
		"aws_dynamodb_table.shard[0] /us-east-1/shard-0 create",
		"aws_dynamodb_table.shard[1] /us-east-1/shard-1 create",
		`module.scaled["carts"].aws_dynamodb_table.this 123456789012/eu-west-1/carts create`,
		`module.scaled["orders"].aws_dynamodb_table.this 123456789012/eu-west-1/orders create`,
		"aws_keyspaces_table.events /us-east-1/shop.events create",
	})

	scheduled := auto(6, 50, 0, 6)
	scheduled.Schedule = []analyzer.ScheduledAction{{
		Name: "morning", Cron: "cron(0 8 * * ? *)", Timezone: "Europe/Paris", Min: 40,
		Start: time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC), End: time.Date(2099, 2, 1, 0, 0, 0, 0, time.UTC),
	}}
	global := onDemand()
	global.Class, global.Indexes = analyzer.StandardIA, []analyzer.Index{{Name: "by-user"}}
	global.OnDemandMax.Write, global.Warm.Read = 500, 15000
	ireland := global
	ireland.Class = analyzer.Standard
	for name, want := range map[string]analyzer.Settings{
		"orders":      provisioned(named(auto(10, 100, 50, 10), "reads"), auto(5, 55, 0, 5)),
		"carts":       provisioned(named(auto(10, 100, 70, 10), "reads"), fixed(5)),
		"shard-0":     provisioned(auto(5, 50, 0, 5), fixed(5), index("separate", fixed(11), fixed(12))),
		"shard-1":     provisioned(scheduled, fixed(5)),
		"shop.events": provisioned(fixed(30), auto(40, 400, 0, 40)),
		"global":      replicated(replicated(global, "us-east-2", global), "eu-west-1", ireland),

		"aws_dynamodb_table.generated": provisioned(fixed(5), fixed(5), index("by-user", auto(2, 20, 0, 2), fixed(3))),
	} {
		equal(t, name, fresh(find(t, tables, name)), iac.Proposal{Settings: want})
	}
}

func TestScalingOfATableThatCannotBeToldIsUnknown(t *testing.T) {
	plan := edited(t, fixture(t, "new.plan.json"),
		`"module.scaled[\"orders\"].id","module.scaled[\"orders\"]"`, `"local.id"`)
	const target = "aws_appautoscaling_target.through_output"
	equal(t, "unknown", find(t, read(t, plan, options), target).Unknown, []string{target + ".resource_id"})
}

func TestRegionComesFromTheProviderBeforeVersion6(t *testing.T) {
	plan := edited(t, fixture(t, "new.plan.json"), `"region":"eu-west-1",`, "")
	equal(t, "region", find(t, read(t, plan, options), "orders").Region, "eu-west-1")

	plan = edited(t, plan, `{"constant_value":"eu-west-1"}`, `{"references":["local.region"]}`)
	orders := find(t, read(t, plan, options), "orders")
	if orders.Region != "" || len(orders.Unknown) > 0 {
		t.Errorf("a new table's hidden region is %q, with the unknowns %v", orders.Region, orders.Unknown)
	}
}

// planOf writes a plan by hand, for what moto cannot hold. Each change is a type, an action and the rest.
func planOf(changes ...[3]string) string {
	var written []string
	for i, c := range changes {
		const form = `{"address":"%[1]s.r%[2]d","type":%[1]q,"change":{"actions":[%[3]q],%[4]s}}`
		written = append(written, fmt.Sprintf(form, c[0], i, c[1], c[2]))
	}
	return `{"format_version":"1.2","resource_changes":[` + strings.Join(written, ",") + "]}"
}

const tfTable = "aws_dynamodb_table"

func TestDeletedReplicaLeavesTheScalingOfTheOthers(t *testing.T) {
	tables := read(t, planOf(
		[3]string{tfTable, "update", `"before":{"name":"t","replica":[{"region_name":"eu-west-1"}]},
			"after":{"name":"t","replica":[]}`},
		[3]string{"aws_dynamodb_table_replica", "delete",
			`"before":{"region":"us-west-2","global_table_arn":"arn:aws:dynamodb:us-east-1:123456789012:table/t"}`},
		[3]string{"aws_appautoscaling_target", "delete",
			`"before":{"region":"eu-west-1","resource_id":"table/t",
			"scalable_dimension":"dynamodb:table:WriteCapacityUnits"}`},
	), options)
	equal(t, "tables", summary(tables), []string{"aws_dynamodb_table.r0 /us-east-1/t update"})
	one := provisioned(fixed(5), auto(5, 50, 70, 20))
	equal(t, "proposal", over(tables[0], replicated(replicated(one, "eu-west-1", one), "us-west-2", one)),
		iac.Proposal{Settings: one, Removed: []analyzer.Part{{Replica: "eu-west-1"}, {Replica: "us-west-2"}}})
}

func TestEditsReachTheRightRegionsFromAnyHome(t *testing.T) {
	tables := read(t, planOf(
		[3]string{tfTable, "update", `"before":{"name":"t","read_capacity":5},"after":{"name":"t","read_capacity":8}`},
		[3]string{"aws_appautoscaling_target", "create", `"after":{"resource_id":"table/t",
			"min_capacity":30,"max_capacity":60,"scalable_dimension":"dynamodb:table:WriteCapacityUnits"}`},
	), options)
	group := func(overridden, following, write capacity) analyzer.Settings {
		rest := provisioned(following, write)
		return replicated(replicated(provisioned(overridden, write), "us-east-1", rest), "us-west-2", rest)
	}
	current := analyzer.Table{Settings: group(fixed(2), fixed(5), auto(5, 50, 70, 20))}
	current.Region = "eu-west-1"
	equal(t, "settings", tables[0].Apply(current).Settings, group(fixed(2), fixed(8), auto(30, 60, 70, 30)))
}

func TestSwitchWithCapacityIgnoredProvisionsOneUnitAndWakesOldTargets(t *testing.T) {
	const target = `{"resource_id":"table/t","scalable_dimension":"dynamodb:table:ReadCapacityUnits",
		"min_capacity":4,"max_capacity":9}`
	tables := read(t, planOf(
		[3]string{tfTable, "update", `
			"before":{"name":"t","billing_mode":"PAY_PER_REQUEST","read_capacity":0,"write_capacity":0},
			"after":{"name":"t","billing_mode":"PROVISIONED","read_capacity":0,"write_capacity":0}`},
		[3]string{"aws_appautoscaling_target", "no-op", `"before":` + target + `,"after":` + target},
	), options)
	equal(t, "settings", over(tables[0], onDemand()).Settings, provisioned(auto(4, 9, 0, 4), fixed(1)))
	equal(t, "faults", len(tables[0].Faults), 1)
}

func TestTableAtANewAddressWithoutAMoveIsReplaced(t *testing.T) {
	tables := read(t, planOf(
		[3]string{tfTable, "create", `"after":{"name":"t"}`}, [3]string{tfTable, "delete", `"before":{"name":"t"}`},
	), options)
	equal(t, "tables", summary(tables), []string{"aws_dynamodb_table.r0 /us-east-1/t replace"})
}

func TestSecretsAndDynamicBlocksAreUnknownOnlyWhereTheyChange(t *testing.T) {
	tables := read(t, planOf(
		[3]string{tfTable, "update", `"before":{"name":"a","read_capacity":5,"write_capacity":5},
			"after":{"name":"a","read_capacity":7,"write_capacity":5},
			"after_sensitive":{"read_capacity":true,"write_capacity":true}`},
		[3]string{tfTable, "update", `"before":{"name":"b","global_secondary_index":[{"name":"i"}]},
			"after":{"name":"b"},"after_unknown":{"global_secondary_index":true}`},
		[3]string{tfTable, "delete", `"before":{"name":"hunter2"},"before_sensitive":{"name":true}`},
	), options)
	equal(t, "tables", summary(tables), []string{
		"aws_dynamodb_table.r2 /us-east-1/ delete ?aws_dynamodb_table.r2.name",
		"aws_dynamodb_table.r0 /us-east-1/a update ?aws_dynamodb_table.r0.read_capacity",
		"aws_dynamodb_table.r1 /us-east-1/b update ?aws_dynamodb_table.r1.global_secondary_index",
	})
	current := provisioned(fixed(5), fixed(5), index("i", fixed(1), fixed(1)))
	for _, table := range tables[1:] {
		equal(t, table.Name, over(table, current), iac.Proposal{Settings: current})
	}
}

func TestUnknownMaximumIsADefaultOnlyWhereTheCodeShowsThat(t *testing.T) {
	const plan = `{"format_version":"1.2","resource_changes":[{"address":"aws_dynamodb_table.t",
		"type":"aws_dynamodb_table","name":"t","change":{"actions":["create"],
		"after":{"name":"t","billing_mode":"PAY_PER_REQUEST","on_demand_throughput":[{"max_write_request_units":5}]},
		"after_unknown":{"on_demand_throughput":[{"max_read_request_units":true}],"warm_throughput":true,
		"global_secondary_index":true}}}]%s}`
	code := func(block string) string {
		return `,"configuration":{"root_module":{"resources":[{"type":"aws_dynamodb_table","name":"t",
			"expressions":{"name":{"constant_value":"t"}` + block + `}}]}}`
	}
	unknown := []string{"aws_dynamodb_table.t.on_demand_throughput.max_read_request_units"}
	for name, c := range map[string]struct {
		configuration string
		want          []string
	}{
		"no configuration": {"", unknown},
		"dynamic block":    {code(""), unknown},
		"reference":        {code(`,"on_demand_throughput":[{"max_read_request_units":{"references":["local.a"]}}]`), unknown},
		"function":         {code(`,"on_demand_throughput":[{"max_read_request_units":{}}]`), unknown},
		"left out":         {code(`,"on_demand_throughput":[{"max_write_request_units":{"constant_value":5}}]`), nil},
	} {
		equal(t, name, read(t, fmt.Sprintf(plan, c.configuration), options)[0].Unknown, c.want)
	}
}

func TestScalingThatMayBeDeletedAfterItsSuccessorIsMadeIsInDoubt(t *testing.T) {
	const side = `{"name":%q,"resource_id":"table/t","scalable_dimension":"dynamodb:table:ReadCapacityUnits"}`
	before, after := `"before":`+fmt.Sprintf(side, "a"), `"after":`+fmt.Sprintf(side, "a")
	for _, kind := range []string{"aws_appautoscaling_target", "aws_appautoscaling_policy"} {
		doubts := func(plan string) int { return len(read(t, plan, options)[0].Doubts) }
		replaced := planOf([3]string{kind, "both", before + "," + after})
		equal(t, kind+" at a new address",
			doubts(planOf([3]string{kind, "delete", before}, [3]string{kind, "create", after})), 1)
		equal(t, kind+" created first", doubts(edited(t, replaced, `"both"`, `"create","delete"`)), 1)
		equal(t, kind+" deleted first", doubts(edited(t, replaced, `"both"`, `"delete","create"`)), 0)
	}
}
