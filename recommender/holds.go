package recommender

import (
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender/record"
)

// Moves are kinds of change.
type Moves int

// The moves.
const (
	ToOnDemand Moves = 1 << iota
	ToProvisioned
	// Resize is new capacity for a table that stays provisioned.
	Resize
	ToOtherClass

	sizing    = ToProvisioned | Resize
	switching = ToOnDemand | ToProvisioned
	anyMove   = sizing | switching | ToOtherClass
)

// Hold is a reason not to cut, switch or resize. It never hides a risk.
type Hold struct {
	// Name identifies it in a report, and Why is a sentence or two.
	Name, Why string
	// Title heads it in a list of what is withheld. Without one, it keeps back no saving that could be made or priced.
	Title string
	// Until is when it lifts, or zero if it takes more than time.
	Until time.Time
	// Forbids are the moves that may not be made to save money. EvenAsCure are those that may cure a risk
	// only if nothing else does, or if the hold is Absolute not at all.
	Forbids, EvenAsCure Moves
	Absolute            bool
	// Confidence is the most that a verdict can have under it. Empty sets no limit.
	Confidence advice.Confidence
	// bar, if set, is the percentage of the cost from which a saving gets past it.
	bar func(Thresholds) float64
	// find gives Why and Until, or nothing if the hold does not apply.
	find func(*Profile) (why string, until time.Time)
}

// holds come in the order in which they are given as the reason. Each forbids only what its reason argues against.
var holds = []Hold{
	{Name: "vector-index", Forbids: sizing, EvenAsCure: sizing, Absolute: true, find: vectorIndex},
	{Name: "pinned", Title: "Pinned to a mode", Forbids: sizing, EvenAsCure: sizing, Absolute: true, find: pinnedTo(analyzer.OnDemand)},
	{
		Name: "pinned", Title: "Pinned to a mode", Forbids: ToOnDemand, EvenAsCure: ToOnDemand, Absolute: true,
		find: pinnedTo(analyzer.Provisioned),
	},
	{Name: "too-new", Title: "Too new to judge", Forbids: anyMove, EvenAsCure: sizing, Confidence: advice.Low, find: tooNew},
	{Name: "coarse-data", Title: "Data too coarse", Forbids: sizing, EvenAsCure: sizing, Confidence: advice.Low, find: tooCoarse},
	{
		Name: "script", Title: "A script sets the capacity", Forbids: sizing | switching, EvenAsCure: sizing,
		Confidence: advice.Low, find: setByScript,
	},
	{Name: "silence", Title: "Traffic has just stopped", Forbids: anyMove, EvenAsCure: sizing, Confidence: advice.Low, find: silence},
	{Name: "gap", Title: "A gap in the traffic", Forbids: ToOnDemand | ToOtherClass, Confidence: advice.Medium, find: gap},
	{
		Name: "throttled", Title: "Throttled, so usage understates demand", Forbids: sizing,
		Confidence: advice.Medium, find: throttled,
	},
	{
		Name: "tags-unread", Title: "Tags could not be read", Forbids: anyMove, EvenAsCure: switching,
		Confidence: advice.Medium, find: tagsUnread,
	},
	{
		Name: "owners-schedule", Title: "A schedule awaits its peak", Forbids: anyMove, EvenAsCure: switching,
		Confidence: advice.Medium, find: ownersSchedule,
	},
	{
		Name: "peak-under-way", Title: "A peak is under way", Forbids: anyMove, EvenAsCure: switching,
		Confidence: advice.Medium, find: peakUnderWay,
	},
	{Name: "just-changed", Title: "Just raised or switched", Forbids: anyMove, find: justChanged},
	{Name: "peak-ahead", Title: "An announced peak comes first", Forbids: anyMove, find: peakAhead},
	{Name: "season", Title: "A busy season is due", Forbids: sizing, find: comingSeason},
	{Name: "no-data", Forbids: switching, EvenAsCure: switching, Confidence: advice.Medium, find: missingData},
	{Name: "narrow-saving", Title: "Too narrow to leave on-demand", Forbids: ToProvisioned, bar: twiceOver, find: onDemandNow},
}

// savingWouldNotLast depends on the option, and so is in no profile.
var savingWouldNotLast = Hold{
	Name: "traffic-moving",
	Why:  "Other settings would have been cheaper so far, but would cost more at the level that traffic may have from now on.",
}

// Holds are those that apply to a table.
type Holds []Hold

func holdsOn(p *Profile) (found Holds) {
	for _, hold := range holds {
		if hold.Why, hold.Until = hold.find(p); hold.Why != "" {
			found = append(found, hold)
		}
	}
	return found
}

// Find is nil if nothing matches.
func (all Holds) Find(matches func(Hold) bool) *Hold {
	if at := slices.IndexFunc(all, matches); at >= 0 {
		return &all[at]
	}
	return nil
}

// Forbidding is the first hold on any saving, however large, by one of some moves, or nil.
func (all Holds) Forbidding(moves Moves) *Hold {
	return all.Find(func(h Hold) bool { return h.Forbids&moves != 0 && h.bar == nil })
}

// ThresholdsFor are those that a saving by some moves has to clear.
func (p *Profile) ThresholdsFor(moves Moves) Thresholds {
	t := p.Thresholds
	if hold := p.Holds.Find(func(h Hold) bool { return h.Forbids&moves != 0 && h.bar != nil }); hold != nil {
		t.MinSavingPercent = hold.bar(t)
	}
	return t
}

func when(applies bool, why string) (string, time.Time) {
	if applies {
		return why, time.Time{}
	}
	return "", time.Time{}
}

func vectorIndex(p *Profile) (string, time.Time) {
	return when(p.Table.VectorIndex, "A table with a vector index has to be on-demand.")
}

func pinnedTo(mode analyzer.Mode) func(*Profile) (string, time.Time) {
	return func(p *Profile) (string, time.Time) {
		return when(p.PinnedMode == mode, "The table is pinned to "+string(mode)+".")
	}
}

func tooNew(p *Profile) (why string, until time.Time) {
	if needed := p.Thresholds.MinHistoryDays; p.HistoryIsThin() {
		return human.Say("The history covers only %v, and advice to save money needs %v days.", human.Duration(p.Seen()), needed),
			p.At.Add(days(needed) - p.Seen())
	}
	return "", until
}

func tooCoarse(p *Profile) (string, time.Time) {
	return when(p.Resolution() > time.Hour,
		"Totals over "+human.Duration(p.Resolution())+" hide the peaks that capacity has to carry, so no saving is advised.")
}

func setByScript(p *Profile) (why string, until time.Time) {
	if d := p.Dimensions.Find(func(d *Dimension) bool { return d.Record.Control == record.Script }); d != nil {
		return human.Say("Something other than auto scaling sets the capacity for %v, and would undo new settings.", d), until
	}
	return "", until
}

// silence is a stop in traffic that is longer than any before it. Nobody can tell yet whether the traffic is gone.
func silence(p *Profile) (why string, until time.Time) {
	for _, d := range p.Dimensions {
		last, _ := lastSilence(d.Hours)
		if until = last.Start.Add(days(p.Thresholds.MinHistoryDays)); d.Silent() && p.isMissed(d, last) && until.After(p.At) {
			return human.Say("%v stopped %v ago, for longer than ever before, and may come back.", d, human.Duration(last.Span())), until
		}
	}
	return "", time.Time{}
}

// gap is a long silence that is over. It may be a hole in the data, and next month will not have it.
func gap(p *Profile) (why string, until time.Time) {
	for _, d := range p.Dimensions {
		if last, other := lastSilence(d.Hours); !d.Silent() && last.Span() >= max(analyzer.Day, 2*other) && p.isMissed(d, last) {
			return human.Say("There were no %v for %v, until %v. That makes on-demand look cheaper than it is.",
				d, human.Duration(last.Span()), human.Date(last.End())), last.End().Add(analyzer.Week)
		}
	}
	return "", until
}

func (p *Profile) isMissed(d *Dimension, silence analyzer.Series) bool {
	return p.MattersToBill(d, d.Hours.Between(silence.Start.Add(-analyzer.Week), silence.Start).Mean())
}

// lastSilence is the one that still lasts, or else the longest that ended in the last week. It comes with
// the length of the longest other one between traffic.
func lastSilence(hours analyzer.Series) (last analyzer.Series, longestOther time.Duration) {
	from := -1
	for i, rate := range slices.Concat(hours.Values, []float64{1}) {
		if rate == 0 {
			continue
		}
		if from >= 0 && i > from {
			quiet := hours.Between(hours.Time(from), hours.Time(i))
			if i == len(hours.Values) || hours.End().Sub(quiet.End()) < analyzer.Week && quiet.Span() > last.Span() {
				last, quiet = quiet, last
			}
			longestOther = max(longestOther, quiet.Span())
		}
		from = i + 1
	}
	return last, longestOther
}

// throttled holds only what was sized on consumption. On-demand mode needs no sizing, and a blip hides little.
func throttled(p *Profile) (why string, until time.Time) {
	for _, d := range p.Dimensions {
		if t := d.Throttling; p.isMuch(d, t.Total(), hidesDemand) {
			return human.Say("%v were throttled. CloudWatch counts only the units served, so the true demand is not known, "+
				"and no lower capacity is advised yet.", d), t.Periods[len(t.Periods)-1].To.Add(d.Metrics.Consumed.Span())
		}
	}
	return "", until
}

func tagsUnread(p *Profile) (string, time.Time) {
	return when(p.Table.TagsUnknown,
		"The table's tags could not be read. They may pin its mode or announce a peak, so no saving is advised.")
}

// ownersSchedule covers the whole table: an owner who scheduled only the reads of a sale may be
// counting on the writes as they are.
func ownersSchedule(p *Profile) (why string, until time.Time) {
	d := p.Dimensions.Find(func(d *Dimension) bool { return d.Awaited != nil })
	if d == nil {
		return "", until
	}
	runs := analyzer.Capacity{Schedule: d.Awaited}.Runs(p.At, p.At)
	if !d.Current.Recurs() {
		until = runs[len(runs)-1].At
	}
	return human.Say("The schedule for %v prepares for traffic that is still to come, next on %v. It is kept, and no "+
		"saving is advised.", d, human.Date(runs[0].At)), until
}

func peakUnderWay(p *Profile) (why string, until time.Time) {
	if d := p.Dimensions.Find(func(d *Dimension) bool { return d.Announced.UnderWay }); d != nil && p.IsProvisioned() {
		return "The table is set up for a peak that is not over yet, so no saving is advised.", d.Announced.At.Add(p.PeakLength())
	}
	return "", until
}

// justChanged leaves what the owner has just prepared, since it may be for traffic that is still to come.
func justChanged(p *Profile) (why string, until time.Time) {
	const perhaps = ", perhaps for traffic that is still to come. No saving is advised until %v."
	wait := days(p.Thresholds.MinHistoryDays)
	if at := p.Table.LastWentOnDemand; !p.IsProvisioned() && p.At.Sub(at) < wait {
		return human.Say("The table went on-demand on %v"+perhaps, human.Date(at), human.Date(at.Add(wait))), at.Add(wait)
	}
	for _, d := range p.Dimensions {
		// The record dates a raise only to the hour.
		if at := d.Record.RaisedAt; p.At.Sub(at) < wait-time.Hour {
			return human.Say("Capacity for %v was raised around %v"+perhaps, d, human.Date(at), human.Date(at.Add(wait))), at.Add(wait)
		}
	}
	return "", until
}

// peakAhead keeps preparing for a peak apart from a cut.
func peakAhead(p *Profile) (why string, until time.Time) {
	if d := p.Dimensions.Find(func(d *Dimension) bool { return d.Announced.Near }); d != nil {
		return "An announced peak is near, so no saving is advised until it is over.", d.Announced.At.Add(p.PeakLength())
	}
	return when(p.UnreadyForPeak(), "No saving is advised until the table is ready for its announced peak.")
}

func missingData(p *Profile) (why string, until time.Time) {
	if d := p.Dimensions.Find(Unobserved); d != nil {
		return human.Say("There is no data for %v, so the mode stays as it is.", d), until
	}
	return "", until
}

func onDemandNow(p *Profile) (string, time.Time) {
	return when(!p.IsProvisioned(), human.Say("Leaving on-demand has to save %v, because a table that is barely better off "+
		"soon goes back.", human.Percent(twiceOver(p.Thresholds)/100)))
}

func twiceOver(t Thresholds) float64 {
	return t.MinSavingPercent * (2 - t.MinSavingPercent/100)
}

// Silent reports whether traffic has stopped, for longer than ever before.
func (d *Dimension) Silent() bool {
	last, longest := lastSilence(d.Hours)
	return last.Span() > longest && last.End().Equal(d.Hours.End())
}
