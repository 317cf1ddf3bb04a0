package recommender_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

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

func TestMinutesAreNeededJustPastEachBound(t *testing.T) {
	burst := func(units float64) shape { return flat(0).once(units/60, 5000, 1) }
	scaled := analyzer.Capacity{Min: 5, Max: 50, Target: 70, Units: 5}
	capped := func(limit int) *scenario {
		s := tableWith(flat(2), flat(0))
		s.Table.Settings.OnDemandMax.Read = limit
		return s
	}
	stored := func(gigabytes int64) *scenario {
		s := tableWith(flat(1), flat(0))
		s.Traffic[0].SizeBytes = gigabytes << 30
		return s
	}
	for name, pair := range map[string][2]*scenario{
		// A read a second costs $0.3285 a month, so $5 buys 15.2.
		"the smallest saving": {tableWith(flat(15), flat(0)), tableWith(flat(15.3), flat(0))},
		// 80% of a new table's 4,000 writes a second is 192,000 in a minute.
		"warm throughput": {tableWith(flat(0), burst(191_000)), tableWith(flat(0), burst(193_000))},
		// An hour at 2 a second may be a minute at 120.
		"an on-demand maximum": {capped(120), capped(119)},
		// Infrequent access saves $0.15 a gigabyte, and adds 8 cents for these reads.
		"the class": {stored(33), stored(35)},
		// 5 units serve 300 in a minute, and bank 1,500.
		"burst credit": {tableWith(burst(1790), flat(0)).fixed(5, 1), tableWith(burst(1810), flat(0)).fixed(5, 1)},
		// The alarm of 5 units at 70% stands at 210 in a minute.
		"a scaling alarm": {
			tableWith(burst(200), flat(0)).provisioned(scaled, analyzer.Fixed(1)),
			tableWith(burst(220), flat(0)).provisioned(scaled, analyzer.Fixed(1)),
		},
		"an announced peak": {
			tableWith(flat(1), flat(0)).announcing(peakOf(50, 0, today.AddDate(0, 0, -5))),
			tableWith(flat(1), flat(0)).announcing(peakOf(50, 0, today.AddDate(0, 0, 5))),
		},
		// The week before 16 reads a second stopped costs $5.26 a month, though the fortnight costs $3.20.
		"a silence": {
			tableWith(flat(3.5).once(14, 7*dayMinutes-120, 7*dayMinutes).once(0, fortnight-120, 120), flat(0)),
			tableWith(flat(3.5).once(16, 7*dayMinutes-120, 7*dayMinutes).once(0, fortnight-120, 120), flat(0)),
		},
		// Two days at 20 a second are a step of $6.24 a month, though the fortnight costs $1.22.
		"a new level": {
			tableWith(flat(1).once(14, 12*dayMinutes, 2*dayMinutes), flat(0)),
			tableWith(flat(1).once(20, 12*dayMinutes, 2*dayMinutes), flat(0)),
		},
	} {
		if within, past := pair[0].unthrottled().needsMinutes(), pair[1].unthrottled().needsMinutes(); within || !past {
			t.Errorf("%s: minutes are needed within the bound: %v, and past it: %v", name, within, past)
		}
	}
}

func TestTableKeptOnItsHoursIsNotTreatedAsCoarseData(t *testing.T) {
	advised := tableWith(flat(2).once(122, 300, 1), flat(0)).unthrottled().byHour().advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
	wantSaid(t, advised.Reason, "$0.66 a month", "hourly sums")
	if advised.Confidence != advice.High || len(advised.Findings)+len(advised.Evidence.Rejected) > 0 {
		t.Errorf("confidence %s, findings %v, options %v", advised.Confidence, advised.Findings, advised.Evidence.Rejected)
	}
	stats := advised.Stats.Read
	if stats.Peak != 4 || !stats.PeakAt.Equal(windowStart.Add(5*time.Hour)) || stats.ResolutionSeconds != 3600 ||
		!advised.Window.MinutesSkipped || advised.Summary.Charts[0].Resolution != time.Hour {
		t.Errorf("statistics %+v over %+v", stats, advised.Window)
	}
}

func TestHoursThatProveNothingGiveNoAdvice(t *testing.T) {
	if advised := tableWith(flat(500), flat(0)).unthrottled().byHour().recommend(); advised.Verdict != advice.Unknown {
		t.Errorf("got %s: %s", advised.Verdict, advised.Reason)
	}
}

// randomTable lies near one or more of the proof's bounds, in a window that cuts its first and last hours.
func randomTable(random *rand.Rand) *scenario {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	oneIn := func(count int) bool { return random.IntN(count) == 0 }
	provisioned, lead := oneIn(3), random.IntN(60)
	level, burst := between(0.05, 12), between(50, 20_000)
	if provisioned {
		level, burst = between(0.001, 0.2), between(0.5, 60)
	}
	traffic := func(share float64) shape {
		s := []shape{flat(level * share), dailyCycle(level*share, level*share*0.8), flat(0)}[random.IntN(3)]
		switch random.IntN(8) {
		case 0:
			s = s.growing(between(1.05, 2))
		case 1:
			s = s.once(level*share*between(0.01, 8), random.IntN(fortnight), fortnight)
		case 2:
			s = s.once(0, fortnight-random.IntN(5*dayMinutes), fortnight)
		case 3:
			s = s.once(burst*share*between(0.1, 3), -dayMinutes-random.IntN(10*dayMinutes), 5)
		}
		for range random.IntN(3) {
			// Some bursts straddle the end of an hour, or the start of the window.
			at := []int{random.IntN(fortnight), 60*random.IntN(336) - 1, lead - 1}[random.IntN(3)]
			s = s.once(burst*share*between(0.2, 1), at, 1+random.IntN(2))
		}
		return s
	}
	s := tableWith(flat(0), flat(0))
	s.At = today.Add(time.Duration(lead) * time.Minute)
	if oneIn(5) {
		s.withIndex(flat(0), flat(0))
	}
	if oneIn(5) {
		s.withReplica(flat(0), flat(0))
	}
	for i := range s.Traffic {
		for direction, share := range []float64{1, 0.2} {
			rate, metrics := traffic(share), s.Traffic[i].At(analyzer.Directions[direction])
			before := rate.between(-fortnight, 0)
			metrics.Consumed, metrics.LookBack = rate.between(lead, fortnight+lead), before.Means(time.Hour)
			for _, peak := range analyzer.EarlierPeaks(*metrics) {
				metrics.Details = append(metrics.Details, before.Between(peak.DetailSpan()).Means(analyzer.DetailStep))
			}
		}
	}
	if reads := 1 + random.IntN(12); provisioned && oneIn(3) {
		s.provisioned(analyzer.Capacity{Min: reads, Max: 100, Target: 70}, analyzer.Fixed(1+random.IntN(3)))
	} else if provisioned {
		s.fixed(reads, 1+random.IntN(6))
	} else if oneIn(4) {
		s.Table.Settings.OnDemandMax.Read = int(between(100, 20_000))
	}
	if oneIn(4) {
		s.warm(int(between(500, 20_000)), int(between(200, 8000)))
	}
	if oneIn(6) {
		s.Quotas.Table = unitPair{Read: int(between(100, 10_000)), Write: int(between(100, 10_000))}
	}
	if oneIn(4) {
		s.Traffic[0].SizeBytes = int64(between(5, 80) * (1 << 30))
	}
	if oneIn(8) {
		s.request.PinnedMode = []analyzer.Mode{analyzer.OnDemand, analyzer.Provisioned}[random.IntN(2)]
	}
	if oneIn(6) {
		s.request.Thresholds.MinSavingUSD = between(0.5, 30)
	}
	s.Table.TagsUnknown = oneIn(12)
	return s.unthrottled()
}

// decided is all of the advice that has to be the same, with or without minutes.
func decided(r advice.Recommendation) advice.Recommendation {
	r.Summary.Charts = nil
	return advice.Recommendation{
		Verdict: r.Verdict, Motive: r.Motive, Confidence: r.Confidence, Recommended: r.Recommended,
		MonthlyUSD: r.MonthlyUSD, Summary: r.Summary,
		Findings: slices.DeleteFunc(r.Findings, func(f advice.Finding) bool { return f.Severity == advice.Info }),
	}
}

func TestSkippedMinutesNeverChangeTheAdvice(t *testing.T) {
	tables := 400
	if testing.Short() {
		tables = 120
	}
	skipped, atRisk := map[analyzer.Mode]int{}, 0
	for seed := range uint64(tables) {
		s := randomTable(rand.New(rand.NewPCG(seed, 15)))
		if s.needsMinutes() {
			if atRisk < 10 && s.recommend().AtRisk() {
				atRisk++
			}
			continue
		}
		skipped[s.Table.Settings.Mode]++
		full, hourly := s.recommend(), s.byHour().recommend()
		if diff := cmp.Diff(decided(full), decided(hourly), sameHours, cmpopts.EquateApprox(1e-6, 1e-9)); diff != "" {
			t.Errorf("seed %d: %s\n%s", seed, full.Reason, diff)
		}
	}
	if skipped[analyzer.OnDemand] < tables/5 || skipped[analyzer.Provisioned] < tables/20 || atRisk < 10 {
		t.Errorf("skipped %v of %d tables, and %d of the others were at risk", skipped, tables, atRisk)
	}
}

// sameHours compares hourly usage to the precision that it is kept in, far faster than by reflection.
var sameHours = cmp.Comparer(func(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return max(x-y, y-x) <= 1e-5*max(x, y) })
})
