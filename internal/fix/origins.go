package fix

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tablefit/internal/source/iac"
)

const (
	// anyKey stands for each element of a collection.
	anyKey = "*"
	// A shorter path takes in more of a value, so cutting one loses nothing. It ends a local that needs itself.
	longestPath = 8
)

// gathering functions give the items of their arguments as they are.
var gathering = []string{"concat", "flatten", "merge", "tolist", "tomap", "values"}

// fileName is the end of a path, after any reference to a folder.
var fileName = regexp.MustCompile(`[\w./-]+\.\w+`)

// impure functions have no value until a plan is applied.
var impure = regexp.MustCompile(`\b(bcrypt|timestamp|uuid)\(`)

// site is where an expression stands.
type site struct {
	block
	module *module
	// calls are the names of the modules that lead here, and caller the last one's block.
	calls  []string
	caller *site
	// elements are the names that a for_each or a for expression gives to the items of a collection.
	elements map[string]element
}

type element struct {
	at         site
	collection hclsyntax.Expression
	// paired marks the kind that has a key and a value.
	paired bool
}

func (s site) naming(name string, e element) site {
	s.elements = maps.Collect(maps.All(s.elements))
	s.elements[name] = e
	return s
}

// in moves to a block of the same module.
func (s site) in(b block) site {
	s.block, s.elements = b, nil
	if each := b.Body.Attributes["for_each"]; each != nil {
		return s.naming("each", element{s, each.Expr, true})
	}
	return s
}

// search follows expressions back to the resources that they take values from. Where it cannot tell which part of a
// value is meant it takes the whole, so it may find too much but never too little.
type search struct {
	*planCode
	iac.Origins
	visited map[string]bool
	// named are the paths of files that the code may mean.
	named []string
	// lost means that some of the code is not there.
	lost bool
}

func (c *planCode) origins(address, part []string) *iac.Origins {
	s, at := search{planCode: c, visited: map[string]bool{}, lost: c.root.doubt != ""}, site{module: c.root}
	for ; len(address) > 2; address = address[2:] {
		at = s.enter(at, address[1])
	}
	found := at.module.blocks("resource", address...)
	if len(found) == 1 {
		s.within(at.in(found[0]), found[0].Body, part)
	}
	if len(found) != 1 || s.lost {
		return nil
	}
	origins, named := s.Origins, s.named
	origins.Files = sync.OnceValue(func() string { return textOfFiles(named) })
	return &origins
}

// enter gives an empty module if the one that is called is not there.
func (s *search) enter(at site, name string) site {
	inner := site{module: &module{}, calls: append(slices.Clip(at.calls), name)}
	for _, call := range at.module.blocks("module", name) {
		if local := s.source(at.module, call); local != nil {
			inner.module = local
		} else if folder := s.installed[strings.Join(inner.calls, ".")]; folder != "" {
			inner.module = s.module(folder)
		}
		inner.caller = new(at.in(call))
	}
	if len(inner.module.files) == 0 || inner.module.doubt != "" || len(inner.calls) > deepestCall {
		s.lost, inner.module = true, &module{}
	}
	return inner
}

// within finds a part in a body. Of a dynamic block that is the for_each, and of any other all that it holds.
func (s *search) within(at site, body *hclsyntax.Body, part []string) {
	for name, attribute := range body.Attributes {
		if len(part) == 0 || name == part[0] {
			s.follow(at, attribute.Expr)
		}
	}
	for _, nested := range body.Blocks {
		each := nested.Body.Attributes["for_each"]
		switch {
		case len(part) == 0 || nested.Type == part[0]:
			s.within(at, nested.Body, tail(part))
		case nested.Type != "dynamic" || !slices.Equal(nested.Labels, part[:1]) || each == nil:
		case len(part) == 1:
			s.follow(at, each.Expr)
		default:
			name := part[0]
			if iterator := nested.Body.Attributes["iterator"]; iterator != nil {
				name = hcl.ExprAsKeyword(iterator.Expr)
			}
			s.within(at.naming(name, element{at, each.Expr, true}), nested.Body,
				slices.Concat([]string{"content"}, part[1:]))
		}
	}
}

// follow takes the path to the part of the expression's value that is used.
func (s *search) follow(at site, expression hclsyntax.Expression, path ...string) {
	path = path[:min(len(path), longestPath)]
	id := fmt.Sprintf("%p %q %q", expression, at.calls, path)
	if expression == nil || s.visited[id] {
		return
	}
	s.visited[id] = true
	rest := tail(path)
	switch e := expression.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		s.refer(at, slices.Concat(pathOf(e.Traversal), path))
	case *hclsyntax.RelativeTraversalExpr:
		s.follow(at, e.Source, slices.Concat(pathOf(e.Traversal), path)...)
	case *hclsyntax.ParenthesesExpr:
		s.follow(at, e.Expression, path...)
	case *hclsyntax.SplatExpr:
		if each, plain := e.Each.(*hclsyntax.RelativeTraversalExpr); plain && each.Source == e.Item {
			s.follow(at, e.Source, slices.Concat([]string{anyKey}, pathOf(each.Traversal), withinList(path))...)
		} else {
			s.follow(at, e.Source)
			s.follow(at, e.Each)
		}
	case *hclsyntax.IndexExpr:
		s.follow(at, e.Key)
		s.follow(at, e.Collection, slices.Concat([]string{keyOf(e.Key)}, path)...)
	case *hclsyntax.ConditionalExpr:
		s.follow(at, e.Condition)
		s.follow(at, e.TrueResult, path...)
		s.follow(at, e.FalseResult, path...)
	case *hclsyntax.TupleConsExpr:
		for _, item := range e.Exprs {
			s.follow(at, item, withinList(path)...)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			s.follow(at, item.KeyExpr)
			if key := keyOf(item.KeyExpr); len(path) == 0 || path[0] == anyKey || key == anyKey || key == path[0] {
				s.follow(at, item.ValueExpr, rest...)
			}
		}
	case *hclsyntax.ForExpr:
		// This finds what the collection itself waits for, and takes in none of its items' attributes.
		s.follow(at, e.CollExpr, anyKey, "\x00")
		inner := at.naming(e.ValVar, element{at: at, collection: e.CollExpr})
		s.follow(inner, e.KeyExpr)
		s.follow(inner, e.CondExpr)
		if e.KeyExpr == nil {
			rest = withinList(path)
		} else if e.Group {
			rest = withinList(rest)
		}
		s.follow(inner, e.ValExpr, rest...)
	case *hclsyntax.FunctionCallExpr:
		s.Impure = s.Impure || impure.MatchString(e.Name+"(")
		for i, argument := range e.Args {
			switch {
			case e.Name == "lookup" && i == 0 && len(e.Args) > 1:
				s.follow(at, argument, slices.Concat([]string{keyOf(e.Args[1])}, path)...)
			case slices.Contains(gathering, e.Name) && !e.ExpandFinal:
				s.follow(at, argument, path...)
			default:
				s.follow(at, argument)
			}
		}
	default:
		text := spanOf(at.file, e.Range()).text()
		s.Text, s.Impure = s.Text+text+"\n", s.Impure || impure.MatchString(text)
		s.noteFiles(at, text)
		for _, traversal := range e.Variables() {
			s.refer(at, pathOf(traversal))
		}
	}
}

// withinList lets a key through to the items, since lists within lists may have been flattened.
func withinList(path []string) []string {
	if len(path) > 0 && strings.Trim(path[0], anyKey+"0123456789") == "" {
		return path[1:]
	}
	return path
}

// noteFiles takes the names in a text, which may be of files in its module's folder or the root's.
func (s *search) noteFiles(at site, text string) {
	for _, name := range fileName.FindAllString(text, -1) {
		s.named = append(s.named, filepath.Join(at.module.folder, name), filepath.Join(s.root.folder, name))
	}
}

func textOfFiles(paths []string) string {
	var all strings.Builder
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes {
			content, _ := os.ReadFile(path) // One that cannot be read counts as one that is not there.
			all.Write(content)
		}
	}
	return all.String()
}

func tail(path []string) []string { return path[min(1, len(path)):] }

// keyOf is anyKey for all but a literal.
func keyOf(expression hclsyntax.Expression) string {
	key, _ := expression.Value(nil)
	return cmp.Or(stringOf(key), anyKey)
}

func (s *search) refer(at site, path []string) {
	if e, named := at.elements[path[0]]; named {
		if path = path[1:]; e.paired {
			// A key is known whenever there is an item at all.
			if len(path) > 0 && path[0] == "key" {
				return
			}
			path = tail(path)
		}
		s.follow(e.at, e.collection, slices.Concat([]string{anyKey}, path)...)
		return
	}
	attribute := func(at site, name string, path []string) {
		if found := at.Body.Attributes[name]; found != nil {
			s.follow(at, found.Expr, path...)
		}
	}
	switch {
	case len(path) < 2:
	case path[0] == "local":
		for _, b := range at.module.blocks("locals") {
			attribute(at.in(b), path[1], path[2:])
		}
	case path[0] == "var" && at.caller == nil:
		s.Variables = append(s.Variables, path[1])
	case path[0] == "var" && at.caller.Body.Attributes[path[1]] != nil:
		attribute(*at.caller, path[1], path[2:])
	case path[0] == "var":
		for _, b := range at.module.blocks("variable", path[1]) {
			attribute(at.in(b), "default", path[2:])
		}
	case path[0] == "self":
		attribute(at, path[1], path[2:])
	case path[0] == "module":
		inner := s.enter(at, path[1])
		if path = path[2:]; inner.caller != nil && len(path) > 0 && isRepeated(inner.caller.block) {
			path = path[1:]
		}
		for _, b := range inner.module.blocks("output") {
			if len(path) == 0 || path[0] == anyKey || slices.Equal(b.Labels, path[:1]) {
				attribute(inner.in(b), "value", tail(path))
			}
		}
	default:
		s.noteResource(at, path)
	}
}

func isRepeated(b block) bool {
	return b.Body.Attributes["count"] != nil || b.Body.Attributes["for_each"] != nil
}

func (s *search) noteResource(at site, path []string) {
	kind, labels := "resource", path
	if path[0] == "data" {
		kind, labels = "data", path[1:]
	}
	for _, b := range at.module.blocks(kind, labels[:min(2, len(labels))]...) {
		used, rest := iac.Attribute{Resource: strings.Join(b.Labels, ".")}, labels[min(2, len(labels)):]
		if kind == "data" {
			used.Resource = "data." + used.Resource
		}
		for _, call := range slices.Backward(at.calls) {
			used.Resource = "module." + call + "." + used.Resource
		}
		if isRepeated(b) {
			rest = tail(rest)
		}
		if len(rest) > 0 && rest[0] != anyKey {
			used.Name = rest[0]
		}
		s.Attributes = append(s.Attributes, used)
	}
}
