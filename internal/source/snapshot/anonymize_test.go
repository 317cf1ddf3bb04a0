package snapshot

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tablefit/analyzer"

	"github.com/google/go-cmp/cmp"
)

func TestAnonymousSnapshotKeepsNoName(t *testing.T) {
	source := version1()
	source.Notes = append(source.Notes, "orders, scratch and shop.carts come later")
	source.Tables[0].Table.Owner = &analyzer.Owner{Stack: analyzer.Stack{Name: "payments", LogicalID: "ledger"}}
	file := save(t, Recording{Source: source, Anonymize: true})
	text := fmt.Sprint(unzip(t, file))
	for _, name := range []string{
		"111122223333", "444455556666", "orders", "by-customer", "shop", "carts", "scr", "ledger", "team", "payments", "track-reads", "morning", "big-sale",
	} {
		// "describe" holds one of them by chance.
		if strings.Contains(strings.ReplaceAll(text, "describe", ""), name) {
			t.Errorf("the snapshot holds %q", name)
		}
	}
	got, err := load(t, file)
	if err != nil {
		t.Fatal(err)
	}
	gotNames := []string{got.Tables[0].Table.Name, got.Tables[0].Traffic[1].Failure, got.Tables[1].Failure,
		got.Failures[0].Message, got.Notes[1]}
	wantNames := []string{
		"table-2", "no answer for index-1", "cannot describe keyspace_1.table_1", "table-1 in 000000000001 was denied",
		"table-2, table-3 and keyspace_1.table_1 come later",
	}
	if diff := cmp.Diff(wantNames, gotNames); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyTagsThatSteerAdviceSurvive(t *testing.T) {
	for _, test := range []struct{ tags, want map[string]string }{
		{map[string]string{"TableFit : Mode": "on-demand", "owner": "payments"},
			map[string]string{"TableFit : Mode": "on-demand"}},
		{map[string]string{"aws:cloudformation:stack-name": "shop", "aws:cloudformation:logical-id": "Orders"},
			map[string]string{}},
		{map[string]string{"tablefit:mode": "ask payments"}, map[string]string{"tablefit:unreadable": "[hidden]"}},
	} {
		if diff := cmp.Diff(test.want, steeringTags(test.tags)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestMessagesKeepTheirCauseAndLoseNamesNeverListed(t *testing.T) {
	names := newPseudonyms()
	names.of("table", "orders")
	for message, want := range map[string]string{
		"User: arn:aws:sts::111122223333:assumed-role/Ops/a@example.com is not authorized to perform: " +
			"dynamodb:DescribeTable": "User: [hidden] is not authorized to perform: dynamodb:DescribeTable",

		"role AcmeAudit was denied on arn:aws:iam::111122223333:root.": "role [hidden] was denied on [hidden].",
		"policy acme peak rule does not track utilisation":             "policy [hidden] does not track utilisation",
		"scheduled action acme launch: unknown time zone": "scheduled action [hidden]: " +
			"unknown time zone",
		"not found: Table: acme not found":                        "not found: Table: [hidden] not found",
		"lookup db.acme.example on 192.0.2.1: no such host":       "lookup [hidden] on [hidden]: no such host",
		`open /home/acme/.aws/config: profile "acme" isn't there`: "open [hidden]: profile [hidden] isn't there",
		"see orders-read-policy and orders.":                      "see [hidden] and table-1.",
		"the replica belongs to account 444455556666 (id_444455556666).": "the replica belongs to account " +
			"000000000001 ([hidden]).",
		"Keyspaces is not offered in eu-south-2.": "Keyspaces is not offered in eu-south-2.",
	} {
		if got := names.scrub(message); got != want {
			t.Errorf("%q became %q, want %q", message, got, want)
		}
	}
}

// A new text field would go into anonymous snapshots as it is. Replace it in the
// anonymizer if it can hold a name, and list it here either way.
func TestEveryStoredTextWasConsidered(t *testing.T) {
	replaced := []string{
		"TableID.Account", "TableID.Name", "Table.Tags", "Index.Name", "Part.Index", "Capacity.PolicyName", "ScheduledAction.Name",
		"Observation.Failure", "Observation.Notes", "Traffic.Failure", "Skipped.Reason", "Scope.Account", "Failure.Name", "Failure.Message", "record.Note",
		"AccountPlans.Account", "Schema.Keys", "Schema.KeyTypes", "Schema.LocalIndexes",
		// These are never stored.
		"OwnedPlan.Account", "Owner.Resources", "HotKey.Key", "Stack.Name", "Stack.LogicalID",
	}
	harmless := []string{
		"TableID.Service", "TableID.Region", "Settings.Mode", "Regional.Class", "Replica.Region", "Part.Replica",
		"ScheduledAction.Cron", "ScheduledAction.Timezone", "Listing.Date", "Listing.Region", "Listing.Service", "Observation.AssumedZone", "Observation.Config", "ScalingActivity.Failure", "Scope.Region", "Scope.Service",
	}
	want, got := slices.Concat(replaced, harmless), textFields(reflect.TypeFor[record](), "")
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
		t.Errorf("(-considered +stored):\n%s", diff)
	}
}

func textFields(of reflect.Type, name string) []string {
	var names []string
	switch kind := of.Kind(); {
	case kind == reflect.String:
		return []string{name}
	case slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, kind):
		return textFields(of.Elem(), name)
	case kind == reflect.Struct:
		for field := range of.Fields() {
			if field.IsExported() {
				names = append(names, textFields(field.Type, of.Name()+"."+field.Name)...)
			}
		}
	}
	return names
}
