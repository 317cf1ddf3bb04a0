package iac

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// step is one name of an address, with its count or for_each key.
type step struct {
	name, key string
}

var instanceKeys = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

// WithoutKeys takes out of an address what a count or a for_each adds.
func WithoutKeys(address string) string {
	return instanceKeys.ReplaceAllString(address, "")
}

// parseSteps returns nothing for text that is no address.
func parseSteps(address string) []step {
	traversal, problems := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	var steps []step
	for _, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step{name: part.Name})
		case hcl.TraverseAttr:
			steps = append(steps, step{name: part.Name})
		case hcl.TraverseIndex:
			if part.Key.Type() == cty.String {
				steps[len(steps)-1].key = part.Key.AsString()
			} else if part.Key.Type() == cty.Number {
				steps[len(steps)-1].key = part.Key.AsBigFloat().String()
			}
		}
	}
	return steps
}

// moduleSteps turns module.a["x"].module.b into the calls a["x"] and b.
func moduleSteps(address string) []step {
	var calls []step
	for pair := range slices.Chunk(parseSteps(address), 2) {
		calls = append(calls, pair[len(pair)-1])
	}
	return calls
}

func blockID(scope []step, kind, name string) string {
	return fmt.Sprintf("%q %s.%s", scope, kind, name)
}

func (p *planReader) register(r *instance) {
	if r.after.absent() {
		return
	}
	id := blockID(r.scope, r.Type, r.Name)
	p.byBlock[id] = append(p.byBlock[id], r)
	for depth, call := range r.scope {
		if id := blockID(r.scope[:depth], "module", call.name); !slices.Contains(p.moduleKeys[id], call.key) {
			p.moduleKeys[id] = append(p.moduleKeys[id], call.key)
		}
	}
}

func data(expression *tfjson.Expression) tfjson.ExpressionData {
	if expression == nil || expression.ExpressionData == nil {
		return tfjson.ExpressionData{}
	}
	return *expression.ExpressionData
}

// referent is the new resource that an unknown attribute comes from. It is nil unless the
// references lead to just one table. A plan does not show local values, so they lead nowhere.
func (p *planReader) referent(r *instance, attribute string) *instance {
	search := referenceSearch{planReader: p, visited: map[string]bool{}}
	search.follow(data(r.config.Expressions[attribute]).References,
		site{r.scope, r.key, data(r.config.ForEachExpression).References}, false)
	var referred *instance
	for _, found := range search.found {
		if referred != nil && (found.table != referred.table ||
			found.index != "" && referred.index != "" && found.index != referred.index) {
			return nil
		}
		if referred == nil || found.index != "" {
			referred = found
		}
	}
	if referred == nil || !slices.ContainsFunc(search.found, (*instance).creates) {
		return nil
	}
	return referred
}

// site is the instance of a block in which an expression stands.
type site struct {
	scope   []step
	key     string
	forEach []string
}

type referenceSearch struct {
	*planReader
	visited map[string]bool
	found   []*instance
}

// follow collects the instances that an expression's references name. Keyed means that it picks
// among them by the key of its own block.
func (s *referenceSearch) follow(references []string, at site, keyed bool) {
	id := fmt.Sprintf("%q %q %q", references, at.scope, at.key)
	if s.visited[id] {
		return
	}
	s.visited[id] = true
	keyed = keyed || slices.Contains(references, "count.index") || slices.Contains(references, "each.key")
	for i, reference := range references {
		// Each reference is followed by its shorter forms, which say less.
		shorter := i > 0 && (strings.HasPrefix(references[i-1], reference+".") ||
			strings.HasPrefix(references[i-1], reference+"["))
		steps := parseSteps(reference)
		if shorter || len(steps) < 2 {
			continue
		}
		kind, block := steps[0].name, steps[1]
		picks := func(key string) bool {
			if block.key != "" {
				return key == block.key
			}
			return key == "" || !keyed || key == at.key
		}
		switch kind {
		case "each":
			if block.name == "value" {
				s.follow(at.forEach, at, true)
			}
		case "var":
			if last := len(at.scope) - 1; last >= 0 {
				call := s.call(at.scope)
				caller := site{at.scope[:last], at.scope[last].key, call.ForEach.References}
				s.follow(call.Expressions[block.name].References, caller, false)
			}
		case "module":
			for _, key := range s.moduleKeys[blockID(at.scope, kind, block.name)] {
				inner := append(slices.Clone(at.scope), step{block.name, key})
				for name, output := range s.module(inner).Outputs {
					if picks(key) && (len(steps) == 2 || steps[2].name == name) {
						s.follow(output.Expression.References, site{scope: inner}, false)
					}
				}
			}
		default:
			for _, candidate := range s.byBlock[blockID(at.scope, kind, block.name)] {
				if candidate.table != nil && picks(candidate.key) {
					s.found = append(s.found, candidate)
				}
			}
		}
	}
}
