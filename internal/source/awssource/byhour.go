package awssource

import (
	"slices"
	"time"

	"tablefit/analyzer"
)

// chooseResolution shows the table's hours to the screen, which says whether its minutes are needed.
func (r *run) chooseResolution(read *reading) {
	if read.byHour = r.screen != nil && read.couldSaveMinutes(); read.byHour {
		read.byHour = !r.screen.NeedsMinutes(read.observation(r.now))
	}
}

// couldSaveMinutes is false for a table that was throttled in the window, or active for an hour of it at most.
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

// spreadOver gives each minute the mean of its clock hour.
func (m *summedMetric) spreadOver(minutes analyzer.Series) {
	addRates(minutes, m.hours.series)
	// The last hour has not ended, so its sum is that of fewer minutes.
	last := minutes.Between(minutes.End().Truncate(time.Hour), minutes.End())
	for i := range last.Values {
		last.Values[i] *= time.Hour.Minutes() / float64(len(last.Values))
	}
}
