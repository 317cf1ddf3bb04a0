package scan

import (
	"fmt"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/recommender/fleet"
)

// UnseenNote is in a report whose skipped tables were not read.
const UnseenNote = "Skipped tables were not read. They may leave less of the account's quota for these changes, " +
	"and may use reservations, Savings Plans or the free tier, which would change the savings."

const hiddenCommitmentsNote = "Reservations and Savings Plans are bought for the whole fleet, so they are shown " +
	"only without filters."

// Merge joins the results of Collect, and works out what needs the whole fleet. Tables in the
// background take part, and are then dropped, so that a filter changes no figure.
func Merge(partials []report.Report, options Options) (report.Report, error) {
	merged := report.Report{
		GeneratedAt: options.Now.UTC().Truncate(time.Second), Demo: options.Demo, GroupBy: options.GroupBy,
		TagFilter: options.Filter.TagRules(),
	}
	var background []advice.Recommendation
	for _, partial := range partials {
		merged.Tables = append(merged.Tables, partial.Tables...)
		background = append(background, partial.Background...)
		merged.Results = append(merged.Results, partial.Results...)
		merged.Skipped = append(merged.Skipped, partial.Skipped...)
		merged.Errors = append(merged.Errors, partial.Errors...)
		merged.Scopes = append(merged.Scopes, partial.Scopes...)
		merged.Notes = append(merged.Notes, partial.Notes...)
		merged.Prices = append(merged.Prices, partial.Prices...)
		merged.SavingsPlans = append(merged.SavingsPlans, partial.SavingsPlans...)
		merged.Metering = merged.Metering.Plus(partial.Metering)
	}
	merged.Notes = JoinDenied(merged.Notes)
	if where := merged.Searched(); len(merged.Tables) == 0 && where != "" {
		merged.Notes = append(merged.Notes, "The scan looked in "+where+".")
	}
	merged.Finish()

	holdings, unseen := options.Holdings, hasUnseen(merged.Skipped, background)
	holdings.Now, holdings.FoundPlans = options.Now, slices.Concat(merged.SavingsPlans, unreached(merged.Errors))
	holdings.Hidden = len(background)
	unknown := func(table advice.Recommendation) bool { return table.Verdict == advice.Unknown }
	holdings.PartialScan = holdings.PartialScan || unseen || !merged.Complete() ||
		slices.ContainsFunc(background, unknown)
	advised, err := fleet.Advise(slices.Concat(merged.Tables, background), holdings, options.Prices)
	if err != nil {
		return report.Report{}, fmt.Errorf("settle reservations: %w", err)
	}
	for i, table := range advised.Tables {
		advised.Tables[i] = table.WithAcceptedRisks()
	}
	report.UnifyGroups(advised.Tables)
	merged.Tables, merged.Notes = advised.Tables[:len(merged.Tables)], append(merged.Notes, advised.Notes...)
	if len(background) == 0 {
		merged.Commitments = advised.Commitments
	} else if slices.ContainsFunc(advised.Commitments, advice.Commitment.Advised) {
		merged.Notes = append(merged.Notes, hiddenCommitmentsNote)
	}
	if unseen && len(merged.Tables) > 0 {
		merged.Notes = append(merged.Notes, UnseenNote)
	}
	options.Earlier.Conclude(&merged, options.Filter)
	merged.Finish()
	return merged, nil
}

func hasUnseen(skipped []report.Skipped, background []advice.Recommendation) bool {
	seen := map[analyzer.TableID]bool{}
	for _, table := range background {
		seen[table.TableID] = true
	}
	return slices.ContainsFunc(skipped, func(table report.Skipped) bool { return !seen[table.TableID] })
}

// unreached are the accounts that failed as a whole, and so were never asked for their plans.
func unreached(failures []report.Failure) []advice.AccountPlans {
	var accounts []advice.AccountPlans
	for _, failure := range failures {
		if failure.Name == "" && failure.Service == "" {
			accounts = append(accounts, advice.AccountPlans{Account: failure.Account, Unreadable: true})
		}
	}
	return accounts
}
