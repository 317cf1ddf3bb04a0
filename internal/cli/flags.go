package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tablefit/analyzer"
	"tablefit/internal/config"
)

// flagGroup adds flags to a command under one heading of its help.
type flagGroup struct {
	command *cobra.Command
	title   string
}

// add has the shell complete the value as a path if its placeholder is FILE.
func (g flagGroup) add(name, help string, value pflag.Value) *pflag.Flag {
	flag := g.command.Flags().VarPF(value, name, "", help)
	flag.Annotations = map[string][]string{groupAnnotation: {g.title}}
	if value.Type() == string(config.File) {
		_ = g.command.RegisterFlagCompletionFunc(name, completeFiles) // The flag exists.
	}
	return flag
}

// text adds a flag that takes any text. The placeholder stands for it in help.
func (g flagGroup) text(target *string, name, placeholder, help string) {
	g.add(name, help, parsedValue(target, placeholder, func(text string) (string, error) { return text, nil }))
}

func (g flagGroup) toggle(target *bool, name, help string) {
	g.command.Flags().BoolVar(target, name, false, help)
	g.command.Flags().Lookup(name).Annotations = map[string][]string{groupAnnotation: {g.title}}
}

// offers has the shell complete a flag's value from a list.
func (g flagGroup) offers(name string, values ...string) {
	// It fails only for a flag that does not exist, which the completion test would show.
	_ = g.command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

var completeFiles = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

// addChoice adds a flag that takes one of a few words, in any letter case.
func addChoice[T ~string](g flagGroup, target *T, name, help string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	list := strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
	g.add(name, help+": "+list, parsedValue(target, "WORD", func(text string) (T, error) {
		if choice := T(strings.ToLower(text)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("choose %s, not %q", list, text)
	}))
	g.offers(name, words...)
}

// flagValue is a pflag.Value made of functions.
type flagValue struct {
	placeholder, initial string
	set                  func(text string) error
}

func (v flagValue) Set(text string) error { return v.set(text) }
func (v flagValue) String() string        { return v.initial }
func (v flagValue) Type() string          { return v.placeholder }

// parsedValue stores what parse reads. Help shows what target holds now as the default.
func parsedValue[T comparable](target *T, placeholder string, parse func(string) (T, error)) flagValue {
	value := flagValue{placeholder: placeholder, set: oneValue(func(text string) (err error) {
		*target, err = parse(text)
		return err
	})}
	if *target != *new(T) {
		value.initial = fmt.Sprint(*target)
	}
	return value
}

// oneValue refuses a second value for a flag that holds one, which would replace the first unseen.
func oneValue(set func(text string) error) func(text string) error {
	var first *string
	return func(text string) error {
		if first != nil && *first != text {
			return errors.New("it takes one value, and was given two: remove one")
		}
		first = &text
		return set(text)
	}
}

func addRegion(g flagGroup, target *string, help string) {
	g.add("region", help, parsedValue(target, "NAME", config.ParseRegion))
}

func addService(g flagGroup, target *analyzer.Service) {
	addChoice(g, target, "service", "the table's service", analyzer.DynamoDB, analyzer.Keyspaces)
}
