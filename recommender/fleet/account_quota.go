package fleet

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// A quota is followed for five weeks, which hold a month's end, or else to a week after the last
// date that anything is planned for.
const leastForesight, mostForesight = 5 * analyzer.Week, 400 * analyzer.Day

// accountQuota is a quota that may run short, while changes are admitted to it.
type accountQuota struct {
	quotaID
	// limit is the quota, and room what leaves auto scaling its headroom under it.
	limit, room float64
	future      hourGrid
	// claims are in the fleet's order.
	claims []claims
	// load has each admitted change at the higher of its present and its advised capacity, since
	// an owner may make any of them and not the others. Only those that it reliesOn count as made.
	load     byHour
	reliesOn []*analyzer.TableID
	// spare are the admitted changes that would free some of the load.
	spare []spareCapacity
	// crowding could not be fitted in. Those that were only for a saving have been withdrawn, and
	// would have added blockedLoad.
	crowding    []*advice.Recommendation
	blockedLoad byHour
}

type spareCapacity struct {
	table     *advice.Recommendation
	freed     byHour
	meanUnits float64
}

// keepWithinAccountQuotas fits the changes under each account's quota. On-demand tables do not
// count against it, but once it is reached, auto scaling fails for every table in the account.
func (f *fleet) keepWithinAccountQuotas() {
	quotas := f.crowdedQuotas()
	shares, grows := map[*advice.Recommendation][]share{}, map[*advice.Recommendation]bool{}
	for _, quota := range quotas {
		for _, c := range quota.claims {
			shares[c.table] = append(shares[c.table], share{quota, c})
			grows[c.table] = grows[c.table] || c.grows
		}
	}
	// Changes that free capacity go first, so that the others can count on them.
	for _, growing := range []bool{false, true} {
		for _, table := range f.inOrder {
			if table.Verdict != advice.Change || grows[table] != growing {
				continue
			}
			fit(table, shares[table])
		}
	}
	for _, quota := range quotas {
		quota.reportCrowding()
		quota.reportOverrun()
	}
}

// share is a table's part in one quota.
type share struct {
	*accountQuota
	claims
}

// fit admits a table's change to each of its quotas, or blocks it.
func fit(table *advice.Recommendation, shares []share) {
	changes := make([]byHour, len(shares))
	for i, s := range shares {
		changes[i] = s.change(s.claims)
	}
	for i, s := range shares {
		if !s.grows {
			continue
		}
		if _, fits := s.needs(changes[i]); !fits {
			s.crowding = append(s.crowding, table)
			if table.Motive == advice.ForSaving {
				s.blockedLoad.add(changes[i], 1)
				block(table)
				return
			}
			break
		}
	}
	for i, s := range shares {
		s.admit(s.claims, changes[i])
	}
	sayOrder(table)
}

// crowdedQuotas leaves out the quotas that have room even if every table peaks at once.
func (f *fleet) crowdedQuotas() []*accountQuota {
	quotas, reported := map[quotaID]*accountQuota{}, map[quotaID]int{}
	for _, table := range f.inOrder {
		for id, c := range f.claimsOf(table) {
			quota := entryOf(quotas, id)
			quota.quotaID, quota.claims = id, append(quota.claims, c)
			reported[id] = cmp.Or(reported[id], table.Summary.Quotas[id.region].Account.Get(id.direction))
		}
	}
	var crowded []*accountQuota
	for _, id := range slices.SortedFunc(maps.Keys(quotas), func(a, b quotaID) int {
		return cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.region, b.region),
			cmp.Compare(a.service, b.service), cmp.Compare(a.direction, b.direction))
	}) {
		quota, most, granted := quotas[id], 0.0, 0
		for _, c := range quota.claims {
			most += max(c.present.most(f.grid), c.advised.most(f.grid))
			for _, capacity := range c.present.capacities {
				granted += capacity.Standing()
			}
		}
		// A quota that AWS did not report is its default, or what AWS has granted if that is more.
		assumed := max(id.service.Limits().DefaultQuotas.Account.Get(id.direction), granted)
		quota.limit = float64(cmp.Or(reported[id], assumed))
		if quota.room = quota.limit / (1 + f.holdings.Thresholds.HeadroomPercent/100); most > quota.room {
			quota.start(f.holdings.Now)
			crowded = append(crowded, quota)
		}
	}
	return crowded
}

func (q *accountQuota) start(now time.Time) {
	span := leastForesight
	for _, c := range q.claims {
		span = max(span, c.present.lastDate(now).Sub(now)+analyzer.Week, c.advised.lastDate(now).Sub(now)+analyzer.Week)
	}
	q.future = hourGrid{start: now.Truncate(time.Hour), hours: int(min(span, mostForesight) / time.Hour)}
	q.load = make(byHour, q.future.hours)
	for i, c := range q.claims {
		present := c.present.on(q.future)
		q.load.add(present, 1)
		q.claims[i].grows = c.advised.on(q.future).peak() > present.peak()
	}
}

// change is what a table's advice does to each hour.
func (q *accountQuota) change(c claims) byHour {
	change := c.advised.on(q.future)
	change.add(c.present.on(q.future), -1)
	return change
}

// needs is how many of the spare changes must be made before another fits. It fits if every hour
// that it raises stays within the room.
func (q *accountQuota) needs(change byHour) (spares int, fits bool) {
	for hour, units := range change {
		load, made := q.load[hour]+units, 0
		for ; units > 0 && load > q.room; made++ {
			if made == len(q.spare) {
				return made, false
			}
			load -= q.spare[made].freed[hour]
		}
		spares = max(spares, made)
	}
	return spares, true
}

// admit books a change, and notes on its table which others must come first.
func (q *accountQuota) admit(c claims, change byHour) {
	if c.grows {
		spares, _ := q.needs(change)
		for _, spare := range q.spare[:spares] {
			q.load.add(spare.freed, -1)
			q.reliesOn = append(q.reliesOn, new(spare.table.TableID))
		}
		q.spare = q.spare[spares:]
		noted := map[analyzer.TableID]bool{}
		for _, first := range c.table.After {
			noted[*first] = true
		}
		for _, first := range q.reliesOn {
			if !noted[*first] {
				c.table.After = append(c.table.After, first)
			}
		}
	}
	q.load.add(change.beyond(0), 1)
	// A change that raises its own peak makes no room to count on.
	freed := byHour(nil).above(change)
	if spare := (spareCapacity{c.table, freed, freed.mean()}); spare.meanUnits > 0 && !c.grows {
		at, _ := slices.BinarySearchFunc(q.spare, spare, func(a, b spareCapacity) int {
			return cmp.Or(cmp.Compare(b.meanUnits, a.meanUnits), a.table.Compare(b.table.TableID))
		})
		q.spare = slices.Insert(q.spare, at, spare)
	}
}

// afterAllChanges is the load once every admitted change has been made.
func (q *accountQuota) afterAllChanges() byHour {
	load := slices.Clone(q.load)
	for _, spare := range q.spare {
		load.add(spare.freed, -1)
	}
	return load
}
