package iac

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"tablefit/analyzer"
	"tablefit/human"
)

var cassandraModes = map[string]analyzer.Mode{"PROVISIONED": analyzer.Provisioned, "ON_DEMAND": analyzer.OnDemand}

func (t *templateReader) readTable(logicalID, kind string, properties field) *draft {
	service, name := analyzer.DynamoDB, t.nameOf(logicalID, "TableName")
	if kind == cfnCassandraTable {
		keyspace := properties.get("KeyspaceName")
		if keyspace.string() == "" && !keyspace.unknown {
			keyspace.reject("given")
		}
		service, name = analyzer.Keyspaces, join([]value{keyspace.value, name}, ".")
	}
	d, written := t.newDraft(logicalID, kind, service, name), properties.get("TableName")
	d.Generated, d.physicalName = written.absent(), DeployedTable(kind, t.options.PhysicalIDs[logicalID]).Name
	mayExist := t.options.PhysicalIDs == nil || t.options.SomePhysicalIDs
	if written.unknown && known(t.nameOf(logicalID, "TableName")) {
		written.value = value{} // The stack has told what it comes to.
	}
	if written.string(); d.Generated && d.physicalName == "" && mayExist {
		written.noteUnknown()
	}
	d.checkName("TableName", written.value)

	switch kind {
	case cfnCassandraTable:
		t.readCassandraTable(d, properties)
	case cfnSimpleTable:
		defaults := t.evaluate(essentialsOf(t.root.fields["Globals"].fields["SimpleTable"], false))
		globals := field{defaults, "Globals.SimpleTable", properties.found}
		d.readSimpleTable(func(keys ...string) field { return properties.get(keys...).or(globals.get(keys...)) })
	default:
		d.mode = choose(properties.get("BillingMode"), modes, analyzer.Provisioned)
		parts := d.indexes.declare(properties.get("GlobalSecondaryIndexes"), "IndexName")
		d.definition = readDynamoDBDefinition(properties, parts)
		parts[""] = properties
		if kind == cfnGlobalTable {
			d.readGlobalTable(parts)
		} else {
			d.readRegionalTable(parts)
		}
	}
	for _, index := range d.indexes.present {
		d.checkName("IndexName", scalar(index))
	}
	if d.definition.vectors != "" && d.mode == analyzer.Provisioned {
		d.Rejections = append(d.Rejections, "a table with a vector index has to be on-demand")
	}
	d.definition.name = t.symbols.property(logicalID, "TableName")
	d.definition.ownsReplicas = kind == cfnTable && t.isSynthesised(logicalID)
	return d
}

var (
	// The least length of a DynamoDB table's name is left to Table.Absent.
	dynamoDBName  = regexp.MustCompile(`^[\w.-]{1,255}$`)
	keyspacesName = regexp.MustCompile(`^[a-zA-Z0-9]\w{0,47}$`)
)

func (d *draft) checkName(property string, name value) {
	form, rule := dynamoDBName, "3 to 255 letters, digits, dots, hyphens and underscores"
	if d.Service == analyzer.Keyspaces {
		form, rule = keyspacesName, "up to 48 letters, digits and underscores"
	}
	if known(name) && !form.MatchString(name.text) {
		d.Rejections = append(d.Rejections, fmt.Sprintf("the %s %q is not %s", property, name.text, rule))
	}
}

// isSynthesised looks for the marks that the CDK leaves.
func (t *templateReader) isSynthesised(logicalID string) bool {
	resources := t.root.fields["Resources"].fields
	return !resources[logicalID].fields["Metadata"].fields["aws:cdk:path"].absent() ||
		!resources["CDKMetadata"].absent() || !t.root.fields["Parameters"].fields["BootstrapVersion"].absent() ||
		slices.ContainsFunc(slices.Collect(maps.Values(resources)),
			func(resource value) bool { return resource.fields["Type"].text == cdkReplica })
}

// declare takes a list as the whole set, unless some of it is unknown. It returns the items by name.
func (m *members) declare(list field, key string) map[string]field {
	items := map[string]field{}
	m.complete = !list.unknown
	for _, item := range list.list() {
		switch name := item.get(key); {
		case name.string() != "":
			m.present, items[name.text] = append(m.present, name.text), item
		case name.unknown:
			m.complete = false
		default:
			name.reject("given")
		}
	}
	return items
}

// eachDimension visits the table and its indexes in a fixed order, with "Read" or "Write" for property names.
func (d *draft) eachDimension(visit func(index, word string, direction analyzer.Direction)) {
	for _, index := range append([]string{""}, d.indexes.present...) {
		for _, direction := range analyzer.Directions {
			visit(index, human.Sentence(string(direction)), direction)
		}
	}
}

// requiredUnits is zero where a provisioned table is given none, which AWS rejects.
func (d *draft) requiredUnits(units field) *int {
	if (units.absent() || known(units.value) && units.text == "") && d.mode == analyzer.Provisioned {
		return new(0)
	}
	return units.whole()
}

func (d *draft) readRegionalTable(parts map[string]field) {
	d.setClass(d.Region, choose(parts[""].get("TableClass"), classes, ""))
	d.eachDimension(func(index, word string, direction analyzer.Direction) {
		part, e := parts[index], d.edit(dimension{d.Region, index, direction})
		e.units = d.requiredUnits(part.get("ProvisionedThroughput", word+"CapacityUnits"))
		e.maximum = part.get("OnDemandThroughput", "Max"+word+"RequestUnits").whole()
		e.warm = part.get("WarmThroughput", word+"UnitsPerSecond").whole()
	})
}

func (d *draft) readSimpleTable(get func(keys ...string) field) {
	switch throughput := get("ProvisionedThroughput"); {
	case throughput.absent():
		d.mode = analyzer.OnDemand
	case !throughput.unknown:
		d.mode = analyzer.Provisioned
	}
	d.definition = readSimpleDefinition(get("PrimaryKey"))
	d.indexes.complete = true
	d.eachDimension(func(_, word string, direction analyzer.Direction) {
		e := d.edit(dimension{d.Region, "", direction})
		e.units = d.requiredUnits(get("ProvisionedThroughput", word+"CapacityUnits"))
	})
}

func (d *draft) readGlobalTable(parts map[string]field) {
	// A replica in another account takes its settings from the source.
	if source := parts[""].get("GlobalTableSourceArn"); !source.absent() {
		source.noteUnknown()
	}
	replicas := d.replicas.declare(parts[""].get("Replicas"), "Region")
	if regions := d.replicas.present; len(regions) == 0 {
		// A list with no known region drops none.
		d.replicas.complete = false
	} else if d.replicas.complete && !slices.Contains(regions, d.Region) {
		// The stack can only be in one of the replicas' regions.
		d.definition.leaves, d.Region = d.Region, regions[0]
	}
	d.eachDimension(func(index, word string, direction analyzer.Direction) {
		e := d.edit(dimension{d.Region, index, direction})
		e.warm = parts[index].get("WarmThroughput", word+"UnitsPerSecond").whole()
		if direction == analyzer.Write {
			e.readGlobalSettings(word, parts[index].get)
		}
	})
	for _, region := range d.replicas.present {
		d.setClass(region, choose(replicas[region].get("TableClass"), classes, ""))
		overrides := new(members).declare(replicas[region].get("GlobalSecondaryIndexes"), "IndexName")
		overrides[""] = replicas[region]
		d.noteUnreadProperties(replicas[region])
		for _, index := range append([]string{""}, d.indexes.present...) {
			d.edit(dimension{region, index, analyzer.Read}).readGlobalSettings("Read", func(keys ...string) field {
				return overrides[index].get(keys...).or(parts[index].get(keys...))
			})
		}
	}
}

// readGlobalSettings reads capacity whose auto scaling is a property of the table's own resource.
func (e *edit) readGlobalSettings(word string, get func(keys ...string) field) {
	e.maximum = get(word+"OnDemandThroughputSettings", "Max"+word+"RequestUnits").whole()
	provisioned := get(word + "ProvisionedThroughputSettings")
	units, auto := provisioned.get(word+"CapacityUnits").whole(), provisioned.get(word+"CapacityAutoScalingSettings")
	if auto.absent() {
		e.units, e.dropTarget = units, units != nil
		return
	}
	e.seed = cmp.Or(auto.get("SeedCapacity").whole(), units)
	e.target = readTarget(auto.get("MinCapacity"), auto.get("MaxCapacity"), field{}, asWritten)
	e.policy = readPolicy(value{}, auto, asWritten)
}

func (t *templateReader) readCassandraTable(d *draft, properties field) {
	d.definition = readCassandraDefinition(properties)
	billing := properties.get("BillingMode")
	d.mode = choose(billing.get("Mode"), cassandraModes, analyzer.OnDemand)
	d.eachDimension(func(_, word string, direction analyzer.Direction) {
		e := d.edit(dimension{d.Region, "", direction})
		e.units = d.requiredUnits(billing.get("ProvisionedThroughput", word+"CapacityUnits"))
		e.warm = properties.get("WarmThroughput", word+"UnitsPerSecond").whole()
		e.readCassandraScaling(properties.get("AutoScalingSpecifications", word+"CapacityAutoScaling"))
	})

	// The keyspace decides the regions. A replica's specification only overrides its reads.
	shared := *d.edit(dimension{d.Region, "", analyzer.Read})
	replicas := d.replicas.declare(properties.get("ReplicaSpecifications"), "Region")
	d.replicas.complete = false
	for _, region := range d.replicas.present {
		e := d.edit(dimension{region, "", analyzer.Read})
		*e = shared
		e.units = cmp.Or(replicas[region].get("ReadCapacityUnits").whole(), e.units)
		e.readCassandraScaling(replicas[region].get("ReadCapacityAutoScaling"))
	}
	resources := t.root.fields["Resources"]
	for _, logicalID := range resources.keys() {
		if t.budget--; resources.fields[logicalID].fields["Type"].text == cfnKeyspace &&
			t.ref(logicalID).text == properties.get("KeyspaceName").text {
			keyspace := field{t.evaluate(resources.fields[logicalID].fields["Properties"]), logicalID, properties.found}
			d.addReplicas(keyspace.get("ReplicationSpecification", "RegionList").list())
		}
	}
}

func (e *edit) readCassandraScaling(auto field) {
	if auto.absent() {
		return
	}
	e.target, e.policy = nil, nil
	if e.dropTarget = auto.get("AutoScalingDisabled").flag(); !e.dropTarget {
		e.target = readTarget(auto.get("MinimumUnits"), auto.get("MaximumUnits"), field{}, asWritten)
		e.policy = readPolicy(value{}, auto.get("ScalingPolicy"), asWritten)
	}
}
