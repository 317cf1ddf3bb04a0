package iac

import (
	"cmp"
	"maps"
	"slices"

	"tablefit/analyzer"
)

// declaration is what the code sets. Whatever is left out stays as it is.
type declaration struct {
	mode analyzer.Mode
	// classes are by region.
	classes           map[string]analyzer.Class
	indexes, replicas members
	edits             map[dimension]*edit
}

// members are changes to a set of indexes or regions.
type members struct {
	present, dropped []string
	// complete drops every member that is not present.
	complete bool
}

func (m members) drops(name string) bool {
	return slices.Contains(m.dropped, name) || m.complete && !slices.Contains(m.present, name)
}

// dimension is one part in one direction.
type dimension struct {
	region, index string
	direction     analyzer.Direction
}

func (a dimension) compare(b dimension) int {
	return cmp.Or(cmp.Compare(a.region, b.region), cmp.Compare(a.index, b.index), cmp.Compare(a.direction, b.direction))
}

func (d *declaration) edit(at dimension) *edit {
	if d.edits == nil {
		d.edits = map[dimension]*edit{}
	}
	if d.edits[at] == nil {
		d.edits[at] = &edit{}
	}
	return d.edits[at]
}

func (d *declaration) setClass(region string, class analyzer.Class) {
	if d.classes == nil {
		d.classes = map[string]analyzer.Class{}
	}
	if class != "" {
		d.classes[region] = class
	}
}

// has reports whether an index or a replica is declared. Without the table's own resource, auto scaling implies it.
func (d *declaration) has(at dimension) bool {
	return slices.Contains(d.indexes.present, at.index) || slices.Contains(d.replicas.present, at.region) ||
		d.mode == "" && d.edits[at] != nil
}

func (d *declaration) changesAnything() bool {
	return d.mode != "" || len(d.classes) > 0 ||
		len(slices.Concat(d.indexes.present, d.indexes.dropped, d.replicas.present, d.replicas.dropped)) > 0 ||
		slices.ContainsFunc(slices.Collect(maps.Values(d.edits)), (*edit).changesAnything)
}

// Apply lays the declaration over a table as it is now, seen from any of its regions. For a
// table that does not exist yet, pass one with only a TableID. A deleted table has no settings.
func (t Table) Apply(current analyzer.Table) Proposal {
	switch t.Action {
	case Delete:
		return Proposal{}
	case Unchanged:
		return Proposal{Settings: current.Settings.Clone()}
	case Create, Replace:
		current.Settings = analyzer.Settings{}
	default:
	}
	o := overlay{table: t, home: cmp.Or(current.Region, t.Region), before: current.Settings}
	o.Settings = current.Settings.Clone()
	if o.before.Mode == "" {
		o.Settings.Class = analyzer.Standard
	}
	o.dropParts()
	o.addIndexes()
	o.switchMode()

	// A new replica starts as a copy of the table, so it is added after the table's own edits.
	var added []string
	for _, region := range t.replicas.present {
		if o.Settings.In(o.replica(region)) == nil && !slices.Contains(added, region) {
			added = append(added, region)
		}
	}
	o.editRegions(func(region string) bool { return !slices.Contains(added, region) })
	for _, region := range added {
		source := cmp.Or(o.Settings.In(o.replica(t.Region)), &o.Settings.Regional)
		copied := analyzer.Settings{Regional: *source}.Clone()
		o.Settings.Replicas = append(o.Settings.Replicas, analyzer.Replica{Region: region, Regional: copied.Regional})
	}
	o.editRegions(func(region string) bool { return slices.Contains(added, region) })
	return o.Proposal
}

// AsFound lays the settings that a plan found over a table's, and adds no index or replica.
// It reports false if the two together do not make whole settings.
func (t Table) AsFound(current analyzer.Table) (analyzer.Settings, bool) {
	found := Table{TableID: t.TableID, Action: Update, declaration: t.prior}
	found.indexes, found.replicas = members{}, members{}
	settings := found.Apply(current).Settings
	for _, part := range settings.Parts() {
		for _, direction := range analyzer.Directions {
			if (settings.Of(part).Get(direction).Min > 0) != (settings.Mode == analyzer.Provisioned) {
				return analyzer.Settings{}, false
			}
		}
	}
	return settings, true
}

// overlay is a Proposal in the making.
type overlay struct {
	Proposal
	table  Table
	home   string
	before analyzer.Settings
}

// replica names a region as analyzer.Part does.
func (o *overlay) replica(region string) string {
	if region == o.home {
		return ""
	}
	return region
}

// noteUnseen takes a part that a plan found and changes.
func (o *overlay) noteUnseen(part analyzer.Part) {
	if o.before.Mode != "" && o.before.Of(part) == nil && !slices.Contains(o.Unseen, part) {
		o.Unseen = append(o.Unseen, part)
	}
}

func (o *overlay) dropParts() {
	for _, index := range o.table.indexes.dropped {
		o.noteUnseen(analyzer.Part{Index: index})
	}
	for _, region := range o.table.replicas.dropped {
		o.noteUnseen(analyzer.Part{Replica: o.replica(region)})
	}
	for _, part := range o.before.Parts() {
		if part.Index == "" && o.table.replicas.drops(cmp.Or(part.Replica, o.home)) ||
			part.Index != "" && part.Replica == "" && o.table.indexes.drops(part.Index) {
			o.Removed = append(o.Removed, part)
		}
	}
	o.Settings.Replicas = slices.DeleteFunc(o.Settings.Replicas, func(replica analyzer.Replica) bool {
		return o.table.replicas.drops(replica.Region)
	})
	if len(o.Settings.Replicas) == 0 {
		o.Settings.Replicas = nil
	}
}

func (o *overlay) addIndexes() {
	for _, part := range o.copiesOf("") {
		regional := o.Settings.In(part.Replica)
		var indexes []analyzer.Index
		for _, index := range regional.Indexes {
			if !o.table.indexes.drops(index.Name) {
				indexes = append(indexes, index)
			}
		}
		for _, name := range o.table.indexes.present {
			if !slices.ContainsFunc(indexes, func(index analyzer.Index) bool { return index.Name == name }) {
				indexes = append(indexes, analyzer.Index{Name: name})
			}
		}
		regional.Indexes = indexes
	}
}

// switchMode clears what belongs to the old mode, as AWS does.
func (o *overlay) switchMode() {
	if o.table.mode == "" || o.table.mode == o.before.Mode {
		return
	}
	o.Settings.Mode = o.table.mode
	for _, part := range o.Settings.Parts() {
		*o.Settings.Of(part) = analyzer.Throughput{Warm: o.Settings.Of(part).Warm}
	}
}

func (o *overlay) copiesOf(index string) []analyzer.Part {
	copies := []analyzer.Part{{Index: index}}
	for _, replica := range o.Settings.Replicas {
		copies = append(copies, analyzer.Part{Replica: replica.Region, Index: index})
	}
	return copies
}

func (o *overlay) editRegions(chosen func(region string) bool) {
	for region, class := range o.table.classes {
		if regional := o.Settings.In(o.replica(region)); regional != nil && chosen(region) {
			regional.Class = class
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(o.table.edits), dimension.compare) {
		if chosen(at.region) {
			o.editDimension(at, *o.table.edits[at])
		}
	}
}

func (o *overlay) editDimension(at dimension, e edit) {
	part := analyzer.Part{Replica: o.replica(at.region), Index: at.index}
	if o.Settings.Of(part) == nil {
		if o.before.Of(part) == nil && o.table.prior.has(at) && e.changesAnything() {
			o.noteUnseen(part)
		} else if e.setsAnything() && !slices.Contains(o.Missing, part) {
			o.Missing = append(o.Missing, part)
		}
		return
	}
	// A deleted replica takes its own auto scaling with it, and leaves that of the others.
	if o.table.replicas.drops(at.region) && !slices.Contains(o.table.replicas.present, at.region) {
		return
	}
	was := *o.Settings.Of(part)
	for _, other := range o.copiesOf(at.index) {
		throughput := o.Settings.Of(other)
		if throughput == nil {
			continue
		}
		applied := e
		if other != part && at.direction == analyzer.Read {
			applied = o.inherited(at, e, other, was)
		}
		if reset, found := o.edit(other, at, applied); found && other == part {
			o.Resets = append(o.Resets, reset)
		}
	}
}

// inherited is the share of an edit to reads that reaches another region. A replica follows
// the table unless it has an override, which shows as a setting that differs.
func (o *overlay) inherited(at dimension, e edit, other analyzer.Part, source analyzer.Throughput) edit {
	shared := edit{warm: e.warm}
	_, hasOwn := o.table.edits[dimension{cmp.Or(other.Replica, o.home), at.index, at.direction}]
	if at.region != o.table.Region || hasOwn && o.table.Action == Declared {
		return shared
	}
	theirs := o.Settings.Of(other)
	if sameRange(theirs.Read, source.Read) && theirs.Read.Target == source.Read.Target {
		// Keyspaces keeps auto scaling with the table. For DynamoDB it is a resource of one region.
		if o.table.Service == analyzer.Keyspaces {
			return e
		}
		if !scaled(theirs.Read) {
			shared.units = e.units
		}
	}
	if theirs.OnDemandMax.Read == source.OnDemandMax.Read {
		shared.maximum = e.maximum
	}
	return shared
}

// edit changes one dimension, and reports whether that resets auto scaled capacity.
func (o *overlay) edit(part analyzer.Part, at dimension, e edit) (Reset, bool) {
	throughput, direction, template := o.Settings.Of(part), at.direction, o.table.Action == Declared
	if e.maximum != nil {
		*throughput.OnDemandMax.At(direction) = *e.maximum
		if *e.maximum == noMaximum {
			*throughput.OnDemandMax.At(direction) = 0
		}
	}
	// AWS raises warm throughput by itself, and a template that is left behind does not lower it.
	if warm := throughput.Warm.At(direction); e.warm != nil && (!template || *e.warm > *warm) {
		*warm = *e.warm
	}

	capacity := throughput.At(direction)
	if o.Settings.Mode == analyzer.OnDemand {
		// Auto scaling that is already there survives on-demand, and does nothing.
		was := cmp.Or(o.before.Of(part), &analyzer.Throughput{}).Get(direction)
		if e.target == nil || e.target.kept || sameRange(e.target.Capacity, was) {
			e = edit{units: e.units}
		}
	}
	was := *capacity
	// Units that are not sent again do not raise capacity from where auto scaling leaves it.
	if e.repeated && e.dropTarget && e.units != nil && scaled(was) {
		e.units = new(min(*e.units, was.Standing()))
	}
	*capacity = e.over(was)
	if e.units == nil || !scaled(was) || !scaled(*capacity) {
		return Reset{}, false
	}
	reset := Reset{Part: part, Direction: direction, From: was.Standing(), To: *e.units}
	// Capacity moves all day, so a plan may have found it higher than a snapshot did.
	if found := o.table.prior.edits[at]; found != nil && found.units != nil {
		reset.From = max(reset.From, *found.units)
	}
	reset.IfEdited = template && !e.edited
	if reset.IfEdited {
		e.units = nil
		*capacity = e.over(was)
	}
	return reset, reset.From != reset.To
}
