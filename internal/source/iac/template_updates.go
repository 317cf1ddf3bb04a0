package iac

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tablefit/analyzer"
)

// This file has CloudFormation's rules for updating a table in place.

func (t *Table) reject(format string, arguments ...any) {
	t.Rejections = append(slices.Clip(t.Rejections), fmt.Sprintf(format, arguments...))
}

func (t *Table) doubt(sentence string) {
	t.Doubts = append(slices.Clip(t.Doubts), sentence)
}

// follow takes in the table as the earlier template had it.
func (c comparison) follow(t *Table, old Table) {
	t.Existed, t.compared = true, true
	now, was := t.definition, old.definition
	// SAM turns a SimpleTable into a Table, and Amplify has one handler for both its types.
	family := map[string]string{cfnSimpleTable: cfnTable, amplifyImport: amplifyTable}
	switch {
	case t.Generated != old.Generated:
		t.Name, t.Generated = cmp.Or(old.physicalName, old.Name), old.Generated
		t.Action, t.Cause, t.Unknown = Replace, "A change to its TableName takes a new table.", old.Unknown
	case cmp.Or(family[t.Type], t.Type) != cmp.Or(family[old.Type], old.Type):
		t.replaceFor("resource type")
	case (t.Name == "" || t.Name == t.physicalName && now.name.unknown && len(t.Defaults) == 0) &&
		!c.alike(now.name.text, was.name.text):
		t.doubt("Its TableName is written another way. If that gives another name, an empty table replaces this one.")
	case t.lacksSettings() || old.lacksSettings():
	case !c.alike(now.createOnly, was.createOnly):
		t.replaceFor("import source or client-side timestamps")
	default:
		t.replaceFor(differsIn(now.Schema, was.Schema, c.alike))
		for name, kind := range was.attributes {
			if t.Action != Replace && cmp.Or(now.attributes[name], kind) != kind {
				t.replaceFor("attribute types")
			}
		}
		c.followIndexes(t, old)
		t.checkReplicas(old.replicas.present)
		if now.consistency != was.consistency && len(old.replicas.present) > 1 {
			t.reject("the MultiRegionConsistency of a table with replicas cannot be changed")
		}
		if !c.alike(now.vectors, was.vectors) {
			t.doubt(vectorDoubt)
		}
	}
	t.followAttachments(old)
	t.replicas.complete = t.replicas.complete || t.Type == cfnGlobalTable && c.assumes(t.Address)
}

const vectorDoubt = "Its vector indexes change, and tablefit sees neither their use nor their cost."

func (t Table) lacksSettings() bool {
	return slices.ContainsFunc(t.Unknown, func(place string) bool { return place != t.Address+".TableName" })
}

// Against takes in the table as it is, which shows some of what the earlier template would.
func (t Table) Against(current analyzer.Table) Table {
	if t.Planned() && t.Action == Update {
		t.checkNewPolicies(current)
	}
	if t.Action != Declared || len(t.Unknown) > 0 {
		return t
	}
	if !t.compared || t.definition.newScalers {
		t.checkPolicyNames(current)
	}
	if !t.DeclaresTable() {
		return t
	}
	t.replaceFor(differsIn(t.definition.Schema, current.Schema, func(a, b string) bool { return a == b }))
	t.checkSeeds(current)
	if t.compared || t.Action == Replace {
		return t
	}
	if id := current.Stack().LogicalID; id != "" && id != t.Address && t.physicalName == "" {
		t.doubt("Its logical ID changes from " + id + ". CloudFormation rejects that unless the table is imported.")
	}
	// An export of metrics alone need not show every index and replica.
	if current.Schema.Keys != "" {
		var indexes []string
		for _, index := range current.Settings.Indexes {
			indexes = append(indexes, index.Name)
		}
		t.checkIndexes(indexes)
		if current.VectorIndex != (t.definition.vectors != "") {
			t.doubt(vectorDoubt)
		}
	}
	regions := []string{current.Region}
	for _, replica := range current.Settings.Replicas {
		regions = append(regions, replica.Region)
	}
	if current.Schema.Keys != "" || len(regions) > 1 {
		t.checkReplicas(regions)
	}
	// The stack's own region has no resource. If that is not known, it is the first without one.
	if unlisted := without(regions, t.replicas.present); t.definition.ownsReplicas && len(unlisted) > 0 {
		t.replicas.dropped = without(unlisted, []string{cmp.Or(t.Region, unlisted[0])})
	}
	return t
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}

func (t *Table) replaceFor(changed string) {
	if changed == "" {
		return
	}
	t.Action, t.Cause = Replace, "A change to its "+changed+" takes a new table."
	// Amplify deletes the old table first.
	if !t.Generated && !isAmplify(t.Type) {
		t.reject("a table that has a TableName cannot be replaced under that name")
	}
}

func (c comparison) followIndexes(t *Table, old Table) {
	// An index that neither template has was made by other means and stays, unless other parameters made it.
	t.indexes.complete, t.indexes.dropped = c.assumes(t.Address), without(old.indexes.present, t.indexes.present)
	for _, name := range old.indexes.present {
		switch now := t.definition.indexes[name]; {
		case now == "" || c.alike(now, old.definition.indexes[name]):
		case isAmplify(t.Type):
			t.indexes.dropped = append(t.indexes.dropped, name)
		default:
			t.reject("the keys and projection of index %s cannot be changed", name)
		}
	}
	if t.definition.rebuilds && len(t.indexes.dropped) > 0 {
		t.replaceFor("indexes")
	}
	t.checkIndexes(old.indexes.present)
}

func comeOrGo(now, before []string) int {
	return len(without(now, before)) + len(without(before, now))
}

func (t *Table) checkIndexes(before []string) {
	switch count := comeOrGo(t.indexes.present, before); {
	case count > 0 && t.definition.rebuilds:
		t.replaceFor("indexes")
	case count > 1 && t.Action != Replace && !isAmplify(t.Type):
		t.reject("one update can add or delete one global index, and this does so with %d", count)
	}
}

func (t *Table) checkReplicas(before []string) {
	if t.Type != cfnGlobalTable || t.Action == Replace {
		return
	}
	if home := t.definition.leaves; slices.Contains(before, home) {
		t.reject("a global table needs a replica in its stack's region, %s", home)
	}
	// The regions of a strongly consistent table come and go together.
	if count := comeOrGo(t.replicas.present, before); count > 1 && t.definition.consistency != "STRONG" {
		t.reject("one update can add or delete one replica, and this does so with %d", count)
	}
}

func (t *Table) checkSeeds(current analyzer.Table) {
	unseeded := func(e *edit) bool { return e.target != nil && e.seed == nil }
	if t.Type == cfnGlobalTable && t.mode == analyzer.Provisioned && current.Settings.Mode == analyzer.OnDemand &&
		t.Action != Replace && slices.ContainsFunc(slices.Collect(maps.Values(t.edits)), unseeded) {
		t.reject("a global table that goes provisioned needs SeedCapacity in each of its auto scaling settings")
	}
}

// CloudFormation creates a replacement before it deletes the original.
func (t *Table) rejectSecondPolicy(logicalID, name string) {
	t.reject("%s would be a second policy beside %s, and AWS allows one for each metric. Keep that PolicyName, "+
		"or remove the policy in one deployment and add the new one in the next", logicalID, name)
}

func (t *Table) checkPolicyNames(current analyzer.Table) {
	for of, logicalID := range t.definition.scalers {
		live, policy := current.Settings.Of(analyzer.Part{Index: of.index}), t.edits[of.dimension].policy
		if of.kind != cfnPolicy || live == nil || policy == nil || policy.PolicyName == "" {
			continue
		}
		if name := live.Get(of.direction).PolicyName; name != "" && name != policy.PolicyName {
			t.rejectSecondPolicy(logicalID, name)
		}
	}
	slices.Sort(t.Rejections)
}

// followAttachments compares the auto scaling and the CDK's replicas, which are resources of their own.
func (t *Table) followAttachments(old Table) {
	t.compared = true
	for at, was := range old.edits {
		if t.edits[at] == nil && (at.index != "" && t.DeclaresTable() || at.region != t.Region) {
			continue
		}
		e := t.edit(at)
		// Reads and writes are sent together. Amplify sends them with every update.
		for _, direction := range analyzer.Directions {
			either := dimension{at.region, at.index, direction}
			now, was := t.edits[either], old.edits[either]
			e.edited = e.edited || isAmplify(t.Type) ||
				now != nil && was != nil && now.units != nil && was.units != nil && *now.units != *was.units
		}
		e.repeated = !e.edited && was.units != nil
		if !t.lacksSettings() {
			e.dropTarget = e.dropTarget || was.target != nil && e.target == nil
			e.dropPolicy = e.dropPolicy || was.policy != nil && e.policy == nil
		}
	}
	if t.lacksSettings() {
		return
	}
	for of, logicalID := range t.definition.scalers {
		switch earlier := old.definition.scalers[of]; {
		case earlier == "":
			// Something outside the template may have put a policy there.
			t.definition.newScalers = true
		case of.kind == cfnPolicy && renamed(old.edits[of.dimension].policy, t.edits[of.dimension].policy):
			t.rejectSecondPolicy(logicalID, old.edits[of.dimension].policy.PolicyName)
		case earlier != logicalID:
			t.doubt(logicalID + " takes the place of " + earlier + ". CloudFormation either rejects that, or removes " +
				"the auto scaling when it deletes the old resource. Keep the logical ID.")
		}
	}
	slices.Sort(t.Rejections)
	slices.Sort(t.Doubts)
	switch old.Type {
	case cfnCassandraTable:
	case cfnGlobalTable:
		if t.DeclaresTable() {
			t.replicas.complete, t.replicas.dropped = false, without(old.replicas.present, t.replicas.present)
		}
	default:
		staying := slices.Concat(t.replicas.present, old.definition.retainedReplicas)
		t.replicas.dropped = without(old.replicas.present, staying)
	}
}

func renamed(was, now *scaling) bool {
	return was != nil && now != nil && was.PolicyName != "" && now.PolicyName != "" && was.PolicyName != now.PolicyName
}
