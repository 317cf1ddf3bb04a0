package changes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
)

func expectChanges(t *testing.T, result outcome, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, result.changes()); diff != "" {
		t.Errorf("calls (-want +got):\n%s", diff)
	}
}

func example(name string) changes.Plan {
	return changes.For(examples()[name])
}

const (
	readMetric = "PredefinedMetricSpecification:{PredefinedMetricType:DynamoDBReadCapacityUtilization}"
	// leftover makes the stub report a read target on the table itself.
	leftover = `*'--resource-ids table/orders --'*Dimension) echo dynamodb:table:ReadCapacityUnits ;;`
)

func TestNothingToApplyWithoutAChange(t *testing.T) {
	same := provisioned(existing(scaled(5, 100, 70, 20, action{Name: "ours", Cron: "cron(0 8 * * ? *)", Min: 50})), fixed(5))
	for name, advised := range map[string]advice.Recommendation{
		"keep": {TableID: orders, Verdict: advice.Keep, Current: onDemand(), Recommended: same},
		"the same settings, unnamed and at another moment": advise(orders, same,
			provisioned(scaled(5, 100, 70, 90, action{Cron: "cron(0 8 * * ? *)", Min: 50}), fixed(5))),
	} {
		plan := changes.For(advised)
		if written := plan.Apply.Shell() + plan.Back.Shell() + plan.Apply.CloudFormation() + plan.Apply.Terraform(); !plan.Empty() || written != "" {
			t.Errorf("%s gave:\n%s", name, written)
		}
	}
}

func TestAdviceIsLeftUntouched(t *testing.T) {
	for name, advice := range examples() {
		before := advise(advice.TableID, advice.Current.Clone(), advice.Recommended.Clone())
		changes.For(advice)
		if diff := cmp.Diff(before, advice); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestGoingProvisionedClearsStaleScalingThenSendsEveryIndex(t *testing.T) {
	expectChanges(t, stub{answers: leftover}.succeed(t, example("to-provisioned").Apply),
		"deregister-scalable-target table/orders Read",
		"update-table PROVISIONED {ReadCapacityUnits:6200,WriteCapacityUnits:40} "+
			"[{Update:{IndexName:by-user,ProvisionedThroughput:{ReadCapacityUnits:80,WriteCapacityUnits:20}}}]",
		"register-scalable-target table/orders Read 650 40000",
		"put-scheduled-action table/orders Read cron(55 1 * * ? *) {MinCapacity:6200}",
		"put-scheduled-action table/orders Read cron(35 2 * * ? *) {MinCapacity:650}",
		"put-scaling-policy table/orders Read tablefit-read {TargetValue:85,"+readMetric+"}",
		"register-scalable-target table/orders/index/by-user Read 50 900",
		"put-scaling-policy table/orders/index/by-user Read tablefit-read {TargetValue:60,"+readMetric+"}",
	)
}

func TestWayBackToOnDemandRestoresTheMaximumsThatTheSwitchCleared(t *testing.T) {
	expectChanges(t, stub{answers: leftover}.succeed(t, example("to-provisioned").Back),
		"update-table PAY_PER_REQUEST",
		"update-table {MaxReadRequestUnits:10000,MaxWriteRequestUnits:3000}",
		"deregister-scalable-target table/orders Read",
	)
}

func TestRefusedSwitchLeavesAutoScalingInPlace(t *testing.T) {
	result := stub{answers: leftover + " *PAY_PER_REQUEST*) return 254 ;;"}.run(t, example("to-on-demand").Apply)
	if !result.failed || strings.Contains(result.output, "Done") {
		t.Errorf("the refusal passed for success:\n%s", result.output)
	}
	expectChanges(t, result, "update-table PAY_PER_REQUEST")
}

func TestRefusedScheduleLeavesNoPolicyToLowerCapacityAndSaysSo(t *testing.T) {
	for _, shell := range []string{"sh", "bash"} {
		result := stub{shell: shell, answers: "*put-scheduled-action*) return 254 ;;"}.run(t, example("to-provisioned").Apply)
		if calls := strings.Join(result.changes(), "\n"); !result.failed || strings.Contains(calls, "put-scaling-policy") {
			t.Errorf("%s went on:\n%s", shell, calls)
		}
		if !strings.Contains(result.output, "half changed") {
			t.Errorf("%s does not say that earlier steps stand:\n%s", shell, result.output)
		}
		if output := (stub{shell: shell}).succeed(t, example("to-provisioned").Apply).output; !strings.HasSuffix(output, "Done.\n") {
			t.Errorf("%s ends a success with:\n%s", shell, output)
		}
	}
}

func TestScriptThatStoppedAfterTheSwitchFinishesWhenRunAgain(t *testing.T) {
	apply := example("to-provisioned").Apply
	stopped := stub{answers: "*register-scalable-target*) return 254 ;;"}.run(t, apply)
	if !stopped.failed || !strings.Contains(stopped.output, "run the same commands again") {
		t.Errorf("the stop does not say how to go on:\n%s", stopped.output)
	}
	// The targets that are there now are the new ones, and must stay.
	again := stub{answers: leftover + " *Mode) echo PROVISIONED ;;"}.succeed(t, apply)
	expectChanges(t, again, stub{}.succeed(t, apply).changes()[1:]...)
}

func TestWhatAnEarlierRunReachedIsNotSentAgain(t *testing.T) {
	reached := stub{answers: `*'Table.TableClassSummary'* | *PerSecond\ \>* | *RequestUnits\ ==*) echo True ;;`}
	expectChanges(t, reached.succeed(t, example("prewarm").Apply))

	const deletion = `*delete-scheduled-action* | *deregister*) echo "An error occurred (%s)" >&2; return 254 ;;`
	stub{answers: fmt.Sprintf(deletion, "ObjectNotFoundException")}.succeed(t, example("rescale").Apply)
	if denied := (stub{answers: fmt.Sprintf(deletion, "AccessDenied")}).run(t, example("rescale").Apply); !denied.failed ||
		!strings.Contains(denied.output, "AccessDenied") {
		t.Errorf("a denied deletion passed for one that was made already:\n%s", denied.output)
	}
}

func TestNothingChangesWhenACheckFails(t *testing.T) {
	early := examples()["to-on-demand"]
	early.NotBefore = launch.Add(30 * time.Second)
	rescheduled := advise(orders, provisioned(existing(scaled(6200, 40_000, 70, 6200)), fixed(5)), provisioned(scaled(650, 40_000, 70, 0, nightly...), fixed(5)))

	for name, test := range map[string]struct {
		stub
		advice advice.Recommendation
		says   string
	}{
		"another account":     {stub{answers: "'sts '*) echo 999999999999 ;;"}, examples()["rescale"], "another account"},
		"expired credentials": {stub{answers: "'sts '*) return 254 ;;"}, examples()["rescale"], "1. Check"},
		"too early":           {stub{now: launch.Add(29 * time.Second)}, early, "3 Mar 2031 09:01 UTC"},
		"suspended schedule":  {stub{answers: "*Suspended) echo True ;;"}, rescheduled, "resume scheduled scaling"},
		"targets unreadable":  {stub{answers: "*describe-scalable-targets*) return 254 ;;"}, examples()["to-provisioned"], "2. Remove"},
		"capacity unreadable": {stub{answers: `*CapacityUnits\]) return 254 ;;`}, changeWritesOnly(), "2. Give"},
	} {
		t.Run(name, func(t *testing.T) {
			result := test.run(t, changes.For(test.advice).Apply)
			if !result.failed || !strings.Contains(result.output, test.says) {
				t.Errorf("want a failure that shows %q, got:\n%s", test.says, result.output)
			}
			expectChanges(t, result)
		})
	}
	expectChanges(t, stub{now: launch.Add(time.Minute)}.succeed(t, changes.For(early).Apply), "update-table PAY_PER_REQUEST")
}

func TestWayBackToAutoScalingOpensAtThePeakNotAtTheHourOfTheScan(t *testing.T) {
	night := existing(scaled(5, 2000, 70, 20))
	advice := advise(orders, provisioned(night, night), onDemand())
	advice.Stats = analyzer.PerDirection[*analyzer.Stats]{Read: &analyzer.Stats{Peak: 1499.5}, Write: &analyzer.Stats{Peak: 9000}}
	// Writes stop at the owner's maximum.
	const want = "update-table PROVISIONED {ReadCapacityUnits:1500,WriteCapacityUnits:2000}"
	if got := (stub{}).succeed(t, changes.For(advice).Back).changes(); got[0] != want {
		t.Errorf("got %q, want %q first", got, want)
	}
}

func TestCapacityThatWasRaisedByHandSinceTheScanIsNotCut(t *testing.T) {
	advice := advise(orders, provisioned(fixed(800), fixed(200)), provisioned(fixed(900), scaled(200, 3000, 85, 300)))
	got := stub{answers: `*CapacityUnits\]) echo 800 2500 ;;`}.succeed(t, changes.For(advice).Apply).changes()
	if want := "update-table {ReadCapacityUnits:900,WriteCapacityUnits:2500}"; got[0] != want {
		t.Errorf("got %q, want %q first", got, want)
	}
}

func changeWritesOnly() advice.Recommendation {
	reads := existing(scaled(5, 9000, 70, 20))
	return advise(orders, provisioned(reads, fixed(400)), provisioned(reads, fixed(60)))
}

func TestCapacityThatHasScaledUpSinceTheScanIsNotCut(t *testing.T) {
	live := stub{answers: `*CapacityUnits\]) printf '7500\t400\n' ;;`}
	expectChanges(t, live.succeed(t, changes.For(changeWritesOnly()).Apply), "update-table {ReadCapacityUnits:7500,WriteCapacityUnits:60}")

	if got := live.succeed(t, example("rescale").Apply).changes(); !slices.Contains(got, "update-table {ReadCapacityUnits:7500,WriteCapacityUnits:60}") {
		t.Errorf("a start of 700 did not leave 7,500 reads alone: %q", got)
	}
}

func TestUnchangedThroughputIsNotSentAgain(t *testing.T) {
	expectChanges(t, stub{answers: `*CapacityUnits\]) echo 20 60 ;;`}.succeed(t, changes.For(changeWritesOnly()).Apply))
}

func TestRescalingOverwritesThePolicyAndTheWayBackRestoresTheSchedule(t *testing.T) {
	plan := example("rescale")
	expectChanges(t, stub{answers: `*by-user*CapacityUnits\]) echo 3000 20 ;;`}.succeed(t, plan.Apply),
		"deregister-scalable-target table/orders Write",
		"delete-scheduled-action table/orders Read mornings",
		"update-table {ReadCapacityUnits:700,WriteCapacityUnits:60}",
		"update-table [{Update:{IndexName:by-user,ProvisionedThroughput:{ReadCapacityUnits:200,WriteCapacityUnits:20}}}]",
		"register-scalable-target table/orders Read 400 9000",
		"put-scaling-policy table/orders Read our policy {TargetValue:60,"+readMetric+"}",
	)
	back := stub{}.succeed(t, plan.Back)
	restored := back.calls[slices.IndexFunc(back.calls, func(c call) bool { return c.operation() == "put-scheduled-action" })]
	if restored.option("scheduled-action-name") != "mornings" || restored.option("timezone") != "Europe/Paris" {
		t.Errorf("the owner's action came back as %q", restored)
	}
}

func TestNextUpdateWaitsForIndexesAndWarmThroughput(t *testing.T) {
	// After each update, the table is ACTIVE at once, and something else is not for one more look.
	slow := stub{answers: `*update-table*) [ ! -e busy ] || return 254; : >busy ;;
		*IndexStatus*WarmThroughput.Status*) if [ -e busy ]; then rm busy; echo ACTIVE UPDATING; else echo ACTIVE ACTIVE; fi ;;`}
	result := slow.succeed(t, example("prewarm").Apply)
	expectChanges(t, result,
		"update-table {MaxReadRequestUnits:36000}",
		"update-table STANDARD_INFREQUENT_ACCESS",
		"update-table {ReadUnitsPerSecond:30000}",
		"update-table [{Update:{IndexName:by-user,WarmThroughput:{WriteUnitsPerSecond:9000}}}]",
	)
	if looks := len(result.calls) - 1 - 4; looks != 1+3*4 {
		t.Errorf("looked at the table %d times, want once, and then once before and twice after each of 4 updates", looks)
	}
}

func TestWarmThroughputIsNeverLoweredOrBoughtWhenItComesFree(t *testing.T) {
	small := edited(provisioned(fixed(100), fixed(100)), func(s *settings) { s.Warm = pair{Read: 100, Write: 100} })
	plan := changes.For(advise(orders, small, edited(onDemand(), func(s *settings) { s.Warm = pair{Read: 9_000, Write: 6_000} })))
	// Going on-demand gives 12,000 reads, so asking for 9,000 after it would be a decrease.
	expectChanges(t, stub{}.succeed(t, plan.Apply), "update-table PAY_PER_REQUEST", "update-table {WriteUnitsPerSecond:6000}")

	back := stub{}.succeed(t, plan.Back)
	expectChanges(t, back, "update-table PROVISIONED {ReadCapacityUnits:100,WriteCapacityUnits:100}")
	if !strings.Contains(back.output, "cannot be lowered") {
		t.Errorf("the way back does not say what stays:\n%s", back.output)
	}
}

func TestWayBackRemovesAMaximumThatWasNotThere(t *testing.T) {
	plan := changes.For(advise(orders, onDemand(), edited(onDemand(), func(s *settings) { s.OnDemandMax.Write = 900 })))
	expectChanges(t, stub{}.succeed(t, plan.Back), "update-table {MaxWriteRequestUnits:-1}")
}

func TestPinnedTargetDoesNotPullFixedCapacityBack(t *testing.T) {
	pinned := capacity{Min: 900, Max: 900, Registered: true}
	expectChanges(t, stub{}.succeed(t, changes.For(advise(orders, provisioned(pinned, fixed(400)), provisioned(fixed(50), fixed(400)))).Apply),
		"deregister-scalable-target table/orders Read", "update-table {ReadCapacityUnits:50,WriteCapacityUnits:400}")
}

func TestSuspendedScalingIsResumed(t *testing.T) {
	held := existing(scaled(5, 100, 70, 5))
	held.NoScaleOut = true
	plan := changes.For(advise(orders, provisioned(held, fixed(5)), provisioned(scaled(5, 100, 70, 5), fixed(5))))
	expectChanges(t, stub{}.succeed(t, plan.Apply),
		"register-scalable-target table/orders Read 5 100 {DynamicScalingInSuspended:false,DynamicScalingOutSuspended:false}")
	expectChanges(t, stub{}.succeed(t, plan.Back),
		"register-scalable-target table/orders Read 5 100 {DynamicScalingInSuspended:false,DynamicScalingOutSuspended:true}")
}

func TestQuotaIncreaseIsTheFirstStepInEveryForm(t *testing.T) {
	advised := examples()["keyspaces-rescale"]
	quota := advice.Finding{Kind: advice.KindQuota, Cause: advice.CauseTableQuota, Direction: analyzer.Read}
	advised.Findings = []advice.Finding{quota, quota, {Kind: advice.KindQuota, Cause: advice.CauseOnDemandMax}}
	apply := changes.For(advised).Apply

	const want = "Before you run this, have the table-level read throughput quota of Keyspaces in us-east-1 raised in Service Quotas."
	if apply.Steps[0].Summary != want {
		t.Errorf("the first step is %q", apply.Steps[0].Summary)
	}
	for _, written := range []string{apply.Shell(), apply.CQL(), apply.CloudFormation(), apply.Terraform()} {
		if strings.Count(written, "Service Quotas") != 1 || !strings.Contains(written, "account 123456789012") {
			t.Errorf("want the account, and the quota once, in:\n%s", written)
		}
	}
}

func TestEveryCallNamesItsRegion(t *testing.T) {
	for name, advice := range examples() {
		plan := changes.For(advice)
		for _, c := range slices.Concat(stub{}.succeed(t, plan.Apply).calls, stub{}.succeed(t, plan.Back).calls) {
			if region := c.option("region"); region != "us-east-1" && region != "eu-west-1" {
				t.Errorf("%s: %q", name, c)
			}
		}
	}
}
