package fix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tablefit/internal/output/changes"
)

// node is a value in a description of settings.
type node = *yaml.Node

// merge makes a place that says was, or did once, say want. It touches only the keys that either has.
func (e *editor) merge(p *place, was, want node) {
	if isMoving(want) {
		// Terraform ignores the figure, so it may share a variable with the minimum. CloudFormation would send it.
		if p.syntax == hclValue {
			e.claim(p.resolved())
		}
		return
	}
	if want.Kind == yaml.ScalarNode && !isExpression(want) {
		e.mergeValue(p, was, want)
		return
	}
	switch target := p.resolved(); {
	case isExpression(want):
	case want.Kind == yaml.MappingNode && target.shape == mapping:
		for _, key := range keysOf(want, was) {
			e.mergeMember(target, key, field(was, key), field(want, key))
		}
	case want.Kind == yaml.SequenceNode && target.shape == list:
		e.mergeItems(target, target.members, was, want)
	case !same(was, want):
		e.refuse("%s at %s is not written out", p.key, p.member)
	}
}

func (e *editor) mergeValue(p *place, was, want node) {
	target := p.resolved()
	wanted, notNumber := strconv.ParseFloat(want.Value, 64)
	written, _ := strconv.ParseFloat(p.string(), 64) // Anything else is not lowered.
	switch {
	case p.value != nil && equal(*p.value, want.Value), p.value == nil && same(was, want):
	case p.value == nil || target.shape != literal:
		e.refuse("%s at %s is computed, or set outside these files", p.key, p.member)
	// A figure that was changed by hand may be raised. Any other difference suggests that this code is yet to be
	// deployed, is for another environment, or that a deployment sets the value in another place.
	case was != nil && !isMoving(was) && p.string() != "" && !equal(*p.value, was.Value) &&
		(len(target.references()) > 0 || notNumber != nil && want.Tag == "!!str" || wanted < written):
		e.refuse("%s at %s is not what the table has now", p.key, target.member)
	case target.accepts != nil && !target.accepts(want.Value):
		e.refuse("the constraints at %s do not allow %s", target.member, want.Value)
	default:
		e.set(target, want)
	}
}

func (e *editor) mergeMember(parent *place, key string, was, want node) {
	found := slices.DeleteFunc(slices.Clone(parent.members), func(member *place) bool { return member.key != key })
	either := cmp.Or(want, was)
	switch {
	case either.LineComment == changes.Yours:
	case len(found) == 0:
		e.supply(parent, key, was, want)
	case either.Kind == yaml.SequenceNode && found[0].syntax == hclBlock:
		e.mergeItems(parent, found, was, want)
	case want == nil && was.Kind == yaml.SequenceNode:
		e.merge(found[0], was, &yaml.Node{Kind: yaml.SequenceNode})
	case key == "depends_on" && found[0].shape == list:
		e.chain(found[0], want)
	case want == nil:
		e.remove(found[0])
	default:
		e.merge(found[0], was, want)
	}
}

// supply adds what the code leaves out. A value that stays as it was must be a default, and so is false.
func (e *editor) supply(parent *place, key string, was, want node) {
	switch {
	case want == nil, want.Value == "false", want.Kind != yaml.ScalarNode && len(want.Content) == 0:
	case was != nil && isMoving(want):
	case same(was, want) && want.Value != "true" && (!e.spellsOut || want.Kind != yaml.ScalarNode || want.Tag != ""):
	case was != nil && want.Kind != yaml.ScalarNode && len(was.Content) > 0 &&
		(!e.switches || want.Kind == yaml.SequenceNode):
		e.refuse("the table has %s that %s does not declare", key, parent.member)
	default:
		e.add(parent, key, want)
	}
}

// mergeItems matches the items of a list by their first member, which names an index, a region or an action.
func (e *editor) mergeItems(parent *place, items []*place, was, want node) {
	described := slices.Concat(contentOf(want), contentOf(was))
	label, seen := described[0].Content[0].Value, map[string]bool{}
	named := func(list node, name string) node {
		at := slices.IndexFunc(contentOf(list), func(item node) bool { return item.Content[1].Value == name })
		if at < 0 {
			return nil
		}
		return list.Content[at]
	}
	// Advice adds and removes scheduled actions, but never an index or a replica.
	actions := label == "ScheduledActionName"
	for _, item := range items {
		name := item.get(label).string()
		before, after := named(was, name), named(want, name)
		switch seen[name] = true; {
		case name == "" && same(was, want):
			return
		case name == "":
			e.refuse("the list at %s is not written out", item.member)
		case after != nil:
			e.merge(item, before, after)
		case before != nil && actions:
			e.remove(item)
		case before != nil:
			e.merge(item, before, &yaml.Node{Kind: yaml.MappingNode, Content: before.Content[:2]})
		case !actions:
			e.refuse("the table does not have %s, which is declared at %s", name, item.member)
		}
	}
	for _, item := range contentOf(want) {
		if name := item.Content[1].Value; !seen[name] && named(was, name) == nil {
			e.add(parent, "", item)
		} else if !seen[name] && !same(was, want) {
			e.refuse("the table has %s, which %s does not declare", name, parent.member)
		}
	}
}

// chain keeps each scheduled action waiting for the one before it. An owner's other dependencies stay.
func (e *editor) chain(p *place, want node) {
	foreign := func(item *place) bool { return !strings.HasPrefix(item.text(), changes.TerraformAction+".") }
	switch {
	case slices.ContainsFunc(p.members, foreign):
	case want == nil:
		e.remove(p)
	case p.text() != want.Value:
		e.set(p, want)
	}
}

func contentOf(n node) []node {
	if n == nil {
		return nil
	}
	return n.Content
}

func field(object node, key string) node {
	for pair := range slices.Chunk(contentOf(object), 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

func keysOf(objects ...node) []string {
	var keys []string
	for _, object := range objects {
		for pair := range slices.Chunk(contentOf(object), 2) {
			if !slices.Contains(keys, pair[0].Value) {
				keys = append(keys, pair[0].Value)
			}
		}
	}
	return keys
}

func isMoving(n node) bool { return n.LineComment == changes.Moving }

func isExpression(n node) bool { return n.Tag != "" && !strings.HasPrefix(n.Tag, "!!") }

// same reports whether nothing has to be sent to get from one description to the other.
func same(was, want node) bool {
	if was == nil || want == nil {
		return was == want
	}
	return isMoving(want) || !isMoving(was) && was.Value == want.Value &&
		slices.EqualFunc(was.Content, want.Content, same)
}

// equal takes 70 and 70.0 for the same.
func equal(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return a == b || errA == nil && errB == nil && x == y
}
