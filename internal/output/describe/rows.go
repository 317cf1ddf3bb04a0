package describe

import "slices"

// Row is a line of a summary that stands for some tables, and can take in those of another.
type Row[R any] interface{ Plus(other R) R }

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

// Shortened adds the rows past a limit to rest, so that they still count. A single one stays as it is.
func Shortened[R Row[R]](rows []R, limit int, rest R) []R {
	if len(rows)-1 <= limit {
		return rows
	}
	for _, row := range rows[limit:] {
		rest = rest.Plus(row)
	}
	return append(slices.Clone(rows[:limit]), rest)
}
