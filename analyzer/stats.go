package analyzer

import (
	"math"
	"time"
)

// Stats summarise one part's traffic in one direction, in units per second.
type Stats struct {
	// Mean, P50, P90, P95, P99 and Peak are the consumed rate.
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	Peak float64 `json:"peak"`
	// PeakAt is when the peak was, and PeakToMean its ratio to the mean.
	PeakAt     time.Time `json:"peak_at,omitzero"`
	PeakToMean float64   `json:"peak_to_mean"`
	// IdleShare is the share of periods without any traffic, from 0 to 1.
	IdleShare float64 `json:"idle_share"`
	// Utilisation is consumed over provisioned capacity, from 0 to 1. It is absent on-demand.
	Utilisation *float64 `json:"utilisation,omitempty"`
	// WeeklyTrend is growth in a week: 0.1 is 10% up. It is absent on too little history.
	WeeklyTrend *float64 `json:"weekly_trend,omitempty"`
	// SteepestRise is the most that the rate climbed within 30 minutes, and SteepestRiseAt when it reached the top.
	SteepestRise   float64   `json:"steepest_rise"`
	SteepestRiseAt time.Time `json:"steepest_rise_at,omitzero"`
	// ThrottleEvents are as CloudWatch recorded in the window, and absent if they were not observed.
	ThrottleEvents *float64 `json:"throttle_events,omitempty"`
	// ResolutionSeconds is the period that each rate is the mean of. Shorter peaks are higher.
	ResolutionSeconds int `json:"resolution_seconds"`
}

// RiseWindow is how long on-demand capacity needs to follow a doubling.
const RiseWindow = 30 * time.Minute

// Summarise computes the statistics of m.Consumed, which must be known, over periods of at least a
// step. Utilisation is measured against the recorded capacity, or else against capacity if that is fixed.
func Summarise(m Metrics, capacity Capacity, step time.Duration) Stats {
	consumed := m.Consumed.Means(step)
	summary := summariseSums(m, capacity)
	summary.ResolutionSeconds = int(consumed.Step.Seconds())
	summary.Peak = consumed.Peak()
	values := rank(consumed.Values, summary.Peak)
	summary.P50, summary.P90 = values.percentile(50), values.percentile(90)
	summary.P95, summary.P99 = values.percentile(95), values.percentile(99)
	idlePeriods := 0
	for _, value := range consumed.Values {
		if value == 0 {
			idlePeriods++
		}
	}
	summary.IdleShare = float64(idlePeriods) / float64(len(consumed.Values))
	if summary.Peak > 0 {
		summary.PeakAt = consumed.PeakAt()
		summary.PeakToMean = summary.Peak / summary.Mean
		summary.SteepestRise, summary.SteepestRiseAt = steepestRise(consumed)
	}
	return summary
}

// summariseSums gives the figures that do not depend on the resolution.
func summariseSums(m Metrics, capacity Capacity) Stats {
	consumed := m.Consumed
	summary := Stats{Mean: consumed.Mean(), Utilisation: utilisation(m, capacity)}
	if trend := TrendOf(m.Hours()); trend.Known {
		summary.WeeklyTrend = new(trend.Weekly - 1)
	}
	if m.Throttles.Known() {
		summary.ThrottleEvents = new(math.Round(m.Throttles.Overlapping(consumed.Start, consumed.End()).Total()))
	}
	return summary
}

func steepestRise(s Series) (rise float64, at time.Time) {
	reach := max(1, int(RiseWindow/s.Step))
	top := 0
	for from := 0; from < len(s.Values); from += reach {
		// No rise starts under the lowest rate nearby, which spares most of the look back.
		to := min(from+reach, len(s.Values))
		lowest := lowestOf(s.Values[max(0, from-reach):to])
		for i := from; i < to; i++ {
			if s.Values[i]-lowest <= rise {
				continue
			}
			if own := s.Values[i] - lowestOf(s.Values[max(0, i-reach):i+1]); own > rise {
				rise, top = own, i
			}
		}
	}
	if rise == 0 {
		return 0, time.Time{}
	}
	return rise, s.Time(top)
}

func utilisation(m Metrics, capacity Capacity) *float64 {
	if capacity.Max == 0 {
		return nil
	}
	var consumed, provisioned float64
	recorded := m.Provisioned.Between(m.Consumed.Start, m.Consumed.End())
	for i, during := range m.Consumed.During(recorded) {
		if units := recorded.Values[i]; units > 0 {
			consumed += during.Total()
			provisioned += units * during.Span().Seconds()
		}
	}
	switch {
	case provisioned > 0:
		return new(consumed / provisioned)
	case capacity.IsFixed():
		return new(m.Consumed.Mean() / float64(capacity.Max))
	default:
		return nil
	}
}
