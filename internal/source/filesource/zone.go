package filesource

import (
	"slices"
	"time"
)

// applyZone places the times that have no zone in the sheet's.
func (r *reader) applyZone(saved *sheet, cells []cell, parsed []parsedTime) ([]time.Time, error) {
	times := make([]time.Time, len(parsed))
	var zone *time.Location
	if slices.ContainsFunc(parsed, func(p parsedTime) bool { return !p.zoned }) {
		var err error
		if zone, err = r.zoneOf(saved); err != nil {
			return nil, err
		}
	}
	// repeated are the rows whose wall clock came twice, with the later of the two moments.
	var repeated []point
	for i, read := range parsed {
		times[i] = read.at
		if read.zoned {
			continue
		}
		moments := momentsOf(read.at, zone)
		if len(moments) == 0 {
			return nil, saved.errorAt(cells[i].line, "there was no %s in %s, where the clocks went forward then: "+
				"give the --timezone that the file was saved in", quote(cells[i].text), zone)
		}
		times[i] = moments[0]
		if len(moments) > 1 {
			repeated = append(repeated, point{at: moments[1], line: i})
		}
	}
	for _, night := range groupBy(repeated, func(p point) int64 {
		start, _ := p.at.In(zone).ZoneBounds()
		return start.Unix()
	}) {
		if !separatePasses(times, night) {
			row := cells[night[0].line]
			return nil, saved.errorAt(row.line,
				"%s came twice in %s, where the clocks went back, and the order of the rows does not tell which is "+
					"which: export times in UTC or with their offset", quote(row.text), zone)
		}
	}
	return times, nil
}

// momentsOf lists, earliest first, the moments at which a zone's clocks showed a time.
func momentsOf(wall time.Time, zone *time.Location) []time.Time {
	if zone == time.UTC {
		return []time.Time{wall}
	}
	var moments []time.Time
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		_, offset := near.In(zone).Zone()
		candidate := wall.Add(-time.Duration(offset) * time.Second)
		if _, actual := candidate.In(zone).Zone(); actual == offset && !slices.ContainsFunc(moments, candidate.Equal) {
			moments = append(moments, candidate)
		}
	}
	return moments
}

// separatePasses moves the rows of the second pass through a repeated hour to their later
// moment. In a file that runs in time order, that pass begins where the clock steps back.
// Each point's line is its position in times.
func separatePasses(times []time.Time, night []point) bool {
	night = slices.Clone(night)
	before, after := night[0].line-1, night[len(night)-1].line+1
	if after-before-1 != len(night) {
		return false
	}
	if times[0].After(times[len(times)-1]) {
		slices.Reverse(night)
		before, after = after, before
	}
	var turns []int
	for i := 1; i < len(night); i++ {
		if !night[i].at.After(night[i-1].at) {
			turns = append(turns, i)
		}
	}
	inFile := func(row int) bool { return row >= 0 && row < len(times) }
	switch {
	case len(turns) > 1:
		return false
	case len(turns) == 1:
		night = night[turns[0]:]
	case !inFile(before) && inFile(after):
		// The file begins in the second pass.
	default:
		// The file has the hour only once, and either pass gives the same peaks and cost.
		return true
	}
	for _, row := range night {
		times[row.line] = row.at
	}
	return true
}
