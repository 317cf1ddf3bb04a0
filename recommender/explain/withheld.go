package explain

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// addWithheld shows the price of caution: what a hold keeps back or what one past event does, whichever is more.
func addWithheld(r *advice.Recommendation, observation analyzer.Observation, d recommender.Decision, book recommender.PriceBook) {
	if free, hold := d.Withheld(); hold != nil {
		r.WithheldUSD = human.Cents(costsOf(d.Now, free.Judgement, d.OnDemand).Saving - r.Saving())
		r.Hold = &advice.Hold{Name: hold.Name, Title: hold.Title, Reason: hold.Why, Until: hold.Until}
	}
	first, last, found := loneEvent(d)
	if !found {
		return
	}
	request := d.Request
	request.Ignored = append(slices.Clip(request.Ignored), analyzer.Span{From: first, To: last.AddDate(0, 0, 1)})
	p, err := recommender.NewProfile(observation, request, book)
	if err != nil {
		return
	}
	// Both sides are priced without the event, so that only the settings differ.
	advised := p.Judge(d.Choice.Settings).Bill(recommender.Observed).Total()
	saving := advised - recommender.Decide(p).Choice.Bill(recommender.Observed).Total()
	if human.Cents(saving) <= r.WithheldUSD || !d.Thresholds.WorthSaving(saving, d.Choice.Bill(recommender.Observed).Throughput) {
		return
	}
	days, tag := human.Date(first), first.Format(time.DateOnly)
	if last.After(first) {
		days, tag = days+" to "+human.Date(last), tag+"/"+last.Format(time.DateOnly)
	}
	finding := advice.Finding{
		Kind: advice.KindPeak, Severity: advice.Notice,
		Summary: human.Say("Being ready for the traffic of %v to come again costs %v a month.", days, human.Dollars(saving)),
		Remedy:  "If it was a one-off, tag the table tablefit:ignore-traffic=" + tag + ".",
	}
	r.Findings = byUrgency(append(r.Findings, finding))
	r.WithheldUSD, r.Hold = human.Cents(saving), &advice.Hold{
		Name: "past-event", Title: "One past event", Reason: finding.Summary + " " + finding.Remedy,
		Until: last.Add(analyzer.HistorySpan + analyzer.Day),
	}
}

const (
	// eventFactor is how far an event stands above every other day, and longestEvent how long it may last.
	eventFactor  = 1.5
	longestEvent = 3
)

// loneEvent finds the days around the highest peak of the dearest dimension that has one, if nothing else that was
// seen comes near it. They are dates in the table's zone, as the tag takes them.
func loneEvent(decision recommender.Decision) (first, last time.Time, found bool) {
	dearest, zone := 0.0, cmp.Or(decision.Zone, time.UTC)
	for _, bound := range decision.Sized.Bounds {
		d, cost := bound.Dimension, decision.Sized.Bill(bound.Alone).Throughput
		peak := d.Demand.PeakAt().In(zone)
		midnight := func(days int) time.Time {
			return time.Date(peak.Year(), peak.Month(), peak.Day()+days, 0, 0, 0, 0, zone)
		}
		high := func(day int) bool {
			return eventFactor*d.Demand.Between(midnight(day), midnight(day+1)).Peak() > d.Demand.Peak()
		}
		from, to := 0, 1
		for to-from <= longestEvent && high(from-1) {
			from--
		}
		for to-from <= longestEvent && high(to) {
			to++
		}
		standsAlone := func(s analyzer.Series) bool {
			others := max(s.Between(s.Start, midnight(from)).Peak(), s.Since(midnight(to)).Peak())
			return s.Between(midnight(from), midnight(to)).Peak() > others*eventFactor
		}
		// The hours reach back far enough to show a monthly job's run before.
		earlier, own := d.Hours.Between(d.Hours.Start, d.Demand.Start), d.Hours.Between(midnight(from), midnight(to))
		usual := d.Hours.Between(d.Demand.Start, midnight(from)).Peak()
		recurs := earlier.Peak() > analyzer.StandsOut*usual && earlier.Peak()*eventFactor > own.Peak()
		if cost > dearest && to-from <= longestEvent && standsAlone(d.Demand.Series) && !recurs && midnight(to).Before(decision.At) {
			date := time.Date(peak.Year(), peak.Month(), peak.Day(), 0, 0, 0, 0, time.UTC)
			dearest, first, last, found = cost, date.AddDate(0, 0, from), date.AddDate(0, 0, to-1), true
		}
	}
	return first, last, found
}
