package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tablefit/internal/doctor"
	"tablefit/internal/output/render"
	"tablefit/internal/source/awssource"
)

func (a *app) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Check permissions, time and cost before a scan",
		Long: "Try each call that a scan would make, without reading any table's metrics. It says which tables it " +
			"sees, what was denied and the policy to add, and about what a scan would take and cost.\n\n" +
			"It takes all of scan's flags, and writes no file. It exits with 1 if a scan would be incomplete.",
		Example: `tablefit doctor --profile prod --region eu-west-1
tablefit doctor --organization --regions all`,
		Args: noArguments,
	}
	open, format := a.addLiveFlags(command), render.Text
	addChoice(flagGroup{command, "Output"}, &format, "format", "json, or else the result is text", render.Formats...)
	flags := addSettings(command, everySetting)
	// The rest shape a report, and are taken so that a scan's command line works as it stands. That goes
	// for --output too, which would otherwise replace the last scan's report.
	a.scanCommand().Flags().VisitAll(func(flag *pflag.Flag) {
		if command.Flags().Lookup(flag.Name) == nil {
			flag.Hidden = true
			command.Flags().AddFlag(flag)
		}
	})
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := flags.load(a.environ)
		if err != nil {
			return err
		}
		out := output{format: render.Text, to: a.stdout}
		if format == render.JSON {
			out.format = format
		}
		live, err := open(settings, nil)
		if err != nil {
			return err
		}
		diagnosis, err := doctor.Examine(command.Context(), live.source.(*awssource.Source), *live.aws, settings, a.now)
		if err != nil {
			return err
		}
		if err := out.writeDocument(diagnosis); err != nil || diagnosis.Complete {
			return err
		}
		return errors.New("a scan would be incomplete")
	}
	return command
}
