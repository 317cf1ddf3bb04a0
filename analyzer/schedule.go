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

// boundsChange is the scaling range from a minute of a replay on.
type boundsChange struct {
	minute, lowest, highest int
}

type firing struct {
	at     time.Time
	action ScheduledAction
}

// scheduleMemory is how far before a window its opening range is looked for: far enough
// to find the last firing of a monthly action.
const scheduleMemory = 32 * Day

// scheduledBounds returns the range at the start of [from, to), then each change to it.
// One-time actions play no part: they say nothing about how the settings carry past traffic.
func scheduledBounds(capacity Capacity, from, to time.Time) ([]boundsChange, error) {
	var firings []firing
	for _, action := range capacity.Schedule {
		if action.Cron == "" {
			continue
		}
		schedule, err := parseCron(action)
		if err != nil {
			return nil, err
		}
		for at := schedule.Next(from.Add(-scheduleMemory)); !at.IsZero() && at.Before(to); at = schedule.Next(at) {
			firings = append(firings, firing{at: at, action: action})
		}
	}
	slices.SortStableFunc(firings, func(a, b firing) int { return a.at.Compare(b.at) })

	bounds := []boundsChange{{lowest: capacity.Min, highest: capacity.Max}}
	for _, fired := range firings {
		last := bounds[len(bounds)-1]
		next := boundsChange{
			minute: int(fired.at.Sub(from) / time.Minute),
			lowest: cmp.Or(fired.action.Min, last.lowest), highest: cmp.Or(fired.action.Max, last.highest),
		}
		next.lowest = min(next.lowest, next.highest)
		if fired.at.Before(from) {
			bounds = bounds[:0]
		}
		bounds = append(bounds, next)
	}
	return bounds, nil
}

// Bounds is the scaling range in each minute of [from, to), under the recurring schedule.
func (c Capacity) Bounds(from, to time.Time) (lowest, highest Series, err error) {
	changes, err := scheduledBounds(c, from, to)
	if err != nil {
		return Series{}, Series{}, err
	}
	minutes := int(to.Sub(from) / time.Minute)
	lowest = Series{Start: from, Step: time.Minute, Values: make([]float64, minutes)}
	highest = Series{Start: from, Step: time.Minute, Values: make([]float64, minutes)}
	for minute := range minutes {
		for len(changes) > 1 && changes[1].minute <= minute {
			changes = changes[1:]
		}
		lowest.Values[minute], highest.Values[minute] = float64(changes[0].lowest), float64(changes[0].highest)
	}
	return lowest, highest, nil
}

// Recurs reports whether any scheduled action repeats.
func (c Capacity) Recurs() bool {
	return slices.ContainsFunc(c.Schedule, func(action ScheduledAction) bool { return action.Cron != "" })
}

var (
	cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Year | cron.Extended)
	// awsCron captures the first four fields, the weekday, and the year, which may be left out.
	awsCron = regexp.MustCompile(`^cron\(\s*(\S+\s+\S+\s+\S+\s+\S+)\s+(\S+)(?:\s+(\S+))?\s*\)$`)
	// A digit after / or # is a step or a week of the month, not a weekday.
	weekdayNumber = regexp.MustCompile(`[/#]?\dL?`)
)

func parseCron(action ScheduledAction) (cron.Schedule, error) {
	fields := awsCron.FindStringSubmatch(action.Cron)
	if fields == nil {
		return nil, fmt.Errorf("%q does not say at what times it runs", action.Cron)
	}
	// AWS counts weekdays from Sunday = 1 and writes the month's last Friday as 6L. The
	// parser counts from 0, and writes 5#L.
	weekdays := weekdayNumber.ReplaceAllStringFunc(fields[2], func(token string) string {
		if token[0] == '/' || token[0] == '#' {
			return token
		}
		return string(rune(token[0]-1)) + strings.Replace(token[1:], "L", "#L", 1)
	})
	zone, year := cmp.Or(action.Timezone, "UTC"), cmp.Or(fields[3], "*")
	schedule, err := cronParser.Parse(fmt.Sprintf("CRON_TZ=%s %s %s %s", zone, fields[1], weekdays, year))
	if err != nil {
		return nil, fmt.Errorf("%q: %w", action.Cron, err)
	}
	return schedule, nil
}
