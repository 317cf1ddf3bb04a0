package analyzer

import (
	"cmp"
	"slices"
	"time"
)

const (
	// HistorySpan is how much traffic is replayed: a month, and a few days for a monthly job to slip by.
	HistorySpan = 5 * Week
	// DetailStep is the finest step at which CloudWatch keeps the look-back.
	DetailStep = 5 * time.Minute
	// StandsOut is how far one rate must be above another to count as different. Below that, the
	// ordinary headroom covers it.
	StandsOut = 1.25
)

// Hours is consumption by the hour, as far back as it is known.
func (m Metrics) Hours() Series {
	recent := m.Consumed.Means(time.Hour)
	earlier := m.LookBack.Between(m.LookBack.Start, recent.Start)
	if !earlier.Known() || earlier.Step != recent.Step || !earlier.End().Equal(recent.Start) {
		return recent
	}
	return Series{Start: earlier.Start, Step: earlier.Step, Values: slices.Concat(earlier.Values, recent.Values)}
}

// Within shortens a window that is longer than a span. What it loses joins the look-back.
func (m Metrics) Within(span time.Duration) Metrics {
	if m.Consumed.Span() > span && m.Consumed.Step <= span {
		m.LookBack, m.Consumed = m.Hours(), m.Consumed.Last(span)
	}
	return m
}

// History is consumption by the minute over a span that ends with the window, as far as that is known.
// Each stretch comes from the finest sums that cover it. The bursts are what those sums may hide.
func (m Metrics) History(span time.Duration) (history Series, bursts []Burst) {
	window := m.Consumed.Minutes()
	if m.Consumed.Step > time.Minute {
		sumsOf(m.Consumed, window, window.End()).shape(0)
	}
	from := Latest(window.End().Add(-span), m.LookBack.Start)
	if !m.LookBack.Known() || !from.Before(window.Start) || m.LookBack.End().Before(window.Start.Truncate(time.Hour)) {
		return window, nil
	}
	// It starts early, so that the first periods have neighbours.
	start := Latest(from.Truncate(time.Hour).Add(-time.Hour), m.LookBack.Start)
	history = Series{Start: start, Step: time.Minute, Values: make([]float64, window.End().Sub(start)/time.Minute)}
	copy(history.Since(window.Start).Values, window.Values)
	layers := append([]Series{m.LookBack}, m.Details...)
	slices.SortStableFunc(layers, func(a, b Series) int { return cmp.Compare(b.Step, a.Step) })
	for _, layer := range layers {
		if layer = layer.Between(start, window.Start); layer.Known() {
			sums := sumsOf(layer, history, window.Start)
			same, gentle := m.Consumed.Means(layer.Step), 0.0
			// An hour is long enough for a steep rise to be far off. The window's minutes speak for those like its own.
			for i := 2; i < len(same.Values) && layer.Step > DetailStep && m.Consumed.Step < layer.Step; i++ {
				gentle = max(gentle, StandsOut*(same.Values[i]-same.Values[i-2]))
			}
			sums.shape(gentle)
			// Finer sums overrule what coarser ones seemed to hide.
			bursts = slices.DeleteFunc(bursts, func(b Burst) bool {
				return !b.At.Before(layer.Start) && b.At.Before(layer.End())
			})
			layer.Values = sums.rates
			bursts = append(bursts, burstsIn(layer, same)...)
		}
	}
	return history.Since(from), slices.DeleteFunc(bursts, func(b Burst) bool { return b.At.Add(time.Hour).Before(from) })
}

// sums are coarse periods, laid over the minutes that they cover.
type sums struct {
	periods [][]float64
	// rates has each period's mean, and then those of up to two periods that follow.
	rates []float64
}

// sumsOf spreads a series evenly over some minutes, up to a moment from which those are known already.
func sumsOf(coarse, minutes Series, known time.Time) sums {
	length := int(coarse.Step / time.Minute)
	first, last := minutes.periodsBefore(coarse.Start), minutes.periodsBefore(known)
	s := sums{periods: make([][]float64, len(coarse.Values)), rates: slices.Grow(slices.Clone(coarse.Values), 2)}
	for i, rate := range coarse.Values {
		from := first + i*length
		if end := from + length; end > last {
			rest := sumOf(minutes.Values[last:min(end, len(minutes.Values))])
			rate = max(rate*float64(length)-rest, 0) / float64(last-from)
		}
		s.periods[i] = minutes.Values[from:min(from+length, last)]
		for minute := range s.periods[i] {
			s.periods[i][minute] = rate
		}
	}
	s.rates = append(s.rates, minutes.Between(coarse.End(), coarse.End().Add(2*coarse.Step)).Means(coarse.Step).Values...)
	return s
}

// shape puts each rise as late and as steep as its sum allows. Spread evenly, it would warn auto scaling
// minutes early: 100, 1,060 and 2,500 may be three more minutes at 100, and then 2,500 at once.
// A rise of no more than gentle becomes a slope instead.
func (s sums) shape(gentle float64) {
	for i := 1; i < len(s.periods) && i+1 < len(s.rates); i++ {
		before, after, period := s.rates[i-1], s.rates[i+1], s.periods[i]
		rate, length := period[0], float64(len(period))
		if rate <= before || rate >= after {
			continue
		}
		left, slope := (rate-before)*length, 2*min(rate-before, after-rate)/length
		for minute := range slices.Backward(period) {
			if after-before <= gentle {
				period[minute] = rate + slope*(float64(minute)-(length-1)/2)
				continue
			}
			rise := min(left, after-before)
			period[minute], left = before+rise, left-rise
		}
	}
}

// Span is the time in [From, To).
type Span struct {
	From, To time.Time
}

// Spans are stretches to leave out of a history.
type Spans []Span

// Touch reports whether any has time in a period.
func (spans Spans) Touch(start time.Time, length time.Duration) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return start.Before(s.To) && start.Add(length).After(s.From) })
}

// Without gives each period that some spans touch the value of the same time in the nearest week that they
// do not, or else in the nearest day.
func (s Series) Without(spans Spans) Series {
	if !spans.Touch(s.Start, s.Span()) {
		return s
	}
	filled := s.Scaled(1)
	for _, span := range spans {
		stretch := filled.Overlapping(span.From, span.To)
		for i := range stretch.Values {
			stretch.Values[i] = s.usualAt(stretch.Time(i), spans)
		}
	}
	return filled
}

func (s Series) usualAt(moment time.Time, spans Spans) float64 {
	for _, cycle := range []time.Duration{Week, Day} {
		for away := cycle; away < s.Span(); away += cycle {
			for _, other := range []time.Time{moment.Add(-away), moment.Add(away)} {
				if !other.Before(s.Start) && other.Before(s.End()) && !spans.Touch(other, s.Step) {
					return s.At(other)
				}
			}
		}
	}
	return s.At(moment)
}
