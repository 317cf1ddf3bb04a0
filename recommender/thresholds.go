package recommender

import (
	"tablefit/human"
)

// HighestHeadroomPercent bounds the headroom of a run, and that of a table's tag.
const HighestHeadroomPercent = 1000

// Thresholds are the numbers that advice depends on and that an owner may change.
// ThresholdList gives each one's default and the reason for it.
type Thresholds struct {
	MinHistoryDays            float64
	MinSavingUSD              float64
	MinSavingPercent          float64
	HeadroomPercent           float64
	StressDelayMinutes        float64
	StressBurstSeconds        float64
	FiveMinuteHeadroomPercent float64
	GrowthDays                float64
	MaximumMultiple           float64
	ScheduleSavingPercent     float64
	ScheduleWindows           float64
	ReplayErrorPercent        float64
	ThrottleEvents            float64
	NearCapacityPercent       float64
	PrewarmPercent            float64
	PrewarmDays               float64
	PeakHours                 float64
}

// Threshold describes one field of Thresholds as a setting.
type Threshold struct {
	// Name is the setting's name, in the spelling of a command-line flag.
	Name                     string
	Default, Lowest, Highest float64
	// Whole is set for a count, which cannot be a fraction.
	Whole bool
	// Meaning says what the number does, and Reason why its default is what it is.
	Meaning, Reason string
	// In points to the field.
	In func(*Thresholds) *float64
}

// ThresholdList is every threshold, with its default and the reason for it.
func ThresholdList() []Threshold {
	return []Threshold{
		{
			Name: "min-history-days", Default: 7, Lowest: 1, Highest: 63,
			Meaning: "days of history needed before advising provisioned mode or less capacity",
			Reason:  "Less than a week has not seen every weekday's traffic.",
			In:      func(t *Thresholds) *float64 { return &t.MinHistoryDays },
		},
		{
			Name: "min-saving-usd", Default: 5, Highest: 1e9,
			Meaning: "smallest monthly saving worth a change, in dollars",
			Reason:  "Less does not pay for the time it takes to review a change.",
			In:      func(t *Thresholds) *float64 { return &t.MinSavingUSD },
		},
		{
			Name: "min-saving-percent", Default: 10, Highest: 100,
			Meaning: "smallest saving worth a change, in percent of the current cost; leaving on-demand must save it twice over",
			Reason:  "Less is within the week-to-week drift of most traffic, and advice would flip back and forth.",
			In:      func(t *Thresholds) *float64 { return &t.MinSavingPercent },
		},
		{
			Name: "headroom-percent", Default: 25, Highest: HighestHeadroomPercent,
			Meaning: "how much more traffic than the history a setting must carry",
			Reason:  "Next week's peaks are often a little above the last fortnight's.",
			In:      func(t *Thresholds) *float64 { return &t.HeadroomPercent },
		},
		{
			Name: "stress-delay-minutes", Default: 4, Lowest: 2, Highest: 30, Whole: true,
			Meaning: "minutes from a scaling alarm to new capacity, under stress",
			Reason:  "Twice the 2 minutes of the ordinary replay. AWS promises no figure.",
			In:      func(t *Thresholds) *float64 { return &t.StressDelayMinutes },
		},
		{
			Name: "stress-burst-seconds", Default: 150, Highest: 300,
			Meaning: "seconds of unused capacity that are banked, under stress",
			Reason:  "Half of the 300 that AWS usually gives but may spend on background work.",
			In:      func(t *Thresholds) *float64 { return &t.StressBurstSeconds },
		},
		{
			Name: "five-minute-headroom-percent", Default: 10, Highest: 1000,
			Meaning: "further headroom for data coarser than a minute",
			Reason:  "Five-minute sums hide spikes, though burst credit absorbs most of those that are so short.",
			In:      func(t *Thresholds) *float64 { return &t.FiveMinuteHeadroomPercent },
		},
		{
			Name: "growth-days", Default: 14, Lowest: 1, Highest: 365,
			Meaning: "days ahead that settings must hold, as traffic grows and scheduled actions end",
			Reason:  "A week until the next run, and a week to act on it.",
			In:      func(t *Thresholds) *float64 { return &t.GrowthDays },
		},
		{
			Name: "maximum-multiple", Default: 10, Lowest: 2, Highest: 1000,
			Meaning: "the scaling maximum, as a multiple of the capacity that the peak needs",
			Reason:  "A maximum costs nothing until it is used, and a low one turns a flash crowd into an outage.",
			In:      func(t *Thresholds) *float64 { return &t.MaximumMultiple },
		},
		{
			Name: "schedule-saving-percent", Default: 5, Highest: 100,
			Meaning: "how much cheaper than the best plain option a schedule must be; each pair of actions must also save min-saving-usd",
			Reason:  "A schedule is more to review, and fails if the job behind it moves.",
			In:      func(t *Thresholds) *float64 { return &t.ScheduleSavingPercent },
		},
		{
			Name: "schedule-windows", Default: 4, Highest: 12, Whole: true,
			Meaning: "most times a day that a schedule may raise a minimum; 0 turns schedules off",
			Reason:  "Four covers a job that runs every six hours.",
			In:      func(t *Thresholds) *float64 { return &t.ScheduleWindows },
		},
		{
			Name: "replay-error-percent", Default: 20, Lowest: 1, Highest: 1000,
			Meaning: "gap between replayed and recorded capacity that lowers confidence and widens headroom",
			Reason: "Capacity wanders within the 20 points between the two alarms, " +
				"so a smaller gap can be timing alone.",
			In: func(t *Thresholds) *float64 { return &t.ReplayErrorPercent },
		},
		{
			Name: "throttle-events", Default: 20, Lowest: 1, Highest: 1e12, Whole: true,
			Meaning: "throttle events in the window from which throttling can be a risk, or hold back a cut",
			Reason: "The SDKs retry a throttled request up to ten times, so fewer may be one or two requests. " +
				"They are still reported.",
			In: func(t *Thresholds) *float64 { return &t.ThrottleEvents },
		},
		{
			Name: "near-capacity-percent", Default: 70, Lowest: 1, Highest: 100,
			Meaning: "utilisation from which throttling without a recorded cause is blamed on capacity, not a hot key",
			Reason:  "A minute's mean hides its busiest seconds, so a table can run out well below 100%.",
			In:      func(t *Thresholds) *float64 { return &t.NearCapacityPercent },
		},
		{
			Name: "prewarm-percent", Default: 80, Lowest: 51, Highest: 100,
			Meaning: "share of what a table serves at once from which its peak calls for prewarming",
			Reason:  "It leaves the same 25% of headroom as provisioned capacity gets.",
			In:      func(t *Thresholds) *float64 { return &t.PrewarmPercent },
		},
		{
			Name: "prewarm-days", Default: 30, Lowest: 1, Highest: 365,
			Meaning: "days ahead that growth is followed when warning of prewarming and quotas, " +
				"and that an announced peak counts as near",
			Reason: "It leaves time for a quota request as well as for the change.",
			In:     func(t *Thresholds) *float64 { return &t.PrewarmDays },
		},
		{
			Name: "peak-hours", Default: 24, Lowest: 1, Highest: 720,
			Meaning: "hours that an announced peak is taken to last",
			Reason:  "A date without a time can mean any hour of that day.",
			In:      func(t *Thresholds) *float64 { return &t.PeakHours },
		},
	}
}

// DefaultThresholds returns every threshold at its default.
func DefaultThresholds() Thresholds {
	var thresholds Thresholds
	for _, threshold := range ThresholdList() {
		*threshold.In(&thresholds) = threshold.Default
	}
	return thresholds
}

// WorthSaving reports whether a monthly saving on a monthly cost clears both saving thresholds.
func (t Thresholds) WorthSaving(saving, cost float64) bool {
	return human.Cents(saving) > 0 && human.Cents(saving) >= t.MinSavingUSD && saving >= cost*t.MinSavingPercent/100
}

// WithHeadroom adds the headroom to a rate.
func (t Thresholds) WithHeadroom(rate float64) float64 {
	return rate * (1 + t.HeadroomPercent/100)
}
