package outline

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/describe"
)

// Considered lists the settings that the table should have, then the current ones if those are to change,
// then the other options that were rejected. Every cost includes storage.
func Considered(table advice.Recommendation) []advice.Option {
	costs, evidence := table.MonthlyUSD, table.Evidence
	if costs == nil || evidence == nil {
		return nil
	}
	current := advice.Option{Name: "Current settings", MonthlyUSD: costs.Current, Refused: evidence.CurrentRefused}
	if table.Current.Mode == analyzer.OnDemand {
		current.Name += " (on-demand)"
	}
	current.MonthlyUSD += costs.CurrentStorage
	others := slices.Clone(evidence.Rejected)
	for i, option := range others {
		others[i].MonthlyUSD += cmp.Or(option.StorageUSD, costs.CurrentStorage)
	}
	if i := slices.IndexFunc(others, func(o advice.Option) bool {
		return isCurrent(o, table.Current.Mode)
	}); i >= 0 {
		current.Why = others[i].Why
		others = slices.Delete(others, i, i+1)
	}
	if table.Verdict != advice.Change {
		current.Why = ""
		return append([]advice.Option{current}, others...)
	}
	// A change that answers a risk rejects the current settings for that same risk.
	if answersRisk := table.Rationale() != table.Reason; answersRisk || current.Why == "" {
		current.Why = "As explained above."
	}
	advised := advice.Option{Name: "Advised settings", Refused: evidence.RecommendedRefused}
	_, advised.MonthlyUSD = costs.Bill()
	return append([]advice.Option{advised, current}, others...)
}

// isCurrent goes by name, because different options can cost the same to the cent.
func isCurrent(option advice.Option, mode analyzer.Mode) bool {
	return option.Name == advice.CurrentOption ||
		mode == analyzer.OnDemand && option.Name == advice.OnDemandOption
}

// Options shows each considered option's cost beside its throttling.
func Options(table advice.Recommendation) Section {
	options := Considered(table)
	if len(options) == 0 {
		return Section{}
	}
	grid := Grid{Columns: []Column{words("Option"), figures("A month"), figures("Throttled"), words("Why not")}}
	for _, option := range options {
		grid.Rows = append(grid.Rows, []string{
			string(option.Name), human.Dollars(option.MonthlyUSD), share(option.Refused), option.Why,
		})
	}
	return Section{Title: "Options considered", Grid: grid, Notes: costNotes(*table.MonthlyUSD)}
}

func costNotes(costs advice.Costs) (notes []string) {
	if costs.CurrentStorage > 0 {
		notes = append(notes, "These costs include storage.")
	}
	if costs.AlreadyPaid != 0 {
		notes = append(notes, "These costs are before commitments and the free tier, which the saving allows for.")
	}
	if costs.Recorded > 0 {
		notes = append(notes, "With the capacity that CloudWatch recorded, the cost is "+
			human.Dollars(costs.Recorded+costs.CurrentStorage)+" a month.")
	}
	return notes
}

// traffic is the statistics in a row for each part's reads and writes.
func traffic(table advice.Recommendation) Section {
	peak := "Peak"
	if table.Window.MinutesSkipped {
		peak = "Busiest hour"
	}
	grid := Grid{Columns: []Column{
		words("Units per second"), figures("Mean"), figures("p50"), figures("p95"), figures("p99"), figures(peak),
		figures("Throttles"),
	}}
	for _, part := range append([]advice.PartStats{{Stats: table.Stats}}, table.Parts...) {
		for _, direction := range analyzer.Directions {
			if s := part.Stats.Get(direction); s != nil {
				row := []string{human.Sentence(describe.Traffic(part.Part, direction))}
				for _, rate := range []float64{s.Mean, s.P50, s.P95, s.P99, s.Peak} {
					row = append(row, human.Quantity(rate))
				}
				grid.Rows = append(grid.Rows, append(row, optional(s.ThrottleEvents, human.Quantity[float64])))
			}
		}
	}
	window := table.Window
	return Section{Grid: grid, Title: human.Say("Traffic from %v to %v, at a resolution of %v", human.Date(window.Start),
		human.Date(window.End), human.ExactDuration(time.Duration(window.ResolutionSeconds)*time.Second))}
}

// Evidence is what bound the advice, the statistics, and the data behind them.
func Evidence(table advice.Recommendation) []Section {
	var sections []Section
	if table.Evidence != nil {
		sections = append(sections, Section{Title: "Why it is not cheaper", Items: table.Evidence.Bounds})
	}
	sections = append(sections, statistics(analyzer.Part{}, table.Stats))
	for _, part := range table.Parts {
		sections = append(sections, statistics(part.Part, part.Stats))
	}
	return Filled(append(sections, basis(table))...)
}

func basis(table advice.Recommendation) Section {
	section, window := Section{Title: "Data"}, table.Window
	if !window.End.IsZero() {
		section.Items = append(section.Items, fmt.Sprintf("From %s to %s, at a resolution of %s.",
			human.WeekdayTime(window.Start), human.WeekdayTime(window.End),
			human.ExactDuration(time.Duration(window.ResolutionSeconds)*time.Second)))
	}
	if window.MinutesSkipped {
		section.Items = append(section.Items, "The table costs so little that only hourly totals were read. "+
			"A scan with --table reads every minute.")
	}
	if !window.LookBackStart.IsZero() {
		section.Items = append(section.Items, "Hourly history from "+human.WeekdayTime(window.LookBackStart)+".")
	}
	if table.Evidence != nil {
		for _, check := range table.Evidence.ReplayChecks {
			section.Items = append(section.Items, replayCheck(check))
		}
	}
	return section
}

type statistic struct {
	name  string
	value func(*analyzer.Stats) string
}

var (
	meanRow  = []statistic{{"Mean", func(s *analyzer.Stats) string { return human.Quantity(s.Mean) }}}
	peakRows = []statistic{
		{"Median", func(s *analyzer.Stats) string { return human.Quantity(s.P50) }},
		{"90th percentile", func(s *analyzer.Stats) string { return human.Quantity(s.P90) }},
		{"95th percentile", func(s *analyzer.Stats) string { return human.Quantity(s.P95) }},
		{"99th percentile", func(s *analyzer.Stats) string { return human.Quantity(s.P99) }},
		{"Peak", func(s *analyzer.Stats) string { return human.Quantity(s.Peak) }},
		{"Time of the peak, UTC", func(s *analyzer.Stats) string { return dateIfAny(s.PeakAt, shortTime) }},
		{"Peak to mean", func(s *analyzer.Stats) string { return human.Quantity(s.PeakToMean) + "×" }},
		{"Steepest 30-minute rise", func(s *analyzer.Stats) string { return human.Quantity(s.SteepestRise) }},
		{"Time idle", func(s *analyzer.Stats) string { return human.Percent(s.IdleShare) }},
	}
	// hourRows stand in for peakRows where only hours were read.
	hourRows = []statistic{
		{"Mean of the busiest hour", func(s *analyzer.Stats) string { return human.Quantity(s.Peak) }},
		{"Start of that hour, UTC", func(s *analyzer.Stats) string { return dateIfAny(s.PeakAt, shortTime) }},
	}
	otherRows = []statistic{
		{"Utilisation", func(s *analyzer.Stats) string { return optional(s.Utilisation, human.Percent) }},
		{"Trend in a week", func(s *analyzer.Stats) string { return optional(s.WeeklyTrend, trend) }},
		{"Throttle events recorded", func(s *analyzer.Stats) string {
			return optional(s.ThrottleEvents, human.Quantity[float64])
		}},
	}
)

func statistics(part analyzer.Part, stats analyzer.PerDirection[*analyzer.Stats]) Section {
	if stats.Read == nil && stats.Write == nil {
		return Section{}
	}
	grid := Grid{Columns: []Column{words("Units per second"), figures("Reads"), figures("Writes")}}
	heights := peakRows
	if cmp.Or(stats.Read, stats.Write).ResolutionSeconds == int(time.Hour.Seconds()) {
		heights = hourRows
	}
	for _, statistic := range slices.Concat(meanRow, heights, otherRows) {
		row := []string{statistic.name, Absent, Absent}
		for i, direction := range analyzer.Directions {
			if observed := stats.Get(direction); observed != nil {
				row[1+i] = statistic.value(observed)
			}
		}
		grid.Rows = append(grid.Rows, row)
	}
	section := Section{Title: "Traffic of " + part.String(), Grid: grid}
	if wasThrottled(stats.Read) || wasThrottled(stats.Write) {
		section.Notes = []string{"These rates are what was consumed. They leave out throttled requests."}
	}
	return section
}

func wasThrottled(stats *analyzer.Stats) bool {
	return stats != nil && stats.ThrottleEvents != nil && *stats.ThrottleEvents > 0
}

func shortTime(at time.Time) string { return human.ShortDate(at) + " " + human.Clock(at) }

func optional(value *float64, write func(float64) string) string {
	if value == nil {
		return Absent
	}
	return write(*value)
}

func trend(growth float64) string {
	switch {
	case growth >= 0.005:
		return "up " + human.Percent(growth)
	case growth <= -0.005:
		return "down " + human.Percent(-growth)
	default:
		return "level"
	}
}

func replayCheck(check advice.ReplayCheck) string {
	text := "The replay of auto scaling for " + describe.Traffic(check.Part, check.Direction)
	if check.Error == nil {
		text += " was not compared with the record. " + check.Skipped
	} else {
		text += " is " + human.Percent(*check.Error) + " off the capacity that CloudWatch recorded since " +
			human.WeekdayTime(check.Since) + "."
	}
	if check.ScalingEvents != nil {
		text += " Its log has " + human.Count(*check.ScalingEvents, "scaling event") + "."
	}
	return text
}
