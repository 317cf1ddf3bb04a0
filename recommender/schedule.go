package recommender

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tablefit/analyzer"
)

const (
	hoursPerWeek = 7 * 24
	// scheduleLead is how long before the hour a schedule's steps are taken: time for slow scaling.
	scheduleLead = 10 * time.Minute
	// habitualShare is how often busy hours must have stood out from the rest of their cycle. Of real
	// fortnights with each day turned by a random number of hours, under 1% pass.
	habitualShare = 0.9
	// fewestOccurrences keeps five days of a single week from passing for a habit.
	fewestOccurrences = 7
	// shoulderShare of the raised minimum stands for an hour on either side, for traffic that comes
	// an hour early or late, as it does when the clocks change. The raised minimum is sized under
	// stress, so this much of it still carries the recorded traffic's arrival.
	shoulderShare = 0.6
)

// habit is busy hours that come back, such as office hours or a nightly job.
type habit struct {
	zone *time.Location
	// They start at hour first of the week, counted from Sunday, and again every cycle hours,
	// count times in a week. Each time they last for length hours.
	first, cycle, count, length int
}

func (h habit) covers(hourOfWeek int) bool {
	since := (hourOfWeek - h.first + hoursPerWeek) % hoursPerWeek
	return since/h.cycle < h.count && since%h.cycle < h.length
}

// hourOfWeek counts hours that begin scheduleLead early.
func hourOfWeek(moment time.Time, zone *time.Location) int {
	local := moment.Add(scheduleLead).In(zone)
	return int(local.Weekday())*24 + local.Hour()
}

// hourPeak is the highest five-minute rate that starts in one such hour.
type hourPeak struct {
	hourOfWeek int
	rate       float64
}

func hourPeaks(demand analyzer.Series, zone *time.Location) []hourPeak {
	var peaks []hourPeak
	for start := 0; start+5 <= len(demand.Values); {
		left := 60 - demand.Time(start).Add(scheduleLead).In(zone).Minute()
		var sums [61]float64
		for i := 0; i <= left && start+i+5 <= len(demand.Values); i++ {
			v := demand.Values[start+i : start+i+5]
			sums[i] = v[0] + v[1] + v[2] + v[3] + v[4]
		}
		peak := hourPeak{hourOfWeek(demand.Time(start), zone), analyzer.Series{Values: sums[:]}.Peak() / 5}
		peaks, start = append(peaks, peak), start+left
	}
	return peaks
}

// habits are those found so far, by the first dimension that shares a capacity. Both postures use them.
type habits map[habitKey]*habit

type habitKey struct {
	analyzer.Part
	analyzer.Direction
}

func (p *Profile) habitOf(lead *Dimension) *habit {
	key := habitKey{lead.Part, lead.Direction}
	if _, known := p.habits[key]; !known {
		p.habits[key] = findHabit(lead.Recent.Series, cmp.Or(p.Zone, time.UTC), int(p.Thresholds.ScheduleWindows))
	}
	return p.habits[key]
}

// findHabit picks the busy hours outside which the minimum could fall furthest for longest. They may
// come daily, on five days running, or evenly up to mostADay times a day. It is nil unless they
// have kept coming.
func findHabit(demand analyzer.Series, zone *time.Location, mostADay int) *habit {
	peaks := hourPeaks(demand, zone)
	var usual, seen [hoursPerWeek]float64
	for _, peak := range peaks {
		seen[peak.hourOfWeek]++
		usual[peak.hourOfWeek] += (peak.rate - usual[peak.hourOfWeek]) / seen[peak.hourOfWeek]
	}
	shapes := []habit{{cycle: 24, count: 7}, {cycle: 24, count: 5}}
	for times := 2; times <= mostADay; times++ {
		if 24%times == 0 {
			shapes = append(shapes, habit{cycle: 24 / times, count: 7 * times})
		}
	}
	var best *habit
	highest, most := slices.Max(usual[:]), 0.0
	twoWeeks := slices.Repeat(usual[:], 2)
	for _, h := range shapes {
		h.zone = zone
		for h.first = range hoursPerWeek {
			if h.first == h.cycle && h.cycle*h.count == hoursPerWeek {
				break
			}
			week := twoWeeks[h.first:][:hoursPerWeek]
			outside := analyzer.Series{Values: week[h.cycle*h.count:]}.Peak()
			for h.length = h.cycle - 1; h.length > 0 && outside < highest; h.length-- {
				for i := range h.count {
					outside = max(outside, week[i*h.cycle+h.length])
				}
				// Hours that fill over two thirds of their cycle would hold its peak by chance.
				gain := float64(hoursPerWeek-h.count*(h.length+2)) * (highest - outside)
				if gain > most && 3*h.length <= 2*h.cycle && h.length+2 < h.cycle {
					best, most = new(h), gain
				}
			}
		}
	}
	if best == nil || !best.keptComing(peaks) {
		return nil
	}
	return best
}

func (h habit) keptComing(peaks []hourPeak) bool {
	highest := func(from, hours int) (rate float64) {
		for i := range hours {
			// A cycle that the window's end cuts off is completed from its start.
			rate = max(rate, peaks[(from+i)%len(peaks)].rate)
		}
		return rate
	}
	var occurrences, stoodOut float64
	for i, peak := range peaks {
		starts := h.covers(peak.hourOfWeek) && !h.covers((peak.hourOfWeek+hoursPerWeek-1)%hoursPerWeek)
		if starts && i+h.length <= len(peaks) {
			occurrences++
			if highest(i, h.length) > analyzer.StandsOut*highest(i+h.length, h.cycle-h.length) {
				stoodOut++
			}
		}
	}
	return occurrences >= fewestOccurrences && stoodOut >= habitualShare*occurrences
}

// withSchedule is the cheapest capacity with a schedule if that earns its review, or else the plain one.
func (p *Profile) withSchedule(s search, plain candidate, byTarget []candidate) candidate {
	// Each raise, with the action that ends it, is one more thing to review, and has to save as much as any change.
	earns := func(cost float64, actions int) bool {
		t := p.Thresholds
		t.MinSavingPercent, t.MinSavingUSD = t.ScheduleSavingPercent, t.MinSavingUSD*float64(actions)/2
		return t.WorthSaving((plain.cost-cost)*s.unitMonth, plain.cost*s.unitMonth)
	}
	best := plain
	for _, unscheduled := range byTarget {
		// No schedule costs less than its lowest minimum all day would, or has under two actions.
		if !earns(s.leastAt(unscheduled.Target), 2) {
			break
		}
		h := p.habitOf(s.group[0])
		if h == nil {
			break
		}
		floor := s.floorFor(autoScaled, func(moment time.Time) bool { return !h.covers(hourOfWeek(moment, h.zone)) })
		if least := s.costOf(s.scaling(floor.units, unscheduled.Target)); least >= best.cost || !earns(least, 2) {
			break
		}
		if found := s.scheduled(*h, floor, unscheduled.Capacity, best); found.found() && earns(found.cost, len(found.Schedule)) {
			best = cheaper(best, found)
		}
	}
	return best
}

// scheduled keeps a safe plain capacity's minimum for the habit's hours, and finds how far it can
// fall outside them. It may give nothing if that is no cheaper than another candidate.
func (s search) scheduled(h habit, floor floor, plain analyzer.Capacity, toBeat candidate) candidate {
	rise, fall := h.step(0, plain.Min), h.step(h.length, 0)
	withBase := func(base int) analyzer.Capacity {
		capacity := plain
		fall.Min = base
		capacity.Min, capacity.Schedule = base, []analyzer.ScheduledAction{rise, fall}
		return capacity
	}
	// The shoulders are kept for traffic that moves, so the search goes without them.
	found := s.lowestSafe(floor, plain.Min-1, withBase)
	if shoulder := RoundUp(shoulderShare * float64(plain.Min)); found.found() && shoulder > found.Min {
		found.Schedule = []analyzer.ScheduledAction{
			h.step(-1, shoulder), rise, h.step(h.length, shoulder), h.step(h.length+1, found.Min),
		}
		found.cost = s.costOf(found.Capacity)
		if found.cost >= toBeat.cost || s.firstFailed(found.Capacity, Scenario.IsReplayed) != nil {
			return candidate{}
		}
	}
	return found
}

// step is the action that sets a minimum some hours after each start of the habit.
func (h habit) step(hoursAfter, minimum int) analyzer.ScheduledAction {
	var hours, weekdays []string
	for hour := range hoursPerWeek {
		// The action runs in the clock hour before the one that it is for.
		since := (hour + 1 - hoursAfter - h.first + 2*hoursPerWeek) % hoursPerWeek
		if since%h.cycle == 0 && since/h.cycle < h.count {
			weekdays = append(weekdays, strings.ToUpper(time.Weekday(hour / 24).String()[:3]))
			if ofDay := fmt.Sprint(hour % 24); !slices.Contains(hours, ofDay) {
				hours = append(hours, ofDay)
			}
		}
	}
	days := "* * ?"
	if len(weekdays) < 7 {
		days = "? * " + strings.Join(weekdays, ",")
	}
	action := analyzer.ScheduledAction{Min: minimum}
	action.Cron = fmt.Sprintf("cron(%d %s %s *)", 60-int(scheduleLead.Minutes()), strings.Join(hours, ","), days)
	if h.zone != time.UTC {
		action.Timezone = h.zone.String()
	}
	return action
}
