package awssource

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"tablefit/analyzer"
)

const (
	// throttledKeysRule begins the name of the rule that counts throttle events by partition key.
	throttledKeysRule = "DynamoDBContributorInsights-PKT-"
	// keyReports bounds the calls for one part and direction, which go to its latest incidents.
	keyReports = 10
	// longestKeyReport is the most that one report may span.
	longestKeyReport = day
)

// WithHotKeys makes the source ask Contributor Insights about the tables that throttled. Keys are user
// data, so only someone who asks for tables by name gets them.
func (s *Source) WithHotKeys() *Source {
	s.hotKeys = true
	return s
}

// addInsights leaves a part without Insights if it did not throttle, or if they could not be described.
func (r *run) addInsights(ctx context.Context, read *reading, observation *analyzer.Observation) {
	if !r.hotKeys || read.id.Service != analyzer.DynamoDB {
		return
	}
	for _, part := range read.parts {
		traffic := observation.Of(part.Part)
		if traffic == nil || len(traffic.Read.ThrottledStretches())+len(traffic.Write.ThrottledStretches()) == 0 {
			continue
		}
		client := part.of.client
		// A denial has a note of its own below, since no template or trial covers these calls.
		unwatched := r.Source
		unwatched.denials = nil
		config := unwatched.configIn(client.Region, client.account.credentials, r.timeouts.call)
		var err error
		switch traffic.Insights, err = readInsights(ctx, config, read.id.Name, *traffic); {
		case err == nil || ctx.Err() != nil:
		case denied(err):
			r.sink.Note("Hot keys are not named, because that needs dynamodb:DescribeContributorInsights and " +
				"cloudwatch:GetInsightRuleReport, and the role was denied one of them.")
		default:
			r.sink.Note("Hot keys are not named: " + client.explain(err) + ".")
		}
	}
}

// readInsights returns what it has read so far with any error.
func readInsights(
	ctx context.Context, config aws.Config, table string, traffic analyzer.Traffic,
) (*analyzer.Insights, error) {
	input := &dynamodb.DescribeContributorInsightsInput{TableName: &table}
	if traffic.Index != "" {
		input.IndexName = &traffic.Index
	}
	described, err := dynamodb.NewFromConfig(config).DescribeContributorInsights(ctx, input)
	if err != nil {
		return nil, err
	}
	status, rules := described.ContributorInsightsStatus, described.ContributorInsightsRuleList
	insights := &analyzer.Insights{
		Enabled: status == types.ContributorInsightsStatusEnabled || status == types.ContributorInsightsStatusEnabling,
	}
	rule := slices.IndexFunc(rules, func(name string) bool { return strings.HasPrefix(name, throttledKeysRule) })
	if !insights.Enabled || rule < 0 {
		return insights, nil
	}
	client := cloudwatch.NewFromConfig(config)
	for _, direction := range analyzer.Directions {
		stretches := traffic.Get(direction).ThrottledStretches()
		for _, stretch := range stretches[max(len(stretches)-keyReports, 0):] {
			from := analyzer.Latest(stretch.Start, stretch.End().Add(-longestKeyReport))
			keys, err := client.GetInsightRuleReport(ctx, &cloudwatch.GetInsightRuleReportInput{
				RuleName: &rules[rule], StartTime: &from, EndTime: new(stretch.End()),
				Period: new(int32(time.Minute.Seconds())), MaxContributorCount: new(int32(1)), OrderBy: new("Sum"),
			})
			if err != nil {
				return insights, err
			}
			if total := aws.ToFloat64(keys.AggregateValue); total > 0 && len(keys.Contributors) > 0 {
				top := keys.Contributors[0]
				insights.HotKeys = append(insights.HotKeys, analyzer.HotKey{
					Start: stretch.Start, Key: strings.Join(top.Keys, ", "),
					Share: min(aws.ToFloat64(top.ApproximateAggregateValue)/total, 1),
				})
			}
		}
	}
	return insights, nil
}
