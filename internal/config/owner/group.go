package owner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/internal/report"
)

// ParseGroupBy reads what to group tables by: account, region or the key of a tag.
func ParseGroupBy(text string) (string, error) {
	if strings.ContainsAny(text, "=,*?") {
		return "", fmt.Errorf("%q is not the key of one tag, such as team, nor account or region", text)
	}
	if by := folded(text); by == report.ByAccount || by == report.ByRegion {
		return by, nil
	}
	return strings.TrimSpace(text), nil
}

// GroupOf names a table's group, or gives "" if tables are not grouped. As in a filter, the case of a
// tag's key does not matter.
func GroupOf(observation analyzer.Observation, by string) string {
	table := observation.Table
	switch by {
	case "":
		return ""
	case report.ByAccount:
		return cmp.Or(table.Account, report.UnknownGroup)
	case report.ByRegion:
		return cmp.Or(table.Region, report.UnknownGroup)
	}
	for _, key := range append([]string{by}, slices.Sorted(maps.Keys(table.Tags))...) {
		if value := strings.TrimSpace(table.Tags[key]); value != "" && folded(key) == folded(by) {
			return value
		}
	}
	if table.TagsUnknown || observation.Failure != "" && len(table.Tags) == 0 {
		return report.UnknownGroup
	}
	return report.Untagged
}

// TakesGroup reports whether a table passes the rules on tags, whatever tags it has besides its group's.
func (f Filter) TakesGroup(by, group string) bool {
	isTag := by != "" && by != report.ByAccount && by != report.ByRegion && group != report.UnknownGroup
	for _, rule := range f.ExcludeTags {
		if key, _, _ := strings.Cut(rule, "="); !isTag || folded(key) != folded(by) {
			return false
		}
	}
	if !isTag || group == report.Untagged {
		return f.SkipByTags(nil) == ""
	}
	return f.SkipByTags(map[string]string{by: group}) == ""
}
