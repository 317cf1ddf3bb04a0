package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// uses finds every reference in a module to something, to a part of it, or to what holds it.
func (m *module) uses(path ...string) []span {
	var uses []span
	for _, b := range m.blocks("") {
		// A variable refers to itself only to validate.
		if b.Type == "variable" && path[0] == "var" && slices.Equal(b.Labels, path[1:2]) {
			continue
		}
		_ = hclsyntax.VisitAll(b.Body, func(n hclsyntax.Node) hcl.Diagnostics {
			if reference, is := n.(*hclsyntax.ScopeTraversalExpr); is {
				other := pathOf(reference.Traversal)
				if common := min(len(path), len(other)); slices.Equal(path[:common], other[:common]) {
					uses = append(uses, spanOf(b.file, reference.Range()))
				}
			}
			return nil
		})
	}
	return uses
}

func spanOf(f *file, r hcl.Range) span { return span{f, r.Start.Byte, r.End.Byte} }

// sharing says why code at some depth of a table's trail may not be edited, or else is empty.
type sharing func(depth int) string

// place is the whole block, inside a parent that stands for the file around it.
func (in instance) place(shared sharing) *place {
	p := in.blockPlace(in.Block, shared)
	(&place{span: p.span, member: p.member, shape: mapping, shared: p.shared}).adopt(p)
	return p
}

func (in instance) blockPlace(b *hclsyntax.Block, shared sharing) *place {
	p := &place{
		span: spanOf(in.file, b.Body.Range()), member: spanOf(in.file, b.Range()), key: b.Type, shape: mapping,
		shared: shared(len(in.trail)),
	}
	for name, attribute := range b.Body.Attributes {
		member := definition{in.scope, in.file, attribute.Expr, in.each, len(in.trail)}.place(shared)
		member.key, member.member = name, spanOf(in.file, attribute.Range())
		p.adopt(member)
	}
	for _, nested := range b.Body.Blocks {
		member := in.blockPlace(nested, shared)
		if nested.Type == "dynamic" && len(nested.Labels) == 1 {
			member.key, member.shape, member.members = nested.Labels[0], computed, nil
		}
		p.adopt(member)
	}
	slices.SortFunc(p.members, func(a, b *place) int { return a.member.start - b.member.start })
	return p
}

func (d definition) place(shared sharing) *place {
	at := spanOf(d.file, d.Range())
	p := &place{span: at, member: at, syntax: hclValue, shared: shared(d.depth), value: textOf(d.evaluate())}
	part := func(expression hclsyntax.Expression) definition {
		return definition{d.scope, d.file, expression, d.each, d.depth}
	}
	switch expression := d.Expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		p.shape = literal
	case *hclsyntax.TemplateExpr:
		if expression.IsStringLiteral() && at.text()[0] == '"' {
			p.shape = literal
		}
	case *hclsyntax.TemplateWrapExpr:
		p.follow = part(expression.Wrapped).follower(p, shared)
	case *hclsyntax.ScopeTraversalExpr:
		p.follow = d.follower(p, shared)
	case *hclsyntax.TupleConsExpr:
		p.shape = list
		for i, item := range expression.Exprs {
			p.adopt(part(item).place(shared))
			p.members[i].key = fmt.Sprint(i)
		}
	case *hclsyntax.ObjectConsExpr:
		p.shape = mapping
		for _, item := range expression.Items {
			member := part(item.ValueExpr).place(shared)
			member.key = stringOf(part(item.KeyExpr).evaluate())
			if member.member.start = item.KeyExpr.Range().Start.Byte; member.key == "" {
				p.shape = computed
			}
			p.adopt(member)
		}
	}
	return p
}

// follower leads from a plain reference to the place that sets its value. It is nil for anything else.
func (d definition) follower(from *place, shared sharing) func() *place {
	expression, plain := d.Expression.(*hclsyntax.ScopeTraversalExpr)
	if !plain {
		return nil
	}
	path := pathOf(expression.Traversal)
	if len(path) < 2 || path[0] != "var" && path[0] != "local" {
		return nil
	}
	return func() *place {
		defined, found := d.define(path[0], path[1])
		if _, overridden := d.overridden[path[1]]; !found || overridden && path[0] == "var" {
			return nil
		}
		target := defined.place(shared)
		target.via = &reference{from: from, name: strings.Join(path, "."), uses: d.uses(path...)}
		for _, reader := range defined.readers {
			target.via.uses = append(target.via.uses, reader.uses(path...)...)
		}
		return target.get(path[2:]...)
	}
}

// alike leaves aside the types that a variable converts its value to.
func alike(planned, written cty.Value) bool {
	if a, b := textOf(planned), textOf(written); a != nil || b != nil {
		return a != nil && b != nil && *a == *b
	}
	if !written.IsWhollyKnown() || !written.CanIterateElements() || !planned.CanIterateElements() {
		return false
	}
	for key, value := range written.Elements() {
		if other, problems := hcl.Index(planned, key, nil); problems.HasErrors() || !alike(other, value) {
			return false
		}
	}
	return true
}
