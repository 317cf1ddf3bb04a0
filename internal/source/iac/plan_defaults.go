package iac

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// A plan calls these unknown both when the code leaves them out and when they wait for another resource.
var (
	// computedBlocks have the words by which modules name their inputs for them.
	computedBlocks = map[string]*regexp.Regexp{
		"global_secondary_index": regexp.MustCompile("index|gsi"), "warm_throughput": regexp.MustCompile("warm"),
		"capacity_specification": regexp.MustCompile("capacity"), "suspended_state": regexp.MustCompile("suspend"),
		"replication_specification": regexp.MustCompile("replica"),
	}
	computedSettings = []string{
		"region", "throughput_mode", "read_units_per_second", "write_units_per_second",
		"max_read_request_units", "max_write_request_units", "kms_key_arn",
	}
)

var (
	// infrastructure gives ARNs and policies, which are no reason to have a block or not.
	infrastructure = regexp.MustCompile(`^(awscc_|aws_|data\.aws_iam_)`)
	indirect       = regexp.MustCompile(`^(local|module|var|each)\.`)
)

// awaited is a resource with an attribute that some change depends on, and that is not known until it is applied.
type awaited struct {
	scope []step
	block string
}

func (p *planReader) readRelevant() {
	p.relevant = map[string][]string{}
	for text := range p.Relevant.objects() {
		var used struct {
			Resource  string
			Attribute undecoded
		}
		if json.Unmarshal(text, &used) == nil {
			p.relevant[used.Resource] = append(p.relevant[used.Resource], used.Attribute.value().at(0).text)
		}
	}
}

func (p *planReader) noteAwaited(change resourceChange) {
	// A reference to every instance of a block has no key.
	whole := strings.TrimSuffix(change.Address, "["+string(change.Index)+"]")
	used := slices.Concat(p.relevant[change.Address], p.relevant[whole])
	if len(used) == 0 || slices.Contains(planTypes, change.Type) {
		return
	}
	unknown := change.Change.AfterUnknown.value()
	if slices.ContainsFunc(used, func(attribute string) bool { return masks(unknown, attribute) }) {
		block := strings.TrimPrefix(whole, change.ModuleAddress+".")
		p.awaited = append(p.awaited, awaited{moduleSteps(change.ModuleAddress), block})
	}
}

// mayAwait is false only if nothing that is unknown can reach the resource's dynamic blocks.
func (p *planReader) mayAwait(r *instance) bool {
	if p.Planned == nil || r.config.Expressions == nil {
		return true
	}
	return slices.ContainsFunc(p.awaited, func(a awaited) bool {
		if len(a.scope) >= len(r.scope) && slices.Equal(a.scope[:len(r.scope)], r.scope) {
			return true
		}
		for name, input := range p.call(r.scope).Expressions {
			if (input.names(a, r) || slices.ContainsFunc(input.References, indirect.MatchString)) &&
				!bytes.Contains(p.module(r.scope).text, []byte(`"var.`+name+`"`)) {
				return true
			}
		}
		return false
	})
}

// awaitsBlock looks for the trace of a dynamic block whose for_each is unknown: an unknown value that nothing in
// sight uses, or one that is passed to the resource's module under the block's name.
func (p *planReader) awaitsBlock(r *instance, words *regexp.Regexp) bool {
	return slices.ContainsFunc(p.awaited, func(a awaited) bool {
		if infrastructure.MatchString(a.block) && !strings.HasPrefix(a.block, "aws_ssm_parameter.") {
			return false
		}
		if code := p.module(r.scope).text; slices.Equal(a.scope, r.scope) {
			// The one mention is its own address.
			return bytes.Count(code, []byte(`"`+a.block+`"`)) == 1 && !bytes.Contains(code, []byte(`"local.`))
		}
		for name, input := range p.call(r.scope).Expressions {
			if words.MatchString(name) && input.names(a, r) {
				return true
			}
		}
		return false
	})
}

// names reports whether an input of the resource's module refers to what is awaited.
func (e expression) names(a awaited, r *instance) bool {
	return slices.Contains(e.References, a.block) && slices.Equal(a.scope, r.scope[:len(r.scope)-1])
}

// block is one object of a resource as the code has it. The plan's configuration leaves out dynamic blocks.
type block = map[string]*tfjson.Expression

// dropDefaults removes the unknowns that stand for a default.
func (p *planReader) dropDefaults(r *instance) {
	var written []block
	if r.config.Expressions != nil {
		written = []block{r.config.Expressions}
	}
	p.dropDefaultsIn(r, r.after, written, nil)
}

// dropDefaultsIn takes all the blocks that the object can come from, or none if the plan does not show that.
func (p *planReader) dropDefaultsIn(r *instance, object value, blocks []block, path []string) {
	for key, item := range object.fields {
		var nested []block
		for _, b := range blocks {
			nested = append(nested, data(b[key]).NestedBlocks...)
		}
		written := slices.ContainsFunc(blocks, func(b block) bool { _, found := b[key]; return found })
		part := append(slices.Clip(path), key)
		// An update keeps what the code leaves out, except within a block that changes.
		if item.unknown && !item.scalar && !written && (r.creates() || path != nil) &&
			p.isDefault(r, part, len(blocks) > 0) {
			delete(object.fields, key)
		}
		if len(nested) < len(item.items) {
			nested = nil
		}
		for _, element := range item.items {
			p.dropDefaultsIn(r, element, nested, part)
		}
	}
}

// isDefault takes an unknown part that the plan's configuration lacks. Static means that it shows the block around it.
func (p *planReader) isDefault(r *instance, part []string, static bool) bool {
	key := part[len(part)-1]
	words, isSetting := computedBlocks[key], slices.Contains(computedSettings, key)
	switch {
	case words == nil && !isSetting:
		return false
	case isSetting && static:
		return true
	}
	if origins := p.options.Code(WithoutKeys(r.Address), part...); origins != nil {
		return !origins.Impure && !slices.ContainsFunc(origins.Attributes, p.isPending)
	}
	if isSetting {
		return !p.mayAwait(r)
	}
	// If a plan awaits one value and a table has no name yet, that value is its name.
	r.unconfirmed = len(p.awaited) > 1 || len(p.awaited) == 1 && !p.awaitsName
	return !p.awaitsBlock(r, words)
}

// isPending reports whether an attribute of any instance of a block is unknown until the plan is applied.
func (p *planReader) isPending(attribute Attribute) bool {
	if p.pending == nil {
		p.pending = map[string][]undecoded{}
		_ = p.eachChange(func(c resourceChange, _ bool) error { // They have been read once already.
			if mask := c.Change.AfterUnknown; bytes.Contains(mask, []byte("true")) {
				p.pending[WithoutKeys(c.Address)] = append(p.pending[WithoutKeys(c.Address)], mask)
			}
			return nil
		})
	}
	return slices.ContainsFunc(p.pending[attribute.Resource], func(mask undecoded) bool {
		return masks(mask.value(), attribute.Name)
	})
}

// masks reports whether a mask covers any of an attribute, or with no name any of the resource.
func masks(mask value, attribute string) bool {
	if attribute != "" {
		mask = mask.fields[attribute]
	}
	return mask.has(func(text string) bool { return text == "true" })
}
