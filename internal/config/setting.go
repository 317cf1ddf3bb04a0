package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tablefit/human"
)

// Kind is the shape of a setting's value, in the word that help shows for it.
type Kind string

// The kinds of value.
const (
	Number Kind = "N"
	Switch Kind = "true|false"
	// List is comma-separated in text, and may be an array in JSON.
	List Kind = "LIST"
	Name Kind = "NAME"
	Text Kind = "TEXT"
	File Kind = "FILE"
	Date Kind = "DATE"
	Zone Kind = "ZONE"
)

// Setting is one entry of the registry.
type Setting struct {
	// Name is spelled as a flag, such as min-saving-usd.
	Name  string
	Group Group
	Kind  Kind
	// Default is the text that an unset setting stands for.
	Default string
	// Meaning says what the setting does, and Reason why its default is what it is.
	Meaning, Reason string
	// Choices are the only values, or for a List the only items, if there is such a set.
	Choices []string

	store func(c *Config, text string) error
}

// Key is the setting's name in a Lambda event.
func (s Setting) Key() string {
	return strings.ReplaceAll(s.Name, "-", "_")
}

// Variable is the setting's name in the environment.
func (s Setting) Variable() string {
	return variablePrefix + strings.ToUpper(s.Key())
}

// Set stores a value that is written as text. Empty text restores the default. The error
// leaves it to the caller to name the setting, in the spelling that the user wrote.
func (s Setting) Set(c *Config, text string) error {
	if s.Kind == List {
		text = strings.Trim(text, ", ")
	}
	return s.store(c, cmp.Or(strings.TrimSpace(text), s.Default))
}

// parsed makes a store function from a parser and a field. Empty text is the zero value.
func parsed[T any](parse func(string) (T, error), field func(*Config) *T) func(*Config, string) error {
	return func(c *Config, text string) error {
		var value T
		if text != "" {
			var err error
			if value, err = parse(text); err != nil {
				return err
			}
		}
		*field(c) = value
		return nil
	}
}

func numberFrom(lowest, highest float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		// Written so that NaN, which compares false with everything, fails too.
		if number, err := strconv.ParseFloat(text, 64); err == nil && number >= lowest && number <= highest {
			return number, nil
		}
		return 0, fmt.Errorf("%q is not a number from %s to %s", text, human.Quantity(lowest), human.Quantity(highest))
	}
}

// percentFrom lets a percent sign follow the number.
func percentFrom(lowest, highest float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		return numberFrom(lowest, highest)(strings.TrimSpace(strings.TrimSuffix(text, "%")))
	}
}

// wholeFrom refuses a fraction, which would otherwise be cut off unseen.
func wholeFrom[N int | float64](lowest, highest N) func(string) (N, error) {
	return func(text string) (N, error) {
		number, err := numberFrom(float64(lowest), float64(highest))(text)
		if err != nil || number != math.Trunc(number) {
			return 0, fmt.Errorf("%q is not a whole number from %s to %s",
				text, human.Quantity(lowest), human.Quantity(highest))
		}
		return N(number), nil
	}
}

func itemsOf(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// setOf sorts a list and drops repeats, so that its spelling does not count as a change.
func setOf[T ~string](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) ([]T, error) {
		var values []T
		for _, item := range itemsOf(text) {
			value, err := parse(item)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
		slices.Sort(values)
		return slices.Compact(values), nil
	}
}

func checkedBy(check func(string) error) func(string) (string, error) {
	return func(text string) (string, error) { return text, check(text) }
}
