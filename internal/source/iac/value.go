package iac

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// value is a scalar, a list or an object from either kind of file. The zero value is absent.
type value struct {
	text   string
	scalar bool
	items  []value
	fields map[string]value
	// unknown is also true of a secret. Any text then only serves to match one resource with
	// another, and must not leave the package.
	unknown bool
}

func scalar(text string) value {
	return value{text: text, scalar: true}
}

func (v value) absent() bool {
	return !v.scalar && !v.unknown && v.items == nil && v.fields == nil
}

func (v value) at(i int) value {
	if i < 0 || i >= len(v.items) {
		return value{}
	}
	return v.items[i]
}

// add sets a field of an object, unless it has one of that name.
func (v value) add(key string, item value) bool {
	_, taken := v.fields[key]
	if !taken {
		v.fields[key] = item
	}
	return !taken
}

func (v value) keys() []string {
	return slices.Sorted(maps.Keys(v.fields))
}

// same reports whether two values are surely equal. Absent equals empty, as it does for Terraform.
func same(a, b value) bool {
	unsettled := a.unknown && !a.scalar || b.unknown && !b.scalar
	return !unsettled && a.text == b.text && slices.EqualFunc(a.items, b.items, same) &&
		maps.EqualFunc(a.fields, b.fields, same)
}

// fingerprint is empty for an absent value, and the same for two that are written alike.
func (v value) fingerprint() string {
	if v.absent() {
		return ""
	}
	return spelled(v)
}

// spelled writes values out in full, with their keys in order.
func spelled(values ...value) string {
	var text []byte
	var write func(value)
	write = func(v value) {
		text = append(strconv.AppendBool(append(text, '('), v.unknown), v.text...)
		for _, item := range v.items {
			write(item)
		}
		if v.fields != nil {
			for _, key := range v.keys() {
				text = append(append(text, ' '), key...)
				write(v.fields[key])
			}
		}
		text = append(text, ')')
	}
	write(value{items: values})
	return string(text)
}

// findings are what went wrong in reading one table.
type findings struct {
	unknown []string
	err     error
}

// field is a value at a place in the code. Reading it records an unknown or malformed value,
// so a value that is never read is never reported.
type field struct {
	value
	path  string
	found *findings
}

func (f field) noteUnknown() {
	f.found.unknown = append(f.found.unknown, f.path)
}

func (f field) reject(want string) {
	f.found.err = cmp.Or(f.found.err, fmt.Errorf("%q must be %s", f.path, want))
}

// get descends through objects. Terraform writes a nested block as a list of one.
func (f field) get(keys ...string) field {
	for _, key := range keys {
		if len(f.items) == 1 && !f.unknown {
			f.value = f.items[0]
		}
		if f.unknown && f.fields == nil {
			return f
		}
		if f.scalar || len(f.items) > 0 {
			f.reject("an object")
		}
		f.value, f.path = f.fields[key], f.path+"."+key
	}
	return f
}

func (f field) or(fallback field) field {
	if f.absent() {
		return fallback
	}
	return f
}

func (f field) list() []field {
	switch {
	case f.unknown:
		f.noteUnknown()
	case f.scalar || f.fields != nil:
		f.reject("a list")
	case len(f.items) > maxItems:
		f.reject(fmt.Sprintf("a list of up to %d items", maxItems))
		return nil
	}
	fields := make([]field, len(f.items))
	for i, item := range f.items {
		fields[i] = field{item, fmt.Sprintf("%s[%d]", f.path, i), f.found}
	}
	return fields
}

// string is empty for an absent or unknown value.
func (f field) string() string {
	if f.unknown {
		f.noteUnknown()
		return ""
	}
	if !f.scalar && !f.absent() {
		f.reject("a single value")
	}
	return f.text
}

// number is nil for an absent or unknown value.
func (f field) number() *float64 {
	text := strings.TrimSpace(f.string())
	if text == "" {
		return nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.Abs(number) > math.MaxInt32 {
		f.reject(fmt.Sprintf("a number up to %d", math.MaxInt32))
		return nil
	}
	return &number
}

func (f field) whole() *int {
	number := f.number()
	if number == nil {
		return nil
	}
	if *number != math.Trunc(*number) {
		f.reject("a whole number")
	}
	return new(int(*number))
}

func (f field) flag() bool {
	// CloudFormation reads YAML 1.1, where yes and on are true.
	switch strings.ToLower(f.string()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
	default:
		f.reject("true or false")
	}
	return false
}

func (f field) time() time.Time {
	text := strings.Replace(f.string(), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC()
		}
	}
	if text != "" {
		f.reject("a time such as 2030-01-31T08:00:00Z")
	}
	return time.Time{}
}

// choose translates one of AWS's constants. It gives fallback for an absent value, and
// nothing for an unknown one.
func choose[T ~string](f field, choices map[string]T, fallback T) T {
	text := f.string()
	if text == "" && !f.unknown {
		return fallback
	}
	if text != "" && choices[text] == "" {
		f.reject(strings.Join(slices.Sorted(maps.Keys(choices)), " or "))
	}
	return choices[text]
}
