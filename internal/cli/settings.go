package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tablefit/internal/config"
)

// settingFlags are the flags that a command takes from the registry of settings.
type settingFlags struct {
	offered []config.Setting
	typed   map[string]string
}

// addSettings gives a command a flag for each setting that takes says it uses.
func addSettings(command *cobra.Command, takes func(config.Setting) bool) *settingFlags {
	flags := &settingFlags{typed: map[string]string{}}
	for _, setting := range config.Settings() {
		if takes(setting) {
			flags.add(flagGroup{command, string(setting.Group)}, setting)
		}
	}
	return flags
}

func (f *settingFlags) add(group flagGroup, setting config.Setting) {
	f.offered = append(f.offered, setting)
	value := flagValue{placeholder: string(setting.Kind), initial: setting.Default, set: func(text string) error {
		if earlier := f.typed[setting.Name]; earlier != "" && setting.Kind == config.List {
			text = earlier + ", " + text
		}
		f.typed[setting.Name] = text
		return nil
	}}
	if setting.Kind != config.List {
		value.set = oneValue(value.set)
	}
	if setting.Kind == config.Switch {
		// This is the type that pflag shows without a placeholder.
		value.placeholder = "bool"
		group.add(setting.Name, setting.Meaning, value).NoOptDefVal = "true"
		return
	}
	group.add(setting.Name, setting.Meaning, value)
	if len(setting.Choices) > 0 {
		group.offers(setting.Name, setting.Choices...)
	}
}

// load lays the flags over the environment. A setting that the command does not take keeps
// its default, so that a variable meant for scans cannot bend another command unseen.
func (f *settingFlags) load(environ []string) (config.Config, error) {
	settings, err := config.FromEnvironment(environ, foreignVariables(environ)...)
	problems := []error{err}
	for _, setting := range config.Settings() {
		text, typed := f.typed[setting.Name]
		if typed || !slices.ContainsFunc(f.offered, func(s config.Setting) bool { return s.Name == setting.Name }) {
			if err := setting.Set(&settings, text); err != nil {
				problems = append(problems, fmt.Errorf("--%s: %w", setting.Name, err))
			}
		}
	}
	if err := errors.Join(problems...); err != nil {
		return config.Config{}, usage(err)
	}
	return settings, usage(settings.Check())
}

// foreignVariables are those that resemble no setting. A shell may well hold the Lambda's
// own, such as its topics, so only what looks like a misspelled or removed setting is refused.
func foreignVariables(environ []string) []string {
	known := []string{config.BundleVariable}
	for _, setting := range config.Settings() {
		known = append(known, setting.Variable())
	}
	var foreign []string
	for _, entry := range environ {
		if name, _, _ := strings.Cut(entry, "="); config.Suggest(name, known) == "" {
			foreign = append(foreign, name)
		}
	}
	return foreign
}

// offline picks the settings that need no AWS account.
func offline(setting config.Setting) bool {
	return setting.Name == "days" ||
		setting.Group != config.Accounts && setting.Group != config.Metrics && setting.Name != "live-prices"
}
