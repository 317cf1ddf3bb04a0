package fix

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are those that names are commonly made with. Any other gives a value that is not known.
var functions = map[string]function.Function{
	"coalesce": stdlib.CoalesceFunc, "concat": stdlib.ConcatFunc, "format": stdlib.FormatFunc, "join": stdlib.JoinFunc,
	"lookup": stdlib.LookupFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "merge": stdlib.MergeFunc,
	"length": stdlib.LengthFunc, "contains": stdlib.ContainsFunc, "trimspace": stdlib.TrimSpaceFunc,
	"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

// anyValue is made of digits, which come through the functions unchanged.
const anyValue = "9081726354"

// scope is one deployment of a module: a root with its files of variables, or one call.
type scope struct {
	*module
	// call is nil for a root, whose variables come from varFiles, of which the last counts.
	call     *instance
	varFiles []*file
	// overridden is set for the root of a plan. It has the variables that the plan has otherwise than the files.
	overridden map[string]cty.Value
	// trail names the file of variables that sets this deployment apart, if any, and then each call.
	trail []string
	// varied, if set, is a variable or the workspace that has the value anyValue.
	varied string
	memo   map[string]cty.Value
}

// instance is a block in a scope, with one key of its count or for_each.
type instance struct {
	*scope
	block
	// each holds what its count or for_each defines, and repeated is true unless there is surely just one.
	each     map[string]cty.Value
	repeated bool
}

// definition is an expression with where it stands.
type definition struct {
	*scope
	*file
	hclsyntax.Expression
	each map[string]cty.Value
	// depth is the first step of a table's trail that leads to it. A table whose trail is the same from there on shares it.
	depth int
}

func (in instance) attribute(name string) (definition, bool) {
	attribute := in.Body.Attributes[name]
	if attribute == nil {
		return definition{}, false
	}
	return definition{in.scope, in.file, attribute.Expr, in.each, len(in.trail)}, true
}

// value is null for an attribute that is absent.
func (in instance) value(name string) cty.Value {
	if d, found := in.attribute(name); found {
		return d.evaluate()
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (in instance) string(name string) string {
	return stringOf(in.value(name))
}

// stringOf is empty for all but a single known value.
func stringOf(value cty.Value) string {
	return *cmp.Or(textOf(value), new(""))
}

// textOf is nil for all but a single known value, and empty for null.
func textOf(value cty.Value) *string {
	text, err := convert.Convert(value, cty.String)
	switch {
	case err != nil || !text.IsKnown():
		return nil
	case text.IsNull():
		return new("")
	default:
		return new(text.AsString())
	}
}

// instances expands a count or a for_each.
func (s *scope) instances(b block) []instance {
	one := instance{scope: s, block: b}
	count, each := one.value("count"), one.value("for_each")
	var all []instance
	switch {
	case count.IsNull() && each.IsNull():
		return []instance{one}
	case each.IsKnown() && !each.IsNull() && each.CanIterateElements():
		for key, value := range each.Elements() {
			one.each = map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})}
			all = append(all, one)
		}
	case count.IsKnown() && !count.IsNull() && count.Type() == cty.Number:
		times, _ := count.AsBigFloat().Int64()
		for i := range min(times, 100) {
			one.each = map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})}
			all = append(all, one)
		}
	default:
		one.repeated = true
		return []instance{one}
	}
	for i := range all {
		all[i].repeated = len(all) > 1
	}
	return all
}

// define finds where a local or a variable gets its value.
func (s *scope) define(kind, name string) (definition, bool) {
	here := func(f *file, attribute *hclsyntax.Attribute, depth int) (definition, bool) {
		if attribute == nil {
			return definition{}, false
		}
		return definition{scope: s, file: f, Expression: attribute.Expr, depth: depth}, true
	}
	if kind == "local" {
		for _, b := range s.blocks("locals") {
			if d, found := here(b.file, b.Body.Attributes[name], len(s.trail)); found {
				return d, true
			}
		}
		return definition{}, false
	}
	if s.call != nil {
		if d, found := s.call.attribute(name); found {
			return d, true
		}
	}
	for _, f := range slices.Backward(s.varFiles) {
		depth := 1
		if f.path == s.trail[0] {
			depth = 0
		}
		if d, found := here(f, f.body.Attributes[name], depth); found {
			return d, true
		}
	}
	for _, b := range s.blocks("variable", name) {
		return here(b.file, b.Body.Attributes["default"], len(s.trail))
	}
	return definition{}, false
}

// lookUp gives the value of a local or a variable, or what scaling resources ask of another resource.
func (s *scope) lookUp(kind, name string) cty.Value {
	key := kind + "." + name
	if value, found := s.memo[key]; found {
		return value
	}
	// This also ends a definition that needs itself.
	s.memo[key] = cty.DynamicVal
	if key == s.varied && (s.call == nil || kind != "var") {
		s.memo[key] = cty.StringVal(anyValue)
	} else if value, overridden := s.overridden[name]; overridden && kind == "var" {
		s.memo[key] = value
	} else if kind != "var" && kind != "local" {
		s.memo[key] = s.exported(kind, name)
	} else if d, found := s.define(kind, name); found {
		s.memo[key] = d.evaluate()
	}
	return s.memo[key]
}

func (d definition) evaluate() cty.Value {
	named := map[string]map[string]cty.Value{}
	for _, traversal := range d.Variables() {
		if path := pathOf(traversal); len(path) > 1 {
			if named[path[0]] == nil {
				named[path[0]] = map[string]cty.Value{}
			}
			named[path[0]][path[1]] = d.lookUp(path[0], path[1])
		}
	}
	context := &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{}}
	for kind, values := range named {
		context.Variables[kind] = cty.ObjectVal(values)
	}
	maps.Copy(context.Variables, d.each)
	value, problems := d.Value(context)
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// pathOf spells a reference such as local.sizes["orders"].read as its steps.
func pathOf(traversal hcl.Traversal) []string {
	var path []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			path = append(path, step.Name)
		case hcl.TraverseAttr:
			path = append(path, step.Name)
		case hcl.TraverseIndex:
			path = append(path, stringOf(step.Key))
		}
	}
	return path
}
