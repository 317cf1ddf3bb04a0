package payoff

import (
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/record"
)

// payoffGap is why hours since a change could not be counted.
type payoffGap int

const (
	noGap payoffGap = iota
	tooSoon
	capacityNotRecorded
	scheduleNotKept
	beforeNotReplayable
)

// leastRecorded is the share of hours that need a record of their capacity. The rest are left out.
const leastRecorded = 0.9

// realisedSince adds the whole clock hours that have not been counted yet to the saving so far.
func realisedSince(p *recommender.Profile, change AppliedChange, before analyzer.Settings, at time.Time) (*advice.Realised, payoffGap) {
	soFar := change.SoFar.Realised
	if change.ScheduleUnknown {
		return nil, scheduleNotKept
	}
	unpriced := func(d *recommender.Dimension) bool { return !d.IsPriced(before.ClassOf(d.Part)) }
	if p.CheckCapacity(before, "earlier") != nil || p.Dimensions.Any(unpriced) {
		return soFar, beforeNotReplayable
	}
	window, total := p.Window(), advice.Realised{}
	if soFar != nil {
		total = *soFar
	}
	from := analyzer.Latest(at, change.CountFrom, total.To, window.Start).Add(time.Hour - 1).Truncate(time.Hour)
	to := window.End.Truncate(time.Hour)
	span := to.Sub(from)
	switch {
	case soFar == nil && span < record.Shortest:
		return nil, tooSoon
	case span <= 0:
		return soFar, noGap
	}

	bills := []hourlyBill{hourlyBillOf(p.Judge(before)), hourlyBillOf(p.Judge(p.Current))}
	saved, hours, last := 0.0, 0, from
	for hour := from; hour.Before(to); hour = hour.Add(time.Hour) {
		if saving, recorded := savingIn(hour, bills[0], bills[1], change.Before); recorded {
			saved, hours, last = saved+saving-change.AlreadyPaid/advice.HoursPerMonth, hours+1, hour.Add(time.Hour)
		}
	}
	if float64(hours) < leastRecorded*span.Hours() {
		return soFar, capacityNotRecorded
	}
	if soFar == nil {
		total.From = from
	}
	total.To, total.Hours, total.USD = last, total.Hours+hours, human.Cents(total.USD+saved)
	total.MonthlyUSD = human.Cents(total.USD / float64(total.Hours) * advice.HoursPerMonth)
	return &total, noGap
}

// hourlyBill is what some settings cost hour by hour. Its lists follow the profile's dimensions.
type hourlyBill struct {
	recommender.Judgement
	// units are each hour's highest capacity in replay, and standing the dollars an hour for storage and scaling.
	units    []analyzer.Series
	standing []float64
}

func hourlyBillOf(j recommender.Judgement) hourlyBill {
	b := hourlyBill{Judgement: j}
	for i, d := range j.Dimensions {
		r := d.RatesIn(j.Settings)
		monthly := d.StorageGB * r.StorageGBMonth
		if j.Trials != nil {
			t := j.Trials[i]
			monthly += r.ProvisionedMonth(0, t.Capacity)
			if j.Config == analyzer.ConfigRecordsAlarms {
				monthly += j.Billed(t).Events * recommender.ConfigUSDPerEvent
			}
			b.units = append(b.units, t.Replay.HourlyPeaks())
		}
		b.standing = append(b.standing, monthly/advice.HoursPerMonth)
	}
	return b
}

// savingIn counts only the dimensions that were observed in the hour, that the earlier settings had, and whose
// price the change moves. For any other, the difference would be the replay's error and no saving.
func savingIn(hour time.Time, earlier, now hourlyBill, before analyzer.Settings) (usd float64, recorded bool) {
	for i, d := range now.Dimensions {
		unmoved := d.In(&earlier.Settings).Equal(d.Current) && earlier.Settings.ClassOf(d.Part) == now.Settings.ClassOf(d.Part)
		if unmoved || !d.Observed || before.Of(d.Part) == nil || hour.Before(d.Metrics.Consumed.Start) {
			continue
		}
		traffic := d.Metrics.Consumed.Between(hour, hour.Add(time.Hour)).Total()
		cost := func(b hourlyBill, units float64) float64 {
			if b.Trials == nil {
				return b.standing[i] + traffic*d.RatesIn(b.Settings).RequestUnit
			}
			return b.standing[i] + units*d.RatesIn(b.Settings).UnitHour
		}
		var replayed float64
		if earlier.Trials != nil {
			replayed = earlier.units[i].At(hour)
		}
		units := d.Metrics.Provisioned.Overlapping(hour, hour.Add(time.Hour)).Peak()
		if now.Trials != nil && units == 0 {
			if !d.Current.IsFixed() {
				return 0, false
			}
			units = float64(d.Current.Min)
		}
		usd += cost(earlier, replayed) - cost(now, units)
	}
	return usd, true
}

// sayPayoffGap is empty if every hour since the change was counted.
func sayPayoffGap(gap payoffGap, payoff advice.Payoff) string {
	realised, lead := payoff.Realised, "Cannot tell the saving: "
	if realised != nil {
		lead = "Nothing was counted after " + human.Time(realised.To) + ": "
	}
	switch {
	case gap == tooSoon && !payoff.AppliedAfter.IsZero():
		return lead + "the record does not show a whole day that is certain to follow the change."
	case gap == tooSoon:
		return lead + "less than a day has been recorded since the change."
	case gap == capacityNotRecorded:
		return lead + "too little of the provisioned capacity was recorded."
	case gap == scheduleNotKept:
		return lead + "the earlier settings had a schedule, which was not kept. " +
			"The way back holds its highest minimum all day."
	case gap == beforeNotReplayable:
		return lead + "the earlier settings cannot be replayed or priced."
	case !payoff.AppliedAfter.IsZero() || realised.From.Sub(payoff.AppliedAt) > datedWithin:
		return "The saving is counted from " + human.Time(realised.From) + ", as the record of the change " +
			"reaches no further back."
	case realised.To.Sub(realised.From)-time.Duration(realised.Hours)*time.Hour > datedWithin:
		return "The saving leaves out hours that no run saw."
	default:
		return ""
	}
}
