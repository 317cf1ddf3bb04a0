package changes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// Expression is Terraform code, which must hold no name that has not been escaped.
func Expression(code string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!expression", Value: code}
}

// asValue makes an attribute of an object or a list, which would otherwise be written as blocks.
func asValue(value node) node {
	if value != nil {
		value.Style = yaml.FlowStyle
	}
	return value
}

// HCL writes a mapping as the inside of a block or an object, or one scalar.
func HCL(value *yaml.Node) string {
	if value.Kind == yaml.MappingNode {
		return string(hclwrite.Format([]byte(hclMembers(value))))
	}
	return hclValue(value)
}

func hclMembers(mapping node) string {
	var written strings.Builder
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0].Value, pair[1]
		if value.Kind == yaml.ScalarNode || value.Style == yaml.FlowStyle {
			if !hclsyntax.ValidIdentifier(key) {
				key = hclString(key)
			}
			written.WriteString(key + " = " + hclValue(value) + "\n")
			continue
		}
		blocks := []node{value}
		if value.Kind == yaml.SequenceNode {
			blocks = value.Content
		}
		for _, block := range blocks {
			if written.Len() > 0 {
				written.WriteString("\n")
			}
			written.WriteString(key + " " + hclValue(block) + "\n")
		}
	}
	return written.String()
}

func hclValue(value node) string {
	switch {
	case value.Kind == yaml.MappingNode:
		return "{\n" + hclMembers(value) + "}"
	case value.Kind == yaml.SequenceNode:
		return inline(value, hclString, "", ", ")
	case value.Tag == "!!str":
		return hclString(value.Value)
	default:
		return value.Value
	}
}

func hclString(value string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(value)).Bytes())
}

// Block is a Terraform resource as the only member of a mapping.
func (r Resource) Block() *yaml.Node {
	ignored := asValue(listOf(r.Ignored, Expression))
	body := object(member{"lifecycle", object(member{"ignore_changes", ignored})})
	if body == nil {
		body = &yaml.Node{Kind: yaml.MappingNode}
	}
	body.Content = slices.Concat(r.Body.Content, body.Content)
	return object(member{"resource " + hclString(r.Type) + " " + hclString(r.Label), body})
}
