package awssource

import (
	"context"
	"slices"
	"time"

	"tablefit/analyzer"
)

// chooseResolution tries the table on its hours. Those that the window cuts are still whole at this point,
// and its capacity and scaling log are unread, so complete tries it again.
func (r *run) chooseResolution(read *reading) {
	if read.byHour = r.screen != nil && read.couldSaveMinutes(); read.byHour {
		read.byHour = !r.screen.NeedsMinutes(read.observation(r.now))
	}
}

// couldSaveMinutes is false for a table that was throttled, and for one that was active so briefly that its
// minutes cost no more than those of the window's first and last hours.
func (r *reading) couldSaveMinutes() bool {
	saves := false
	for _, part := range r.parts {
		if r.failure != "" || part.failure != "" {
			return false
		}
		existed := r.window.since(part.created)
		for _, direction := range analyzer.Directions {
			reader := part.readers.At(direction)
			throttled := func(t *throttling) bool { return len(activeSpans(t.hours.series, existed, 1)) > 0 }
			if slices.ContainsFunc(reader.throttles, throttled) {
				return false
			}
			active := activeSpans(reader.consumed.hours.series, existed, 1)
			saves = saves || len(active) > 0 && active[0].length() > time.Hour
		}
	}
	return saves
}

// complete gives the table's observation once its pending queries are answered. If what they brought
// calls for the minutes after all, it reads them.
func (r *run) complete(ctx context.Context, read *reading) analyzer.Observation {
	awaitAll(read.pending)
	observation := read.observation(r.now)
	if read.byHour && r.screen.NeedsMinutes(observation) {
		read.byHour = false
		var minutes []*query
		for _, part := range read.parts {
			for _, direction := range analyzer.Directions {
				consumed := &part.readers.At(direction).consumed
				consumed.fine = nil
				consumed.refine(r.window, consumed.worthReading(r.window.span, r.window.since(part.created)))
				minutes = append(minutes, consumed.fine...)
				minutes = append(minutes, consumed.detailQueries(r.window, r.window.historySince(part.created))...)
			}
		}
		fetch(ctx, minutes)
		read.pending = append(read.pending, minutes...)
		observation = read.observation(r.now)
	}
	forget(read.pending)
	return observation
}

// cutHours are the parts within a span of its first and last clock hours, where it does not hold them
// whole and they were not idle. An hour's sum does not say on which side of the cut its units fell.
func cutHours(hours analyzer.Series, existed span) []span {
	cut := []span{{existed.start, upToHour(existed.start)}, {existed.end.Truncate(time.Hour), existed.end}}
	return slices.DeleteFunc(cut, func(s span) bool { return s.length() <= 0 || hours.At(s.start) == 0 })
}

// spreadOver gives each minute the mean of its clock hour, or of the part of it that was read more finely.
func (m *summedMetric) spreadOver(minutes analyzer.Series) error {
	if err := m.addFine(minutes); err != nil {
		return err
	}
	for from := minutes.Start.Truncate(time.Hour); from.Before(minutes.End()); from = from.Add(time.Hour) {
		hour, rate := minutes.Between(from, from.Add(time.Hour)), m.hours.series.At(from)
		if hour.Span() < time.Hour && len(m.fine) > 0 {
			rate = hour.Mean()
		}
		for i := range hour.Values {
			hour.Values[i] = rate
		}
	}
	return nil
}
