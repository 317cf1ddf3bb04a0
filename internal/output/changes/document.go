package changes

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// node is a value in a request or a template. A YAML tree keeps its keys in order, and
// is easily written as JSON or CQL too. A nil node is a value that is left out.
type node = *yaml.Node

type member struct {
	key   string
	value node
}

// variableTag marks a number that the shell fills in.
const variableTag = "!variable"

// object is nil if all of its members are.
func object(members ...member) node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, m := range members {
		if m.value != nil {
			mapping.Content = append(mapping.Content, text(m.key), m.value)
		}
	}
	return when(len(mapping.Content) > 0, mapping)
}

// list is nil if all of its items are.
func list(items ...node) node {
	items = where(items, func(item node) bool { return item != nil })
	return when(len(items) > 0, &yaml.Node{Kind: yaml.SequenceNode, Content: items})
}

// listOf makes a list with an item for each element.
func listOf[T any](elements []T, item func(T) node) node {
	items := make([]node, len(elements))
	for i, element := range elements {
		items[i] = item(element)
	}
	return list(items...)
}

// labelled is an object that starts with a label, or nil if it would hold nothing else.
func labelled(label member, members ...member) node {
	return when(object(members...) != nil, object(slices.Concat([]member{label}, members)...))
}

func when(condition bool, value node) node {
	if !condition {
		return nil
	}
	return value
}

func text(value string) node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

// number is nil for zero, which in settings always means "not set".
func number[N int | float64](value N) node {
	return when(value != 0, &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(float64(value), 'f', -1, 64)})
}

func whole(value int) node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(value)}
}

func boolean(value bool) node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(value)}
}

func variable(name string) node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: variableTag, Value: name}
}

// variableMark brackets a variable's name in JSON text, where a real NUL is always escaped.
const variableMark = "\x00"

// JSON writes a tree on one line, with CloudFormation's functions in their long form.
func JSON(value *yaml.Node) string {
	return inline(value, jsonString, ":", ",")
}

func jsonString(value string) string {
	quoted, _ := json.Marshal(value) // A string always encodes.
	return string(quoted)
}

// inline writes a tree on one line, in the bracket notation that JSON and CQL share.
func inline(value node, quote func(string) string, colon, comma string) string {
	var items []string
	for _, child := range value.Content {
		items = append(items, inline(child, quote, colon, comma))
	}
	switch {
	case value.Tag == "!Ref":
		return `{"Ref"` + colon + quote(value.Value) + "}"
	case value.Tag == "!Join":
		return `{"Fn::Join"` + colon + "[" + strings.Join(items, comma) + "]}"
	case value.Kind == yaml.MappingNode:
		var pairs []string
		for pair := range slices.Chunk(items, 2) {
			pairs = append(pairs, strings.Join(pair, colon))
		}
		return "{" + strings.Join(pairs, comma) + "}"
	case value.Kind == yaml.SequenceNode:
		return "[" + strings.Join(items, comma) + "]"
	case value.Tag == "!!str":
		return quote(value.Value)
	case value.Tag == variableTag:
		return variableMark + value.Value + variableMark
	default:
		return value.Value
	}
}
