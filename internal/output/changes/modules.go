package changes

import (
	"cmp"
	"slices"

	"tablefit/analyzer"
	"tablefit/internal/output/difference"
)

// The Terraform modules whose inputs are known.
const (
	CommunityModule  = "terraform-aws-modules/dynamodb-table"
	CloudPosseModule = "cloudposse/dynamodb"
)

func (c change) moduleCall(code Code) []Resource {
	inputs := c.communityInputs
	if code.Type == CloudPosseModule {
		inputs = c.cloudPosseInputs
	}
	body := object(append(c.terraformMode(), inputs()...)...)
	return []Resource{{Role: Role{Type: code.Type}, Label: code.Label, Body: body}}
}

// moduleIndexes is a list with an object for each index.
func (c change) moduleIndexes(settings func(analyzer.Part) []member) node {
	return asValue(listOf(c.homeParts()[1:], func(part analyzer.Part) node {
		return object(append([]member{{"name", text(part.Index)}}, settings(part)...)...)
	}))
}

// communityInputs are for a module whose table ignores all of its capacity once any of it scales, and then
// takes read_capacity for the minimum. Fixed capacity that has to change is held by a range of one value.
func (c change) communityInputs() []member {
	home := analyzer.Part{}
	maximum := func(part analyzer.Part) member {
		return member{"on_demand_throughput", asValue(c.terraformMaximum(part))}
	}
	scaled := func(d dimension) bool { return d.scales() || d.rescaled() }
	indexScaling := where(c.homeParts()[1:], func(part analyzer.Part) bool {
		return c.scalesIndexes() && (scaled(c.dimension(part, analyzer.Read)) ||
			scaled(c.dimension(part, analyzer.Write)))
	})
	var indexes []member
	for _, part := range indexScaling {
		reads, writes := c.dimension(part, analyzer.Read), c.dimension(part, analyzer.Write)
		leading := reads
		if reads.to.Min == reads.to.Max && writes.to.Target > 0 {
			leading = writes
		}
		indexes = append(indexes, member{part.Index, asValue(object(append([]member{
			{"read_min_capacity", number(reads.to.Min)}, {"read_max_capacity", number(reads.to.Max)},
			{"write_min_capacity", number(writes.to.Min)}, {"write_max_capacity", number(writes.to.Max)},
		}, leading.terraformTracking()...)...))})
	}
	return slices.Concat(
		both("%s_capacity", func(direction analyzer.Direction) node { return number(c.to.Get(direction).Min) }),
		[]member{
			{"autoscaling_enabled", boolean(c.has(dimension.scales))},
			{"ignore_changes_global_secondary_index", boolean(c.scalesIndexes())},
			maximum(home),
			{"global_secondary_indexes", c.moduleIndexes(func(part analyzer.Part) []member {
				return append(c.terraformCapacity("%s_capacity", part), maximum(part))
			})},
		},
		both("autoscaling_%s", func(direction analyzer.Direction) node {
			d := c.dimension(home, direction)
			settings := append([]member{{"max_capacity", number(d.to.Max)}}, d.terraformTracking()...)
			return when(c.has(dimension.scales) && scaled(d), asValue(object(settings...)))
		}),
		[]member{{"autoscaling_indexes", asValue(object(indexes...))}},
	)
}

// cloudPosseInputs are for a module whose table always ignores its capacity, so that only a range can set it.
func (c change) cloudPosseInputs() []member {
	scales := c.has(dimension.scales) || c.to.Mode == analyzer.Provisioned && c.has(dimension.rescaled)
	setting := func(format string, of func(analyzer.Capacity) node) []member {
		return both(format, func(direction analyzer.Direction) node { return when(scales, of(c.to.Get(direction))) })
	}
	return slices.Concat(
		[]member{{"enable_autoscaler", when(scales, boolean(true))}},
		setting("autoscale_min_%s_capacity", func(c analyzer.Capacity) node { return number(c.Min) }),
		setting("autoscale_max_%s_capacity", func(c analyzer.Capacity) node { return number(c.Max) }),
		setting("autoscale_%s_target", func(c analyzer.Capacity) node { return number(c.Target) }),
		[]member{{"global_secondary_index_map", c.moduleIndexes(func(part analyzer.Part) []member {
			// The input's type needs every attribute.
			return both("%s_capacity", func(direction analyzer.Direction) node {
				units := number(c.declared(c.dimension(part, direction)))
				return cmp.Or(moving(scales, units), moving(!c.switches(), whole(0)))
			})
		})}},
	)
}

func (c change) beyondModule(module string) string {
	for _, d := range c.dimensions() {
		table, other := c.to.Get(d.direction), c.to.Of(d.Part).Get(d.direction.Other())
		cloudPosse := module == CloudPosseModule
		switch {
		case d.scheduled():
			return "scheduled actions"
		case d.to.NoScaleIn || d.to.NoScaleOut || difference.InSuspension(d.from, d.to):
			return "whether scaling is suspended"
		case cloudPosse && d.to.ScaleInSeconds+d.to.ScaleOutSeconds > 0:
			return "cooldowns"
		case cloudPosse && c.to.Of(d.Part).OnDemandMax != c.from.Of(d.Part).OnDemandMax &&
			c.to.Mode == analyzer.OnDemand:
			return "an on-demand maximum"
		case cloudPosse && (difference.InRange(d.to, table) || difference.InPolicy(d.to, table)):
			return "an index's capacity apart from the table's"
		case !cloudPosse && d.Index != "" && d.to.Min < d.to.Max && other.Min < other.Max &&
			difference.InPolicy(d.to, other):
			return "different targets for an index's reads and writes"
		}
	}
	return c.beyondTerraformEdit()
}
