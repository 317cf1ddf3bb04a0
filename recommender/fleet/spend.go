package fleet

import (
	"tablefit/advice"
	"tablefit/analyzer"
)

// place is a region, and the accounts that share commitments there.
type place struct{ region, buyer string }

// spend is a place's usage, split by what can pay for it.
type spend struct {
	// reservable is in units, and the other three in dollars an hour at list price.
	reservable                          analyzer.PerDirection[byHour]
	replicated, otherCapacity, onDemand byHour
}

// placed is a Usage's hours on the grid.
type placed struct {
	units      analyzer.PerDirection[byHour]
	replicated byHour
}

func (g hourGrid) placeAll(usage advice.Usage) placed {
	return placed{
		units: analyzer.PerDirection[byHour]{
			Read: g.place(usage.Start, usage.Units.Read), Write: g.place(usage.Start, usage.Units.Write),
		},
		replicated: g.place(usage.Start, usage.ReplicatedWrites),
	}
}

// addSpend adds some hours in the mode and class of a usage, or with a factor of -1 takes them away.
func (f *fleet) addSpend(s *spend, service analyzer.Service, usage advice.Usage, hours placed, factor float64) {
	prices := f.prices(service, usage.Region, usage.Class)
	switch {
	case usage.Mode != analyzer.Provisioned:
		s.onDemand.add(hours.units.Read, factor*3600*prices.RequestUnit.Read)
		s.onDemand.add(hours.units.Write, factor*3600*prices.RequestUnit.Write)
		s.onDemand.add(hours.replicated, factor*3600*prices.ReplicatedRequestUnit)
	case isStandardDynamoDB(service, usage):
		s.reservable.Read.add(hours.units.Read, factor)
		s.reservable.Write.add(hours.units.Write, factor)
		s.replicated.add(hours.replicated, factor*prices.ReplicatedUnitHour)
	default:
		s.otherCapacity.add(hours.units.Read, factor*prices.UnitHour.Read)
		s.otherCapacity.add(hours.units.Write, factor*prices.UnitHour.Write)
		s.otherCapacity.add(hours.replicated, factor*prices.ReplicatedUnitHour)
	}
}
