package changes

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"tablefit/analyzer"
)

// Role is what a resource is for. That of the table's own resource has only a Type.
type Role struct {
	Type string
	analyzer.Part
	Direction analyzer.Direction
	// Action is the name of a scheduled action that is a resource of its own.
	Action string
}

// Resource is the settings that one resource or module call should have. Snippets print it, and
// edits merge it into the owner's code.
type Resource struct {
	Role
	Label string
	// Body is what stands under the label. A value with a tag such as !Ref is an expression.
	Body *yaml.Node
	// Ignored are the attributes that Terraform has to leave to auto scaling.
	Ignored []string
}

// The comments that mark a value in a Body.
const (
	// Yours stands in for what only the owner knows.
	Yours = "yours"
	// Moving is a figure that auto scaling moves, and that this change need not send.
	Moving = "auto scaling moves this"
)

// Code is what is known of the code that declares a table.
type Code struct {
	// Type is that of the table's resource, or one of the modules.
	Type, Label string
	// Labels are those of the scaling resources that it has, and Taken all that are in use.
	Labels map[Role]string
	Taken  []string
}

// Edit is a change as one kind of code holds it. The first resource of each list is the table's own.
type Edit struct {
	Was, Want []Resource
	// Lacks names the part of the change that this code cannot hold, if there is one.
	Lacks string
	// Notes are what else to do or know.
	Notes []string
}

// CanSchedule reports whether a type of resource, or a module, can go with scheduled actions.
func CanSchedule(kind string) bool {
	return slices.Contains([]string{TerraformTable, TerraformKeyspacesTable, TemplateTable, TemplateSimpleTable}, kind)
}

// In describes the procedure for the code that owns the table.
func (p Procedure) In(code Code) Edit {
	c, present := p.change, p.change
	present.to = present.from
	edit := Edit{Notes: slices.Concat(p.Notes, p.cautions())}
	// The cautions cover a policy that is put again.
	c.to = c.to.Clone()
	for _, d := range c.dimensions() {
		c.to.Of(d.Part).At(d.direction).PutAgain = false
	}
	switch code.Type {
	case TerraformTable, TerraformKeyspacesTable:
		tf := terraform{c, newLabeller(code)}
		edit.Was, edit.Want = terraform{present, newLabeller(code)}.resources(), tf.resources()
		edit.Lacks, edit.Notes = c.beyondTerraformEdit(), append(edit.Notes, tf.afterwards()...)
	case CommunityModule, CloudPosseModule:
		edit.Was, edit.Want = present.moduleCall(code), c.moduleCall(code)
		edit.Lacks = c.beyondModule(code.Type)
	default:
		edit.Was = cloudFormation{present, newLabeller(code)}.resources(code.Type)
		edit.Want = cloudFormation{c, newLabeller(code)}.resources(code.Type)
		edit.Lacks, edit.Notes = c.beyondTemplate(code.Type), append(edit.Notes, c.updateAdvice()...)
		if c.has(c.dropsMaximum) && c.to.Mode == analyzer.OnDemand {
			edit.Lacks = "the removal of an on-demand maximum"
		}
		if code.Type == TemplateGlobalTable {
			edit.Notes = append(edit.Notes, c.seedAdvice()...)
		}
	}
	return edit
}

// Switch is the one AWS CLI command that changes the mode, or "" if that stays.
func (p Procedure) Switch() string {
	if !p.change.switches() {
		return ""
	}
	// Whenever it is run, it has to carry the traffic.
	c := p.change
	c.to = c.to.Clone()
	c.startAtPeak()
	return c.service().switchMode().commands[0] + "\n"
}

// labeller gives each resource the label that the code has for it, or else a new one.
type labeller struct {
	Code
	taken identifiers
}

func newLabeller(code Code) labeller {
	taken := identifiers{}
	for _, label := range code.Taken {
		taken.unique(label)
	}
	return labeller{code, taken}
}

func (l labeller) labelOf(role Role, stem string) string {
	if label, found := l.Labels[role]; found {
		return label
	}
	return l.taken.unique(stem)
}

func (d dimension) role(kind string) Role {
	return Role{Type: kind, Part: d.Part, Direction: d.direction}
}

func moving(moves bool, value node) node {
	if moves && value != nil {
		value.LineComment = Moving
	}
	return value
}
