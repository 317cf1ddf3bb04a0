package fleet

import (
	"slices"
	"time"

	"tablefit/advice"
)

const hoursPerWeek = 7 * 24

// hourGrid is the run of clock hours on which the usage of different tables is added up.
// It is as long as the longest window, and ends with the latest.
type hourGrid struct {
	start time.Time
	hours int
}

func hourGridOver(tables []advice.Recommendation) hourGrid {
	var end time.Time
	hours := 1
	for _, table := range tables {
		for _, usage := range slices.Concat(table.Summary.Present, table.Summary.Advised) {
			length := max(len(usage.Units.Read), len(usage.Units.Write), len(usage.ReplicatedWrites))
			hours = max(hours, length)
			if last := usage.Start.Add(time.Duration(length) * time.Hour); last.After(end) {
				end = last
			}
		}
	}
	return hourGrid{start: end.Add(-time.Duration(hours) * time.Hour), hours: hours}
}

// place puts one table's hours on the grid. A table goes on running outside its window, so
// a missing hour is not zero: it repeats the same hour of the nearest week, or else day.
func (g hourGrid) place(start time.Time, values []float32) byHour {
	if len(values) == 0 {
		return nil
	}
	cycle := len(values)
	if cycle >= hoursPerWeek {
		cycle = hoursPerWeek
	} else if cycle >= 24 {
		cycle = 24
	}
	offset := int(g.start.Sub(start) / time.Hour)
	placed := make(byHour, g.hours)
	for hour := range placed {
		i := hour + offset
		if i < 0 {
			i += (cycle - 1 - i) / cycle * cycle
		} else if i >= len(values) {
			i -= (i - len(values) + cycle) / cycle * cycle
		}
		placed[hour] = float64(values[i])
	}
	return placed
}

// byHour holds units or dollars for each hour of a grid. Nil is zero throughout.
type byHour []float64

// add adds factor times other.
func (h *byHour) add(other byHour, factor float64) {
	if *h == nil && other != nil {
		*h = make(byHour, len(other))
	}
	for hour, value := range other {
		(*h)[hour] += value * factor
	}
}

// above is how far each hour exceeds the same hour of other.
func (h byHour) above(other byHour) byHour {
	excess := slices.Clone(h)
	excess.add(other, -1)
	return excess.beyond(0)
}

// beyond is how far each hour exceeds a level.
func (h byHour) beyond(level float64) byHour {
	excess := slices.Clone(h)
	for hour, value := range h {
		excess[hour] = max(0, value-level)
	}
	return excess
}

// meanUpTo is the mean of the part that lies under a level.
func (h byHour) meanUpTo(level float64) float64 {
	total := 0.0
	for _, value := range h {
		total += min(value, level)
	}
	return total / float64(max(1, len(h)))
}

func (h byHour) at(hour int) float64 {
	if h == nil {
		return 0
	}
	return h[hour]
}

func (h byHour) mean() float64 {
	return h.meanUpTo(h.peak())
}

func (h byHour) peak() float64 {
	if len(h) == 0 {
		return 0
	}
	return slices.Max(h)
}
