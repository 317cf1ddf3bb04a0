package review

import (
	"cmp"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// The targets that AWS documents, in percent. It has been seen to accept lower ones, down to lowestTargetSeen.
const lowestAcceptedTarget, highestAcceptedTarget, lowestTargetSeen = 20, 90, 10

// rejections lists what AWS would refuse in a proposal. What it has accepted already is not questioned.
// A table that does not exist yet has no current mode.
func rejections(observation analyzer.Observation, proposed analyzer.Settings) []advice.Remark {
	table, limits := observation.Table, observation.Table.Service.Limits()
	var remarks []advice.Remark
	if table.VectorIndex && proposed.Mode == analyzer.Provisioned {
		remarks = append(remarks, remark(advice.Fail, rejectsVectorIndex))
	}
	if reopens := table.LastWentOnDemand.Add(analyzer.Day); reopens.After(observation.At) &&
		table.Settings.Mode == analyzer.Provisioned && proposed.Mode == analyzer.OnDemand {
		if limits.OnDemandSwitchesPerDay == 1 {
			remarks = append(remarks, remark(advice.Fail, rejectsSwitch, human.Time(reopens)))
		} else {
			remarks = append(remarks, remark(advice.Warn, mayRejectSwitch, limits.OnDemandSwitchesPerDay))
		}
	}
	for _, part := range proposed.Parts() {
		for _, direction := range analyzer.Directions {
			r := rules{
				observation: observation, proposed: proposed, now: *proposed.Of(part),
				d: &analyzer.Flow{Part: part, Direction: direction},
			}
			if was := table.Settings.Of(part); was != nil {
				r.was = *was
			}
			// Replicas share their writes, so one fault in those is said once.
			if part.Replica == "" || direction == analyzer.Read {
				remarks = append(remarks, r.broken()...)
			}
			remarks = append(remarks, r.overQuota()...)
		}
	}
	return remarks
}

// rules are AWS's, for one dimension.
type rules struct {
	observation analyzer.Observation
	proposed    analyzer.Settings
	d           *analyzer.Flow
	was, now    analyzer.Throughput
}

func (r rules) broken() []advice.Remark {
	table, d := r.observation.Table, r.d
	was, now := r.was.Get(d.Direction), r.now.Get(d.Direction)
	provisioned := r.proposed.Mode == analyzer.Provisioned
	changed := r.proposed.Mode != table.Settings.Mode || !now.Equal(was)
	scaled, warm := !now.IsFixed(), r.now.Warm.Get(d.Direction)
	needsScaling := provisioned && d.Direction == analyzer.Write && len(r.proposed.Replicas) > 0 &&
		(changed || len(r.proposed.Replicas) > len(table.Settings.Replicas))

	failing, fails := now.FailingRun(r.observation.At)
	var broken advice.Remark
	switch {
	case warm > 0 && warm < r.was.Warm.Get(d.Direction) && d.Replica == "":
		broken = remark(advice.Fail, rejectsLowerWarm, d, r.was.Warm.Get(d.Direction), warm)
	case provisioned && r.now.OnDemandMax.Get(d.Direction) > 0:
		broken = remark(advice.Fail, rejectsMaximum, d)
	case needsScaling && now.Target == 0:
		broken = remark(advice.Fail, rejectsFixedGlobal, d)
	case !changed && (now.Min > 0 || !provisioned):
		return nil
	case !provisioned && now.Max > 0:
		broken = remark(advice.Fail, rejectsCapacity, d)
	case !provisioned:
		return nil
	case now.Min < 1:
		broken = remark(advice.Fail, rejectsNoCapacity, d)
	case now.Min > now.Max:
		broken = remark(advice.Fail, rejectsRange, d, now.Min, now.Max)
	case now.Target != 0 && (now.Target < lowestTargetSeen || now.Target > highestAcceptedTarget):
		broken = remark(advice.Fail, rejectsTarget, d, now.Target, lowestAcceptedTarget, highestAcceptedTarget)
	case scaled && slices.Contains(table.Service.Limits().RegionsWithoutScaling, table.RegionOf(d.Part)):
		broken = remark(advice.Fail, rejectsScaling, table.Service.Title(), table.RegionOf(d.Part))
	case fails:
		broken = remark(advice.Fail, rejectsAction, d,
			cmp.Or(failing.Action.Min, failing.Leaves.Min), cmp.Or(failing.Action.Max, failing.Leaves.Max))
	case now.Target != 0 && now.Target < lowestAcceptedTarget && now.Target != was.Target:
		broken = remark(advice.Warn, mayRejectTarget, d, now.Target, lowestAcceptedTarget)
	default:
		return nil
	}
	return []advice.Remark{broken}
}

func (r rules) overQuota() []advice.Remark {
	d, reported := r.d, r.observation.QuotasIn(r.d.Replica)
	// asked is the most that the settings call for outright, which a scaling maximum does not.
	asked := func(t analyzer.Throughput) int {
		capacity := t.Get(d.Direction)
		return max(capacity.Standing(), capacity.HighestMinimum(), t.Warm.Get(d.Direction),
			t.OnDemandMax.Get(d.Direction))
	}
	quota, whose := reported.Table.Get(d.Direction), "the table quota"
	assumed := quota == 0
	if assumed {
		quota = max(reported.OrDefault(r.observation.Table.Service).Table.Get(d.Direction), asked(r.was))
		whose = "the default table quota"
	}
	switch highest := r.now.Get(d.Direction).Max; {
	case asked(r.now) > max(quota, asked(r.was)) && r.observation.Table.Settings.Mode == "" && assumed:
		return []advice.Remark{remark(advice.Warn, mayRejectQuota, d, asked(r.now), quota)}
	case asked(r.now) > max(quota, asked(r.was)):
		return []advice.Remark{remark(advice.Fail, rejectsQuota, d, asked(r.now), whose, quota)}
	case highest > max(quota, r.was.Get(d.Direction).Max):
		return []advice.Remark{remark(advice.Warn, stopsAtQuota, d, highest, whose, quota)}
	default:
		return nil
	}
}
