package changes

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/difference"
	"tablefit/internal/source/awsname"
)

// unknownKeyspace stands in when a file's table is not named "keyspace.table".
const unknownKeyspace = "YOUR_KEYSPACE"

// makeNamesPrintable spells out line breaks and control characters. AWS allows them in no
// name, and a terminal would act on them before any quoting could help.
func (c *change) makeNamesPrintable() {
	clean := func(names ...*string) {
		for _, name := range names {
			*name = human.Line(*name)
		}
	}
	clean(&c.table.Account, &c.table.Region, &c.table.Name)
	for _, settings := range []*analyzer.Settings{&c.from, &c.to} {
		regions := []*analyzer.Regional{&settings.Regional}
		for i := range settings.Replicas {
			clean(&settings.Replicas[i].Region)
			regions = append(regions, &settings.Replicas[i].Regional)
		}
		for _, region := range regions {
			for i := range region.Indexes {
				clean(&region.Indexes[i].Name)
			}
		}
		for _, part := range settings.Parts() {
			for _, direction := range analyzer.Directions {
				capacity := settings.Of(part).At(direction)
				clean(&capacity.PolicyName)
				for i := range capacity.Schedule {
					action := &capacity.Schedule[i]
					clean(&action.Name, &action.Cron, &action.Timezone)
				}
			}
		}
	}
}

// name gives a name to the wanted policy and actions that have none.
func (c change) name(d dimension, wanted *analyzer.Capacity) {
	if wanted.Target > 0 {
		wanted.PolicyName = cmp.Or(d.from.PolicyName, wanted.PolicyName, advice.NamePrefix+string(d.direction))
	}
	// An action that stays has the first claim on its name, and then one that only gets a new range.
	for _, matches := range []func(a, b analyzer.ScheduledAction) bool{difference.SameEffect, difference.SameTimes} {
		for i, action := range wanted.Schedule {
			found := slices.IndexFunc(d.from.Schedule, func(present analyzer.ScheduledAction) bool {
				return matches(present, action) && !hasActionNamed(wanted.Schedule, present.Name)
			})
			if action.Name == "" && found >= 0 {
				wanted.Schedule[i].Name = d.from.Schedule[found].Name
			}
		}
	}
	for i, action := range wanted.Schedule {
		if action.Name == "" {
			wanted.Schedule[i].Name = actionName(d, action, wanted.Schedule)
		}
	}
}

// actionName follows from when the action runs. Names need to be unique only within a scalable target.
func actionName(d dimension, action analyzer.ScheduledAction, taken []analyzer.ScheduledAction) string {
	stem := fmt.Sprintf("%s%s-%08x", advice.NamePrefix, d.direction, crc32.ChecksumIEEE([]byte(expression(action))))
	name := stem
	for n := 2; hasActionNamed(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

func hasActionNamed(actions []analyzer.ScheduledAction, name string) bool {
	return slices.ContainsFunc(actions, func(action analyzer.ScheduledAction) bool { return action.Name == name })
}

func (c change) keyspaceAndTable() (keyspace, table string) {
	if keyspace, table, found := strings.Cut(c.table.Name, "."); found {
		return keyspace, table
	}
	return unknownKeyspace, c.table.Name
}

// qualifiedID is the table's id with a keyspace in its name, if its service has keyspaces.
func (c change) qualifiedID() analyzer.TableID {
	id := c.table
	if id.Service == analyzer.Keyspaces {
		keyspace, table := c.keyspaceAndTable()
		id.Name = keyspace + "." + table
	}
	return id
}

// namespace, resourceID and scalableDimension identify a scalable target.
func (c change) namespace() string {
	return awsname.ScalingNamespace(c.table.Service)
}

func (c change) resourceID(part analyzer.Part) string {
	return awsname.ResourceID(c.qualifiedID(), part.Index)
}

func (c change) scalableDimension(d dimension) string {
	return awsname.ScalableDimension(c.table.Service, d.Index, d.direction)
}

func (c change) metricType(d dimension) string {
	return awsname.UtilizationMetric(c.table.Service, d.direction)
}

// String names the dimension for a sentence, such as "reads of index by-user".
func (d dimension) String() string {
	if d.Part == (analyzer.Part{}) {
		return string(d.direction) + "s"
	}
	return string(d.direction) + "s of " + d.Part.String()
}
