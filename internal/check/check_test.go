package check_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/check"
	"tablefit/internal/config/owner"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/iac"
	"tablefit/recommender"
)

var now = time.Date(2027, 3, 15, 0, 0, 0, 0, time.UTC)

// account lists us-east-1 in full.
type account struct {
	tables  []analyzer.Observation
	skipped []report.Skipped
	export  bool
}

func (a account) Observe(_ context.Context, sink scan.Sink) error {
	for _, table := range a.tables {
		sink.Table(table)
	}
	for _, skipped := range a.skipped {
		sink.Skip(skipped)
	}
	sink.Listed(report.Scope{Account: "111122223333", Region: "us-east-1"})
	return nil
}

func with(tables ...analyzer.Observation) account { return account{tables: tables} }

// table has 100 reads and 10 writes a second in each region, and 20 write units unless reads is zero.
func table(name string, reads analyzer.Capacity, replicas ...string) analyzer.Observation {
	o := analyzer.Observation{At: now}
	o.Table.TableID = analyzer.TableID{Service: analyzer.DynamoDB, Account: "111122223333", Region: "us-east-1",
		Name: name}
	settings := &o.Table.Settings
	if settings.Mode = analyzer.OnDemand; reads.Max > 0 {
		settings.Mode, settings.Read, settings.Write = analyzer.Provisioned, reads, analyzer.Fixed(20)
	}
	for _, region := range replicas {
		settings.Replicas = append(settings.Replicas, analyzer.Replica{Region: region, Regional: settings.Regional})
	}
	for _, part := range settings.Parts() {
		traffic := analyzer.Traffic{Part: part}
		traffic.Read.Consumed = analyzer.Series{
			Start: now.AddDate(0, 0, -8), Step: time.Minute, Values: slices.Repeat([]float64{100}, 8*24*60),
		}
		traffic.Write.Consumed = traffic.Read.Consumed.Scaled(0.1)
		o.Traffic = append(o.Traffic, traffic)
	}
	return o
}

func read(t *testing.T, code string) iac.File {
	t.Helper()
	file, err := iac.Read("code", strings.NewReader(code), iac.Options{Region: "us-east-1", Now: now})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func run(t *testing.T, source account, tables []iac.Table) check.Report {
	t.Helper()
	var changes []check.Change
	for _, table := range tables {
		changes = append(changes, check.Change{Table: table})
	}
	checker := check.New(scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(),
		Now: now,
	})
	checker.FromExport = source.export
	if err := checker.Check(t.Context(), source, changes); err != nil {
		t.Fatal(err)
	}
	return checker.Report(t.Context())
}

// want takes "NAME ACTION RESULT" for each table, and words that the first remark must have.
func want(t *testing.T, r check.Report, words string, tables ...string) {
	t.Helper()
	var got []string
	for _, table := range r.Tables {
		got = append(got, fmt.Sprint(table.Name, " ", table.Action, " ", table.Result))
	}
	if diff := cmp.Diff(tables, got); diff != "" {
		t.Fatalf("%s%+v", diff, r.Tables)
	}
	if words != "" && !strings.Contains(r.Tables[0].Remarks[0].Message, words) {
		t.Errorf("%+v lack %q", r.Tables[0].Remarks, words)
	}
}

func plan(actions, sides string) string {
	return `{"format_version":"1.2","resource_changes":[{"address":"aws_dynamodb_table.t","type":"aws_dynamodb_table",
		"change":{"actions":[` + actions + `],` + sides + `}}]}`
}

func readsFrom(before, after int) string {
	const side = `{"name":"t","billing_mode":"PROVISIONED","read_capacity":%d}`
	return plan(`"update"`, fmt.Sprintf(`"before":`+side+`,"after":`+side, before, after))
}

func template(name, key string, reads int, rest string) string {
	return fmt.Sprintf(`Resources:
  T:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: %s
      KeySchema: [{AttributeName: %s, KeyType: HASH}]
      ProvisionedThroughput: {ReadCapacityUnits: %d, WriteCapacityUnits: 20}
    %s`, name, key, reads, rest)
}

var scaledUp = analyzer.Capacity{Min: 100, Max: 900, Target: 70, Units: 150, Registered: true}

func TestPlanThatResetsAutoScaledCapacityFailsOnlyDownwards(t *testing.T) {
	source := with(table("t", scaledUp))
	want(t, run(t, source, read(t, readsFrom(150, 100)).Tables), "from 150 to 100", "t update fail")
	want(t, run(t, source, read(t, readsFrom(150, 200)).Tables), "", "t update pass")
}

func TestPlanIsNotJudgedOnATableThatItDoesNotDescribe(t *testing.T) {
	want(t, run(t, with(table("t", analyzer.Capacity{})), read(t, readsFrom(900, 200)).Tables),
		"Plan again", "t update unknown")
	r := run(t, with(table("other", scaledUp)), read(t, readsFrom(900, 200)).Tables)
	if want(t, r, "none of this name", "t update unknown"); r.Complete {
		t.Error("the check is complete")
	}
}

func TestUnknownValueHidesNoReplacementAndNeverPasses(t *testing.T) {
	const sides = `"before":{"name":"t","read_capacity":200},"after":{"name":"t"},
		"after_unknown":{"read_capacity":true}`
	source := with(table("t", analyzer.Fixed(200)))
	want(t, run(t, source, read(t, plan(`"update"`, sides)).Tables), "read_capacity", "t update unknown")
	want(t, run(t, source, read(t, plan(`"delete","create"`, sides)).Tables), "in use", "t replace fail")
	want(t, run(t, source, read(t, plan(`"delete"`, `"before":{"name":"t"}`)).Tables), "in use", "t delete fail")
}

func TestTemplateReportsOnlyWhatItChanges(t *testing.T) {
	tables := read(t, template("t", "id", 200, "")).Tables
	want(t, run(t, with(table("t", analyzer.Fixed(200))), tables), "")
	want(t, run(t, with(table("t", analyzer.Fixed(900))), tables), "", "t update pass")
}

func TestTemplateTableIsNewOnlyWhereItIsSurelyAbsent(t *testing.T) {
	tables := read(t, template("new", "id", 200, "")).Tables
	r := run(t, with(), tables)
	// 200 read units are $18.98 a month, and 20 write units $9.49.
	if want(t, r, "", "new create pass"); *r.Tables[0].MonthlyUSD.Proposed != 28.47 {
		t.Errorf("it costs %v", *r.Tables[0].MonthlyUSD.Proposed)
	}
	mistagged := table("new", scaledUp)
	mistagged.Table.Tags = map[string]string{"tablefit:mode": "sometimes"}
	want(t, run(t, with(mistagged), tables), "sometimes", "new update unknown")
	skipped := account{skipped: []report.Skipped{{TableID: mistagged.Table.TableID, Reason: "archived"}}}
	want(t, run(t, skipped, tables), "archived", "new update unknown")
	skipped.skipped[0].Reason = owner.OptedOut
	if r = run(t, skipped, tables); len(r.Tables) > 0 || len(r.Notes) != 1 {
		t.Errorf("a table that opted out gives %+v", r)
	}
	tables[0].Region = "eu-west-1"
	want(t, run(t, with(), tables), "the change is for eu-west-1", "new update unknown")
}

func TestDeployedTemplateShowsDeletionsReplacementsAndResets(t *testing.T) {
	source, deployed := with(table("t", scaledUp)), read(t, template("t", "id", 120, ""))
	over := func(code string, deployed iac.File) check.Report { return run(t, source, read(t, code).Over(deployed)) }
	const empty = "Resources: {Topic: {Type: AWS::SNS::Topic}}"
	want(t, over(template("t", "id", 120, ""), deployed), "")
	want(t, over(template("t", "id", 110, ""), deployed), "from 150 to 110", "t update fail")
	want(t, over(template("t", "other", 120, ""), deployed), "in use", "t replace fail")
	want(t, over(template("new", "id", 120, ""), deployed), "in use", "t delete fail", "new create pass")
	want(t, over(empty, deployed), "in use", "t delete fail")
	want(t, over(empty, read(t, template("t", "id", 120, "DeletionPolicy: Retain"))), "")
}

func TestDeletingTheReplicaThatWasObservedLeavesTheOthers(t *testing.T) {
	r := run(t, with(table("t", analyzer.Capacity{}, "us-west-2")),
		read(t, `{"format_version":"1.2","resource_changes":[
		{"address":"aws_dynamodb_table_replica.r","type":"aws_dynamodb_table_replica","change":{"actions":["delete"],
		"before":{"region":"us-east-1",
		"global_table_arn":"arn:aws:dynamodb:us-west-2:111122223333:table/t"}}}]}`).Tables)
	want(t, r, "the replica in us-east-1", "t update fail")
	// Each region's reads are $32.85 a month, and its writes $16.425.
	if got := r.Tables[0]; got.Region != "us-west-2" || got.Proposed.Replicas != nil ||
		*got.MonthlyUSD.Current != 98.55 ||
		*got.MonthlyUSD.Proposed > 49.28 || *got.MonthlyUSD.Proposed < 49.27 {
		t.Errorf("%+v", got)
	}
}

func TestChangesAreHeldToTheAccountQuotaWithTheOtherTables(t *testing.T) {
	own, other := table("t", analyzer.Fixed(200)), table("other", analyzer.Fixed(700))
	own.Quotas.Account.Read = 920
	want(t, run(t, with(own, other), read(t, readsFrom(200, 220)).Tables), "", "t update pass")
	want(t, run(t, with(own, other), read(t, readsFrom(200, 221)).Tables),
		"921 provisioned read units", "t update fail")
}

func TestSettingsAreReadAsTypedOrPasted(t *testing.T) {
	scaled := analyzer.Capacity{Min: 200, Max: 4000, Target: 70}
	for text, want := range map[string]check.Setting{
		"600":                               {Capacity: analyzer.Fixed(600)},
		"200-4000@70":                       {Capacity: scaled},
		"eu-west-1/by-user=200–4,000 @ 70%": {Place: "eu-west-1/by-user", Capacity: scaled},
	} {
		if got, err := check.ParseSetting("", text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-5", "1.5", "200-4000", "200@70", "200-4000@0.7", "400,10", "99999999999"} {
		if _, err := check.ParseSetting("", text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func resource(kind, action, before, after string) string {
	return fmt.Sprintf(`{"address":"%s.t","type":%[1]q,"change":{"actions":[%q],"before":%s,"after":%s}}`,
		kind, action, before, after)
}

func planOf(t *testing.T, resources ...string) []iac.Table {
	t.Helper()
	return read(t, `{"format_version":"1.2","resource_changes":[`+strings.Join(resources, ",")+`]}`).Tables
}

func tableSide(reads int, rest string) string {
	return fmt.Sprintf(`{"name":"t","billing_mode":"PROVISIONED","read_capacity":%d,"write_capacity":20%s}`, reads, rest)
}

func targetSide(highest int) string {
	return fmt.Sprintf(`{"resource_id":"table/t","scalable_dimension":"dynamodb:table:ReadCapacityUnits",
		"min_capacity":100,"max_capacity":%d}`, highest)
}

func TestPlanGivesTheSettingsThatAnExportLacks(t *testing.T) {
	export := account{tables: []analyzer.Observation{table("t", analyzer.Capacity{})}, export: true}
	cutTo := func(reads int) string {
		return resource("aws_dynamodb_table", "update", tableSide(200, ""), tableSide(reads, ""))
	}
	r := run(t, export, planOf(t, cutTo(50)))
	// 200 read units are $18.98 a month, and 20 write units $9.49.
	if want(t, r, "throttled 50%", "t update fail"); *r.Tables[0].MonthlyUSD.Current != 28.47 {
		t.Errorf("it costs %v now", *r.Tables[0].MonthlyUSD.Current)
	}
	kept := resource("aws_appautoscaling_target", "no-op", targetSide(900), targetSide(900))
	want(t, run(t, export, planOf(t, cutTo(190), kept)), "from 200 to 190", "t update fail")
	raised := resource("aws_appautoscaling_target", "update", targetSide(900), targetSide(2000))
	want(t, run(t, export, planOf(t, raised)), "--provisioned", "t update unknown")
}

func TestResetIsSeenThoughTheSnapshotCaughtCapacityAtItsMinimum(t *testing.T) {
	atMinimum := scaledUp
	atMinimum.Units = 100
	for _, region := range []string{"", "us-east-1"} {
		file, err := iac.Read("code", strings.NewReader(readsFrom(800, 100)), iac.Options{Region: region})
		if err != nil {
			t.Fatal(err)
		}
		want(t, run(t, with(table("t", atMinimum)), file.Tables), "from 800 to 100", "t update fail")
	}
}

func TestChangeToAnIndexOrReplicaThatWasNotObservedIsUnknown(t *testing.T) {
	const index = `,"global_secondary_index":[{"name":"i","read_capacity":%d,"write_capacity":20}]`
	for name, sides := range map[string][2]string{
		"index deleted":   {fmt.Sprintf(index, 50), ""},
		"index cut":       {fmt.Sprintf(index, 50), fmt.Sprintf(index, 40)},
		"replica deleted": {`,"replica":[{"region_name":"eu-west-1"}]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			change := resource("aws_dynamodb_table", "update", tableSide(200, sides[0]), tableSide(200, sides[1]))
			want(t, run(t, with(table("t", analyzer.Fixed(200))), planOf(t, change)), "not observed", "t update unknown")
		})
	}
}

func TestTakingAutoScalingOutOfATemplateIsAChange(t *testing.T) {
	source := with(table("t", scaledUp))
	want(t, run(t, source, read(t, template("t", "id", 5, "")).Over(iac.File{})), "throttled 95%", "t update fail")
	const scaling = `
  Target:
    Type: AWS::ApplicationAutoScaling::ScalableTarget
    Properties: {ResourceId: table/t, ScalableDimension: "dynamodb:table:ReadCapacityUnits",
      MinCapacity: 100, MaxCapacity: 900}
  Policy:
    Type: AWS::ApplicationAutoScaling::ScalingPolicy
    Properties: {ScalingTargetId: !Ref Target, TargetTrackingScalingPolicyConfiguration: {TargetValue: 70}}`
	want(t, run(t, source, read(t, template("t", "id", 5, scaling)).Over(iac.File{})), "")
}

func TestPlanThatWasNotReadDoesNotLookLikeNoChange(t *testing.T) {
	source := with(table("t", analyzer.Fixed(200)))
	want(t, run(t, source, planOf(t, resource("awscc_dynamodb_table", "delete", "{}", "null"))),
		"does not read", " update unknown")
	want(t, run(t, source, planOf(t, resource("awscc_dynamodb_table", "no-op", "{}", "{}"))), "")
	for _, kind := range []string{"awscc_applicationautoscaling_scalable_target", "aws_cloudformation_stack"} {
		want(t, run(t, source, planOf(t, resource(kind, "delete", targetSide(900), "null"))),
			"does not read", " update unknown")
		want(t, run(t, source, planOf(t, resource(kind, "delete",
			`{"service_namespace":"ecs","template_body":"Resources: {}"}`, "null"))), "")
	}

	const onlyValues = `{"format_version":"1.2","planned_values":{"root_module":{"child_modules":[{"resources":[%s]}]}}}`
	want(t, run(t, source, read(t, fmt.Sprintf(onlyValues, `{"mode":"data"}`)).Tables), "")
	trimmed := strings.NewReader(fmt.Sprintf(onlyValues, `{"mode":"managed"}`))
	if _, err := iac.Read("code", trimmed, iac.Options{}); err == nil {
		t.Error("a plan without its changes was taken")
	}
}

func TestDeletingAKeyspaceDoesNotHideTheTablesInIt(t *testing.T) {
	events := table("shop.events", analyzer.Capacity{})
	events.Table.Service = analyzer.Keyspaces
	keyspace := func(name string) string {
		return resource("aws_keyspaces_keyspace", "delete", `{"name":"`+name+`"}`, "null")
	}
	declared := resource("aws_keyspaces_table", "delete", `{"keyspace_name":"shop","table_name":"events"}`, "null")
	want(t, run(t, with(events), planOf(t, keyspace("shop"))), "shop.events", "shop.* delete unknown")
	want(t, run(t, with(events), planOf(t, keyspace("shop"), declared)), "in use", "shop.events delete fail")
	want(t, run(t, with(events), planOf(t, keyspace("sho"))), "")
}

// keyed is a table with a sort key, an index of each kind, and what other lines replace.
func keyed(oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(`Resources:
  T:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    Properties:
      TableName: t
      BillingMode: PAY_PER_REQUEST
      KeySchema: [{AttributeName: id, KeyType: HASH}, {AttributeName: at, KeyType: RANGE}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}, {AttributeName: at, AttributeType: N}]
      LocalSecondaryIndexes: []
      GlobalSecondaryIndexes: []`)
}

const (
	localIndex  = "LocalSecondaryIndexes: [{IndexName: l, KeySchema: [{AttributeName: id, KeyType: HASH}]}]"
	globalIndex = "GlobalSecondaryIndexes: [{IndexName: g, Projection: {ProjectionType: ALL}}]"
)

func TestTableItselfShowsAReplacementWithoutTheStack(t *testing.T) {
	live := table("t", analyzer.Capacity{})
	live.Table.Schema = analyzer.Schema{Keys: "id, at", KeyTypes: "S, N", LocalIndexes: "none"}
	over := func(oldNew ...string) check.Report {
		return run(t, with(live), read(t, keyed(oldNew...)).Over(iac.File{}))
	}
	want(t, over(), "")
	want(t, over("AttributeName: at", "AttributeName: on"), "in use", "t replace fail")
	want(t, over("AttributeType: N", "AttributeType: S"), "in use", "t replace fail")
	want(t, over("LocalSecondaryIndexes: []", localIndex), "in use", "t replace fail")
	live.Table.Tags = map[string]string{"aws:cloudformation:logical-id": "Old"}
	want(t, over(), "logical ID changes", "t update unknown")
}

func TestDeployedTemplateShowsWhatCannotBeDoneInPlace(t *testing.T) {
	over := func(code, deployed string) check.Report {
		options := iac.Options{Region: "us-east-1", PhysicalIDs: map[string]string{"T": "t"}}
		now, err := read(t, code).With(options)
		was, deployedErr := read(t, deployed).With(options)
		if err != nil || deployedErr != nil {
			t.Fatal(err, deployedErr)
		}
		return run(t, with(table("t", analyzer.Capacity{})), now.Over(was))
	}
	const simple = "Resources: {T: {Type: AWS::Serverless::SimpleTable, Properties: {TableName: t}}}"
	const replica = "\n  R: {Type: Custom::DynamoDBReplica, Properties: {TableName: t, Region: eu-west-1}}"
	generated := keyed("TableName: t", "")
	indexed := keyed("GlobalSecondaryIndexes: []", globalIndex)
	for name, c := range map[string][4]string{
		"key type":       {keyed("AttributeType: N", "AttributeType: S"), keyed(), "in use", "t replace fail"},
		"local index":    {keyed("LocalSecondaryIndexes: []", localIndex), keyed(), "in use", "t replace fail"},
		"name taken out": {generated, keyed(), "in use", "t replace fail"},
		"import source": {keyed("TableName: t", "TableName: t\n      ImportSourceSpecification: {InputFormat: CSV}"),
			keyed(), "in use", "t replace fail"},
		"projection":  {strings.Replace(indexed, "ALL", "KEYS_ONLY", 1), indexed, "of index g", "t update fail"},
		"two indexes": {strings.Replace(indexed, ": g,", ": h,", 1), indexed, "with 2", "t update fail"},
		"logical id":  {keyed("  T:", "  U:"), keyed(), "refuse to create", "t create warn"},
		"replica":     {keyed(), keyed() + replica, "eu-west-1", "t update unknown"},
		"secret name": {"Resources: {}", keyed("TableName: t", "TableName: !ImportValue n", "Retain", "Delete"),
			"in use", "t delete fail"},
	} {
		t.Run(name, func(t *testing.T) { want(t, over(c[0], c[1]), c[2], c[3]) })
	}
	want(t, over(strings.Replace(generated, "  T:", "  U:", 1), generated), "in use", "t delete fail", " create pass")
	want(t, over(keyed(", {AttributeName: at, KeyType: RANGE}", ""), simple), "")
}

func TestKeyspacesTemplateShowsNewKeysAndLostScaling(t *testing.T) {
	const deployed = `Resources:
  T:
    Type: AWS::Cassandra::Table
    Properties:
      KeyspaceName: shop
      TableName: events
      PartitionKeyColumns: [{ColumnName: id, ColumnType: text}]
      BillingMode: {Mode: PROVISIONED, ProvisionedThroughput: {ReadCapacityUnits: 900, WriteCapacityUnits: 20}}
      `
	const scaling = `AutoScalingSpecifications: {ReadCapacityAutoScaling: {MinimumUnits: 10, MaximumUnits: 900,
        ScalingPolicy: {TargetTrackingScalingPolicyConfiguration: {TargetValue: 70}}}}`
	events := table("shop.events", analyzer.Capacity{Min: 10, Max: 900, Target: 70, Units: 50, Registered: true})
	events.Table.Service = analyzer.Keyspaces
	over := func(code string) check.Report {
		return run(t, with(events), read(t, code).Over(read(t, deployed+scaling)))
	}
	want(t, over(strings.Replace(deployed, ": text", ": VARCHAR", 1)+scaling), "")
	want(t, over(strings.Replace(deployed, ": id", ": key", 1)+scaling), "in use", "shop.events replace fail")
	// The 900 units are not sent again, so 50 are left for 100 reads a second.
	want(t, over(deployed), "throttled 50%", "shop.events update fail")
}

func TestIndexThatAnExportLacksIsNotTakenToBeNew(t *testing.T) {
	export := account{tables: []analyzer.Observation{table("t", analyzer.Capacity{})}, export: true}
	tables := read(t, keyed("GlobalSecondaryIndexes: []", globalIndex)).Tables
	want(t, run(t, export, tables), "index g", "t update unknown")
	export.tables[0].Table.Schema.Keys = "id, at"
	// The index takes 10 writes a second, at $0.625 a million.
	want(t, run(t, export, tables), "$16.42 a month more", "t update warn")
}
