package explain

import (
	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

func tradeoffOf(advised recommender.Judgement) *advice.Tradeoff {
	posture := advice.Cautious
	if advised.Posture == posture {
		posture = advice.Balanced
	}
	other := recommender.Decide(advised.InPosture(posture)).Choice
	bill := other.Bill(recommender.Every)
	return &advice.Tradeoff{
		Posture: advised.Posture, OtherPosture: posture, OtherMode: other.Settings.Mode,
		OtherUSD: human.Cents(bill.Throughput), OtherStorageUSD: human.Cents(bill.Storage),
		AbsorbsRise: absorbedRise(asItActs(advised)), MaximumUSD: human.Cents(maximumUSD(advised)),
	}
}

// mostRise is the largest rise that is looked for, in tenths.
const mostRise = 100

// absorbedRise is the factor, rounded down to a tenth and at most 10, by which traffic can jump in
// any hour of the window with nothing refused. It is zero without traffic.
func absorbedRise(j recommender.Judgement) float64 {
	if !j.Dimensions.Any(recommender.HasTraffic) {
		return 0
	}
	tenths := mostRise
	for i, d := range j.Dimensions {
		switch {
		case !recommender.HasTraffic(d):
		case j.Trials == nil:
			tenths = max(int(min(10*j.ServesOnDemand(d)/d.Demand.Peak(), float64(tenths))), 10)
		default:
			tenths = analyzer.AbsorbedTenths(recommender.MustLoad(d.Recent, j.Trials[i].Capacity), tenths)
		}
	}
	return float64(tenths) / 10
}

// maximumUSD is what a month would cost with every dimension at its maximum. It is zero on-demand,
// unless each has one.
func maximumUSD(j recommender.Judgement) float64 {
	total := 0.0
	for _, d := range j.Dimensions {
		rates, throughput := d.RatesIn(j.Settings), j.Settings.Of(d.Part)
		if j.Trials != nil {
			total += rates.ProvisionedMonth(float64(throughput.Get(d.Direction).Max), throughput.Get(d.Direction))
		} else if limit := throughput.OnDemandMax.Get(d.Direction); limit > 0 {
			total += rates.OnDemandMonth(float64(limit))
		} else {
			return 0
		}
	}
	return total
}
