package backtest

import (
	"math"

	"tablefit/analyzer"
	"tablefit/recommender"
)

// worthShare is the least saving for which a baseline leaves on-demand mode.
const worthShare = 0.10

// baseline finds what simple rules would advise. It shares nothing with tablefit's own search
// but the replay.
type baseline struct {
	prices recommender.Prices
	quota  int
}

// reading is the settings of a provisioned table that has only reads.
func reading(capacity analyzer.Capacity) analyzer.Settings {
	settings := onDemand.InMode(analyzer.Provisioned)
	settings.Read, settings.Write = capacity, analyzer.Fixed(1)
	return settings
}

// unitCost is what one provisioned unit costs, as a share of on-demand's cost for some demand.
func (b baseline) unitCost(demand analyzer.Series) float64 {
	return b.prices.UnitHour.Read / (demand.Mean() * 3600 * b.prices.RequestUnit.Read)
}

func (b baseline) usual(analyzer.Series) analyzer.Settings {
	return reading(analyzer.Capacity{Min: 1, Max: b.quota, Target: 70})
}

// fit is the cheapest setting that refuses none of a window.
func (b baseline) fit(window analyzer.Series) analyzer.Settings {
	settings, _ := b.cheapest(window, window)
	return settings
}

// hindsight is the least that a week could have cost with nothing refused, as a share of on-demand's
// cost. The replay starts a day early, so that no setting is handed a fresh start.
func (b baseline) hindsight(trace, week analyzer.Series) float64 {
	_, cost := b.cheapest(trace.Between(week.Start.Add(-analyzer.Day), week.End()), week)
	return cost
}

// cheapest tries unscheduled auto scaling at every target in steps of 5, and at minimums a tenth or
// 20 units apart, for one that refuses nothing of the judged end of what is played. It gives the
// settings, which may be on-demand, and their cost as a share of on-demand's.
func (b baseline) cheapest(played, judged analyzer.Series) (analyzer.Settings, float64) {
	demand, unitCost := analyzer.NewDemand(played), b.unitCost(judged)
	lead := len(played.Values) - len(judged.Values)
	best, bestCost, limit := onDemand, 1.0, 1-worthShare
	for target := 90.0; target >= 20; target -= 5 {
		for units := 1.0; units*unitCost < limit && int(units) <= b.quota; {
			capacity := analyzer.Capacity{Min: int(units), Max: b.quota, Target: target}
			load, _ := demand.Under(capacity) // Only a schedule can fail.
			running := analyzer.StartRunning(analyzer.Documented, load, 0)
			running.Play(load, lead)
			// Most settings fail early, so each is played a day at a time.
			cost, days := 0.0, int(judged.Span()/analyzer.Day)
			for day := 0; day < days && cost < limit; day++ {
				replay := running.Play(load, weekMinutes/7)
				if cost += replay.HourlyPeaks().Mean() * unitCost / float64(days); replay.Refused > 0 {
					cost = limit
				}
			}
			if cost < limit {
				best, bestCost, limit = reading(capacity), cost, cost
			}
			units = math.Ceil(max(units*1.1, units+20))
		}
	}
	return best, bestCost
}
