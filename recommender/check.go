package recommender

import (
	"slices"

	"tablefit/analyzer"
	"tablefit/human"
)

func remark(result Result, format string, values ...any) Remark {
	return Remark{Result: result, Message: say(format, values...)}
}

// Check reviews settings that someone proposes for a table. They may add and drop indexes and replicas.
// The advice is what Recommend gives for the same table.
func Check(
	observation analyzer.Observation, request Request, book PriceBook,
	proposed analyzer.Settings, advice Recommendation,
) Review {
	rejected := rejections(observation, proposed)
	before, err := NewProfile(observation, request, book)
	if err != nil {
		return Review{Remarks: append(rejected, Remark{Result: NotKnown, Message: sayFailure(err)})}
	}
	current := judge(before, before.current, asRecorded)
	review := Review{Remarks: rejected, Window: before.window()}
	review.MonthlyUSD.Current = monthly(current)

	after, err := NewProfile(reshaped(observation, proposed), request, book)
	if err == nil {
		err = checkJudgeable(after, proposed)
	}
	if err != nil {
		if len(rejected) == 0 {
			review.Remarks = []Remark{{Result: NotKnown, Message: sayFailure(err)}}
		}
		return review
	}
	c := comparison{profile: after, today: current, proposed: judge(after, withinQuota(after, proposed), asRecorded)}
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
	slices.SortStableFunc(review.Episodes, func(a, b Episode) int { return a.Start.Compare(b.Start) })
	review.Remarks = slices.Concat(review.Remarks, c.doubts(), c.costRise(review.MonthlyUSD, advice), c.againstPin())
	return review
}

// CheckRemoval reviews the deletion of some parts of a table, or with none named of all of it.
func CheckRemoval(observation analyzer.Observation, request Request, book PriceBook, parts ...analyzer.Part) Review {
	p, err := NewProfile(observation, request, book)
	if err != nil {
		return Review{Remarks: []Remark{{Result: NotKnown, Message: sayFailure(err)}}}
	}
	review := Review{Window: p.window()}
	review.MonthlyUSD.Current = monthly(judge(p, p.current, asRecorded))
	if len(parts) == 0 {
		review.Remarks = []Remark{removalOf(p, "the table", every)}
	}
	for _, part := range parts {
		// Writes reach an index or a replica whether or not anyone needs it.
		review.Remarks = append(review.Remarks, removalOf(p, nameOfCopy(p.table, part), func(d *dimension) bool {
			return d.direction == analyzer.Read &&
				(part.Index != "" && d.Index == part.Index || part.Index == "" && d.Replica == part.Replica)
		}))
	}
	return review
}

func removalOf(p *Profile, name string, needs func(*dimension) bool) Remark {
	find := func(matches func(*dimension) bool) *dimension {
		return p.dimensions.find(func(d *dimension) bool { return needs(d) && matches(d) })
	}
	if d := find(hasTraffic); d != nil {
		return remark(Fail, deletesInUse, name, d, d.demand.Peak())
	}
	if d := find(unobserved); d != nil {
		return remark(NotKnown, deletesUnobserved, name, d)
	}
	if d := find(func(d *dimension) bool { return d.highestSeen > 0 }); d != nil {
		return remark(Warn, deletesOnceUsed, name, d, human.Date(d.consumed.Start))
	}
	if p.historyIsThin() {
		return remark(NotKnown, deletesYoung, name, human.Duration(p.history()))
	}
	return remark(Pass, deletesIdle, name, human.Duration(p.history()))
}

// CheckNew reviews a table that has no traffic yet. Its price is that of standing idle.
func CheckNew(id analyzer.TableID, quotas analyzer.Quotas, proposed analyzer.Settings, book PriceBook) Review {
	review := Review{MonthlyUSD: ProposedCosts{Current: new(0.0)}}
	table := analyzer.Table{TableID: id}
	review.Remarks = rejections(analyzer.Observation{Table: table, Quotas: quotas}, proposed)
	table.Settings = proposed
	total, perMillion := 0.0, analyzer.PerDirection[string]{}
	for _, part := range proposed.Parts() {
		for _, direction := range analyzer.Directions {
			d := &dimension{Part: part, direction: direction, replicated: billsAsReplicated(table, part, direction)}
			var err error
			if d.rates, err = ratesOf(table, d, book); err != nil {
				review.Remarks = append(review.Remarks, Remark{Result: NotKnown, Message: sayFailure(err)})
				return review
			}
			capacity, rates := *d.in(&proposed), d.ratesIn(proposed)
			total += rates.provisionedMonth(float64(capacity.Min), capacity)
			if part == (analyzer.Part{}) {
				*perMillion.At(direction) = sayPricePerMillion(rates.requestUnit)
			}
		}
	}
	review.MonthlyUSD.Proposed = new(human.Cents(total))
	priced := remark(Pass, newProvisioned)
	if proposed.Mode == analyzer.OnDemand {
		priced = remark(Pass, newOnDemand, perMillion.Read, perMillion.Write)
	}
	review.Remarks = append(review.Remarks, priced)
	return review
}

// SafeProvisioned is the cheapest provisioned capacity that survives every stress, whether or not
// provisioned mode would be advised.
func SafeProvisioned(observation analyzer.Observation, request Request, book PriceBook) (analyzer.Settings, bool) {
	p, err := NewProfile(observation, request, book)
	if err != nil {
		return analyzer.Settings{}, false
	}
	best := sizeTable(p)
	return best.settings, best.nothingSafe == nil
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
		*shape.Of(part) = analyzer.Throughput{}
		if shape.Mode == analyzer.Provisioned {
			shape.Of(part).Read, shape.Of(part).Write = analyzer.Fixed(1), analyzer.Fixed(1)
		}
		traffic = append(traffic, added)
	}
	observation.Table.Settings, observation.Traffic = shape, traffic
	return observation
}

func checkJudgeable(p *Profile, proposed analyzer.Settings) error {
	for _, d := range p.dimensions {
		if _, priced := d.rates[d.classIn(proposed)]; !priced {
			return errUnpricedClass(d.classIn(proposed), p.table.RegionOf(d.Part))
		}
	}
	return checkCapacity(p.dimensions, proposed, "proposed")
}

// ceiling is the table quota, unless the traffic shows that the real one is higher.
func (d *dimension) ceiling() int {
	return max(d.quota, analyzer.UnitsFor(d.highestSeen, 100))
}

// withinQuota stops a new maximum at the quota, as AWS stops auto scaling.
func withinQuota(p *Profile, settings analyzer.Settings) analyzer.Settings {
	settings = settings.Clone()
	for _, d := range p.dimensions {
		if capacity := d.in(&settings); !capacity.Equal(d.current) {
			capacity.Max = max(min(capacity.Max, d.ceiling()), capacity.Min)
		}
	}
	return settings
}

// monthly is nil if on-demand traffic was not observed.
func monthly(j Judgement) *float64 {
	if j.settings.Mode == analyzer.OnDemand && j.profile.dimensions.any(unobserved) {
		return nil
	}
	return new(human.Cents(j.bill(every).throughput))
}
