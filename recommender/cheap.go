package recommender

import (
	"tablefit/analyzer"
	"tablefit/human"
)

// busyRate spares most tables a profile. So many units a second cost about $5 a month in any mode.
const busyRate = 50

// NeedsMinutes is false for a table that is too cheap to matter: its throughput costs less than a change
// has to save, it was not throttled, its owner asks for nothing, and its hours show no risk.
// The observation is one that was read ByHour.
func NeedsMinutes(observation analyzer.Observation, request Request, book PriceBook) bool {
	own := observation.Of(analyzer.Part{})
	if observation.Failure != "" || own == nil || own.Read.Consumed.Mean()+own.Write.Consumed.Mean() > busyRate {
		return true
	}
	p, err := NewProfile(observation, request, book)
	if err != nil {
		return true
	}
	now := p.Judge(p.Current)
	bill, recorded := now.Bill(Every), 0.0
	for _, d := range p.Dimensions {
		recorded += d.Priced(d.Metrics.Provisioned).Mean() * d.RatesIn(p.Current).UnitMonth()
	}
	return human.Cents(max(bill.Throughput, recorded)+bill.IfConfigRecords) >= p.Thresholds.MinSavingUSD ||
		p.PinnedMode != "" && p.PinnedMode != p.Current.Mode || len(risksTo(now)) > 0 ||
		p.Dimensions.Any(func(d *Dimension) bool { return d.Throttling.Total() > 0 || d.Announced.Rate > 0 })
}
