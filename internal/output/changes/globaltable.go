package changes

import (
	"fmt"
	"slices"

	"tablefit/analyzer"
	"tablefit/human"
)

// scale is one call for the whole global table. Writes are sent once and reach every
// replica; reads are sent region by region.
func (db dynamoDB) scale(dimensions []dimension) Step {
	settings := func(direction analyzer.Direction, in func(analyzer.Part) bool) node {
		i := slices.IndexFunc(dimensions, func(d dimension) bool { return d.direction == direction && in(d.Part) })
		if i < 0 {
			return nil
		}
		return replicaScaling(dimensions[i].to)
	}
	writes := func(index string) node {
		return settings(analyzer.Write, func(part analyzer.Part) bool { return part.Index == index })
	}
	reads := func(replica, index string) node {
		return settings(analyzer.Read, func(part analyzer.Part) bool {
			return part == analyzer.Part{Replica: replica, Index: index}
		})
	}

	update := aws("dynamodb", "update-table-replica-auto-scaling", db.table.Region).with("table-name", db.table.Name).
		withJSON("provisioned-write-capacity-auto-scaling-update", writes("")).
		withJSON("global-secondary-index-updates", listOf(db.to.Indexes, func(index analyzer.Index) node {
			return labelled(member{"IndexName", text(index.Name)}, member{
				"ProvisionedWriteCapacityAutoScalingUpdate", writes(index.Name),
			})
		})).
		withJSON("replica-updates", listOf(db.copiesOf(""), func(part analyzer.Part) node {
			return labelled(member{"RegionName", text(db.table.RegionOf(part))},
				member{"ReplicaProvisionedReadCapacityAutoScalingUpdate", reads(part.Replica, "")},
				member{"ReplicaGlobalSecondaryIndexUpdates", listOf(db.to.Indexes, func(index analyzer.Index) node {
					return labelled(member{"IndexName", text(index.Name)},
						member{"ProvisionedReadCapacityAutoScalingUpdate", reads(part.Replica, index.Name)})
				})})
		}))
	return Step{commands: []string{update.String()}}
}

// replicaScaling is whole or off, because AWS refuses a range without its policy. A
// policy sent here replaces the present one, whatever its name.
func replicaScaling(capacity analyzer.Capacity) node {
	if capacity.Target == 0 {
		return object(member{"AutoScalingDisabled", boolean(true)})
	}
	return object(
		member{"MinimumUnits", number(capacity.Min)},
		member{"MaximumUnits", number(capacity.Max)},
		member{"ScalingPolicyUpdate", object(
			member{"PolicyName", text(capacity.PolicyName)},
			member{"TargetTrackingScalingPolicyConfiguration", object(tracking(capacity)...)},
		)},
	)
}

func (db dynamoDB) overrideReads(d dimension) Step {
	done := reaches(queryOf(d.Part), "ProvisionedThroughput.%sCapacityUnits", "==",
		analyzer.PerDirection[int]{Read: d.to.Min})
	return Step{
		Summary: fmt.Sprintf("Fix %s at %s.", d, human.Quantity(d.to.Min)),
		commands: db.unlessSet(d.Part, done, db.override(d.Part, member{
			"ProvisionedThroughputOverride", object(member{"ReadCapacityUnits", number(d.to.Min)}),
		})...),
	}
}

// override changes a setting in one region alone. A region cannot name itself as a
// replica, so the table's own region is addressed from another.
func (db dynamoDB) override(part analyzer.Part, setting member) []string {
	if part.Index != "" {
		setting = member{"GlobalSecondaryIndexes", list(object(member{"IndexName", text(part.Index)}, setting))}
	}
	updates := list(object(member{"Update", object(member{"RegionName", text(db.table.RegionOf(part))}, setting)}))
	if part.Replica != "" {
		return []string{db.updateTable(db.table.Region).withJSON("replica-updates", updates).String()}
	}
	sender := db.to.Replicas[0].Region
	return []string{
		waitIn(sender), db.updateTable(sender).withJSON("replica-updates", updates).String(), waitIn(sender),
	}
}
