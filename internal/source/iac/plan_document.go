package iac

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// A decoded resource takes many times the memory of its text.
const maxResourceBytes = 1 << 20

var errMalformedPlan = errors.New("it is not a plan as Terraform and OpenTofu write one: " + passPlan)

// undecoded is a part of a file's valid JSON. Unlike json.RawMessage it is no copy, so that what
// is never needed, which is most of a plan, takes no memory.
type undecoded []byte

func (u *undecoded) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*u = text
	}
	return nil
}

// objects are the elements of a list. Anything but a list of objects yields text that does not decode as one.
func (u undecoded) objects() iter.Seq[undecoded] {
	return func(yield func(undecoded) bool) {
		rest, isList := bytes.CutPrefix(u, []byte("["))
		if !isList && len(u) > 0 {
			yield(nil)
			return
		}
		for {
			rest = bytes.TrimLeft(rest, ", \t\r\n")
			end, _ := jsonExtent(rest)
			if len(rest) <= 1 || !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// value is unknown if it is too large.
func (u undecoded) value() value {
	var decoded any
	if len(u) > maxResourceBytes || len(u) > 0 && json.Unmarshal(u, &decoded) != nil {
		return value{unknown: true}
	}
	return fromJSON(decoded)
}

// planDocument is what is needed of tfjson.Plan.
type planDocument struct {
	FormatVersion string                               `json:"format_version"`
	Errored       bool                                 `json:"errored"`
	Variables     map[string]struct{ Value undecoded } `json:"variables"`
	Changes       undecoded                            `json:"resource_changes"`
	Deferred      undecoded                            `json:"deferred_changes"`
	Actions       undecoded                            `json:"action_invocations"`
	Relevant      undecoded                            `json:"relevant_attributes"`
	Planned       undecoded                            `json:"planned_values"`
	Config        struct {
		Providers map[string]*tfjson.ProviderConfig `json:"provider_config"`
		Root      configModule                      `json:"root_module"`
	} `json:"configuration"`
}

type resourceChange struct {
	Address, Type, Name string
	ModuleAddress       string `json:"module_address"`
	Mode                tfjson.ResourceMode
	Index               undecoded
	Change              struct {
		Actions         tfjson.Actions
		Before, After   undecoded
		AfterUnknown    undecoded `json:"after_unknown"`
		BeforeSensitive undecoded `json:"before_sensitive"`
		AfterSensitive  undecoded `json:"after_sensitive"`
		ReplacePaths    undecoded `json:"replace_paths"`
	}
}

// sides are the resource before and after the change, without the attributes that are harmless.
func (c resourceChange) sides() (before, after value) {
	side := func(v, unknown, sensitive undecoded) value {
		return withoutHarmless(marked(v.value(), unknown.value(), sensitive.value()))
	}
	before = side(c.Change.Before, nil, c.Change.BeforeSensitive)
	if c.Change.Actions.Forget() || c.Change.Actions.NoOp() {
		return before, before
	}
	return before, side(c.Change.After, c.Change.AfterUnknown, c.Change.AfterSensitive)
}

// eachChange visits the changes, and then those that are deferred to another plan.
func (p *planDocument) eachChange(visit func(change resourceChange, deferred bool) error) error {
	for i, list := range []undecoded{p.Changes, p.Deferred} {
		for text := range list.objects() {
			var entry struct {
				resourceChange
				Deferred *resourceChange `json:"resource_change"`
			}
			err := json.Unmarshal(text, &entry)
			change := cmp.Or(entry.Deferred, &entry.resourceChange)
			if err != nil || change.Type == "" || len(change.Change.Actions) == 0 {
				return errMalformedPlan
			}
			if len(text) > maxResourceBytes && slices.Contains(planTypes, change.Type) {
				return fmt.Errorf("%q is larger than the limit of 1 MiB for a resource", change.Address)
			}
			if err := visit(*change, i > 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// expression has only the references of one. The plan's configuration leaves out dynamic blocks and local values.
type expression struct{ References []string }

// configModule is decoded when it is first needed.
type configModule struct {
	text    undecoded
	content *moduleContent
}

func (m *configModule) UnmarshalJSON(text []byte) error { return m.text.UnmarshalJSON(text) }

type moduleContent struct {
	Resources undecoded
	Calls     map[string]*moduleCall `json:"module_calls"`
	Outputs   map[string]struct{ Expression expression }
	Variables map[string]*struct{ Sensitive bool }

	text undecoded
	// blocks are the managed resources by type and name, and resources those of them that have been decoded.
	blocks    map[string]undecoded
	resources map[string]*tfjson.ConfigResource
}

type moduleCall struct {
	Expressions map[string]expression
	ForEach     expression `json:"for_each_expression"`
	Module      configModule
}

// decoded leaves empty whatever is malformed. That can only make a value unknown.
func (m *configModule) decoded() *moduleContent {
	if m.content != nil {
		return m.content
	}
	m.content = &moduleContent{
		text: m.text, blocks: map[string]undecoded{}, resources: map[string]*tfjson.ConfigResource{},
	}
	_ = json.Unmarshal(m.text, m.content)
	for text := range m.content.Resources.objects() {
		var block struct{ Mode, Type, Name string }
		if json.Unmarshal(text, &block) == nil && block.Mode != string(tfjson.DataResourceMode) {
			m.content.blocks[block.Type+"."+block.Name] = text
		}
	}
	return m.content
}

// module is empty where the configuration has no such module any more.
func (p *planDocument) module(scope []step) *moduleContent {
	if len(scope) == 0 {
		return p.Config.Root.decoded()
	}
	return p.call(scope).Module.decoded()
}

// call is the module block that a scope ends with.
func (p *planDocument) call(scope []step) *moduleCall {
	last := len(scope) - 1
	if last < 0 {
		return &moduleCall{}
	}
	return cmp.Or(p.module(scope[:last]).Calls[scope[last].name], &moduleCall{})
}

// marked joins a value with the two masks of the same shape that a plan gives beside it.
func marked(v, unknown, sensitive value) value {
	if unknown.text == "true" {
		return value{unknown: true}
	}
	secret := sensitive.text == "true"
	v.unknown = secret && v.scalar
	for key := range unknown.fields {
		if v.fields != nil {
			v.add(key, value{})
		}
	}
	for key, item := range v.fields {
		mask := sensitive
		if !secret {
			mask = sensitive.fields[key]
		}
		v.fields[key] = marked(item, unknown.fields[key], mask)
	}
	for i, item := range v.items {
		mask := sensitive
		if !secret {
			mask = sensitive.at(i)
		}
		v.items[i] = marked(item, unknown.at(i), mask)
	}
	return v
}
