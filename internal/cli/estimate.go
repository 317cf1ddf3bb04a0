package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/internal/output/render"
	"tablefit/internal/scan/setup"
	"tablefit/recommender/estimate"
)

func (a *app) estimateCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "estimate", Short: "Work out units and cost for a table that does not exist yet",
		Long: "Work out the capacity units of a table that does not exist yet, its monthly cost in each mode, " +
			"whether it needs prewarming, and the mode to start in. It does not use the network.",
		Example: `tablefit estimate --item-size 8KB --reads 500 --writes 50
# A known, steady load on Keyspaces
tablefit estimate --service keyspaces --item-size 900 --reads 2000 \
  --consistency local-quorum --steady`,
		Args: noArguments,
	}
	workload := addWorkload(command)
	output := addOutput(command, render.Text, render.JSON)
	flags := addSettings(command, func(setting config.Setting) bool {
		taken := []string{"prices-file", "discount-percent", "min-saving-usd", "min-saving-percent"}
		return slices.Contains(taken, setting.Name)
	})

	command.RunE = func(*cobra.Command, []string) error {
		if !command.Flags().Changed("item-size") {
			return usagef("units depend on the size of an item: add --item-size, such as --item-size 2KB")
		}
		settings, err := flags.load(a.environ)
		if err != nil {
			return err
		}
		prices, err := setup.PriceBook(settings)
		if err != nil {
			return err
		}
		estimation, err := estimate.Of(*workload, settings.Thresholds, prices)
		if err != nil {
			return usage(err)
		}
		out, err := output.open(a, settings.PriceFile)
		if err != nil {
			return err
		}
		return out.writeDocument(shownEstimate{Schema: estimateSchema, Estimation: estimation, width: out.screen.Width})
	}
	return command
}

func addWorkload(command *cobra.Command) *estimate.Workload {
	workload := &estimate.Workload{Service: analyzer.DynamoDB, Region: "us-east-1"}
	group := flagGroup{command, "The table"}
	addService(group, &workload.Service)
	addRegion(group, &workload.Region, "the table's region, for its prices")
	group.add("item-size", "size of an item or row, such as 900, 8KB or 1.5KiB; 1 KB is 1,024 bytes",
		parsedValue(&workload.ItemBytes, "SIZE", analyzer.ParseSize))
	group.add("reads", "items read per second", parsedValue(&workload.Reads, "N", owner.ParseRate))
	group.add("writes", "items written per second", parsedValue(&workload.Writes, "N", owner.ParseRate))
	group.text((*string)(&workload.Consistency), "consistency", "WORD",
		"of reads: eventual (the default), strong or transactional; on Keyspaces, "+
			"local-one (the default) or local-quorum")
	group.offers("consistency", "eventual", "strong", "transactional", "local-one", "local-quorum")
	group.toggle(&workload.TransactionalWrites, "transactional-writes", "writes are part of transactions")
	group.toggle(&workload.Steady, "steady", "the load is known to be steady, so the table may start provisioned")
	return workload
}
