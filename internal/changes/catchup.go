package changes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"tablefit/analyzer"
)

// span is a stretch of time in which a schedule holds the range away from its base. Its
// ends are readings of a clock, and until is exclusive.
type span struct {
	from, until     int64
	lowest, highest int
}

// firing is one run of a scheduled action, at a reading of a clock.
type firing struct {
	at     int64
	action analyzer.ScheduledAction
}

// The clocks, as formats of the date command. Their readings are numbers that grow with
// time: 155 is 01:55, and 30155 is 01:55 on Wednesday.
const (
	dayClock   = "%H%M"
	weekClock  = "%w%H%M"
	epochClock = "%s"

	endOfDay  = 2400
	endOfWeek = 62400
	endOfTime = 1 << 33
)

// catchUpWithSchedules covers a change that is applied in the middle of a scheduled peak.
// The action that raises the range has then been missed, and would not run until next time.
func (c change) catchUpWithSchedules(s *sequence) {
	for _, d := range c.dimensions() {
		if len(d.to.Schedule) == 0 || !d.rescaled() && len(d.newActions()) == 0 {
			continue
		}
		recurring := where(d.to.Schedule, func(action analyzer.ScheduledAction) bool { return action.Cron != "" })
		clock, spans, understood := recurringSpans(d.to, recurring)
		commands := slices.Concat(c.catchUp(d, clock, spans), c.catchUp(d, epochClock, oneTimeSpans(d.to)))
		s.scale(fmt.Sprintf("If a scheduled period for %s has already begun, give it its range now.", d), commands...)
		if !understood {
			s.steps = append(s.steps, Step{check: true, Summary: fmt.Sprintf(
				"Check by hand that the range of %s suits this moment: its recurring actions take effect only when they next run.", d)})
		}
	}
}

func (c change) catchUp(d dimension, clock string, spans []span) []string {
	if len(spans) == 0 {
		return nil
	}
	commands := []string{"now=$(date -u +" + clock + ")"}
	for len(spans) > 0 {
		first := spans[0]
		sameRange := func(other span) bool { return other.lowest == first.lowest && other.highest == first.highest }
		var tests []string
		for _, s := range where(spans, sameRange) {
			tests = append(tests, fmt.Sprintf(`{ [ "$now" -ge %d ] && [ "$now" -lt %d ]; }`, s.from, s.until))
		}
		commands = append(commands, block("if "+strings.Join(tests, " ||\n   ")+"; then",
			[]string{c.setRange(d, first.lowest, first.highest).String()}, "fi"))
		spans = slices.DeleteFunc(spans, sameRange)
	}
	return commands
}

func oneTimeSpans(capacity analyzer.Capacity) []span {
	var firings []firing
	for _, action := range capacity.Schedule {
		if action.Cron == "" {
			firings = append(firings, firing{action.At.Unix(), action})
		}
	}
	return spansOf(capacity, firings, endOfTime, false)
}

// weeklyCron matches the expressions that repeat every week. Weekdays go by name, because
// AWS numbers them from 1 and the parser from 0.
var weeklyCron = regexp.MustCompile(`^cron\(([\d,/*-]+ [\d,/*-]+) [*?] \* ([*?]|[A-Za-z,-]+) \*\)$`)

// mostFirings is where a schedule has too many runs in a week to be listed in a command.
const mostFirings = 200

// recurringSpans plays a week of UTC actions. It does not understand any others.
func recurringSpans(capacity analyzer.Capacity, actions []analyzer.ScheduledAction) (clock string, spans []span, understood bool) {
	clock, end, days := dayClock, int64(endOfDay), 1
	var schedules []cron.Schedule
	for _, action := range actions {
		fields := weeklyCron.FindStringSubmatch(action.Cron)
		if fields == nil || zoneOf(action) != "UTC" {
			return "", nil, false
		}
		schedule, err := cron.ParseStandard("CRON_TZ=UTC " + fields[1] + " * * " + fields[2])
		if err != nil {
			return "", nil, false
		}
		schedules = append(schedules, schedule)
		if len(fields[2]) > 1 {
			clock, end, days = weekClock, endOfWeek, 7
		}
	}

	sunday := time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC)
	var firings []firing
	for i, schedule := range schedules {
		for at := schedule.Next(sunday.Add(-time.Second)); !at.IsZero() && at.Before(sunday.AddDate(0, 0, days)); at = schedule.Next(at) {
			reading := int64(int(at.Weekday())*10_000 + at.Hour()*100 + at.Minute())
			if firings = append(firings, firing{reading, actions[i]}); len(firings) > mostFirings {
				return "", nil, false
			}
		}
	}
	return clock, spansOf(capacity, firings, end, true), true
}

// spansOf follows the range from reading zero to the end. A cycle begins with the range
// that the cycle before it left.
func spansOf(base analyzer.Capacity, firings []firing, end int64, cycle bool) []span {
	slices.SortStableFunc(firings, func(a, b firing) int { return cmp.Compare(a.at, b.at) })
	current := span{lowest: base.Min, highest: base.Max}
	fire := func(f firing) {
		current.lowest, current.highest = cmp.Or(f.action.Min, current.lowest), cmp.Or(f.action.Max, current.highest)
	}
	if cycle {
		for _, f := range firings {
			fire(f)
		}
	}
	var spans []span
	for _, f := range append(firings, firing{at: end}) {
		if current.until = f.at; current.from < current.until && (current.lowest != base.Min || current.highest != base.Max) {
			spans = append(spans, current)
		}
		fire(f)
		current.from = f.at
	}
	return spans
}
