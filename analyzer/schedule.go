package analyzer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// firingMinutes lists when an action fires in [from, to), in minutes since from. The list
// begins with its last firing before that, if there was one in the month before.
func firingMinutes(action ScheduledAction, from, to time.Time) ([]int, error) {
	schedule, err := parseCron(action)
	if err != nil {
		return nil, err
	}
	var at time.Time
	for _, back := range []time.Duration{Day, Week, 32 * Day} {
		if at = action.next(schedule, from.Add(-back)); !at.IsZero() && at.Before(from) {
			break
		}
	}
	var minutes []int
	for clock := clockOf(schedule); !at.IsZero() && at.Before(to); at = action.next(schedule, clock.soonestAfter(at)) {
		if at.Before(from) {
			minutes = minutes[:0]
		}
		minutes = append(minutes, int(at.Sub(from)/time.Minute))
	}
	return minutes, nil
}

// clock is the times of day at which a schedule may fire, in minutes since midnight and in order.
type clock struct {
	minutes []int
	zone    *time.Location
}

func clockOf(schedule *cron.SpecSchedule) clock {
	c := clock{zone: schedule.Location}
	for minute := range minutesPerDay {
		if schedule.Hour>>(minute/60)&1 == 1 && schedule.Minute>>(minute%60)&1 == 1 {
			c.minutes = append(c.minutes, minute)
		}
	}
	return c
}

// soonestAfter is the earliest that another firing can follow one. The library walks to the next firing
// a minute and an hour at a time, which is slow over years. It is left to do so where the clocks change.
func (c clock) soonestAfter(firing time.Time) time.Time {
	local := firing.In(c.zone)
	hour, minute, _ := local.Clock()
	now, next := hour*60+minute, c.minutes[0]+minutesPerDay
	if later, _ := slices.BinarySearch(c.minutes, now+1); later < len(c.minutes) {
		next = c.minutes[later]
	}
	soonest := firing.Add(time.Duration(next-now) * time.Minute)
	if _, change := local.ZoneBounds(); !change.IsZero() && !change.After(soonest) {
		return firing.Add(time.Minute)
	}
	return soonest
}

// next is the first firing from a moment on, or zero if there is none within the action's dates.
func (a ScheduledAction) next(schedule cron.Schedule, from time.Time) time.Time {
	if a.Start.After(from) {
		from = a.Start
	}
	if at := schedule.Next(from.Add(-time.Second)); a.End.IsZero() || !at.After(a.End) {
		return at
	}
	return time.Time{}
}

// Next is when the action first runs from a moment on. It is zero if it never does, or if its
// times cannot be told.
func (a ScheduledAction) Next(from time.Time) time.Time {
	if a.Cron == "" && !a.At.Before(from) {
		return a.At
	}
	schedule, err := parseCron(a)
	if err != nil {
		return time.Time{}
	}
	return a.next(schedule, from)
}

// Firings lists when an action runs in [from, to), after its last run before that, if one is recent.
// A one-time action gives its time, wherever that lies.
func (a ScheduledAction) Firings(from, to time.Time) ([]time.Time, error) {
	if a.Cron == "" {
		return []time.Time{a.At}, nil
	}
	from = from.Truncate(time.Minute)
	minutes, err := firingMinutes(a, from, to)
	times := make([]time.Time, len(minutes))
	for i, minute := range minutes {
		times[i] = from.Add(time.Duration(minute) * time.Minute)
	}
	return times, err
}

// Recurs reports whether any scheduled action repeats.
func (c Capacity) Recurs() bool {
	return slices.ContainsFunc(c.Schedule, func(action ScheduledAction) bool { return action.Cron != "" })
}

var (
	cronParser = cron.MustNewParser(
		cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Year | cron.Extended)
	// awsCron captures the first four fields, the weekday, and the year, which may be left out.
	awsCron = regexp.MustCompile(`^cron\(\s*(\S+\s+\S+\s+\S+\s+\S+)\s+(\S+)(?:\s+(\S+))?\s*\)$`)
	// A digit after / or # is a step or a week of the month, not a weekday.
	weekdayNumber = regexp.MustCompile(`[/#]?\d`)
	// lastWeekday is the L of 6L or FRIL. Alone, L is the last day of the week.
	lastWeekday = regexp.MustCompile(`(?i)(\w)L\b`)
)

func parseCron(action ScheduledAction) (*cron.SpecSchedule, error) {
	fields := awsCron.FindStringSubmatch(action.Cron)
	if fields == nil {
		return nil, fmt.Errorf("%q does not say at what times it runs", action.Cron)
	}
	// AWS counts weekdays from Sunday = 1 and writes the month's last Friday as 6L or FRIL. The
	// parser counts from 0, and writes 5#L.
	weekdays := weekdayNumber.ReplaceAllStringFunc(fields[2], func(token string) string {
		if token[0] == '/' || token[0] == '#' {
			return token
		}
		return string(rune(token[0] - 1))
	})
	if weekdays = lastWeekday.ReplaceAllString(weekdays, "$1#L"); strings.EqualFold(weekdays, "L") {
		weekdays = "SAT"
	}
	zone, year := cmp.Or(action.Timezone, "UTC"), cmp.Or(fields[3], "*")
	schedule, err := cronParser.Parse(fmt.Sprintf("CRON_TZ=%s %s %s %s", zone, fields[1], weekdays, year))
	if err != nil {
		return nil, fmt.Errorf("%q: %w", action.Cron, err)
	}
	// Only a descriptor, such as @every, gives another type.
	return schedule.(*cron.SpecSchedule), nil
}
