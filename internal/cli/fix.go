package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tablefit/internal/fix"
	"tablefit/internal/output/render"
	"tablefit/internal/source/filesource"
	"tablefit/internal/source/stack"
)

type fixFlags struct {
	write                              bool
	limit                              int
	plan, description, profile, region string
	from                               []string
	options                            fix.Options
	settings                           *settingFlags
}

func (a *app) fixCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "fix [PATH...]", Short: "Turn the advice into a diff of your Terraform or CloudFormation",
		Long: "Find each advised table in Terraform or OpenTofu files, or in CloudFormation or SAM templates, and " +
			"make the smallest edit that gives it the advised settings. A table that cannot be edited safely is " +
			"left whole, and listed with its file, line and values.\n\n" +
			"The diff goes to standard output, and a description for the pull request to standard error. Files " +
			"change only with --write, and tables never do.",
		Example: `tablefit fix infra --from fleet.snapshot | git apply
# Scan now, and edit the first five; the plan settles computed names
tablefit fix infra --plan plan.json --limit 5 --write --description pr.md`,
		ValidArgsFunction: completeFiles,
	}
	flags := &fixFlags{options: fix.Options{Parameters: map[string]string{}, Now: a.now}}
	edits := flagGroup{command, "Editing"}
	edits.toggle(&flags.write, "write", "change the files too")
	addLimit(edits, &flags.limit, "edit only the first N tables, in the order of what to do")
	edits.text(&flags.description, "description", "FILE", "save the description as Markdown, instead of printing it")
	names := flagGroup{command, "Names that are not literal"}
	names.text(&flags.plan, "plan", "FILE", "a plan of the code as it is, from 'tofu show -json'")
	names.text(&flags.options.Stack, "stack", "NAME", "the stack that the templates deploy")
	names.add("parameter", "the value that a template's parameter is deployed with; may be repeated",
		flagValue{placeholder: "KEY=VALUE", set: func(text string) error {
			return addParameter(flags.options.Parameters, text)
		}})
	traffic := flagGroup{command, "Where the traffic is"}
	addFrom(traffic, &flags.from)
	traffic.text(&flags.profile, "profile", "NAME", "profile in the AWS configuration files")
	addRegion(traffic, &flags.region, "the region to scan, or that of an export")
	flags.settings = addSettings(command, everySetting)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths = []string{"."}
		}
		return a.fix(command, flags, expandPatterns(paths))
	}
	return command
}

func (a *app) fix(command *cobra.Command, flags *fixFlags, paths []string) error {
	settings, err := flags.settings.load(a.environ)
	if err == nil && flags.description != "" {
		err = checkNotAmong("--description", flags.description, slices.Concat(paths, flags.from, []string{flags.plan}))
	}
	if err == nil && flags.plan != "" {
		flags.options.Plan, err = fix.ReadPlan(flags.plan)
	}
	if err != nil {
		return err
	}
	flags.options.Stack = cmp.Or(flags.options.Stack, flags.options.Parameters[stack.NameParameter])
	code, err := fix.Read(paths, flags.options)
	if err != nil {
		return err
	}
	var source input
	if len(flags.from) > 0 {
		source, err = a.savedInput(settings, flags.from,
			filesource.Options{Stdin: a.stdin, Now: a.now, Region: flags.region})
	} else {
		source, err = a.liveTables(command, settings, flags.profile, strings.Fields(flags.region))
	}
	if err != nil {
		return err
	}
	options, err := source.options(command.Context(), settings)
	if err != nil {
		return err
	}
	options.Advise = code.Advise
	advised, err := a.scan(command.Context(), source, settings, options)
	if err != nil {
		return err
	}
	result := code.Fix(advised, flags.limit)
	if err := a.deliver(result, flags); err != nil {
		return err
	}
	return errors.Join(code.Unread, missingTables(advised, settings.Filter.Tables), incompleteness(advised))
}

// deliver readies every file before it replaces any, so that a failure leaves no table half edited.
func (a *app) deliver(result fix.Result, flags *fixFlags) error {
	var ready []*draft
	prepare := func(path, content string) error {
		file, err := a.drafts.start(path)
		if err == nil {
			_, err = file.WriteString(content)
			ready, err = append(ready, file), cannotWrite(path, errors.Join(err, file.Sync()))
		}
		return err
	}
	description, diff := render.Document(result.Headline(), result.Description()), ""
	if flags.description != "" {
		if err := prepare(flags.description, description); err != nil {
			return err
		}
		description = result.Headline() + ".\n"
	}
	for _, file := range result.Files {
		if diff += file.Diff(); !flags.write {
			continue
		}
		// A scan takes a while, and the owner may have gone on working.
		if now, err := os.ReadFile(file.Path); err != nil || string(now) != file.Before {
			return fmt.Errorf("%s has changed since it was read, so nothing was written: run fix again", file.Path)
		}
		if err := prepare(file.Path, file.After); err != nil {
			return err
		}
	}
	for _, file := range ready {
		if err := file.commit(); err != nil {
			return err
		}
	}
	_, err := io.WriteString(a.stdout, diff)
	fmt.Fprint(a.stderr, description)
	return err
}
