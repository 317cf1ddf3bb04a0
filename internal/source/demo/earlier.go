package demo

import (
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/followup"
)

const (
	// appliedTo left on-demand mode on advice, before the window began.
	appliedTo  = "shopping-carts"
	advisedAgo = 20 * analyzer.Day
	appliedAgo = window
	// promisedUSD is made up, like the traffic. What was realised is worked out.
	promisedUSD = 190
)

// Earlier is the advice that the fleet is supposed to have had before now.
func Earlier(now time.Time) followup.Earlier {
	advised := advice.Recommendation{
		TableID: analyzer.TableID{Service: analyzer.DynamoDB, Account: account, Region: region, Name: appliedTo},
		Verdict: advice.Change, Current: onDemand(), MonthlyUSD: &advice.Costs{Saving: promisedUSD},
	}
	for _, table := range tables(now) {
		if table.name == appliedTo {
			advised.Recommended = table.settings
		}
	}
	now = now.UTC().Truncate(time.Minute)
	applied := followup.AdviceOf(advised, now.Add(-advisedAgo))
	applied.SoFar.AppliedAt = now.Add(-appliedAgo)
	return followup.Of(applied)
}

// insightsOn names one key for each stretch of a hot partition's throttling.
func insightsOn(writes analyzer.Metrics) *analyzer.Insights {
	insights := &analyzer.Insights{Enabled: true}
	for _, stretch := range writes.ThrottledStretches() {
		insights.HotKeys = append(insights.HotKeys, analyzer.HotKey{Start: stretch.Start, Key: "board#global", Share: 1})
	}
	return insights
}
