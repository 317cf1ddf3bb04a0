package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/report"
	"tablefit/internal/source/iac"
)

// Accounts tells what a live source leaves out, since that reads only the tables that change.
type Accounts interface {
	// Quotas are zero where they are not known.
	Quotas(context.Context, report.Scope) analyzer.Quotas
	// Provisioned is the capacity of all tables. With an error, it is that of some.
	Provisioned(context.Context, report.Scope) (analyzer.PerDirection[int], error)
}

// accountLoad is what is taken of one account's quota in one region.
type accountLoad struct {
	standing analyzer.PerDirection[int]
	reported analyzer.Quotas
	// whole means that standing has every table, and failure says why Accounts could not see to that.
	whole   bool
	failure error
	// undescribed means that a table was named, but not its settings.
	undescribed bool
}

type accountLoads map[report.Scope]*accountLoad

func (l accountLoads) in(scope report.Scope) *accountLoad {
	if l[scope] == nil {
		l[scope] = &accountLoad{}
	}
	return l[scope]
}

// Count takes a table that shares its account's quota, whether or not a change concerns it.
func (c *Checker) Count(o analyzer.Observation) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id := o.Table.TableID
	c.counted = append(c.counted, id)
	for _, part := range o.Table.Settings.Parts() {
		load := c.loads.in(scopeOf(id, id.RegionOf(part)))
		load.reported = cmp.Or(load.reported, o.QuotasIn(part.Replica))
		load.undescribed = load.undescribed || o.Table.Settings.Mode == ""
	}
	for _, direction := range analyzer.Directions {
		for region, units := range standing(id, &o.Table.Settings, direction) {
			*c.loads.in(scopeOf(id, region)).standing.At(direction) += units
		}
	}
}

// noteWholeScopes marks those of which a saved scan described every table.
func (c *Checker) noteWholeScopes(seen report.Report) {
	for _, listed := range seen.Scopes {
		for _, service := range []analyzer.Service{analyzer.DynamoDB, analyzer.Keyspaces} {
			scope := listed
			scope.Service = cmp.Or(scope.Service, service)
			c.loads.in(scope).whole = c.Accounts == nil && !c.options.Holdings.PartialScan
		}
	}
	for _, skipped := range seen.Skipped {
		c.loads.in(scopeOf(skipped.TableID, skipped.Region)).whole = false
	}
	for _, failure := range seen.Errors {
		c.loads.in(failure.Scope).whole = false
	}
}

func (c *Checker) quotasIn(ctx context.Context, scope report.Scope) analyzer.Quotas {
	load := c.loads.in(scope)
	if load.reported == (analyzer.Quotas{}) && c.Accounts != nil {
		load.reported = c.Accounts.Quotas(ctx, scope)
	}
	return load.reported
}

// standing is the provisioned capacity by region, of settings that may be nil.
func standing(id analyzer.TableID, settings *analyzer.Settings, direction analyzer.Direction) map[string]int {
	units := map[string]int{}
	if settings != nil && settings.Mode == analyzer.Provisioned {
		for _, part := range settings.Parts() {
			units[id.RegionOf(part)] += settings.Of(part).Get(direction).Standing()
		}
	}
	return units
}

// rise is a change that asks more of an account's quota: at once, or only as auto scaling follows the traffic.
type rise struct {
	table     *Table
	scope     report.Scope
	direction analyzer.Direction
	// atOnce may be negative, and scaled comes on top of it.
	atOnce, scaled int
}

// checkAccounts marks the changes that add capacity to an account which all changes together take past its quota.
func (c *Checker) checkAccounts(ctx context.Context) {
	var rises []rise
	added := accountLoads{}
	for i := range c.report.Tables {
		table := &c.report.Tables[i]
		if table.Proposed == nil && table.Action != iac.Delete {
			continue
		}
		for _, direction := range analyzer.Directions {
			before := standing(table.TableID, table.Current, direction)
			after := standing(table.TableID, table.Proposed, direction)
			for region, units := range before {
				*added.in(scopeOf(table.TableID, region)).standing.At(direction) -= units
			}
			for _, region := range slices.Sorted(maps.Keys(after)) {
				r := rise{table, scopeOf(table.TableID, region), direction, after[region] - before[region],
					table.HigherPeaks.Get(direction)[region] - after[region]}
				if *added.in(r.scope).standing.At(direction) += after[region]; r.atOnce > 0 || r.scaled > 0 {
					rises = append(rises, r)
				}
			}
		}
	}
	for _, r := range rises {
		load := c.loads.in(r.scope)
		if !load.whole && load.failure == nil && c.Accounts != nil {
			all, err := c.Accounts.Provisioned(ctx, r.scope)
			load.standing.Read = max(load.standing.Read, all.Read)
			load.standing.Write = max(load.standing.Write, all.Write)
			load.whole, load.undescribed, load.failure = err == nil, false, err
			c.quotasIn(ctx, r.scope)
		}
		load.judge(r, load.standing.Get(r.direction)+added.in(r.scope).standing.Get(r.direction))
	}
}

func (l *accountLoad) judge(r rise, total int) {
	quota, whose := l.reported.Account.Get(r.direction), "its quota"
	rejected, verdict := advice.Fail, "AWS would reject it"
	if quota == 0 {
		quota, whose = l.reported.OrDefault(r.scope.Service).Account.Get(r.direction), "the default quota"
		rejected, verdict = advice.Warn, "AWS may reject it"
	}
	above := func(units int) string {
		return fmt.Sprintf("the account would need %s provisioned %s units in %s, above %s of %s.",
			human.Quantity(units), r.direction, r.scope.Region, whose, human.Quantity(quota))
	}
	unseen := "Whether the added capacity fits the account's quota in " + r.scope.Region + " is not known"
	switch {
	case r.atOnce > 0 && total > quota:
		r.table.remark(rejected, verdict+": "+above(total))
	case r.scaled > 0 && total+r.scaled > quota:
		r.table.remark(advice.Warn, "Auto scaling may not reach the recorded peak: "+above(total+r.scaled))
	case l.failure != nil:
		r.table.remark(advice.Warn, unseen+": "+l.failure.Error()+".")
	case !l.whole || l.undescribed:
		r.table.remark(advice.Pass, unseen+", since its other tables were not seen.")
	}
}
