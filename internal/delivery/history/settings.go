package history

import (
	"math"
	"slices"

	"tablefit/analyzer"
)

// tolerance is how far two settings may differ and still count as one.
type tolerance struct {
	// A capacity must differ by more than both the ratio and the units.
	ratio, units float64
	targetPoints float64
}

var (
	// drift is what a few weeks of new traffic do to advice. Beyond it, what was sent is no
	// longer a fair guide to the capacity or its cost.
	drift = tolerance{ratio: 1.5, units: 10, targetPoints: 20}
	// rounding lets an owner round the figures, or take them from a later run's report.
	rounding = tolerance{ratio: 1.2, units: 1, targetPoints: 10}
)

// scalingMaxRatio is looser, because a scaling maximum is set far above any expected traffic.
const scalingMaxRatio = 4.0

func (t tolerance) allows(a, b int) bool {
	return t.within(a, b, t.ratio)
}

func (t tolerance) within(a, b int, ratio float64) bool {
	low, high := float64(min(a, b)), float64(max(a, b))
	return high-low <= t.units || high <= low*ratio
}

// Settings is a summary of a table's settings, as it is stored between runs.
type Settings struct {
	Mode       analyzer.Mode `json:"mode"`
	Dimensions []Dimension   `json:"slots,omitempty"`
}

// Dimension is the settings of one part in one direction.
type Dimension struct {
	analyzer.Part
	Direction analyzer.Direction `json:"direction"`
	// InfrequentAccess is the class of the part's region.
	InfrequentAccess bool `json:"infrequent_access,omitempty"`
	// Min and ScheduledMin are the lowest and the highest minimum of the day. The minimum
	// that AWS reports depends on which scheduled action ran last.
	Min          int       `json:"min,omitempty"`
	ScheduledMin int       `json:"scheduled_min,omitempty"`
	Max          int       `json:"max,omitempty"`
	Target       float64   `json:"target,omitempty"`
	OnDemandMax  int       `json:"on_demand_max,omitempty"`
	RaisedHours  WeekHours `json:"raised_hours,omitempty"`
	// Warm is set only where advice raises it, because it also grows by itself.
	Warm int `json:"warm,omitempty"`
	// PutAgain is set in advice for a policy that is not acting.
	PutAgain bool `json:"put_policy_again,omitempty"`
}

// settingsOf sums up settings, with warm throughput only where it is above that of present.
func settingsOf(settings, present analyzer.Settings) Settings {
	summary := Settings{Mode: settings.Mode}
	for _, part := range settings.Parts() {
		throughput := settings.Of(part)
		for _, direction := range analyzer.Directions {
			capacity := throughput.Get(direction)
			dimension := Dimension{
				Part: part, Direction: direction,
				InfrequentAccess: settings.In(part.Replica).Class == analyzer.StandardIA,
				Min:              capacity.Min, Max: capacity.Max, Target: capacity.Target,
				OnDemandMax: throughput.OnDemandMax.Get(direction),
				RaisedHours: raisedHours(capacity), PutAgain: capacity.PutAgain,
			}
			for _, action := range capacity.Schedule {
				if action.Min > 0 {
					dimension.Min = min(dimension.Min, action.Min)
					dimension.ScheduledMin = max(dimension.ScheduledMin, action.Min)
				}
			}
			if warm := throughput.Warm.Get(direction); warm > warmOf(present, part, direction) {
				dimension.Warm = warm
			}
			summary.Dimensions = append(summary.Dimensions, dimension)
		}
	}
	return summary
}

func warmOf(settings analyzer.Settings, part analyzer.Part, direction analyzer.Direction) int {
	if throughput := settings.Of(part); throughput != nil {
		return throughput.Warm.Get(direction)
	}
	return 0
}

func (s Settings) dimension(like Dimension) (Dimension, bool) {
	for _, dimension := range s.Dimensions {
		if dimension.Part == like.Part && dimension.Direction == like.Direction {
			return dimension, true
		}
	}
	return Dimension{}, false
}

// resembles compares all but warm throughput.
func (d Dimension) resembles(other Dimension, t tolerance) bool {
	maxRatio := scalingMaxRatio
	if d.Target == 0 {
		maxRatio = t.ratio
	}
	return d.InfrequentAccess == other.InfrequentAccess && d.RaisedHours.near(other.RaisedHours) &&
		(d.Target == 0) == (other.Target == 0) && math.Abs(d.Target-other.Target) <= t.targetPoints &&
		(d.ScheduledMin == 0) == (other.ScheduledMin == 0) && t.allows(d.ScheduledMin, other.ScheduledMin) &&
		t.allows(d.Min, other.Min) && t.within(d.Max, other.Max, maxRatio) && t.allows(d.OnDemandMax, other.OnDemandMax)
}

// Change is a change of settings.
type Change struct {
	From Settings `json:"from"`
	To   Settings `json:"to"`
}

// movedFrom reports whether advice now leads somewhere else than the advice that was sent.
func (c Change) movedFrom(sent Change) bool {
	return c.To.Mode != sent.To.Mode || slices.ContainsFunc(c.To.Dimensions, func(dimension Dimension) bool {
		earlier, known := sent.To.dimension(dimension)
		if !known {
			// A new index matters only if the advice has something to change on it.
			present, _ := c.From.dimension(dimension)
			return dimension != present
		}
		return !dimension.resembles(earlier, drift) || !drift.allows(dimension.Warm, earlier.Warm)
	})
}

// AppliedIn reports whether settings match this change. They must also have moved towards it,
// because after a small change even untouched settings are within the rounding tolerance. Settings cannot show
// whether a policy was put again, so that is left to AppliedTo.
func (c Change) AppliedIn(settings analyzer.Settings) bool {
	now := settingsOf(settings, settings)
	if now.Mode != c.To.Mode {
		return false
	}
	moved := now.Mode != c.From.Mode
	for _, advised := range c.To.Dimensions {
		before, _ := c.From.dimension(advised)
		present, exists := now.dimension(advised)
		if !exists || advised == before {
			continue
		}
		if !present.resembles(advised, rounding) ||
			!reaches(warmOf(settings, advised.Part, advised.Direction), advised.Warm) {
			return false
		}
		onlyPutAgain := advised.PutAgain && before.distance(advised) == 0
		moved = moved || advised.Warm > 0 || onlyPutAgain || present.distance(advised) < before.distance(advised)
	}
	return moved
}

// distance adds up how far each setting lies from another dimension's, each from 0 to 1.
func (d Dimension) distance(other Dimension) float64 {
	var sum float64
	for _, pair := range [][2]int{
		{d.Min, other.Min}, {d.Max, other.Max}, {d.ScheduledMin, other.ScheduledMin},
		{d.OnDemandMax, other.OnDemandMax}, {int(d.Target), int(other.Target)},
	} {
		sum += math.Abs(float64(pair[0]-pair[1])) / float64(max(pair[0], pair[1], 1))
	}
	if d.InfrequentAccess != other.InfrequentAccess || !d.RaisedHours.near(other.RaisedHours) {
		sum++
	}
	return sum
}

// reaches allows for a target that was rounded down a little.
func reaches(warm, target int) bool {
	return float64(warm) >= 0.95*float64(target)
}
