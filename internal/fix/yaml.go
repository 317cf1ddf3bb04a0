package fix

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	tagsAndAnchors = regexp.MustCompile(`^([!&][^\s,\[\]{}]*\s*)*`)
	quoted         = regexp.MustCompile(`^(?s:"(\\.|[^"\\])*"|'(''|[^'])*')`)
	closing        = regexp.MustCompile(`^(\s|,|#.*)*[\]}]`)
	// otherBreaks are what the YAML library counts as the end of a line, and git does not.
	otherBreaks = regexp.MustCompile("\r[^\n]|[\u0085\u2028\u2029]")
)

// yamlReader finds the places of a template. JSON is read as the YAML that it also is.
type yamlReader struct {
	*file
	lineStarts []int
	json       bool
}

func readYAML(f *file) (*place, error) {
	var document yaml.Node
	// The library's own message can quote the input.
	if yaml.Unmarshal([]byte(f.text), &document) != nil || len(document.Content) == 0 ||
		otherBreaks.MatchString(f.text) {
		return nil, errors.New("its text cannot be edited line by line")
	}
	r := yamlReader{file: f, lineStarts: []int{0}, json: strings.HasPrefix(strings.TrimSpace(f.text), "{")}
	for line := range strings.Lines(f.text) {
		r.lineStarts = append(r.lineStarts, r.lineStarts[len(r.lineStarts)-1]+len(line))
	}
	return r.place(document.Content[0], yamlBlock, ""), nil
}

// offset counts columns in characters, as the library does.
func (r yamlReader) offset(n node) int {
	offset := r.lineStarts[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(r.text[offset:])
		offset += size
	}
	return offset
}

func (r yamlReader) place(n node, in syntax, shared string) *place {
	if n.Anchor != "" {
		shared = "has a YAML anchor, which others may use"
	}
	if r.json {
		in = jsonValue
	} else if n.Style&yaml.FlowStyle != 0 {
		in = yamlFlow
	}
	outer := r.offset(n)
	start := outer + len(tagsAndAnchors.FindString(r.text[outer:]))
	p := &place{span: span{r.file, start, start}, syntax: in, shared: shared}
	switch rest := r.text[start:]; n.Kind {
	case yaml.MappingNode, yaml.SequenceNode:
		r.readMembers(p, n)
	case yaml.AliasNode:
		if p.end += 1 + len(n.Value); n.Alias.Kind == yaml.ScalarNode && !isExpression(n.Alias) {
			p.value = &n.Alias.Value
		}
	default:
		if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			p.shape, p.end = literal, start+len(quoted.FindString(rest))
		} else if n.Value != "" && strings.HasPrefix(rest, n.Value) {
			p.shape, p.end = literal, start+len(n.Value)
		}
		if !isExpression(n) && !strings.Contains(n.Value, "{{resolve:") {
			p.value = &n.Value
		}
	}
	p.member = span{r.file, outer, p.end}
	if isExpression(n) || slices.ContainsFunc(p.members, isFunction) {
		p.shape = computed
	}
	return p
}

func isFunction(member *place) bool {
	return member.key == "Ref" || member.key == "<<" ||
		strings.HasPrefix(member.key, "Fn::") && !strings.HasPrefix(member.key, "Fn::ForEach")
}

func (r yamlReader) readMembers(p *place, n node) {
	p.shape = map[yaml.Kind]shape{yaml.MappingNode: mapping, yaml.SequenceNode: list}[n.Kind]
	p.end++
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			continue
		}
		member := r.place(child, p.syntax, p.shared)
		if n.Kind == yaml.MappingNode {
			member.key, member.member.start = n.Content[i-1].Value, r.offset(n.Content[i-1])
		} else if p.syntax == yamlBlock {
			member.member.start = max(0, strings.LastIndexByte(r.text[:member.member.start], '-'))
		}
		if p.syntax == yamlBlock {
			member.member.end = r.blockEnd(member.member.start, n.Kind == yaml.MappingNode)
		}
		p.adopt(member)
		p.end = member.member.end
	}
	if p.syntax != yamlBlock {
		p.end += len(closing.FindString(r.text[p.end:]))
	}
}

// blockEnd is the end of the last line that belongs to a key or a dash, which are those indented further.
func (r yamlReader) blockEnd(start int, isKey bool) int {
	column, end := start-r.lineStart(start), r.lineEnd(start)
	for next := end; next < len(r.text); next = r.lineEnd(next) {
		line := r.text[next:r.lineEnd(next)]
		content := strings.TrimSpace(line)
		switch depth := len(line) - len(strings.TrimLeft(line, " ")); {
		case content == "" || content[0] == '#' && depth <= column:
			continue
		// A list may be indented no further than its key, and so may a closing bracket.
		case depth > column || depth == column && isKey && (content == "-" || strings.HasPrefix(content, "- ")) ||
			content[0] == ']' || content[0] == '}':
			end = r.lineEnd(next)
			continue
		}
		break
	}
	return len(strings.TrimRight(r.text[:end], "\r\n"))
}
