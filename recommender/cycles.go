package recommender

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
)

// run is some days that stand out from their weekdays, as a monthly job's do.
type run struct {
	first, end int
	// excess is the sum of their mean rates above the usual.
	excess float64
}

const (
	monthDays = advice.HoursPerMonth / 24.0
	// A job that comes every month, on a date or on a weekday, starts this many days after its last run.
	shortestMonth, longestMonth = 27, 36
	// longestRun is half a month. Traffic that stays longer is a level, and no job.
	longestRun = 16
)

// longRunMean is the mean rate of traffic that comes and goes in a cycle of more than a week. A single run counts
// as monthly if it is over, and the days do not reach back far enough to show that it is not.
func longRunMean(days []float64) (mean float64, recurs bool) {
	days = days[max(0, len(days)-2*longestMonth):]
	runs, quiet := runsIn(days)
	var whole []run
	for _, r := range runs {
		if r.end-r.first > longestRun+1 {
			return 0, false
		}
		if r.first > 0 && r.end < len(days) {
			whole = append(whole, r)
		}
	}
	if len(whole) == 0 {
		// A month that opens and closes within a run holds just one.
		last := analyzer.Series{Values: days[max(0, len(days)-30):]}
		return last.Mean(), len(runs) == 2 && len(days) >= shortestMonth && len(days) <= longestMonth
	}
	var excess, length float64
	for _, r := range whole {
		excess, length = excess+r.excess/float64(len(whole)), max(length, float64(r.end-r.first))
	}
	// The end of a run that began before the first day dates it too.
	first, last, cycle := runs[0], runs[len(runs)-1], monthDays
	if len(runs) > 1 {
		cycle = float64(last.first-first.first) / float64(len(runs)-1)
		if first.first == 0 {
			cycle += max(length-float64(first.end), 0) / float64(len(runs)-1)
		}
	}
	if cycle >= shortestMonth && cycle <= longestMonth {
		cycle = monthDays
	}
	overdue := float64(len(days)-last.first) > analyzer.StandsOut*cycle
	outlasts := last.end == len(days) && float64(last.end-last.first) > length+2
	lone := len(runs) == 1 && (first.first > longestMonth || len(days) < shortestMonth)
	// Under a fiftieth of the traffic, the choice of days hardly moves the price.
	return quiet + excess/cycle, !overdue && !outlasts && !lone && cycle <= longestMonth && excess/cycle > quiet/50
}

// runsIn finds the days that stand at least half as far above their weekday as the busiest does. Quiet is the
// mean of the last two weeks without them.
func runsIn(days []float64) (runs []run, quiet float64) {
	usual, above := make([]float64, 7), make([]float64, len(days))
	for weekday := range usual {
		var same []float64
		for day := weekday; day < len(days); day += 7 {
			same = append(same, days[day])
		}
		usual[weekday] = analyzer.Percentile(same, 25)
	}
	bar := (analyzer.StandsOut - 1) * analyzer.Series{Values: usual}.Mean()
	for day, rate := range days {
		above[day] = max(rate-usual[day%7], 0)
		bar = max(bar, above[day]/2)
	}
	// A run takes in a weekend, and the days on either side that it may have begun or ended in.
	for day, excess := range above {
		if last := len(runs) - 1; excess > bar && last >= 0 && day-runs[last].end <= 2 {
			runs[last].end = day + 1
		} else if excess > bar {
			runs = append(runs, run{first: day, end: day + 1})
		}
	}
	// Runs do not explain traffic that has since fallen below its usual days.
	if newLevel*analyzer.Median(days[max(0, len(days)-7):]) < analyzer.Median(usual) {
		return nil, 0
	}
	others, noise := slices.Clone(days), analyzer.Percentile(above, 40)
	for i, r := range runs {
		for day := max(r.first-1, 0); day < min(r.end+1, len(days)); day++ {
			excess := max(above[day]-noise, 0)
			runs[i].excess, others[day] = runs[i].excess+excess, days[day]-excess
		}
	}
	return runs, analyzer.Series{Values: others[max(0, len(others)-14):]}.Mean()
}
