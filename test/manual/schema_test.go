package manual_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// plainNames are the JSON fields that need no description.
var plainNames = strings.Fields(`account region name label index group start end minutes generated_at min max count
	message notes reason summary examples`)

// A schema describes JSON documents in Markdown, from their Go types and those types' comments.
type schema struct {
	t        *testing.T
	packages map[string]comments
	// prefix begins the names of the current document's own types.
	prefix  string
	pending []reflect.Type
	// home names the section that has a type's fields, or the row that has its values.
	home   map[reflect.Type]string
	values []string
}

// A row is the fields that one comment describes.
type row struct {
	fields  []reflect.StructField
	comment string
	// sameAs is the section that describes them instead.
	sameAs string
}

func newSchema(t *testing.T) *schema {
	return &schema{t: t, packages: map[string]comments{}, home: map[reflect.Type]string{}}
}

// document has a section for each object that the roots can hold, but for those of earlier documents.
func (s *schema) document(prefix string, roots ...any) string {
	s.prefix = prefix
	for _, value := range roots {
		s.typeName(reflect.TypeOf(value))
	}
	var text strings.Builder
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		text.WriteString(s.section(s.pending[0]))
	}
	return strings.TrimSpace(text.String())
}

func (s *schema) section(object reflect.Type) string {
	spelling := map[string]string{}
	for _, field := range jsonFields(object) {
		spelling[field.Name] = jsonName(field)
	}
	var plain, table []string
	for _, r := range s.rows(object, object) {
		switch {
		case r.sameAs != "":
			plain = append(plain, codeList(each(r.fields, jsonName))+" (as in "+link(r.sameAs, r.sameAs)+")")
		case r.comment == "":
			plain = append(plain, s.typed(r.fields))
		default:
			table = append(table, fmt.Sprintf("| %s | %s |\n", s.typed(r.fields), r.meaning(spelling)))
		}
	}
	text := fmt.Sprintf("### %s\n\n%s\n\n", s.home[object], reworded(s.comment(object, ""), object.Name(), spelling))
	if plain != nil {
		text += "Has " + strings.Join(plain, ", ") + ".\n\n"
	}
	if table != nil {
		text += "| Field | Meaning |\n|---|---|\n" + strings.Join(table, "") + "\n"
	}
	return text
}

// typed lists fields, with a type after each run of those that share it.
func (s *schema) typed(fields []reflect.StructField) string {
	types := each(fields, func(field reflect.StructField) string { return s.typeName(field.Type) })
	entries := each(fields, jsonName)
	for i := range entries {
		entries[i] = "`" + entries[i] + "`"
		if i == len(types)-1 || types[i] != types[i+1] {
			entries[i] += " (" + types[i] + ")"
		}
	}
	return strings.Join(entries, ", ")
}

func (r row) meaning(spelling map[string]string) string {
	nothing := " null"
	if strings.Contains(r.fields[0].Tag.Get("json"), ",omit") {
		nothing = " absent"
	}
	names := each(r.fields, func(field reflect.StructField) string { return field.Name })
	subject := names[len(names)-1]
	if len(names) > 1 {
		subject = strings.Join(names[:len(names)-1], ", ") + " and " + subject
	}
	return reworded(strings.ReplaceAll(r.comment, " nil", nothing), subject, spelling)
}

// rows are those of a struct that is, or is embedded in, an object. A comment also describes the later
// fields that it names.
func (s *schema) rows(of, object reflect.Type) []row {
	var rows []row
	for field := range of.Fields() {
		comment := s.comment(of, field.Name)
		named := slices.IndexFunc(rows, func(r row) bool { return mentions(r.comment, field.Name) })
		switch last := len(rows) - 1; {
		case jsonName(field) == "-" || !field.IsExported():
		case field.Anonymous && s.home[field.Type] != "":
			rows = append(rows, row{fields: jsonFields(field.Type), sameAs: s.home[field.Type]})
		case field.Anonymous:
			s.home[field.Type] = s.home[object]
			rows = append(rows, s.rows(field.Type, object)...)
		case comment != "":
			rows = append(rows, row{fields: []reflect.StructField{field}, comment: comment})
		case named >= 0:
			rows[named].fields = append(rows[named].fields, field)
		case !s.speaksForItself(field) && !mentions(s.comment(of, ""), field.Name):
			s.t.Errorf("%s.%s needs a comment, which describes %q in docs/report.md", of, field.Name, jsonName(field))
		case last >= 0 && rows[last].comment+rows[last].sameAs == "" && rows[last].fields[0].Type == field.Type:
			rows[last].fields = append(rows[last].fields, field)
		default:
			rows = append(rows, row{fields: []reflect.StructField{field}})
		}
	}
	return rows
}

// speaksForItself holds for a plain name, and for a type that has a description of its own.
func (s *schema) speaksForItself(field reflect.StructField) bool {
	return slices.Contains(plainNames, jsonName(field)) || strings.Contains(s.typeName(field.Type), "](#")
}

// typeName also sees to it that an object or an enumeration is described.
func (s *schema) typeName(of reflect.Type) string {
	switch kind := of.Kind(); {
	case kind == reflect.Pointer:
		return s.typeName(of.Elem())
	case kind == reflect.Slice:
		return "list of " + s.typeName(of.Elem())
	case of == reflect.TypeFor[time.Time]():
		return "time"
	case strings.HasPrefix(of.Name(), "PerDirection["):
		return "read/write " + s.typeName(of.Field(0).Type)
	case kind == reflect.Struct:
		if s.christen(of) {
			s.pending = append(s.pending, of)
		}
		return link(s.home[of], s.home[of])
	case kind == reflect.String && of.PkgPath() != "":
		if s.christen(of) {
			s.values = append(s.values, s.enumeration(of))
		}
		return link(s.home[of], "values")
	case kind == reflect.String:
		return "text"
	case kind == reflect.Bool:
		return "boolean"
	case of.ConvertibleTo(reflect.TypeFor[float64]()):
		return "number"
	}
	s.t.Errorf("the reference has no word for the type %s", of)
	return ""
}

// christen names a type, and reports whether it is new.
func (s *schema) christen(of reflect.Type) bool {
	if s.home[of] != "" {
		return false
	}
	name := s.prefix + strings.TrimPrefix(of.Name(), s.prefix)
	for other, taken := range s.home {
		if taken == name {
			s.t.Errorf("%s and %s would both be called %s", of, other, name)
		}
	}
	if s.comment(of, "") == "" {
		s.t.Errorf("%s needs a comment, which describes it in docs/report.md", of)
	}
	s.home[of] = name
	return true
}

func (s *schema) enumeration(of reflect.Type) string {
	constants, spelling := s.commentsOf(of).constants[of.Name()], map[string]string{}
	if len(constants) == 0 {
		s.t.Errorf("%s has no constants", of)
	}
	for _, c := range constants {
		spelling[c.name] = c.value
	}
	var values []string
	for _, c := range constants {
		values = append(values, strings.TrimSuffix("`"+c.value+"`: "+reworded(c.comment, c.name, spelling), ": "))
	}
	meaning := reworded(s.comment(of, ""), of.Name(), spelling)
	return fmt.Sprintf("| %s | %s | %s |\n", s.home[of], meaning, strings.Join(values, "<br>"))
}

func (s *schema) commentsOf(of reflect.Type) comments {
	if _, parsed := s.packages[of.PkgPath()]; !parsed {
		s.packages[of.PkgPath()] = commentsIn(s.t, of.PkgPath())
	}
	return s.packages[of.PkgPath()]
}

// comment is that of a field or, without one, of the type.
func (s *schema) comment(of reflect.Type, field string) string {
	return s.commentsOf(of).of[strings.TrimSuffix(of.Name()+"."+field, ".")]
}

func jsonFields(of reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(of), func(field reflect.StructField) bool {
		return field.Anonymous || !field.IsExported() || jsonName(field) == "-"
	})
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name == "" {
		return field.Name
	}
	return name
}

func mentions(comment, name string) bool {
	return slices.Contains(goName.FindAllString(comment, -1), name)
}

func link(text, heading string) string {
	return "[" + text + "](#" + strings.ToLower(heading) + ")"
}

func each(fields []reflect.StructField, word func(reflect.StructField) string) []string {
	words := make([]string, len(fields))
	for i, field := range fields {
		words[i] = word(field)
	}
	return words
}
