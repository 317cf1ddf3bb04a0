package changes

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/difference"
	"tablefit/internal/source/awsname"
)

// change is two whole configurations of one table, in which everything has a name.
type change struct {
	table    analyzer.TableID
	stack    analyzer.Stack
	from, to analyzer.Settings
	// scanned is the end of the history that the advice rests on.
	scanned time.Time
	// stats gives a dimension's traffic, or nil if that was not observed.
	stats func(dimension) *analyzer.Stats
}

// dimension is one part's capacity in one direction: what a scalable target controls.
type dimension struct {
	analyzer.Part
	direction analyzer.Direction
	from, to  analyzer.Capacity
}

// pinningTarget is the utilisation given to a policy whose range leaves it nothing to decide.
const pinningTarget = 70

func newChange(advised advice.Recommendation, from, to analyzer.Settings) change {
	c := change{
		table: advised.TableID, stack: advised.Stack, from: from.Clone(), to: to.Clone(), scanned: advised.Window.End,
		stats: func(d dimension) *analyzer.Stats { return statsOf(advised, d) },
	}
	c.makeNamesPrintable()
	c.keepToKeyspacesAPI()
	c.pinKeyspacesReplicas()
	for _, d := range c.dimensions() {
		c.name(d, c.to.Of(d.Part).At(d.direction))
	}
	return c
}

// multiRegionKeyspaces is true of the tables that AWS forbids Application Auto Scaling to change.
func (c change) multiRegionKeyspaces() bool {
	return c.table.Service == analyzer.Keyspaces && c.replicated()
}

// keepToKeyspacesAPI leaves such a table only what Keyspaces can set: a range with its policy,
// or fixed capacity. The range has to hold what a new action would have raised it to.
func (c *change) keepToKeyspacesAPI() {
	if !c.multiRegionKeyspaces() {
		return
	}
	for _, d := range c.dimensions() {
		from, to := c.from.Of(d.Part).At(d.direction), c.to.Of(d.Part).At(d.direction)
		for _, action := range to.Schedule {
			if !slices.ContainsFunc(from.Schedule, sameEffectAs(action)) {
				to.Min, to.Max = max(to.Min, action.Min), max(to.Max, action.Min, action.Max)
			}
		}
		for _, capacity := range []*analyzer.Capacity{from, to} {
			capacity.Schedule, capacity.NoScaleOut = nil, false
			if hasTarget(*capacity) {
				capacity.Target = cmp.Or(capacity.Target, pinningTarget)
			}
		}
	}
}

// pinKeyspacesReplicas gives fixed capacity a policy in a multi-Region table whose reads
// scale anywhere. Keyspaces cannot turn scaling off for one replica, and its call for
// fixed capacity would overwrite the reads that are scaling.
func (c *change) pinKeyspacesReplicas() {
	readsScale := c.has(func(d dimension) bool { return d.direction == analyzer.Read && d.to.Target > 0 })
	if !c.multiRegionKeyspaces() || !readsScale {
		return
	}
	for _, d := range c.dimensions() {
		if d.to.Target == 0 && (d.direction == analyzer.Read || d.rescaled()) {
			c.to.Of(d.Part).At(d.direction).Target = pinningTarget
		}
	}
}

func (c change) switches() bool   { return c.from.Mode != c.to.Mode }
func (c change) replicated() bool { return len(c.to.Replicas) > 0 }

func (c change) goesProvisioned() bool { return c.switches() && c.to.Mode == analyzer.Provisioned }

// parts lists what exists on both sides. Advice never adds or removes an index or a replica.
func (c change) parts() []analyzer.Part {
	return slices.DeleteFunc(c.to.Parts(), func(part analyzer.Part) bool { return c.from.Of(part) == nil })
}

// homeParts are the table and its indexes in the table's own region.
func (c change) homeParts() []analyzer.Part {
	return where(c.parts(), func(part analyzer.Part) bool { return part.Replica == "" })
}

// copiesOf lists the table, or one of its indexes, in every region.
func (c change) copiesOf(index string) []analyzer.Part {
	return where(c.parts(), func(part analyzer.Part) bool { return part.Index == index })
}

func (c change) dimension(part analyzer.Part, direction analyzer.Direction) dimension {
	return dimension{
		Part: part, direction: direction, from: c.from.Of(part).Get(direction), to: c.to.Of(part).Get(direction),
	}
}

func (c change) dimensions() []dimension {
	var dimensions []dimension
	for _, part := range c.parts() {
		for _, direction := range analyzer.Directions {
			dimensions = append(dimensions, c.dimension(part, direction))
		}
	}
	return dimensions
}

// has reports whether any dimension is such.
func (c change) has(such func(dimension) bool) bool {
	return slices.ContainsFunc(c.dimensions(), such)
}

func (c change) lowersCapacity() bool {
	return !c.switches() && c.has(func(d dimension) bool {
		return d.to.Max < d.from.Standing()
	})
}

// classChanges lists the regions in which the table's class changes.
func (c change) classChanges() []analyzer.Part {
	return where(c.copiesOf(""), func(part analyzer.Part) bool {
		return difference.InClass(c.from, c.to, part.Replica)
	})
}

func classOf(settings analyzer.Settings, part analyzer.Part) string {
	if settings.In(part.Replica).Class == analyzer.StandardIA {
		return "STANDARD_INFREQUENT_ACCESS"
	}
	return "STANDARD"
}

func billingMode(mode analyzer.Mode) string {
	if mode == analyzer.OnDemand {
		return "PAY_PER_REQUEST"
	}
	return "PROVISIONED"
}

// partsToPrewarm lists the parts whose warm throughput has to be raised. Replicas follow.
func (c change) partsToPrewarm() []analyzer.Part {
	return where(c.homeParts(), func(part analyzer.Part) bool {
		return c.warmTarget(part) != analyzer.PerDirection[int]{}
	})
}

// warmTarget is the warm throughput to ask for, or zero. It leaves out what the rest of the
// change gives for nothing, because AWS refuses a figure below the present one.
func (c change) warmTarget(part analyzer.Part) analyzer.PerDirection[int] {
	return perDirection(func(direction analyzer.Direction) int {
		d := c.dimension(part, direction)
		reached := max(c.from.Of(part).Warm.Get(direction), d.from.Standing(), d.to.Standing())
		if c.to.Mode == analyzer.OnDemand {
			reached = max(reached, c.table.Service.Limits().NewTableServes.Get(direction))
		} else if c.switches() {
			reached = max(reached, c.initialCapacity(part.Index).Get(direction))
		}
		if wanted := c.to.Of(part).Warm.Get(direction); wanted > reached {
			return wanted
		}
		return 0
	})
}

// initialCapacity is the capacity that a switch to provisioned mode sets. One figure goes to every
// region, and a scheduled peak may be under way, so it is the highest that any of them needs.
func (c change) initialCapacity(index string) analyzer.PerDirection[int] {
	var units analyzer.PerDirection[int]
	for _, d := range c.dimensions() {
		if d.Index != index {
			continue
		}
		highest := units.At(d.direction)
		*highest = max(*highest, d.to.Standing())
		for _, action := range d.to.Schedule {
			if action.Cron != "" {
				*highest = max(*highest, action.Min)
			}
		}
	}
	return units
}

// afterSwitch is what remains to do once the table is provisioned at its initial capacity.
func (c change) afterSwitch() change {
	rest := c
	rest.from = c.from.Clone()
	rest.from.Mode = analyzer.Provisioned
	for _, d := range c.dimensions() {
		initial := analyzer.Fixed(c.initialCapacity(d.Index).Get(d.direction))
		// DynamoDB turns on auto scaling of its own when a global table goes provisioned,
		// and a multi-Region Keyspaces table may still have its old scaling.
		if c.replicated() && d.to.Target == 0 {
			initial.Target = pinningTarget
		}
		*rest.from.Of(d.Part).At(d.direction) = initial
	}
	return rest
}

// hasTarget reports whether a scalable target holds this capacity.
func hasTarget(c analyzer.Capacity) bool {
	return c.Registered || !c.IsFixed()
}

// isExact reports whether capacity has one value, and no policy to bring it there.
func isExact(c analyzer.Capacity) bool {
	return c.Min == c.Max && c.Target == 0
}

// scales reports whether a scalable target is to hold the capacity.
func (d dimension) scales() bool { return hasTarget(d.to) }

// scheduled reports whether it has scheduled actions, before or after.
func (d dimension) scheduled() bool { return len(d.from.Schedule)+len(d.to.Schedule) > 0 }

func (d dimension) rescaled() bool {
	return d.setsRange() || difference.InPolicy(d.from, d.to) ||
		difference.InSuspension(d.from, d.to) || hasTarget(d.from) != d.scales()
}

// setsRange is true too where an action is deleted, since the range stays as its last run left it.
func (d dimension) setsRange() bool {
	return difference.InRange(d.from, d.to) || len(d.obsoleteActions()) > 0
}

// dropsTarget reports whether the present target goes, with its policy and its actions.
// That is also the way to lose a policy, unless it would take along actions that stay.
func (d dimension) dropsTarget() bool {
	keepsActions := slices.ContainsFunc(d.from.Schedule, func(present analyzer.ScheduledAction) bool {
		return hasActionNamed(d.to.Schedule, present.Name)
	})
	return hasTarget(d.from) && !d.scales() || d.dropsPolicy() && !keepsActions
}

func (d dimension) dropsPolicy() bool {
	return d.from.Target > 0 && d.to.Target == 0
}

func (d dimension) keepsTarget() bool {
	return hasTarget(d.from) && !d.dropsTarget()
}

// start is the capacity to raise to by hand, or zero. A target lifts capacity only as far
// as its minimum.
func (d dimension) start() int {
	if d.rescaled() && d.to.Standing() > max(d.to.Min, d.from.Standing()) {
		return d.to.Standing()
	}
	return 0
}

// setsExactly reports whether capacity has to be set to one value by hand.
func (d dimension) setsExactly() bool {
	return isExact(d.to) && (d.setsRange() || d.dropsTarget())
}

// obsoleteActions are the present actions to delete one by one.
func (d dimension) obsoleteActions() []analyzer.ScheduledAction {
	return where(d.from.Schedule, func(present analyzer.ScheduledAction) bool {
		return !d.dropsTarget() && !hasActionNamed(d.to.Schedule, present.Name)
	})
}

// newActions are the actions to create or overwrite.
func (d dimension) newActions() []analyzer.ScheduledAction {
	return where(d.to.Schedule, func(wanted analyzer.ScheduledAction) bool {
		return d.dropsTarget() || !slices.ContainsFunc(d.from.Schedule, func(present analyzer.ScheduledAction) bool {
			return present.Name == wanted.Name && difference.SameEffect(present, wanted)
		})
	})
}

func sameEffectAs(action analyzer.ScheduledAction) func(analyzer.ScheduledAction) bool {
	return func(other analyzer.ScheduledAction) bool { return difference.SameEffect(action, other) }
}

// timestamp is a start or an end as all of AWS's tools read it, or "" if there is none.
func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// expression is an action's schedule as Application Auto Scaling writes it.
func expression(action analyzer.ScheduledAction) string {
	return cmp.Or(action.Cron, action.At.UTC().Format(awsname.OneTimeLayout))
}

func zoneOf(action analyzer.ScheduledAction) string {
	if action.Cron == "" || action.Timezone == "" {
		return "UTC"
	}
	return action.Timezone
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func perDirection[T any](value func(analyzer.Direction) T) analyzer.PerDirection[T] {
	return analyzer.PerDirection[T]{Read: value(analyzer.Read), Write: value(analyzer.Write)}
}
