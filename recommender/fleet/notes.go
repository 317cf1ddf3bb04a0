package fleet

import (
	"fmt"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// shown are the tables that the report will have.
func (f *fleet) shown() []advice.Recommendation {
	return f.tables[:len(f.tables)-f.holdings.Hidden]
}

// alarmNotes names what the auto scaled tables that are kept still cost, where all capacity is free.
func (f *fleet) alarmNotes() []string {
	ledgers := f.ledgers(f.holdings, func(_, advised []advice.Usage) []advice.Usage { return advised })
	tables, alarms, usd := 0, 0, 0.0
	for _, table := range f.shown() {
		if table.Verdict != advice.Keep || table.Current.Mode != analyzer.Provisioned || !ledgers.allFree(table) {
			continue
		}
		before := alarms
		for _, part := range table.Current.Parts() {
			for _, direction := range analyzer.Directions {
				if table.Current.Of(part).Get(direction).Target > 0 {
					alarms += recommender.AlarmsPerPolicy
					usd += f.prices(table.Service, table.RegionOf(part), analyzer.Standard).PolicyMonth()
				}
			}
		}
		if alarms > before {
			tables++
		}
	}
	if usd == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The free tier covers the capacity of %s, so the whole bill for that throughput is "+
		"auto scaling's %s: %s a month. Fixed capacity needs no alarms.",
		human.Count(tables, "auto scaled table"), human.Count(alarms, "CloudWatch alarm"), human.Dollars(usd))}
}

// reservationNotes qualifies savings that a reservation could have paid for. No public API lists reservations, and
// Cost Explorer has only a month's unit-hours, which give neither their size today nor their end.
func (f *fleet) reservationNotes() []string {
	if f.holdings.Reserved != nil {
		return nil
	}
	reservable := false
	for _, table := range f.shown() {
		if table.Saving() > 0 && !reservable {
			f.shifts(table, func(region string, givenUp, _ coverable) {
				reservable = reservable || givenUp.units.Read.peak()+givenUp.units.Write.peak() > 0 &&
					len(f.prices(table.Service, region, analyzer.Standard).Reserved) > 0
			})
		}
	}
	if !reservable {
		return nil
	}
	return []string{advice.UndeclaredReservations}
}
