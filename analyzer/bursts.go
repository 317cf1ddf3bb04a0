package analyzer

import "time"

// Burst is the shortest job that some sums may hide.
type Burst struct {
	// At is the start of the period that holds it.
	At     time.Time
	Length time.Duration
	Rate   float64
}

// Need is the capacity that carries it on burst credit, since it is over before auto scaling answers.
// An hour at a mean of 100/s may be a minute at 6,000/s, which takes 1,000 units and five banked minutes.
func (b Burst) Need() float64 {
	return b.Rate * b.Length.Seconds() / (b.Length.Seconds() + Documented.BurstSeconds)
}

// burstsIn takes each brief rise in some sums to be one short job, if it is twice any of the window. The
// window's own minutes speak for the others. No job is taken to be shorter than a twelfth of its period.
func burstsIn(sums, window Series) (bursts []Burst) {
	if window.Step != sums.Step || Day%sums.Step != 0 {
		return nil
	}
	// Without the window's mean day, a job on the morning's slope would be no rise at all.
	meanDay, days := make([]float64, Day/sums.Step), make([]float64, Day/sums.Step)
	firstSlot := func(s Series) int { return int(s.Start.Sub(s.Start.Truncate(Day)) / s.Step) }
	for i, slot := 0, firstSlot(window); i < len(window.Values); i, slot = i+1, (slot+1)%len(days) {
		days[slot]++
		meanDay[slot] += (window.Values[i] - meanDay[slot]) / days[slot]
	}
	// Each rise is that of a period and the next, which the job may have run into.
	rises := func(s Series) (own, both []float64) {
		unusual := make([]float64, len(s.Values))
		for i, slot := 0, firstSlot(s); i < len(unusual); i, slot = i+1, (slot+1)%len(days) {
			unusual[i] = s.Values[i] - meanDay[slot]
		}
		own, both = make([]float64, len(unusual)), make([]float64, len(unusual))
		for i := 1; i+2 < len(unusual); i++ {
			if around := max(unusual[i-1], unusual[i+2]); unusual[i] > around {
				own[i] = unusual[i] - around
				both[i] = own[i] + max(unusual[i+1]-around, 0)
			}
		}
		return own, both
	}
	_, usual := rises(window)
	length := max(sums.Step/12, time.Minute)
	packed := float64(sums.Step) / float64(length)
	standsOut := max(2*highestOf(usual), window.Mean()/packed)
	own, both := rises(sums)
	for i, rise := range both {
		if rise > standsOut {
			rate := max(sums.Values[i]-own[i], 0) + rise*packed
			bursts = append(bursts, Burst{At: sums.Time(i), Length: length, Rate: rate})
		}
	}
	return bursts
}
