package analyzer

import (
	"math"
	"slices"
)

// ranked finds values by their place in sorted order, in a tenth of the time of sorting them all. It
// groups them by size in one pass, and sorts only the groups that are asked for.
type ranked struct {
	grouped []float64
	// ends has the place after each group.
	ends []int
}

// The bits of numbers that are not negative sort as the numbers do. Without the last 44, there are 256
// groups to a doubling. The lowest group takes all that lies 16 doublings under the peak.
const (
	rankGroups  = 16 * 256
	droppedBits = 44
)

func rank(values []float64, peak float64) ranked {
	top := math.Float64bits(peak)
	groupOf := func(value float64) uint64 {
		return rankGroups - 1 - min((top-math.Float64bits(value))>>droppedBits, rankGroups-1)
	}
	next := make([]int, rankGroups+1)
	for _, value := range values {
		next[groupOf(value)+1]++
	}
	for group := range rankGroups {
		next[group+1] += next[group]
	}
	grouped := make([]float64, len(values))
	for _, value := range values {
		group := groupOf(value)
		grouped[next[group]] = value
		next[group]++
	}
	return ranked{grouped: grouped, ends: next[:rankGroups]}
}

func (r ranked) at(place int) float64 {
	group, _ := slices.BinarySearch(r.ends, place+1)
	start := 0
	if group > 0 {
		start = r.ends[group-1]
	}
	slices.Sort(r.grouped[start:r.ends[group]])
	return r.grouped[place]
}

// percentile is that of all the values, which lies between two neighbours.
func (r ranked) percentile(percent float64) float64 {
	place, beyond := math.Modf(percent / 100 * float64(len(r.grouped)-1))
	if beyond == 0 {
		return r.at(int(place))
	}
	return Percentile([]float64{r.at(int(place)), r.at(int(place) + 1)}, 100*beyond)
}
