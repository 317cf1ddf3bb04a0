package analyzer

import (
	"cmp"
	"slices"
	"time"
)

// Mode is how a table's throughput is billed. Indexes and replicas share it.
type Mode string

// The capacity modes.
const (
	OnDemand    Mode = "on-demand"
	Provisioned Mode = "provisioned"
)

// Class is a table class. Every Keyspaces table counts as Standard.
type Class string

// The table classes.
const (
	Standard   Class = "standard"
	StandardIA Class = "standard-ia"
)

// Title is the class's name as AWS spells it.
func (c Class) Title() string {
	if c == StandardIA {
		return "Standard-IA"
	}
	return "Standard"
}

// Settings is a whole table's configuration.
//
// Current, candidate and recommended settings share this type, so advice is the difference between two values.
type Settings struct {
	Mode Mode `json:"mode,omitempty"`
	Regional
	// Replicas are the table's copies in other regions. They share write capacity and warm throughput, and each repeats
	// them.
	Replicas []Replica `json:"replicas,omitempty"`
}

// Regional is the configuration of a table and its indexes in one region.
type Regional struct {
	Class Class `json:"class,omitempty"`
	Throughput
	Indexes []Index `json:"indexes,omitempty"`
}

// Replica is a table's configuration in another region.
type Replica struct {
	Region string `json:"region"`
	Regional
}

// Index is a global secondary index's configuration.
type Index struct {
	Name string `json:"name"`
	Throughput
}

// Throughput is the configuration of one Part. Read and Write are zero on-demand.
type Throughput struct {
	PerDirection[Capacity]
	// Warm is the warm throughput that AWS reports or advice raises, or zero.
	Warm PerDirection[int] `json:"warm,omitzero"`
	// OnDemandMax is the owner's cap on an on-demand table, or zero for none.
	OnDemandMax PerDirection[int] `json:"on_demand_max,omitzero"`
}

// Capacity is what is provisioned for one part in one direction, and is absent on-demand. Fixed capacity has Min
// equal to Max, and nothing else.
type Capacity struct {
	Min int `json:"min"`
	Max int `json:"max"`
	// Target is the target utilisation in percent, or zero without a scaling policy.
	Target float64 `json:"target,omitempty"`
	// Units is where capacity stands between Min and Max: now, in current settings,
	// and at the moment of the change, in advice.
	Units    int               `json:"units,omitempty"`
	Schedule []ScheduledAction `json:"schedule,omitempty"`
	// PolicyName is the scaling policy that exists now.
	//
	// Advice keeps it, because a second target tracking policy on one metric is refused.
	PolicyName string `json:"policy_name,omitempty"`
	// Registered means that a scalable target exists now.
	//
	// Even one with Min equal to Max pulls capacity back into its range, whatever UpdateTable sets.
	Registered bool `json:"registered,omitempty"`
	// ScaleInSeconds and ScaleOutSeconds are the policy's cooldowns.
	ScaleInSeconds  int `json:"scale_in_cooldown_seconds,omitempty"`
	ScaleOutSeconds int `json:"scale_out_cooldown_seconds,omitempty"`
	// NoScaleIn and NoScaleOut mean that scaling that way is off.
	NoScaleIn  bool `json:"no_scale_in,omitempty"`
	NoScaleOut bool `json:"no_scale_out,omitempty"`
	// PutAgain is set in advice for a policy that is not acting. Putting it again makes its alarms anew.
	PutAgain bool `json:"put_policy_again,omitempty"`
}

// ScheduledAction rewrites a scaling range at set times. Zero leaves a bound as it is.
type ScheduledAction struct {
	// Name is set on actions that exist now; advised ones have none yet.
	Name string `json:"name,omitempty"`
	// Cron is an Application Auto Scaling expression, "cron(55 1 * * ? *)" or "rate(1 day)".
	// It is empty for a one-time action, which has At instead.
	Cron string    `json:"cron,omitempty"`
	At   time.Time `json:"at,omitzero"`
	// Timezone is the IANA zone of Cron. Empty means UTC.
	Timezone string `json:"timezone,omitempty"`
	// Start and End, where set, limit the times at which Cron fires.
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	Min   int       `json:"min,omitempty"`
	Max   int       `json:"max,omitempty"`
}

// Fixed is capacity that never changes.
func Fixed(units int) Capacity {
	return Capacity{Min: units, Max: units}
}

// IsFixed reports whether nothing ever moves this capacity.
func (c Capacity) IsFixed() bool {
	return c.Min == c.Max && c.Target == 0 && len(c.Schedule) == 0
}

// Standing is the capacity in force: Units, held within the range.
func (c Capacity) Standing() int {
	return min(max(c.Units, c.Min), c.Max)
}

// Parts lists the table and its indexes in its own region, then those of each replica.
func (s Settings) Parts() []Part {
	parts := s.parts("")
	for _, replica := range s.Replicas {
		parts = append(parts, replica.parts(replica.Region)...)
	}
	return parts
}

func (r Regional) parts(replica string) []Part {
	parts := []Part{{Replica: replica}}
	for _, index := range r.Indexes {
		parts = append(parts, Part{Replica: replica, Index: index.Name})
	}
	return parts
}

// In points to the configuration in a replica's region, or in the table's own for "".
// It is nil if there is no such replica.
func (s *Settings) In(replica string) *Regional {
	if replica == "" {
		return &s.Regional
	}
	for i := range s.Replicas {
		if s.Replicas[i].Region == replica {
			return &s.Replicas[i].Regional
		}
	}
	return nil
}

// Of points to a part's configuration. It is nil if there is no such part.
func (s *Settings) Of(part Part) *Throughput {
	regional := s.In(part.Replica)
	if regional == nil {
		return nil
	}
	if part.Index == "" {
		return &regional.Throughput
	}
	for i := range regional.Indexes {
		if regional.Indexes[i].Name == part.Index {
			return &regional.Indexes[i].Throughput
		}
	}
	return nil
}

// Clone returns a copy that shares no memory with s.
func (s Settings) Clone() Settings {
	s.Indexes = slices.Clone(s.Indexes)
	s.Replicas = slices.Clone(s.Replicas)
	for i := range s.Replicas {
		s.Replicas[i].Indexes = slices.Clone(s.Replicas[i].Indexes)
	}
	for _, part := range s.Parts() {
		for _, direction := range Directions {
			capacity := s.Of(part).At(direction)
			capacity.Schedule = slices.Clone(capacity.Schedule)
		}
	}
	return s
}

// Equal reports whether two capacities behave alike. Names, and where capacity stands, do not count.
func (c Capacity) Equal(other Capacity) bool {
	return c.Min == other.Min && c.Max == other.Max && c.Target == other.Target && c.PutAgain == other.PutAgain &&
		c.NoScaleIn == other.NoScaleIn && c.NoScaleOut == other.NoScaleOut &&
		c.ScaleInSeconds == other.ScaleInSeconds && c.ScaleOutSeconds == other.ScaleOutSeconds &&
		slices.EqualFunc(c.Schedule, other.Schedule, ScheduledAction.Equal)
}

// Equal reports whether two actions do the same at the same times, whatever their names.
func (a ScheduledAction) Equal(other ScheduledAction) bool {
	return a.Cron == other.Cron && a.At.Equal(other.At) && a.Timezone == other.Timezone &&
		a.Start.Equal(other.Start) && a.End.Equal(other.End) && a.Min == other.Min && a.Max == other.Max
}

// SameThroughput reports whether two settings of one table have the same mode and capacities.
func (s Settings) SameThroughput(other Settings) bool {
	return s.Mode == other.Mode && !slices.ContainsFunc(s.Parts(), func(part Part) bool {
		return !s.Of(part).Read.Equal(other.Of(part).Read) || !s.Of(part).Write.Equal(other.Of(part).Write)
	})
}

// InMode is a copy of the settings in a mode, without what that mode does not have.
func (s Settings) InMode(mode Mode) Settings {
	s = s.Clone()
	s.Mode = mode
	for _, part := range s.Parts() {
		if throughput := s.Of(part); mode == OnDemand {
			throughput.PerDirection = PerDirection[Capacity]{}
		} else {
			throughput.OnDemandMax = PerDirection[int]{}
		}
	}
	return s
}

// ClassOf is the class of the region that a part is in.
func (s Settings) ClassOf(part Part) Class {
	return cmp.Or(s.In(part.Replica).Class, Standard)
}
