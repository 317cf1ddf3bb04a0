package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/config"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/render"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/demo"
	"tablefit/internal/source/snapshot"
	"tablefit/recommender"
)

const failOnRisk = "risk"

// adviceFlags are those of the commands that end in a report: demo, scan and analyze.
type adviceFlags struct {
	output    *outputFlags
	changes   changeFlags
	save      string
	since     string
	anonymize bool
	details   bool
	failOn    string
	settings  *settingFlags
}

// input is what such a command advises on.
type input struct {
	source scan.Source
	at     time.Time
	demo   bool
	// partial means that the account has tables which the source does not show.
	partial bool
	// explainsOne means that a lone table is explained in full without being asked for.
	explainsOne bool
	// replay is the snapshot behind the source, if there is one.
	replay *snapshot.Replay
	// aws is nil for a run that must stay off the network.
	aws *aws.Config
}

func (in input) options(ctx context.Context, settings config.Config) (scan.Options, error) {
	options, err := setup.Options(ctx, settings, in.at, in.aws)
	options.Demo, options.Holdings.PartialScan = in.demo, in.partial
	if in.replay != nil && err == nil {
		in.replay.Prices = options.Prices.(*pricebook.Book)
	}
	return options, err
}

// inputOpener is the part in which those commands differ.
type inputOpener func(settings config.Config, args []string) (input, error)

// makeAdvisory completes a command with the flags and the pipeline of a report.
func (a *app) makeAdvisory(command *cobra.Command, takes func(config.Setting) bool, open inputOpener) {
	flags := &adviceFlags{output: addOutput(command, render.Formats...)}
	group := flags.output.group
	group.toggle(&flags.details, "details", "in text, list every table with its advice; with --table, all evidence")
	flags.changes.addTo(group)
	group.text(&flags.save, "save", "FILE", "also save what was observed as a snapshot, which analyze reads offline")
	group.text(&flags.since, "since", "FILE", "say what became of the advice in an earlier JSON report")
	group.toggle(&flags.anonymize, "anonymize", "replace names and account ids in the snapshot, for a bug report")
	addChoice(group, &flags.failOn, "fail-on", "exit with 3 if a table has a risk that is not accepted", failOnRisk, "never")
	flags.settings = addSettings(command, takes)
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.advise(command.Context(), flags, open, args)
	}
}

func (a *app) advise(ctx context.Context, flags *adviceFlags, open inputOpener, args []string) error {
	settings, err := flags.settings.load(a.environ)
	if err = errors.Join(err, flags.changes.check(flags.output)); err != nil {
		return err
	}
	args = expandPatterns(args)
	files := append([]string{settings.PriceFile, flags.since}, args...)
	saved, err := flags.openSnapshot(a, files)
	if err != nil {
		return err
	}
	out, err := flags.output.open(a, append(files, flags.save)...)
	if err != nil {
		return err
	}
	input, err := open(settings, args)
	if err != nil {
		return err
	}
	options, err := input.options(ctx, settings)
	if err != nil {
		return err
	}
	// The demo shows people its teams, unless a plan for a peak needs the room.
	forPeople := out.format != render.JSON && out.format != render.CSV
	if input.demo && options.GroupBy == "" && forPeople && len(options.Request.Peaks) == 0 {
		options.GroupBy = demo.TeamTag
	}
	if options.Earlier, err = earlierAdvice(flags.since, input); err != nil {
		return err
	}
	var saveErr error
	if saved != nil {
		input.source = snapshot.Recording{
			Source: input.source, To: saved, Prices: options.Prices.(*pricebook.Book),
			Taken: input.at, Demo: input.demo, Partial: input.partial, Anonymize: flags.anonymize,
			Failed: func(err error) {
				// The report may need the room.
				saved.discard()
				saveErr = cannotWrite(flags.save, err)
			},
		}
	}
	result, err := a.scan(ctx, input, settings, options)
	if err != nil {
		return err
	}
	if saved != nil && saveErr == nil {
		saveErr = keepSnapshot(saved, result)
	}
	view := render.Options{
		Details: flags.details, Brief: out.format == render.Text && !flags.details && !input.explainsOne,
		Screen: out.screen,
	}
	// Whoever gives a peak for many tables is preparing for it, and wants no cut in the same script.
	if settings.Peak != (recommender.Peak{}) && result.PeakPlan != nil && len(result.Tables) > 1 {
		flags.changes.forPeak = true
	}
	err = a.present(out, result, settings.Filter.Tables, view, flags.changes)
	err = errors.Join(err, saveErr, incompleteness(result))
	if err == nil && flags.failOn == failOnRisk && result.Totals.AtRisk > 0 {
		return failedCheckError{errors.New(human.Count(result.Totals.AtRisk, "table") + " at risk")}
	}
	return err
}

// present writes the report, and then fails if a table that was asked for by name is not in it.
func (a *app) present(out output, result report.Report, named []string, view render.Options, asCode changeFlags) error {
	missing := missingTables(result, named)
	if missing != nil && len(result.Tables) == 0 {
		return missing
	}
	if view.InFull = len(named) > 0 && len(result.Tables) > 0; view.InFull {
		// Whoever asks for tables by name does not want every other listed as skipped.
		result.Skipped = slices.DeleteFunc(slices.Clone(result.Skipped),
			func(s report.Skipped) bool { return !slices.Contains(named, s.Name) })
		result.Finish()
	}
	return errors.Join(a.write(out, result, view, asCode), missing)
}

func (a *app) write(out output, result report.Report, view render.Options, asCode changeFlags) error {
	// CSV has only rows, so an empty one cannot say this itself.
	if where := result.Searched(); len(result.Tables) == 0 && where != "" && out.format == render.CSV {
		a.say("No table was taken from " + where + ".")
	}
	if asCode.form == "" {
		return out.write(func(w io.Writer) error {
			return render.Write(w, out.format, result, view)
		})
	}
	code, remarks, err := asCode.code(result)
	if err != nil {
		return err
	}
	if code != "" && slices.Contains(result.Notes, scan.UnseenNote) {
		remarks = append(remarks, scan.UnseenNote)
	}
	for _, remark := range remarks {
		a.say(remark)
	}
	return out.write(func(w io.Writer) error {
		_, err := io.WriteString(w, code)
		return err
	})
}

func missingTables(result report.Report, named []string) error {
	var missing error
	for _, name := range named {
		taken := slices.ContainsFunc(result.Tables, func(t advice.Recommendation) bool { return t.Name == name })
		// In an incomplete report, the table may be among what could not be read.
		if !taken && result.Complete() {
			missing = errors.Join(missing, whyMissing(result, name))
		}
	}
	return missing
}

// whyMissing looks among the skipped tables, which is where --table puts all the others.
func whyMissing(result report.Report, name string) error {
	var others []string
	for _, skipped := range result.Skipped {
		if skipped.Name == name {
			return fmt.Errorf("the table %q was skipped: %s", name, skipped.Reason)
		}
		others = append(others, skipped.Name)
	}
	found := human.Count(len(others)+len(result.Tables), "table") + " found"
	if where := result.Searched(); where != "" {
		found += " in " + where
	}
	return fmt.Errorf("no table is named %q, of %s%s", name, found, config.Suggest(name, others))
}

// openSnapshot returns nil if no snapshot was asked for.
func (f *adviceFlags) openSnapshot(a *app, files []string) (*draft, error) {
	switch {
	case f.save == "" && f.anonymize:
		return nil, usagef("--anonymize applies to a snapshot, not to the report: add --save FILE")
	case f.save == "":
		return nil, nil
	case f.save == standardStream:
		return nil, usagef("--save needs a file, because the report goes to standard output")
	}
	if err := checkNotAmong("--save", f.save, files); err != nil {
		return nil, err
	}
	return a.drafts.start(f.save)
}

// keepSnapshot will not let a run that read nothing, as with expired credentials, replace
// a good snapshot.
func keepSnapshot(saved *draft, result report.Report) error {
	if result.Totals.Tables == 0 {
		return errors.New("no snapshot was saved, because no table was read")
	}
	return saved.commit()
}

func (a *app) scan(ctx context.Context, in input, settings config.Config, options scan.Options) (report.Report, error) {
	if refusal := settings.CheckFleet(); refusal != nil {
		in.source = loneTable{source: in.source, refusal: usage(refusal), live: in.aws != nil}
	}
	progress := startProgress(a.stderr, progressDelay)
	defer progress.stop()
	options.Progress = progress.update
	result, err := scan.Run(ctx, in.source, options)
	// A source may report an interrupt as tables that it missed, but Ctrl-C asks for no report.
	if err = errors.Join(err, ctx.Err()); err != nil {
		return report.Report{}, err
	}
	return result, nil
}

// incompleteness repeats a report's errors for stderr, where a script's log will show them.
func incompleteness(result report.Report) error {
	if result.Complete() {
		return nil
	}
	const mostCauses = 10
	lines := []string{"the report is incomplete"}
	names := describe.NamesIn(result)
	for _, failure := range result.Errors[:min(len(result.Errors), mostCauses)] {
		lines = append(lines, names.Failed(failure)+": "+human.Line(failure.Message))
	}
	if more := len(result.Errors) - mostCauses; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which --format json lists", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}
