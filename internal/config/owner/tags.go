// Package owner holds what table owners control: which tables are scanned, and the tags
// that opt a table out, pin its mode, set its posture, headroom or time zone, announce a peak, leave traffic out,
// accept a risk or snooze advice.
package owner

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

const (
	prefix          = "tablefit:"
	skipTag         = "skip"
	snoozeTag       = "snooze-until"
	snoozeReasonTag = "snooze-reason"
	acceptTag       = "accept-risk"
)

// tagValues are what one table's tags ask for.
type tagValues struct {
	request recommender.Request
	peak    recommender.Peak
	skip    bool
	// snoozeReason is the reason that has a tag to itself.
	snoozeReason string
	snooze       advice.Snooze
	accepted     []advice.Acceptance
}

// Tag is one that a table's owner may set.
type Tag struct {
	Example, Meaning string
	read             func(v *tagValues, value string) error
}

// knownTags go by their name after the prefix.
var knownTags = map[string]Tag{
	skipTag: {
		"true", "leaves the table out, even if empty; false does not",
		parsed(parseSkip, func(v *tagValues) *bool { return &v.skip }),
	},
	"mode": {
		"on-demand", "pins on-demand or provisioned: no other mode is advised",
		parsed(parseMode, func(v *tagValues) *analyzer.Mode { return &v.request.PinnedMode }),
	},
	"posture": {
		"cautious", "replaces the posture setting",
		parsed(ParsePosture, func(v *tagValues) *advice.Posture { return &v.request.Posture }),
	},
	"headroom-percent": {
		"50", "replaces that setting, with a whole number; tablefit:headroom is the same tag",
		parsed(parseHeadroom, func(v *tagValues) *float64 { return &v.request.Thresholds.HeadroomPercent }),
	},
	"timezone": {
		"Europe/Berlin", "replaces that setting, for the table's schedules",
		parsed(ParseZone, func(v *tagValues) **time.Location { return &v.request.Zone }),
	},
	"failover": {
		"false", "no replica has to be ready to take over another's reads",
		func(v *tagValues, value string) error {
			failover, err := ParseSwitch(value)
			v.request.NoFailover = !failover
			return err
		},
	},
	snoozeTag: {
		"2027-03-01", "puts saving advice off until that date, which a reason may follow",
		parsed(parseSnooze, func(v *tagValues) *advice.Snooze { return &v.snooze }),
	},
	snoozeReasonTag: {
		"migrating", "gives the reason in a tag of its own",
		func(v *tagValues, value string) error {
			v.snoozeReason = strings.TrimSpace(value)
			return nil
		},
	},
	"ignore-traffic": {
		"2026-11-20/2026-11-22 2026-12-01", "leaves days out of the history; both ends count, in the table's time zone",
		parsed(parseDays, func(v *tagValues) *analyzer.Spans { return &v.request.Ignored }),
	},
	acceptTag: {
		"hot-key until 2027-03-01", "that kind of risk stays listed, but neither leads the digest nor meets --fail-on",
		parsed(parseAccepted, func(v *tagValues) *[]advice.Acceptance { return &v.accepted }),
	},
	"peak-read": {
		"50k", "announces a peak of reads, in units per second",
		parsed(ParseRate, func(v *tagValues) *float64 { return &v.peak.Rate.Read }),
	},
	"peak-write": {
		"8000", "announces a peak of writes",
		parsed(ParseRate, func(v *tagValues) *float64 { return &v.peak.Rate.Write }),
	},
	"peak-multiple": {
		"2.5x", "announces a peak as a multiple of today's",
		parsed(ParseMultiple, func(v *tagValues) *float64 { return &v.peak.Multiple }),
	},
	"peak-date": {
		"2027-11-26 09:00", "dates that peak",
		func(v *tagValues, value string) (err error) {
			v.peak.At, v.peak.Local, err = ParseLocalDate(value)
			return err
		},
	},
}

// parsed makes a read function from a parser and a field.
func parsed[T any](parse func(string) (T, error), field func(*tagValues) *T) func(*tagValues, string) error {
	return func(v *tagValues, value string) (err error) {
		*field(v), err = parse(value)
		return err
	}
}

// Tags has every tag by its key.
func Tags() map[string]Tag {
	tags := map[string]Tag{}
	for name, tag := range knownTags {
		tags[prefix+name] = tag
	}
	return tags
}

// Apply lays a table's tags over the run's request. A tag under "tablefit:" that it cannot
// read is an error, whether the key or the value is at fault. A snooze and accepted risks are left to
// SnoozeOf and AcceptedOf: they do not shape the advice, so a mistake in one must not hide a risk.
func Apply(request recommender.Request, tags map[string]string) (recommender.Request, error) {
	values, err := readTags(request, tags, shapesAdvice)
	if err != nil {
		return request, err
	}
	return values.request, nil
}

// shapesAdvice is false of the tags that only quiet it.
func shapesAdvice(name string) bool {
	return name != snoozeTag && name != snoozeReasonTag && name != acceptTag
}

// readTags reads those of our tags whose names are wanted.
func readTags(request recommender.Request, tags map[string]string, wanted func(name string) bool) (tagValues, error) {
	values := tagValues{request: request}
	spelling := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		name, ours := tagName(key)
		tag, known := knownTags[name]
		switch {
		case !ours || !wanted(name):
			continue
		case !known:
			return values, fmt.Errorf("unknown tag %q: the tags are %s", key,
				strings.Join(slices.Sorted(maps.Keys(Tags())), ", "))
		case name != skipTag && folded(tags[key]) == "":
			// This is what a template leaves when its parameter is not set.
			continue
		}
		before := values
		if err := tag.read(&values, tags[key]); err != nil {
			return values, fmt.Errorf("tag %q: %w", key, err)
		}
		if other, twice := spelling[name]; twice && !values.equal(before) {
			return values, fmt.Errorf("the tags %q and %q disagree: remove one", other, key)
		}
		spelling[name] = key
	}
	if err := CheckPeak(values.peak); err != nil {
		return values, fmt.Errorf("tag %s%w", prefix, err)
	}
	if values.peak != (recommender.Peak{}) {
		// Every table shares the run's slice, so it must not be appended to in place.
		values.request.Peaks = append(slices.Clip(request.Peaks), values.peak)
	}
	return values, nil
}

func (v tagValues) equal(other tagValues) bool {
	return v.skip == other.skip && v.peak == other.peak && v.request.NoFailover == other.request.NoFailover &&
		v.request.Zone.String() == other.request.Zone.String() && v.request.Posture == other.request.Posture &&
		v.snooze.Until.Equal(other.snooze.Until) && slices.Equal(v.accepted, other.accepted) &&
		slices.Equal(v.request.Ignored, other.request.Ignored) &&
		v.request.PinnedMode == other.request.PinnedMode && v.request.Thresholds == other.request.Thresholds
}

// Disagreement names a tag that shapes advice and that two regions of one table set differently, or gives "".
func Disagreement(tags, others map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		value, other := folded(tags[key]), folded(others[key])
		if name, ours := tagName(key); ours && shapesAdvice(name) && value != "" && other != "" && value != other {
			return key
		}
	}
	return ""
}

// optedOut looks at the skip tag alone, so a mistake in another tag cannot undo it.
func optedOut(tags map[string]string) bool {
	for key, value := range tags {
		if name, ours := tagName(key); ours && name == skipTag {
			if skip, err := parseSkip(value); err == nil && skip {
				return true
			}
		}
	}
	return false
}

// tagName reads "TableFit: Peak_Read" as peak-read.
func tagName(key string) (name string, ours bool) {
	namespace, name, found := strings.Cut(key, ":")
	if !found || folded(namespace)+":" != prefix {
		return "", false
	}
	if lettersOf(name) == "headroom" {
		return "headroom-percent", true
	}
	for known := range knownTags {
		if lettersOf(known) == lettersOf(name) {
			return known, true
		}
	}
	return name, true
}

func lettersOf(text string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(folded(text))
}

func parseSkip(value string) (bool, error) {
	if folded(value) == "" {
		return true, nil
	}
	return ParseSwitch(value)
}

func parseMode(value string) (analyzer.Mode, error) {
	switch lettersOf(value) {
	case "ondemand", "payperrequest":
		return analyzer.OnDemand, nil
	case "provisioned":
		return analyzer.Provisioned, nil
	}
	return "", fmt.Errorf("%q is neither on-demand nor provisioned", value)
}

// parseHeadroom takes whole numbers only: 0.5 and 1.5 are more likely to mean half again
// than the sliver of headroom that they would give.
func parseHeadroom(value string) (float64, error) {
	digits := strings.TrimSuffix(strings.TrimSuffix(folded(value), "%"), "percent")
	percent, err := strconv.Atoi(strings.TrimSpace(digits))
	if err != nil || percent < 0 || percent > recommender.HighestHeadroomPercent {
		return 0, fmt.Errorf("%q is not a whole percentage from 0 to %d, such as 50 for half again",
			value, recommender.HighestHeadroomPercent)
	}
	return float64(percent), nil
}
