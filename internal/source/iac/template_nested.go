package iac

import (
	"strings"
)

// Nested is a stack within a template. Its tables are in another file.
type Nested struct {
	LogicalID string
	// Path is that file as the template names it, or empty if it is not a local one.
	Path string
	// Ending is as much of the end of any other address as is known.
	Ending   string
	Retained bool
	// Absent means that only a parameter's default leaves the stack out.
	Absent bool
	// Defaults are those that decide whether the stack is there, and where its template is.
	Defaults []string

	// written is as a resource's.
	written    string
	parameters map[string]passed
}

// passed is a parameter that a stack gives to a nested one.
type passed struct {
	result, symbolic value
	inputs           inputs
}

func (t *templateReader) readNested(logicalID string) []Nested {
	raw := t.root.fields["Resources"].fields[logicalID]
	own := t.restart()
	declared, certain := t.isDeclared(raw)
	if !declared && len(own.from(fromDefault)) == 0 {
		return nil
	}
	// Tags and the like are passed on to tables, and change nothing else.
	var spelt []value
	for _, key := range []string{"TemplateURL", "Location", "Parameters"} {
		spelt = append(spelt, t.symbols.property(logicalID, key))
	}
	nested := Nested{
		LogicalID: logicalID, Retained: t.isRetained(raw), Absent: !declared, parameters: map[string]passed{},
		written: spelled(append(spelt, t.symbols.condition(raw.fields["Condition"].text))...),
	}
	// The CDK says which file it uploads.
	for _, path := range []value{
		t.property(logicalID, "TemplateURL"), t.property(logicalID, "Location"),
		raw.fields["Metadata"].fields["aws:asset:path"],
	} {
		if known(path) && !strings.Contains(path.text, "://") && certain {
			nested.Path = path.text
		} else if path.text != "" {
			nested.Ending = path.text[strings.LastIndexByte(path.text, 0)+1:]
		}
	}
	nested.Defaults = own.from(fromDefault)
	given := raw.fields["Properties"].fields["Parameters"]
	for name, parameter := range given.fields {
		if strings.HasPrefix(name, "Fn::") {
			nested.Path = ""
		}
		inputs := t.restart()
		if result := t.evaluate(parameter); !result.absent() {
			nested.parameters[name] = passed{result, t.symbols.evaluate(parameter), inputs}
		}
	}
	return []Nested{nested}
}

// SameAs reports whether a stack is declared as it was before.
func (n Nested) SameAs(before Nested) bool {
	return n.written == before.written
}

// Pass gives the options of the nested stack the parameters of its parent. One that only a deployment
// can work out keeps its deployed value if it is written as before.
func (n Nested) Pass(options Options, before Nested) Options {
	deployed := options.Parameters
	options.Parameters, options.passed = nil, map[string]passed{}
	for name, given := range n.parameters {
		if kept, found := deployed[name]; found && !known(given.result) &&
			same(given.symbolic, before.parameters[name].symbolic) {
			given = passed{result: scalar(kept), symbolic: scalar(kept)}
		}
		options.passed[name] = given
	}
	return options
}
