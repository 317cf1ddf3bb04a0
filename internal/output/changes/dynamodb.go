package changes

import (
	"cmp"
	"fmt"
	"strings"

	"tablefit/analyzer"
	"tablefit/internal/output/describe"
)

type dynamoDB struct{ change }

func (db dynamoDB) describe(region string) command {
	return command{"aws dynamodb describe-table", "--region " + region}.with("table-name", db.table.Name)
}

func (db dynamoDB) statusQuery() string {
	statuses := []string{"TableStatus"}
	indexed := len(db.to.Indexes) > 0
	if indexed {
		statuses = append(statuses, "GlobalSecondaryIndexes[].IndexStatus")
	}
	if db.replicated() {
		statuses = append(statuses, "Replicas[].ReplicaStatus")
	}
	// The table stays ACTIVE while its warm throughput rises.
	if len(db.partsToPrewarm()) > 0 {
		statuses = append(statuses, "WarmThroughput.Status")
		if indexed {
			statuses = append(statuses, "GlobalSecondaryIndexes[].WarmThroughput.Status")
		}
	}
	return "Table.[" + strings.Join(statuses, ",") + "][]"
}

func (dynamoDB) modeQuery() string { return "Table.BillingModeSummary.BillingMode" }

func (dynamoDB) capacityQuery(part analyzer.Part) string {
	return queryOf(part) + ".ProvisionedThroughput.[ReadCapacityUnits,WriteCapacityUnits]"
}

// queryOf finds a part in the description that its region gives.
func queryOf(part analyzer.Part) string {
	if part.Index == "" {
		return "Table"
	}
	name := strings.ReplaceAll(jsonString(part.Index), "`", `\u0060`)
	return "(Table.GlobalSecondaryIndexes[?IndexName==`" + name + "`]|[0])"
}

func (db dynamoDB) updateTable(region string) command {
	return aws("dynamodb", "update-table", region).with("table-name", db.table.Name)
}

// updatePart sets one thing on the table, by option, or on an index, by key.
func (db dynamoDB) updatePart(part analyzer.Part, option string, setting member) command {
	update := db.updateTable(db.table.Region)
	if part.Index == "" {
		return update.withJSON(option, setting.value)
	}
	return update.withJSON("global-secondary-index-updates", list(indexUpdate(part.Index, setting)))
}

func indexUpdate(index string, setting member) node {
	return object(member{"Update", object(member{"IndexName", text(index)}, setting)})
}

func provisionedThroughput(units analyzer.PerDirection[node]) member {
	return member{"ProvisionedThroughput",
		object(member{"ReadCapacityUnits", units.Read}, member{"WriteCapacityUnits", units.Write})}
}

func warmThroughput(units analyzer.PerDirection[int]) member {
	return member{"WarmThroughput",
		object(member{"ReadUnitsPerSecond", number(units.Read)}, member{"WriteUnitsPerSecond", number(units.Write)})}
}

func onDemandThroughput(units analyzer.PerDirection[int]) member {
	return member{"OnDemandThroughput",
		object(member{"MaxReadRequestUnits", number(units.Read)}, member{"MaxWriteRequestUnits", number(units.Write)})}
}

// switchMode sends every index's throughput with the switch, or AWS refuses it.
func (db dynamoDB) switchMode() Step {
	update := db.updateTable(db.table.Region).with("billing-mode", billingMode(db.to.Mode))
	if db.to.Mode == analyzer.Provisioned {
		update = update.
			withJSON("provisioned-throughput", provisionedThroughput(numbers(db.initialCapacity(""))).value).
			withJSON("global-secondary-index-updates", listOf(db.to.Indexes, func(index analyzer.Index) node {
				return indexUpdate(index.Name, provisionedThroughput(numbers(db.initialCapacity(index.Name))))
			}))
	}
	return Step{commands: []string{update.String()}}
}

func (db dynamoDB) provision(part analyzer.Part, units analyzer.PerDirection[node]) command {
	return db.updatePart(part, "provisioned-throughput", provisionedThroughput(units))
}

func (db dynamoDB) warm(part analyzer.Part, units analyzer.PerDirection[int]) Step {
	return Step{commands: db.unlessSet(part, reaches(queryOf(part), "WarmThroughput.%sUnitsPerSecond", ">=", units),
		db.updatePart(part, "warm-throughput", warmThroughput(units)).String())}
}

// noMaximum is how UpdateTable is told to remove an on-demand maximum.
const noMaximum = -1

// capOnDemand sets the on-demand maximums that differ, all of which a switch has cleared.
func (c change) capOnDemand(s *sequence) {
	wanted := func(part analyzer.Part, direction analyzer.Direction) int {
		if to := c.to.Of(part).OnDemandMax.Get(direction); to != c.from.Of(part).OnDemandMax.Get(direction) {
			return cmp.Or(to, noMaximum)
		}
		return 0
	}
	set := func(part analyzer.Part, caps analyzer.PerDirection[int], commands ...string) {
		done := reaches(queryOf(part), "OnDemandThroughput.Max%sRequestUnits", "==", caps)
		c.update(s, Step{Summary: summariseCaps(part, caps), commands: c.unlessSet(part, done, commands...)})
	}
	for _, part := range c.homeParts() {
		caps := analyzer.PerDirection[int]{Read: wanted(part, analyzer.Read), Write: wanted(part, analyzer.Write)}
		copies := c.copiesOf(part.Index)
		readCap := func(settings analyzer.Settings, part analyzer.Part) int {
			return settings.Of(part).OnDemandMax.Read
		}
		byRegion := !sameEverywhere(c, copies, readCap)
		if byRegion {
			caps.Read = 0
		}
		if setting := onDemandThroughput(caps); setting.value != nil {
			set(part, caps, dynamoDB{c}.updatePart(part, "on-demand-throughput", setting).String())
		}
		for _, part := range copies {
			if units := wanted(part, analyzer.Read); byRegion && units != 0 {
				set(part, analyzer.PerDirection[int]{Read: units}, dynamoDB{c}.override(part, member{
					"OnDemandThroughputOverride", object(member{"MaxReadRequestUnits", number(units)}),
				})...)
			}
		}
	}
}

func summariseCaps(part analyzer.Part, caps analyzer.PerDirection[int]) string {
	var sentences []string
	if set := describe.Units(caps); set != "" {
		sentences = append(sentences, fmt.Sprintf("Set the on-demand maximum of %s to %s a second.", part, set))
	}
	for _, direction := range analyzer.Directions {
		if caps.Get(direction) == noMaximum {
			sentences = append(sentences, fmt.Sprintf("Remove the on-demand %s maximum of %s.", direction, part))
		}
	}
	return strings.Join(sentences, " ")
}

// changeClass takes a call of its own. Sent to the table, a class reaches every replica.
func (c change) changeClass(s *sequence) {
	together := sameEverywhere(c, c.copiesOf(""), classOf)
	for _, part := range c.classChanges() {
		class := classOf(c.to, part)
		commands := []string{dynamoDB{c}.updateTable(c.table.Region).with("table-class", class).String()}
		if !together {
			commands = dynamoDB{c}.override(part, member{"TableClassOverride", text(class)})
		}
		c.update(s, Step{
			Summary:  fmt.Sprintf("Change the class of %s to %s.", part, c.to.In(part.Replica).Class.Title()),
			commands: c.unlessSet(part, "Table.TableClassSummary.TableClass == '"+class+"'", commands...),
		})
		if together {
			return
		}
	}
}

// sameEverywhere reports whether all regions agree on a setting, both before and after.
func sameEverywhere[T comparable](
	c change, copies []analyzer.Part, setting func(analyzer.Settings, analyzer.Part) T,
) bool {
	for _, part := range copies {
		if setting(c.from, part) != setting(c.from, copies[0]) || setting(c.to, part) != setting(c.to, copies[0]) {
			return false
		}
	}
	return true
}
