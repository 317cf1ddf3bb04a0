package pricebook

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// resolver takes each rate from the first row that has it.
type resolver struct {
	rows    []row
	factor  float64
	used    []bool
	missing []string
}

// resolve lays rows over one another, the first on top, and multiplies the rates by factor.
// It also returns the columns that are needed but that no row has.
func resolve(rows []row, class analyzer.Class, factor float64) (recommender.Prices, []string) {
	r := resolver{rows: rows, factor: factor, used: make([]bool, len(rows))}
	var prefix column
	if class == analyzer.StandardIA {
		prefix = iaPrefix
	}
	prices := recommender.Prices{
		RequestUnit: analyzer.PerDirection[float64]{
			Read: r.need(prefix + readRequest), Write: r.need(prefix + writeRequest),
		},
		UnitHour: analyzer.PerDirection[float64]{
			Read: r.need(prefix + readHour), Write: r.need(prefix + writeHour),
		},
		StorageGBMonth: r.need(prefix + storage),
		AlarmMonth:     r.or(alarm, alarmMonthUSD*factor),
	}
	// Keyspaces lists no rate for replicated writes because it bills them as ordinary ones,
	// and DynamoDB's equals the ordinary one in every region.
	prices.ReplicatedRequestUnit = r.or(prefix+replicatedRequest, prices.RequestUnit.Write)
	prices.ReplicatedUnitHour = r.or(prefix+replicatedHour, prices.UnitHour.Write)
	if class != analyzer.StandardIA {
		prices.Reserved = r.reserved()
	}
	prices.Source = r.source()
	return prices, r.missing
}

func (r *resolver) find(name column) (float64, bool) {
	for i, row := range r.rows {
		if rate, found := row.rates[name]; found {
			r.used[i] = true
			return rate * r.factor, true
		}
	}
	return 0, false
}

func (r *resolver) need(name column) float64 {
	rate, found := r.find(name)
	if !found {
		r.missing = append(r.missing, string(name))
	}
	return rate
}

func (r *resolver) or(name column, otherwise float64) float64 {
	if rate, found := r.find(name); found {
		return rate
	}
	return otherwise
}

// reserved lists the terms on sale. A term needs all four of its rates, or none.
func (r *resolver) reserved() []recommender.ReservedTerm {
	var terms []recommender.ReservedTerm
	for _, years := range reservedYears {
		missingBefore := len(r.missing)
		term := recommender.ReservedTerm{Years: years}
		for _, direction := range analyzer.Directions {
			upfront, hourly := reservedColumns(years, direction)
			*term.Upfront.At(direction), *term.Hourly.At(direction) = r.need(upfront), r.need(hourly)
		}
		if term == (recommender.ReservedTerm{Years: years}) {
			r.missing = slices.Delete(r.missing, missingBefore, len(r.missing))
			continue
		}
		terms = append(terms, term)
	}
	return terms
}

// source names the rows that gave a rate, and carries the date of the top one.
func (r *resolver) source() advice.PriceSource {
	var source advice.PriceSource
	for i, row := range r.rows {
		switch {
		case !r.used[i]:
		case source.Name == "":
			source = advice.PriceSource{Name: row.source, Date: row.date}
		default:
			source.Name += " (over " + row.source + " of " + row.date + ")"
		}
	}
	return source
}
