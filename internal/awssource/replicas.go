package awssource

import (
	"cmp"
	"context"
	"slices"

	"tablefit/analyzer"
	"tablefit/internal/awstable"
	"tablefit/internal/report"
)

// replicasOf describes a table's copies in other regions, scanned or not.
//
// Every scanned region finds the table, and exactly one must pass it on. That is the
// first by name in which it can be described, so one denied region does not lose it.
// Replicas in other accounts do not take part: each account answers for its own.
func (r *run) replicasOf(ctx context.Context, id analyzer.TableID, own awstable.Description) (replicas []regionalCopy, ours bool) {
	peers := slices.SortedFunc(slices.Values(own.Peers), func(a, b awstable.Peer) int { return cmp.Compare(a.Region, b.Region) })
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
		replica.Description, err = replica.site.catalog.describe(ctx, id.Name)
		switch absent := absence(replica.Description, r.window); {
		case err != nil:
			replica = replica.standIn(own, replica.site.explain(err))
		case absent != "":
			replica = replica.standIn(own, "the replica is "+absent)
		case peer.Region < id.Region && slices.Contains(r.options.Regions, peer.Region):
			return nil, false
		case replica.Mode != own.Mode:
			replica = replica.standIn(own, "the replica's capacity mode differs from its table's")
			replica.Updating = true
		default:
			replica.failure = replica.Obstacle()
		}
		replicas = append(replicas, replica)
	}
	return replicas, true
}

// standIn gives an unreadable replica the settings of its table, most of which it shares.
func (c regionalCopy) standIn(own awstable.Description, failure string) regionalCopy {
	c.Description = awstable.Description{Mode: own.Mode, Regional: own.Regional}
	c.failure = failure
	return c
}
