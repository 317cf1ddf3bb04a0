package iac

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"tablefit/analyzer"
)

// change is a place in a resource before and after a plan. A plan already accounts for
// ignore_changes and for drift, so the provider sends just what differs.
type change struct {
	before value
	field
}

func (c change) get(keys ...string) change {
	return change{field{value: c.before, found: &findings{}}.get(keys...).value, c.field.get(keys...)}
}

func (c change) differs() bool {
	return !same(c.before, c.value)
}

// read takes in one half of a resource's change: the deletion of what was there, or what is there afterwards.
func (p *planReader) read(r *instance, removal bool) {
	side := r.after
	if removal {
		side = r.before
	}
	if removal && !r.deletes() || side.absent() || r.Type == tfKeyspace && !removal {
		return
	}
	var found findings
	c := change{field: field{side, r.Address, &found}}
	if !removal && !r.creates() {
		c.before = r.before
	}
	account, region := p.place(r, side)
	id := analyzer.TableID{Service: analyzer.DynamoDB, Account: account}
	id.Region = field{region, r.Address + ".region", &found}.string()

	var d *draft
	switch r.Type {
	case tfKeyspace:
		id.Service = analyzer.Keyspaces
		d = p.newDraft(r, id, join([]value{c.get("name").value, scalar(everyTable)}, ""))
		d.Action = Delete
	case tfTable, tfKeyspacesTable:
		d = p.readTable(r, c, id, removal)
	case tfReplica:
		d = p.readReplica(r, c, id, removal)
	case tfIndex:
		d = p.readIndex(r, c, id, removal)
	default:
		d = p.readScaling(r, c, id, removal)
	}
	if d == nil {
		return
	}
	if r.deferred {
		c.noteUnknown()
	}
	if !removal && c.differs() {
		d.noteUnreadAttributes(r, c)
	}
	if c.differs() || r.deferred {
		d.unknown, d.err = append(d.unknown, found.unknown...), cmp.Or(d.err, found.err)
	}
	if !removal {
		if r.table = d; r.unconfirmed && c.differs() {
			d.Warning = "A plan hides dynamic blocks, so one that waits for another resource may be missing." + codeNotRead
		}
	}
}

func (p *planReader) readTable(r *instance, c change, id analyzer.TableID, removal bool) *draft {
	names := []change{c.get("name")}
	if r.Type == tfKeyspacesTable {
		id.Service, names = analyzer.Keyspaces, []change{c.get("keyspace_name"), c.get("table_name")}
	}
	var parts []value
	for _, part := range names {
		if parts = append(parts, part.value); part.differs() || !part.scalar {
			part.string()
		}
	}
	name := join(parts, ".")
	if slices.ContainsFunc(parts, func(part value) bool { return !part.scalar }) {
		name = value{unknown: true}
	}

	d := p.find(r, id, name.text)
	if d != nil && d.Action == Delete && d.Region == id.Region && r.creates() && !removal {
		if d.Address != r.Address {
			d.Cause = "Its address changes. To keep it, add a moved block from " + d.Address + " to " + r.Address + "."
		}
		d.Action, d.Address = Replace, r.Address
	} else if d = p.newDraft(r, id, name); removal {
		if d.Action = Delete; r.replacedFor != "" {
			d.Cause = "A change to its " + r.replacedFor + " takes a new table."
		}
	} else if r.creates() {
		d.Action = Create
	}
	for _, replica := range slices.Concat(r.before.fields["replica"].items, c.fields["replica"].items) {
		d.regions = append(d.regions, replica.fields["region_name"].text)
	}
	switch {
	case removal:
	case id.Service == analyzer.Keyspaces:
		p.readKeyspacesTable(d, c)
	default:
		d.readDynamoDBTable(c)
	}
	return d
}

// readMode returns the mode after the change, which is empty if it is unknown.
func (d *draft) readMode(c change, fallback analyzer.Mode) analyzer.Mode {
	if d.Action == Unchanged && !c.before.unknown {
		d.PlannedFrom = modes[c.before.text]
	}
	if d.Action == Unchanged && !c.differs() {
		return cmp.Or(modes[c.text], fallback)
	}
	mode := choose(c.field, modes, fallback)
	if d.Action != Unchanged || mode != cmp.Or(modes[c.before.text], fallback) {
		d.mode = mode
	}
	return mode
}

func (p *planReader) readKeyspacesTable(d *draft, c change) {
	capacity := c.get("capacity_specification")
	if d.readMode(capacity.get("throughput_mode"), analyzer.OnDemand) == analyzer.Provisioned {
		for _, direction := range analyzer.Directions {
			d.readUnits(d.edit(dimension{d.Region, "", direction}), capacity.get(string(direction)+"_capacity_units"),
				d.mode != "" && !c.before.absent())
		}
	}
	for _, keyspace := range p.instances {
		if keyspace.Type != tfKeyspace || !same(keyspace.after.fields["name"], c.get("keyspace_name").value) {
			continue
		}
		regions := change{keyspace.before, field{keyspace.after, keyspace.Address, &d.findings}}.
			get("replication_specification", "region_list")
		if d.Action != Unchanged || regions.differs() {
			d.addReplicas(regions.list())
		}
	}
}

// addReplicas is for the regions of a keyspace, which every table in it is copied to.
func (d *draft) addReplicas(regions []field) {
	for _, region := range regions {
		if name := region.string(); name != "" {
			d.replicas.present = append(d.replicas.present, name)
		}
	}
}

func (d *draft) readDynamoDBTable(c change) {
	mode := d.readMode(c.get("billing_mode"), analyzer.Provisioned)
	d.readClass(d.Region, c.get("table_class"))
	d.readThroughput("", c, mode)

	indexes := c.get("global_secondary_index")
	d.indexes.diff(indexes, "name", func(name string, index change) {
		if cause := whyIndexIsRebuilt(index); cause != "" {
			d.rebuild(&d.indexes, name, cause)
			index.before = value{}
		}
		d.readThroughput(name, index, mode)
	}, d.mode != "")
	d.replicas.diff(c.get("replica"), "region_name", func(region string, replica change) {
		if cause := whyReplicaIsRebuilt(replica); cause != "" {
			d.rebuild(&d.replicas, region, cause)
		}
	}, false)
}

// rebuild records an index or a replica that is deleted and made again.
func (d *draft) rebuild(set *members, name, cause string) {
	set.dropped, set.present = append(set.dropped, name), append(set.present, name)
	if d.Rebuilds == nil {
		d.Rebuilds = map[string]string{}
	}
	d.Rebuilds[name] = cause
}

func (d *draft) readClass(region string, c change) {
	if !c.differs() {
		return
	}
	// State has STANDARD where the code has nothing.
	if class := choose(c.field, classes, analyzer.Standard); c.before.absent() || class != classes[c.before.text] {
		d.setClass(region, class)
	}
}

// diff records the blocks that a set gains and loses. It visits those that are there afterwards,
// if the set changes or always is true.
func (m *members) diff(set change, key string, visit func(name string, block change), always bool) {
	if !set.differs() && !always {
		return
	}
	before := map[string]value{}
	for _, block := range set.before.items {
		before[block.fields[key].text] = block
	}
	known := !set.unknown
	for _, block := range set.list() {
		name := block.get(key).string()
		if known = known && !block.get(key).unknown; name == "" {
			continue
		}
		if before[name].absent() {
			m.present = append(m.present, name)
		}
		visit(name, change{before[name], block})
		delete(before, name)
	}
	for _, block := range set.before.items {
		if name := block.fields[key]; known && !before[name.text].absent() && name.text != "" {
			if name.unknown {
				set.noteUnknown()
			} else {
				m.dropped = append(m.dropped, name.text)
			}
		}
	}
}

// whyIndexIsRebuilt names what makes the provider delete an index and create it again, in what a plan calls an update.
func whyIndexIsRebuilt(index change) string {
	if index.before.absent() {
		return ""
	}
	keys := func(block value) string {
		names := map[string]string{}
		for _, key := range block.fields["key_schema"].items {
			names[key.fields["key_type"].text] += key.fields["attribute_name"].text + " "
		}
		return cmp.Or(names["HASH"], block.fields["hash_key"].text+" ") +
			"/" + cmp.Or(names["RANGE"], block.fields["range_key"].text+" ")
	}
	// One that is left out counts as zero.
	lowersWarm := func(direction analyzer.Direction) bool {
		warm := index.get("warm_throughput", string(direction)+"_units_per_second")
		was, _ := strconv.ParseFloat(warm.before.text, 64)
		return len(index.fields["warm_throughput"].items) > 0 && !warm.unknown && aws.ToFloat64(warm.number()) < was
	}
	switch sortKey := index.get("range_key"); {
	case sortKey.unknown && !sortKey.scalar:
		sortKey.noteUnknown()
	case keys(index.before) != keys(index.value):
		return "key"
	case index.get("projection_type").differs() || index.get("non_key_attributes").differs():
		return "projection"
	case slices.ContainsFunc(analyzer.Directions[:], lowersWarm):
		return "warm_throughput"
	}
	return ""
}

// whyReplicaIsRebuilt is the same for a replica. A key that the code leaves out counts as none.
func whyReplicaIsRebuilt(replica change) string {
	strong := func(block value) bool { return block.fields["consistency_mode"].text == "STRONG" }
	switch key, mode := replica.get("kms_key_arn"), replica.get("consistency_mode"); {
	case replica.before.absent():
	case mode.unknown && !mode.scalar:
		mode.noteUnknown()
	case strong(replica.before) != strong(replica.value):
		return "consistency_mode"
	case key.differs() && key.before.text == "" && key.text == "":
		key.noteUnknown()
	case key.differs():
		return "kms_key_arn"
	}
	return ""
}

const switchWithoutCapacity = "It switches to provisioned mode without a capacity, as happens under ignore_changes. " +
	"The table is then left with 1 unit, or AWS rejects the switch. " +
	"Switch it with the AWS CLI first, giving its capacity there, and plan again."

// readUnits takes provisioned capacity, all of which is sent if the table switches to that mode.
func (d *draft) readUnits(e *edit, units change, switches bool) {
	switch {
	case switches && !units.unknown && cmp.Or(units.text, "0") == "0":
		// Auto scaling raises that 1 only later, and only if the same plan registers it.
		if e.units = new(1); !slices.Contains(d.Faults, switchWithoutCapacity) {
			d.Faults = append(d.Faults, switchWithoutCapacity)
		}
	case switches || units.differs():
		e.units = units.whole()
	}
}

// readThroughput reads the block of a table or an index, or an index's own resource.
func (d *draft) readThroughput(index string, c change, mode analyzer.Mode) {
	for _, direction := range analyzer.Directions {
		word, e := string(direction), d.edit(dimension{d.Region, index, direction})
		units := c.get(word + "_capacity")
		if units.absent() {
			units = c.get("provisioned_throughput", word+"_capacity_units")
		}
		if mode != analyzer.OnDemand || !units.unknown && units.text != "0" {
			d.readUnits(e, units, d.mode == analyzer.Provisioned && !c.before.absent())
		}
		// The provider sends nothing for a maximum that is taken out of the code, so it stays.
		if maximum := c.get("on_demand_throughput", "max_"+word+"_request_units"); maximum.differs() {
			e.maximum = maximum.whole()
		}
		// A lower value is not rejected if the index is rebuilt for it.
		warm := c.get("warm_throughput", word+"_units_per_second")
		if warm.differs() && warm.text != "0" && d.Rebuilds[index] != "warm_throughput" {
			e.warm = warm.whole()
		}
	}
}

// attach finds the table that a resource belongs to, by name or else through the configuration's
// references. A table that is not in the plan gets a draft of its own, with no name if that is unknown.
func (p *planReader) attach(r *instance, id analyzer.TableID, name string, source field) (*draft, *instance) {
	if name == "" {
		if referred := p.referent(r, source.path[len(r.Address)+1:]); referred != nil {
			return referred.table, referred
		}
	} else if d := p.find(r, id, name); d != nil {
		return d, nil
	}
	source.string()
	return p.newDraft(r, id, value{text: name, unknown: source.unknown}), nil
}

func (p *planReader) readReplica(r *instance, c change, id analyzer.TableID, removal bool) *draft {
	region, source := id.Region, c.get("global_table_arn")
	table, _ := arn.Parse(source.text)
	if id.Region = table.Region; source.unknown {
		id.Region = ""
	}
	d, _ := p.attach(r, id, strings.TrimPrefix(table.Resource, "table/"), source.field)
	d.regions = append(d.regions, region)
	switch {
	case region == "":
		c.get("region").noteUnknown()
	case removal && r.replacedFor != "" && same(r.before.fields["region"], r.after.fields["region"]):
		d.rebuild(&d.replicas, region, r.replacedFor)
	case removal:
		d.replicas.dropped = append(d.replicas.dropped, region)
	default:
		if r.creates() || d.Action != Unchanged {
			d.replicas.present = append(d.replicas.present, region)
		}
		d.readClass(region, c.get("table_class_override"))
	}
	return d
}

func (p *planReader) readIndex(r *instance, c change, id analyzer.TableID, removal bool) *draft {
	table := c.get("table_name")
	d, _ := p.attach(r, id, table.text, table.field)
	switch r.index = c.get("index_name").string(); {
	case r.index == "":
	case removal && r.replacedFor != "" && r.replacedFor != "index_name" && r.replacedFor != "table_name":
		d.rebuild(&d.indexes, r.index, r.replacedFor)
	case removal:
		d.indexes.dropped = append(d.indexes.dropped, r.index)
	default:
		if r.creates() {
			d.indexes.present = append(d.indexes.present, r.index)
		}
		d.readThroughput(r.index, c, d.mode)
	}
	return d
}
