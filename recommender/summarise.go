package recommender

import (
	"slices"
	"time"

	"tablefit/analyzer"
)

// usage is what a trial is billed for in each region, hour by hour.
func (s *subject) usage(t trial) []Usage {
	// A young index, or traffic at a new level, is taken at its mean for the hours before it,
	// since that is what the hours to come will hold.
	hours := s.flows[0].consumed.Peaks(time.Hour)
	var usages []Usage
	for i, f := range s.flows {
		if f.Index == "" && f.direction == analyzer.Read {
			usages = append(usages, Usage{
				Region: s.Table.RegionOf(f.Part), Mode: t.settings.Mode, Class: classIn(f.Replica, t.settings), Start: hours.Start,
				Units: analyzer.PerDirection[[]float32]{Read: make([]float32, len(hours.Values)), Write: make([]float32, len(hours.Values))},
			})
		}
		usage := &usages[len(usages)-1]
		if f.direction == analyzer.Read {
			usage.StorageGB += float64(s.Of(f.Part).SizeBytes) / bytesPerGB
		}
		into := usage.Units.Get(f.direction)
		if s.replicated(f) {
			usage.ReplicatedWrites = make([]float32, len(hours.Values))
			into = usage.ReplicatedWrites
		}
		var billed analyzer.Series
		if t.replays == nil {
			billed = f.consumed.Means(time.Hour)
		} else {
			billed = t.replays[i].HourlyPeaks()
		}
		billed = f.priced(billed)
		mean, lead := billed.Mean(), int(billed.Start.Sub(hours.Start)/time.Hour)
		for hour := range into {
			if own := hour - lead; own >= 0 && own < len(billed.Values) {
				into[hour] += float32(billed.Values[own])
			} else {
				into[hour] += float32(mean)
			}
		}
	}
	return usages
}

// chartPoints is the most steps in a chart: 14 days by the hour, with an hour's overhang.
const chartPoints = 14*24 + 1

var chartSteps = []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, analyzer.Day}

func (s *subject) charts(present, advised trial) []Chart {
	var charts []Chart
	for i, f := range s.flows {
		if !f.observed || f.demand.Peak() == 0 && sameCapacity(f.present, *f.in(&advised.settings)) {
			continue
		}
		step := chartSteps[len(chartSteps)-1]
		if at := slices.IndexFunc(chartSteps, func(step time.Duration) bool { return f.demand.Span()/step < chartPoints }); at >= 0 {
			step = chartSteps[at]
		}
		demand := f.demand.Peaks(step)
		chart := Chart{Part: f.Part, Direction: f.direction, Start: demand.Start, Step: step, Demand: compact(demand), Heat: heatOf(f.consumed)}
		if present.replays != nil {
			chart.Present = compact(present.replays[i].Capacity().Peaks(step))
			for _, minute := range present.replays[i].RefusedMinutes {
				chart.Refused = append(chart.Refused, int(f.demand.Time(minute).Sub(chart.Start)/step))
			}
			chart.Refused = slices.Clone(slices.Compact(chart.Refused))
		}
		if advised.replays != nil {
			chart.Advised = compact(advised.replays[i].Capacity().Peaks(step))
		}
		if throttles := f.metrics.Throttles; f.throttling.total() > 0 {
			for at := range demand.Values {
				if throttles.Between(demand.Time(at).Add(-throttles.Step+1), demand.Time(at+1)).Peak() > 0 {
					chart.Throttled = append(chart.Throttled, at)
				}
			}
		}
		charts = append(charts, chart)
	}
	return charts
}

func compact(series analyzer.Series) []float32 {
	values := make([]float32, len(series.Values))
	for i, value := range series.Values {
		values[i] = float32(value)
	}
	return values
}

func heatOf(consumed analyzer.Series) (heat [7][24]float32) {
	var hours [7][24]float32
	hourly := consumed.Means(time.Hour)
	for i, rate := range hourly.Values {
		at := hourly.Time(i).UTC()
		heat[at.Weekday()][at.Hour()] += float32(rate)
		hours[at.Weekday()][at.Hour()]++
	}
	for weekday := range heat {
		for hour, count := range hours[weekday] {
			if count == 0 {
				heat[weekday][hour] = -1
			} else {
				heat[weekday][hour] /= count
			}
		}
	}
	return heat
}
