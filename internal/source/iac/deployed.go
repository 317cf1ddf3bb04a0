package iac

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tablefit/analyzer"
)

// Owned stands in for a deployed template with the tables that its stack is known to own.
func Owned(tables []analyzer.Table) File {
	file := File{Kind: tags}
	for _, table := range tables {
		file.Tables = append(file.Tables, Table{
			TableID: table.TableID, Address: table.Stack().LogicalID, Type: cfnTable,
			definition: definition{Schema: table.Schema},
		})
	}
	return file
}

// Resembles reports whether a stack has half of a template's logical ids, or more than frameworks give every stack.
func (f File) Resembles(logicalIDs []string) bool {
	const telling = 20
	shared := len(f.LogicalIDs) - len(without(f.LogicalIDs, logicalIDs))
	return shared > 0 && 2*shared >= min(len(f.LogicalIDs), 2*telling)
}

// Continues reports whether a template has one of another's tables or nested stacks, as it was.
func (f File) Continues(before File) bool {
	return slices.ContainsFunc(before.Tables, func(old Table) bool {
		now := f.table(old.Address)
		return old.DeclaresTable() && now.Type == old.Type && now.Name == old.Name && now.definition.Keys == old.definition.Keys
	}) || slices.ContainsFunc(before.Nested, func(old Nested) bool { return slices.Contains(f.LogicalIDs, old.LogicalID) })
}

// comparison is a template with the one that it follows.
type comparison struct {
	now, before File
}

// Over gives a template's tables as they change the one before it, which alone shows what is deleted, replaced
// or left alone. That is the zero File if it is not known.
func (f File) Over(before File) []Table {
	// c is left with only the tables that change.
	whole, c := comparison{f, before}, comparison{f, before}
	if before.Kind == Template {
		c.now.Tables = slices.DeleteFunc(slices.Clone(f.Tables), whole.leavesAlone)
		c.before.Tables = slices.DeleteFunc(slices.Clone(before.Tables), whole.leavesAlone)
	}
	tables := slices.Clone(c.now.Tables)
	for i := range tables {
		switch table := &tables[i]; {
		case f.Kind != Template:
		case before.Kind != Template:
			table.dropUndeclaredScaling()
		case table.DeclaresTable() && table.physicalName == "" && !c.before.hidesTables() &&
			!before.table(table.Address).DeclaresTable():
			*table = table.AsNew()
		}
	}
	for _, old := range c.before.Tables {
		tables = c.settle(old, tables)
	}
	if before.Kind == Template {
		tables = append(tables, whole.unseen(tables)...)
	}
	return tables
}

func (c comparison) alike(a, b string) bool {
	return a == b || c.before.Garbled && ascii(a) == ascii(b)
}

// differs is false if CloudFormation would have nothing new for a resource, whatever the open parameters.
func (c comparison) differs(logicalID string) bool {
	now, was := c.now.resources[logicalID], c.before.resources[logicalID]
	return now.written == "" || !c.alike(now.written, was.written) || c.assumes(logicalID)
}

// assumes reports whether a resource takes a given parameter, which may have had another value before.
func (c comparison) assumes(logicalID string) bool {
	return c.before.Assumed && len(c.now.resources[logicalID].inputs.from(fromOwner)) > 0
}

// leavesAlone takes a table of either template.
func (c comparison) leavesAlone(table Table) bool {
	now, was := c.now.table(table.Address), c.before.table(table.Address)
	renamed := now.physicalName != "" && now.Name != "" && now.Name != now.physicalName && !now.namedByDefault
	return now.Address == was.Address && slices.Equal(now.resources, was.resources) &&
		!slices.ContainsFunc(now.resources, c.differs) && !renamed
}

// table is the zero Table if there is none at the address.
func (f File) table(address string) Table {
	if at := slices.IndexFunc(f.Tables, func(t Table) bool { return t.Address == address }); at >= 0 {
		return f.Tables[at]
	}
	return Table{}
}

// hidesTables reports whether something that is not read may declare some.
func (f File) hidesTables() bool {
	return slices.ContainsFunc(f.Tables, func(t Table) bool { return t.Type == "" })
}

// settle says what becomes of a table that the earlier template had.
func (c comparison) settle(old Table, tables []Table) []Table {
	at := slices.IndexFunc(tables, func(t Table) bool {
		if old.DeclaresTable() {
			return t.Address == old.Address && t.DeclaresTable()
		}
		return t.Address == old.Address || old.Name != "" && t.TableID == old.TableID
	})
	removal := Table{
		TableID: old.TableID, File: c.now.Name, Address: old.Address, Type: old.Type, Action: Delete,
		Generated: old.Generated, Defaults: old.Defaults, Needs: old.Needs,
	}
	if removal.Name = cmp.Or(old.physicalName, old.Name); removal.Name == "" {
		removal.Unknown = old.Unknown
	}
	switch {
	case old.Type == "" && at < 0:
		removal.Action = Update
		removal.Doubts = []string{old.Address + " is removed, which may delete or change a table." + byHand(old.Address)}
	case !old.DeclaresTable() && at < 0:
		removal.Action, removal.Unknown = Declared, old.Unknown
		removal.followAttachments(old)
	case !old.DeclaresTable():
		tables[at].followAttachments(old)
		return tables
	case at < 0 && len(removal.Unknown) == 0 && removal.Name == "":
		return tables // The stack never got as far as creating it.
	case at < 0 && old.Retained:
		if removal.Cause = c.successor(old); removal.Cause == "" {
			return c.settleRetained(old, removal, tables)
		}
	case at < 0 && c.now.hidesTables():
		removal.Action = Update
		removal.Doubts = []string{
			"It is deleted, unless a part of the template that cannot be read declares it." + byHand(old.Address),
		}
	case at < 0 && c.before.Kind == tags:
		removal.Cause = "It belongs to this stack. Add --base or --stack to tell whether that retains it."
	case at < 0:
	case c.before.Kind == Template && tables[at].namedByDefault && tables[at].Name == old.Name:
		// Only the default gives another name than the stack's table has.
		tables[at].Name = removal.Name
		c.follow(&tables[at], old)
		return tables
	case tables[at].Name != "" && removal.Name != "" && tables[at].Name != removal.Name:
		removal.Cause = "It is renamed to " + strings.TrimSpace(tables[at].Name) + ", which takes a new table."
		removal.Defaults, tables[at] = tables[at].Defaults, tables[at].AsNew()
	case c.before.Kind == Template:
		c.follow(&tables[at], old)
		return tables
	case tables[at].Generated && old.Service == analyzer.DynamoDB && !strings.Contains(old.Name, "-"+old.Address):
		tables[at].doubt("It has no TableName, but CloudFormation did not make up " + old.Name + ". If the name was " +
			"taken out, an empty table replaces this one. Add --base or --stack to tell.")
		return tables
	default:
		return tables
	}
	return append(tables, removal)
}

// settleRetained judges what is left of a table that stays when it leaves the template: its auto scaling and the
// CDK's replicas are resources of their own, with policies of their own.
func (c comparison) settleRetained(old, rest Table, tables []Table) []Table {
	for _, logicalID := range old.resources[1:] {
		if attached := c.before.resources[logicalID]; !attached.retained && attached.kind != "" {
			rest.Action, rest.Type = Declared, attached.kind
			rest.followAttachments(old)
			return append(tables, rest)
		}
	}
	return tables
}

// successor names the new table that takes the place of a retained one, as when a CDK construct is renamed.
// The items survive that, but whatever referred to the table gets an empty one.
func (c comparison) successor(old Table) string {
	for _, table := range c.now.Tables {
		if c.before.table(table.Address).Address == "" && table.DeclaresTable() &&
			c.alike(table.definition.Keys, old.definition.Keys) && (table.Name == "" || table.Name != old.Name) {
			return "It is retained, but the stack gets an empty table of the same keys, " + table.Address + "."
		}
	}
	return ""
}

// unseen doubts the changes that reading tables does not show: those to a keyspace, and those that the defaults hide.
func (c comparison) unseen(tables []Table) (doubted []Table) {
	either := maps.Collect(maps.All(c.before.resources))
	maps.Copy(either, c.now.resources)
	for _, logicalID := range slices.Sorted(maps.Keys(either)) {
		now, was := c.now.resources[logicalID], c.before.resources[logicalID]
		// A parameter that is new has no other value so far. That is too little to go by if it can delete the resource.
		defaults := slices.DeleteFunc(either[logicalID].inputs.from(fromDefault), func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return !slices.Contains(c.before.Parameters, name) && (was.kind == "" || c.alike(now.when, was.when))
		})
		var doubt string
		switch {
		case c.alike(now.written, was.written), was.kind == "" && slices.Contains(tableTypes, now.kind):
			continue
		case was.kind == cfnKeyspace && was.result != "" && now.result != was.result && (now.result != "" || !was.retained):
			doubt = "The keyspace " + logicalID + " is deleted, replaced or gets other regions, with all its tables."
		case len(defaults) > 0 && c.alike(now.result, was.result):
			doubt = fmt.Sprintf("%s changes only for other parameters than the default %s. "+
				"Give the deployed values with --parameter.", logicalID, strings.Join(defaults, ", "))
		default:
			continue
		}
		if at := slices.IndexFunc(tables, func(t Table) bool { return slices.Contains(t.resources, logicalID) }); at >= 0 {
			tables[at].Doubts = append(slices.Clip(tables[at].Doubts), doubt)
		} else {
			doubted = append(doubted, Table{File: c.now.Name, Address: logicalID, Action: Update, Doubts: []string{doubt}})
		}
	}
	return doubted
}

// AsNew is a template's table once it is known not to exist. Its name then need not be known.
func (t Table) AsNew() Table {
	t.Action = Create
	t.Unknown = slices.DeleteFunc(slices.Clone(t.Unknown), func(place string) bool {
		return place == t.Address+".TableName" || place == t.Address+".KeyspaceName"
	})
	return t
}

// Absent takes in that no table has its name, so that nothing shows AWS to accept it.
func (t Table) Absent() Table {
	const shortestName = 3
	if slices.Contains(tableTypes, t.Type) && t.Service == analyzer.DynamoDB && t.Name != "" && len(t.Name) < shortestName {
		t.reject("a table's name has at least %d characters", shortestName)
	}
	return t
}

// HasKeysOf is true also if the keys of either are not known.
func (t Table) HasKeysOf(other analyzer.Table) bool {
	return t.definition.Keys == "" || other.Schema.Keys == "" || t.definition.Keys == other.Schema.Keys
}

// dropUndeclaredScaling takes units without auto scaling to be fixed. Otherwise taking the auto
// scaling out of a template would look like no change.
func (t Table) dropUndeclaredScaling() {
	for _, e := range t.edits {
		e.dropTarget = e.dropTarget || e.units != nil && e.target == nil && e.policy == nil
	}
}
