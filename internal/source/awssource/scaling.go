package awssource

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

// readTargets lists the scalable targets with their scheduled actions. Policies come only ten
// to a page, so they are read later, table by table.
func (s *scopeClient) readTargets(ctx context.Context, now time.Time) (map[awstable.TargetKey]awstable.Target, error) {
	targets := map[awstable.TargetKey]awstable.Target{}
	if slices.Contains(s.Service.Limits().RegionsWithoutScaling, s.Region) {
		return targets, nil
	}
	targetInput := &scaling.DescribeScalableTargetsInput{ServiceNamespace: s.scalingNamespace()}
	targetPages := scaling.NewDescribeScalableTargetsPaginator(s.scaling, targetInput)
	err := eachPage(ctx, "application-autoscaling:DescribeScalableTargets", targetPages,
		func(page *scaling.DescribeScalableTargetsOutput) (int, *string) {
			for _, found := range page.ScalableTargets {
				targets[awstable.KeyOf(found.ResourceId, found.ScalableDimension)] = awstable.NewTarget(found)
			}
			return len(page.ScalableTargets), page.NextToken
		})
	if err != nil || len(targets) == 0 {
		return targets, err
	}
	err = s.addActions(ctx, targets, now)
	if unserved(err) {
		s.note(fmt.Sprintf("%s is taken to have no scheduled scaling: %s.", s, s.explain(err)))
	} else if err != nil {
		// A schedule needs a target, so tables with fixed capacity lose nothing.
		for key, target := range targets {
			target.Err = err
			targets[key] = target
		}
	}
	return targets, nil
}

func (s *scopeClient) addActions(
	ctx context.Context, targets map[awstable.TargetKey]awstable.Target, now time.Time,
) error {
	input := &scaling.DescribeScheduledActionsInput{ServiceNamespace: s.scalingNamespace()}
	pages := scaling.NewDescribeScheduledActionsPaginator(s.scaling, input)
	return eachPage(ctx, "application-autoscaling:DescribeScheduledActions", pages,
		func(page *scaling.DescribeScheduledActionsOutput) (int, *string) {
			for _, action := range page.ScheduledActions {
				key := awstable.KeyOf(action.ResourceId, action.ScalableDimension)
				if scheduled, registered := targets[key]; registered {
					scheduled.AddAction(action, now)
					targets[key] = scheduled
				}
			}
			return len(page.ScheduledActions), page.NextToken
		})
}

// scalingOf returns a resource's targets with their policies. A direction that has no
// target is not Registered.
func (r *run) scalingOf(
	ctx context.Context, s *scopeClient, resource string,
) (both analyzer.PerDirection[awstable.Target], _ error) {
	all, err := s.targets()
	for _, direction := range analyzer.Directions {
		*both.At(direction) = all[awstable.TargetKey{Resource: resource, Direction: direction}]
	}
	if err != nil || !both.Read.Capacity.Registered && !both.Write.Capacity.Registered {
		return both, err
	}
	if r.trial != nil {
		err = r.trial.probes.get(s)().policies
	} else {
		err = s.addPolicies(ctx, resource, &both)
	}
	return both, cmp.Or(err, both.Read.Err, both.Write.Err)
}

func (s *scopeClient) addPolicies(
	ctx context.Context, resource string, to *analyzer.PerDirection[awstable.Target],
) error {
	pages := scaling.NewDescribeScalingPoliciesPaginator(s.scaling, &scaling.DescribeScalingPoliciesInput{
		ServiceNamespace: s.scalingNamespace(), ResourceId: &resource,
	})
	return eachPage(ctx, "application-autoscaling:DescribeScalingPolicies", pages,
		func(page *scaling.DescribeScalingPoliciesOutput) (int, *string) {
			for _, policy := range page.ScalingPolicies {
				if key := awstable.KeyOf(policy.ResourceId, policy.ScalableDimension); key.Resource == resource {
					to.At(key.Direction).AddPolicy(policy)
				}
			}
			return len(page.ScalingPolicies), page.NextToken
		})
}

func (s *scopeClient) scalingNamespace() types.ServiceNamespace {
	return types.ServiceNamespace(awsname.ScalingNamespace(s.Service))
}
