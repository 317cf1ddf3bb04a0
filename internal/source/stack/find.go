package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/source/iac"
)

// Fleet is what is known of the tables that exist, and of the stacks that own them.
type Fleet struct {
	Tables []analyzer.Table
	// Complete means that a table which it lacks does not exist, or belongs to no stack.
	Complete bool
}

// fleet is the part of the snapshot, or of CloudFormation's own list, that is where a stack is.
func (c *Comparer) fleet(ctx context.Context, place iac.Options) Fleet {
	if c.Live {
		return c.list(ctx, place.Region)
	}
	if c.Saved == nil {
		return Fleet{}
	}
	all := c.Saved()
	here := slices.DeleteFunc(slices.Clone(all.Tables), func(table analyzer.Table) bool {
		return place.Account != "" && table.Account != place.Account ||
			place.Region != "" && table.Region != place.Region && table.Settings.In(place.Region) == nil
	})
	return Fleet{here, all.Complete && (len(here) > 0 || len(all.Tables) == 0)}
}

// withPlace takes the account and the region from a snapshot that has only one.
func (c *Comparer) withPlace(options iac.Options) iac.Options {
	if c.Live || c.Saved == nil || options.Region != "" && options.Account != "" {
		return options
	}
	accounts, regions := map[string]bool{}, map[string]bool{}
	for _, table := range c.Saved().Tables {
		accounts[table.Account] = true
		for _, part := range table.Settings.Parts() {
			regions[table.RegionOf(part)] = true
		}
	}
	only := func(set map[string]bool) string {
		if len(set) != 1 {
			return ""
		}
		return slices.Collect(maps.Keys(set))[0]
	}
	options.Account, options.Region = cmp.Or(options.Account, only(accounts)), cmp.Or(options.Region, only(regions))
	return options
}

// find gives a Stack without a template if it is not known.
func (c *Comparer) find(ctx context.Context, template Template, options iac.Options) (Stack, error) {
	synthesised := options.StackName
	options.StackName = cmp.Or(template.Stack, c.Parameters[NameParameter], synthesised)
	hasBase := template.Base.Kind != ""
	if template.Stack != "" && (c.Live || !hasBase) && c.AWS.Region != "" {
		switch stack, err := read(ctx, c.AWS, options); {
		case errors.Is(err, errNoStack):
			return c.firstDeployment(ctx, options, synthesised)
		case err != nil:
			return stack, fmt.Errorf("cannot read the stack %q: %w", template.Stack, err)
		default:
			return stack, nil
		}
	}
	// The tables that exist are those of the base.
	file, err := template.With(options)
	if hasBase && err == nil {
		file, err = template.Base.With(options)
	}
	if err != nil {
		return Stack{}, err
	}
	stack, err := c.search(ctx, file, options)
	switch {
	case stack.deployed && !hasBase:
		c.Notes = append(c.Notes, file.Name+" is compared with the deployed stack "+stack.Options.StackName+".")
		return stack, nil
	case err != nil && !errors.Is(err, errNoStack):
		c.Notes = append(c.Notes, "CloudFormation could not be asked for the template's stack: "+brief(err)+".")
	case err == nil && options.StackName != stack.Options.StackName:
		c.Notes = append(c.Notes, template.Name+" is taken to be the template of the stack "+stack.Options.StackName+".")
	}
	if err != nil {
		stack = Stack{Options: options}
	}
	if !hasBase && len(file.Tables) > 0 {
		c.Notes = append(c.Notes,
			"Without --base or --stack, auto scaling that a template does not declare is taken to be removed.")
	}
	return stack, nil
}

// firstDeployment takes a stack that does not exist to be new, unless its name looks like a slip of the pen.
func (c *Comparer) firstDeployment(ctx context.Context, options iac.Options, synthesised string) (Stack, error) {
	if name := options.StackName; name != synthesised && name != c.Parameters[NameParameter] {
		// Without the list, there is only the CDK's name to go by.
		names, _ := stackNames(ctx, clientIn(c.AWS, options.Region))
		if hint := config.Suggest(name, append(names, synthesised)); hint != "" {
			return Stack{}, fmt.Errorf("no stack is named %q in %s%s If it is new, add --parameter %s=%[1]s",
				name, options.Region, hint, NameParameter)
		}
	}
	c.Notes = append(c.Notes, "The stack "+options.StackName+" is not deployed yet in "+options.Region+".")
	return undeployed(options), nil
}

// search looks for the stack of the name that is known, or else for the one that has a table of the template's.
func (c *Comparer) search(ctx context.Context, file iac.File, options iac.Options) (Stack, error) {
	if !c.Live || options.Region == "" {
		return ownerAmong(c.fleet(ctx, options), file, options)
	}
	if options.StackName != "" {
		if stack, err := read(ctx, c.AWS, options); !errors.Is(err, errNoStack) {
			return stack, err
		}
	}
	name, err := ownerOfNamed(ctx, clientIn(c.AWS, options.Region), file)
	if errors.Is(err, errNoStack) && slices.ContainsFunc(file.Tables, isNameless) {
		var owner Stack
		owner, err = ownerAmong(c.fleet(ctx, options), file, options)
		name = owner.Options.StackName
	}
	if err != nil {
		return Stack{}, err
	}
	options.StackName = name
	return read(ctx, c.AWS, options)
}

// exists goes by the stack's name and those of its tables. Logical ids may have been copied from another template.
func (c *Comparer) exists(ctx context.Context, template Template, options iac.Options) bool {
	options = c.withPlace(withManifest(template.Name, options))
	options.StackName = cmp.Or(template.Stack, c.Parameters[NameParameter], options.StackName)
	file, err := template.With(options)
	file.Tables = slices.DeleteFunc(file.Tables, func(t iac.Table) bool { return t.Name == "" || len(t.Defaults) > 0 })
	if err == nil {
		_, err = c.search(ctx, file, options)
	}
	return err == nil
}

func isNameless(table iac.Table) bool { return table.Name == "" && table.DeclaresTable() }

func (c *Comparer) findNested(
	ctx context.Context, template Template, logicalID string, options iac.Options, outer Stack,
) (Stack, error) {
	if outer.deployed {
		if options.StackName = outer.Options.PhysicalIDs[logicalID]; options.StackName == "" {
			return undeployed(options), nil
		}
		return read(ctx, c.AWS, options)
	}
	file, fleet := template.File, c.fleet(ctx, options)
	if template.Base.Kind != "" {
		file = template.Base
	}
	// A nested stack is named after its parent and its logical id.
	parent := outer.Options.StackName
	fleet.Tables = slices.DeleteFunc(slices.Clone(fleet.Tables), func(table analyzer.Table) bool {
		return parent != "" && !strings.HasPrefix(table.Stack().Name, parent+"-")
	})
	if stack, err := ownerAmong(fleet, file, options); err == nil {
		return stack, nil
	}
	return Stack{Options: options}, nil
}

// ownerAmong finds a template's stack by the surest sign that any table gives, if that points to only one.
func ownerAmong(fleet Fleet, file iac.File, options iac.Options) (Stack, error) {
	declares := func(table analyzer.Table, test func(iac.Table) bool) bool {
		return slices.ContainsFunc(file.Tables, func(t iac.Table) bool {
			return t.Address == table.Stack().LogicalID && test(t)
		})
	}
	for _, belongs := range []func(analyzer.Table) bool{
		func(table analyzer.Table) bool { return table.Stack().Name == options.StackName },
		func(table analyzer.Table) bool {
			return declares(table, func(t iac.Table) bool { return t.Name == table.Name })
		},
		func(table analyzer.Table) bool {
			return options.StackName == "" &&
				declares(table, func(t iac.Table) bool { return isNameless(t) && t.HasKeysOf(table) })
		},
	} {
		found := slices.DeleteFunc(slices.Clone(fleet.Tables), func(table analyzer.Table) bool {
			return table.Stack().LogicalID == "" || !belongs(table)
		})
		if len(found) == 0 {
			continue
		}
		first := found[0]
		// A global table may have been read from any of its regions.
		elsewhere := func(table analyzer.Table) bool {
			return table.Stack().Name != first.Stack().Name || table.Account != first.Account ||
				options.Region == "" && table.Region != first.Region &&
					table.Settings.In(first.Region) == nil && first.Settings.In(table.Region) == nil
		}
		if slices.ContainsFunc(found, elsewhere) {
			break
		}
		owned := slices.DeleteFunc(slices.Clone(fleet.Tables), elsewhere)
		options.StackName, options.Account = first.Stack().Name, cmp.Or(first.Account, options.Account)
		options.PhysicalIDs, options.SomePhysicalIDs = map[string]string{}, true
		var existing []string
		for _, table := range owned {
			if existing = append(existing, table.Stack().LogicalID); table.Owner != nil {
				existing = append(existing, table.Owner.Resources...)
			}
			options.PhysicalIDs[table.Stack().LogicalID] = iac.Table{TableID: table.TableID}.PhysicalID()
			if len(table.Settings.Replicas) == 0 {
				options.Region = cmp.Or(options.Region, table.Region)
			}
		}
		return Stack{Options: options, Template: iac.Owned(owned), existing: existing}, nil
	}
	return Stack{}, errNoStack
}

// mayRemove is for a template whose stack is not known. It doubts the tables of any stack that it may well be.
func (c *Comparer) mayRemove(ctx context.Context, file iac.File, options iac.Options) (doubted []iac.Table) {
	fleet := c.fleet(ctx, options)
	ruledOut := fleet.Complete
	for _, table := range fleet.Tables {
		switch owner := table.Owner; {
		case slices.ContainsFunc(file.Tables, func(t iac.Table) bool { return t.Name == table.Name }):
		case options.StackName != "" && table.Stack().Name != "" || owner != nil && owner.Name == "":
		case owner != nil && file.Resembles(owner.Resources) && !slices.Contains(file.LogicalIDs, owner.LogicalID):
			doubted = append(doubted, iac.Table{
				TableID: table.TableID, File: file.Name, Address: owner.LogicalID, Action: iac.Update,
				Doubts: []string{"The template has other resources of this table's stack, " + owner.Name +
					", so it may delete the table." + addEarlier},
			})
		default:
			ruledOut = false
		}
	}
	if !ruledOut && len(doubted) == 0 {
		c.Notes = append(c.Notes, "The stack of "+file.Name+" is not known, so only the tables that it declares "+
			"are checked."+addEarlier)
	}
	return doubted
}

const addEarlier = " Add --base with the template as it was, or --stack."

// sortOutNew is for a template whose earlier version is not known. A table that cannot be found is new only if no
// other could be the same one under its old name.
func (c *Comparer) sortOutNew(ctx context.Context, tables []iac.Table, stack Stack) {
	for i, table := range tables {
		if table.Action != iac.Declared || !table.DeclaresTable() || table.Name == "" && !table.Generated {
			continue
		}
		fleet := c.fleet(ctx, stack.Options)
		at := slices.IndexFunc(fleet.Tables, func(other analyzer.Table) bool {
			switch owner := other.Stack(); {
			case other.Service != table.Service ||
				slices.ContainsFunc(tables, func(t iac.Table) bool { return t.Name == other.Name }):
				return false
			case owner.Name == "":
				return other.Owner == nil &&
					(table.Name != "" || table.HasKeysOf(other) || strings.Contains(other.Name, table.Address))
			default:
				return stack.Options.StackName == "" &&
					(owner.LogicalID == table.Address || table.Name == "" && table.HasKeysOf(other))
			}
		})
		switch {
		case at >= 0:
			tables[i].IfNew = "It may be new, or else it replaces " + fleet.Tables[at].Name + " or another table." + addEarlier
		case !fleet.Complete:
			tables[i].IfNew = "It may be new, or else it replaces a table of another name." + addEarlier
		case table.Name == "":
			tables[i] = table.AsNew()
		}
	}
}
