package recommender

import (
	"math"
	"sort"

	"tablefit/analyzer"
	"tablefit/human"
)

func tradeoffOf(advised Judgement) *Tradeoff {
	other := advised.profile.inPosture(otherPosture(advised.profile.posture))
	otherChoice := choose(other, optionsFor(other))
	otherBill := otherChoice.bill(every)
	return &Tradeoff{
		Posture: advised.profile.posture, OtherPosture: other.posture,
		OtherMode: otherChoice.settings.Mode, OtherUSD: human.Cents(otherBill.throughput),
		OtherStorageUSD: human.Cents(otherBill.storage),
		AbsorbsRise:     advised.AbsorbsRise(), MaximumUSD: human.Cents(advised.MaximumUSD()),
	}
}

// mostRise is the largest rise that is looked for, in tenths.
const mostRise = 100

// AbsorbsRise is the factor, rounded down to a tenth and at most 10, by which traffic can jump in
// any hour with nothing refused. It is zero without traffic.
func (j Judgement) AbsorbsRise() float64 {
	if !j.profile.dimensions.any(hasTraffic) {
		return 0
	}
	tenths := mostRise
	for i, d := range j.profile.dimensions {
		if !hasTraffic(d) {
			continue
		}
		refuses := func(tenths int) bool {
			rise := float64(tenths) / 10
			if j.trials == nil {
				return d.demand.Peak()*rise > j.servesOnDemand(d)
			}
			conditions := analyzer.Conditions{Behaviour: analyzer.Documented, Scale: 1, Rise: rise}
			return analyzer.RefusedShare(conditions, 0, j.trials[i].load) > 0
		}
		if refuses(tenths) {
			tenths = 10 + sort.Search(max(tenths-11, 0), func(above int) bool { return refuses(11 + above) })
		}
	}
	return float64(tenths) / 10
}

// servesOnDemand is the most that a dimension takes at once under on-demand settings.
func (j Judgement) servesOnDemand(d *dimension) float64 {
	throughput := j.settings.Of(d.Part)
	serves := max(warmThroughput(j.profile, d, analyzer.OnDemand), throughput.Warm.Get(d.direction))
	if limit := throughput.OnDemandMax.Get(d.direction); limit > 0 {
		return math.Min(float64(serves), float64(limit))
	}
	return float64(serves)
}

// MaximumUSD is what a month would cost with every dimension at its maximum. It is zero on-demand,
// unless each has one.
func (j Judgement) MaximumUSD() float64 {
	total := 0.0
	for _, d := range j.profile.dimensions {
		rates, throughput := d.ratesIn(j.settings), j.settings.Of(d.Part)
		if j.trials != nil {
			total += rates.provisionedMonth(float64(throughput.Get(d.direction).Max), throughput.Get(d.direction))
		} else if limit := throughput.OnDemandMax.Get(d.direction); limit > 0 {
			total += rates.onDemandMonth(float64(limit))
		} else {
			return 0
		}
	}
	return total
}
