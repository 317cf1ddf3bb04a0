package iac

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

// noMaximum is how AWS spells the removal of an on-demand maximum.
const noMaximum = -1

var (
	modes   = map[string]analyzer.Mode{"PROVISIONED": analyzer.Provisioned, "PAY_PER_REQUEST": analyzer.OnDemand}
	classes = map[string]analyzer.Class{
		"STANDARD": analyzer.Standard, "STANDARD_INFREQUENT_ACCESS": analyzer.StandardIA,
	}
)

// edit is what the code sets in one dimension. Nil leaves a setting as it is.
type edit struct {
	units, maximum, warm *int
	// edited means that units differ from those of the template deployed last, and repeated that they do not.
	edited, repeated bool
	// seed is where capacity starts if there is none yet.
	seed *int

	// What is dropped goes first, so that the code can drop a thing and declare it again.
	dropTarget, dropPolicy, dropSchedule bool
	dropActions                          []string
	droppedPolicy                        string

	target, policy *scaling
	actions        []scaling
}

// scaling is a scalable target, a policy or a scheduled action, as the fields of Capacity that it sets.
type scaling struct {
	analyzer.Capacity
	noSchedule bool
	// kept marks a resource that a plan leaves alone.
	kept bool
}

func (s *scaling) sent() bool {
	return s != nil && !s.kept
}

func (e *edit) setsScaling() bool {
	return e.target.sent() || e.policy.sent() || slices.ContainsFunc(e.actions, func(a scaling) bool { return !a.kept })
}

func (e *edit) setsAnything() bool {
	return e.units != nil || e.maximum != nil || e.warm != nil || e.setsScaling()
}

func (e *edit) changesAnything() bool {
	return e.setsAnything() || e.dropTarget || e.dropPolicy || len(e.dropActions) > 0
}

func scaled(c analyzer.Capacity) bool {
	return c.Registered || !c.IsFixed()
}

func sameRange(a, b analyzer.Capacity) bool {
	return a.Min == b.Min && a.Max == b.Max
}

// over returns the capacity after the edit.
func (e *edit) over(was analyzer.Capacity) analyzer.Capacity {
	units := *cmp.Or(e.units, new(was.Standing()))
	if units == 0 {
		units = aws.ToInt(e.seed)
	}
	c := was
	if e.dropTarget && scaled(was) || !scaled(was) && units != was.Standing() {
		c = analyzer.Fixed(units)
	}
	// What a plan keeps fills in for a table that shows no auto scaling, as an on-demand one
	// does. Deregistering a target deletes all that is attached to it, kept or not.
	applies := func(s *scaling) bool { return s != nil && (!s.kept || !e.dropTarget && !scaled(was)) }
	if applies(e.target) {
		c.Min, c.Max, c.Registered, c.NoScaleOut = e.target.Min, e.target.Max, true, e.target.NoScaleOut
		c.NoScaleIn = c.NoScaleIn || e.target.NoScaleIn
	}
	if e.dropPolicy {
		c.Target, c.PolicyName, c.ScaleInSeconds, c.ScaleOutSeconds = 0, "", 0, 0
	}
	if applies(e.policy) {
		c.Target, c.PolicyName = e.policy.Target, cmp.Or(e.policy.PolicyName, was.PolicyName)
		c.ScaleInSeconds, c.ScaleOutSeconds = e.policy.ScaleInSeconds, e.policy.ScaleOutSeconds
	}
	// Either the target or the policy can stop scaling in.
	if e.dropPolicy || applies(e.policy) || e.policy != nil && applies(e.target) {
		c.NoScaleIn = e.target != nil && e.target.NoScaleIn || e.policy != nil && e.policy.NoScaleIn
	}
	c.Schedule = e.schedule(c.Schedule)
	if moves := !scaled(was) || !sameRange(c, was) || units != was.Standing(); moves && scaled(c) {
		c.Units = min(max(units, c.Min), c.Max)
	}
	return c
}

func (e *edit) schedule(was []analyzer.ScheduledAction) []analyzer.ScheduledAction {
	if e.target != nil && e.target.noSchedule {
		return nil
	}
	byName := map[string]bool{}
	var schedule []analyzer.ScheduledAction
	for _, action := range e.actions {
		if len(action.Schedule) > 0 && (!action.kept || !e.dropTarget) {
			schedule, byName[action.Schedule[0].Name] = append(schedule, action.Schedule[0]), true
		}
	}
	for _, action := range was {
		if !e.dropSchedule && !byName[action.Name] && !slices.Contains(e.dropActions, action.Name) {
			schedule = append(schedule, action)
		}
	}
	slices.SortStableFunc(schedule, func(a, b analyzer.ScheduledAction) int { return strings.Compare(a.Name, b.Name) })
	return schedule
}

// spelling turns CloudFormation's name for a property into that of the file being read.
type spelling func(name string) string

// readTarget returns nil if the range is unknown.
func readTarget(lowest, highest, suspended field, spell spelling) *scaling {
	target := &scaling{noSchedule: suspended.get(spell("ScheduledScalingSuspended")).flag()}
	target.Min, target.Max = aws.ToInt(lowest.whole()), aws.ToInt(highest.whole())
	target.NoScaleIn = suspended.get(spell("DynamicScalingInSuspended")).flag()
	target.NoScaleOut = suspended.get(spell("DynamicScalingOutSuspended")).flag()
	if lowest.unknown || highest.unknown {
		return nil
	}
	return target
}

// readPolicy returns nil for a policy that is unknown, or cannot be replayed because it does not
// track utilisation. Its name bears on nothing, so an unknown one is left out.
func readPolicy(name value, owner field, spell spelling) *scaling {
	tracking := owner.get(spell("TargetTrackingScalingPolicyConfiguration"))
	custom := tracking.get(spell("CustomizedMetricSpecification"))
	if same(tracking.value, value{}) || !same(custom.value, value{}) {
		tracking.noteUnknown()
		return nil
	}
	policy, target := &scaling{}, tracking.get(spell("TargetValue"))
	policy.Target, policy.NoScaleIn = aws.ToFloat64(target.number()), tracking.get(spell("DisableScaleIn")).flag()
	policy.ScaleInSeconds = aws.ToInt(tracking.get(spell("ScaleInCooldown")).whole())
	policy.ScaleOutSeconds = aws.ToInt(tracking.get(spell("ScaleOutCooldown")).whole())
	if target.absent() {
		target.reject("given")
	}
	if !name.unknown {
		policy.PolicyName = name.text
	}
	if target.unknown {
		return nil
	}
	return policy
}

// readAction gives an empty Schedule for an action that is unknown or will not run again.
func readAction(name, action field, spell spelling, now time.Time) scaling {
	bound := func(key string) *int32 {
		return new(int32(aws.ToInt(action.get(spell("ScalableTargetAction"), spell(key)).whole())))
	}
	expression := action.get(spell("Schedule"))
	start, end := action.get(spell("StartTime")).time(), action.get(spell("EndTime")).time()
	described := types.ScheduledAction{
		ScheduledActionName: new(name.string()), Schedule: new(expression.string()),
		Timezone: new(action.get(spell("Timezone")).string()),
		ScalableTargetAction: &types.ScalableTargetAction{
			MinCapacity: bound("MinCapacity"), MaxCapacity: bound("MaxCapacity"),
		},
	}
	if !end.IsZero() {
		described.EndTime = &end
	}
	var target awstable.Target
	if !expression.unknown {
		target.AddAction(described, now)
	}
	if target.Err != nil {
		expression.reject("like at(2030-01-31T08:00:00), in a time zone such as Europe/Paris")
	}
	for i := range target.Capacity.Schedule {
		target.Capacity.Schedule[i].Start, target.Capacity.Schedule[i].End = start, end
	}
	return scaling{Capacity: target.Capacity}
}

// scalable is what a scaling resource is attached to. The names may come from an unknown value.
type scalable struct {
	service      analyzer.Service
	table, index string
	direction    analyzer.Direction
}

// scalesTables is false only of a scaling resource that surely belongs to another service.
func scalesTables(namespace, dimension value) bool {
	for _, v := range []value{namespace, dimension} {
		if service, _, _ := strings.Cut(v.text, ":"); v.scalar && !v.unknown {
			return service == "dynamodb" || service == "cassandra"
		}
	}
	return true
}

// parseScalable is the reverse of awstable.ResourceOf. The table is empty if the id has another form.
func parseScalable(resourceID, dimension string) scalable {
	s := scalable{service: analyzer.DynamoDB}
	s.direction = awstable.KeyOf(&resourceID, types.ScalableDimension(dimension)).Direction
	if strings.HasPrefix(dimension, "cassandra:") {
		s.service = analyzer.Keyspaces
	}
	switch words := strings.Split(resourceID, "/"); {
	case len(words) == 2 && words[0] == "table":
		s.table = words[1]
	case len(words) == 4 && words[0] == "table" && words[2] == "index":
		s.table, s.index = words[1], words[3]
	case len(words) == 4 && words[0] == "keyspace" && words[2] == "table":
		s.table = words[1] + "." + words[3]
	}
	return s
}

// checkScalable refuses a known resource id or dimension that names no table.
func checkScalable(s scalable, resourceID, dimension field) {
	if s.table == "" && !resourceID.unknown {
		resourceID.reject("table/NAME, table/NAME/index/NAME or keyspace/NAME/table/NAME")
	}
	text := dimension.string()
	if !dimension.unknown && !strings.HasSuffix(text, ":ReadCapacityUnits") && s.direction != analyzer.Write {
		dimension.reject("like dynamodb:table:ReadCapacityUnits")
	}
	if !dimension.unknown && !resourceID.unknown && strings.Contains(text, ":index:") != (s.index != "") {
		dimension.reject("dynamodb:index:... for an index, and only for one")
	}
}

// checkMetric refuses a policy that tracks the other direction, as a pasted one may.
func checkMetric(s scalable, policy field, spell spelling) {
	metric := policy.get(spell("TargetTrackingScalingPolicyConfiguration"), spell("PredefinedMetricSpecification"),
		spell("PredefinedMetricType"))
	if want := awsname.UtilizationMetric(s.service, s.direction); known(metric.value) && metric.text != want {
		metric.reject(want)
	}
}

// draft is a Table while a file is being read.
type draft struct {
	Table
	findings
	// link is the name by which other resources refer to the table, even if it is unknown or secret.
	link string
	// regions and provider tell a plan's tables of one name apart.
	regions  []string
	provider string
}

// finish returns the tables, or the first error in any of them.
func finish(drafts []*draft) ([]Table, error) {
	tables := slices.Grow([]Table(nil), len(drafts))
	for _, d := range drafts {
		if d.err != nil {
			return nil, d.err
		}
		d.Unknown = slices.Compact(slices.Sorted(slices.Values(d.unknown)))
		tables = append(tables, d.Table)
	}
	return tables, nil
}
