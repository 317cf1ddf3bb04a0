package iac

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	tfjson "github.com/hashicorp/terraform-json"

	"tablefit/analyzer"
)

const (
	tfTable          = "aws_dynamodb_table"
	tfKeyspacesTable = "aws_keyspaces_table"
	tfKeyspace       = "aws_keyspaces_keyspace"
	tfReplica        = "aws_dynamodb_table_replica"
	tfIndex          = "aws_dynamodb_global_secondary_index"
	tfTarget         = "aws_appautoscaling_target"
	tfPolicy         = "aws_appautoscaling_policy"
	tfAction         = "aws_appautoscaling_scheduled_action"
)

// planTypes are in the order of reading, in which a resource comes after those it is attached to.
var planTypes = []string{tfKeyspace, tfTable, tfKeyspacesTable, tfReplica, tfIndex, tfTarget, tfPolicy, tfAction}

// maxPlanResources is enough for an account's 2,500 tables, each with a target and a policy for reads and for writes.
const maxPlanResources = 15_000

var nameAttributes = []string{".name", ".table_name", ".keyspace_name"}

var managedResource = regexp.MustCompile(`"mode":\s*"managed"`)

// instance is one resource of a plan. Before is absent if it is created, and after if it is deleted.
type instance struct {
	Address, Type, Name string
	actions             tfjson.Actions
	// key is that of its count or for_each, and replacedFor an attribute that forces it to be replaced.
	key, replacedFor string
	scope            []step
	config           *tfjson.ConfigResource
	before, after    value
	deferred         bool
	// unconfirmed means that a block was taken to be left out, though it may await another resource.
	unconfirmed bool
	// table and index are what it is or is attached to after the change, once it has been read.
	table *draft
	index string
}

func (r *instance) creates() bool {
	return slices.Contains(r.actions, tfjson.ActionCreate)
}

func (r *instance) deletes() bool {
	return slices.Contains(r.actions, tfjson.ActionDelete)
}

type planReader struct {
	planDocument
	options   Options
	instances []*instance
	// byBlock has the instances of each resource block, and moduleKeys those of each module block.
	byBlock    map[string][]*instance
	moduleKeys map[string][]string
	// seen is where each provider configuration's existing resources are.
	seen   map[string]arn.ARN
	drafts []*draft
	byName map[string][]*draft
	// relevant are the attributes that the changes depend on, by address. Some are awaited.
	relevant                    map[string][]string
	awaited                     []awaited
	awaitsName, hasProvisioners bool
	// pending are the masks of what each block's instances leave unknown. It is nil until it is needed.
	pending map[string][]undecoded
}

func readPlan(text []byte, options Options) (File, error) {
	p := planReader{
		options: options, byBlock: map[string][]*instance{}, moduleKeys: map[string][]string{},
		seen: map[string]arn.ARN{}, byName: map[string][]*draft{},
	}
	// The decoder's own messages quote the input.
	if json.Unmarshal(text, &p.planDocument) != nil {
		return File{}, errMalformedPlan
	}
	if (&tfjson.Plan{FormatVersion: p.FormatVersion}).Validate() != nil {
		return File{}, errors.New("its format_version is not 0.x or 1.x, the plan formats that this tablefit reads")
	}
	if p.Errored {
		return File{}, errors.New("planning failed, so the plan is incomplete: correct the error and plan again")
	}
	// Terraform lists every resource among the changes, even one that it leaves alone.
	if !bytes.ContainsRune(p.Changes, '{') && !bytes.ContainsRune(p.Deferred, '{') && managedResource.Match(p.Planned) {
		return File{}, errMalformedPlan
	}
	if p.options.Code == nil {
		p.options.Code = func(string, ...string) *Origins { return nil }
	}
	p.hasProvisioners = bytes.Contains(p.Config.Root.text, []byte(`"provisioners"`))
	p.readRelevant()
	if err := p.eachChange(p.add); err != nil {
		return File{}, err
	}
	p.noteActions()
	for _, r := range p.instances {
		p.dropDefaults(r)
	}
	p.readInstances()
	for _, d := range p.drafts {
		if d.Action == Unchanged && (d.changesAnything() || len(d.unknown)+len(d.Doubts)+len(d.Faults) > 0) {
			d.Action = Update
		}
		// A new table harms none, whatever it is called and wherever it is.
		if d.Action == Create {
			d.unknown = slices.DeleteFunc(d.unknown, func(place string) bool {
				return slices.Contains(nameAttributes, strings.TrimPrefix(place, d.Address)) ||
					d.Region == "" && strings.HasSuffix(place, ".region")
			})
		} else if d.Action != Unchanged && d.Name == "" && len(d.unknown)+len(d.Doubts)+len(d.Warning) == 0 {
			d.unknown = []string{d.Address + ".name"}
		}
	}
	p.readPriors()
	tables, err := finish(p.drafts)
	return File{Kind: Plan, Tables: tables}, err
}

func (p *planReader) readInstances() {
	// Deletions come first, so that a table created under the same name is seen to replace one.
	for _, kind := range planTypes {
		for _, removal := range []bool{true, false} {
			for _, r := range p.instances {
				if r.Type == kind {
					p.read(r, removal)
				}
			}
		}
	}
}

// readPriors declares each table that changes as the plan found it, by reading a plan that would create what is there.
func (p *planReader) readPriors() {
	prior := planReader{planDocument: p.planDocument, options: p.options, seen: p.seen, byName: map[string][]*draft{}}
	for _, r := range p.instances {
		if r.table != nil && r.table.Action == Unchanged {
			continue
		}
		prior.instances = append(prior.instances, &instance{
			Address: r.Address, Type: r.Type, actions: tfjson.Actions{tfjson.ActionCreate}, config: r.config, after: r.before,
		})
	}
	prior.readInstances()
	for _, d := range p.drafts {
		for _, found := range prior.byName[d.link] {
			if found.TableID == d.TableID {
				d.prior = found.declaration
			}
		}
	}
}

func (p *planReader) add(change resourceChange, deferred bool) error {
	p.noteAwaited(change)
	if change.Mode == tfjson.DataResourceMode {
		return nil
	}
	p.noteUnread(change)
	if !slices.Contains(planTypes, change.Type) {
		return nil
	}
	r := &instance{
		Address: change.Address, Type: change.Type, Name: change.Name, actions: change.Change.Actions,
		key: change.Index.value().text, scope: moduleSteps(change.ModuleAddress), deferred: deferred,
		replacedFor: change.Change.ReplacePaths.value().at(0).at(0).text,
	}
	r.before, r.after = change.sides()
	if r.before.fields == nil && !r.actions.Create() || r.after.fields == nil && !r.actions.Delete() {
		return errMalformedPlan
	}
	r.config, p.awaitsName = p.configOf(r), p.awaitsName || r.Type == tfTable && r.after.fields["name"].unknown
	if own, err := arn.Parse(r.before.fields["arn"].text); err == nil && r.config.ProviderConfigKey != "" {
		p.seen[r.config.ProviderConfigKey] = own
	}
	if p.instances = append(p.instances, r); len(p.instances) > maxPlanResources {
		return fmt.Errorf("it has more than %d resources of tables and auto scaling: plan fewer, with -target",
			maxPlanResources)
	}
	p.register(r)
	return nil
}

// configOf is shared by the instances of a block. It has no expressions if the plan lacks the block.
func (p *planReader) configOf(r *instance) *tfjson.ConfigResource {
	module, id := p.module(r.scope), r.Type+"."+r.Name
	if module.resources[id] == nil {
		module.resources[id] = &tfjson.ConfigResource{}
		if text := module.blocks[id]; len(text) <= maxResourceBytes {
			_ = json.Unmarshal(text, module.resources[id])
		}
	}
	return module.resources[id]
}

// place is where one side of a change is. The region is unknown if the code sets one that the plan does not show.
func (p *planReader) place(r *instance, side value) (account string, region value) {
	var settings map[string]*tfjson.Expression
	if provider := p.Config.Providers[r.config.ProviderConfigKey]; provider != nil {
		settings = provider.Expressions
	}
	own, _ := arn.Parse(side.fields["arn"].text)
	seen := p.seen[r.config.ProviderConfigKey]
	var role arn.ARN
	if assumed := data(settings["assume_role"]).NestedBlocks; len(assumed) > 0 {
		role, _ = arn.Parse(p.constant(assumed[len(assumed)-1]["role_arn"]).text)
	}
	allowed := p.constant(settings["allowed_account_ids"])
	if len(allowed.items) != 1 {
		allowed = value{}
	}
	for _, candidate := range []string{own.AccountID, seen.AccountID, role.AccountID, allowed.at(0).text} {
		if len(candidate) == 12 && strings.Trim(candidate, "0123456789") == "" {
			account = cmp.Or(account, candidate)
		}
	}
	account = cmp.Or(account, p.options.Account)

	if region = side.fields["region"]; !region.absent() {
		return account, region
	}
	// Before version 6 of the provider, only its configuration has a region.
	for _, candidate := range []string{own.Region, seen.Region, p.constant(settings["region"]).text} {
		if analyzer.IsRegion(candidate) {
			return account, scalar(candidate)
		}
	}
	if settings["region"] != nil {
		return account, value{unknown: true}
	}
	return account, scalar(p.options.Region)
}

// constant is a provider's setting, if it is a literal or one root variable that is no secret.
func (p *planReader) constant(expression *tfjson.Expression) value {
	references := data(expression).References
	if len(references) == 0 {
		return fromJSON(data(expression).ConstantValue)
	}
	name, isVariable := strings.CutPrefix(references[0], "var.")
	declared := p.module(nil).Variables[name]
	if len(references) > 1 || !isVariable || declared == nil || declared.Sensitive {
		return value{}
	}
	return p.Variables[name].Value.value()
}

func (p *planReader) newDraft(r *instance, id analyzer.TableID, name value) *draft {
	d := &draft{
		Table: Table{TableID: id, Address: r.Address, Type: r.Type, Action: Unchanged},
		link:  name.text, provider: r.config.ProviderConfigKey,
	}
	if !name.unknown {
		d.Name = name.text
	}
	p.drafts = append(p.drafts, d)
	if d.link != "" {
		p.byName[d.link] = append(p.byName[d.link], d)
	}
	return d
}

// find returns the table of that name that has a copy in the region, or nil. Tables in accounts that
// the plan does not name are told apart by their providers.
func (p *planReader) find(r *instance, id analyzer.TableID, name string) *draft {
	var found *draft
	for _, d := range p.byName[name] {
		if d.Service == id.Service && (d.Account == id.Account || d.Account == "" || id.Account == "") &&
			(d.Region == id.Region || slices.Contains(d.regions, id.Region)) &&
			(found == nil || d.provider == r.config.ProviderConfigKey) {
			found = d
		}
	}
	return found
}
