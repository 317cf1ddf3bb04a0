package demo

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"tablefit/analyzer"
)

// table is the recipe for one observation.
type table struct {
	service  analyzer.Service
	name     string
	tags     map[string]string
	settings analyzer.Settings
	// loads has an entry for each of settings.Parts(), in that order.
	loads []load
}

// load is the demand on one part.
type load struct {
	read, write shape
	gigabytes   float64
	// hotWrites is the rate of write throttles from one busy partition, if there is one.
	hotWrites shape
}

func (t table) observe(now time.Time) analyzer.Observation {
	observation := analyzer.Observation{At: now, Table: analyzer.Table{
		TableID: analyzer.TableID{
			Service: cmp.Or(t.service, analyzer.DynamoDB), Account: account, Region: region, Name: t.name,
		},
		Created: now.Add(-age), Tags: t.allTags(), Settings: t.settings,
	}}
	for i, part := range t.settings.Parts() {
		load := t.loads[i]
		traffic := analyzer.Traffic{Part: part, SizeBytes: int64(load.gigabytes * (1 << 30)), Insights: &analyzer.Insights{}}
		// Every replica applies every write, so they share their noise too.
		traffic.Write = history(load.write, fmt.Sprint(t.name, part.Index, analyzer.Write), now)
		traffic.Read = history(load.read, fmt.Sprint(t.name, part, analyzer.Read), now)
		if t.settings.Mode == analyzer.Provisioned {
			for _, direction := range analyzer.Directions {
				provision(traffic.At(direction), observation.Table.Settings.Of(part).At(direction))
			}
		}
		if load.hotWrites != nil {
			throttles := load.hotWrites.sample(t.name, traffic.Write.Throttles.Start, now, now, time.Minute)
			traffic.Write.Throttles, traffic.Write.Causes.Partition = throttles, countWhole(throttles, now.Add(-window))
			traffic.Insights = insightsOn(traffic.Write)
		}
		observation.Traffic = append(observation.Traffic, traffic)
	}
	return observation
}

func history(demand shape, name string, now time.Time) analyzer.Metrics {
	start, lastHour := now.Add(-window), now.Truncate(time.Hour)
	older := demand.sample(name, lastHour.Add(-lookBack), lastHour.Add(-window+time.Hour), now, analyzer.DetailStep)
	metrics := analyzer.Metrics{
		Consumed: demand.sample(name, start, now, now, time.Minute),
		LookBack: older.Means(time.Hour),
		Details:  []analyzer.Series{older.Between(lastHour.Add(-analyzer.HistorySpan), older.End())},
	}
	today := now.Truncate(analyzer.Day)
	metrics.Daily = demand.sample(name, today.Add(analyzer.Day-age), today, now, time.Hour).Means(analyzer.Day)
	recent := metrics.Consumed.Between(metrics.LookBack.End(), lastHour).Means(time.Hour)
	metrics.LookBack.Values = append(metrics.LookBack.Values, recent.Values...)
	metrics.Throttles = analyzer.Series{
		Start: metrics.Details[0].Start, Step: time.Hour, Values: make([]float64, analyzer.HistorySpan/time.Hour+1),
	}
	return metrics
}

// provision turns demand into what CloudWatch would have recorded under a capacity.
func provision(metrics *analyzer.Metrics, capacity *analyzer.Capacity) {
	details, start := metrics.Details[0], metrics.Consumed.Start
	demand := details.Minutes().Between(details.Start, start)
	demand.Values = append(demand.Values, metrics.Consumed.Values...)
	// Under fails only on a schedule, and the fleet has none.
	load, _ := analyzer.NewDemand(demand).Under(*capacity)
	// A real table never follows the advisor's model exactly, so this one is a minute slower.
	conditions := analyzer.AsRecorded
	conditions.DelayMinutes++
	replay := analyzer.Run(conditions, load)[0]

	metrics.Provisioned = replay.Capacity()
	metrics.HighestProvisioned = int(metrics.Provisioned.Peak())
	if !capacity.IsFixed() {
		capacity.Units = replay.Steps[len(replay.Steps)-1].Units
	}
	metrics.Throttles = demand.Scaled(0)
	for _, refusal := range replay.Refusals {
		minute := refusal.Minute
		refused := max(demand.Values[minute]-metrics.Provisioned.Values[minute], 0)
		demand.Values[minute] -= refused
		metrics.Throttles.Values[minute] = refused
	}
	metrics.Consumed = demand.Between(start, demand.End())
	copy(details.Values, demand.Means(details.Step).Values)
	for hour, rate := range metrics.LookBack.Values {
		metrics.LookBack.Values[hour] = min(rate, float64(capacity.Max))
	}
	copy(metrics.LookBack.Between(demand.Start, demand.End()).Values, demand.Means(time.Hour).Values)
	metrics.Causes.Capacity = countWhole(metrics.Throttles, start)
}

// countWhole rounds each period to whole events, as CloudWatch counts them, and gives the window's total.
func countWhole(throttles analyzer.Series, windowStart time.Time) float64 {
	seconds := throttles.Step.Seconds()
	for i, rate := range throttles.Values {
		throttles.Values[i] = math.Round(rate*seconds) / seconds
	}
	return math.Round(throttles.Between(windowStart, throttles.End()).Total())
}
