package fleet

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// backedUtilisation is AWS's default target. Capacity counts only as far as its traffic would fill
// it to that, because anything above may be lowered long before a term ends.
const backedUtilisation = 0.7

// commitmentPool is the usage, after the advised changes, that one buyer can commit to in
// one region.
type commitmentPool struct {
	advice.Commitment
	// oneYear and threeYears hold what can be counted on for so long.
	oneYear, threeYears spend
	// waiting is the usage of tables with too little history. waitingDays is that of the costliest.
	waiting     spend
	waitingDays int
	waitingUSD  float64
	// standard holds DynamoDB's rates if there is usage that they apply to.
	standard recommender.Prices
	// The pool's share of the region's free tier, in the units of the usage it covers.
	freeUnits         analyzer.PerDirection[float64]
	freeReplicatedUSD float64
	// ownedPlanShare is the dollars an hour of the buyer's plans that fall to this region.
	ownedPlanShare float64
}

func (p *commitmentPool) lasting(years int) *spend {
	if years > 1 {
		return &p.threeYears
	}
	return &p.oneYear
}

func (f *fleet) commitments() []advice.Commitment {
	byPlace := map[place]*commitmentPool{}
	for _, table := range f.inOrder {
		poolIn := func(region string) *commitmentPool {
			return entryOf(byPlace, place{region, f.holdings.buyer(table.Account)})
		}
		if table.Verdict == advice.Unknown {
			poolIn(table.Region).TablesLeftOut++
		}
		for i, history := range table.Summary.History {
			f.join(poolIn(history.Recent.Region), table, table.Summary.Advised[i], history)
		}
	}

	ledgers := f.ledgers(f.holdings, func(_, advised []advice.Usage) []advice.Usage { return advised })
	var pools []*commitmentPool
	for _, at := range slices.SortedFunc(maps.Keys(byPlace), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.region, b.region), cmp.Compare(a.buyer, b.buyer))
	}) {
		if pool, ledger := byPlace[at], ledgers[at.region]; ledger != nil {
			pool.Region, pool.Account, pool.Partial = at.region, at.buyer, f.holdings.PartialScan
			pool.takeShareOf(ledger)
			pools = append(pools, pool)
		}
	}
	f.shareOwnedPlans(pools)
	var commitments []advice.Commitment
	for _, pool := range pools {
		if commitment := pool.advise(f.holdings); commitment.Summary != "" {
			commitments = append(commitments, commitment)
		}
	}
	return commitments
}

func (f *fleet) join(
	pool *commitmentPool, table *advice.Recommendation, usage advice.Usage, history advice.History,
) {
	// A plan on requests would stand idle once the table was let go provisioned.
	mayLeaveOnDemand := usage.Mode != analyzer.Provisioned && (table.Summary.Held || table.BlockedUSD > 0)
	if history.Days == 0 || mayLeaveOnDemand {
		pool.TablesLeftOut++
		return
	}
	billed := f.grid.placeAll(history.Recent)
	if usage.Mode == analyzer.Provisioned {
		billed = f.grid.placeAll(usage).backedBy(billed)
	}
	if history.Days < advice.DaysForOneYear {
		pool.TablesLeftOut++
		f.addSpend(&pool.waiting, table.Service, usage, billed, 1)
		if usd := table.MonthlyUSD.Recommended; usd >= pool.waitingUSD {
			pool.waitingUSD, pool.waitingDays = usd, history.Days
		}
	} else {
		pool.Tables++
		pool.HistoryDays = max(pool.HistoryDays, history.Days)
		pool.WeeklyFall = max(pool.WeeklyFall, math.Round(history.WeeklyFall*1000)/1000)
		f.addSpend(&pool.oneYear, table.Service, usage, billed.times(history.OneYear), 1)
		f.addSpend(&pool.threeYears, table.Service, usage, billed.times(history.ThreeYears), 1)
	}
	if usage.Mode == analyzer.Provisioned && isStandardDynamoDB(table.Service, usage) {
		pool.standard = f.prices(table.Service, usage.Region, usage.Class)
	}
}

// backedBy cuts capacity down to what each hour's traffic needs.
func (hours placed) backedBy(traffic placed) placed {
	cut := func(units, rates byHour) {
		for hour := range units {
			units[hour] = min(units[hour], rates.at(hour)/backedUtilisation)
		}
	}
	cut(hours.units.Read, traffic.units.Read)
	cut(hours.units.Write, traffic.units.Write)
	cut(hours.replicated, traffic.replicated)
	return hours
}

func (hours placed) times(shares advice.Shares) placed {
	var scaled placed
	scaled.units.Read.add(hours.units.Read, shares.Read)
	scaled.units.Write.add(hours.units.Write, shares.Write)
	scaled.replicated.add(hours.replicated, shares.ReplicatedWrites)
	return scaled
}

// takeShareOf takes the pool's own reservations, and its share by usage of the free tier.
func (p *commitmentPool) takeShareOf(ledger *prepaidLedger) {
	free := ledger.holdings.allowance(p.Region).units
	shareOf := func(own, region float64) float64 {
		if own == 0 || region == 0 {
			return 0
		}
		// The only pool in a region gets the whole free tier, because the tables that were
		// left out of it may soon be deleted.
		if len(ledger.byBuyer) == 1 {
			return free
		}
		return free * min(1, own/region)
	}
	p.Owned = ledger.holdings.owned(p.Account, p.Region)
	for _, direction := range analyzer.Directions {
		*p.freeUnits.At(direction) = shareOf(p.oneYear.reservable.Get(direction).mean(), ledger.total.Get(direction))
		// Tables that were not seen may be using the rest.
		if used, booked := ledger.byBuyer[p.Account]; booked && !p.Partial {
			owned := float64(p.Owned.Get(direction))
			*p.OwnedUnused.At(direction) = int(math.Round(owned - used.Get(direction).meanUpTo(owned)))
		}
	}
	unitHour := p.standard.ReplicatedUnitHour
	p.freeReplicatedUSD = shareOf(p.oneYear.replicated.mean(), ledger.replicated*unitHour) * unitHour
}

// shareOwnedPlans spreads each buyer's plans over its regions, by the plan that each could use.
// All of a plan is taken to go to these tables, which leaves the least to buy.
func (f *fleet) shareOwnedPlans(pools []*commitmentPool) {
	usable, total := make([]float64, len(pools)), map[string]float64{}
	for i, pool := range pools {
		if len(f.holdings.plans(pool.Account)) > 0 {
			// The floor gives a share to a region whose usage is too uneven for a plan, but not for a reservation.
			usable[i] = max(pool.bestSavingsPlan(analyzer.PerDirection[int]{}).HourlyUSD, 1.0/planStepsPerUSD)
			total[pool.Account] += usable[i]
		}
	}
	for i, pool := range pools {
		pool.OwnedUntil = f.holdings.firstEnd(pool.Account, pool.Region)
		if usable[i] > 0 {
			pool.OwnedPlansHourlyUSD = f.holdings.mostHourly(pool.Account)
			pool.ownedPlanShare = pool.OwnedPlansHourlyUSD * usable[i] / total[pool.Account]
		}
	}
}

func (p *commitmentPool) advise(holdings Holdings) advice.Commitment {
	commitment := p.sized(holdings)
	switch {
	case !commitment.Advised() && p.waitingDays > 0:
		// History is only missed if having it would lead to a purchase.
		grown := *p
		grown.oneYear = p.waiting
		if grown.sized(holdings).Advised() {
			commitment.MissingForYears, commitment.MissingDays = 1, advice.DaysForOneYear-p.waitingDays
		}
	case len(commitment.Reserved) > 0 && len(p.standard.Reserved) > 1 && p.HistoryDays < advice.DaysForThreeYears:
		commitment.MissingForYears, commitment.MissingDays = 3, advice.DaysForThreeYears-p.HistoryDays
	}
	commitment.Summary = commitment.Summarise()
	return commitment
}

func (p *commitmentPool) sized(holdings Holdings) advice.Commitment {
	commitment := p.Commitment
	pays := func(saving float64) bool { return holdings.Thresholds.WorthSaving(saving, 0) }
	bestPlan := p.bestSavingsPlan
	if holdings.plansUnknown(p.Account) {
		bestPlan = func(analyzer.PerDirection[int]) advice.SavingsPlan { return advice.SavingsPlan{} }
	}
	for _, term := range p.standard.Reserved {
		purchase := p.bestPurchase(term)
		if !pays(purchase.MonthlySavingUSD) {
			continue
		}
		if onTop := bestPlan(purchase.Units); pays(onTop.MonthlySavingUSD) {
			purchase.PlanOnTop = &onTop
		}
		commitment.Reserved = append(commitment.Reserved, purchase)
	}
	// Beside a reservation, even a small plan is shown, so that the two can be compared.
	plan := bestPlan(analyzer.PerDirection[int]{})
	if pays(plan.MonthlySavingUSD) || len(commitment.Reserved) > 0 && plan.MonthlySavingUSD > 0 {
		commitment.SavingsPlan = &plan
	}
	return commitment
}
