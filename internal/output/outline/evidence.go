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

// Considered lists the settings that the table should have, then the present ones if those
// are to change, then the other options that were rejected. If they are not all in one table
// class, every cost includes storage, since that is what the classes trade against throughput.
func Considered(table advice.Recommendation) []advice.Option {
	options := throughputOptions(table)
	if comparesClasses(table) {
		for i, option := range options {
			options[i].MonthlyUSD += cmp.Or(option.StorageUSD, table.MonthlyUSD.CurrentStorage)
		}
	}
	return options
}

func comparesClasses(table advice.Recommendation) bool {
	inAnotherClass := func(option advice.Option) bool { return option.StorageUSD != 0 }
	return table.Evidence != nil && (storageChanges(table) || slices.ContainsFunc(table.Evidence.Rejected, inAnotherClass))
}

func throughputOptions(table advice.Recommendation) []advice.Option {
	costs, evidence := table.MonthlyUSD, table.Evidence
	if costs == nil || evidence == nil {
		return nil
	}
	present := advice.Option{Name: "Present settings", MonthlyUSD: costs.Current, Refused: evidence.CurrentRefused}
	if table.Current.Mode == analyzer.OnDemand {
		present.Name += " (on-demand)"
	}
	others := slices.Clone(evidence.Rejected)
	if i := slices.IndexFunc(others, func(o advice.Option) bool {
		return isPresent(o, table.Current.Mode)
	}); i >= 0 {
		present.Why = others[i].Why
		others = slices.Delete(others, i, i+1)
	}
	if table.Verdict != advice.Change {
		present.Why = ""
		return append([]advice.Option{present}, others...)
	}
	// A change that answers a risk rejects the present settings for that same risk.
	if answersRisk := table.Rationale() != table.Reason; answersRisk || present.Why == "" {
		present.Why = "As explained above."
	}
	advised := advice.Option{
		Name: "Advised settings", MonthlyUSD: costs.Recommended, Refused: evidence.RecommendedRefused,
		StorageUSD: costs.RecommendedStorage,
	}
	return append([]advice.Option{advised, present}, others...)
}

// isPresent goes by name, because different options can cost the same to the cent.
func isPresent(option advice.Option, mode analyzer.Mode) bool {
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
	return Section{Title: "Options considered", Grid: grid, Notes: costNotes(table)}
}

// costNotes give every figure on the basis of the options above them.
func costNotes(table advice.Recommendation) []string {
	costs := table.MonthlyUSD
	notes := []string{"Throttled is for the traffic as recorded. " +
		"Advice must also survive stress, such as a sudden rise or a return from a lull."}
	var storage, advisedStorage float64
	if comparesClasses(table) {
		storage, advisedStorage = costs.CurrentStorage, costs.RecommendedStorage
		notes = append(notes, "These costs include storage, because the table class changes its price.")
	}
	listsOnDemand := func(o advice.Option) bool { return o.MonthlyUSD == costs.OnDemand }
	if !slices.ContainsFunc(throughputOptions(table), listsOnDemand) {
		notes = append(notes, "On-demand, this traffic costs "+human.Dollars(costs.OnDemand+storage)+" a month.")
	}
	if costs.AlreadyPaid != 0 {
		notes = append(notes, "These costs are before commitments and the free tier, which the saving allows for.")
	}
	if costs.CurrentTimeWeighted != costs.Current || costs.RecommendedTimeWeighted != costs.Recommended {
		weighted := human.Dollars(costs.CurrentTimeWeighted+storage) + " now"
		if table.Verdict == advice.Change {
			weighted += " and " + human.Dollars(costs.RecommendedTimeWeighted+advisedStorage) + " as advised"
		}
		notes = append(notes,
			"Each hour is priced at its highest capacity. If AWS bills by the minute, the cost is "+weighted+".")
	}
	if costs.Recorded > 0 {
		notes = append(notes,
			"The capacity that CloudWatch recorded comes to "+human.Dollars(costs.Recorded+storage)+" a month.")
	}
	return notes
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
		section.Items = append(section.Items, "Its minutes could not change the advice, so they were not read. "+
			"A scan with --table reads them.")
	}
	if !window.LookBackStart.IsZero() {
		section.Items = append(section.Items, "Hourly history from "+human.WeekdayTime(window.LookBackStart)+".")
	}
	if table.Evidence != nil {
		for _, check := range table.Evidence.ReplayChecks {
			section.Items = append(section.Items, replayCheck(check))
		}
	}
	if table.Confidence != "" {
		section.Items = append(section.Items, "Confidence is "+string(table.Confidence)+".")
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
		{"Time of the peak, UTC", func(s *analyzer.Stats) string { return shortTime(s.PeakAt) }},
		{"Peak to mean", func(s *analyzer.Stats) string { return human.Quantity(s.PeakToMean) + "×" }},
		{"Steepest 30-minute rise", func(s *analyzer.Stats) string { return human.Quantity(s.SteepestRise) }},
		{"Time idle", func(s *analyzer.Stats) string { return human.Percent(s.IdleShare) }},
	}
	// hourRows stand in for peakRows where only hours were read.
	hourRows = []statistic{
		{"Mean of the busiest hour", func(s *analyzer.Stats) string { return human.Quantity(s.Peak) }},
		{"Start of that hour, UTC", func(s *analyzer.Stats) string { return shortTime(s.PeakAt) }},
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
		section.Notes = []string{"These rates are what was consumed. They leave out refused requests."}
	}
	return section
}

func wasThrottled(stats *analyzer.Stats) bool {
	return stats != nil && stats.ThrottleEvents != nil && *stats.ThrottleEvents > 0
}

func shortTime(at time.Time) string {
	if at.IsZero() {
		return Absent
	}
	return human.ShortDate(at) + " " + human.Clock(at)
}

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
