package filesource

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
)

// lookBack joins a series' longer periods to its shortest, by the hour. It is empty if
// they reach no further back. Those fine enough to show a short job become the metrics' details.
func (r *reader) lookBack(layers [][]*column, metrics *analyzer.Metrics, gaps *gapCheck) (analyzer.Series, error) {
	recent := metrics.Consumed
	if len(layers) == 1 {
		return analyzer.Series{}, nil
	}
	if err := checkNothingLost(slices.Concat(layers[1:]...), recent); err != nil {
		return analyzer.Series{}, err
	}
	all := slices.Concat(layers...)
	whole := extent(all)
	if whole.to.Sub(recent.End()) >= shortDay {
		return analyzer.Series{}, fmt.Errorf("the period of %s is %s only until %s, and longer in the files after "+
			"that: analyze the files of one period, or give --period if they all have the same",
			quote(all[0].title), human.Duration(recent.Step), human.Time(recent.End()))
	}
	whole.to = recent.End()
	// Days without values before the first would read as growth.
	if first, ok := firstValue(all); ok && first.Sub(whole.from) >= day && !r.options.IdleGaps {
		whole.from = first
	}
	if !whole.from.Before(recent.Start) {
		return analyzer.Series{}, nil
	}
	if err := gaps.between(all, whole); err != nil {
		return analyzer.Series{}, err
	}
	minutes := analyzer.Series{Start: whole.from, Step: time.Minute,
		Values: make([]float64, whole.length()/time.Minute)}
	for _, layer := range slices.Backward(layers[1:]) {
		if !slices.ContainsFunc(layer, hasPoints) {
			continue
		}
		older, err := rates(layer, extent(layer))
		if err != nil {
			return older, err
		}
		for _, part := range withoutHoles(older.Between(whole.from, whole.to), minutes) {
			copy(minutes.Between(part.Start, whole.to).Values, part.Minutes().Values)
			if part.Step <= analyzer.DetailStep && part.Start.Before(recent.Start) {
				metrics.Details = append(metrics.Details, part)
			}
		}
	}
	// The finest come first.
	slices.SortStableFunc(metrics.Details, func(a, b analyzer.Series) int { return cmp.Compare(a.Step, b.Step) })
	copy(minutes.Between(recent.Start, whole.to).Values, recent.Minutes().Values)
	r.note("The period is %s from %s on. Earlier traffic has longer periods, which hide shorter spikes.",
		human.Duration(recent.Step), human.Time(recent.Start))
	return minutes.Means(time.Hour), nil
}

// withoutHoles cuts out of a series each clock hour that is empty in it, though longer periods had traffic then.
func withoutHoles(fine, coarse analyzer.Series) []analyzer.Series {
	var parts []analyzer.Series
	from := fine.Start
	for hour := from.Truncate(time.Hour); hour.Before(fine.End()); hour = hour.Add(time.Hour) {
		next := hour.Add(time.Hour)
		if fine.Overlapping(hour, next).Peak() == 0 && coarse.Between(hour, next).Peak() > 0 {
			parts, from = append(parts, fine.Between(from, hour)), next
		}
	}
	parts = append(parts, fine.Between(from, fine.End()))
	return slices.DeleteFunc(parts, func(part analyzer.Series) bool { return !part.Known() })
}

// checkNothingLost refuses traffic inside the window that only a longer period records.
func checkNothingLost(coarser []*column, recent analyzer.Series) error {
	for _, piece := range coarser {
		for _, p := range piece.points {
			// A step either side allows for periods that do not line up.
			from, to := p.at.Add(-recent.Step), p.at.Add(piece.period+recent.Step)
			if p.value > 0 && !from.Before(recent.Start) && !to.After(recent.End()) &&
				recent.Between(from, to).Total() == 0 {
				return piece.sheet.errorAt(p.line,
					"%s has values %s apart around %s, and none in the files whose period is %s: %s",
					quote(piece.title), human.Duration(piece.period), human.Time(p.at),
					human.Duration(recent.Step), onePeriod(recent.Step))
			}
		}
	}
	return nil
}
