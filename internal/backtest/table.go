package backtest

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// What a scan reads by default.
const (
	windowSpan   = 14 * analyzer.Day
	lookBackSpan = 63 * analyzer.Day
	dailySpan    = 455 * analyzer.Day
)

const weekMinutes = int(analyzer.Week / time.Minute)

var (
	// weakerService is fixed, and does not follow the thresholds that it is there to test.
	weakerService = analyzer.Behaviour{BurstSeconds: 150, DelayMinutes: 4}
	onDemand      = analyzer.Settings{Mode: analyzer.OnDemand, Regional: analyzer.Regional{Class: analyzer.Standard}}
)

// table lives through a trace, which it takes as its reads, and keeps what AWS would record of it.
// It is warm up to its quota, so on-demand it refuses nothing.
type table struct {
	demand    analyzer.Demand
	quota     int
	settings  analyzer.Settings
	modeSince time.Time
	// These are by the minute, and end at the present.
	served, throttles, provisioned analyzer.Series
	// weaker is the same table under a weaker service. Both are nil while it is on-demand.
	documented, weaker *analyzer.Running
}

// newTable has been on-demand for a window.
func newTable(demand analyzer.Demand, quota int) *table {
	empty := analyzer.Series{Start: demand.Start, Step: time.Minute}
	t := &table{
		demand: demand, quota: quota, settings: onDemand, modeSince: demand.Start,
		served: empty, throttles: empty, provisioned: empty,
	}
	t.record(analyzer.Replay{Minutes: int(windowSpan / time.Minute)})
	return t
}

func (t *table) now() time.Time { return t.served.End() }

// playWeek applies settings and plays the next week under them. On-demand, the replays are empty.
func (t *table) playWeek(settings analyzer.Settings) (documented, weaker analyzer.Replay, err error) {
	if settings.Mode != t.settings.Mode {
		t.modeSince, t.documented, t.weaker = t.now(), nil, nil
	}
	t.settings = settings.Clone()
	if settings.Mode == analyzer.OnDemand {
		t.record(analyzer.Replay{Minutes: weekMinutes})
		return documented, weaker, nil
	}
	load, err := t.demand.Under(settings.Read)
	if err != nil {
		return documented, weaker, err
	}
	if t.documented == nil {
		t.documented = analyzer.StartRunning(analyzer.Documented, load, len(t.served.Values))
		t.weaker = analyzer.StartRunning(weakerService, load, len(t.served.Values))
	}
	documented, weaker = t.documented.Play(load, weekMinutes), t.weaker.Play(load, weekMinutes)
	t.record(documented)

	// AWS shows where capacity stands, and the range that the last scheduled action left.
	lowest, highest, err := settings.Read.Bounds(documented.Start, t.now())
	read, last := &t.settings.Read, t.now().Add(-time.Minute)
	read.Min, read.Max, read.Units = int(lowest.At(last)), int(highest.At(last)), int(t.provisioned.At(last))
	read.Registered = !read.IsFixed()
	return documented, weaker, err
}

// record moves the present on by a replay. Each unit refused is one throttle event.
func (t *table) record(replay analyzer.Replay) {
	first := len(t.served.Values)
	t.served.Values = append(t.served.Values, t.demand.Values[first:][:replay.Minutes]...)
	t.throttles.Values = append(t.throttles.Values, make([]float64, replay.Minutes)...)
	t.provisioned.Values = append(t.provisioned.Values, replay.Capacity().Values...)
	for _, refusal := range replay.Refusals {
		t.served.Values[first+refusal.Minute] *= 1 - refusal.Share
		t.throttles.Values[first+refusal.Minute] = math.Ceil(refusal.Units) / 60
	}
}

// scan is what a scan would read now, given how long CloudWatch keeps each step.
func (t *table) scan() analyzer.Observation {
	now := t.now()
	window, history := now.Add(-windowSpan), now.Add(-analyzer.HistorySpan)
	consumption := func(served analyzer.Series) analyzer.Metrics {
		m := analyzer.Metrics{
			Consumed: served.Between(window, now),
			LookBack: served.Between(now.Add(-lookBackSpan), now).Means(time.Hour),
			Daily:    served.Between(now.Add(-dailySpan), now).Means(analyzer.Day),
		}
		if earlier := served.Between(history, window); earlier.Known() {
			m.Details = []analyzer.Series{earlier.Means(analyzer.DetailStep)}
		}
		return m
	}
	idle := analyzer.Series{Start: t.served.Start, Step: time.Minute, Values: make([]float64, len(t.served.Values))}
	read, write := consumption(t.served), consumption(idle)

	read.Throttles, write.Throttles = t.throttles.Between(history, window), idle.Between(history, now)
	read.Throttles.Values = slices.Concat(
		read.Throttles.Means(analyzer.DetailStep).Minutes().Values, t.throttles.Between(window, now).Values)
	hours := read.Throttles.Means(time.Hour)
	for i, rate := range hours.Values {
		if events := math.Round(rate * 3600); events > 0 {
			read.CausesIn(hours.Time(i), hours.Time(i+1)).Capacity = events
			read.Causes.Capacity += events
		}
	}

	capacity := t.provisioned.Between(history, now)
	read.Provisioned = analyzer.Series{Start: capacity.Start, Step: analyzer.DetailStep}
	write.Provisioned = read.Provisioned
	for minutes := range slices.Chunk(capacity.Values, int(analyzer.DetailStep/time.Minute)) {
		read.Provisioned.Values = append(read.Provisioned.Values, minutes[0])
		write.Provisioned.Values = append(write.Provisioned.Values, min(minutes[0], 1))
	}
	read.HighestProvisioned = int(t.provisioned.Between(now.Add(-lookBackSpan), now).Peak())

	described := analyzer.Table{
		TableID: analyzer.TableID{Service: analyzer.DynamoDB, Region: region, Name: "trace"},
		Created: t.demand.Start, Settings: t.settings.Clone(),
	}
	quota := analyzer.PerDirection[int]{Read: t.quota, Write: t.quota}
	described.Settings.Warm = quota
	if t.settings.Mode == analyzer.OnDemand {
		described.LastWentOnDemand = t.modeSince
	} else {
		read.ScalingChanged = t.modeSince
	}
	return analyzer.Observation{
		At: now, Table: described,
		Quotas:  analyzer.Quotas{Table: quota, Account: analyzer.PerDirection[int]{Read: 2 * t.quota, Write: 2 * t.quota}},
		Traffic: []analyzer.Traffic{{PerDirection: analyzer.PerDirection[analyzer.Metrics]{Read: read, Write: write}}},
	}
}
