package changes

import (
	"slices"
	"strings"

	"tablefit/analyzer"
)

// keyspaces changes one setting a call, as its API asks.
type keyspaces struct{ change }

func (ks keyspaces) naming(call command) command {
	keyspace, table := ks.keyspaceAndTable()
	return call.with("keyspace-name", keyspace).with("table-name", table)
}

func (ks keyspaces) describe(region string) command {
	return ks.naming(command{"aws keyspaces get-table", "--region " + region})
}

func (ks keyspaces) statusQuery() string {
	statuses := []string{"status"}
	if ks.replicated() {
		statuses = append(statuses, "replicaSpecifications[].status")
	}
	if len(ks.partsToPrewarm()) > 0 {
		statuses = append(statuses, "warmThroughputSpecification.status")
	}
	return "[" + strings.Join(statuses, ",") + "][]"
}

func (keyspaces) modeQuery() string { return "capacitySpecification.throughputMode" }

func (keyspaces) capacityQuery(analyzer.Part) string {
	return "capacitySpecification.[readCapacityUnits,writeCapacityUnits]"
}

func (ks keyspaces) updateTable() command {
	return ks.naming(aws("keyspaces", "update-table", ks.table.Region))
}

func (ks keyspaces) setMode(units analyzer.PerDirection[node]) command {
	return ks.updateTable().withJSON("capacity-specification", object(
		member{"throughputMode", text(billingMode(ks.to.Mode))},
		member{"readCapacityUnits", units.Read}, member{"writeCapacityUnits", units.Write},
	))
}

func (ks keyspaces) switchMode() Step {
	units := ks.initialCapacity("")
	return Step{commands: []string{ks.setMode(numbers(units)).String()},
		cql: ks.alter(customProperties(ks.capacityMode(units)))}
}

// fixedReplicaReads is each region's reads, if the table is multi-Region and they are fixed.
func (ks keyspaces) fixedReplicaReads() []dimension {
	return where(ks.dimensions(), func(d dimension) bool {
		return ks.replicated() && d.direction == analyzer.Read && isExact(d.to)
	})
}

func (ks keyspaces) provision(_ analyzer.Part, units analyzer.PerDirection[node]) command {
	return ks.setMode(units).withJSON("replica-specifications", listOf(ks.fixedReplicaReads(), func(d dimension) node {
		return object(member{"region", text(ks.table.RegionOf(d.Part))}, member{"readCapacityUnits", number(d.to.Min)})
	}))
}

// scaling sorts dimensions into the table's settings and the replicas'. The table's reads
// reach every replica, so once any reads are sent, each region's own have to follow.
func (ks keyspaces) scaling(
	dimensions []dimension,
) (table analyzer.PerDirection[*analyzer.Capacity], replicas []dimension) {
	for _, d := range dimensions {
		*table.At(d.direction) = &d.to
	}
	if table.Read == nil || table.Read.Target == 0 || !ks.replicated() {
		return table, nil
	}
	for _, part := range ks.copiesOf("") {
		d := ks.dimension(part, analyzer.Read)
		if i := slices.IndexFunc(dimensions, func(sent dimension) bool {
			return sent.Part == part && sent.direction == analyzer.Read
		}); i >= 0 {
			d = dimensions[i]
		}
		replicas = append(replicas, d)
	}
	table.Read = &replicas[0].to
	return table, replicas
}

func (ks keyspaces) scale(dimensions []dimension) Step {
	table, replicas := ks.scaling(dimensions)
	update := ks.updateTable().
		withJSON("auto-scaling-specification", camelCase(autoScalingSpecification(table))).
		withJSON("replica-specifications", listOf(replicas, func(d dimension) node {
			return object(member{"region", text(ks.table.RegionOf(d.Part))}, member{
				"readCapacityAutoScaling", camelCase(autoScalingSetting(&d.to)),
			})
		}))
	return Step{commands: []string{update.String()}, cql: ks.alter(ks.autoScalingSettings(table, replicas))}
}

func (ks keyspaces) warm(_ analyzer.Part, units analyzer.PerDirection[int]) Step {
	done := strings.NewReplacer("Read", "read", "Write", "write").
		Replace(reaches("warmThroughputSpecification", "%sUnitsPerSecond", ">=", units))
	return Step{
		commands: ks.unlessSet(analyzer.Part{}, done,
			ks.updateTable().withJSON("warm-throughput-specification", camelCase(warmThroughput(units).value)).String()),
		cql: ks.alter(customProperties(member{"warm_throughput", withCQLKeys(warmThroughput(units).value)})),
	}
}

// autoScalingSpecification is spelt as in CloudFormation. The API and CQL use the same
// words in another case.
func autoScalingSpecification(table analyzer.PerDirection[*analyzer.Capacity]) node {
	return object(
		member{"ReadCapacityAutoScaling", autoScalingSetting(table.Read)},
		member{"WriteCapacityAutoScaling", autoScalingSetting(table.Write)},
	)
}

func autoScalingSetting(capacity *analyzer.Capacity) node {
	switch {
	case capacity == nil:
		return nil
	case capacity.Target == 0:
		return object(member{"AutoScalingDisabled", boolean(true)})
	}
	return object(
		member{"AutoScalingDisabled", boolean(false)},
		member{"MinimumUnits", number(capacity.Min)},
		member{"MaximumUnits", number(capacity.Max)},
		member{
			"ScalingPolicy", object(member{"TargetTrackingScalingPolicyConfiguration", object(tracking(*capacity)...)}),
		},
	)
}

func camelCase(value node) node {
	return respell(value, func(key string) string { return strings.ToLower(key[:1]) + key[1:] })
}

// respell rewrites the keys of nested objects in place.
func respell(value node, spell func(string) string) node {
	if value != nil {
		for pair := range slices.Chunk(value.Content, 2) {
			pair[0].Value = spell(pair[0].Value)
			respell(pair[1], spell)
		}
	}
	return value
}
