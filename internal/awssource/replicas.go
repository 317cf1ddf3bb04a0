package awssource

import (
	"cmp"
	"context"
	"slices"

	"tablefit/analyzer"
	"tablefit/internal/report"
)

// replicasOf describes a table's copies in other regions, scanned or not.
//
// Every scanned region finds the table, and exactly one must pass it on. That is the
// first by name in which it can be described, so one denied region does not lose it.
// Replicas in other accounts do not take part: each account answers for its own.
func (r *run) replicasOf(ctx context.Context, id analyzer.TableID, own description) (replicas []regionalCopy, ours bool) {
	peers := slices.SortedFunc(slices.Values(own.peers), func(a, b Shard) int { return cmp.Compare(a.Region, b.Region) })
	for _, peer := range peers {
		if peer.Region == id.Region {
			continue
		}
		replica := regionalCopy{site: r.sites.get(report.Scope{Account: id.Account, Region: peer.Region, Service: id.Service})}
		if cmp.Or(peer.Account, id.Account) != id.Account {
			replicas = append(replicas, replica.standIn(own, "the replica belongs to account "+peer.Account))
			continue
		}
		var err error
		replica.description, err = replica.site.catalog.describe(ctx, id.Name)
		switch absence := replica.absence(r.window); {
		case err != nil:
			replica = replica.standIn(own, replica.site.explain(err))
		case absence != "":
			replica = replica.standIn(own, "the replica is "+absence)
		case peer.Region < id.Region && slices.Contains(r.options.Regions, peer.Region):
			return nil, false
		case replica.mode != own.mode:
			replica = replica.standIn(own, "the replica's capacity mode differs from its table's")
			replica.updating = true
		default:
			replica.failure = replica.obstacle()
		}
		replicas = append(replicas, replica)
	}
	return replicas, true
}

// standIn gives an unreadable replica the settings of its table, most of which it shares.
func (c regionalCopy) standIn(own description, failure string) regionalCopy {
	c.description = description{mode: own.mode, regional: own.regional}
	c.failure = failure
	return c
}
