package cli

import (
	"fmt"
	"slices"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"tablefit/internal/config"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/stack"
)

func (a *app) scanCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "scan", Short: "Advise on live tables",
		Long: "Advise on live DynamoDB and Keyspaces tables, from their settings and CloudWatch metrics. It only " +
			"reads. CloudWatch charges for the metrics, and the report says what they cost.\n\n" +
			"Credentials and the region are found as the AWS CLI finds them. A setting can also be an environment " +
			"variable, as TABLEFIT_MIN_SAVING_USD is for --min-saving-usd.",
		Example: `tablefit scan --profile prod --region eu-west-1
# One table, with a launch coming
tablefit scan --table orders --peak-multiple 5 --peak-date 2027-11-26
# Its change alone, ready to merge
tablefit scan --table orders --changes terraform
# A whole organisation
tablefit scan --organization --regions all --output all.html
# Fetch once, then try other settings offline
tablefit scan --save fleet.snapshot`,
		Args: noArguments,
	}
	a.makeAdvisory(command, everySetting, a.addLiveFlags(command))
	return command
}

func everySetting(config.Setting) bool { return true }

// addLiveFlags gives a command the flags that say where live tables are.
func (a *app) addLiveFlags(command *cobra.Command) inputOpener {
	var profile string
	var regions []string
	group := flagGroup{command, string(config.Accounts)}
	group.text(&profile, "profile", "NAME", "profile in the AWS configuration files")
	group.add("region", "region to scan, instead of the configured one; may be repeated",
		flagValue{placeholder: "NAME", set: func(text string) error {
			region, err := config.ParseRegion(text)
			regions = append(regions, region)
			return err
		}})

	return func(settings config.Config, _ []string) (input, error) {
		return a.liveTables(command, settings, profile, regions)
	}
}

// liveTables takes the regions that --region named.
func (a *app) liveTables(
	command *cobra.Command, settings config.Config, profile string, regions []string,
) (input, error) {
	var region string
	if len(regions) > 0 {
		region = regions[0]
		if !command.Flags().Changed("regions") {
			// A flag outranks TABLEFIT_REGIONS.
			settings.Regions = nil
		}
		if !settings.InAllRegions() {
			settings.Regions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(settings.Regions, regions))))
		}
	}
	var fallback string
	if settings.InAllRegions() {
		// Any enabled region will do to ask for the others, and this one cannot be disabled.
		fallback = "us-east-1"
	} else if len(settings.Regions) > 0 {
		fallback = settings.Regions[0]
	}
	aws, err := awsconfig.LoadDefaultConfig(command.Context(),
		awsconfig.WithSharedConfigProfile(profile), awsconfig.WithRegion(region), awsconfig.WithDefaultRegion(fallback))
	if err != nil {
		return input{}, fmt.Errorf("load the AWS configuration: %w", err)
	}
	if aws.Region == "" {
		return input{}, usagef(
			"no region is configured: add --region, set AWS_REGION, or try 'tablefit demo', which needs no account")
	}
	source := awssource.New(aws, settings.Source, a.now)
	if len(settings.Filter.Tables) > 0 {
		source = source.WithHotKeys()
	}
	if command.Flags().Changed("save") {
		source = source.WithOwners(stack.Owners)
	}
	return input{source: source, at: a.now, aws: &aws}, nil
}
