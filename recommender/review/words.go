package review

import (
	"fmt"
	"strconv"

	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// What a check says of a replay.
const (
	refuses         = "It would have throttled %v of %v, %v."
	newIndexRefuses = "If every write reaches the new index %v, %v of them would be throttled, on the table too."
	failsStress     = "%v would not survive %v."
	failsStressToo  = "%v would not survive %v, but the current settings do no better."
	missesPeak      = "It is not ready for the announced peak of %v units a second of %v%v."
	passesWarm      = "%v are expected to reach %v units a second, above the warm throughput of %v. Prewarm first."
	dropsAwaited    = "It drops a scheduled action that is still to raise %v to %v."
	cutsLater       = "On %v, a scheduled action gives %v a range of %v to %v, which would have throttled %v of them."
	mayNotHold      = "Something other than auto scaling moves the capacity for %v, and may override this change."
	hasFallenSilent = "%v have stopped, for longer than ever before, and may come back."
	addsPart        = "%v is new. It is replayed and priced with every write and no reads."

	costsClearlyMore = "It costs %v a month more."
	costsAsTheCure   = "It costs %v a month more, about as much as any setting that ends the risk of throttling."
	leavesPinnedMode = "The table's tag pins it to %v mode."

	changesUnobserved = "There are no metrics for %v, so a change to them cannot be judged. " + giveMetrics
	tooLittleHistory  = "There is only %v of history, and a check needs %v days. " + lowerHistory
	tooCoarse         = "Each value covers %v, which can hide bursts. Give --from periods of 5 minutes or less."
	tagsHidden        = "The table's tags could not be read, and may announce a peak. Allow the role to list them."

	giveMetrics  = "Give --from a snapshot or an export that has them."
	lowerHistory = "Wait, or lower --min-history-days."
)

// What it says of tables that come and go. A sentence on what deletes them goes before.
const (
	deletesInUse         = "That %v is in use: %v peak at %v units a second."
	deletesUnobserved    = "That %v may be in use, since there are no metrics for %v. " + giveMetrics
	deletesOnceUsed      = "That %v is idle now, but had %v before %v."
	deletesYoung         = "That %v is idle, but has only %v of history. " + lowerHistory
	deletesIdle          = "That table has been idle for %v, but its items would be lost."
	deletesUnreadReplica = "That replica has not been read for %v, but may be a standby."
	deletesUnreadIndex   = "That index has not been read for %v."
	newProvisioned       = "There is no traffic to replay, so it is priced at its minimum capacity."
	newOnDemand          = "There is no traffic to replay. A million read units will cost %v, " +
		"and a million write units %v."
)

// What it says of AWS's rules.
const (
	rejects            = "AWS would reject it: "
	rejectsVectorIndex = rejects + "a table with a vector index has to be on-demand."
	rejectsSwitch      = rejects + "the table cannot switch to on-demand again before %v."
	rejectsLowerWarm   = rejects + "the warm throughput for %v cannot be lowered from %v to %v."
	rejectsMaximum     = rejects + "%v have an on-demand maximum, but the table is provisioned."
	rejectsFixedGlobal = rejects + "%v need auto scaling, since the table is provisioned and has replicas."
	rejectsCapacity    = rejects + "%v are given capacity, but the table is on-demand."
	rejectsNoCapacity  = rejects + "%v need a capacity of at least 1."
	rejectsRange       = rejects + "the minimum for %v, %v, is above the maximum, %v."
	rejectsTarget      = rejects + "the target for %v, %v%%, is outside %v to %v%%."
	rejectsScaling     = rejects + "%v has no auto scaling in %v."
	rejectsAction      = rejects + "a scheduled action for %v would put the minimum, %v, above the maximum, %v."
	rejectsQuota       = rejects + "%v ask for %v units, above %v of %v."
	mayRejectSwitch    = "The table went on-demand less than 24 hours ago. AWS allows %v such switches in that time, " +
		"and does not say how many are left."
	mayRejectTarget = "AWS may reject the target for %v, %v%%. The lowest that it documents is %v%%."
	mayRejectQuota  = "%v ask for %v units. AWS would reject that under the default table quota of %v."
	stopsAtQuota    = "%v cannot scale to their maximum of %v under %v of %v."
)

func errUnpricedClass(class analyzer.Class, region string) error {
	return fmt.Errorf("there are no prices for the %s class in %s", class.Title(), region)
}

func sayPeakDate(peak recommender.Announced) string {
	if peak.At.IsZero() {
		return ""
	}
	return " on " + human.Date(peak.At)
}

// sayPricePerMillion keeps the fractions of a cent that such prices have.
func sayPricePerMillion(unitPrice float64) string {
	return "$" + strconv.FormatFloat(unitPrice*1e6, 'g', 4, 64)
}
