package iac

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
)

func (p *planReader) readScaling(r *instance, c change, id analyzer.TableID, removal bool) *draft {
	resourceID, scalableDimension := c.get("resource_id").field, c.get("scalable_dimension").field
	if !scalesTables(c.get("service_namespace").value, scalableDimension.value) {
		return nil
	}
	s := parseScalable(resourceID.text, scalableDimension.text)
	checkScalable(s, resourceID, scalableDimension)
	id.Service = s.service
	d, referred := p.attach(r, id, s.table, resourceID)
	if resourceID.unknown && (s.index != "" || strings.Contains(scalableDimension.text, ":index:")) {
		if s.index = indexOf(r, referred, d, s.index); s.index == "" {
			resourceID.noteUnknown()
			return d
		}
	}
	if r.index = s.index; scalableDimension.unknown {
		return d
	}

	e, name := d.edit(dimension{id.Region, s.index, s.direction}), c.get("name")
	if !removal && r.creates() && !r.actions.DestroyBeforeCreate() {
		d.checkSuccession(r, e, name.text)
	}
	markKept := func(s *scaling) *scaling {
		if s != nil {
			s.kept = !c.differs()
		}
		return s
	}
	switch {
	case removal && r.Type == tfTarget:
		e.dropTarget = true
	case removal && r.Type == tfPolicy:
		e.dropPolicy, e.droppedPolicy = true, name.text
	case removal:
		e.dropActions = append(e.dropActions, name.string())
	case r.Type == tfTarget:
		e.target = d.either(e.target, markKept(readTarget(c.get("min_capacity").field, c.get("max_capacity").field,
			c.get("suspended_state").field, awsname.SnakeCase)), r)
	case r.Type == tfPolicy:
		checkMetric(s, c.field, awsname.SnakeCase)
		e.policy = d.either(e.policy, markKept(readPolicy(name.value, c.field, awsname.SnakeCase)), r)
	default:
		e.actions = append(e.actions, *markKept(new(readAction(name.field, c.field, awsname.SnakeCase, p.options.Now))))
		if c.differs() {
			e.dropActions = append(e.dropActions, name.string())
		}
	}
	return d
}

// either gives the one that is sent, where the code has two resources for one target or policy.
func (d *draft) either(first, second *scaling, r *instance) *scaling {
	switch {
	case first == nil || second == nil || first.kept && second.kept:
	case first.PolicyName != second.PolicyName && first.PolicyName != "" && second.PolicyName != "":
		d.noteSecondPolicy(second.PolicyName, first.PolicyName)
	case first.sent() && second.sent() && !first.Equal(second.Capacity):
		d.Doubts = append(d.Doubts, "Another resource sets the same as "+r.Address+", and either may win. Keep one.")
	case first.sent():
		return first
	}
	return second
}

func (t *Table) noteSecondPolicy(name, other string) {
	t.Faults = append(slices.Clip(t.Faults), fmt.Sprintf("AWS would reject it: a metric can have one scaling policy, "+
		"and this gives it both %s and %s. Use one name, or delete the earlier policy first.", other, name))
}

// checkNewPolicies looks for a policy that the table has and the plan does not know. AWS copies one to a new replica.
func (t *Table) checkNewPolicies(current analyzer.Table) {
	for _, at := range slices.SortedFunc(maps.Keys(t.edits), dimension.compare) {
		e, found := t.edits[at], t.prior.edits[at]
		live := cmp.Or(current.Settings.Of(analyzer.Part{Replica: at.region, Index: at.index}),
			current.Settings.Of(analyzer.Part{Index: at.index}))
		if live == nil || !e.policy.sent() || e.dropTarget || found != nil && found.policy != nil {
			continue
		}
		if name := live.Get(at.direction).PolicyName; name != "" && cmp.Or(e.policy.PolicyName, name) != name {
			t.noteSecondPolicy(e.policy.PolicyName, name)
		}
	}
}

// checkSuccession takes a scaling resource that may be created before the plan deletes its predecessor.
func (d *draft) checkSuccession(r *instance, e *edit, name string) {
	renamed := r.Type == tfPolicy && e.dropPolicy && e.droppedPolicy != name
	switch {
	case renamed && r.actions.CreateBeforeDestroy() && !r.after.fields["name"].unknown && !r.before.fields["name"].unknown:
		d.noteSecondPolicy(name, e.droppedPolicy)
	case r.Type == tfTarget && e.dropTarget || r.Type == tfPolicy && e.dropPolicy ||
		r.Type == tfAction && slices.Contains(e.dropActions, name):
		d.Doubts = append(d.Doubts, r.Address+" is created while its predecessor is deleted, and AWS allows only one. "+
			"If the deletion comes last, neither may be left. Use a moved block, and no create_before_destroy.")
	}
}

// indexOf names the index in a resource id that the plan hides, or returns "". A plan keeps
// the references of an expression, but not the text around them.
func indexOf(r, referred *instance, d *draft, secret string) string {
	switch indexes := d.indexes.present; {
	case referred == nil && slices.Contains(indexes, secret):
		return secret
	case referred == nil:
		return ""
	case referred.index != "":
		return referred.index
	case slices.Contains(indexes, r.key):
		return r.key
	case len(indexes) == 1:
		return indexes[0]
	default:
		return ""
	}
}
