package iac

import (
	"regexp"
	"slices"
	"strings"
)

const loop = "Fn::ForEach::"

var notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]`)

// has reports whether a key or a text anywhere in a value passes a test.
func (v value) has(test func(text string) bool) bool {
	for key, item := range v.fields {
		if test(key) || item.has(test) {
			return true
		}
	}
	return v.scalar && test(v.text) || slices.ContainsFunc(v.items, func(item value) bool { return item.has(test) })
}

// rebuild copies a value, with each of its children changed. A field whose new key is empty is left out.
func (v value) rebuild(change func(key string, child value) (string, value)) value {
	rebuilt := v
	if v.items != nil {
		rebuilt.items = make([]value, len(v.items))
		for i, item := range v.items {
			_, rebuilt.items[i] = change("", item)
		}
	}
	if v.fields != nil {
		rebuilt.fields = map[string]value{}
		for key, item := range v.fields {
			if key, item = change(key, item); key != "" {
				rebuilt.fields[key] = item
			}
		}
	}
	return rebuilt
}

// expandLoops writes out each Fn::ForEach whose list is known. Any other stays, and is then an unknown function.
func (e *evaluator) expandLoops(v value) value {
	if e.budget < 0 || !v.has(func(text string) bool { return strings.HasPrefix(text, loop) }) {
		return v
	}
	expanded := v.rebuild(func(key string, child value) (string, value) {
		if strings.HasPrefix(key, loop) {
			return key, child
		}
		return key, e.expandLoops(child)
	})
	for _, key := range expanded.keys() {
		if !strings.HasPrefix(key, loop) {
			continue
		}
		name, list, body := v.fields[key].at(0), e.evaluate(v.fields[key].at(1)), v.fields[key].at(2)
		if list.items == nil || !known(list.items...) || !known(name) {
			continue
		}
		delete(expanded.fields, key)
		for _, item := range list.items {
			for made, child := range e.expandLoops(e.bind(body, name.text, item.text)).fields {
				expanded.add(made, child)
			}
		}
	}
	return expanded
}

// bind puts one item of a loop in the place of its name.
func (e *evaluator) bind(body value, name, item string) value {
	names := strings.NewReplacer("${"+name+"}", item, "&{"+name+"}", notAlphanumeric.ReplaceAllString(item, ""))
	replace := func(text string) string {
		if e.budget -= 1 + strings.Count(text, "{"+name+"}")*len(item)/100 + len(text)/100; e.budget < 0 {
			return text
		}
		return names.Replace(text)
	}
	var visit func(key string, v value) (string, value)
	visit = func(key string, v value) (string, value) {
		if e.budget < 0 || len(v.fields) == 1 && v.fields["Ref"].text == name {
			return replace(key), scalar(item)
		}
		v.text = replace(v.text)
		return replace(key), v.rebuild(visit)
	}
	_, bound := visit("", body)
	return bound
}
