package explain

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/peak"
)

// findings gathers what the owner of a table should know.
type findings struct {
	*recommender.Profile
	list []advice.Finding
}

func (f *findings) add(more ...advice.Finding) {
	f.list = append(f.list, more...)
}

// ofTable adds one that is about no single dimension, and has no remedy.
func (f *findings) ofTable(kind advice.Kind, severity advice.Severity, format string, values ...any) {
	f.add(advice.Finding{Kind: kind, Severity: severity, Summary: human.Say(format, values...)})
}

// findingsFor lists them, most urgent first.
func findingsFor(observation *analyzer.Observation, d recommender.Decision, plan peak.Plan) []advice.Finding {
	f, cure := findings{Profile: d.Profile}, cureOf(d, plan)
	f.add(plan.Limits...)
	f.throttling(cure)
	f.risks(d.Risks, cure)
	f.scaling(d.Now)
	f.add(plan.Steps...)
	f.suddenRises(plan.Settings.Mode)
	f.waste(d.Now)
	f.schedule(plan.Settings, observation.AssumedZone)
	f.class(d.Now, plan.Judgement)
	f.modeSwitch(plan.Settings)
	f.headroom(d)
	f.history()
	f.data(observation.Notes)
	return byUrgency(f.list)
}

// findingsWithoutAdvice are for a table that cannot be advised on, whose throttling is a risk all the same.
func findingsWithoutAdvice(p *recommender.Profile) []advice.Finding {
	f := findings{Profile: p}
	f.throttling(cureUnknown)
	f.suddenRises(p.Current.Mode)
	return byUrgency(f.list)
}

// byUrgency sorts by severity and otherwise keeps the order, which puts a quota ahead of the
// step that depends on it.
func byUrgency(findings []advice.Finding) []advice.Finding {
	order := []advice.Severity{advice.Risk, advice.Notice, advice.Info}
	findings = append([]advice.Finding{}, findings...)
	slices.SortStableFunc(findings, func(a, b advice.Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	return findings
}

// risks leaves recorded throttling to the findings on that.
func (f *findings) risks(risks []recommender.Risk, cure cure) {
	for _, r := range risks {
		if !r.Throttled {
			remedy := strings.TrimSpace(cure.sentence() + " " + r.Scenario.OptOut)
			f.add(r.Finding(cmp.Or(r.Scenario.Risk, advice.KindHeadroom), advice.Risk, sayRisk(r), remedy).CausedBy(advice.CauseCapacity))
		}
	}
}

func (f *findings) schedule(advised analyzer.Settings, assumedZone string) {
	isNew := func(d *recommender.Dimension) bool {
		return d.In(&advised).Recurs() && d.Awaited == nil && !d.In(&advised).Equal(d.Current)
	}
	const inUTC = "The schedule is in UTC, and allows for traffic that comes an hour early or late, as it does when the " +
		"clocks change. Set a time zone to have it follow them."
	switch {
	case !f.Dimensions.Any(isNew):
	case f.Zone != nil:
		f.ofTable(advice.KindSchedule, advice.Notice,
			"The schedule follows the clocks of %v. Move it if the traffic behind it moves.", f.Zone)
	case assumedZone != "":
		f.ofTable(advice.KindSchedule, advice.Notice,
			inUTC+" The file's times have no zone and were read as %v; if that is wrong, so is the schedule.", assumedZone)
	default:
		f.ofTable(advice.KindSchedule, advice.Notice, inUTC)
	}
}

func (f *findings) class(current, advised recommender.Judgement) {
	if before, after := current.Bill(recommender.Observed).Storage, advised.Bill(recommender.Observed).Storage; before != after {
		f.ofTable(advice.KindTableClass, advice.Info, "Storage goes from %v to %v a month. The class can change twice in "+
			"30 days, and Standard-IA capacity cannot be reserved.", human.Dollars(before), human.Dollars(after))
	}
}

func (f *findings) modeSwitch(advised analyzer.Settings) {
	if advised.Mode == f.Current.Mode {
		return
	}
	reopens, perDay, service := switchReopens(f.Profile), f.Limits.OnDemandSwitchesPerDay, f.Table.Service.Title()
	switch toOnDemand := advised.Mode == analyzer.OnDemand; {
	case reopens.IsZero():
	case perDay == 1 && toOnDemand:
		f.ofTable(advice.KindModeSwitch, advice.Notice, "%v allows one switch to on-demand in 24 hours, so this one "+
			"must wait %v, until %v.", service, human.Duration(reopens.Sub(f.At)), human.Time(reopens))
	case perDay == 1:
		f.ofTable(advice.KindModeSwitch, advice.Notice, "The table could not go back to on-demand before %v.", human.Time(reopens))
	case toOnDemand:
		f.ofTable(advice.KindModeSwitch, advice.Info, "The table went on-demand within the last 24 hours, and %v "+
			"allows %v such switches in that time.", service, perDay)
	}
	serves := func(d *recommender.Dimension) int {
		return max(d.ServesAtOnce(analyzer.OnDemand), advised.Of(d.Part).Warm.Get(d.Direction))
	}
	for pair := range f.Dimensions.ByPart() {
		if part := pair[0].Part; part.Replica == "" && advised.Mode == analyzer.OnDemand {
			f.add(advice.Finding{
				Kind: advice.KindModeSwitch, Severity: advice.Info, Part: part,
				Summary: human.Say("On-demand, %v will serve %v reads/s and %v writes/s at once.", part, serves(pair[0]), serves(pair[1])),
			})
		}
	}
}

// headroom tells the owner of a working table that it has less margin than we would give it.
func (f *findings) headroom(d recommender.Decision) {
	weak := d.Sized.Weakness
	if d.Choice.Motive != "" || weak == nil || len(d.Risks) > 0 {
		return
	}
	if ranked := d.Ranked(); len(ranked) > 0 {
		way := "On-demand mode"
		if ranked[0].Settings.Mode == analyzer.Provisioned {
			way = "Provisioned capacity with that margin"
		}
		f.add(advice.Finding{
			Kind: advice.KindHeadroom, Severity: advice.Info,
			Summary: human.Say("The current settings work, but %v would not survive %v.", weak.Dimension, weak.Scenario.Title),
			Remedy:  human.Say("%v would cost %v a month.", way, human.Dollars(ranked[0].Bill(recommender.Every).Throughput)),
		})
	}
}

// history points out what the window alone does not show.
func (f *findings) history() {
	for _, d := range f.Dimensions {
		window := d.Demand.Since(d.Metrics.Consumed.Start)
		note := func(kind advice.Kind, format string, values ...any) {
			f.add(d.Finding(kind, advice.Info, human.Say(format, values...), ""))
		}
		if d.FirstLoad.Known() {
			note(advice.KindData, "%v reached %v/s until %v. That looks like the first load of data, so the advice ignores it.",
				d, d.FirstLoad.Peak(), human.Time(d.FirstLoad.End()))
		}
		if peakedBeforeWindow(d) && !f.ByHour {
			note(advice.KindPeak, "%v reached %v/s on %v, against %v/s in the last %v. The advice allows for that to come again.",
				d, d.Demand.Peak(), human.Date(d.Demand.PeakAt()), window.Peak(), human.Duration(window.Span()))
		}
		if f.MattersToBill(d, math.Abs(d.PricedMean-window.Mean())) {
			note(advice.KindTrend, "The cost of %v assumes a mean of %v/s, as in the last %v.",
				d, d.PricedMean, human.Duration(d.Demand.End().Sub(d.PricedFrom)))
		}
	}
}

// data says where the data is weaker than usual, and what was done about it.
func (f *findings) data(notes []string) {
	for _, d := range f.Dimensions {
		if !d.Observed {
			f.add(d.Finding(advice.KindData, advice.Info,
				human.Say("There is no data for %v. Their capacity is left alone, and on-demand costs leave them out.", d),
				"Add that metric, or a column of zeros if there are none, and run again."))
		}
		if f.ReplayIsOff(d) {
			f.add(d.Finding(advice.KindData, advice.Info,
				human.Say("For %v, the replay of the current auto scaling is %v off the capacity that CloudWatch recorded, so advised "+
					"capacity gets that much more headroom.", d, human.Percent(d.Record.ReplayError)),
				"Check whether something else sets this table's capacity."))
		}
	}
	if step := f.Resolution(); step > time.Minute {
		f.add(advice.Finding{
			Kind: advice.KindData, Severity: advice.Info, Remedy: "One-minute data gives tighter advice.",
			Summary: human.Say("The data has a resolution of %v, which hides shorter spikes, so capacity gets more headroom.",
				human.Duration(step)),
		})
	}
	for _, fromSource := range notes {
		f.add(advice.Finding{Kind: advice.KindData, Severity: advice.Info, Summary: fromSource})
	}
	for _, at := range f.PastPeaks {
		f.ofTable(advice.KindData, advice.Info, "The peak announced for %v is past, and its traffic is left out.", human.Date(at))
	}
}
