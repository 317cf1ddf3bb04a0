package recommender

import (
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// Scenario is something that a capacity must survive. One list serves the search, the risks, a check, and
// the limits of on-demand mode. A scenario is a replay of the history, or a rate, or a rule of its own.
type Scenario struct {
	// Name identifies it in a report, and Title completes "it would not survive ...".
	Name, Title string
	applies     scope

	// Conditions are set if the history is replayed, and Budget is the share of it that may be refused.
	analyzer.Conditions
	Budget float64
	// lastWeeks replays only the last two, which speak for older ones that had no busier hour. Holding older spikes
	// to more than they were saved less, and harmed as much.
	lastWeeks bool

	// Rate is the highest that it brings, and At when that comes or came, if it has a date.
	Rate float64
	At   time.Time
	// minimum is what carries its arrival, in the hours that a filter accepts. It is nil if auto scaling can follow.
	minimum func(during func(hour time.Time) bool) float64

	// breaks is a rule of its own.
	breaks func(Trial) bool

	// Risk is the kind of finding if the current settings fail it, as far as endangers says. If it is empty,
	// settings that the record has proved may fail it and stay.
	Risk      advice.Kind
	endangers func(Trial) bool
	// Guess means that nothing shows it to have happened, so it puts no settings at risk.
	Guess bool
	// OptOut tells the owner how to do without it.
	OptOut string
}

// scope is what a scenario applies to.
type scope int

const (
	autoScaled scope = 1 << iota
	fixedSize
	// Ceilings are the quotas and the warm throughput.
	Ceilings
	// OnDemandMaximum is the owner's own cap.
	OnDemandMaximum

	anyCapacity = autoScaled | fixedSize
	everything  = anyCapacity | Ceilings | OnDemandMaximum
)

// The scenarios that other code asks for by name.
const (
	HistoryScenario   = "history"
	GrowthAhead       = "growth-ahead"
	AnnouncedScenario = "announced-peak"
)

// riseByHalf is what losing one of three cache nodes or zones, or a retry storm, adds.
const riseByHalf = 1.5

// scenariosOf lists a dimension's scenarios, those that explain most first.
func scenariosOf(p *Profile, d *Dimension) []Scenario {
	t, margin := p.Thresholds, p.marginFor(d)
	weak := analyzer.Behaviour{BurstSeconds: t.StressBurstSeconds, DelayMinutes: int(t.StressDelayMinutes)}
	slow := analyzer.Behaviour{BurstSeconds: analyzer.Documented.BurstSeconds, DelayMinutes: weak.DelayMinutes}
	// sudden is the minimum that carries a rate on burst credit until slow scaling has answered.
	sudden := func(rate float64) func(func(time.Time) bool) float64 {
		return func(func(time.Time) bool) float64 { return rate * analyzer.ColdStartShare(slow) }
	}
	var list []Scenario
	add := func(applies bool, s Scenario) {
		if applies {
			list = append(list, s)
		}
	}

	add(len(d.Current.Schedule) > 0, Scenario{
		Name: "scheduled-actions", Title: "a scheduled action that AWS fails, because it puts the minimum above the maximum",
		applies: anyCapacity, Risk: advice.KindScaling,
		breaks: func(t Trial) bool { _, fails := t.Capacity.FailingRun(p.At); return fails },
	})
	add(true, Scenario{
		Name: HistoryScenario, Title: "the traffic of the last " + human.Duration(d.Demand.Span()),
		applies: everything, Conditions: analyzer.AsRecorded, Rate: d.Demand.Peak(), At: d.Demand.PeakAt(),
		Risk: advice.KindThrottling, endangers: func(t Trial) bool { return p.harms(t.Dimension, t.Replay, true) },
	})
	horizon := p.At.Add(days(t.GrowthDays))
	add(len(d.Current.Schedule) > 0, Scenario{
		Name: "schedule-ends", Title: "its traffic once its scheduled actions have ended", applies: anyCapacity,
		Risk: advice.KindThrottling, breaks: func(t Trial) bool {
			settled := t.Capacity.Settled(p.At, horizon)
			return !settled.Equal(t.Capacity) &&
				p.harms(t.Dimension, analyzer.Run(analyzer.AsRecorded, MustLoad(d.beforeOccasion(p.At), settled))[0], false)
		},
	})

	// Next week's peaks are often higher, and AWS guarantees neither the delay nor the credit.
	more := func(factor float64) string {
		if margin > 1 {
			return human.Percent(factor*margin-1) + " more traffic (the metrics may hide some)"
		}
		return human.Percent(factor-1) + " more traffic"
	}
	add(true, Scenario{
		Name: "harder-week", Title: more(t.WithHeadroom(1)) + ", with slow scaling and less burst credit",
		applies: autoScaled, Conditions: analyzer.Conditions{Behaviour: weak, Scale: t.WithHeadroom(margin)},
		lastWeeks: !d.olderWasBusier, Budget: budgetOf(p.Posture, d.Demand.Span()),
	})
	// Fixed capacity never answers growth or a rise, and so meets both at once.
	grown := max(t.WithHeadroom(1), d.Trend.Growth(t.GrowthDays))
	add(true, Scenario{
		Name: "rise-without-scaling", Title: more(grown) + " and a sudden 50% rise on top, with no auto scaling",
		applies: fixedSize, Conditions: analyzer.Conditions{Behaviour: weak, Scale: grown * margin * riseByHalf},
	})

	// After an outage, capacity is at its minimum when the traffic returns.
	usual, growth := d.usual, margin*d.Trend.StraightGrowth(t.GrowthDays)
	add(len(usual) > 0, Scenario{
		Name: "outage", Title: "traffic coming back at once after an outage", applies: autoScaled,
		minimum: func(during func(time.Time) bool) float64 { return lullShare * growth * usual.busiestHour(during) },
	})
	add(len(usual) > 0, Scenario{
		Name: "room-to-scale", Title: "scaling up to 50% above a usual day's peak", applies: autoScaled,
		Rate: riseByHalf * growth * usual.busiestHour(nil),
	})

	lastWeek, weekly := d.Demand.Last(analyzer.Week), human.Percent(d.Trend.WeeklyGrowth()-1)
	grows := d.Trend.WeeklyGrowth() >= analyzer.NoticeableGrowth
	// Burst credit carries what lasts less than this.
	const sustained = 15 * time.Minute
	add(grows, Scenario{
		Name: "growth", Title: human.Phrase("%v more days of growth at %v a week", t.GrowthDays, weekly),
		applies: anyCapacity, Rate: lastWeek.Means(sustained).Peak() * d.Trend.StraightGrowth(t.GrowthDays), Risk: advice.KindTrend,
	})
	add(grows, Scenario{
		Name: GrowthAhead, Title: human.Phrase("%v more days of growth at %v a week", t.PrewarmDays, weekly),
		applies: Ceilings | OnDemandMaximum, Rate: lastWeek.Peak() * d.Trend.Growth(t.PrewarmDays),
		At: p.At.Add(days(t.PrewarmDays)),
	})

	peak := d.Announced
	add(peak.Rate > 0, Scenario{
		Name: AnnouncedScenario, Title: "the announced peak", applies: Ceilings | OnDemandMaximum, Rate: peak.Rate, At: peak.At,
	})
	add(peak.Rate > 0 && !peak.Scheduled, Scenario{
		Name: AnnouncedScenario, Title: human.Phrase("the announced peak of %v/s", peak.Rate), applies: anyCapacity,
		Rate: t.WithHeadroom(peak.Rate), minimum: sudden(t.WithHeadroom(peak.Rate)),
		Risk: advice.KindPeak, endangers: func(t Trial) bool { return !t.Capacity.Carries(peak.Rate) },
	})

	if together := p.failoverDemand(d); together.Known() {
		add(true, Scenario{
			Name: "failover", Title: human.Phrase("taking over another region's reads, up to %v/s", together.Peak()),
			applies: anyCapacity | OnDemandMaximum, Rate: together.Peak(), minimum: sudden(together.Peak()),
			Risk: advice.KindFailover, endangers: func(t Trial) bool { return failsOverBadly(t, together) },
			OptOut: "If reads never move between regions, tag the table tablefit:failover=false.",
		})
	}

	hidden := d.Hidden.Need()
	add(hidden > 0, Scenario{
		Name: "hidden-burst", applies: anyCapacity, Guess: true, Rate: hidden,
		Title:   human.Phrase("a burst of up to %v/s, which CloudWatch's totals for %v may hide", d.Hidden.Rate, human.Date(d.Hidden.At)),
		minimum: func(func(time.Time) bool) float64 { return hidden },
	})
	// A month's export does not show how the traffic that it opens with arrived, or whether it is monthly.
	opening := d.Demand.Between(d.Demand.Start, d.Left).Peak()
	add(opening > 0 && d.Hours.Span() < analyzer.HistorySpan, Scenario{
		Name: "opening-traffic", Title: "a sudden return of the traffic that the history opens with", applies: anyCapacity,
		Guess: true, Rate: opening, minimum: sudden(opening),
	})
	add(p.Posture == advice.Cautious, Scenario{
		Name: "cautious-target", Title: "the cautious posture's limit of 70% on the target", applies: autoScaled, Guess: true,
		breaks: func(t Trial) bool { return t.Capacity.Target > HighestTarget(advice.Cautious) },
	})
	return list
}

// lullShare is how much of a busy hour the minimum must be to carry its return. Four minutes pass
// before auto scaling answers and five are banked, so a steady rate needs 4/9.
const lullShare = 0.5

// marginFor multiplies demand by as much as the data may be hiding.
func (p *Profile) marginFor(d *Dimension) float64 {
	margin := 1.0
	if d.Metrics.Consumed.Step > time.Minute {
		margin += p.Thresholds.FiveMinuteHeadroomPercent / 100
	}
	if p.isMuch(d, d.Throttling.Events[advice.CauseCapacity]+d.Throttling.Events[advice.CauseIndex], hidesDemand) {
		// An event is counted as one unit, but may have been a larger request.
		margin = p.Thresholds.WithHeadroom(margin)
	}
	if p.ReplayIsOff(d) {
		margin *= 1 + min(d.Record.ReplayError, 1)
	}
	return margin
}

// failoverDemand is what a replica would be asked to read in each minute if it took over from the
// busiest other region. It has no values for writes, which every replica gets anyway.
func (p *Profile) failoverDemand(d *Dimension) (busiest analyzer.Series) {
	for _, other := range p.Dimensions {
		if p.NoFailover || other == d || other.Index != d.Index || !HasTraffic(other) ||
			d.Direction != analyzer.Read || other.Direction != analyzer.Read {
			continue
		}
		// A young replica may still have to take over all that the other has seen.
		together, added := d.Demand.Series, other.Demand.Series
		if added.Span() > together.Span() {
			together, added = added, together
		}
		together, added = together.Scaled(1), added.Between(together.Start, together.End())
		during := together.Since(added.Start).Values
		for minute, rate := range added.Values {
			during[minute] += rate
		}
		if together.Peak() > busiest.Peak() {
			busiest = together
		}
	}
	return busiest
}

// badFailoverShare is how much of the time a replica may be too slow to take over. A failover
// is rare itself, so one that is short for only the busiest hours is not yet at risk.
const badFailoverShare = 0.1

// failsOverBadly starts a failover in each minute, from where the replica's own traffic has taken its capacity.
func failsOverBadly(t Trial, together analyzer.Series) bool {
	standing, short := t.Capacity, 0
	capacity := t.Replay.Capacity().Between(together.Start, together.End())
	during := together.Since(capacity.Start).Values
	for minute, units := range capacity.Values {
		standing.Min, standing.Max = int(units), max(t.Capacity.Max, int(units))
		if !standing.Carries(during[minute]) {
			short++
		}
	}
	return float64(short) > badFailoverShare*float64(len(capacity.Values)) ||
		max(float64(t.Capacity.Max), capacity.Peak()) < together.Peak()
}

// Highest is the scenario that brings the highest rate to some dimensions, of those that apply to a limit.
func (all Dimensions) Highest(limit scope) (highest Scenario) {
	for _, d := range all {
		for _, s := range d.Scenarios {
			if s.applies&limit != 0 && s.Rate > highest.Rate {
				highest = s
			}
		}
	}
	return highest
}

// Scenario is the first of a name, or the zero value.
func (d *Dimension) Scenario(name string) Scenario {
	if at := slices.IndexFunc(d.Scenarios, func(s Scenario) bool { return s.Name == name }); at >= 0 {
		return d.Scenarios[at]
	}
	return Scenario{}
}
