// Package review sets settings that someone proposes against a table's history and its current settings.
package review

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

func remark(result advice.Result, format string, values ...any) advice.Remark {
	return advice.Remark{Result: result, Message: human.Say(format, values...)}
}

// Change reviews settings that someone proposes for a table. They may add and drop indexes and replicas.
// Advised is the advice for the same table.
func Change(
	observation analyzer.Observation, request recommender.Request, book recommender.PriceBook,
	proposed analyzer.Settings, advised advice.Recommendation,
) advice.Review {
	rejected := rejections(observation, proposed)
	before, err := recommender.NewProfile(observation, request, book)
	if err != nil {
		return advice.Review{Remarks: append(rejected, advice.Remark{Result: advice.NotKnown, Message: human.Failure(err)})}
	}
	current := before.Judge(before.Current)
	review := advice.Review{Remarks: rejected, Window: before.Window()}
	review.MonthlyUSD.Current = monthly(current)

	after, err := recommender.NewProfile(reshaped(observation, proposed), request, book)
	if err == nil {
		err = checkJudgeable(after, proposed)
	}
	if err != nil {
		if len(rejected) == 0 {
			review.Remarks = []advice.Remark{{Result: advice.NotKnown, Message: human.Failure(err)}}
		}
		return review
	}
	c := comparison{today: current, proposed: after.Judge(withinQuota(after, proposed))}
	pairs := c.pairs()
	review.MonthlyUSD = c.costs()
	review.Refused = sharesOf(pairs, pair.refusedAfter)
	review.CurrentRefused = sharesOf(pairs, pair.refusedBefore)
	review.HigherPeaks = c.higherPeaks()
	for _, pair := range pairs {
		review.Episodes = append(review.Episodes, pair.episodes()...)
		stresses, remarks := pair.stresses()
		review.Stresses = append(review.Stresses, stresses...)
		review.Remarks = slices.Concat(review.Remarks, pair.refusals(), pair.doubts(), pair.peaks(),
			pair.comingCuts(), remarks)
	}
	slices.SortStableFunc(review.Episodes, func(a, b advice.Episode) int { return a.Start.Compare(b.Start) })
	review.Remarks = slices.Concat(review.Remarks, c.doubts(), c.costRise(review.MonthlyUSD, advised), c.againstPin())
	return review
}

// Removal reviews the deletion of some parts of a table, or with none named of all of it. It has one remark for each.
func Removal(
	observation analyzer.Observation, request recommender.Request, book recommender.PriceBook, parts ...analyzer.Part,
) advice.Review {
	p, err := recommender.NewProfile(observation, request, book)
	if err != nil {
		failure := []advice.Remark{{Result: advice.NotKnown, Message: human.Failure(err)}}
		return advice.Review{Remarks: slices.Repeat(failure, max(len(parts), 1))}
	}
	review := advice.Review{Window: p.Window()}
	review.MonthlyUSD.Current = monthly(p.Judge(p.Current))
	if len(parts) == 0 {
		review.Remarks = []advice.Remark{removalOf(p, "table", recommender.Every)}
	}
	for _, part := range parts {
		kind := "index"
		if part.Index == "" {
			kind = "replica"
		}
		// Writes reach an index or a replica whether or not anyone needs it.
		review.Remarks = append(review.Remarks, removalOf(p, kind, func(d *recommender.Dimension) bool {
			return d.Direction == analyzer.Read &&
				(part.Index != "" && d.Index == part.Index || part.Index == "" && d.Replica == part.Replica)
		}))
	}
	return review
}

func removalOf(p *recommender.Profile, kind string, needs func(*recommender.Dimension) bool) advice.Remark {
	find := func(matches func(*recommender.Dimension) bool) *recommender.Dimension {
		return p.Dimensions.Find(func(d *recommender.Dimension) bool { return needs(d) && matches(d) })
	}
	if d := find(recommender.HasTraffic); d != nil {
		return remark(advice.Fail, deletesInUse, kind, d, d.Demand.Peak())
	}
	if d := find(recommender.Unobserved); d != nil {
		return remark(advice.NotKnown, deletesUnobserved, kind, d)
	}
	if d := find(func(d *recommender.Dimension) bool { return d.HighestSeen > 0 }); d != nil {
		return remark(advice.Warn, deletesOnceUsed, kind, d, human.Date(d.Metrics.Consumed.Start))
	}
	if p.HistoryIsThin() {
		return remark(advice.NotKnown, deletesYoung, kind, human.Duration(p.Seen()))
	}
	// An index can be built again, but a table's items are gone, and a replica may be a standby.
	switch seen := human.Duration(p.Seen()); kind {
	case "table":
		return remark(advice.Warn, deletesIdle, seen)
	case "replica":
		return remark(advice.Warn, deletesUnreadReplica, seen)
	default:
		return remark(advice.Pass, deletesUnreadIndex, seen)
	}
}

// NewTable reviews a table that has no traffic yet. Its price is that of standing idle.
func NewTable(id analyzer.TableID, quotas analyzer.Quotas, proposed analyzer.Settings, book recommender.PriceBook) advice.Review {
	review := advice.Review{MonthlyUSD: advice.ProposedCosts{Current: new(0.0)}}
	table := analyzer.Table{TableID: id}
	review.Remarks = rejections(analyzer.Observation{Table: table, Quotas: quotas}, proposed)
	table.Settings = proposed
	total, perMillion := 0.0, analyzer.PerDirection[string]{}
	for _, part := range proposed.Parts() {
		for _, direction := range analyzer.Directions {
			byClass, err := recommender.RatesOf(table, part, direction, book)
			if err != nil {
				review.Remarks = append(review.Remarks, advice.Remark{Result: advice.NotKnown, Message: human.Failure(err)})
				return review
			}
			capacity, rates := proposed.Of(part).Get(direction), byClass[proposed.ClassOf(part)]
			total += rates.ProvisionedMonth(float64(capacity.Min), capacity)
			if part == (analyzer.Part{}) {
				*perMillion.At(direction) = sayPricePerMillion(rates.RequestUnit)
			}
		}
	}
	review.MonthlyUSD.Proposed = new(human.Cents(total))
	priced := remark(advice.Pass, newProvisioned)
	if proposed.Mode == analyzer.OnDemand {
		priced = remark(advice.Pass, newOnDemand, perMillion.Read, perMillion.Write)
	}
	review.Remarks = append(review.Remarks, priced)
	return review
}

// reshaped is the observation as if the table had always had the proposal's parts. A new part
// gets every write and no read.
func reshaped(observation analyzer.Observation, proposed analyzer.Settings) analyzer.Observation {
	current, shape := observation.Table.Settings, proposed.Clone()
	shape.Mode = current.Mode
	var traffic []analyzer.Traffic
	for _, part := range shape.Parts() {
		if was := current.Of(part); was != nil {
			*shape.Of(part), shape.In(part.Replica).Class = *was, current.In(part.Replica).Class
			traffic = append(traffic, *observation.Of(part))
			continue
		}
		source := observation.Of(analyzer.Part{Index: part.Index})
		if source == nil {
			source = observation.Of(analyzer.Part{})
		}
		added := analyzer.Traffic{Part: part}
		added.Write.Consumed, added.Read.Consumed = source.Write.Consumed, source.Write.Consumed.Scaled(0)
		if !source.Write.Consumed.Known() {
			added.Read.Consumed = source.Read.Consumed.Scaled(0)
		}
		added.Write.LookBack, added.Write.Details = source.Write.LookBack, source.Write.Details
		added.Read.LookBack = source.Write.LookBack.Scaled(0)
		*shape.Of(part) = analyzer.Throughput{}
		if shape.Mode == analyzer.Provisioned {
			shape.Of(part).Read, shape.Of(part).Write = analyzer.Fixed(1), analyzer.Fixed(1)
		}
		traffic = append(traffic, added)
	}
	observation.Table.Settings, observation.Traffic = shape, traffic
	return observation
}

func checkJudgeable(p *recommender.Profile, proposed analyzer.Settings) error {
	for _, d := range p.Dimensions {
		if !d.IsPriced(proposed.ClassOf(d.Part)) {
			return errUnpricedClass(proposed.ClassOf(d.Part), p.Table.RegionOf(d.Part))
		}
	}
	return p.CheckCapacity(proposed, "proposed")
}

// ceiling is the table quota, unless the traffic shows that the real one is higher.
func ceiling(d *recommender.Dimension) int {
	return max(d.Quota, analyzer.UnitsFor(d.HighestSeen, 100))
}

// withinQuota stops a new maximum at the quota, as AWS stops auto scaling.
func withinQuota(p *recommender.Profile, settings analyzer.Settings) analyzer.Settings {
	settings = settings.Clone()
	for _, d := range p.Dimensions {
		if capacity := d.In(&settings); !capacity.Equal(d.Current) {
			capacity.Max = max(min(capacity.Max, ceiling(d)), capacity.Min)
		}
	}
	return settings
}

// monthly is nil if on-demand traffic was not observed.
func monthly(j recommender.Judgement) *float64 {
	if j.Settings.Mode == analyzer.OnDemand && j.Dimensions.Any(recommender.Unobserved) {
		return nil
	}
	return new(human.Cents(j.Bill(recommender.Every).Throughput))
}

// SafeProvisioned is the cheapest provisioned capacity that survives every scenario, whether or not
// provisioned mode would be advised.
func SafeProvisioned(
	observation analyzer.Observation, request recommender.Request, book recommender.PriceBook,
) (analyzer.Settings, bool) {
	p, err := recommender.NewProfile(observation, request, book)
	if err != nil {
		return analyzer.Settings{}, false
	}
	best := p.Size()
	return best.Settings, best.NothingSafe == nil
}
