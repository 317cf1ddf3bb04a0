package awssource

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // A one-time action names its zone, which the host may not know.

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"tablefit/analyzer"
)

// targetKey names one part in one direction, as Application Auto Scaling does.
type targetKey struct {
	resource  string
	direction analyzer.Direction
}

func keyOf(resource *string, dimension types.ScalableDimension) targetKey {
	if strings.HasSuffix(string(dimension), ":WriteCapacityUnits") {
		return targetKey{aws.ToString(resource), analyzer.Write}
	}
	return targetKey{aws.ToString(resource), analyzer.Read}
}

func resourceOf(id analyzer.TableID, index string) string {
	switch {
	case id.Service == analyzer.Keyspaces:
		return "keyspace/" + strings.Replace(id.Name, ".", "/table/", 1)
	case index != "":
		return "table/" + id.Name + "/index/" + index
	default:
		return "table/" + id.Name
	}
}

// target is a scalable target with what is attached to it.
type target struct {
	capacity          analyzer.Capacity
	changed           time.Time
	scheduleSuspended bool
	// err is something attached that could not be understood. It fails this table alone.
	err error
}

func (t *target) changedAt(moment *time.Time) {
	if moment != nil && moment.After(t.changed) {
		t.changed = moment.UTC()
	}
}

// readTargets lists a site's targets with their scheduled actions. Policies come only ten
// to a page, so they are left until their table's turn.
func (s *site) readTargets(ctx context.Context, now time.Time) (map[targetKey]target, error) {
	targets := map[targetKey]target{}
	if slices.Contains(s.Service.Limits().RegionsWithoutScaling, s.Region) {
		return targets, nil
	}
	namespace := namespaces[s.Service].scaling
	targetPages := scaling.NewDescribeScalableTargetsPaginator(s.scaling, &scaling.DescribeScalableTargetsInput{ServiceNamespace: namespace})
	err := eachPage(ctx, "application-autoscaling:DescribeScalableTargets", targetPages, func(page *scaling.DescribeScalableTargetsOutput) (int, *string) {
		for _, found := range page.ScalableTargets {
			targets[keyOf(found.ResourceId, found.ScalableDimension)] = newTarget(found)
		}
		return len(page.ScalableTargets), page.NextToken
	})
	if err != nil || len(targets) == 0 {
		return targets, err
	}
	actionPages := scaling.NewDescribeScheduledActionsPaginator(s.scaling, &scaling.DescribeScheduledActionsInput{ServiceNamespace: namespace})
	err = eachPage(ctx, "application-autoscaling:DescribeScheduledActions", actionPages, func(page *scaling.DescribeScheduledActionsOutput) (int, *string) {
		for _, action := range page.ScheduledActions {
			key := keyOf(action.ResourceId, action.ScalableDimension)
			if scheduled, registered := targets[key]; registered {
				scheduled.addAction(action, now)
				targets[key] = scheduled
			}
		}
		return len(page.ScheduledActions), page.NextToken
	})
	return targets, err
}

func newTarget(found types.ScalableTarget) target {
	created := target{capacity: analyzer.Capacity{
		Min: int(aws.ToInt32(found.MinCapacity)), Max: int(aws.ToInt32(found.MaxCapacity)), Registered: true,
	}}
	created.changedAt(found.CreationTime)
	if suspended := found.SuspendedState; suspended != nil {
		created.capacity.NoScaleIn = aws.ToBool(suspended.DynamicScalingInSuspended)
		created.capacity.NoScaleOut = aws.ToBool(suspended.DynamicScalingOutSuspended)
		created.scheduleSuspended = aws.ToBool(suspended.ScheduledScalingSuspended)
	}
	return created
}

// addAction keeps an action that will still run. One that has run its course is not a
// setting any more, but did change the range at the time.
func (t *target) addAction(found types.ScheduledAction, now time.Time) {
	if t.scheduleSuspended || found.ScalableTargetAction == nil {
		return
	}
	t.changedAt(found.CreationTime)
	action := analyzer.ScheduledAction{
		Name: aws.ToString(found.ScheduledActionName), Cron: aws.ToString(found.Schedule), Timezone: aws.ToString(found.Timezone),
		Min: int(aws.ToInt32(found.ScalableTargetAction.MinCapacity)), Max: int(aws.ToInt32(found.ScalableTargetAction.MaxCapacity)),
	}
	if action.Timezone == "UTC" || action.Timezone == "Etc/UTC" {
		action.Timezone = ""
	}
	last := found.EndTime
	if strings.HasPrefix(action.Cron, "at(") {
		at, err := oneTime(action)
		if err != nil {
			t.err = fmt.Errorf("scheduled action %s: %w", action.Name, err)
			return
		}
		action.At, action.Cron, action.Timezone, last = at, "", "", &at
	}
	if last != nil && !last.After(now) {
		t.changedAt(last)
		return
	}
	if found.StartTime != nil && found.StartTime.Before(now) {
		t.changedAt(found.StartTime)
	}
	t.capacity.Schedule = append(t.capacity.Schedule, action)
	slices.SortFunc(t.capacity.Schedule, func(a, b analyzer.ScheduledAction) int { return strings.Compare(a.Name, b.Name) })
}

func oneTime(action analyzer.ScheduledAction) (time.Time, error) {
	zone, err := time.LoadLocation(action.Timezone)
	if err != nil {
		return time.Time{}, err
	}
	at, err := time.ParseInLocation("at(2006-01-02T15:04:05)", action.Cron, zone)
	return at.UTC(), err
}

func (t *target) addPolicy(policy types.ScalingPolicy) {
	tracking := policy.TargetTrackingScalingPolicyConfiguration
	if tracking == nil || tracking.CustomizedMetricSpecification != nil {
		t.err = fmt.Errorf("policy %s does not track utilisation, so it cannot be replayed", aws.ToString(policy.PolicyName))
		return
	}
	t.changedAt(policy.CreationTime)
	t.capacity.PolicyName, t.capacity.Target = aws.ToString(policy.PolicyName), aws.ToFloat64(tracking.TargetValue)
	t.capacity.ScaleInSeconds, t.capacity.ScaleOutSeconds = int(aws.ToInt32(tracking.ScaleInCooldown)), int(aws.ToInt32(tracking.ScaleOutCooldown))
	t.capacity.NoScaleIn = t.capacity.NoScaleIn || aws.ToBool(tracking.DisableScaleIn)
}

// scalingOf returns a resource's targets with their policies. A direction that has no
// target is not Registered.
func (s *site) scalingOf(ctx context.Context, resource string) (analyzer.PerDirection[target], error) {
	all, err := s.targets()
	both := analyzer.PerDirection[target]{Read: all[targetKey{resource, analyzer.Read}], Write: all[targetKey{resource, analyzer.Write}]}
	if err != nil || !both.Read.capacity.Registered && !both.Write.capacity.Registered {
		return both, err
	}
	pages := scaling.NewDescribeScalingPoliciesPaginator(s.scaling, &scaling.DescribeScalingPoliciesInput{
		ServiceNamespace: namespaces[s.Service].scaling, ResourceId: &resource,
	})
	err = eachPage(ctx, "application-autoscaling:DescribeScalingPolicies", pages, func(page *scaling.DescribeScalingPoliciesOutput) (int, *string) {
		for _, policy := range page.ScalingPolicies {
			if key := keyOf(policy.ResourceId, policy.ScalableDimension); key.resource == resource {
				both.At(key.direction).addPolicy(policy)
			}
		}
		return len(page.ScalingPolicies), page.NextToken
	})
	return both, cmp.Or(err, both.Read.err, both.Write.err)
}
