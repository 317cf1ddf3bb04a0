package filesource

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tablefit/human"
)

// The period decides every rate: a 5-minute sum taken for a minute's is five times too
// high. Files leave idle periods out, and an idle table reports its zeros at longer
// intervals, so only the time from a row with traffic to the next row shows the period.
const (
	longestPeriod = time.Hour
	// firmEvidence is how many busy rows must be followed after exactly one period.
	firmEvidence = 20
	// coarseRun is how many evenly spaced values in a row suggest a longer period. In random
	// sparse traffic, a run so long has a chance below one in a million at each row.
	coarseRun = 10
)

// coarsePeriods are those that an export may change to.
var coarsePeriods = []time.Duration{5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour}

// UsablePeriod holds for whole minutes up to an hour, and for seconds that divide a minute.
func UsablePeriod(period time.Duration) bool {
	if period < time.Minute {
		return period >= time.Second && time.Minute%period == 0
	}
	return period <= longestPeriod && period%time.Minute == 0
}

// findPeriods gives every column of consumption its period, in whole minutes.
func (r *reader) findPeriods(columns []*column) error {
	for _, column := range columns {
		if err := cmp.Or(column.dropRepeats(r.options.Period), r.applyPeriodFlag(column)); err != nil {
			return err
		}
	}
	for _, saved := range sheetsOf(columns) {
		if err := saved.alignToMinutes(); err != nil {
			return err
		}
	}
	consumption := ofKind(columns, consumed)
	unstated := slices.DeleteFunc(slices.Clone(consumption), func(c *column) bool { return c.period != 0 })
	var quiet []*sheet
	for _, saved := range sheetsOf(unstated) {
		if found := rowSpacingOf(saved); found.isFirm() {
			saved.setPeriod(found.step)
		} else {
			quiet = append(quiet, saved)
		}
	}
	if err := findQuietPeriods(quiet, finestPeriod(consumption)); err != nil {
		return err
	}
	for _, column := range unstated {
		if err := column.checkOnePeriod(); err != nil {
			return err
		}
	}
	return checkSamePeriod(consumption, unstated)
}

// checkSamePeriod refuses a series whose rows are further apart than the other series' and whose
// label states no period. It may hold hourly sums, or a job that runs for a minute each hour.
func checkSamePeriod(consumption, unstated []*column) error {
	usual := finestPeriod(consumption)
	for _, pieces := range groupBy(consumption, (*column).key) {
		own := finestPeriod(pieces)
		if i := slices.IndexFunc(pieces, func(c *column) bool {
			return c.period == own &&
				slices.Contains(unstated, c)
		}); i >= 0 && own != usual {
			return fmt.Errorf("the values of %s are %s apart, while the period elsewhere is %s: %s",
				pieces[i], human.Duration(own), human.Duration(usual), onePeriod(usual))
		}
	}
	return nil
}

func onePeriod(period time.Duration) string {
	return fmt.Sprintf("export it all with one period, or give --period %dm if the periods between were idle",
		period/time.Minute)
}

func (r *reader) applyPeriodFlag(c *column) error {
	switch given := r.options.Period; {
	case c.kind == provisioned:
	// Tables report once a minute, so "Sum 5" more likely means minutes. The rows tell.
	case c.period < time.Minute:
		c.period = given
	case !UsablePeriod(c.period):
		return fmt.Errorf("%s has a period of %s, which hides the peaks that capacity must cover: export it with a "+
			"period of 60, 300 or 3600 seconds", c, human.Duration(c.period))
	case given != 0 && given != c.period:
		return fmt.Errorf("%s has a period of %s, which is not the one given: leave out --period",
			c, human.Duration(c.period))
	}
	return nil
}

// findQuietPeriods handles sheets with little traffic, such as a quiet day's file. They take
// the period of the other files if they fit it, and are otherwise measured together.
func findQuietPeriods(sheets []*sheet, known time.Duration) error {
	sheets = slices.DeleteFunc(sheets, func(saved *sheet) bool {
		fits := known != 0 && spacing(saved.rows)%known == 0
		if fits {
			saved.setPeriod(known)
		}
		return fits
	})
	if len(sheets) == 0 {
		return nil
	}
	found := rowSpacingOf(sheets...)
	if !found.isLikely() {
		file := sheets[0].file
		if found.step > longestPeriod {
			return fmt.Errorf("%s: its times are at least %s apart, and sums over more than an hour hide the peaks "+
				"that capacity must cover: export shorter periods, or give --period 1m or the like if the periods "+
				"between were idle", file, human.Duration(found.step))
		}
		return fmt.Errorf("%s: its times are too few or too uneven to tell the period that each value sums: give "+
			"it, as in --period 1m or --period 5m", file)
	}
	for _, saved := range sheets {
		saved.setPeriod(found.step)
	}
	return nil
}

func (s *sheet) setPeriod(period time.Duration) {
	for _, column := range s.columns {
		column.period = cmp.Or(column.period, period)
	}
}

// rowSpacing counts how soon rows follow busy rows.
type rowSpacing struct {
	// step is the longest period that fits every row.
	step time.Duration
	// adjacent counts gaps of one step, commonest those of the most frequent length.
	adjacent, commonest, gaps int
	// idle means that no busy row has a row after it, so all gaps were counted.
	idle bool
}

func rowSpacingOf(sheets ...*sheet) rowSpacing {
	var rows []point
	busy := map[int64]bool{}
	for _, saved := range sheets {
		rows = append(rows, saved.rows...)
		for _, column := range ofKind(saved.columns, consumed) {
			for _, p := range column.points {
				if p.value > 0 {
					busy[p.at.Unix()] = true
				}
			}
		}
	}
	rows = distinctTimes(rows)
	if len(rows) > 0 {
		delete(busy, rows[len(rows)-1].at.Unix())
	}
	found := rowSpacing{step: spacing(rows), idle: len(busy) == 0}
	counts := map[time.Duration]int{}
	for i := 1; i < len(rows); i++ {
		if found.idle || busy[rows[i-1].at.Unix()] {
			gap := rows[i].at.Sub(rows[i-1].at)
			counts[gap]++
			found.gaps++
			found.commonest = max(found.commonest, counts[gap])
		}
	}
	found.adjacent = counts[found.step]
	return found
}

// fits is false where another gap is far more common than the step, as when one stray
// row lies between 5-minute periods.
func (c rowSpacing) fits() bool {
	return c.adjacent > 0 && 2*c.adjacent >= c.commonest && c.step <= longestPeriod
}

func (c rowSpacing) isFirm() bool {
	return c.fits() && !c.idle && c.adjacent >= firmEvidence
}

// isLikely needs less evidence for a step of a minute, since no period is shorter.
func (c rowSpacing) isLikely() bool {
	return c.fits() && (c.step == time.Minute || 2*c.adjacent >= c.gaps || c.adjacent >= firmEvidence)
}

// checkOnePeriod refuses a column in which a long run of values keeps to a longer period.
// They may be sums over that period, or a job that runs that often.
func (c *column) checkOnePeriod() error {
	for _, coarse := range coarsePeriods {
		if coarse < 3*c.period || coarse%c.period != 0 {
			continue
		}
		run, first := 0, 0
		for i := 1; i < len(c.points); i++ {
			switch gap := c.points[i].at.Sub(c.points[i-1].at); {
			case gap%coarse != 0:
				run, first = 0, i
			case gap == coarse && c.points[i-1].value > 0:
				run++
			}
			if run == coarseRun {
				return c.sheet.errorAt(c.points[first].line,
					"from %s, the values of %s are %s apart, while the period elsewhere is %s: %s",
					human.Time(c.points[first].at), quote(c.title), human.Duration(coarse),
					human.Duration(c.period), onePeriod(c.period))
			}
		}
	}
	return nil
}
