package changes

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
)

// CQL writes the procedure as statements for Keyspaces, and is "" for DynamoDB.
func (p Procedure) CQL() string { return p.alone().CQL() }

// CQL leaves out DynamoDB tables.
func (b Batch) CQL() string {
	b = b.of(analyzer.Keyspaces)
	var sections []string
	for _, p := range b {
		sections = append(sections, p.statements(b.heading(p)))
	}
	return prefixed("-- ", strings.ReplaceAll(strings.Join(b.overview(), "\n"), ";", ",")) +
		strings.Join(sections, "\n")
}

func (p Procedure) statements(heading []string) string {
	keyspace, table := p.change.keyspaceAndTable()
	var lines []string
	for _, line := range heading {
		lines = append(lines, cqlComment(line))
	}
	if p.change.reschedules() {
		refusal := cqlComment("This change needs scheduled actions, which CQL cannot set. Use the AWS CLI commands.")
		return strings.Join(append(lines, refusal, ""), "\n")
	}
	lines = append(lines,
		cqlComment("Run one statement at a time, each once this shows ACTIVE:"),
		"SELECT status FROM system_schema_mcs.tables",
		"WHERE keyspace_name = "+cqlString(keyspace)+" AND table_name = "+cqlString(table)+";")
	for i, step := range p.Steps {
		lines = append(lines, "", cqlComment(fmt.Sprintf("%d. %s", i+1, step.Summary)))
		switch {
		case step.cql != "":
			lines = append(lines, step.cql)
		case !step.check:
			lines = append(lines, cqlComment("CQL cannot do this. Use the AWS CLI commands of this step."))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// cqlComment has no semicolon, at which simple clients split their input into statements.
func cqlComment(comment string) string {
	return "-- " + strings.ReplaceAll(comment, ";", ",")
}

func cqlString(value string) string {
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

// cqlName always quotes, which keeps capitals and allows reserved words.
func cqlName(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// cqlMap puts a map on one line if it fits, and else each entry on its own.
func cqlMap(value node, indent string) string {
	line := inline(value, cqlString, ": ", ", ")
	if value.Kind != yaml.MappingNode || len(line) < lineWidth/2 {
		return line
	}
	var entries []string
	for pair := range slices.Chunk(value.Content, 2) {
		entries = append(entries, indent+"  "+cqlString(pair[0].Value)+": "+cqlMap(pair[1], indent+"  "))
	}
	return "{\n" + strings.Join(entries, ",\n") + "\n" + indent + "}"
}

func withCQLKeys(value node) node {
	return respell(value, func(key string) string {
		return strings.Replace(awsname.SnakeCase(key), "auto_scaling", "autoscaling", 1)
	})
}

func (ks keyspaces) alter(clauses ...string) string {
	keyspace, table := ks.keyspaceAndTable()
	return "ALTER TABLE " + cqlName(keyspace) + "." + cqlName(table) + "\nWITH " + strings.Join(clauses, " AND ") + ";"
}

func customProperties(properties ...member) string {
	return "CUSTOM_PROPERTIES = " + cqlMap(object(properties...), "")
}

func (ks keyspaces) capacityMode(units analyzer.PerDirection[int]) member {
	return member{"capacity_mode", object(
		member{"throughput_mode", text(billingMode(ks.to.Mode))},
		member{"read_capacity_units", number(units.Read)}, member{"write_capacity_units", number(units.Write)},
	)}
}

func (ks keyspaces) provisionCQL(goals analyzer.PerDirection[goal]) string {
	units := perDirection(func(direction analyzer.Direction) int {
		if g := goals.Get(direction); g.moves && !g.atLeast {
			return g.units
		}
		// A statement cannot read capacity afresh, as the commands do.
		return max(goals.Get(direction).units, ks.forAnyHour(ks.dimension(analyzer.Part{}, direction)))
	})
	var regions []member
	for _, d := range ks.fixedReplicaReads() {
		regions = append(regions, member{
			ks.table.RegionOf(d.Part), object(member{"read_capacity_units", number(d.to.Min)}),
		})
	}
	return ks.alter(customProperties(ks.capacityMode(units), member{"replica_updates", object(regions...)}))
}

func (ks keyspaces) autoScalingSettings(table analyzer.PerDirection[*analyzer.Capacity], replicas []dimension) string {
	update := func(direction analyzer.Direction, capacity *analyzer.Capacity) member {
		return member{"provisioned_" + string(direction) + "_capacity_autoscaling_update",
			withCQLKeys(autoScalingSetting(capacity))}
	}
	var regions []member
	for _, d := range replicas {
		regions = append(regions, member{ks.table.RegionOf(d.Part), object(update(analyzer.Read, &d.to))})
	}
	return "AUTOSCALING_SETTINGS = " + cqlMap(object(
		update(analyzer.Read, table.Read), update(analyzer.Write, table.Write),
		member{"replica_updates", object(regions...)},
	), "")
}

// foldScalingIntoSwitch makes one statement of the switch and the auto scaling after it.
// CQL cannot wait, and a second statement that came too soon would leave the table unscaled.
func (ks keyspaces) foldScalingIntoSwitch(fromSwitch []Step) {
	scaled := where(ks.dimensions(), func(d dimension) bool { return d.to.Target > 0 })
	if len(scaled) == 0 {
		return
	}
	settings := ks.autoScalingSettings(ks.scaling(scaled))
	for i := range fromSwitch {
		if fromSwitch[i].cql == ks.alter(settings) {
			fromSwitch[i].cql = cqlComment("The statement that switched the mode has done this.")
		}
	}
	fromSwitch[0].cql = ks.alter(customProperties(ks.capacityMode(ks.initialCapacity(""))), settings)
}
