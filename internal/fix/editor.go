package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"tablefit/internal/output/changes"
)

// editor collects the edits for one table, or the first reason to make none.
type editor struct {
	// switches is true of a change of mode.
	switches bool
	// spellsOut adds figures that stay too, since a module's default need not be what the table has.
	spellsOut bool
	// sibling says which other table the code may deploy, in which case only a deployment's own values may change.
	sibling string
	refusal error
	notes   []string
	// switchFirst means that the mode has to be switched by hand, and moved that the table's address changes.
	switchFirst, moved bool

	edits   map[*file][]udiff.Edit
	removed []*place
	added   []addition
	// needed are the references that lead to an edit. Every other use of their values must be
	// among the claimed ones, which are this table's own.
	needed  []*reference
	claimed []span
}

// addition is a new member of a mapping, or with no key, a new item of a list.
type addition struct {
	parent *place
	key    string
	value  node
	// after is the member that it follows, if that is not the last.
	after *place
}

func (e *editor) refuse(format string, values ...any) {
	e.refusal = cmp.Or(e.refusal, fmt.Errorf(format, values...))
}

func (e *editor) claim(p *place) {
	for _, r := range p.references() {
		e.claimed = append(e.claimed, r.from.span)
	}
}

// touch checks that a place may be edited.
func (e *editor) touch(p *place) {
	if why := cmp.Or(p.file.locked, p.shared); why != "" {
		e.refuse("%s %s", p.member, why)
	}
	e.claim(p)
	e.needed = append(e.needed, p.references()...)
}

func (e *editor) set(p *place, value node) {
	e.touch(p)
	text := value.Value
	if quote := p.text()[:1]; quote == `"` && p.syntax == hclValue && value.Tag != "!!str" || quote == "'" ||
		quote == `"` && p.syntax != hclValue && !strings.ContainsAny(text, `"\`) {
		text = quote + strings.ReplaceAll(text, quote, quote+quote) + quote
	} else {
		text = strings.TrimSpace(write(p, value))
	}
	e.replace(p.span, text)
	e.claimed = append(e.claimed, p.span)
	if p.accepts != nil {
		e.notes = append(e.notes, fmt.Sprintf("Deploy with the parameter %s=%s. A stack keeps the value that it has, "+
			"whatever the default.", p.via.name, value.Value))
	}
}

func (e *editor) remove(p *place) {
	e.touch(p)
	e.removed, e.claimed = append(e.removed, p), append(e.claimed, p.member)
}

func (e *editor) add(parent *place, key string, value node) {
	e.touch(parent)
	e.added = append(e.added, addition{parent: parent, key: key, value: value})
}

func (e *editor) replace(s span, text string) {
	if e.edits == nil {
		e.edits = map[*file][]udiff.Edit{}
	}
	edit := udiff.Edit{Start: s.start, End: s.end, New: strings.ReplaceAll(text, "\n", s.file.lineBreak())}
	// One value may be reached through two references.
	if !slices.Contains(e.edits[s.file], edit) {
		e.edits[s.file] = append(e.edits[s.file], edit)
	}
}

func (e *editor) idle() bool {
	return len(e.edits)+len(e.removed)+len(e.added) == 0
}

// texts gives each edited file's new text.
func (e *editor) texts() (map[*file]string, error) {
	for _, r := range e.needed {
		for _, use := range r.uses {
			if !slices.ContainsFunc(e.claimed, func(own span) bool { return own.holds(use) }) {
				e.refuse("%s is also used at %s", r.name, use)
			}
		}
	}
	e.layOut()
	texts := map[*file]string{}
	for f, edits := range e.edits {
		var err error
		if texts[f], err = udiff.Apply(f.text, edits); err != nil {
			e.refuse("one value in %s stands for settings that would now differ", f.name)
		}
	}
	return texts, e.refusal
}

// write spells a value in the syntax of a place.
func write(p *place, value node) string {
	switch value = plain(value); p.syntax {
	case hclBlock, hclValue:
		return changes.HCL(value)
	case jsonValue:
		return changes.JSON(value)
	case yamlFlow:
		value.Style |= yaml.FlowStyle
	case yamlBlock:
	}
	return changes.YAML(value, len(p.file.indent()))
}

// plain is a copy without the comments that mark values.
func plain(n node) node {
	copied := *n
	copied.LineComment, copied.Content = "", nil
	for _, child := range n.Content {
		copied.Content = append(copied.Content, plain(child))
	}
	return &copied
}

func text(value string) node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value} }

func object(key string, value node) node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: []node{text(key), value}}
}
