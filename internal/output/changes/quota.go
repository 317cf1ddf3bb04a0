package changes

import (
	"fmt"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

var quotaLevels = map[advice.Cause]string{
	advice.CauseTableQuota:   "table-level",
	advice.CauseAccountQuota: "account-level",
}

// blockedBy reports whether a finding names a quota, and the change raises something that this
// quota limits. The account's quota limits provisioned capacity alone. A table's quota also limits
// its warm throughput and its on-demand maximum.
func (c change) blockedBy(finding advice.Finding) bool {
	if finding.Kind != advice.KindQuota || quotaLevels[finding.Cause] == "" {
		return false
	}
	return c.has(func(d dimension) bool {
		switch {
		case finding.Direction != "" && finding.Direction != d.direction:
			return false
		case finding.Cause == advice.CauseAccountQuota:
			return c.raisesCapacity(d)
		default:
			return d.Index == finding.Index && (c.raisesCapacity(d) || c.raisesWarmOrMaximum(d))
		}
	})
}

func (c change) raisesCapacity(d dimension) bool {
	fromMin, fromMax := highestBounds(d.from)
	toMin, toMax := highestBounds(d.to)
	return c.to.Mode == analyzer.Provisioned && (c.switches() || toMin > fromMin || toMax > fromMax)
}

func (c change) raisesWarmOrMaximum(d dimension) bool {
	return c.warmTarget(d.Part).Get(d.direction) > 0 ||
		c.to.Of(d.Part).OnDemandMax.Get(d.direction) > c.from.Of(d.Part).OnDemandMax.Get(d.direction)
}

// highestBounds are the highest minimum and maximum that a capacity or its schedule sets.
func highestBounds(capacity analyzer.Capacity) (minimum, maximum int) {
	minimum, maximum = capacity.Min, capacity.Max
	for _, action := range capacity.Schedule {
		minimum, maximum = max(minimum, action.Min), max(maximum, action.Max)
	}
	return minimum, maximum
}

func (c change) quotaRequest(finding advice.Finding) string {
	quota := quotaLevels[finding.Cause]
	if finding.Direction != "" {
		quota += " " + string(finding.Direction)
	}
	return human.Line(fmt.Sprintf(
		"Before you run this, have the %s throughput quota of %s in %s raised in Service Quotas.",
		quota, c.table.Service.Title(), c.table.RegionOf(finding.Part)))
}
