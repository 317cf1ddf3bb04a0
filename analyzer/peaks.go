package analyzer

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// EarlierPeak is a time before the window, such as a month's end, that would be busier than any
// in the window if it came again. Rates are moved to today's level of traffic.
type EarlierPeak struct {
	// At is the start of its busiest hour.
	At time.Time
	// Rate is the highest that was recorded, and Possible the highest that those sums could hide.
	Rate, Possible float64
	// Gradual means that traffic climbed to it slowly enough for auto scaling to follow.
	Gradual bool
	// Former means that it was the usual thing for a week or more, and then stopped. Nobody can tell
	// whether it is gone, paused for a holiday, or comes every month.
	Former bool
	// rose is the start of the hours in which it jumped, if that was on the day before At.
	rose time.Time
}

const (
	// StandsOut is how far above the window an earlier peak must be to matter. Below that, the
	// ordinary headroom covers it.
	StandsOut = 1.25
	// MostGrowth caps how far a trend is followed. Two weeks of history cannot tell steep
	// exponential growth from linear, and past two doublings they differ more than they agree.
	MostGrowth = 4
)

// DetailSpan is the stretch that Metrics.Details should cover to show the peak's true height, and how it came.
func (p EarlierPeak) DetailSpan() (from, to time.Time) {
	return cmp.Or(p.rose, p.At.Add(-time.Hour)), p.At.Add(2 * time.Hour)
}

// EarlierPeaks lists at most one peak a day, those that may be highest first. An hour's sum shows
// a short job at a fraction of its height, so a source reads the DetailSpan of the first few.
func EarlierPeaks(m Metrics) []EarlierPeak {
	history, windowStart := m.History(), m.Consumed.Start.Truncate(time.Hour)
	if history.Step != time.Hour || !history.Start.Before(windowStart) {
		return nil
	}
	days, unusual := splitDays(history), aboveOtherDays(history)
	window := history.Between(windowStart, history.End())
	standsOut := window.Peak() * StandsOut
	// The window's own odd hours show how much of an excess is mere noise.
	windowJob := 0.0
	for hour := len(history.Values) - len(window.Values); hour < len(history.Values); hour++ {
		windowJob = max(windowJob, jobExcess(unusual, hour))
	}

	var peaks []EarlierPeak
	windowPeak := sync.OnceValue(func() float64 { return m.Consumed.Means(DetailStep).Peak() })
	keepHighest := func(candidates ...hourlyPeak) {
		if len(candidates) == 0 {
			return
		}
		var highest EarlierPeak
		for _, candidate := range candidates {
			if peak := candidate.measure(history, m.Details); peak.Possible > highest.Possible {
				highest = peak
			}
		}
		// A long peak matters even where a short one in the window was as high.
		if highest.Possible > windowPeak()*StandsOut || history.At(highest.At) > standsOut {
			peaks = append(peaks, highest)
		}
	}
	former := newFormerLevel(history, unusual, window)
	for i, day := range days.series {
		day = day.Between(day.Start, windowStart)
		if !day.Known() {
			break
		}
		var candidates []hourlyPeak
		change := days.changeSince(i)
		if long, found := days.longPeak(history, i, day, max(change, 1)); found && long.rate() > standsOut {
			candidates = append(candidates, long)
		} else {
			former.consider(day, standsOut)
		}
		if job, found := shortJob(unusual, day, 2*windowJob, change); found {
			candidates = append(candidates, job)
		}
		keepHighest(candidates...)
	}
	if former.margin > 0 {
		keepHighest(former.highest)
	}
	slices.SortStableFunc(peaks, func(a, b EarlierPeak) int { return cmp.Compare(b.Possible, a.Possible) })
	return peaks
}

// hourlyPeak is an hour that stood above its usual rate. The excess is assumed to grow with the
// table, but not to shrink with it.
type hourlyPeak struct {
	at                  time.Time
	usualThen, usualNow float64
	excess, growth      float64
	// around is the excess in that hour and the two on either side.
	around [5]float64
	former bool
}

// excessAround takes the usual rate off an hour and the two on either side.
func excessAround(hours Series, at time.Time, usual float64) (around [5]float64) {
	for i := range around {
		around[i] = hours.At(at.Add(time.Duration(i-2)*time.Hour)) - usual
	}
	return around
}

func (p hourlyPeak) rate() float64 {
	return p.today(p.excess)
}

func (p hourlyPeak) today(excess float64) float64 {
	return p.usualNow + excess*p.growth
}

// measure finds the peak's height in the details that cover it, or else bounds it by its hours.
func (p hourlyPeak) measure(history Series, details []Series) EarlierPeak {
	peak, dayBefore := EarlierPeak{At: p.at, Former: p.former}, history.Between(p.at.Add(-Day), p.at.Add(time.Hour))
	if p.former {
		peak.Gradual = firstJump(history.Between(history.Start, dayBefore.End()), history.At(p.at)).IsZero()
	} else {
		peak.rose = firstJump(dayBefore, dayBefore.Peak())
		peak.Gradual = peak.rose.IsZero()
	}
	from, to := peak.DetailSpan()
	for _, detail := range details {
		if detail.Between(p.at, p.at.Add(time.Hour)).Span() == time.Hour {
			periods := detail.Between(from, to)
			excess := max(periods.Peak()-p.usualThen, 0)
			peak.Rate, peak.Possible = p.today(excess), p.today(max(excess, straddled(periods.Values)-p.usualThen))
			peak.Gradual = peak.Gradual && excess <= 2*p.excess
			return peak
		}
	}
	// A peak of three hours or more is no short job, though it may fill only half of each.
	busyHours := 0
	for _, excess := range p.around {
		if excess >= p.excess/2 {
			busyHours++
		}
	}
	peak.Rate, peak.Possible = p.rate(), p.today(2*p.excess)
	if busyHours < 3 {
		// The job may have run into the hour before or after, with any part of its units.
		total := p.excess + max(p.around[1], p.around[3], 0)
		peak.Possible, peak.Gradual = p.today(total*float64(time.Hour/DetailStep)), false
	}
	return peak
}

// straddled is the highest rate that a job of one period would have if it had run across two.
func straddled(rates []float64) float64 {
	highest := 0.0
	for i := 1; i+2 < len(rates); i++ {
		highest = max(highest, rates[i]+rates[i+1]-max(rates[i-1], rates[i+2]))
	}
	return highest
}

// firstJump is when the first rise towards a top began that burst credit could not cover, or zero.
// A jump in mid-hour shows over two hours, so each is compared with the one before last.
func firstJump(hours Series, top float64) time.Time {
	share := ColdStartShare(Documented)
	for i := 2; i < len(hours.Values); i++ {
		if hours.Values[i] >= top*share && hours.Values[i-2] < hours.Values[i]*share {
			return hours.Time(i - 2)
		}
	}
	return time.Time{}
}

// aboveOtherDays is how far each hour stands above the median of the same hour in the week on either
// side. That takes away the daily cycle, but not a job that runs on a few days in a row. Silent
// hours do not count, so that the days beside an outage do not stand out.
func aboveOtherDays(hours Series) Series {
	above := hours.Scaled(0)
	const day, week = 24, 7 * 24
	// near is in order, and slides along one hour of the day.
	near := make([]float64, 0, 16)
	change := func(hour int, add bool) {
		if hour < 0 || hour >= len(hours.Values) || hours.Values[hour] == 0 {
			return
		}
		if at, _ := slices.BinarySearch(near, hours.Values[hour]); add {
			near = slices.Insert(near, at, hours.Values[hour])
		} else {
			near = slices.Delete(near, at, at+1)
		}
	}
	for first := range day {
		near = near[:0]
		for hour := first - week; hour < len(hours.Values); hour += day {
			change(hour+week, true)
			change(hour-week-day, false)
			if hour < 0 || hours.Values[hour] == 0 {
				continue
			}
			// The hour itself is among them, and does not count.
			rate, middle := hours.Values[hour], (len(near)-1)/2
			if len(near) == 1 {
				above.Values[hour] = rate
			} else if near[middle] < rate {
				above.Values[hour] = rate - near[middle]
			}
		}
	}
	return above
}

// jobExcess is how much more unusual an hour is than the hours around it. Those next to it are passed
// over, since a job may run into them.
func jobExcess(unusual Series, hour int) float64 {
	return unusual.Values[hour] - max(unusual.inPeriod(hour-2), unusual.inPeriod(hour+2))
}

// shortJob is the hour of a day that stands out most, if that is by more than noise. Traffic has
// changed by a factor since, and where it has fallen, so has its noise.
func shortJob(unusual, day Series, noise, change float64) (job hourlyPeak, found bool) {
	if change == 0 {
		return job, false
	}
	noise /= min(change, 1)
	first := unusual.periodsBefore(day.Start)
	for i, rate := range day.Values {
		hour := first + i
		if excess := jobExcess(unusual, hour); excess > noise {
			// Its height is taken from further off, so that the top of a long climb is not a job.
			base := min(unusual.inPeriod(hour-4), unusual.inPeriod(hour+4), unusual.Values[hour]-excess)
			at, usual := day.Time(i), rate-unusual.Values[hour]+base
			job = hourlyPeak{
				at: at, usualThen: usual, usualNow: usual * change, excess: rate - usual, growth: max(change, 1),
				around: excessAround(unusual, at, base),
			}
			noise, found = excess, true
		}
	}
	return job, found
}

// historyDays is hourly history cut into days, with each one's busiest hour and mean.
type historyDays struct {
	series       []Series
	peaks, means []float64
	// peakNow and meanNow are the usual ones near the last day.
	peakNow, meanNow float64
}

func splitDays(history Series) historyDays {
	days := historyDays{series: history.Days()}
	firstWhole := history.End().Add(-time.Duration(len(days.series)) * Day)
	if leftOver := history.Between(history.Start, firstWhole); leftOver.Known() {
		days.series = slices.Insert(days.series, 0, leftOver)
	}
	for _, day := range days.series {
		days.peaks, days.means = append(days.peaks, day.Peak()), append(days.means, day.Mean())
	}
	last := len(days.series) - 1
	days.peakNow, days.meanNow = usualNear(days.peaks, last), usualNear(days.means, last)
	return days
}

func usualNear(values []float64, day int) float64 {
	return percentile(values[max(0, day-7):min(len(values), day+8)], 50)
}

func (d historyDays) changeSince(day int) float64 {
	if then := usualNear(d.means, day); then > 0 {
		return min(d.meanNow/then, MostGrowth)
	}
	return 1
}

// longPeak measures a day's busiest hour against those of the days around it, so that a level
// which traffic has since left behind is not taken for a peak.
func (d historyDays) longPeak(history Series, i int, day Series, growth float64) (hourlyPeak, bool) {
	// Days in the midst of silence are measured against today's.
	usual := cmp.Or(usualNear(d.peaks, i), d.peakNow)
	at := day.Time(slices.Index(day.Values, day.Peak()))
	// A weekday stands above the median of its fortnight too, so the excess has to be large.
	return hourlyPeak{
		at: at, usualThen: usual, usualNow: d.peakNow, excess: day.Peak() - usual, growth: growth,
		around: excessAround(history, at, usual),
	}, day.Peak() > usual*StandsOut
}
