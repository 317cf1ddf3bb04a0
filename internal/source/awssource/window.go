package awssource

import (
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/config"
)

const (
	day = analyzer.Day
	// unfinished minutes are left out: their sums are still arriving and would read as a lull.
	unfinished = 5 * time.Minute
	// CloudWatch answers a period that it no longer keeps with nothing, not with an error.
	// The margin covers a run that goes on for hours after its Now.
	retentionMargin = 12 * time.Hour
	minutesKept     = 15*day - retentionMargin
	fiveMinutesKept = 63*day - retentionMargin
	daysKept        = 455*day - retentionMargin
	// activitiesKept is how long Application Auto Scaling keeps its log.
	activitiesKept = 42 * day
	fiveMinutes    = 5 * time.Minute
	// mostSpans caps the requests for one series, each of which is billed. It lets a job
	// that throttles every night of a fortnight be read night by night.
	mostSpans = 16
)

// span is the time in [start, end).
type span struct {
	start, end time.Time
}

func (s span) length() time.Duration {
	return s.end.Sub(s.start)
}

func (s span) within(bounds span) span {
	return span{start: analyzer.Latest(s.start, bounds.start), end: earlier(s.end, bounds.end)}
}

// periods counts the periods that begin in the span.
func (s span) periods(period time.Duration) int {
	return max(int((s.length()+period-1)/period), 0)
}

// window is the analysis window, with the times at which its data gets coarser.
type window struct {
	span
	// history is what advice replays. It is the window itself, or begins on a whole hour before it.
	history       span
	lookBackStart time.Time
	// minutesFrom and fiveMinutesFrom are whole hours, so that no period straddles them.
	minutesFrom, fiveMinutesFrom time.Time
}

func newWindow(settings config.Source, now time.Time) window {
	lookBackDays := max(settings.LookBackDays, settings.Days)
	end := now.Truncate(time.Minute).Add(-unfinished)
	w := window{
		span:          span{start: end.Add(-time.Duration(settings.Days) * day), end: end},
		lookBackStart: end.Truncate(time.Hour).Add(-time.Duration(lookBackDays) * day),
		minutesFrom:   upToHour(now.Add(-minutesKept)), fiveMinutesFrom: upToHour(now.Add(-fiveMinutesKept)),
	}
	w.history = w.span
	if length := min(analyzer.HistorySpan, time.Duration(lookBackDays)*day); length > w.length() {
		w.history.start = end.Truncate(time.Hour).Add(-length)
	}
	return w
}

func (w window) lookBack() span {
	return span{start: w.lookBackStart, end: w.end}
}

// wholeDays are the UTC days that have ended and that CloudWatch still keeps.
func (w window) wholeDays() span {
	return span{start: upToDay(w.end.Add(-daysKept)), end: w.end.Truncate(day)}
}

// since is the part of the window in which something existed.
func (w window) since(created time.Time) span {
	return span{start: analyzer.Latest(w.start, created.Truncate(time.Minute)), end: w.end}
}

// historySince is the part of the history in which something existed. Before the window that is whole hours,
// since the hour of a table's creation may hold an earlier table's sums.
func (w window) historySince(created time.Time) span {
	return span{start: earlier(upToHour(created), w.since(created).start), end: w.end}.within(w.history)
}

// beforeWindow is the whole hours of a part of the history that begin before the window does.
func (w window) beforeWindow(history span) span {
	return span{start: upToHour(history.start), end: upToHour(w.start)}
}

// piece is a span with the period to read it at.
type piece struct {
	span
	period time.Duration
}

// finest cuts a span into pieces, each at the finest period that CloudWatch still keeps.
func (w window) finest(whole span) []piece {
	pieces := []piece{
		{whole.within(span{end: w.fiveMinutesFrom}), time.Hour},
		{whole.within(span{start: w.fiveMinutesFrom, end: w.minutesFrom}), fiveMinutes},
		{whole.within(span{start: w.minutesFrom, end: w.end}), time.Minute},
	}
	return slices.DeleteFunc(pieces, func(p piece) bool { return p.length() <= 0 })
}

// activeSpans are the runs of hours within bounds that hold anything. The shortest gaps
// are closed until no more than most remain.
func activeSpans(hours analyzer.Series, bounds span, most int) []span {
	var spans []span
	hours = hours.Overlapping(bounds.start, bounds.end)
	first := 0
	for next := range len(hours.Values) + 1 {
		if next < len(hours.Values) && hours.Values[next] > 0 {
			continue
		}
		if next > first && bounds.length() > 0 {
			spans = append(spans, span{start: hours.Time(first), end: hours.Time(next)}.within(bounds))
		}
		first = next + 1
	}
	for len(spans) > most {
		gap := func(i int) time.Duration { return spans[i].start.Sub(spans[i-1].end) }
		shortest := 1
		for i := 2; i < len(spans); i++ {
			if gap(i) < gap(shortest) {
				shortest = i
			}
		}
		spans[shortest-1].end = spans[shortest].end
		spans = slices.Delete(spans, shortest, shortest+1)
	}
	return spans
}

// upToHour rounds a time up to a whole hour.
func upToHour(moment time.Time) time.Time {
	return moment.Add(time.Hour - 1).Truncate(time.Hour)
}

func upToDay(moment time.Time) time.Time {
	return moment.Add(day - 1).Truncate(day)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
