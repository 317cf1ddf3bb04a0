package fleet

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// quotaID is one quota on provisioned capacity.
type quotaID struct {
	account, region string
	service         analyzer.Service
	direction       analyzer.Direction
}

// claim is what a table under some settings takes of one quota.
type claim struct {
	// usual is the capacity of its history, which is taken to repeat.
	usual      advice.Usage
	direction  analyzer.Direction
	capacities []analyzer.Capacity
	announced  []advice.Announced
}

// claims are a table's, before and after its advice. One in on-demand mode is the zero claim.
type claims struct {
	table            *advice.Recommendation
	present, advised claim
	// grows means that the change raises the table's peak. One that does not is never held back for
	// moving a few units between hours. It is set only for a crowded quota.
	grows bool
}

func (f *fleet) claimsOf(table *advice.Recommendation) map[quotaID]claims {
	all := map[quotaID]claims{}
	present, advised := f.billedUsage(table, analyzer.Capacity.Standing)
	for _, usage := range present {
		for _, direction := range analyzer.Directions {
			all[quotaID{table.Account, usage.Region, table.Service, direction}] = claims{
				table: table, present: claimOf(table, table.Current, usage, direction),
				advised: claimOf(table, table.Recommended, usageIn(advised, usage.Region), direction),
			}
		}
	}
	return all
}

func claimOf(
	table *advice.Recommendation, settings analyzer.Settings, usage advice.Usage,
	direction analyzer.Direction,
) claim {
	if usage.Mode != analyzer.Provisioned {
		return claim{}
	}
	c := claim{usual: usage, direction: direction}
	for _, part := range settings.Parts() {
		if table.RegionOf(part) == usage.Region {
			c.capacities = append(c.capacities, settings.Of(part).Get(direction))
		}
	}
	for _, peak := range table.Summary.Announced {
		if table.RegionOf(peak.Part) == usage.Region && peak.Direction == direction {
			c.announced = append(c.announced, peak)
		}
	}
	return c
}

func (c claim) usualOn(grid hourGrid) byHour {
	if c.capacities == nil {
		return nil
	}
	units := grid.place(c.usual.Start, c.usual.Units.Get(c.direction))
	if c.direction == analyzer.Write {
		units.add(grid.place(c.usual.Start, c.usual.ReplicatedWrites), 1)
	}
	return units
}

// most is never under the claim's highest hour, and is far cheaper to find.
func (c claim) most(history hourGrid) float64 {
	total := c.usualOn(history).peak()
	for _, capacity := range c.capacities {
		for _, action := range capacity.Schedule {
			total += float64(action.Min)
		}
	}
	for _, peak := range c.announced {
		total += peak.Rate
	}
	return total
}

// lastDate is the latest moment at which a scheduled action first runs, or a peak ends.
func (c claim) lastDate(now time.Time) time.Time {
	dates := []time.Time{now}
	for _, capacity := range c.capacities {
		for _, action := range capacity.Schedule {
			dates = append(dates, action.Next(now))
		}
	}
	for _, peak := range c.announced {
		dates = append(dates, peak.To)
	}
	return slices.MaxFunc(dates, time.Time.Compare)
}

// on is the capacity in each hour to come: the highest of the usual, the scheduled minimums and
// the announced peaks.
func (c claim) on(future hourGrid) byHour {
	units := c.usualOn(future)
	units.add(c.planned(future).above(units), 1)
	return units
}

// planned is nil for a claim without a schedule or an announced peak.
func (c claim) planned(future hourGrid) byHour {
	var minimums, peaks byHour
	if slices.ContainsFunc(c.capacities, func(capacity analyzer.Capacity) bool { return len(capacity.Schedule) > 0 }) {
		for _, capacity := range c.capacities {
			minimums.add(future.minimums(capacity), 1)
		}
	}
	for _, peak := range c.announced {
		hours := make(byHour, future.hours)
		future.raise(hours, cmp.Or(peak.From, future.start), cmp.Or(peak.To, future.end()), peak.Rate)
		peaks.add(hours, 1)
	}
	minimums.add(peaks.above(minimums), 1)
	return minimums
}

// minimums is the highest minimum that a capacity has in each hour.
func (g hourGrid) minimums(capacity analyzer.Capacity) byHour {
	type firing struct {
		at      time.Time
		minimum int
	}
	firings := []firing{{g.start, capacity.Min}}
	for _, action := range capacity.Schedule {
		// An action whose times cannot be told has none.
		times, _ := action.Firings(g.start, g.end())
		for _, at := range times {
			if action.Min > 0 && !at.Before(g.start) && at.Before(g.end()) {
				firings = append(firings, firing{at, action.Min})
			}
		}
	}
	slices.SortStableFunc(firings, func(a, b firing) int { return a.at.Compare(b.at) })
	firings = append(firings, firing{at: g.end()})
	hours := make(byHour, g.hours)
	for i, next := range firings[1:] {
		g.raise(hours, firings[i].at, next.at, float64(firings[i].minimum))
	}
	return hours
}

func (g hourGrid) end() time.Time {
	return g.start.Add(time.Duration(g.hours) * time.Hour)
}

// raise lifts the hours that have any time in [from, to) to a level.
func (g hourGrid) raise(hours byHour, from, to time.Time, level float64) {
	last := min(int((to.Sub(g.start)+time.Hour-1)/time.Hour), g.hours)
	for hour := max(0, int(from.Sub(g.start)/time.Hour)); hour < last; hour++ {
		hours[hour] = max(hours[hour], level)
	}
}
