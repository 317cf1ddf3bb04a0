package recommender

import (
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender/record"
	"tablefit/recommender/throttling"
)

// Risk is a scenario that a dimension's current capacity fails, and so a reason why it has to change.
type Risk struct {
	Trial
	Scenario Scenario
	// Throttled means that CloudWatch recorded the harm, under these settings or earlier ones.
	Throttled bool
	// Unproved means that it is a risk only because the settings are too new to have a record.
	Unproved bool
}

// Shares of a week's demand.
const (
	// harmful is where refusals put settings at risk. With any refusal at all, half of a real fleet would be.
	harmful = 0.001
	// disproves is where recorded throttling is more than the settings were meant to risk.
	disproves = 0.00025
	// hidesDemand is where throttling makes consumption too low to size on.
	hidesDemand = harmful
)

// isMuch reports whether some throttle events are enough to matter, and over a share of the last week's demand.
func (p *Profile) isMuch(d *Dimension, events, share float64) bool {
	return events >= p.Thresholds.ThrottleEvents && events >= share*d.Demand.Last(analyzer.Week).Total()
}

// IsBlip reports whether some throttle events are too few to show that anything is wrong with the settings.
func (p *Profile) IsBlip(d *Dimension, events float64) bool {
	return !p.isMuch(d, events, disproves)
}

// ranShort reports whether a dimension was throttled for want of capacity since a moment, by more than a blip.
func (p *Profile) ranShort(d *Dimension, since time.Time) bool {
	return !p.IsBlip(d, d.Throttling.Since(since).Events[advice.CauseCapacity])
}

// ranShortEarlier is ranShort before the window, at times when the table had as much capacity as the settings give.
func (p *Profile) ranShortEarlier(t Trial) bool {
	periods := slices.Clone(t.Throttling.Earlier)
	if len(periods) == 0 {
		return false
	}
	replayed := t.Replay.HourlyPeaks()
	periods = slices.DeleteFunc(periods, func(period throttling.Period) bool {
		before := period.From.Add(-time.Hour)
		return period.From.Before(t.Left) || t.Metrics.Provisioned.At(before) < replayed.At(before)
	})
	return !p.IsBlip(t.Dimension, throttling.Of(periods).Events[advice.CauseCapacity])
}

func risksTo(current Judgement) []Risk {
	var risks []Risk
	for _, t := range current.Trials {
		if risk, found := current.riskTo(t); found {
			risks = append(risks, risk)
		}
	}
	return risks
}

// provedAfter has seen every weekday, with a day's slack for a weekly scan.
const provedAfter = 6 * analyzer.Day

// riskTo leaves a working table alone: only some scenarios put settings at risk once the record has proved them.
func (p *Profile) riskTo(t Trial) (Risk, bool) {
	risk := Risk{Trial: t, Throttled: p.ranShort(t.Dimension, t.Record.Since)}
	if t.Record.Control != record.Settings {
		// The settings say nothing about this capacity, so only the record can.
		risk.Scenario = t.Scenario(HistoryScenario)
		return risk, risk.Throttled
	}
	for _, s := range t.Scenarios {
		if s.Risk != "" && t.Fails(s) && (s.endangers == nil || s.endangers(t)) {
			risk.Scenario, risk.Throttled = s, s.Name == HistoryScenario && p.ranShort(t.Dimension, time.Time{})
			return risk, true
		}
	}
	disproved := risk.Throttled || p.ranShortEarlier(t)
	risk.Unproved = !disproved && t.Record.IsNew(&t.Flow, t.Replay, provedAfter)
	for _, s := range t.Scenarios {
		if !s.Guess && (disproved && t.Fails(s) || risk.Unproved && s.Risk == "" && t.failsWithoutHeadroom(s)) {
			risk.Scenario = s
			return risk, true
		}
	}
	return Risk{}, false
}

// failsWithoutHeadroom asks a fifth less, so that the drift of a few days does not turn on
// settings which passed when they were advised.
func (t Trial) failsWithoutHeadroom(s Scenario) bool {
	if s.IsReplayed() {
		s.Scale /= analyzer.StandsOut
		return t.Fails(s)
	}
	return t.Faces(s) && t.Reaches(s) < 1/analyzer.StandsOut
}

// harms reports whether a replay refuses a harmful share of some week, leaving out what the record shows
// served and a level that traffic has left. Unchanged means that it is a replay of the current settings.
func (p *Profile) harms(d *Dimension, replay analyzer.Replay, unchanged bool) bool {
	byWeek := map[int]float64{}
	for _, refusal := range d.Record.Unserved(&d.Flow, d.Demand.Series, replay, unchanged) {
		if at := d.Demand.Time(refusal.Minute); !at.Before(d.Left) {
			byWeek[int(d.Demand.End().Sub(at)/analyzer.Week)] += refusal.Units
		}
	}
	for weeksAgo, refused := range byWeek {
		end := d.Demand.End().Add(-time.Duration(weeksAgo) * analyzer.Week)
		if refused > harmful*d.Demand.Between(end.Add(-analyzer.Week), end).Total() {
			return true
		}
	}
	return false
}
