package recommender_test

import (
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender"
)

// unthrottled records that no request was refused.
func (s *scenario) unthrottled() *scenario {
	for i := range s.Traffic {
		for _, direction := range analyzer.Directions {
			metrics := s.Traffic[i].At(direction)
			metrics.Throttles = metrics.Consumed.Means(time.Hour).Scaled(0)
		}
	}
	return s
}

// byHour is the same table as a source has it before any minutes.
func (s *scenario) byHour() *scenario {
	hourly := *s
	hourly.ByHour, hourly.Traffic = true, slices.Clone(s.Traffic)
	for i := range hourly.Traffic {
		for _, direction := range analyzer.Directions {
			metrics := hourly.Traffic[i].At(direction)
			metrics.Consumed = metrics.Consumed.Means(time.Hour).Minutes().
				Between(metrics.Consumed.Start, metrics.Consumed.End())
			metrics.Details = nil
		}
	}
	return &hourly
}

func (s *scenario) needsMinutes() bool {
	return recommender.NeedsMinutes(s.byHour().Observation, s.request, pricebook.Builtin())
}

func TestTableKeptOnItsHoursIsNotTreatedAsCoarseData(t *testing.T) {
	advised := tableWith(flat(2).once(122, 300, 1), flat(0)).unthrottled().byHour().advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
	wantSaid(t, advised.Reason, "$0.66 a month", "hourly totals")
	if advised.Confidence != advice.High || len(advised.Findings)+len(advised.Evidence.Rejected) > 0 {
		t.Errorf("confidence %s, findings %v, options %v", advised.Confidence, advised.Findings, advised.Evidence.Rejected)
	}
	stats := advised.Stats.Read
	if stats.Peak != 4 || !stats.PeakAt.Equal(windowStart.Add(5*time.Hour)) || stats.ResolutionSeconds != 3600 ||
		!advised.Window.MinutesSkipped || advised.Summary.Charts[0].Resolution != time.Hour {
		t.Errorf("statistics %+v over %+v", stats, advised.Window)
	}
}

func TestOnlyATableTooCheapToMatterIsReadByTheHour(t *testing.T) {
	trickle := func() *scenario { return tableWith(flat(1), flat(0)).unthrottled() }
	throttledAt := func(minute int) *scenario {
		return trickle().edited(func(s *scenario) { s.reads().Throttles = flat(0).once(1, minute, 5).between(daysAgo(35), fortnight) })
	}
	for name, pair := range map[string][2]*scenario{
		// A read a second costs $0.3285 a month, so $5 buys 15.2.
		"its traffic": {tableWith(flat(15), flat(0)), tableWith(flat(15.3), flat(0))},
		// An RCU is $0.0949, and the one WCU $0.4745.
		"its capacity":       {trickle().fixed(47, 1), trickle().fixed(48, 1)},
		"its throttling":     {throttledAt(daysAgo(20)), throttledAt(daysAgo(2))},
		"a pin":              {trickle().pinnedTo(analyzer.OnDemand), trickle().pinnedTo(analyzer.Provisioned)},
		"a risk by the hour": {tableWith(anHourOf(1, 5), flat(0)).fixed(5, 1), tableWith(anHourOf(1, 9), flat(0)).fixed(5, 1)},
		"an announced peak": {
			trickle().announcing(peakOf(50, 0, today.AddDate(0, 0, -5))), trickle().announcing(peakOf(50, 0, today.AddDate(0, 0, 5))),
		},
	} {
		if within, past := pair[0].needsMinutes(), pair[1].needsMinutes(); within || !past {
			t.Errorf("%s: minutes are needed within the rule: %v, and past it: %v", name, within, past)
		}
	}
}
