package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tablefit/human"
	"tablefit/internal/config"
	"tablefit/internal/output/terminal"
)

// groupAnnotation holds the heading that help lists a flag under.
const groupAnnotation = "group"

func (a *app) writeHelp(command *cobra.Command, _ []string) {
	p := newPage(a.stdout, terminal.Detect(a.stdout, a.getenv).Width)
	p.prose("", cmp.Or(command.Long, command.Short+"."))
	if command.Name() == "thresholds" {
		p.thresholdsInFull()
	} else if !command.IsAdditionalHelpTopicCommand() {
		p.heading("Usage")
		p.lines("  ", command.UseLine())
	}
	p.commands(command)
	if command.HasExample() {
		p.heading("Examples")
		p.lines("  ", command.Example)
	}
	p.flags(command)
}

func (p page) commands(parent *cobra.Command) {
	if !parent.HasAvailableSubCommands() {
		return
	}
	p.heading("Commands")
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			fmt.Fprintf(p, "  %-12s%s\n", command.Name(), command.Short)
		}
	}
}

// flags lists the groups in the order in which the command added them.
func (p page) flags(command *cobra.Command) {
	var titles []string
	groups := map[string]*pflag.FlagSet{}
	command.Flags().SortFlags = false
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		title := cmp.Or(strings.Join(flag.Annotations[groupAnnotation], ""), "General")
		if !slices.Contains(titles, title) {
			titles, groups[title] = append(titles, title), &pflag.FlagSet{}
		}
		groups[title].AddFlag(flag)
	})
	for _, title := range titles {
		p.heading(title)
		if title == string(config.Thresholds) {
			p.prose("      ", "'tablefit help thresholds' lists the flags for finer tuning.")
		} else {
			fmt.Fprint(p, groups[title].FlagUsagesWrapped(p.width))
		}
	}
}

func (p page) thresholdsInFull() {
	for _, setting := range config.Settings() {
		if setting.Group == config.Thresholds {
			fmt.Fprintf(p, "\n  --%s=%s\n", setting.Name, setting.Default)
			p.prose("      ", human.Sentence(setting.Meaning)+". "+setting.Reason)
		}
	}
}

func thresholdsTopic() *cobra.Command {
	return &cobra.Command{
		Use: "thresholds", Short: "What each threshold does",
		Long: "These numbers decide the advice. Each is shown with its default, what it does, and why that is the " +
			"default. Like every setting, each can also be an environment variable. Try --posture before any of " +
			"them. estimate takes only --min-saving-usd and --min-saving-percent.",
		Example: `tablefit scan --headroom-percent 50
TABLEFIT_MIN_SAVING_USD=50 tablefit scan`,
	}
}
