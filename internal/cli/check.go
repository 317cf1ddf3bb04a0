package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"tablefit/analyzer"
	"tablefit/internal/check"
	"tablefit/internal/config"
	"tablefit/internal/fix"
	"tablefit/internal/output/render"
	"tablefit/internal/source/filesource"
)

type checkFlags struct {
	templateFlags
	table                    string
	whatIf                   check.WhatIf
	profile, region, account string
	from                     []string
	reading                  filesource.Options
	output                   *outputFlags
	settings                 *settingFlags
	gate                     gate
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "check [FILE...]", Short: "Replay a proposed setting, a plan or a template before it ships",
		Long: "Replay a table's traffic under settings that you propose, or under those of a Terraform or OpenTofu " +
			"plan, or of a CloudFormation, SAM or synthesised CDK template. A folder stands for those in it, and - for standard input.\n\n" +
			"A change fails if it would have refused more traffic than today's settings, if AWS would reject it, or " +
			"if it deletes what is in use or resets auto scaled capacity. It gets a warning if it does worse under " +
			"stress or costs clearly more.\n\n" +
			"Unless --fail-on says otherwise, it exits with 0 for passes and warnings, 3 for a failure, and 1 if " +
			"it cannot tell.",
		Example: `tablefit check --table orders --read 200-4000@70 --write 50
# An index, with traffic from a snapshot
tablefit check --table orders --read by-customer=900 --from fleet.snapshot
# A plan from 'tofu show -json', as a pull-request comment
tablefit check plan.json --format markdown
# Templates against those of the main branch, without credentials
tablefit check cdk.out --base ../main/cdk.out --from fleet.snapshot`,
		ValidArgsFunction: completeFiles,
	}
	flags := &checkFlags{templateFlags: templateFlags{parameters: map[string]string{}}}
	flags.addWhatIf(flagGroup{command, "What if"})
	flags.addTemplates(flagGroup{command, "Templates"})
	flags.addTraffic(flagGroup{command, "Where the traffic is"})
	flags.gate.addFlags(flagGroup{command, "What blocks"})
	flags.output = addOutput(command, render.Text, render.Markdown, render.JSON)
	addReading(command, &flags.reading)
	flags.settings = addSettings(command, func(setting config.Setting) bool {
		return setting.Group != config.Tables && setting.Group != config.Commitments &&
			!slices.Contains([]string{"regions", "accounts", "organization"}, setting.Name)
	})
	command.RunE = func(command *cobra.Command, paths []string) error {
		return a.check(command.Context(), flags, paths)
	}
	return command
}

func (f *checkFlags) addWhatIf(group flagGroup) {
	group.text(&f.table, "table", "NAME", "the table (keyspace.table for Keyspaces)")
	addChoice(group, &f.whatIf.Mode, "mode", "the mode to try", analyzer.OnDemand, analyzer.Provisioned)
	help := analyzer.PerDirection[string]{
		Read: "reads to try: 600, or 200-4000@70 for auto scaling; repeat it with INDEX=, REGION= or " +
			"REGION/INDEX= in front for an index or a replica",
		Write: "writes to try, likewise; replicas share them",
	}
	for _, direction := range analyzer.Directions {
		set := func(text string) error {
			setting, err := check.ParseSetting(direction, text)
			f.whatIf.Settings = append(f.whatIf.Settings, setting)
			return err
		}
		group.add(string(direction), help.Get(direction), flagValue{placeholder: "SETTING", set: set})
	}
}

func addFrom(group flagGroup, from *[]string) {
	group.add("from", "take traffic from a snapshot or an export, and not from AWS; repeat it for one table's files",
		flagValue{placeholder: "FILE", set: func(path string) error {
			*from = append(*from, expandPatterns([]string{path})...)
			return nil
		}})
}

func (f *checkFlags) addTraffic(group flagGroup) {
	addFrom(group, &f.from)
	group.text(&f.profile, "profile", "NAME", "profile in the AWS configuration files")
	addRegion(group, &f.region, "the region, where the code names none")
	group.add("account", "the account's id, where the code names none",
		parsedValue(&f.account, "ID", config.ParseAccount))
	group.add("provisioned", "for an export, the table's fixed capacity now",
		parsedValue(&f.reading.Provisioned, "READ,WRITE", parseProvisioned))
}

func (f *checkFlags) checkUsage(paths []string) error {
	proposes := f.whatIf.Mode != "" || len(f.whatIf.Settings) > 0
	switch {
	case len(paths) > 0 && (proposes || f.table != ""):
		return usagef("give either plans and templates, or --table with its settings; traffic files go after --from")
	case len(paths) == 0 && f.table == "":
		return usagef("name a plan or a template, or a table with --table")
	case len(paths) == 0 && !proposes:
		return usagef("say what to try with --mode, --read or --write")
	case f.whatIf.Mode == analyzer.OnDemand && len(f.whatIf.Settings) > 0:
		return usagef("an on-demand table has no capacity to set: leave out --mode, or --read and --write")
	case f.given() && len(paths) == 0:
		return usagef("--base, --stack and --parameter go with a template")
	case len(f.from) == 0 && f.reading.Provisioned != analyzer.PerDirection[int]{}:
		return usagef("--provisioned describes an export: add --from, or propose capacity with --read and --write")
	default:
		return nil
	}
}

func (a *app) check(ctx context.Context, flags *checkFlags, paths []string) error {
	settings, err := flags.settings.load(a.environ)
	if err = errors.Join(err, flags.checkUsage(paths)); err != nil {
		return err
	}
	out, err := flags.output.open(a,
		slices.Concat(expandPatterns(paths), flags.from, flags.parameterFiles, []string{flags.base, settings.PriceFile})...)
	if err != nil {
		return err
	}
	run := checkRun{app: a, checkFlags: flags, config: settings, sources: map[string]*fix.Source{}}
	result, err := run.result(ctx, paths)
	if _, mistaken := errors.AsType[check.MistakeError](err); mistaken {
		return usage(err)
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	run.locate(result.Tables)
	result.Accept(flags.gate.accepted)
	err = out.write(func(w io.Writer) error { return render.WriteCheck(w, out.format, result, out.screen) })
	if err != nil {
		return err
	}
	return flags.gate.verdict(result)
}
