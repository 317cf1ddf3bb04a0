package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
)

// mergeResources edits a table's own resource and the scaling resources that the code attaches to it.
// It returns those that are still to be added, and those that it removed.
func (e *editor) mergeResources(
	edit changes.Edit, own *place, attached map[changes.Role]*place,
) (added []changes.Resource, removed []*place) {
	if edit.Lacks != "" {
		e.refuse("%s cannot hold %s", edit.Want[0].Type, edit.Lacks)
		return nil, nil
	}
	e.notes = append(e.notes, edit.Notes...)
	e.mergeResource(own, edit.Was[0], edit.Want[0])
	was, want := edit.Was[1:], edit.Want[1:]
	if !e.switches && slices.EqualFunc(was, want, func(a, b changes.Resource) bool {
		return a.Role == b.Role && same(a.Body, b.Body)
	}) {
		return nil, nil
	}
	var undeclared bool
	for _, resource := range want {
		if before, existed := withRole(was, resource.Role); attached[resource.Role] != nil {
			e.mergeResource(attached[resource.Role], before, resource)
		} else if added = append(added, resource); existed {
			undeclared = true
		}
	}
	byPosition := func(a, b changes.Role) int { return cmp.Compare(attached[a].start, attached[b].start) }
	for _, role := range slices.SortedFunc(maps.Keys(attached), byPosition) {
		p := attached[role]
		_, existed := withRole(was, role)
		_, stays := withRole(want, role)
		_, targetStays := withRole(want, changes.Role{Type: changes.TerraformTarget, Part: role.Part,
			Direction: role.Direction})
		// A scan leaves out the actions that will not run again.
		if over := strings.HasPrefix(p.get("schedule").string(), "at(") && !existed && targetStays; !stays && !over {
			e.remove(p)
			removed = append(removed, p)
		}
	}
	missing := slices.ContainsFunc(was, func(resource changes.Resource) bool { return attached[resource.Role] == nil })
	// Whatever else declares that auto scaling would undo the change. On-demand, it does nothing.
	if undeclared || missing && !e.switches && (!e.idle() || len(added) > 0) {
		e.refuse("some of its auto scaling is not declared beside it")
	}
	return added, removed
}

func (e *editor) mergeResource(p *place, was, want changes.Resource) {
	e.merge(p, was.Body, want.Body)
	if p.syntax == hclBlock && !isModule(want.Type) {
		e.mergeIgnored(p, was, want)
	}
}

func withRole(resources []changes.Resource, role changes.Role) (changes.Resource, bool) {
	at := slices.IndexFunc(resources, func(resource changes.Resource) bool { return resource.Role == role })
	if at < 0 {
		return changes.Resource{}, false
	}
	return resources[at], true
}

func schedules(table advice.Recommendation) bool {
	return hasCapacity(table.Recommended, func(c analyzer.Capacity) bool { return len(c.Schedule) > 0 }) ||
		hasCapacity(table.Current, func(c analyzer.Capacity) bool { return len(c.Schedule) > 0 })
}

func hasCapacity(settings analyzer.Settings, such func(analyzer.Capacity) bool) bool {
	return slices.ContainsFunc(settings.Parts(), func(part analyzer.Part) bool {
		return such(settings.Of(part).Read) || such(settings.Of(part).Write)
	})
}
