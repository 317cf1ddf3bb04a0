// Package watch notices a scheduled run that never started. An alarm on the advisor's own
// metrics cannot: it looks back seven days at most, and knows nothing of the schedule.
package watch

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"tablefit/analyzer"
)

const (
	// retention is how long CloudWatch keeps hourly sums.
	retention = 455 * analyzer.Day
	// grace covers a run of 15 minutes, which Lambda counts only once it has ended.
	grace = 30 * time.Minute
)

// Target is the advisor's function and its EventBridge Scheduler expression, in UTC.
type Target struct {
	Function string `json:"function"`
	Schedule string `json:"schedule"`
}

// Check returns an error if a run has fallen due since the advisor was last invoked, or if it cannot
// tell. A deployment that sets the schedule invokes the advisor, so nothing is due from before it.
func Check(ctx context.Context, config aws.Config, target Target, now time.Time) error {
	invoked, err := lastInvokedBy(ctx, cloudwatch.NewFromConfig(config), target.Function, now)
	if err != nil {
		return err
	}
	due, err := nextRun(target.Schedule, invoked)
	if err != nil {
		return fmt.Errorf("cannot tell when a run is due: %w", err)
	}
	if !due.IsZero() && now.Sub(due) > grace {
		return fmt.Errorf("%s has not run, though %s was due by %s",
			target.Function, target.Schedule, due.UTC().Format(time.RFC3339))
	}
	return nil
}

// lastInvokedBy is the end of the last hour with an invocation, or the oldest time on record.
func lastInvokedBy(ctx context.Context, client *cloudwatch.Client, function string, now time.Time) (time.Time, error) {
	end := now.Truncate(time.Hour).Add(time.Hour)
	start := end.Add(-retention)
	pages := cloudwatch.NewGetMetricDataPaginator(client, &cloudwatch.GetMetricDataInput{
		StartTime: &start, EndTime: &end, ScanBy: types.ScanByTimestampDescending,
		MetricDataQueries: []types.MetricDataQuery{{Id: new("invocations"), MetricStat: &types.MetricStat{
			Metric: &types.Metric{
				Namespace: new("AWS/Lambda"), MetricName: new("Invocations"),
				Dimensions: []types.Dimension{{Name: new("FunctionName"), Value: &function}},
			},
			Period: new(int32(time.Hour.Seconds())), Stat: new("Sum"),
		}}},
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return time.Time{}, fmt.Errorf("cloudwatch:GetMetricData: %w", err)
		}
		for _, series := range page.MetricDataResults {
			for i, count := range series.Values {
				if count > 0 {
					return series.Timestamps[i].Add(time.Hour), nil
				}
			}
			if status := series.StatusCode; status != types.StatusCodeComplete && page.NextToken == nil {
				return time.Time{}, fmt.Errorf("cloudwatch:GetMetricData answered %s", status)
			}
		}
	}
	return start, nil
}

// CheckSchedule refuses a schedule that Check could not follow.
func CheckSchedule(schedule string, now time.Time) error {
	if _, err := nextRun(schedule, now); err != nil {
		return fmt.Errorf("the watch for missed runs cannot read the parameter Schedule: %w", err)
	}
	return nil
}

var rate = regexp.MustCompile(`^rate\((\d+) (minute|hour|day)s?\)$`)

// nextRun is the latest time for the first run from a moment on, or zero if the schedule has ended.
func nextRun(schedule string, from time.Time) (time.Time, error) {
	if fields := rate.FindStringSubmatch(schedule); fields != nil {
		count, err := strconv.Atoi(fields[1])
		unit := map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": analyzer.Day}[fields[2]]
		return from.Add(time.Duration(count) * unit), err
	}
	// Application Auto Scaling writes cron as Scheduler does. Only Firings says why it cannot be read.
	action := analyzer.ScheduledAction{Cron: schedule}
	_, err := action.Firings(from, from)
	return action.Next(from), err
}
