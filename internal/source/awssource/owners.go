package awssource

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/analyzer"
)

// OwnerLister gives the stacks that own a region's tables, by service and name. With an error, it may give some.
type OwnerLister func(context.Context, aws.Config) (map[analyzer.TableID]analyzer.Owner, error)

// WithOwners makes the source record each table's stack, which only a snapshot needs. The caller brings the
// means, so that no Lambda function links CloudFormation's client.
func (s *Source) WithOwners(list OwnerLister) *Source {
	s.listOwners = list
	return s
}

// ownerOf is nil if CloudFormation did not answer, or lacks a stack that the table shows by itself. Advice does not
// depend on it, so that is no failure: a check says so where it matters.
func (r *run) ownerOf(t *table) *analyzer.Owner {
	if r.listOwners == nil {
		return nil
	}
	var none *analyzer.Owner
	if (analyzer.Table{TableID: t.id, Tags: t.tags}).Stack().Name == "" {
		none = &analyzer.Owner{}
	}
	for _, regional := range t.copies {
		owners, err := r.owners.get(Shard{Account: t.id.Account, Region: regional.client.Region})()
		if owner, found := owners[analyzer.TableID{Service: t.id.Service, Name: t.id.Name}]; found {
			return &owner
		} else if err != nil {
			none = nil
		}
	}
	return none
}
