package changes_test

import (
	"slices"
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
)

func resized(name string, from, to int) advice.Recommendation {
	table := orders
	table.Name = name
	return advise(table, provisioned(fixed(from), fixed(5)), provisioned(fixed(to), fixed(5)))
}

func (o outcome) tablesChanged() string {
	var names []string
	for _, c := range o.calls {
		if c.operation() == "update-table" {
			names = append(names, c.option("table-name"))
		}
	}
	return strings.Join(names, " ")
}

func TestCapacityIsFreedFirstAndATableThatMustWaitComesLast(t *testing.T) {
	waiting := advise(orders, provisioned(fixed(90_000), fixed(5)), onDemand())
	waiting.NotBefore = launch
	kept := resized("kept", 5, 5)
	kept.Verdict = advice.Keep
	apply, back := changes.ForAll([]advice.Recommendation{
		waiting, resized("grows", 5, 900), kept, resized("shrinks", 900, 5),
	})
	if result := (stub{}).run(t, apply); result.tablesChanged() != "shrinks grows" || !result.failed {
		t.Errorf("changed %q:\n%s", result.tablesChanged(), result.output)
	}
	if got := (stub{}).succeed(t, back).tablesChanged(); got != "orders grows shrinks" {
		t.Errorf("the way back changed %q", got)
	}
}

func TestNoTableComesBeforeOneThatHasToMakeRoomForIt(t *testing.T) {
	first, second := resized("first", 5, 900), resized("second", 900, 5)
	second.After = []*analyzer.TableID{&first.TableID, &events}
	apply, _ := changes.ForAll([]advice.Recommendation{second, first, resized("other", 5, 900)})
	if got := (stub{}).succeed(t, apply).tablesChanged(); got != "first other second" {
		t.Errorf("changed %q", got)
	}
}

func TestFailureStopsTheTablesAfterIt(t *testing.T) {
	apply, _ := changes.ForAll([]advice.Recommendation{resized("a", 9, 5), resized("b", 9, 5), resized("c", 9, 5)})
	for _, shell := range []string{"sh", "bash"} {
		result := stub{shell: shell, answers: `*update-table*'--table-name b'*) return 254 ;;`}.run(t, apply)
		if result.tablesChanged() != "a b" || !result.failed || strings.Count(result.output, "Done.") != 1 {
			t.Errorf("%s changed %q:\n%s", shell, result.tablesChanged(), result.output)
		}
	}
}

func TestOnlyTheAccountThatIsSignedInToIsChanged(t *testing.T) {
	elsewhere := resized("theirs", 9, 5)
	elsewhere.Account = "999999999999"
	apply, _ := changes.ForAll([]advice.Recommendation{elsewhere, resized("ours", 9, 5)})
	if got := (stub{}).succeed(t, apply).tablesChanged(); got != "ours" {
		t.Errorf("changed %q", got)
	}
	if result := (stub{answers: `'sts '*) echo 555555555555 ;;`}).run(t, apply); !result.failed || result.tablesChanged() != "" {
		t.Errorf("a third account gave:\n%s", result.output)
	}
}

func TestLabelsAndLogicalIDsStayUniqueAcrossTables(t *testing.T) {
	var tables []advice.Recommendation
	for i, name := range []string{
		"orders", "orders", "Orders", "orders-2", "orders-index-a", "orders-read-target", "orders-as-global-table", "orders-v2",
	} {
		advised := advise(orders, onDemand("a"), provisioned(scaled(5, 90, 70, 5), fixed(5), index("a", scaled(5, 90, 70, 5), fixed(5))))
		advised.Name = name
		if i < 2 {
			advised.Stack = analyzer.Stack{Name: "stack", LogicalID: "KeepYourOwn"}
		}
		tables = append(tables, advised)
	}
	apply, _ := changes.ForAll(tables)
	// Both readers fail on whatever is declared twice.
	parseHCL(t, apply.Terraform())
	targets := map[string]bool{}
	for path, value := range flatten(t, apply.CloudFormation()) {
		if strings.HasSuffix(path, ".ScalingTargetId") {
			targets[value] = true
		}
	}
	if len(targets) != 16 {
		t.Errorf("16 policies refer to %d targets", len(targets))
	}
}

func TestEveryFormLeadsWithTheStackAndTheValuesThatChange(t *testing.T) {
	tables := []advice.Recommendation{resized("orders", 900, 5), advise(events, provisioned(fixed(900), fixed(5)), provisioned(fixed(5), fixed(5)))}
	for i := range tables {
		tables[i].Stack = analyzer.Stack{Name: "shop\n: >x", LogicalID: "Orders1A2B"}
	}
	for _, count := range []int{1, 2} {
		apply, _ := changes.ForAll(tables[:count])
		for _, written := range slices.DeleteFunc(
			[]string{apply.Shell(), apply.CQL(), apply.CloudFormation(), apply.Terraform(), apply.CDK()},
			func(written string) bool { return written == "" && count == 1 },
		) {
			opening := strings.Join(strings.Split(written, "\n")[:5], "\n")
			if !strings.Contains(opening, "stack shop : >x, as Orders1A2B") ||
				!strings.Contains(opening, "Reads: fixed at 900 → fixed at 5") || strings.Contains(written, "Writes:") {
				t.Errorf("the opening is:\n%s", opening)
			}
		}
		if got := flatten(t, apply.CloudFormation())["Orders1A2B.Type"]; got != "AWS::DynamoDB::Table" {
			t.Errorf("the owner's logical ID has the type %q", got)
		}
	}
}
