package iac

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var yamlLine = regexp.MustCompile(`^yaml: (line \d+):`)

// parseYAML reads a template, with short forms such as !Ref turned into long ones.
func parseYAML(text []byte) (value, error) {
	if err := checkSize(text); err != nil {
		return value{}, err
	}
	var root value
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return value{}, yamlError(err)
		}
		budget := maxValues
		next, err := fromYAML(document.Content[0], 0, &budget)
		switch {
		case err != nil:
			return value{}, err
		case root.absent():
			root = next
		case !next.absent():
			return value{}, errors.New("it holds several YAML documents: pass one template in each file")
		}
	}
}

// yamlError keeps only the line, because the parser's own message can quote the input.
func yamlError(err error) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	if line := yamlLine.FindStringSubmatch(err.Error()); line != nil {
		return fmt.Errorf("it is not valid YAML near %s: correct it, or %s", line[1], passPlan)
	}
	return errors.New("it is not valid YAML or JSON: " + passEither)
}

func fromYAML(node *yaml.Node, depth int, budget *int) (value, error) {
	if node.Kind == yaml.MappingNode {
		*budget -= perObject - 1
	}
	if *budget--; *budget < 0 {
		return value{}, errExpands
	}
	if depth > maxDepth {
		return value{}, errTooDeep
	}
	if node.Kind == yaml.AliasNode {
		return fromYAML(node.Alias, depth+1, budget)
	}
	children := make([]value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if children[i], err = fromYAML(child, depth+1, budget); err != nil {
			return value{}, err
		}
	}
	var parsed value
	switch {
	case node.Kind == yaml.SequenceNode:
		parsed.items = children
	case node.Kind == yaml.MappingNode:
		parsed.fields = map[string]value{}
		var merged []value
		for i := 0; i < len(children); i += 2 {
			if node.Content[i].Tag == "!!merge" {
				merged = append(append(merged, children[i+1]), children[i+1].items...)
			} else if !parsed.add(children[i].text, children[i+1]) {
				parsed.repeat(children[i].text, children[i+1], node.Content[i].Line)
			}
		}
		for _, defaults := range merged {
			for key, inherited := range defaults.fields {
				parsed.add(key, inherited)
			}
		}
	case node.Tag == "!!bool":
		parsed = scalar(strings.ToLower(node.Value))
	case node.Tag != "!!null":
		parsed = scalar(node.Value)
	}
	function, short := strings.CutPrefix(node.Tag, "!")
	if !short || function == "" || function[0] == '!' {
		return parsed, nil
	}
	if function != "Ref" && function != "Condition" {
		function = "Fn::" + function
	}
	return value{fields: map[string]value{function: parsed}}, nil
}

// repeated is the function that stands for a key given twice, so that it is an error only where it is read.
// Its operands are the line and the two values.
const repeated = "Fn::Repeated"

func (v value) repeat(key string, second value, line int) {
	if first := v.fields[key]; first.fields[repeated].absent() && !same(first, second) {
		operands := value{items: []value{scalar(strconv.Itoa(line)), first, second}}
		v.fields[key] = value{fields: map[string]value{repeated: operands}}
	}
}

func repeatedKey(operands value) error {
	line, _ := strconv.Atoi(operands.at(0).text)
	return fmt.Errorf("line %d repeats a key: keep one of the two", line)
}

// perObject is how many values an object counts for, by the memory that it takes.
const perObject = 8

// checkSize counts what begins a value before any is built, since one takes a hundred times the memory of its text.
func checkSize(text []byte) error {
	values := perObject * bytes.Count(text, []byte("{"))
	for _, mark := range []string{",", "[", "\n", "\r", "- ", ": "} {
		values += bytes.Count(text, []byte(mark))
	}
	if values > maxValues {
		return errExpands
	}
	return nil
}

// parseJSON reads valid JSON token by token, because decoding would hide a repeated key.
func parseJSON(text []byte) (value, error) {
	if err := checkSize(text); err != nil {
		return value{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	line, counted := 1, int64(0)
	var next func() (value, error)
	next = func() (value, error) {
		token, err := decoder.Token()
		var parsed value
		switch {
		case err != nil:
			return value{}, ErrNeither
		case token == json.Delim('['):
			parsed.items = []value{}
		case token == json.Delim('{'):
			parsed.fields = map[string]value{}
		default:
			return fromJSON(token), nil
		}
		for decoder.More() {
			first, err := next()
			if err != nil {
				return value{}, err
			}
			if parsed.fields == nil {
				parsed.items = append(parsed.items, first)
				continue
			}
			offset := decoder.InputOffset()
			second, err := next()
			if err != nil {
				return value{}, err
			}
			if !parsed.add(first.text, second) {
				line, counted = line+bytes.Count(text[min(counted, offset):offset], []byte("\n")), max(counted, offset)
				parsed.repeat(first.text, second, line)
			}
		}
		_, err = decoder.Token()
		return parsed, err
	}
	return next()
}

// fromJSON converts what encoding/json decodes.
func fromJSON(decoded any) value {
	switch decoded := decoded.(type) {
	case nil:
		return value{}
	case []any:
		list := value{items: make([]value, len(decoded))}
		for i, item := range decoded {
			list.items[i] = fromJSON(item)
		}
		return list
	case map[string]any:
		object := value{fields: map[string]value{}}
		for key, item := range decoded {
			object.fields[key] = fromJSON(item)
		}
		return object
	default:
		return scalar(fmt.Sprint(decoded))
	}
}
