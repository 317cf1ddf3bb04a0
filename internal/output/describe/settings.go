package describe

import (
	"fmt"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/human"
)

// Difference is one setting that advice changes. Its text is safe for one line.
type Difference struct {
	Setting, From, To string
}

// String writes the difference as in "Mode: on-demand → provisioned".
func (d Difference) String() string {
	return d.Setting + ": " + d.From + " → " + d.To
}

// Diff lists what to change: the mode, then the table, its indexes and its replicas.
// What all replicas share is said once.
func Diff(current, advised analyzer.Settings) []Difference {
	return slices.DeleteFunc(SideBySide(current, advised), func(d Difference) bool { return d.From == d.To })
}

// Changes is Diff with a line for each setting.
func Changes(current, advised analyzer.Settings) []string {
	var lines []string
	for _, difference := range Diff(current, advised) {
		lines = append(lines, difference.String())
	}
	return lines
}

// WayBack is the Changes that restore earlier settings, less the capacities and schedules that end by
// themselves on a return to on-demand.
func WayBack(current, earlier analyzer.Settings) []string {
	if earlier.Mode == analyzer.OnDemand {
		mode := current.Mode
		current = current.InMode(analyzer.OnDemand)
		current.Mode = mode
	}
	return Changes(current, earlier)
}

// SideBySide is Diff with the settings that stay as well, except those unset on both sides.
func SideBySide(current, advised analyzer.Settings) []Difference {
	rows := []Difference{{"Mode", human.Line(string(current.Mode)), human.Line(string(advised.Mode))}}
	for _, part := range advised.Parts() {
		if current.Of(part) == nil {
			continue
		}
		if part.Index == "" {
			rows = append(rows, Difference{
				"Table class" + placeOf(part), current.In(part.Replica).Class.Title(),
				advised.In(part.Replica).Class.Title(),
			})
		}
		for _, direction := range analyzer.Directions {
			for _, setting := range throughputSettings {
				if row, ok := setting.row(&current, &advised, part, direction); ok {
					rows = append(rows, row)
				}
			}
		}
	}
	return rows
}

// throughputSetting is one of the things that each part has for each direction.
type throughputSetting struct {
	name  analyzer.PerDirection[string]
	words func(analyzer.Throughput, analyzer.Direction) string
	// sharedReads marks a setting whose read side replicas share, as they do every write side.
	sharedReads bool
}

var throughputSettings = []throughputSetting{
	{
		name:  analyzer.PerDirection[string]{Read: "Reads", Write: "Writes"},
		words: func(t analyzer.Throughput, d analyzer.Direction) string { return Capacity(t.Get(d)) },
	},
	{
		name:  analyzer.PerDirection[string]{Read: "Read schedule", Write: "Write schedule"},
		words: func(t analyzer.Throughput, d analyzer.Direction) string { return Schedule(t.Get(d).Schedule) },
	},
	{
		name: analyzer.PerDirection[string]{Read: "Warm read throughput", Write: "Warm write throughput"},
		words: func(t analyzer.Throughput, d analyzer.Direction) string {
			return rateOr(t.Warm.Get(d), notReported)
		},
		sharedReads: true,
	},
	{
		name:  analyzer.PerDirection[string]{Read: "On-demand read maximum", Write: "On-demand write maximum"},
		words: func(t analyzer.Throughput, d analyzer.Direction) string { return rateOr(t.OnDemandMax.Get(d), none) },
	},
}

const (
	none        = "none"
	notReported = "not reported"
)

func (s throughputSetting) row(
	current, advised *analyzer.Settings, part analyzer.Part, direction analyzer.Direction,
) (Difference, bool) {
	at := func(replica string) Difference {
		part := analyzer.Part{Replica: replica, Index: part.Index}
		if current.Of(part) == nil || advised.Of(part) == nil {
			return Difference{}
		}
		return Difference{From: s.words(*current.Of(part), direction), To: s.words(*advised.Of(part), direction)}
	}
	row, unset := at(part.Replica), s.words(analyzer.Throughput{}, direction)
	if row.From == unset && row.To == unset {
		return Difference{}, false
	}
	shared := len(advised.Replicas) > 0 && (s.sharedReads || direction == analyzer.Write)
	for _, replica := range advised.Replicas {
		shared = shared && at(replica.Region) == at("")
	}
	row.Setting = s.name.Get(direction) + placeOf(part)
	if shared {
		row.Setting += " in every region"
	}
	return row, !shared || part.Replica == ""
}

func placeOf(part analyzer.Part) string {
	place := ""
	if part.Index != "" {
		place = " of index " + part.Index
	}
	if part.Replica != "" {
		place += " in " + part.Replica
	}
	return human.Line(place)
}

// Traffic names one part's reads or writes, as in "reads of index by-user in eu-west-1".
func Traffic(part analyzer.Part, direction analyzer.Direction) string {
	return string(direction) + "s" + placeOf(part)
}

// Capacity describes a capacity without its schedule, as in "fixed at 40" or
// "auto scaling 650–40,000, target 85%".
func Capacity(c analyzer.Capacity) string {
	switch {
	case c.Max == 0:
		return string(analyzer.OnDemand)
	case c.Target == 0 && c.Min == c.Max:
		return "fixed at " + human.Quantity(c.Max)
	case c.Target == 0:
		return scalingRange(c) + " without a scaling policy"
	case c.PutAgain:
		return "auto scaling " + Scaling(c) + ", with its policy put again"
	default:
		return "auto scaling " + Scaling(c)
	}
}

func scalingRange(c analyzer.Capacity) string {
	return human.Quantity(c.Min) + "–" + human.Quantity(c.Max)
}

// Scaling describes a range and its policy, as in "650–40,000, target 85%".
func Scaling(c analyzer.Capacity) string {
	words := []string{scalingRange(c), fmt.Sprintf("target %g%%", c.Target)}
	if c.NoScaleOut {
		words = append(words, "scale-out off")
	}
	if c.NoScaleIn {
		words = append(words, "scale-in off")
	}
	if c.ScaleOutSeconds > 0 {
		words = append(words, fmt.Sprintf("scale-out cooldown %d s", c.ScaleOutSeconds))
	}
	if c.ScaleInSeconds > 0 {
		words = append(words, fmt.Sprintf("scale-in cooldown %d s", c.ScaleInSeconds))
	}
	return strings.Join(words, ", ")
}

func rateOr(units int, unset string) string {
	if units <= 0 {
		return unset
	}
	return human.Quantity(units) + "/s"
}

// Units writes "300 read units and 40 write units", without a direction that has none.
func Units(units analyzer.PerDirection[int]) string {
	var words []string
	for _, direction := range analyzer.Directions {
		if n := units.Get(direction); n > 0 {
			words = append(words, human.Count(n, string(direction)+" unit"))
		}
	}
	return strings.Join(words, " and ")
}
