// Package estimate sizes and prices a table that does not exist yet.
package estimate

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/peak"
)

// Workload describes a table that does not exist yet.
type Workload struct {
	Service analyzer.Service `json:"service"`
	Region  string           `json:"region"`
	// ItemBytes is the size of an item or a row, as from analyzer.ParseSize.
	ItemBytes int `json:"item_bytes"`
	// Reads and Writes are requests per second, each of one item.
	Reads  float64 `json:"reads"`
	Writes float64 `json:"writes"`
	// Consistency may be spelt as the owner typed it. Empty means the service's default.
	Consistency         analyzer.Consistency `json:"consistency"`
	TransactionalWrites bool                 `json:"transactional_writes"`
	// Steady means that the owner knows the load to be predictable, not just hoped for.
	Steady bool `json:"steady"`
}

// Estimation is what a workload needs and costs, if its rates hold all month.
type Estimation struct {
	Workload
	UnitsPerRead  float64 `json:"units_per_read"`
	UnitsPerWrite float64 `json:"units_per_write"`
	// ReadUnits and WriteUnits are consumed per second.
	ReadUnits  float64 `json:"read_units"`
	WriteUnits float64 `json:"write_units"`
	// Capacity is the least that can be provisioned for them, and CapacityWithHeadroom what
	// auto scaling would hold at TargetPercent.
	Capacity             analyzer.PerDirection[int] `json:"capacity"`
	CapacityWithHeadroom analyzer.PerDirection[int] `json:"capacity_with_headroom"`
	TargetPercent        float64                    `json:"target_percent"`
	MonthlyUSD           EstimatedCosts             `json:"monthly_usd"`
	// BreakEvenUtilisation is the mean utilisation, from 0 to 1, above which provisioned
	// capacity is cheaper than on-demand.
	BreakEvenUtilisation float64 `json:"break_even_utilisation"`
	// ServesAtOnce is what a new on-demand table takes without prewarming.
	ServesAtOnce analyzer.PerDirection[int] `json:"serves_at_once"`
	NeedsPrewarm bool                       `json:"needs_prewarm"`
	StartingMode analyzer.Mode              `json:"starting_mode"`
	// Reason explains the starting mode in a sentence or two.
	Reason string `json:"reason"`
	// Findings are quotas that the rates exceed, then the prewarming that they need.
	Findings []advice.Finding   `json:"findings"`
	Prices   advice.PriceSource `json:"prices"`
}

// EstimatedCosts are US dollars for a month of throughput, without storage or free tier.
type EstimatedCosts struct {
	OnDemand float64 `json:"on_demand"`
	// Provisioned is for Capacity. ProvisionedWithHeadroom is for CapacityWithHeadroom, and
	// includes the scaling alarms.
	Provisioned             float64 `json:"provisioned"`
	ProvisionedWithHeadroom float64 `json:"provisioned_with_headroom"`
}

const (
	// startingTargetPercent is the target that AWS suggests before there is any history.
	startingTargetPercent = 70
	// mostRequests a second is far beyond any quota, and keeps the units within an int.
	mostRequests = 1e9
)

// Of works out the units, costs and starting mode of a table that does not exist yet.
func Of(workload Workload, thresholds recommender.Thresholds, book recommender.PriceBook) (Estimation, error) {
	workload, err := workload.checked()
	if err != nil {
		return Estimation{}, err
	}
	prices, err := book.Prices(workload.Service, workload.Region, analyzer.Standard)
	if err != nil {
		return Estimation{}, fmt.Errorf("price the table: %w", err)
	}
	e := Estimation{
		Workload:      workload,
		UnitsPerRead:  workload.Consistency.ReadUnits(workload.ItemBytes),
		UnitsPerWrite: workload.Service.WriteUnits(workload.ItemBytes, workload.TransactionalWrites),
		TargetPercent: startingTargetPercent,
		ServesAtOnce:  workload.Service.Limits().NewTableServes,
		Prices:        prices.Source,
	}
	e.ReadUnits = withoutFloatError(workload.Reads * e.UnitsPerRead)
	e.WriteUnits = withoutFloatError(workload.Writes * e.UnitsPerWrite)
	e.price(prices)
	e.chooseMode(thresholds)
	prewarming := e.prewarmFindings(prices)
	e.Findings, e.NeedsPrewarm = append(e.quotaFindings(), prewarming...), len(prewarming) > 0
	return e, nil
}

func (w Workload) checked() (Workload, error) {
	w.Service = cmp.Or(w.Service, analyzer.DynamoDB)
	if w.Service != analyzer.DynamoDB && w.Service != analyzer.Keyspaces {
		return w, fmt.Errorf("the service is %q, but must be dynamodb or keyspaces", w.Service)
	}
	var err error
	w.Consistency, err = w.Service.ParseConsistency(string(w.Consistency))
	if err = cmp.Or(w.Service.CheckItemSize(w.ItemBytes), err); err != nil {
		return w, err
	}
	for _, direction := range analyzer.Directions {
		rate := analyzer.PerDirection[float64]{Read: w.Reads, Write: w.Writes}.Get(direction)
		if !(rate >= 0 && rate <= mostRequests) {
			return w, fmt.Errorf("%v %ss a second is impossible: give a rate from 0 to %s",
				rate, direction, human.Quantity(mostRequests))
		}
	}
	switch {
	case w.Reads == 0 && w.Writes == 0:
		return w, errors.New("there is nothing to estimate: give the reads or the writes a second")
	case w.ItemBytes == 0 && w.Writes > 0:
		return w, errors.New("an item of 0 bytes cannot be written: give its size, such as 1KB")
	}
	return w, nil
}

// withoutFloatError keeps 1.1 × 100 from becoming 110.00000000000001, and so 111 units.
func withoutFloatError(value float64) float64 {
	return math.Round(value*1e9) / 1e9
}

func (e *Estimation) units(direction analyzer.Direction) float64 {
	return analyzer.PerDirection[float64]{Read: e.ReadUnits, Write: e.WriteUnits}.Get(direction)
}

func (e *Estimation) price(prices recommender.Prices) {
	var onDemand, fullyUsed, least, withHeadroom float64
	for _, direction := range analyzer.Directions {
		units, unitMonth := e.units(direction), prices.UnitHour.Get(direction)*advice.HoursPerMonth
		// A provisioned table has at least one unit in each direction.
		*e.Capacity.At(direction) = max(1, int(math.Ceil(units)))
		*e.CapacityWithHeadroom.At(direction) = max(1, int(math.Ceil(withoutFloatError(units*100/e.TargetPercent))))
		onDemand += units * recommender.SecondsPerMonth * prices.RequestUnit.Get(direction)
		fullyUsed += units * unitMonth
		least += float64(e.Capacity.Get(direction)) * unitMonth
		withHeadroom += float64(e.CapacityWithHeadroom.Get(direction))*unitMonth + prices.PolicyMonth()
	}
	e.MonthlyUSD = EstimatedCosts{
		OnDemand: human.Cents(onDemand), Provisioned: human.Cents(least),
		ProvisionedWithHeadroom: human.Cents(withHeadroom),
	}
	if onDemand > 0 {
		e.BreakEvenUtilisation = math.Round(fullyUsed/onDemand*1e4) / 1e4
	}
}

func (e *Estimation) chooseMode(thresholds recommender.Thresholds) {
	saving := e.MonthlyUSD.OnDemand - e.MonthlyUSD.ProvisionedWithHeadroom
	worthIt := thresholds.WorthSaving(saving, e.MonthlyUSD.OnDemand)
	e.StartingMode = analyzer.OnDemand
	if worthIt && e.Steady {
		e.StartingMode = analyzer.Provisioned
	}
	e.Reason = sayStartingMode(*e, saving, worthIt, thresholds.MinHistoryDays)
}

func (e *Estimation) quotaFindings() []advice.Finding {
	findings := []advice.Finding{}
	quotas, provisioned := e.Service.Limits().DefaultQuotas, e.StartingMode == analyzer.Provisioned
	for _, direction := range analyzer.Directions {
		needed := e.Capacity.Get(direction)
		if provisioned {
			needed = e.CapacityWithHeadroom.Get(direction)
		}
		check := func(cause advice.Cause, quota int) {
			if needed > quota {
				findings = append(findings, overDefaultQuota(direction, needed, quota, cause))
			}
		}
		check(advice.CauseTableQuota, quotas.Table.Get(direction))
		if provisioned {
			check(advice.CauseAccountQuota, quotas.Account.Get(direction))
		}
	}
	return findings
}

// prewarmFindings are for a table that starts on-demand. A provisioned one serves its
// capacity from the start.
func (e *Estimation) prewarmFindings(prices recommender.Prices) []advice.Finding {
	var findings []advice.Finding
	for _, direction := range analyzer.Directions {
		target, serves := e.Capacity.Get(direction), e.ServesAtOnce.Get(direction)
		if target > serves && e.StartingMode == analyzer.OnDemand {
			cost := float64(target-serves) * prices.UnitHour.Get(direction)
			findings = append(findings, newTableIsCold(direction, serves, target, cost, peak.RampTo(target, serves)[0].MinutesBefore))
		}
	}
	return findings
}
