package filesource

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/keyspaces"
	keyspacestypes "github.com/aws/aws-sdk-go-v2/service/keyspaces/types"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

// savedScaling is Application Auto Scaling's answers. A list is nil if no file had it,
// which differs from an answer that there are none.
type savedScaling struct {
	ScalableTargets  []scaling.ScalableTarget
	ScalingPolicies  []scaling.ScalingPolicy
	ScheduledActions []scaling.ScheduledAction
}

func (s *savedScaling) isEmpty() bool {
	return s.ScalableTargets == nil && s.ScalingPolicies == nil && s.ScheduledActions == nil
}

func (s *savedScaling) add(file string, more savedScaling) error {
	namespaces := slices.Concat(
		distinct(more.ScalableTargets, func(t scaling.ScalableTarget) string { return string(t.ServiceNamespace) }),
		distinct(more.ScalingPolicies, func(p scaling.ScalingPolicy) string { return string(p.ServiceNamespace) }),
		distinct(more.ScheduledActions, func(a scaling.ScheduledAction) string { return string(a.ServiceNamespace) }))
	others := without(namespaces, string(scaling.ServiceNamespaceDynamodb), string(scaling.ServiceNamespaceCassandra))
	if len(others) > 0 {
		return fmt.Errorf("%s is the auto scaling of %s, not of a table: "+
			"save it with --service-namespace dynamodb or cassandra", file, quoteAll(others))
	}
	s.ScalableTargets = joined(s.ScalableTargets, more.ScalableTargets)
	s.ScalingPolicies = joined(s.ScalingPolicies, more.ScalingPolicies)
	s.ScheduledActions = joined(s.ScheduledActions, more.ScheduledActions)
	return nil
}

// joined is nil only if both lists are.
func joined[T any](list, more []T) []T {
	if list == nil {
		return more
	}
	return append(list, more...)
}

// readKeyspacesScaling restates get-table-auto-scaling-settings as the targets and policies
// that lie behind it.
func (r *reader) readKeyspacesScaling(file string, raw []byte) error {
	var saved keyspaces.GetTableAutoScalingSettingsOutput
	if err := decode(file, raw, &saved); err != nil {
		return err
	}
	id := analyzer.TableID{
		Service: analyzer.Keyspaces, Name: aws.ToString(saved.KeyspaceName) + "." + aws.ToString(saved.TableName),
	}
	resource := awsname.ResourceID(id, "")
	found := savedScaling{ScalableTargets: []scaling.ScalableTarget{}, ScalingPolicies: []scaling.ScalingPolicy{}}
	own := keyspacestypes.ReplicaAutoScalingSpecification{
		Region: new(regionOfARN(saved.ResourceArn)), AutoScalingSpecification: saved.AutoScalingSpecification,
	}
	for _, replica := range append(saved.ReplicaSpecifications, own) {
		if both := replica.AutoScalingSpecification; both != nil {
			where := "arn:aws:cassandra:" + aws.ToString(replica.Region) + "::" + resource
			found.addKeyspacesSettings(both.ReadCapacityAutoScaling, resource, where, analyzer.Read)
			found.addKeyspacesSettings(both.WriteCapacityAutoScaling, resource, where, analyzer.Write)
		}
	}
	return r.scaling.add(file, found)
}

func (s *savedScaling) addKeyspacesSettings(
	settings *keyspacestypes.AutoScalingSettings, resource, arn string, direction analyzer.Direction,
) {
	if settings == nil || settings.AutoScalingDisabled {
		return
	}
	dimension := scaling.ScalableDimension(awsname.ScalableDimension(analyzer.Keyspaces, "", direction))
	s.ScalableTargets = append(s.ScalableTargets, scaling.ScalableTarget{
		ResourceId: &resource, ScalableDimension: dimension, ScalableTargetARN: &arn,
		MinCapacity: new(int32(aws.ToInt64(settings.MinimumUnits))),
		MaxCapacity: new(int32(aws.ToInt64(settings.MaximumUnits))),
	})
	if policy := settings.ScalingPolicy; policy != nil && policy.TargetTrackingScalingPolicyConfiguration != nil {
		tracking := policy.TargetTrackingScalingPolicyConfiguration
		s.ScalingPolicies = append(s.ScalingPolicies, scaling.ScalingPolicy{
			ResourceId: &resource, ScalableDimension: dimension, PolicyARN: &arn,
			TargetTrackingScalingPolicyConfiguration: &scaling.TargetTrackingScalingPolicyConfiguration{
				TargetValue: &tracking.TargetValue, DisableScaleIn: &tracking.DisableScaleIn,
				ScaleInCooldown: &tracking.ScaleInCooldown, ScaleOutCooldown: &tracking.ScaleOutCooldown,
			},
		})
	}
}

// applyScaling puts a part's auto scaling over the capacity that its table described.
func (r *reader) applyScaling(table *analyzer.Table, traffic *analyzer.Traffic) error {
	for _, direction := range analyzer.Directions {
		key := awstable.TargetKey{Resource: awsname.ResourceID(table.TableID, traffic.Index), Direction: direction}
		target, err := r.targetOf(key, func(arn *string) bool {
			region := regionOfARN(arn)
			return traffic.Replica == region || traffic.Replica == "" && (table.Region == "" || table.Region == region)
		})
		if err != nil {
			return fmt.Errorf("the %s auto scaling of %s: %w", direction, quote(key.Resource), err)
		}
		if target.Err != nil {
			traffic.Failure = "its auto scaling could not be read: " + target.Err.Error()
		}
		target.ApplyTo(table.Settings.Of(traffic.Part).At(direction))
		traffic.At(direction).ScalingChanged, traffic.At(direction).RaisedOnce = target.Changed, target.RaisedOnce
	}
	return nil
}

// targetOf refuses half of the answers, which would pass for other settings than the table has.
func (r *reader) targetOf(key awstable.TargetKey, inRegion func(arn *string) bool) (awstable.Target, error) {
	var target awstable.Target
	for _, found := range r.scaling.ScalableTargets {
		if awstable.KeyOf(found.ResourceId, found.ScalableDimension) != key || !inRegion(found.ScalableTargetARN) {
			continue
		}
		next := awstable.NewTarget(found)
		if target.Capacity.Registered &&
			(next.Capacity.Min != target.Capacity.Min || next.Capacity.Max != target.Capacity.Max) {
			return target, errors.New("the files give it two different ranges: keep the later file")
		}
		target = next
	}
	attached := false
	for _, policy := range r.scaling.ScalingPolicies {
		if awstable.KeyOf(policy.ResourceId, policy.ScalableDimension) == key && inRegion(policy.PolicyARN) {
			attached = true
			target.AddPolicy(policy)
		}
	}
	for _, action := range r.scaling.ScheduledActions {
		if awstable.KeyOf(action.ResourceId, action.ScalableDimension) == key && inRegion(action.ScheduledActionARN) {
			attached = true
			target.AddAction(action, r.options.Now)
		}
	}
	target.Capacity.Schedule = slices.Compact(target.Capacity.Schedule)
	switch {
	case attached && !target.Capacity.Registered:
		return target, errors.New("its minimum and maximum are in no file: add the output of describe-scalable-targets")
	case target.Capacity.Min < target.Capacity.Max && r.scaling.ScalingPolicies == nil:
		return target, errors.New("its target utilisation is in no file: add the output of describe-scaling-policies")
	}
	return target, nil
}
