package analyzer

import (
	"iter"
	"math"
	"slices"
	"time"
)

// Series is a rate per second at regular times. Values[i] is the mean over the Step
// that begins at Start + i × Step, and is finite and not negative.
//
// Three kinds of silence stay apart. An idle period is a zero. Time before the table
// existed lies before Start. A series that was not fetched has no values at all.
type Series struct {
	Start  time.Time     `json:"start,omitzero"`
	Step   time.Duration `json:"step,omitzero"`
	Values []float64     `json:"values,omitempty"`
}

// Known reports whether the series was fetched.
func (s Series) Known() bool {
	return len(s.Values) > 0
}

// Span is the time that the series covers.
func (s Series) Span() time.Duration {
	return time.Duration(len(s.Values)) * s.Step
}

// End is the first moment after the series.
func (s Series) End() time.Time {
	return s.Start.Add(s.Span())
}

// Time is when period i begins.
func (s Series) Time(i int) time.Time {
	return s.Start.Add(time.Duration(i) * s.Step)
}

// At is the rate at a moment, or zero outside the series.
func (s Series) At(moment time.Time) float64 {
	if offset := moment.Sub(s.Start); offset >= 0 && offset < s.Span() {
		return s.Values[offset/s.Step]
	}
	return 0
}

// Total is the number of units, or events, in the whole series.
func (s Series) Total() float64 {
	return sumOf(s.Values) * s.Step.Seconds()
}

// sumOf adds in fours, since each addition to one sum has to wait for the last.
func sumOf(values []float64) (sum float64) {
	for ; len(values) >= 4; values = values[4:] {
		sum += (values[0] + values[1]) + (values[2] + values[3])
	}
	for _, value := range values {
		sum += value
	}
	return sum
}

// Mean is the mean rate, or zero for a series that was not fetched.
func (s Series) Mean() float64 {
	if !s.Known() {
		return 0
	}
	return sumOf(s.Values) / float64(len(s.Values))
}

// Peak is the highest rate, or zero for a series that was not fetched.
func (s Series) Peak() float64 {
	return highestOf(s.Values)
}

// higher is max for rates. It compares their bits, which sort as they do, and so needs neither a test
// for NaN nor a branch that noise would mislead.
func higher(a, b float64) float64 {
	return fromBits(max(bitsOf(a), bitsOf(b)))
}

func highestOf(rates []float64) float64 {
	var highest int64
	for _, rate := range rates {
		highest = max(highest, bitsOf(rate))
	}
	return fromBits(highest)
}

func lowestOf(rates []float64) float64 {
	lowest := bitsOf(math.MaxFloat64)
	for _, rate := range rates {
		lowest = min(lowest, bitsOf(rate))
	}
	return fromBits(lowest)
}

func bitsOf(rate float64) int64 { return int64(math.Float64bits(rate)) }

func fromBits(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

// Between returns the periods that begin in [from, to). It shares memory with s.
func (s Series) Between(from, to time.Time) Series {
	if !s.Known() {
		return s
	}
	first, last := s.periodsBefore(from), s.periodsBefore(to)
	return Series{Start: s.Time(first), Step: s.Step, Values: s.Values[first:max(first, last)]}
}

// Overlapping returns the periods that have any time in [from, to). It shares memory with s.
func (s Series) Overlapping(from, to time.Time) Series {
	return s.Between(from.Add(-s.Step+1), to)
}

func (s Series) periodsBefore(moment time.Time) int {
	return s.periodsWithin(moment.Sub(s.Start))
}

func (s Series) periodsWithin(sinceStart time.Duration) int {
	return int((min(max(sinceStart, 0), s.Span()) + s.Step - 1) / max(s.Step, 1))
}

// During yields what Between gives for each period of another series, but without a Start: working
// out times would take far longer than reading the values.
func (s Series) During(periods Series) iter.Seq2[int, Series] {
	return func(yield func(int, Series) bool) {
		boundary := periods.Start.Sub(s.Start)
		first := s.periodsWithin(boundary)
		for i := range periods.Values {
			boundary += periods.Step
			next := s.periodsWithin(boundary)
			if !yield(i, Series{Step: s.Step, Values: s.Values[first:next]}) {
				return
			}
			first = next
		}
	}
}

// Minutes spreads each period evenly over its minutes. Step must be a whole number of
// minutes. A series of minutes is returned as it is.
func (s Series) Minutes() Series {
	if !s.Known() || s.Step == time.Minute {
		return s
	}
	repeat := int(s.Step / time.Minute)
	values := make([]float64, 0, len(s.Values)*repeat)
	for _, value := range s.Values {
		for range repeat {
			values = append(values, value)
		}
	}
	return Series{Start: s.Start, Step: time.Minute, Values: values}
}

// Scaled returns a copy with every rate multiplied by factor.
func (s Series) Scaled(factor float64) Series {
	s.Values = slices.Clone(s.Values)
	for i := range s.Values {
		s.Values[i] *= factor
	}
	return s
}

// Means averages the series over longer periods on the UTC grid, such as clock hours.
// A period that the series covers in part is averaged over that part.
func (s Series) Means(step time.Duration) Series {
	return s.regroup(step, Series.Mean)
}

// Peaks takes the highest rate in each longer period on the UTC grid.
func (s Series) Peaks(step time.Duration) Series {
	return s.regroup(step, Series.Peak)
}

func (s Series) regroup(step time.Duration, summarise func(Series) float64) Series {
	if !s.Known() || step <= s.Step {
		return s
	}
	grouped := Series{Start: s.Start.Truncate(step), Step: step}
	grouped.Values = make([]float64, s.Time(len(s.Values)-1).Sub(grouped.Start)/step+1)
	for i, period := range s.During(grouped) {
		grouped.Values[i] = summarise(period)
	}
	return grouped
}

// Latest is the last of one or more moments.
func Latest(moments ...time.Time) time.Time {
	return slices.MaxFunc(moments, time.Time.Compare)
}

// Last is the end of the series. It shares memory with s.
func (s Series) Last(span time.Duration) Series {
	return s.Between(s.End().Add(-span), s.End())
}

// Since is the periods that begin from a moment on. It shares memory with s.
func (s Series) Since(moment time.Time) Series {
	return s.Between(moment, s.End())
}

// PeakAt is when the highest period begins. The series must be known.
func (s Series) PeakAt() time.Time {
	return s.Time(slices.Index(s.Values, s.Peak()))
}

// Extend adds a step to a run of time, or ends the run.
func Extend(run time.Duration, continues bool, step time.Duration) time.Duration {
	if continues {
		return run + step
	}
	return 0
}
