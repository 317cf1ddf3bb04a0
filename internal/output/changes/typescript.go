package changes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// callTag marks a call, whose arguments are the node's content.
const callTag = "!call"

// code is an expression, which must hold no name.
func code(expression string) node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: expression}
}

func call(function string, arguments ...node) node {
	arguments = where(arguments, func(argument node) bool { return argument != nil })
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: callTag, Value: function, Content: arguments}
}

// tsString is a name that stays text. The CDK looks up "${Token[...]}" in any string.
func tsString(name string) string {
	return jsonString(strings.ReplaceAll(literal(name).Value, "${Token[", "${Token_"))
}

var tsIdentifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

func tsKey(name string) string {
	switch {
	case tsIdentifier.MatchString(name):
		return name
	case name == "__proto__":
		// Without brackets, this key sets the object's prototype.
		return "[" + tsString(name) + "]"
	default:
		return tsString(name)
	}
}

// toTypeScript puts an object on one line if it fits, and else each property on its own.
func toTypeScript(value node) string {
	var items []string
	switch {
	case value.Tag == "!!str":
		return tsString(value.Value)
	case value.Tag == callTag:
		for _, argument := range value.Content {
			items = append(items, toTypeScript(argument))
		}
		return fmt.Sprintf("%s(%s)", value.Value, strings.Join(items, ", "))
	case value.Kind != yaml.MappingNode:
		return value.Value
	}
	for pair := range slices.Chunk(value.Content, 2) {
		items = append(items, tsKey(pair[0].Value)+": "+toTypeScript(pair[1]))
	}
	if line := strings.Join(items, ", "); len(line) < lineWidth*3/4 {
		return "{ " + line + " }"
	}
	return block("{", []string{strings.Join(items, ",\n") + ","}, "}")
}
