package fix

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	restOfLine   = regexp.MustCompile(`^[ \t]*,?[ \t]*((#|//).*)?\r?\n$`)
	leadingSpace = regexp.MustCompile(`(?m)^[ \t]*`)
	assignment   = regexp.MustCompile(`(?m)^([\w-]+) +=`)
)

// layOut turns removed and added members into edits of text.
func (e *editor) layOut() {
	var parents []*place
	// The list grows, since what loses all of its members goes too.
	for i := 0; i < len(e.removed); i++ {
		parent := e.removed[i].parent
		if len(e.kept(parent))+len(e.additionsTo(parent)) == 0 && parent.parent != nil &&
			!slices.Contains(e.removed, parent) {
			e.removed = append(e.removed, parent)
		}
		parents = append(parents, parent)
	}
	for _, a := range e.added {
		parents = append(parents, a.parent)
	}
	// Where a mapping ends with another, what is added to the inner one comes first.
	slices.SortStableFunc(parents, func(a, b *place) int { return b.start - a.start })
	for i, parent := range parents {
		switch {
		case slices.Contains(parents[:i], parent) || slices.Contains(e.removed, parent):
		case parent.syntax == yamlBlock || parent.syntax == hclBlock ||
			parent.syntax == hclValue && parent.shape == mapping && len(parent.members) > 0 && alone(parent.members[0]):
			e.layOutLines(parent)
		default:
			e.layOutCommas(parent)
		}
	}
}

func (e *editor) kept(parent *place) []*place {
	return slices.DeleteFunc(slices.Clone(parent.members), func(p *place) bool { return slices.Contains(e.removed, p) })
}

func (e *editor) additionsTo(parent *place) []addition {
	return slices.DeleteFunc(slices.Clone(e.added), func(a addition) bool { return a.parent != parent })
}

// lines is a member with all of the lines that it is on.
func lines(p *place) span {
	return span{p.file, p.file.lineStart(p.member.start), p.file.lineEnd(p.member.end)}
}

func before(p *place) string { return p.file.text[lines(p).start:p.member.start] }

// alone reports whether a member shares its lines with nothing but a comment.
func alone(p *place) bool {
	return strings.TrimSpace(before(p)) == "" && restOfLine.MatchString(p.file.text[p.member.end:lines(p).end])
}

// blankAround reports whether the line before a member is blank, and whether that after it ends a paragraph.
func blankAround(p *place) (above, below bool) {
	whole, f := lines(p), p.file
	above = whole.start > 0 && strings.TrimSpace(f.text[f.lineStart(whole.start-1):whole.start]) == ""
	next, _, _ := strings.Cut(f.text[whole.end:], "\n")
	return above, strings.Trim(next, " \t\r}") == ""
}

// layOutLines is for members that have lines of their own.
func (e *editor) layOutLines(parent *place) {
	for _, p := range parent.members {
		if !slices.Contains(e.removed, p) {
			continue
		}
		if !alone(p) {
			e.refuse("%s shares its line with other code", p.member)
		}
		whole := lines(p)
		if above, below := blankAround(p); above && below {
			whole.start = p.file.lineStart(whole.start - 1)
		}
		e.replace(whole, "")
	}
	additions := e.additionsTo(parent)
	if len(additions) == 0 {
		return
	}
	if len(parent.members) == 0 || parent.syntax != yamlBlock && !alone(parent.members[len(parent.members)-1]) {
		e.refuse("%s shares its line with other code", parent.member)
		return
	}
	insert := func(after *place, text string) {
		// The first key of an item in a YAML list stands after a dash.
		indent := strings.ReplaceAll(before(parent.members[0]), "-", " ")
		var indented strings.Builder
		for line := range strings.Lines(text) {
			if line != "\n" {
				indented.WriteString(indent)
			}
			indented.WriteString(line)
		}
		e.replace(span{parent.file, lines(after).end, lines(after).end}, indented.String())
	}
	last := parent.members[len(parent.members)-1]
	if parent.syntax == yamlBlock {
		for _, a := range additions {
			after, gap := last, ""
			if a.after != nil {
				after = a.after
				if above, below := blankAround(after); above || below && lines(after).end < len(after.file.text) {
					gap = "\n"
				}
			}
			insert(after, gap+write(parent, a.member()))
		}
		return
	}
	attributes, blocks := &yaml.Node{Kind: yaml.MappingNode}, ""
	for _, a := range additions {
		if written := write(parent, a.member()); strings.Count(written, "\n") == 1 {
			attributes.Content = append(attributes.Content, a.member().Content...)
		} else if parent.syntax == hclBlock {
			blocks += "\n" + reindented(written, parent.file.indent())
		} else {
			blocks += reindented(written, parent.file.indent())
		}
	}
	if len(attributes.Content) > 0 {
		after := endOfSettings(parent)
		insert(after, aligned(write(parent, attributes), after))
	}
	if blocks != "" {
		insert(last, blocks)
	}
}

// member is the addition inside a mapping or a list of its own.
func (a addition) member() node {
	if a.key == "" {
		return &yaml.Node{Kind: yaml.SequenceNode, Content: []node{a.value}}
	}
	return object(a.key, a.value)
}

// endOfSettings is the last attribute of the paragraph that has the billing mode, or else the name.
func endOfSettings(parent *place) *place {
	at := 0
	for _, key := range []string{"name", "billing_mode"} {
		if found := slices.Index(parent.members, parent.get(key)); found >= 0 {
			at = found
		}
	}
	for ; at+1 < len(parent.members); at++ {
		if next := parent.members[at+1]; lines(next).start != lines(parent.members[at]).end ||
			strings.Contains(next.text(), "\n") {
			break
		}
	}
	return parent.members[at]
}

// aligned lines up new attributes with one above them. Where they are too long for that, they get a paragraph
// of their own, so that terraform fmt would move no other line.
func aligned(attributes string, above *place) string {
	column := strings.Index(above.member.text(), "=")
	if strings.Index(attributes, "=") > column {
		return "\n" + attributes
	}
	return assignment.ReplaceAllStringFunc(attributes, func(match string) string {
		key := strings.TrimRight(match, " =")
		return key + strings.Repeat(" ", column-len(key)) + "="
	})
}

func reindented(text, unit string) string {
	return leadingSpace.ReplaceAllStringFunc(text, func(spaces string) string {
		return strings.Repeat(unit, len(spaces)/2)
	})
}

// layOutCommas is for members that commas separate, on one line or many.
func (e *editor) layOutCommas(parent *place) {
	members, kept, f := parent.members, e.kept(parent), parent.file
	cut := func(start, end int) {
		if strings.Contains(f.text[start:end], "#") && parent.syntax != jsonValue {
			e.refuse("a comment at %s would be lost", span{f, start, end})
		}
		e.replace(span{f, start, end}, "")
	}
	// end is where the last member that stays ends, or else where the first begins.
	end, indent, comma := parent.end-1, "", ", "
	if len(members) > 0 {
		end = members[0].member.start
		if strings.TrimSpace(before(members[0])) == "" {
			indent = before(members[0])
			comma = ",\n" + indent
		}
	}
	if len(kept) > 0 {
		end = kept[len(kept)-1].member.end
	}
	for i, p := range members {
		if p.member.start < end && !slices.Contains(kept, p) {
			cut(p.member.start, members[i+1].member.start)
		} else if i == len(members)-1 && !slices.Contains(kept, p) {
			cut(end, p.member.end)
		}
	}
	for i, a := range e.additionsTo(parent) {
		at, text := end, a.inline(indent)
		if a.after != nil {
			at = a.after.member.end
		}
		if i > 0 || len(kept) > 0 {
			text = comma + text
		}
		e.replace(span{f, at, at}, text)
	}
}

// inline spells an addition without the brackets of its parent. JSON takes several lines if its neighbours do.
func (a addition) inline(indent string) string {
	if a.parent.syntax == hclValue && a.key == "" {
		return write(a.parent, a.value)
	}
	text := strings.TrimSpace(write(a.parent, a.member()))
	if a.parent.syntax == hclValue {
		return text
	}
	var spread bytes.Buffer
	if unit := a.parent.file.indent(); a.parent.syntax == jsonValue && indent != "" &&
		json.Indent(&spread, []byte(text), strings.TrimSuffix(indent, unit), unit) == nil {
		text = spread.String()
	}
	return strings.TrimSpace(text[1 : len(text)-1])
}
