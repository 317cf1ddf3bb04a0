package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tablefit/internal/config"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "tablefit COMMAND",
		Long: "tablefit advises on the capacity settings of Amazon DynamoDB and Keyspaces tables. It replays each " +
			"table's traffic against candidate settings, and recommends the cheapest that would have served it, " +
			"with a margin. Throttling is simulated. It only reads, and never changes a table.\n\n" +
			"It exits with 0 when the result is complete, 1 when it failed or is incomplete, 2 on wrong " +
			"usage, and 3 when it is complete and a check failed or --fail-on was met.",
		Example: `# See the advice for a generated fleet
tablefit demo
# Scan an account
tablefit scan --profile prod --region eu-west-1
# Try it on a CloudWatch export, without credentials
tablefit analyze orders.csv`,
		Version:       cmp.Or(a.version, moduleVersion()),
		SilenceErrors: true, SilenceUsage: true,
		Args: cobra.ArbitraryArgs, RunE: chooseCommand,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("tablefit {{.Version}}\n")
	root.SetHelpFunc(a.writeHelp)
	root.SetFlagErrorFunc(explainFlagError)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.AddCommand(a.demoCommand(), a.scanCommand(), a.analyzeCommand(), a.fixCommand(), a.checkCommand(),
		a.estimateCommand(), a.doctorCommand(), a.backtestCommand(), thresholdsTopic(), filesTopic())
	addCompletion(root)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // It was added just above.
	help.Long, help.Example = "", "tablefit help analyze\ntablefit help thresholds"
	return root
}

// moduleVersion is what the go command recorded: a tag, or a commit's date and hash.
func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// chooseCommand runs when none of a command's subcommands was named.
func chooseCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return command.Help()
	}
	var names []string
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return usagef("unknown command %q%s",
		args[0], cmp.Or(config.Suggest(args[0], names), ": choose from "+strings.Join(names, ", ")))
}

func explainFlagError(command *cobra.Command, err error) error {
	if invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err); isInvalid {
		return usagef("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return usage(err)
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	typed := cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName())
	return usagef("%w%s", err, config.Suggest("--"+typed, names))
}

func noArguments(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case args[0] == "true" || args[0] == "false":
		return usagef("write a switch's value with an equals sign, as in --live-prices=%s", args[0])
	}
	return usagef("%s takes only flags, not %q: put a value that has a space in quotation marks",
		command.Name(), args[0])
}

func someFiles(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("name at least one file, or - for standard input")
	}
	return nil
}

// expandPatterns does what the shells of Windows leave to the program. A file's own name
// comes first, and a pattern that matches nothing stays, to be reported as missing.
func expandPatterns(args []string) []string {
	var paths []string
	for _, arg := range args {
		matches, _ := filepath.Glob(arg) // A malformed pattern matches nothing.
		if _, err := os.Stat(arg); err == nil || len(matches) == 0 {
			matches = []string{arg}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"bash":       "source <(tablefit completion bash)",
		"zsh":        "source <(tablefit completion zsh)",
		"fish":       "tablefit completion fish | source",
		"powershell": "tablefit completion powershell | Out-String | Invoke-Expression",
	}
	// Find fails only on an unknown name, and the command was added just above.
	completion, _, _ := root.Find([]string{"completion"})
	completion.Use, completion.Short = "completion SHELL", "Print a shell's completion script"
	completion.Long, completion.Example = "", examples["bash"]
	completion.Args, completion.RunE = cobra.ArbitraryArgs, chooseCommand
	for _, shell := range completion.Commands() {
		shell.Short = "Print the script for " + shell.Name()
		shell.Example, shell.Args = examples[shell.Name()], noArguments
		shell.Long = shell.Short +
			". To have completion in every new shell, put the example in the shell's startup file."
	}
}
