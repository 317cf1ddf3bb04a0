package owner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"tablefit/advice"
	"tablefit/recommender"
)

// SnoozeOf is the snooze that a table's tags hold at now, or nil.
func SnoozeOf(tags map[string]string, now time.Time) (*advice.Snooze, error) {
	values, err := readTags(recommender.Request{}, tags,
		func(name string) bool { return name == snoozeTag || name == snoozeReasonTag })
	if err != nil || !values.snooze.Until.After(now) {
		return nil, err
	}
	reason := cmp.Or(values.snoozeReason, values.snooze.Reason)
	return &advice.Snooze{Until: values.snooze.Until, Reason: reason}, nil
}

// AcceptedOf lists the risks that a table's tags accept at now.
func AcceptedOf(tags map[string]string, now time.Time) ([]advice.Acceptance, error) {
	values, err := readTags(recommender.Request{}, tags, func(name string) bool { return name == acceptTag })
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(values.accepted, func(a advice.Acceptance) bool { return !a.Until.After(now) }), nil
}

// Steering keeps only the tags that change advice, and none of their free text.
func Steering(tags map[string]string) map[string]string {
	tags = maps.Clone(tags)
	for key, value := range tags {
		if name, ours := tagName(key); !ours || name == snoozeReasonTag {
			delete(tags, key)
		} else if _, err := parseAccepted(value); name == acceptTag && err != nil {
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

// parseAccepted reads "hot-key until 2027-03-01". Several kinds may share a date, and several dates may follow each other.
func parseAccepted(value string) (accepted []advice.Acceptance, err error) {
	words := strings.Fields(strings.NewReplacer(",", " ", "_", "-", "hot key", "hot-key").Replace(folded(value)))
	var kinds []advice.Kind
	for i := 0; i < len(words); i++ {
		if kind := advice.Kind(words[i]); slices.Contains(advice.RiskKinds, kind) {
			kinds = append(kinds, kind)
			continue
		}
		if words[i] != "until" || len(kinds) == 0 || i+1 == len(words) {
			kinds = append(kinds, "")
			break
		}
		i++
		until, err := ParseDate(words[i])
		if err != nil {
			return nil, err
		}
		for _, kind := range kinds {
			accepted = append(accepted, advice.Acceptance{Kind: kind, Until: until})
		}
		kinds = nil
	}
	if len(kinds) > 0 {
		return nil, fmt.Errorf("%q is not a kind of risk and a date, as in hot-key until 2027-03-01; the kinds are %s",
			value, strings.Trim(fmt.Sprint(advice.RiskKinds), "[]"))
	}
	return accepted, nil
}
