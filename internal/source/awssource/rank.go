package awssource

import (
	"cmp"
	"context"
	"slices"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
)

// Only the order of costs matters here, and these ratios hold in every region: a write
// costs five reads, and a unit a second on-demand about 3.5 provisioned ones.
var costWeights = analyzer.PerDirection[float64]{Read: 1, Write: 5}

const onDemandWeight = 3.5

// rank puts the costliest tables first. The cost of an on-demand part is estimated from its
// daily sums. Errors are ignored here: reading the table will meet them again and report them.
func (r *run) rank(ctx context.Context, tables []*table) {
	type weighing struct {
		table     *table
		direction analyzer.Direction
	}
	var weighings []weighing
	var queries []*query
	for _, table := range tables {
		for _, regional := range table.copies {
			if !table.readable() || regional.failure != "" {
				continue
			}
			for _, index := range regional.IndexNames() {
				for _, direction := range analyzer.Directions {
					units := regional.Throughput(index).Get(direction).Standing()
					table.relativeCost += costWeights.Get(direction) * float64(units)
					if regional.Mode == analyzer.OnDemand {
						weighings = append(weighings, weighing{table, direction})
						queries = append(queries, r.askToRank(regional.client, table.id, index, direction))
					}
				}
			}
		}
	}
	fetch(ctx, queries)
	for i, weighed := range weighings {
		weighed.table.relativeCost += onDemandWeight * costWeights.Get(weighed.direction) * queries[i].series.Mean()
	}
	slices.SortStableFunc(tables, func(a, b *table) int { return cmp.Compare(b.relativeCost, a.relativeCost) })
}

func (r *run) askToRank(in *scopeClient, id analyzer.TableID, index string, direction analyzer.Direction) *query {
	return in.metrics.ask(awsname.ConsumedMetric(direction), dimensionsOf(id, index), sum, day, r.window.span)
}
