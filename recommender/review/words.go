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
	refusesMore     = "It would have refused %v of %v, against %v today."
	stillRefuses    = "It would still have refused %v of %v, against %v today."
	newIndexRefuses = "If every write reaches the new index %v, it would refuse %v of them, and so would the table."
	failsStress     = "%v would not survive %v."
	failsStressToo  = "%v would not survive %v, but the current settings do no better."
	missesPeak      = "It is not ready for the announced peak of %v units a second of %v%v."
	passesWarm      = "%v are expected to reach %v units a second, above the warm throughput of %v. Prewarm first."
	dropsAwaited    = "It drops a scheduled action that raises %v to %v for a time that the history does not show."
	cutsLater       = "On %v, a scheduled action leaves %v a range of %v to %v, which would have refused %v of them."
	mayNotHold      = "The recorded capacity for %v does not follow the current settings, so it may not follow these."
	hasFallenSilent = "%v have stopped, for longer than ever before, and may come back."
	addsPart        = "%v is new. It is replayed and priced with every write and no reads."

	costsClearlyMore = "It costs %v a month more."
	costsAsTheCure   = "It costs %v a month more, which is about what it takes to cure the table's risk."
	leavesPinnedMode = "The table's tag pins it to %v mode."

	changesUnobserved = "%v were not observed, so a change to them cannot be judged."
	tooLittleHistory  = "There is only %v of history, and a check needs %v days."
	tooCoarse         = "Each value covers %v, which can hide bursts. A check needs periods of 5 minutes or less."
	tagsHidden        = "The table's tags could not be read, and may announce a peak."
)

// What it says of tables that come and go.
const (
	deletesInUse      = "It deletes %v, which is in use: %v peak at %v units a second."
	deletesUnobserved = "It deletes %v, and %v were not observed."
	deletesOnceUsed   = "It deletes %v, which is idle now but had %v before %v."
	deletesYoung      = "It deletes %v, which is idle but has only %v of history."
	deletesIdle       = "It deletes %v, which nothing has used for %v."
	newProvisioned    = "There is no traffic to replay, so it is priced at its minimum capacity."
	newOnDemand       = "There is no traffic to replay. A million read units will cost %v, " +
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
	mayRejectQuota = "%v ask for %v units. AWS would reject that under the default table quota of %v."
	stopsAtQuota   = "%v cannot scale to their maximum of %v under %v of %v."
)

func errUnpricedClass(class analyzer.Class, region string) error {
	return fmt.Errorf("there are no prices for the %s class in %s", class.Title(), region)
}

func nameOfCopy(table analyzer.Table, part analyzer.Part) string {
	if part.Index != "" {
		return "index " + part.Index
	}
	return "the replica in " + table.RegionOf(part)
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
