// Package iac reads the tables that infrastructure code declares: a Terraform or OpenTofu
// plan, or a CloudFormation, SAM or synthesised CDK template.
//
// Such files hold secrets. Results and errors name places in the code, and carry no value
// but a table's identity and capacity settings. A value marked sensitive or NoEcho is unknown.
package iac

import (
	"slices"
	"strings"
	"time"

	"tablefit/analyzer"
)

// Options are what the code itself does not say.
type Options struct {
	// Region and Account stand in where the code names none.
	Region, Account string
	// Now tells the scheduled actions that will still run from those that will not.
	Now time.Time
	// Code shows what a plan hides. It may be nil.
	Code Code

	// The rest is for templates only.
	StackName string
	// Parameters outrank the template's defaults. Give a Systems Manager parameter's resolved value.
	Parameters map[string]string
	// Exports are other stacks' outputs. Parameters outrank them.
	Exports map[string]string
	// PhysicalIDs are the deployed stack's resources by logical id, or nil if the stack was not read.
	PhysicalIDs map[string]string
	// SomePhysicalIDs means that a resource which they lack may exist all the same.
	SomePhysicalIDs bool
	// Existing are the logical ids of resources that a base is known to have made, whatever their conditions say.
	Existing []string

	// passed are the parameters of a nested stack, as its parent gives them. It is nil for any other.
	passed map[string]passed
}

// Code tells what a part of a Terraform resource is made from, or gives nil if its code is not at hand. The address
// has no keys, and the part is a path of blocks that may end with an attribute.
type Code func(address string, part ...string) *Origins

// Origins are all that some Terraform code can take its value from.
type Origins struct {
	Attributes []Attribute
	// Variables are those of the root module.
	Variables []string
	// Impure means that it calls a function which has no value until the plan is applied.
	Impure bool
	// Text has its strings, and Files reads the scripts and templates that those name.
	Text  string
	Files func() string
}

// Attribute is one of a resource block, or with no Name all of them.
type Attribute struct{ Resource, Name string }

// Kind is a kind of file.
type Kind string

// The kinds of file.
const (
	Plan     Kind = "plan"
	Template Kind = "template"
	// tags is what is known of a deployed template from its tables alone.
	tags Kind = "tags"
)

// File is what one file declares.
type File struct {
	Name   string
	Kind   Kind
	Tables []Table
	Nested []Nested
	// Parameters are the names of a template's, and Imports those of the exports that bear on its tables.
	Parameters, Imports []string
	// LogicalIDs are those of all its resources, whatever their conditions.
	LogicalIDs []string
	// Assumed marks an earlier template that was read with the new one's parameters, for want of its own.
	Assumed bool
	// Garbled marks one from GetTemplate, which turns every character beyond ASCII into a question mark.
	Garbled bool

	root value
	// resources are those that bear on tables, by logical id.
	resources map[string]resource
}

// Action is what applying the code does to a table.
type Action string

// The actions. A table that a plan renames is one Delete and one Create.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	// Unchanged includes a table that is only moved, imported, forgotten or changed in
	// something other than capacity.
	Unchanged Action = "unchanged"
	// Declared is every table of a template, which does not say what is deployed now.
	Declared Action = "declared"
)

// Table is what the code says about one table, with its indexes, replicas and auto scaling.
type Table struct {
	// TableID has no Name where the name is generated or unknown.
	analyzer.TableID
	// Address and Type are those of the table's resource: a Terraform address or a logical id.
	// Where the code has only something attached to the table, they are those of that resource.
	Address, Type string
	File          string
	Action        Action
	// Cause is a sentence on why a template replaces or deletes the table, if that is not plain.
	Cause string
	// Generated means that CloudFormation chooses the name. If Options.PhysicalIDs were given
	// and there is still no Name, the table is new.
	Generated bool
	// Retained means that CloudFormation keeps the table when it leaves the template.
	Retained bool
	// PlannedFrom is the mode that a plan found the table in, if it has the table's own resource.
	PlannedFrom analyzer.Mode
	// Unknown names the places whose values bear on capacity or identity and cannot be known
	// before the code is applied. Apply leaves such settings as they are.
	Unknown []string
	// Doubts are the other reasons why the outcome cannot be told, as sentences.
	Doubts []string
	// Warning says what is assumed, where nothing speaks against it and nothing confirms it.
	Warning string
	// Rejections complete "CloudFormation would reject it: ...".
	Rejections []string
	// Faults are sentences on harm that does not show in the settings which the table ends with.
	Faults []string
	// Rebuilds name the attribute for which a plan deletes an index or a replica and makes it again, by index or region.
	Rebuilds map[string]string
	// Defaults are the parameters, as KEY=VALUE, whose defaults decided a name or a setting.
	Defaults []string
	// Needs are the flags that would supply what is Unknown.
	Needs []string
	// Existed means that the template had this table before, so it is not new even if it cannot be found.
	Existed bool
	// IfNew is a doubt that holds if the table cannot be found.
	IfNew string

	declaration
	definition definition
	// resources are the logical ids of a template's table and of what is attached to it.
	resources []string
	// compared means that the earlier template is known.
	compared bool
	// physicalName is the name that a template's table is deployed under.
	physicalName string
	// namedByDefault means that Name rests on a parameter's default.
	namedByDefault bool
	// prior is the table as a plan found it, or as much of it as the plan has.
	prior declaration
}

// DeclaresTable is false where the code has only something that is attached to the table.
func (t Table) DeclaresTable() bool {
	return t.Type == tfTable || t.Type == tfKeyspacesTable || slices.Contains(tableTypes, t.Type)
}

// Replayable is false if the settings that the code leads to are not known, or if it has nothing but doubts.
func (t Table) Replayable() bool {
	return len(t.Unknown) == 0 && (len(t.Doubts) == 0 || t.changesAnything())
}

// Planned reports whether the table is from a plan.
func (t Table) Planned() bool {
	return slices.Contains(planTypes, t.Type)
}

// Scaler is a scalable target or a policy that a template attaches to a table.
type Scaler struct {
	Address, Type, Index string
	Direction            analyzer.Direction
}

// Scalers come in no order.
func (t Table) Scalers() []Scaler {
	var scalers []Scaler
	for of, logicalID := range t.definition.scalers {
		scalers = append(scalers, Scaler{logicalID, of.kind, of.index, of.direction})
	}
	return scalers
}

// PhysicalID is what CloudFormation calls the table.
func (t Table) PhysicalID() string {
	if t.Service == analyzer.Keyspaces {
		return strings.Replace(t.Name, ".", "|", 1)
	}
	return t.Name
}

// Keyspace is the name of a keyspace that is deleted with whatever tables it holds, or else empty.
func (t Table) Keyspace() string {
	if t.Type != tfKeyspace {
		return ""
	}
	return strings.TrimSuffix(t.Name, everyTable)
}

const everyTable = ".*"

// Proposal is a table after the code is applied.
type Proposal struct {
	// Settings keep what AWS would reject, such as a minimum above the maximum, no capacity
	// on a provisioned table, or some on an on-demand one.
	Settings analyzer.Settings
	// Removed are the indexes and replicas that are deleted, even if they are then built again.
	// The zero Part is the replica in the current table's own region, which Settings cannot drop.
	Removed []analyzer.Part
	// Missing are parts that the code configures and the table would not have.
	Missing []analyzer.Part
	// Unseen are parts that a plan found and changes, but that the current table lacks.
	Unseen []analyzer.Part
	Resets []Reset
}

// Reset is auto scaled capacity that the code sets to a figure of its own, up or down.
type Reset struct {
	Part      analyzer.Part
	Direction analyzer.Direction
	From, To  int
	// IfEdited marks a reset by a template that is not known to differ from the one deployed last.
	// CloudFormation sends throughput only when it does, so Settings do not include this reset.
	IfEdited bool
}
