package recommender

import (
	"fmt"

	"tablefit/analyzer"
)

// danger is a reason why the present provisioned settings have to change.
type danger struct {
	// clause completes a sentence, such as "the present settings refuse 7% of reads in replay".
	clause string
	// finding is absent when the throttling findings already say it.
	finding *Finding
}

// contradictable is the share of demand up to which CloudWatch's word that nothing was
// throttled outranks the replay's word that something would have been.
const contradictable = 0.001

// dangers lists, flow by flow, what the present settings refuse or are about to. Failing a
// stress is not enough: stress decides what we advise, and a working table is left alone.
func (s *subject) dangers(present trial) []danger {
	if !s.provisionedNow() {
		return nil
	}
	var dangers []danger
	for i, f := range s.flows {
		if d := s.dangerTo(f, present.replays[i]); d.clause != "" {
			dangers = append(dangers, d)
		}
	}
	return dangers
}

func (s *subject) dangerTo(f *flow, replay analyzer.Replay) danger {
	reported := func(kind Kind, clause string) danger {
		finding := f.finding(kind, Risk, capitalised(clause)+".", "")
		finding.Cause = CauseCapacity
		return danger{clause: clause, finding: &finding}
	}
	shortOfCapacity := f.throttling.events[CauseCapacity] >= s.ThrottleEvents
	if share := replay.Refused / replay.Demanded; replay.Refused > 0 && (share >= contradictable || !f.provenInUse()) {
		clause := fmt.Sprintf("the present settings refuse %s of %s in replay", Percent(share), f)
		if shortOfCapacity {
			return danger{clause: clause}
		}
		return reported(KindThrottling, clause)
	}
	if shortOfCapacity && s.sizingFor([]*flow{f}).presentFailure(f.present) != "" {
		return danger{clause: fmt.Sprintf("%s were throttled for want of capacity", f)}
	}

	reach := float64(max(reachOf(f.present), highestScheduledMin(f.present)))
	if growth := f.growth(s.GrowthDays); growth > 1 && f.last(analyzer.Week).Peak()*growth > reach {
		grown := analyzer.Conditions{Mechanics: analyzer.Ordinary, Scale: growth}
		if lane := mustLane(analyzer.NewTrack(f.last(analyzer.Week)), f.present); growth >= noticeableGrowth && !analyzer.Survives(grown, lane) {
			return reported(KindTrend, fmt.Sprintf("%s are growing %s a week and will outgrow the present %s units within %s days",
				f, Percent(f.weeklyGrowth()-1), Quantity(reach), Quantity(s.GrowthDays)))
		}
	}
	if f.earlier.rate > reach {
		return reported(KindPeak, fmt.Sprintf("%s stop at %s units, and a return of the peak of %s would need %s",
			f, Quantity(reach), day(f.earlier.at), Quantity(f.earlier.rate)))
	}
	if !f.announced.scheduled && !carriesArrival(f.present, f.announced.rate) {
		return reported(KindPeak, fmt.Sprintf("the present settings cannot take the announced %s/s of %s", Quantity(f.announced.rate), f))
	}
	return danger{}
}

// noticeableGrowth tells growth from the wobble of level traffic.
const noticeableGrowth = 1.05

// provenInUse reports whether the present settings stood for the whole window and CloudWatch
// saw no throttling under them.
func (f *flow) provenInUse() bool {
	return f.metrics.Throttles.Known() && f.throttling.total() == 0 && f.unchangedSince().Equal(f.consumed.Start)
}

// reachOf is the most that a capacity can become by itself.
func reachOf(capacity analyzer.Capacity) int {
	if capacity.Target == 0 || capacity.NoScaleOut {
		return capacity.Standing()
	}
	reach := capacity.Max
	for _, action := range capacity.Schedule {
		if action.Cron != "" {
			reach = max(reach, action.Max)
		}
	}
	return reach
}

// carriesArrival reports whether a capacity takes a rate that arrives all at once.
func carriesArrival(capacity analyzer.Capacity, rate float64) bool {
	return float64(reachOf(capacity)) >= rate && float64(capacity.Min) >= rate*coldStartShare(analyzer.Ordinary)
}
