package manual_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

// comments are those of one package. Each is cut to its first paragraph: the rest is for developers.
type comments struct {
	// of is keyed by a type's name, or by Type.Field.
	of map[string]string
	// constants are keyed by their type's name.
	constants map[string][]constant
}

type constant struct{ name, value, comment string }

func commentsIn(t *testing.T, importPath string) comments {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, strings.TrimPrefix(importPath, "tablefit"), "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	c := comments{map[string]string{}, map[string][]constant{}}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if declaration, ok := declaration.(*ast.GenDecl); ok {
				c.add(declaration)
			}
		}
	}
	return c
}

func (c comments) add(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			c.of[spec.Name.Name] = firstParagraph(declaration.Doc)
			if object, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range object.Fields.List {
					if len(field.Names) > 0 {
						c.of[spec.Name.Name+"."+field.Names[0].Name] = firstParagraph(field.Doc)
					}
				}
			}
		case *ast.ValueSpec:
			of, named := spec.Type.(*ast.Ident)
			if !named || declaration.Tok != token.CONST {
				continue
			}
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				value, _ := strconv.Unquote(literal.Value) // It has been parsed.
				c.constants[of.Name] = append(c.constants[of.Name], constant{spec.Names[0].Name, value, firstParagraph(spec.Doc)})
			}
		}
	}
}

func firstParagraph(comment *ast.CommentGroup) string {
	first, _, _ := strings.Cut(comment.Text(), "\n\n")
	return strings.Join(strings.Fields(first), " ")
}

var goName = regexp.MustCompile(`\b[A-Z]\w*`)

// reworded drops an opening "Subject is", which the heading or the row says, and writes Go's names as JSON has them.
func reworded(comment, subject string, spelling map[string]string) string {
	for _, verb := range []string{" is ", " are ", " means that ", " mean that ", " come ", " "} {
		if rest, found := strings.CutPrefix(comment, subject+verb); found {
			comment = rest
			break
		}
	}
	comment = goName.ReplaceAllStringFunc(comment, func(name string) string {
		if spelt, known := spelling[name]; known {
			return "`" + spelt + "`"
		}
		return name
	})
	if comment == "" {
		return ""
	}
	return escape(string(unicode.ToUpper(rune(comment[0]))) + comment[1:])
}
