package awssource

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"tablefit/advice"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/savingsplans"
	"github.com/aws/aws-sdk-go-v2/service/savingsplans/types"
)

// A scan can do without an account's plans, so it gives up on them early.
const (
	plansTimeout  = 5 * time.Second
	plansAttempts = 2
	plansAtOnce   = 16
)

// readPlans reads the Savings Plans of the shards' accounts in the background, and returns a
// function that waits for them. The caller's own count too: a payer often holds plans and no tables.
func (r *run) readPlans(ctx context.Context, shards ...Shard) (wait func()) {
	accounts := []string{r.caller.AccountID}
	for _, shard := range shards {
		accounts = append(accounts, shard.Account)
	}
	var background sync.WaitGroup
	background.Go(func() {
		inParallel(plansAtOnce, distinct(accounts), func(_ int, account string) {
			plans, err := r.plansOf(ctx, account)
			switch {
			case err == nil, denied(err), ctx.Err() != nil, r.accounts.get(account).assumeRole() != nil:
				// These are reported elsewhere.
			default:
				r.noteFailed("savingsplans:DescribeSavingsPlans failed, so no Savings Plan is advised unless the " +
					"savings-plans setting says what you own.")
			}
			if err != nil || len(plans) > 0 {
				r.sink.Own(advice.AccountPlans{Account: account, Plans: plans, Unreadable: err != nil})
			}
		})
	})
	return background.Wait
}

// plansOf lists the Database Savings Plans that are in force, or bought and yet to start.
func (r *run) plansOf(ctx context.Context, id string) ([]advice.OwnedPlan, error) {
	account := r.accounts.get(id)
	if err := account.assumeRole(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, plansTimeout)
	defer cancel()
	config := r.configIn(r.homeRegion(), account.credentials, r.timeouts.call)
	config.RetryMaxAttempts = plansAttempts
	client := savingsplans.NewFromConfig(config)
	input := &savingsplans.DescribeSavingsPlansInput{States: []types.SavingsPlanState{
		types.SavingsPlanStateActive, types.SavingsPlanStatePaymentPending, types.SavingsPlanStateQueued,
	}}
	var plans []advice.OwnedPlan
	// The SDK has no paginator for this call.
	err := followTokens("savingsplans:DescribeSavingsPlans", func(token *string) (int, *string, error) {
		input.NextToken = token
		page, err := client.DescribeSavingsPlans(ctx, input)
		if err != nil {
			return 0, nil, err
		}
		for _, described := range page.SavingsPlans {
			if described.SavingsPlanType != types.SavingsPlanTypeDatabase {
				continue
			}
			plan, err := ownedPlan(described)
			if err != nil {
				return 0, nil, err
			}
			plans = append(plans, plan)
		}
		return len(page.SavingsPlans), page.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	return plans, nil
}

// ownedPlan leaves a date that cannot be read at zero, so that the plan counts as in force.
func ownedPlan(described types.SavingsPlan) (advice.OwnedPlan, error) {
	hourly, err := strconv.ParseFloat(aws.ToString(described.Commitment), 64)
	plan := advice.OwnedPlan{HourlyUSD: hourly}
	if err != nil || !plan.Plausible() || described.Currency != "" && described.Currency != types.CurrencyCodeUsd {
		return plan, fmt.Errorf("a commitment of %q is not in dollars an hour", aws.ToString(described.Commitment))
	}
	plan.Start, _ = time.Parse(time.RFC3339, aws.ToString(described.Start))
	plan.End, _ = time.Parse(time.RFC3339, aws.ToString(described.End))
	return plan, nil
}
