package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

const (
	variablePrefix = "TABLEFIT_"
	// BundleVariable holds any number of settings, as the JSON of an event. It outranks
	// the variables of single settings, which a template fills even when nobody chose them.
	BundleVariable = variablePrefix + "SETTINGS"
)

// FromEnvironment lays the TABLEFIT_* variables in environ over the defaults. An empty
// variable is unset, because CloudFormation passes empty parameters. A variable that is no
// setting is refused unless it is one of others, the full names that the caller reads itself.
// Settings are not yet checked against each other, since flags or an event may follow.
func FromEnvironment(environ []string, others ...string) (Config, error) {
	c := Default()
	var bundle string
	var problems []error
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		switch {
		case !strings.HasPrefix(name, variablePrefix), strings.TrimSpace(text) == "":
		case slices.Contains(others, name):
		case name == BundleVariable:
			bundle = text
		default:
			setting, err := find(name, Setting.Variable, append([]string{BundleVariable}, others...))
			if err == nil {
				err = named(name, setting.Set(&c, text))
			}
			problems = append(problems, err)
		}
	}
	if bundle != "" {
		problems = append(problems, named(BundleVariable, c.setBundle(bundle)))
	}
	return c, errors.Join(problems...)
}

func (c *Config) setBundle(text string) error {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &keys); err != nil {
		return fmt.Errorf(`want a JSON object such as {"min_saving_usd": 20}: %w`, err)
	}
	return errors.Join(CheckRepeatedKeys([]byte(text)), c.setKeys(keys, nil))
}

// CheckRepeatedKeys refuses a JSON object that gives one key two values, of which decoding would
// keep only the last. It leaves other faults to the decoding.
func CheckRepeatedKeys(object []byte) error {
	decoder, seen := json.NewDecoder(bytes.NewReader(object)), map[json.Token]string{}
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var key json.Token
		var value json.RawMessage
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		if earlier, repeated := seen[key]; repeated && earlier != string(value) {
			return fmt.Errorf("the key %.80q is given twice: give it once, with an array if it takes a list", key)
		}
		seen[key] = string(value)
	}
	return nil
}

// WithEvent lays a Lambda event's keys over c, and checks the result as a whole for a scan
// of a fleet. A null changes nothing; "" and [] restore a default. Keys named in others are
// the caller's own: they are passed over, and offered when a key is misspelled.
func (c Config) WithEvent(keys map[string]json.RawMessage, others ...string) (Config, error) {
	if err := c.setKeys(keys, others); err != nil {
		return Config{}, err
	}
	return c, errors.Join(c.Check(), c.CheckFleet())
}

func (c *Config) setKeys(keys map[string]json.RawMessage, others []string) error {
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if slices.Contains(others, key) {
			continue
		}
		setting, err := find(key, Setting.Key, others)
		if err == nil && string(keys[key]) != "null" {
			err = named(key, setting.setJSON(c, keys[key]))
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func (s Setting) setJSON(c *Config, value json.RawMessage) error {
	var items []json.RawMessage
	if s.Kind != List || json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var number json.Number
		switch {
		case string(item) != "null" && json.Unmarshal(item, &texts[i]) == nil:
		case json.Unmarshal(item, &number) == nil && number != "":
			texts[i] = number.String()
		case s.Kind == Switch && json.Unmarshal(item, new(bool)) == nil:
			texts[i] = string(item)
		default:
			return fmt.Errorf("want %s, not %.60s", cmp.Or(inJSON[s.Kind], "a string"), item)
		}
	}
	return s.Set(c, strings.Join(texts, ", "))
}

// inJSON is what a value of each kind is in JSON, unless that is a string.
var inJSON = map[Kind]string{Number: "a number", Switch: "true or false", List: "an array of strings"}

func find(name string, spell func(Setting) string, others []string) (Setting, error) {
	known := slices.Clone(others)
	for _, setting := range Settings() {
		if spell(setting) == name {
			return setting, nil
		}
		known = append(known, spell(setting))
	}
	return Setting{}, fmt.Errorf("unknown setting %.80q%s", name, Suggest(name, known))
}

// Suggest gives "; did you mean NAME?" for the known name nearest to a misspelled or
// unfinished one, or "" if none is near. For a removed setting, it gives what replaces that.
func Suggest(name string, known []string) string {
	const mostEdits, longestName = 3, 80
	if len(name) > longestName {
		return ""
	}
	stem := func(name string) string {
		return strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(name, variablePrefix), "--"))
	}
	typed := stem(name)
	if replacement, removed := replacements[strings.ReplaceAll(typed, "_", "-")]; removed {
		return "; it was removed: " + replacement
	}
	allowed := min(mostEdits, (len(typed)+1)/3)
	best, fewest := "", allowed+1
	for _, candidate := range known {
		edits := levenshtein.Distance(typed, stem(candidate), nil)
		if len(typed) > mostEdits && strings.HasPrefix(stem(candidate), typed) {
			edits = min(edits, allowed)
		}
		if edits < fewest {
			best, fewest = candidate, edits
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

func named(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
