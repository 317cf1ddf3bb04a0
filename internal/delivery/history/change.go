package history

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
)

// ChangeOf sums up advice to go from some settings to others.
func ChangeOf(current, recommended analyzer.Settings) Change {
	return Change{From: settingsOf(current, current), To: settingsOf(recommended, current)}
}

// AppliedTo reports whether a table's settings match the change, and each policy that it puts again now acts.
func (c Change) AppliedTo(table advice.Recommendation) bool {
	return c.AppliedIn(table.Current) && !slices.ContainsFunc(table.Findings, func(f advice.Finding) bool {
		return f.Kind == advice.KindScaling && c.PutsAgain(f.Part, f.Direction)
	})
}

// PutsAgain reports whether the change puts a policy again, because it was not acting.
func (c Change) PutsAgain(part analyzer.Part, direction analyzer.Direction) bool {
	advised, _ := c.To.dimension(Dimension{Part: part, Direction: direction})
	return advised.PutAgain
}

// StartsFrom reports whether settings are, but for rounding, those before the change.
func (c Change) StartsFrom(settings analyzer.Settings) bool {
	return c.From.resembles(settingsOf(settings, settings))
}

// Repeats reports whether two changes lead to the same settings, but for rounding.
func (c Change) Repeats(other Change) bool {
	return c.To.resembles(other.To) && !slices.ContainsFunc(c.To.Dimensions, func(dimension Dimension) bool {
		same, _ := other.To.dimension(dimension)
		return !rounding.allows(dimension.Warm, same.Warm)
	})
}

// resembles leaves out the indexes and replicas that only one side has.
func (s Settings) resembles(other Settings) bool {
	return s.Mode == other.Mode && !slices.ContainsFunc(s.Dimensions, func(dimension Dimension) bool {
		same, exists := other.dimension(dimension)
		return exists && !dimension.resembles(same, rounding)
	})
}

// Restored turns a summary back into settings. It has no schedules, so a capacity that had one gets its
// highest minimum.
func (s Settings) Restored() (settings analyzer.Settings, hadSchedule bool) {
	settings.Mode = s.Mode
	for _, d := range s.Dimensions {
		if settings.In(d.Replica) == nil {
			settings.Replicas = append(settings.Replicas, analyzer.Replica{Region: d.Replica})
		}
		regional := settings.In(d.Replica)
		if regional.Class = analyzer.Standard; d.InfrequentAccess {
			regional.Class = analyzer.StandardIA
		}
		if settings.Of(d.Part) == nil {
			regional.Indexes = append(regional.Indexes, analyzer.Index{Name: d.Index})
		}
		throughput, lowest := settings.Of(d.Part), max(d.Min, d.ScheduledMin)
		*throughput.At(d.Direction) = analyzer.Capacity{Min: lowest, Max: max(d.Max, lowest), Target: d.Target}
		*throughput.OnDemandMax.At(d.Direction) = d.OnDemandMax
		hadSchedule = hadSchedule || d.ScheduledMin > 0
	}
	return settings, hadSchedule
}
