package fleet

import (
	"fmt"
	"math"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// namedTables is how many tables a sentence names.
const namedTables = 5

func block(table *advice.Recommendation) {
	saving := table.Saving()
	*table = table.Withdrawn(fmt.Sprintf("A change would save %s a month, but would leave too little room under the "+
		"account's quota for auto scaling.", human.Dollars(saving)))
	table.BlockedUSD = saving
}

func sayOrder(table *advice.Recommendation) {
	if len(table.After) > 0 {
		table.Reason += " " + ChangeFirst(table.After)
	}
}

// ChangeFirst is the sentence that gives a change's place in the order.
func ChangeFirst(tables []*analyzer.TableID) string {
	return fmt.Sprintf("First make the advised change to %s, which frees the account's quota for this one.",
		someTables(tables))
}

func someTables(tables []*analyzer.TableID) string {
	var names []string
	for _, table := range tables[:min(len(tables), namedTables)] {
		names = append(names, human.Line(table.Name))
	}
	return human.SomeOf(names, len(tables))
}

// reportCrowding gives the savings that stay blocked as one notice, on the table with the largest.
func (q *accountQuota) reportCrowding() {
	load, blocked, total := q.afterAllChanges(), []*analyzer.TableID{}, 0.0
	peak := load.peak()
	load.add(q.blockedLoad, 1)
	for _, table := range q.crowding {
		if table.BlockedUSD > 0 {
			blocked, total = append(blocked, &table.TableID), total+table.BlockedUSD
		}
	}
	for _, table := range q.crowding {
		if table.BlockedUSD == 0 {
			q.addFinding(table, advice.Notice, "With this change, the account would peak at "+q.against(peak),
				peak, " before the change.")
			continue
		}
		severity := advice.Info
		if table.TableID == *blocked[0] {
			severity = advice.Notice
		}
		q.addFinding(table, severity, fmt.Sprintf("The account's quota blocks savings of %s a month in all, on %s. "+
			"With those changes, the account would peak at %s", human.Dollars(total), someTables(blocked), q.against(load.peak())),
			load.peak(), ", and scan again.")
	}
}

// reportOverrun puts a risk on the tables whose schedules, peaks or changes take the load past the quota.
func (q *accountQuota) reportOverrun() {
	peak, remedy := q.load.peak(), "."
	if peak <= q.limit {
		return
	}
	load := q.afterAllChanges()
	if load.peak() > q.limit {
		peak = load.peak()
	} else {
		var spare []*analyzer.TableID
		for _, change := range q.spare {
			spare = append(spare, &change.table.TableID)
		}
		load, remedy = q.load, ", or make the advised change to "+someTables(spare)+" in time."
	}
	at := q.future.start.Add(time.Duration(slices.Index(load, peak)) * time.Hour)
	summary := "With the scheduled minimums, announced peaks and advised changes of all its tables, " +
		"the account needs " + q.against(peak)
	if at.After(q.future.start) {
		summary += " That is first reached on " + human.Time(at) + "."
	}
	for _, c := range q.claims {
		if c.table.Verdict != advice.Change {
			c.advised, c.grows = c.present, false
		}
		if q.pushesPast(load, c) {
			q.addFinding(c.table, advice.Risk, summary, peak, remedy)
		}
	}
}

// pushesPast reports whether a table is planned or advised to rise in an hour that is over the quota.
func (q *accountQuota) pushesPast(load byHour, c claims) bool {
	planned, change := c.advised.planned(q.future), q.change(c)
	lowest := 0.0
	if planned != nil && len(c.advised.announced) == 0 {
		lowest = slices.Min(planned)
	}
	for hour, units := range load {
		if units > q.limit && (planned.at(hour) > lowest || c.grows && change.at(hour) > 0) {
			return true
		}
	}
	return false
}

func (q *accountQuota) against(peak float64) string {
	return fmt.Sprintf("%s provisioned %s units in %s, against a quota of %s.",
		human.Quantity(peak), q.direction, q.region, human.Quantity(q.limit))
}

// addFinding asks for a quota that holds the peak with its headroom, in whole thousands.
func (q *accountQuota) addFinding(
	table *advice.Recommendation, severity advice.Severity, summary string, peak float64, remedyEnd string,
) {
	request := int(math.Ceil(math.Round(peak*q.limit/q.room)/1000) * 1000)
	finding := advice.Finding{
		Kind: advice.KindQuota, Severity: severity, Direction: q.direction,
		Cause: advice.CauseAccountQuota, Summary: summary, QuotaToRequest: request,
		Remedy: "Have the account's quota raised to " + human.Quantity(request) + " in Service Quotas" + remedyEnd,
	}
	if q.region != table.Region {
		finding.Replica = q.region
	}
	addFinding(table, finding)
}
