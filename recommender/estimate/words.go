package estimate

import (
	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

func sayStartingMode(e Estimation, saving float64, worthIt bool, historyDays float64) string {
	switch {
	case !worthIt:
		return "At these rates, provisioned capacity would save too little to be worth managing."
	case !e.Steady:
		return human.Say("A new table's traffic is a guess, and on-demand bills only what comes. If these rates hold around "+
			"the clock, provisioned capacity would save %v a month: scan the table after %v days to find out.",
			human.Dollars(saving), historyDays)
	default:
		return human.Say("The load is steady, so auto scaling at a %v%% target saves %v a month. "+
			"On-demand is cheaper only if mean utilisation falls under %v.",
			e.TargetPercent, human.Dollars(saving), human.Percent(e.BreakEvenUtilisation))
	}
}

func overDefaultQuota(direction analyzer.Direction, needed, quota int, cause advice.Cause) advice.Finding {
	of := "a table"
	if cause == advice.CauseAccountQuota {
		of = "an account's provisioned tables"
	}
	return advice.Finding{
		Kind: advice.KindQuota, Severity: advice.Risk, Direction: direction, Cause: cause,
		Summary: human.Say("%v %v units a second is above the default quota of %v for %v.", needed, direction, quota, of),
		Remedy:  "Have the quota raised in Service Quotas first.",
	}
}

func newTableIsCold(direction analyzer.Direction, serves, target int, cost float64, rampMinutes int) advice.Finding {
	return advice.Finding{
		Kind: advice.KindPrewarm, Severity: advice.Risk, Direction: direction,
		Summary: human.Say("A new on-demand table serves %v %v units a second at once, and this load needs %v.",
			serves, direction, target),
		Remedy: human.Say("Create it with a warm throughput of %v, for an estimated %v once; that cannot be lowered again. "+
			"Or start at %v and at most double every 30 minutes, which takes %v minutes.",
			target, human.Dollars(cost), serves, rampMinutes),
	}
}
