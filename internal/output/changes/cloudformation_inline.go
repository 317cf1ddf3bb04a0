package changes

import (
	"math"
	"slices"

	"tablefit/analyzer"
)

func (c change) globalTableResource() node {
	shared := func(part analyzer.Part) []member {
		return []member{
			{"WriteProvisionedThroughputSettings",
				object(member{"WriteCapacityAutoScalingSettings", c.globalScaling(c.globalWrites(part))})},
			{"WriteOnDemandThroughputSettings",
				object(member{"MaxWriteRequestUnits", number(c.to.Of(part).OnDemandMax.Write)})},
			warmThroughput(c.warmTarget(part)),
		}
	}
	regional := func(part analyzer.Part) []member {
		reads := c.dimension(part, analyzer.Read)
		return []member{
			{"ReadProvisionedThroughputSettings", object(
				member{"ReadCapacityUnits", when(reads.to.Target == 0, number(reads.to.Standing()))},
				member{"ReadCapacityAutoScalingSettings", when(reads.to.Target > 0, c.globalScaling(reads))},
			)},
			{"ReadOnDemandThroughputSettings",
				object(member{"MaxReadRequestUnits", number(c.to.Of(part).OnDemandMax.Read)})},
		}
	}
	replica := func(table analyzer.Part) node {
		return object(slices.Concat(
			[]member{{"Region", literal(c.table.RegionOf(table))}, c.classProperty(table)},
			regional(table),
			[]member{{"GlobalSecondaryIndexes", listOf(c.indexesIn(table), func(part analyzer.Part) node {
				return labelled(member{"IndexName", literal(part.Index)}, regional(part)...)
			})}},
		)...)
	}
	return resource(TemplateGlobalTable, slices.Concat(
		dynamoDBPlaceholders(),
		[]member{
			{"StreamSpecification",
				when(c.replicated(), yours(object(member{"StreamViewType", text("NEW_AND_OLD_IMAGES")})))},
			{"BillingMode", text(billingMode(c.to.Mode))},
		},
		shared(analyzer.Part{}),
		[]member{
			{"GlobalSecondaryIndexes", listOf(c.homeParts()[1:], func(part analyzer.Part) node {
				return indexProperties(part.Index, shared(part)...)
			})},
			{"Replicas", listOf(c.copiesOf(""), replica)},
		},
	)...)
}

// globalScaling has a SeedCapacity in a switch of mode, where CloudFormation requires it.
func (c change) globalScaling(d dimension) node {
	return when(c.to.Mode == analyzer.Provisioned, object(
		member{"MinCapacity", number(d.to.Min)},
		member{"MaxCapacity", number(d.to.Max)},
		member{"SeedCapacity", when(c.switches(), number(c.forAnyHour(d)))},
		member{"TargetTrackingScalingPolicyConfiguration", object(tracking(d.to)...)},
	))
}

func (c change) cassandraTableResource() node {
	// scaling is nil for capacity that neither has nor had a policy.
	scaling := func(part analyzer.Part, direction analyzer.Direction) *analyzer.Capacity {
		capacity := c.to.Of(part).Get(direction)
		if c.to.Mode == analyzer.OnDemand || c.needsScalableTargets() ||
			capacity.Target == 0 && c.dimension(part, direction).from.Target == 0 {
			return nil
		}
		// This resource type takes whole percentages. Lower is the safe side.
		capacity.Target = math.Floor(capacity.Target)
		return &capacity
	}
	home := analyzer.Part{}
	mode := "PROVISIONED"
	if c.to.Mode == analyzer.OnDemand {
		mode = "ON_DEMAND"
	}
	return resource(TemplateKeyspacesTable,
		member{"KeyspaceName", yours(ref(keyParameter))},
		member{"PartitionKeyColumns",
			yours(list(object(member{"ColumnName", ref(keyParameter)}, member{"ColumnType", text("text")})))},
		member{"BillingMode", object(member{"Mode", text(mode)}, c.templateThroughput(home))},
		member{"AutoScalingSpecifications", autoScalingSpecification(analyzer.PerDirection[*analyzer.Capacity]{
			Read: scaling(home, analyzer.Read), Write: scaling(home, analyzer.Write),
		})},
		member{"ReplicaSpecifications", when(c.replicated(), listOf(c.copiesOf(""), func(part analyzer.Part) node {
			reads := c.to.Of(part).Read
			return labelled(member{"Region", literal(c.table.RegionOf(part))},
				member{"ReadCapacityUnits", when(reads.Target == 0, number(reads.Standing()))},
				member{
					"ReadCapacityAutoScaling", when(reads.Target > 0, autoScalingSetting(scaling(part, analyzer.Read))),
				})
		}))},
		warmThroughput(c.warmTarget(home)),
	)
}
