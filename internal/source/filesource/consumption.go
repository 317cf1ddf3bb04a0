package filesource

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
)

// addConsumption fills in every series of consumption over one window, and returns it.
// Where a series comes in several periods, the shortest makes the window and the others
// only reach further back.
func (r *reader) addConsumption(observation *analyzer.Observation, columns []*column) (stretch, error) {
	var allSeries [][][]*column
	var finest []*column
	for _, pieces := range groupBy(columns, (*column).key) {
		slices.SortStableFunc(pieces, func(a, b *column) int { return cmp.Compare(a.period, b.period) })
		layers := groupBy(pieces, func(c *column) time.Duration { return c.period })
		// A response without datapoints took its period from other files, so it cannot set the window.
		if len(layers) > 1 && len(covered(layers[0])) == 0 {
			layers = layers[1:]
		}
		allSeries, finest = append(allSeries, layers), append(finest, layers[0]...)
	}
	window, err := r.window(finest)
	if err != nil {
		return window, err
	}
	gaps := gapCheck{allIdle: r.options.IdleGaps, onGap: r.options.OnGap}
	for _, saved := range sheetsOf(columns) {
		if err := gaps.within(saved); err != nil {
			return window, err
		}
	}
	for _, layers := range allSeries {
		first := layers[0][0]
		metrics := observation.Of(first.part).At(first.direction)
		if metrics.Consumed, err = rates(layers[0], window); err != nil {
			return window, err
		}
		samePart := slices.DeleteFunc(slices.Clone(finest), func(c *column) bool { return c.part != first.part })
		from, err := r.observedFrom(layers[0], samePart, window)
		if err != nil {
			return window, err
		}
		metrics.Consumed = metrics.Consumed.Between(from, metrics.Consumed.End())
		if metrics.LookBack, err = r.lookBack(layers, metrics, &gaps); err != nil {
			return window, err
		}
		if err := gaps.between(layers[0], window); err != nil {
			return window, err
		}
	}
	if gaps.longest.length() >= notedGap {
		r.note("Time without rows was read as idle. The longest such stretch is %s.", gaps.longest)
	}
	return window, nil
}

func hasPoints(c *column) bool {
	return len(c.points) > 0
}

// firstValue is the time of the earliest value in any of the pieces.
func firstValue(pieces []*column) (first time.Time, ok bool) {
	for _, piece := range pieces {
		if hasPoints(piece) && (!ok || piece.points[0].at.Before(first)) {
			first, ok = piece.points[0].at, true
		}
	}
	return first, ok
}

// window is the time that the files cover. Days of empty rows at its start are left
// out: the table may not have existed, or CloudWatch may have dropped its minutes.
func (r *reader) window(pieces []*column) (stretch, error) {
	window := extent(pieces)
	first, ok := firstValue(pieces)
	if !ok {
		return window, errors.New("the files with the shortest period have no values: leave them out, or export a " +
			"time that has data")
	}
	if empty := (stretch{window.from, first}); empty.length() >= day && !r.options.IdleGaps {
		r.note("The first %s, have no values and were left out. Give --idle-gaps if the table was idle then.", empty)
		window.from = first
	}
	return window, nil
}

// rates lays pieces of one period on a grid that covers the window. Each value goes to the
// nearest period, since files made at different moments may be a minute out of step.
func rates(pieces []*column, window stretch) (analyzer.Series, error) {
	step, origin := pieces[0].period, window.from
	if first, ok := firstValue(pieces); ok {
		origin = first
	}
	series := analyzer.Series{Start: origin.Add(-origin.Sub(window.from).Truncate(step)), Step: step}
	series.Values = make([]float64, max(1, (window.to.Sub(series.Start)+step/2)/step))
	type source struct {
		piece *column
		point *point
	}
	sources := make([]source, len(series.Values))
	for _, piece := range pieces {
		for i := range piece.points {
			next := &piece.points[i]
			slot := min(int((next.at.Sub(series.Start)+step/2)/step), len(sources)-1)
			switch taken := sources[slot]; {
			case taken.piece == piece:
				return series, piece.sheet.errorAt(next.line,
					"%s and %s are less than the period of %s apart: correct the times or --period",
					human.Time(taken.point.at), human.Time(next.at), human.Duration(step))
			case taken.piece != nil && taken.point.value != next.value:
				return series, twoValues(taken.piece, *taken.point, piece, *next)
			}
			sources[slot], series.Values[slot] = source{piece, next}, next.value/step.Seconds()
		}
	}
	return series, nil
}

func twoValues(firstIn *column, first point, secondIn *column, second point) error {
	return secondIn.sheet.errorAt(second.line, "%s has two different values for %s, %v here and %v in %s: give the "+
		"files of one table only, and where exports overlap keep the later one",
		quote(secondIn.title), human.Time(second.at), second.value, first.value, firstIn.sheet.place(first.line))
}
