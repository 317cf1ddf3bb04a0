package cli

import (
	"github.com/spf13/cobra"

	"tablefit/internal/config"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/demo"
)

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "demo", Short: "Advise on a generated fleet, without an AWS account",
		Long: "Advise on a generated fleet. Its traffic is made up and goes through the real analysis. " +
			"It needs no AWS account and does not use the network.",
		Example: `tablefit demo
# Everything about one table
tablefit demo --table billing-ledger
tablefit demo --table billing-ledger --changes terraform
# The report with charts
tablefit demo --output report.html`,
		Args: noArguments,
	}
	a.makeAdvisory(command, offline, func(settings config.Config, _ []string) (input, error) {
		return input{source: setup.Narrow(demo.Fleet(a.now), settings), at: a.now, demo: true}, nil
	})
	return command
}
