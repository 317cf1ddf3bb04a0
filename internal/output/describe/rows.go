package describe

import "slices"

// Row is a line of a summary that stands for some tables, and can take in those of another.
type Row[R any] interface {
	Plus(other R) R
	// Dollars is the monthly sum that it shows.
	Dollars() float64
}

// Joined makes one row of those that are alike, in the place of the first.
func Joined[R Row[R]](rows []R, alike func(a, b R) bool) []R {
	var joined []R
	for _, row := range rows {
		if at := slices.IndexFunc(joined, func(other R) bool { return alike(other, row) }); at >= 0 {
			joined[at] = joined[at].Plus(row)
		} else {
			joined = append(joined, row)
		}
	}
	return joined
}

// mostHiddenUSD is the monthly sum from which rows are worth their room, however full a summary is.
const mostHiddenUSD = 1000

// Shortened adds the last rows to rest, so that they still count. It stops at a limit, or before rest would hide
// a large sum. A single row stays as it is.
func Shortened[R Row[R]](rows []R, limit int, rest R) []R {
	kept, hidden := len(rows), 0.0
	for ; kept > limit && hidden+rows[kept-1].Dollars() < mostHiddenUSD; kept-- {
		hidden += rows[kept-1].Dollars()
	}
	if len(rows)-kept <= 1 {
		return rows
	}
	for _, row := range rows[kept:] {
		rest = rest.Plus(row)
	}
	return append(slices.Clone(rows[:kept]), rest)
}
