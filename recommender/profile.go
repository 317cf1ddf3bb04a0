package recommender

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender/record"
)

// Profile is what is known of a table before anything is decided: its history, the scenarios that it
// must survive, and the holds on it.
type Profile struct {
	Request
	Table analyzer.Table
	// At is when the table was observed.
	At      time.Time
	Current analyzer.Settings
	Config  analyzer.ConfigRecording
	Limits  analyzer.Limits
	// Dimensions holds each part's reads and then its writes, in the order of Current.Parts().
	Dimensions Dimensions
	Holds      Holds
	// PastPeaks are the dates of announced peaks that are over.
	PastPeaks []time.Time
	// ByHour means that the minutes were not read, because the table is too cheap to matter.
	ByHour bool
	habits habits
}

// NewProfile works out what is known of a table. An error rules out any advice; the profile
// then holds only the throttling of the parts that could be read.
func NewProfile(observation analyzer.Observation, request Request, book PriceBook) (*Profile, error) {
	table := observation.Table
	request.Posture = cmp.Or(request.Posture, advice.Balanced)
	p := &Profile{
		Request: request, Table: table, At: observation.At, Current: table.Settings.Clone(), Config: observation.Config,
		Limits: table.Service.Limits(), ByHour: observation.ByHour, habits: habits{},
	}
	coming := p.splitPeaks()
	unreadable := error(nil)
	for _, part := range table.Settings.Parts() {
		if err := observation.Readable(part); err != nil {
			unreadable = cmp.Or(unreadable, fmt.Errorf("could not observe %s: %w", part, err))
			continue
		}
		for _, direction := range analyzer.Directions {
			p.Dimensions = append(p.Dimensions, p.newDimension(&observation, part, direction))
		}
	}
	if table.Updating {
		return p, errors.New("AWS was still changing the table, so its settings may be half applied; " +
			"run again when it is active")
	}
	// All parts share one mode, so one that cannot be seen leaves the whole decision open.
	if err := cmp.Or(unreadable, p.CheckCapacity(p.Current, "current")); err != nil {
		return p, err
	}
	for _, d := range p.Dimensions {
		var err error
		if d.rates, err = RatesOf(table, d.Part, d.Direction, book); err != nil {
			return p, err
		}
		d.Awaited, d.Announced = awaitedActions(d, p.At), p.announcedPeakOf(d, coming)
	}
	for _, t := range p.Judge(p.Current).Trials {
		// The replay has not seen what was left out, so neither may the record that it is set against.
		flow, leftOut := t.Flow, p.leftOut()
		flow.Metrics.Consumed, flow.Metrics.Provisioned = t.Metrics.Consumed.Without(leftOut), t.Metrics.Provisioned.Without(leftOut)
		t.Record = record.Read(&flow, t.Replay, t.PricedFrom)
	}
	p.Holds = holdsOn(p)
	return p.InPosture(p.Posture), nil
}

// InPosture is a copy of the profile, with the scenarios of a posture.
func (p *Profile) InPosture(posture advice.Posture) *Profile {
	p = new(*p)
	p.Posture, p.Dimensions = posture, slices.Clone(p.Dimensions)
	for i, d := range p.Dimensions {
		p.Dimensions[i] = new(*d)
	}
	for _, d := range p.Dimensions {
		d.Scenarios = scenariosOf(p, d)
	}
	return p
}

// CheckCapacity reports provisioned settings that cannot be replayed. Which says whose they are.
func (p *Profile) CheckCapacity(settings analyzer.Settings, which string) error {
	if settings.Mode != analyzer.Provisioned {
		return nil
	}
	for _, d := range p.Dimensions {
		capacity := *d.In(&settings)
		if capacity.Min < 1 || capacity.Max < capacity.Min {
			return fmt.Errorf("the table is provisioned, but its capacity for %s is not known", d)
		}
		if _, err := d.Demand.Under(capacity); err != nil {
			return fmt.Errorf("cannot judge the %s settings for %s: %w", which, d, err)
		}
	}
	return nil
}

// IsProvisioned is about the current settings.
func (p *Profile) IsProvisioned() bool {
	return p.Current.Mode == analyzer.Provisioned
}

// Seen is the shortest history of any part: a new index leaves the table's mode as open
// as a new table would.
func (p *Profile) Seen() time.Duration {
	shortest := p.Dimensions[0].Demand.Span()
	for _, d := range p.Dimensions {
		shortest = min(shortest, d.Demand.Span())
	}
	return shortest
}

// HistoryIsThin means that too few days were seen to size capacity on.
func (p *Profile) HistoryIsThin() bool {
	return p.Seen() < days(p.Thresholds.MinHistoryDays)
}

func days(count float64) time.Duration {
	return time.Duration(count * float64(analyzer.Day))
}

// Resolution is the coarsest step of any part's window.
func (p *Profile) Resolution() time.Duration {
	coarsest := time.Minute
	for _, d := range p.Dimensions {
		coarsest = max(coarsest, d.Metrics.Consumed.Step)
	}
	return coarsest
}

// MattersToBill reports whether a rate costs as much as a saving would have to be, so that a
// trickle which starts or stops does not hold up the whole table.
func (p *Profile) MattersToBill(d *Dimension, rate float64) bool {
	total := 0.0
	for _, other := range p.Dimensions {
		total += other.RatesIn(p.Current).OnDemandMonth(other.PricedMean)
	}
	return p.Thresholds.WorthSaving(d.RatesIn(p.Current).OnDemandMonth(rate), total)
}

// ReplayIsOff reports whether the replay misjudges how a working policy scales the dimension.
func (p *Profile) ReplayIsOff(d *Dimension) bool {
	return d.Record.Control == record.Settings && d.Record.ReplayError*100 > p.Thresholds.ReplayErrorPercent
}

// offersSchedules is false for a multi-Region Keyspaces table, which may be scaled only through
// the Keyspaces API, and that has no scheduled actions.
func (p *Profile) offersSchedules(d *Dimension) bool {
	return p.offersScaling(d) && (p.Table.Service != analyzer.Keyspaces || len(p.Current.Replicas) == 0)
}

func (p *Profile) offersScaling(d *Dimension) bool {
	return !slices.Contains(p.Limits.RegionsWithoutScaling, p.Table.RegionOf(d.Part))
}

// Window is the part of the history that was read most finely.
func (p *Profile) Window() advice.Window {
	table := p.Dimensions[0]
	consumed := table.Metrics.Consumed
	window := advice.Window{Start: consumed.Start, End: consumed.End(), ResolutionSeconds: int(p.Resolution().Seconds())}
	if p.ByHour {
		window.ResolutionSeconds, window.MinutesSkipped = int(time.Hour.Seconds()), true
	}
	if table.Demand.Start.Before(window.Start) {
		window.HistoryStart = table.Demand.Start
	}
	if lookBack := table.Metrics.LookBack; lookBack.Known() && lookBack.Start.Before(window.Start) {
		window.LookBackStart = lookBack.Start
	}
	return window
}
