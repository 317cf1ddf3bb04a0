package filesource

import (
	"fmt"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
)

const (
	// notedGap is the shortest stretch without rows that the report mentions.
	notedGap = 6 * time.Hour
	// longestIdleGap is the longest stretch without rows inside a file that reads as idle.
	// A weekend or a holiday is shorter, and a mistyped month or year is longer.
	longestIdleGap = 7 * day
	// shortDay allows for a day's file that shares its first and last period with its
	// neighbours, on the day the clocks go forward.
	shortDay = 22 * time.Hour
)

// stretch is the time from one moment up to another.
type stretch struct{ from, to time.Time }

func (s stretch) length() time.Duration { return s.to.Sub(s.from) }

func (s stretch) String() string {
	const yearFirst = "2006-01-02 15:04 UTC"
	return fmt.Sprintf("%s, from %s to %s", human.Duration(s.length().Truncate(time.Hour)),
		s.from.UTC().Format(yearFirst), s.to.UTC().Format(yearFirst))
}

// covered lists, earliest first, the time that each piece's sheet covers.
func covered(pieces []*column) []stretch {
	var stretches []stretch
	for _, piece := range pieces {
		if rows := piece.sheet.rows; len(rows) > 0 {
			whole := stretch{rows[0].at, rows[len(rows)-1].at.Add(time.Minute)}
			// The last row may belong to a column with a shorter period than this one's.
			if last := len(piece.points) - 1; piece.period == finestPeriod(ofKind(piece.sheet.columns, consumed)) {
				whole.to = rows[len(rows)-1].at.Add(piece.period)
			} else if last >= 0 {
				whole.to = analyzer.Latest(whole.to, piece.points[last].at.Add(piece.period))
			}
			stretches = append(stretches, whole)
		}
	}
	slices.SortFunc(stretches, func(a, b stretch) int { return a.from.Compare(b.from) })
	return stretches
}

// extent reaches from the first time that the pieces cover to the last.
func extent(pieces []*column) (whole stretch) {
	for i, next := range covered(pieces) {
		if i == 0 {
			whole.from = next.from
		}
		whole.to = analyzer.Latest(whole.to, next.to)
	}
	return whole
}

// gapCheck keeps time that was never exported from reading as idle.
type gapCheck struct {
	// allIdle is --idle-gaps.
	allIdle bool
	// longest is the longest gap that was taken for idle.
	longest stretch
	// onGap may be nil.
	onGap func(from, to time.Time)
}

func (g *gapCheck) accept(gap stretch) {
	if gap.length() > g.longest.length() {
		g.longest = gap
	}
}

// within checks one sheet. CloudWatch leaves idle periods out, so gaps here are idle.
func (g *gapCheck) within(saved *sheet) error {
	period := finestPeriod(ofKind(saved.columns, consumed))
	for i := 1; i < len(saved.rows); i++ {
		before, after := saved.rows[i-1], saved.rows[i]
		gap := stretch{before.at.Add(period), after.at}
		if gap.length() > longestIdleGap && !g.allIdle {
			return fmt.Errorf("%s: there are no rows for %s, between %ss %d and %d: correct a wrong date, add the "+
				"missing rows, or give --idle-gaps if the table was idle then",
				saved.file, gap, saved.unit, before.line, after.line)
		}
		if gap.length() > 0 && g.onGap != nil {
			g.onGap(gap.from, gap.to)
		}
		g.accept(gap)
	}
	return nil
}

// between checks that the pieces of one series cover the window. A response without
// datapoints does not say which day it is for, so each may stand for any one missing day.
func (g *gapCheck) between(pieces []*column, window stretch) error {
	stretches := covered(pieces)
	emptyDays := len(pieces) - len(stretches)
	reached, previous := window.from, time.Duration(0)
	for _, next := range append(stretches, stretch{window.to, window.to}) {
		gap := stretch{reached, next.from}
		missing := int(gap.length() / day)
		if missing == 0 && gap.length() >= shortDay && max(previous, next.length()) >= shortDay {
			missing = 1
		}
		if emptyDays -= max(missing, 0); emptyDays < 0 && !g.allIdle {
			return fmt.Errorf("no file covers %s for %s, at the period of %s (%s): add the missing file, leave out "+
				"the files beyond the gap, or give --idle-gaps if the table was idle then",
				quote(pieces[0].title), gap, pieces[0].sheet.file, human.Duration(pieces[0].period))
		}
		g.accept(gap)
		reached, previous = analyzer.Latest(reached, next.to), next.length()
	}
	return nil
}
