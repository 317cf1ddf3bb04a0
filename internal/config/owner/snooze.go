package owner

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode"

	"tablefit/advice"
	"tablefit/recommender"
)

// SnoozeOf is the snooze that a table's tags hold at now, or nil.
func SnoozeOf(tags map[string]string, now time.Time) (*advice.Snooze, error) {
	tags = maps.Clone(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool { return !isSnoozeTag(key) })
	values, err := readTags(recommender.Request{}, tags)
	if err != nil || !values.snooze.Until.After(now) {
		return nil, err
	}
	reason := cmp.Or(values.snoozeReason, values.snooze.Reason)
	return &advice.Snooze{Until: values.snooze.Until, Reason: reason}, nil
}

func isSnoozeTag(key string) bool {
	name, _ := tagName(key)
	return name == snoozeTag || name == snoozeReasonTag
}

// Steering keeps only the tags that change advice, and none of their free text.
func Steering(tags map[string]string) map[string]string {
	tags = maps.Clone(tags)
	for key, value := range tags {
		if name, ours := tagName(key); !ours || name == snoozeReasonTag {
			delete(tags, key)
		} else if name == snoozeTag {
			snooze, err := parseSnooze(value)
			if tags[key] = snooze.Until.Format(time.RFC3339); err != nil {
				delete(tags, key)
			}
		}
	}
	return tags
}

// longestDate is the length of "30 September 2027 09:00:00 +05:30", with a little to spare.
const longestDate = 40

// parseSnooze reads a date and whatever follows it as the reason. AWS allows no comma or bracket in
// a tag, so a space or any of the signs that it does allow may part them.
func parseSnooze(value string) (advice.Snooze, error) {
	const signs = " +-=._:/@,;"
	text := strings.TrimFunc(value, unicode.IsSpace)
	for end := min(len(text), longestDate); end > 0; end-- {
		if end < len(text) && !strings.ContainsRune(signs, rune(text[end])) {
			continue
		}
		if until, err := ParseDate(text[:end]); err == nil {
			return advice.Snooze{Until: until, Reason: strings.TrimLeft(text[end:], signs)}, nil
		}
	}
	return advice.Snooze{},
		fmt.Errorf("%q does not begin with a date, as in 2027-03-01 or 2027-03-01 moving to a new schema", value)
}
